"""One configured linker over one backend."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from reel_db.backends import Backend
from reel_db.data import Document, OntologyInfo
from reel_db.index.concepts import Indexes
from reel_db.learning.model import Model
from reel_db.learning.model_file import ModelVersion
from reel_db.linker import selection
from reel_db.linker.pipeline import Linker
from reel_db.options import LinkOptions

if TYPE_CHECKING:
    from reel_db.finder import Annotator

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
        self.linker = Linker(
            self._indexes, backend.graph(self._indexes), self._setup.method, backend.coherence(recipe.ppr)
        )

    @cached_property
    def _annotator(self) -> "Annotator":
        from reel_db.finder import Annotator

        allowed = {index: self._setup.allowed(index) for index in self._indexes.each}
        return Annotator(self._indexes, self._setup.model_of, allowed)

    def link(self, documents: Sequence[Document], settings: RunSettings) -> None:
        with self.lock:
            if settings.annotate:
                self._annotator.find(documents)
            self.linker.link(documents, settings.options.min_score, settings.options.candidates)
        for document in documents if settings.annotate else ():
            document.mentions = [mention for mention in document.mentions if mention.links]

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
