"""One configured linker over one backend."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from reel_db.backends import Backend, select
from reel_db.data import Catalog, Document, OntologyInfo
from reel_db.index import routing
from reel_db.index.concepts import Indexes
from reel_db.learning.model import Model
from reel_db.learning.model_file import ModelVersion
from reel_db.linker import selection
from reel_db.linker.pipeline import Linker
from reel_db.options import LinkOptions
from reel_db.text.tokens import Text

if TYPE_CHECKING:
    from reel_db.finder import Annotator

_KEPT_TYPES = 1_000  # of mentions; a corpus has a few

Refusals = dict[int, str]  # why documents were not stored, by their place in the batch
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


@dataclass(frozen=True)
class RunSettings:
    """What a run may change without building another linker."""

    options: LinkOptions  # with `write` off where there is no graph
    annotate: bool  # find the mentions first


class Job:
    def __init__(self, backend: Backend, recipe: Recipe) -> None:
        self.backend = backend
        self.recipe = recipe
        # A method keeps a memo, and gains nothing from a second thread.
        self.lock = threading.RLock()
        self._indexes = Indexes(map(backend.index, recipe.ontologies))
        self._setup = selection.Setup(recipe.method, self._indexes.each, recipe.models, recipe.branch)
        self._linker_for = cache(self._make_linker)
        self._serves = lru_cache(_KEPT_TYPES)(lambda kind: bool(routing.serving(self._indexes.each, kind)))
        self.linker = self._linker_for(tuple(self._indexes.names))

    def _make_linker(self, names: tuple[str, ...]) -> Linker:
        indexes = Indexes(map(self.backend.index, select(Catalog(list(self.recipe.ontologies), ""), names)))
        return Linker(indexes, self.backend.graph(indexes), self._setup.method, self.backend.coherence(self.recipe.ppr))

    @cached_property
    def _annotator(self) -> "Annotator":
        from reel_db.finder import Annotator

        allowed = {index: self._setup.allowed(index) for index in self._indexes.each}
        return Annotator(self._indexes, self._setup.model_of, allowed, calibrated=self.recipe.method == "auto")

    def link(self, documents: Sequence[Document], settings: RunSettings) -> None:
        """All that depends only on the documents, the ontologies and the options."""
        options = settings.options

        def link_found(found: Sequence[Document], floor: float | None) -> None:
            self.linker.link(found, floor if options.min_score is None else options.min_score, options.candidates)

        with self.lock:
            if settings.annotate:
                self._annotator.annotate(documents, Text([d.text for d in documents]), link_found, options.finder)
            else:
                for names, part in _by_ontologies(documents).items():
                    linker = self._linker_for(names) if names else self.linker
                    linker.link(part, options.min_score, options.candidates)
        for document in documents:
            document.annotated = settings.annotate
            for mention in document.mentions:
                mention.attempted = self._serves(mention.type)

    def write(self, documents: list[Document], settings: RunSettings) -> Refusals:
        if not settings.options.write:
            return {}
        from reel_db.cypher.writing import store_documents  # loads the driver, which files do without

        names = [info.name for info in self.recipe.ontologies]
        return dict(
            store_documents(
                self.backend.stored().connection, documents, names, self.recipe.method, settings.options.replace
            )
        )


def _by_ontologies(documents: Sequence[Document]) -> dict[tuple[str, ...], Sequence[Document]]:
    """The documents once for each choice of ontologies that their mentions make, with those mentions alone."""
    choices = dict.fromkeys(mention.ontologies for document in documents for mention in document.mentions)
    if len(choices) <= 1:
        return dict.fromkeys(choices, documents)
    return {
        names: [replace(d, mentions=[m for m in d.mentions if m.ontologies == names]) for d in documents]
        for names in choices
    }
