"""SSSOM/TSV 1.0, out only: a literal mapping for each distinct pair of a mention's text and a concept."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from urllib.parse import quote

import msgspec

from reel_db.data import Document, Link, Mention
from reel_db.documents import annotated, cells
from reel_db.identity import digest

_COLUMNS = (
    *("subject_label", "predicate_id", "object_id", "object_label", "mapping_justification"),
    *("subject_type", "confidence"),
)
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(?!//)(\S+)", re.ASCII)
_IRI = re.compile(r"(\w+://.*[/#=]|urn:.*:)(.*)")
_OBO = "http://purl.obolibrary.org/obo/{}_"  # what the OBO format expands a prefix to, unless it is listed here
_ORPHANET = "http://www.orpha.net/ORDO/Orphanet_"
_ADDRESSES = {  # by the prefix in upper case
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "OMIM": "https://omim.org/entry/",
    "MIM": "https://omim.org/entry/",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    **dict.fromkeys(("ORPHANET", "ORPHA", "ORDO"), _ORPHANET),
    **dict.fromkeys(("SNOMEDCT", "SCTID", "SNOMED"), "http://snomed.info/id/"),
    **{
        name: f"http://purl.bioontology.org/ontology/{name}/"
        for name in ("ICD9CM", "ICD10", "ICD10CM", "MEDDRA", "RXNORM")
    },
    **{
        name: f"https://identifiers.org/{name.lower()}:"
        for name in ("UMLS", "HGNC", "NCBIGENE", "UNIPROT", "DRUGBANK", "CAS")
    },
    "BAO": "http://www.bioassayontology.org/bao#BAO_",
    "SIO": "http://semanticscience.org/resource/SIO_",
    "NCIT": _OBO.format("NCIT"),
}
# By whether the link is one part of a composite mention, and whether its concept is broader than what was meant.
_PREDICATES = {
    (False, False): "skos:exactMatch",
    (False, True): "skos:broadMatch",
    (True, False): "skos:narrowMatch",
    (True, True): "skos:relatedMatch",
}
_SSSOM = "https://w3id.org/sssom/"  # where the standard's own tools name a set that has no home or licence


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    """The header declares every prefix used, so nothing is written before the last document is read."""
    scores: dict[tuple[str, ...], float] = {}
    prefixes: dict[str, str] = {}
    for mention in (mention for document in documents for mention in document.mentions):
        for link in mention.links:
            mapping = _mapping(mention, link, prefixes)
            scores[mapping] = max(link.score, scores.get(mapping, link.score))
    metadata = ["curie_map:" if prefixes else "curie_map: {}"]
    metadata += [f"  {_yaml(prefix)}: {_yaml(prefixes[prefix])}" for prefix in sorted(prefixes)]
    metadata += [f"mapping_set_id: {_SSSOM}mappings/{digest(list(scores))}", f"license: {_SSSOM}license/unspecified"]
    yield "".join(f"#{line}\n" for line in [*metadata, "mapping_tool: reel-db"]).encode()
    has_xrefs = any(mapping[-1] for mapping in scores)
    yield cells.row([*_COLUMNS, *["other"] * has_xrefs], "\t")
    # A confidence lies between 0 and 1. The REEL methods' scores need not, and then none of them is one.
    confident = all(0 <= score <= 1 for score in scores.values())
    for (*named, xrefs), score in scores.items():
        yield cells.row((*named, "rdfs literal", str(score) if confident else "", *[xrefs] * has_xrefs), "\t")


def _curie(link: Link, prefixes: dict[str, str]) -> str:
    """The link's id with a prefix that expands to its address. The prefix is added to `prefixes`."""
    if match := _IRI.fullmatch(link.id):
        address, local = match.groups()
        stem = annotated.local_prefix(link).replace("local", "iri", 1)
        names = chain([stem], (f"{stem}_{number}" for number in count(2)))
        prefix = next(name for name in names if prefixes.get(name, address) == address)
    elif match := _CURIE.fullmatch(link.id):
        prefix, local = match.groups()
        address = _ADDRESSES.get(prefix.upper()) or _OBO.format(prefix)
    else:  # a lab's own ids have no prefix, and SSSOM needs one
        prefix, local = annotated.local_prefix(link), quote(link.id, safe="")
        address = f"urn:reel-db:{quote(link.ontology, safe='')}:"
    prefixes.setdefault(prefix, address)
    return f"{prefix}:{local}"


def _mapping(mention: Mention, link: Link, prefixes: dict[str, str]) -> tuple[str, ...]:
    predicate = _PREDICATES[len(mention.links) > 1, link.match == "broader"]
    justification = "semapv:ManualMappingCuration" if mention.curated else "semapv:CompositeMatching"
    return (
        mention.text,
        predicate,
        _curie(link, prefixes),
        link.name,
        justification,
        "|".join(f"xref={x}" for x in link.xrefs),
    )


def _yaml(text: str) -> str:
    return msgspec.json.encode(text).decode()
