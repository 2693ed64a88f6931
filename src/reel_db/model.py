"""The plain data that every other module passes around."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Span = tuple[int, int]


class Synonym(NamedTuple):
    text: str
    scope: str = "EXACT"  # EXACT, RELATED, BROAD or NARROW


@dataclass(slots=True)
class Concept:
    id: str
    name: str = ""
    synonyms: tuple[Synonym, ...] = ()
    definition: str = ""
    alt_ids: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()  # may name ids outside the ontology
    relations: tuple[tuple[str, str], ...] = ()  # (type, target id), the type spelled as in the graph: HAS_ROLE
    obsolete: bool = False
    replaced_by: tuple[str, ...] = ()


@dataclass(slots=True)
class Ontology:
    name: str
    concepts: list[Concept]  # sorted by id, each id once
    version: str = ""
    types: tuple[str, ...] = ()  # the mention types it serves; empty when unknown


@dataclass(frozen=True, slots=True)
class OntologyInfo:
    """An ontology without its concepts. `digest` changes whenever they do."""

    name: str
    version: str
    types: tuple[str, ...]
    concepts: int
    digest: str


@dataclass(frozen=True, slots=True)
class Catalog:
    ontologies: list[OntologyInfo]  # the complete ones, by name
    revision: str  # changes whenever concepts or RELATED_TO edges do
    unfinished: list[str] = field(default_factory=list)  # being loaded or dropped, or interrupted in that


class Link(NamedTuple):
    id: str
    name: str
    ontology: str
    score: float


@dataclass(slots=True)
class Mention:
    text: str
    id: str | int | None = None  # the caller's own; it identifies nothing in the graph
    start: int | None = None
    end: int | None = None
    spans: tuple[Span, ...] = ()  # only for a discontinuous mention
    type: str | None = None
    gold: tuple[str, ...] | None = None  # None when not annotated; empty when annotated as having no concept
    links: list[Link] = field(default_factory=list)  # several only for a composite mention
    candidates: list[Link] | None = None  # best first; filled on request
    curated: bool = False  # `links` is a curator's decision, and empty if they rejected the link
    extra: dict[str, Any] | None = None  # the caller's unknown fields


class Relation(NamedTuple):
    """Two concept ids that a text or a table relates. Neither need be loaded."""

    source: str
    target: str
    type: str = ""
    document: str = ""
    sentence: str = ""  # the evidence


@dataclass(slots=True)
class Document:
    mentions: list[Mention] = field(default_factory=list)
    id: str | None = None
    text: str = ""
    relations: list[Relation] = field(default_factory=list)
    extra: dict[str, Any] | None = None  # the caller's unknown fields
    origin: str = ""  # the resolved path of the file it came from; empty for stdin, Python and HTTP
    original: Any = None  # what its format's writer needs to give back all that the input held


@dataclass(frozen=True, slots=True)
class RelationSet:
    """The raw pairs that came from one source, and the ontologies they were loaded for (empty for all)."""

    source: str
    ontologies: tuple[str, ...]
    relations: tuple[Relation, ...]


class ConceptKey(NamedTuple):
    ontology: str
    id: str


class RelatedEdge(NamedTuple):
    """One RELATED_TO edge. `via` is the far end that two concepts share, or empty for a pair stated directly."""

    start: ConceptKey
    end: ConceptKey
    source: str
    type: str
    via: str = ""
    document: str = ""
    sentence: str = ""
