"""SSSOM/TSV 1.0, out only: a literal mapping for each distinct pair of a mention's text and a concept."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

import msgspec

from reel_db.data import Document, Link, Mention
from reel_db.documents import cells
from reel_db.identity import digest

_COLUMNS = (
    *("subject_label", "predicate_id", "object_id", "object_label", "mapping_justification"),
    *("subject_type", "confidence"),
)
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(?!//)(\S+)", re.ASCII)
_OBO = "http://purl.obolibrary.org/obo/{}_"  # what a prefix expands to unless it is listed here
_IRI_PREFIXES = {"MESH": "http://id.nlm.nih.gov/mesh/", "OMIM": "https://omim.org/entry/"}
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
    yield cells.row(_COLUMNS, "\t")
    # A confidence lies between 0 and 1. The REEL methods' scores need not, and then none of them is one.
    confident = all(0 <= score <= 1 for score in scores.values())
    for mapping, score in scores.items():
        yield cells.row((*mapping, "rdfs literal", str(score) if confident else ""), "\t")


def _mapping(mention: Mention, link: Link, prefixes: dict[str, str]) -> tuple[str, ...]:
    if match := _CURIE.fullmatch(link.id):
        prefix, local = match.groups()
        prefixes.setdefault(prefix, _IRI_PREFIXES.get(prefix) or _OBO.format(prefix))
    else:  # a lab's own ids have no prefix, and SSSOM needs one
        prefix, local = "local_" + re.sub(r"\W", "_", link.ontology, flags=re.ASCII), quote(link.id, safe="")
        prefixes.setdefault(prefix, f"urn:reel-db:{quote(link.ontology, safe='')}:")
    predicate = "skos:exactMatch" if len(mention.links) == 1 else "skos:narrowMatch"  # each part of a composite
    justification = "semapv:ManualMappingCuration" if mention.curated else "semapv:CompositeMatching"
    return mention.text, predicate, f"{prefix}:{local}", link.name, justification


def _yaml(text: str) -> str:
    return msgspec.json.encode(text).decode()
