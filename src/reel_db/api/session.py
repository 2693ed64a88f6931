"""What every part of the entry object works with: the backend, its indexes and the prepared linkers."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reel_db.backends import Backend, Files, select
from reel_db.data import OntologyInfo
from reel_db.index.concepts import Index
from reel_db.learning.model_file import model_version, read_model
from reel_db.linker import selection
from reel_db.options import LinkOptions, several
from reel_db.running.job import Job, Recipe

if TYPE_CHECKING:
    from reel_db.backends.stored import StoredBackend


# Linkers kept ready, for a service whose callers vary their options.
KEPT_JOBS = 8


class Session:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._job_for = lru_cache(KEPT_JOBS)(lambda recipe: Job(backend, recipe))
        self._model_at = lru_cache(KEPT_JOBS)(lambda version: read_model(Path(version[0])))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the connection."""
        self._backend.close()

    def ontologies(self) -> list[OntologyInfo]:
        """The ontologies that are loaded, by name."""
        return self._backend.catalog().ontologies

    def index(self, ontology: str) -> Index:
        """The ids, names and edges of the ontology named `ontology`, as arrays."""
        return self.indexes(ontology)[0]

    def indexes(self, ontology: str | Sequence[str] = ()) -> list[Index]:
        """The index of each ontology that `ontology` names, or of all."""
        return [self._backend.index(info) for info in select(self._backend.catalog(), several(ontology))]

    def job(self, options: LinkOptions, relation_sets: bool = True) -> Job:
        """The prepared linker for `options`, as the graph stands now. `relation_sets` lets it use the stored ones."""
        catalog = self._backend.catalog()
        versions = tuple(model_version(Path(path)) for path in several(options.model))
        models = tuple(map(self._model_at, versions))
        recipe = Recipe(
            tuple(select(catalog, several(options.ontology))),
            catalog.revision,
            selection.method_name(options.method, models),
            versions,
            several(options.branch),
            options.ppr,
            models,
            relation_sets,
        )
        return self._job_for(recipe)

    def _writes(self, options: LinkOptions) -> bool:
        return options.write and not isinstance(self._backend.location, Files)

    @property
    def _stored(self) -> "StoredBackend":
        return self._backend.stored()
