"""One configured linker over one backend."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from reel_db.arrays import Bools
from reel_db.backends import Backend, Files, select
from reel_db.data import Catalog, Document, OntologyInfo, without_gc
from reel_db.errors import InputError
from reel_db.index import routing
from reel_db.index.concepts import Index, Indexes
from reel_db.index.xrefs import CrossReferences
from reel_db.learning.model import Model
from reel_db.learning.model_file import ModelVersion
from reel_db.learning.threads import one_blas_thread
from reel_db.linker import selection
from reel_db.linker.cells import Cells
from reel_db.linker.graph import LocalGraph
from reel_db.linker.pipeline import Linker
from reel_db.options import LinkOptions
from reel_db.text import status
from reel_db.text.tokens import Text

if TYPE_CHECKING:
    from reel_db.cypher.rewriting import Refusal
    from reel_db.finder import Annotator
    from reel_db.linker.explain import Explanation
    from reel_db.relations import Extractor

_KEPT_TYPES = 1_000  # of mentions; a corpus has a few

Refusals = list["Refusal"]
Pending = Callable[[], Refusals]  # waits until a batch is linked and stored


@dataclass(frozen=True)
class Recipe:
    """All that decides a run's links. Any process builds the same linker from it."""

    ontologies: tuple[OntologyInfo, ...]
    revision: str
    method: str
    model_versions: tuple[ModelVersion, ...]
    branch: tuple[str, ...]
    ppr: str
    models: tuple[Model, ...] = field(compare=False, repr=False)
    relation_sets: bool = True  # false for a run that makes one, or each rerun would link with its last result


@dataclass(frozen=True)
class RunSettings:
    """What a run may change without building another linker."""

    options: LinkOptions
    annotate: bool  # find the mentions first
    curated: bool = True  # use the graph's decisions and corrections, and write to it; an evaluation must not


class Job:
    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self.backend = backend
        self.recipe = recipe
        # A method keeps a memo, and gains nothing from a second thread.
        self.lock = threading.RLock()
        self._indexes = Indexes(map(backend.index, recipe.ontologies))
        models = dict(zip((version[0] for version in recipe.model_versions), recipe.models, strict=True))
        self._relation_models = {path: model for path, model in models.items() if model.method == "relations"}
        linking = [model for path, model in models.items() if path not in self._relation_models]
        self._setup = selection.Setup(recipe.method, self._indexes.each, linking, recipe.branch)
        self._xrefs = lru_cache(1)(partial(CrossReferences, self._indexes.each))
        self._linker_for = cache(self._make_linker)
        self._cells_for = cache(lambda names: Cells(self._linker_for(names), self._allowed))
        self._serves = lru_cache(_KEPT_TYPES)(lambda kind: bool(routing.serving(self._indexes.each, kind)))
        self.linker = self._linker_for(tuple(self._indexes.names))

    def _make_linker(self, names: tuple[str, ...]) -> Linker:
        indexes = Indexes(map(self.backend.index, select(Catalog(list(self.recipe.ontologies), ""), names)))
        with_sets = self.recipe.relation_sets or isinstance(self.backend.location, Files)
        graph = self.backend.graph(indexes) if with_sets else LocalGraph(indexes, [])
        return Linker(indexes, graph, self._setup.method, self.backend.coherence(self.recipe.ppr))

    @cached_property
    def _allowed(self) -> dict[Index, Bools | None]:
        return {index: self._setup.allowed(index) for index in self._indexes.each}

    @cached_property
    def _annotator(self) -> "Annotator":
        from reel_db.finder import Annotator

        return Annotator(self._indexes, self._setup.model_of, self._allowed, calibrated=self.recipe.method == "auto")

    @cached_property
    def _extractor(self) -> "Extractor":
        from reel_db.relations import Extractor

        return Extractor(self._indexes.each, *self._relation_models.values())

    def check(self, settings: RunSettings) -> None:
        """Meet any fault in the options before a document is read or stored."""
        paths = list(self._relation_models)
        if paths and not settings.annotate:
            raise InputError(f"{paths[0]} is a model for relations, not for linking: give it to `annotate`.")
        if len(paths) > 1:
            raise InputError(f"{paths[0]} and {paths[1]} are both relation models: give one of them.")
        if settings.options.xref:
            self._xrefs(settings.options.xref)

    @one_blas_thread()
    @without_gc()
    def link(self, documents: Sequence[Document], settings: RunSettings) -> None:
        """All that depends only on the documents, the ontologies and the options."""
        options = settings.options

        def link_found(found: Sequence[Document], floor: float | None) -> None:
            self.linker.link(found, floor if options.min_score is None else options.min_score, options.candidates)

        for document in documents:
            document.evidence = None  # an input's is an earlier run's
        text = Text([document.text for document in documents]) if settings.annotate else None
        with self.lock:
            if text is not None:
                self._annotator.annotate(documents, text, link_found, options.finder)
            else:
                for names, part in _by_ontologies(documents).items():
                    self._link_given(names or tuple(self._indexes.names), part, options)
        status.mark(documents, text)
        if settings.annotate and options.relations:
            self._extractor.extract(documents, text)
        for document in documents:
            document.annotated = settings.annotate
            for mention in document.mentions:
                mention.attempted = self._serves(mention.type)

    def _link_given(self, names: tuple[str, ...], documents: Sequence[Document], options: LinkOptions) -> None:
        if self.recipe.method == "auto":
            self._cells_for(names).link(documents, options.min_score, options.candidates)
            return
        # REEL and CONTES take each mention as it stands, as their papers do.
        for mention in (mention for document in documents for mention in document.mentions):
            mention.status, mention.about = None, []
        self._linker_for(names).link(documents, options.min_score, options.candidates)

    def explain(self, document: Document, min_score: float | None) -> list["Explanation"]:
        from reel_db.linker.explain import explain

        with self.lock:
            if self.recipe.method == "auto":
                return self._cells_for(tuple(self._indexes.names)).explain(document, min_score)
            return explain(self.linker, document, min_score)

    def finish(self, documents: list[Document], settings: RunSettings) -> Refusals:
        """All that depends on the graph: apply what curators have decided, and store the documents."""
        options = settings.options
        refusals = self._store(documents, settings) if self.uses_graph(settings) else []
        if options.xref:
            self._xrefs(options.xref).fill(documents)
        return refusals

    def uses_graph(self, settings: RunSettings) -> bool:
        return settings.curated and not isinstance(self.backend.location, Files)

    def _store(self, documents: list[Document], settings: RunSettings) -> Refusals:
        # Imported here, since these load the driver, which files do without.
        from reel_db.cypher.corrections import apply_corrections
        from reel_db.cypher.evidence import EvidenceWriter, leave_out_rejected
        from reel_db.cypher.rewriting import Writing
        from reel_db.cypher.writing import apply_decisions, store_documents

        connection, options = self.backend.stored().connection, settings.options
        if not settings.annotate:
            apply_corrections(connection, documents, self._indexes.each)
        how = Writing(
            self._indexes.names,
            self.recipe.method,
            evidence=EvidenceWriter(self.backend.index, next(iter(self._relation_models), "")),
            annotate=settings.annotate,
            replace=options.replace,
            discard_decisions=options.discard_decisions,
        )
        if options.write:
            return store_documents(connection, documents, how)
        apply_decisions(connection, documents, how)
        if decided := [d for d in documents if d.evidence is not None and any(m.curated for m in d.mentions)]:
            self._extractor.extract(decided, Text([document.text for document in decided]))
        leave_out_rejected(connection.run, documents)
        return []


def _by_ontologies(documents: Sequence[Document]) -> dict[tuple[str, ...], Sequence[Document]]:
    """The documents once for each choice of ontologies that their mentions make, with those mentions alone."""
    choices = dict.fromkeys(mention.ontologies for document in documents for mention in document.mentions)
    if len(choices) <= 1:
        return dict.fromkeys(choices, documents)
    return {
        names: [replace(d, mentions=[m for m in d.mentions if m.ontologies == names]) for d in documents]
        for names in choices
    }
