"""How concepts, ontologies and documents are named."""

import re

import msgspec
import xxhash

from reel_db.data import Document, Ontology, OntologyInfo

_BARE_MESH = re.compile(r"[CD]\d{6}(\d{3})?", re.IGNORECASE)
_PREFIXED = re.compile(r"(?:https?://purl\.obolibrary\.org/obo/)?([A-Za-z]+)[_:](\S+)")
# Tools disagree on the case of these prefixes. Others, such as NCBITaxon, are mixed-case by design.
_UPPER_CASE_PREFIXES = frozenset({"CHEBI", "MESH", "OMIM", "OBT"})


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
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(content))


def describe(ontology: Ontology) -> OntologyInfo:
    concepts = ontology.concepts
    return OntologyInfo(ontology.name, ontology.version, ontology.types, len(concepts), digest(concepts))


def content_digest(document: Document) -> str:
    """What makes two documents the same: their text or, where they have none, their mentions."""
    return digest(document.text or [mention.text for mention in document.mentions])


def document_id(document: Document) -> str:
    """The caller's id, or else one made from the content."""
    return document.id or f"doc-{content_digest(document)[:16]}"
