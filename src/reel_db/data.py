"""The plain data that every other module passes around."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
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
    match: str = "exact"  # or "broader", where the ontology has only a more general concept
    xrefs: tuple[str, ...] = ()  # the concept's cross-references with the prefixes that `xref` asks for


STATUSES = ("negated", "uncertain", "family")


@dataclass(slots=True)
class Mention:
    text: str
    id: str | int | None = None  # the caller's own
    start: int | None = None
    end: int | None = None
    spans: tuple[Span, ...] = ()  # only for a discontinuous mention
    type: str | None = None
    gold: tuple[str, ...] | None = None  # None when not annotated; empty when annotated as having no concept
    links: list[Link] = field(default_factory=list)  # several only for a composite mention
    candidates: list[Link] | None = None  # best first; filled on request
    curated: bool = False  # `links` is a curator's decision, and empty if they rejected the link
    extra: dict[str, Any] | None = None  # the caller's unknown fields
    status: str | None = None  # one of STATUSES; None where the text affirms it
    about: list[Link] = field(default_factory=list)  # the concepts that its own words deny, doubt or give to a relative
    key: str = ""  # what tells it from an equal mention that has no offsets and no id, such as the rest of its row
    corrected: bool = False  # `links` is a stored correction of its text; `curated` is then true too
    incomplete: bool = field(default=False, compare=False)  # it lists several things, and one got no concept
    occurrence: int = field(default=0, compare=False)  # its number among equal stored mentions that have no offsets
    attempted: bool = field(default=False, compare=False)  # an ontology served its type, so no link is an answer too
    ontologies: tuple[str, ...] = ()  # only these may link it, as for a table's column; empty for all in use


class Relation(NamedTuple):
    """Two concept ids that a text or a table relates. Neither need be loaded."""

    source: str
    target: str
    type: str = ""
    document: str = ""
    sentence: str = ""  # the evidence


RELATION_TYPES = ("CAUSES", "TREATS", "ASSOCIATED")


class Evidence(NamedTuple):
    """A relation that `annotate` found in one document, from a chemical to a disease."""

    source: Link
    target: Link
    type: str  # one of RELATION_TYPES
    score: float
    sentence: Span
    source_span: Span  # of the two mentions that state it best
    target_span: Span


class Section(NamedTuple):
    name: str
    start: int
    end: int


@dataclass(slots=True)
class Document:
    mentions: list[Mention] = field(default_factory=list)
    id: str | None = None
    text: str = ""
    relations: list[Relation] = field(default_factory=list)
    extra: dict[str, Any] | None = None  # the caller's unknown fields
    origin: str = ""  # the resolved path of the file it came from; empty for stdin, Python and HTTP
    original: Any = None  # what its format's writer needs to give back all that the input held
    evidence: list[Evidence] | None = None  # None where no relations were looked for
    # A paper's own fields, each where it is known.
    pmid: str | None = None
    pmcid: str | None = None
    doi: str | None = None
    title: str | None = None
    year: int | None = None
    journal: str | None = None
    sections: list[Section] = field(default_factory=list)
    full_text: bool = False  # it is the whole paper, which is stored beside its abstract
    annotated: bool = field(default=False, compare=False)  # `annotate` found its mentions, in place of the input's
    deleted: bool = False  # a PubMed update file withdraws the paper with this id

    def _repr_html_(self) -> str:
        """The marked text, which Jupyter shows. It asks the object itself, so this one import has to run upwards."""
        from reel_db.documents.marked_text import render

        return render(self)


PAPER_FIELDS = ("pmid", "pmcid", "doi", "title", "year", "journal")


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


@contextmanager
def without_gc() -> Iterator[None]:
    """For making many of these objects. They hold no cycles, and looking for some can take as long as the work."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
