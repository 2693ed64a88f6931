"""How concepts, ontologies, documents and mentions are named."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

import msgspec
import xxhash

from reel_db.data import Document, Mention, Ontology, OntologyInfo

_BARE_MESH = re.compile(r"[CD]\d{6}(\d{3})?", re.IGNORECASE)
_PREFIXED = re.compile(r"(?:https?://purl\.obolibrary\.org/obo/)?([A-Za-z]+)[_:](\S+)")
# Tools disagree on the case of these prefixes. Others, such as NCBITaxon, are mixed-case by design.
_UPPER_CASE_PREFIXES = frozenset({"CHEBI", "MESH", "OMIM", "OBT"})
_PAPER_REFERENCE = re.compile(
    r"(?:doi:?\s*|\S*doi\.org/)?(10\.\d{4,}/\S+)"
    r"|(?:pmcid:?\s*|\S*/)?(PMC\d+)(?:[/?#]\S*)?"
    r"|(?:pmid:?\s*|\S*pubmed[\w.]*/)(\d+)(?:[/?#]\S*)?",
    re.IGNORECASE,
)

# A paper's abstract and its full text may be known by the same id. The one that is stored second gets an ending.
FULL_TEXT, ABSTRACT = "#full", "#abstract"

ABSENT = "absent"  # the version of a mention that is not stored, or that a curator removed


def curie(identifier: str) -> str:
    """Spell an id as ontologies do: D003693 is MESH:D003693, and CHEBI_15377 is CHEBI:15377."""
    identifier = identifier.strip()
    if _BARE_MESH.fullmatch(identifier):
        return f"MESH:{identifier.upper()}"
    if match := _PREFIXED.fullmatch(identifier):
        prefix, local = match.groups()
        if prefix.upper() in _UPPER_CASE_PREFIXES:
            return f"{prefix.upper()}:{local.upper()}"
        if local.isdigit():
            return f"{prefix}:{local}"
    return identifier


def digest(content: object) -> str:
    """A short hash of plain data, the same in every process."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(content, enc_hook=str))


def describe(ontology: Ontology) -> OntologyInfo:
    concepts = ontology.concepts
    return OntologyInfo(ontology.name, ontology.version, ontology.types, len(concepts), digest(concepts))


def content_digest(document: Document) -> str:
    """What makes two documents the same: their text or, where they have none, their mentions."""
    return digest(document.text or [mention.text for mention in document.mentions])


def document_id(document: Document) -> str:
    """The caller's id, or else one made from the content. Equal rows with different mention ids are not one."""
    if document.id:
        return document.id
    if document.text or all(mention.id is None for mention in document.mentions):
        return f"doc-{content_digest(document)[:16]}"
    return f"doc-{digest([(mention.text, str(mention.id)) for mention in document.mentions])[:16]}"


def is_paper(document: Document) -> bool:
    """Whether its id names a publication. A paragraph with an id of its own may carry a PMID too."""
    identifier = (document.id or "").removesuffix(FULL_TEXT).removesuffix(ABSTRACT)
    return identifier.lower() in [known.lower() for known in (document.pmid, document.pmcid, document.doi) if known]


def paper_id(reference: str) -> str | None:
    """The PMID, PMCID or DOI in "PMID:14648024", "doi:10.1000/x", or an address at PubMed, PMC or doi.org."""
    match = _PAPER_REFERENCE.fullmatch(unquote(reference.strip()))
    return match and (match[1] or (match[2] or match[3]).upper())


def row_key(cells: Iterable[str]) -> str:
    """A `Mention.key` from the other cells of its row. Each is hashed apart, so an edited row can still be known."""
    hashes = {xxhash.xxh32_hexdigest(text.encode(errors="replace")) for cell in cells if (text := cell.strip())}
    return " ".join(["row", *sorted(hashes)])


def row_cells(key: str) -> frozenset[str]:
    """The hashes in a key."""
    return frozenset(key.split()) - {"row"}


def mention_version(mention: Mention | None) -> str:
    """Changes whenever a stored mention is decided or gets other concepts. A decision names the one that it saw."""
    if mention is None:
        return ABSENT
    return digest((mention.id, mention.key, mention.curated, [(link.ontology, link.id) for link in mention.links]))[:16]
