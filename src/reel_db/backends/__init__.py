"""Where ontologies and relations come from: Neo4j, or files read in-process."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from reel_db.data import Catalog, Concept, ConceptKey, OntologyInfo, RelatedEdge, RelationSet
from reel_db.errors import ConflictError, NotFoundError
from reel_db.index.concepts import Index, Indexes
from reel_db.linker.coherence import Coherence
from reel_db.linker.graph import Graph
from reel_db.server import Address

if TYPE_CHECKING:
    from reel_db.backends.stored import StoredBackend


@dataclass(frozen=True)
class Files:
    ontologies: tuple[Path, ...]
    relations: tuple[Path, ...] = ()


# All that another process needs to open the same backend.
Location = Address | Files


class Backend(Protocol):
    @property
    def location(self) -> Location: ...

    def catalog(self) -> Catalog: ...

    def index(self, info: OntologyInfo) -> Index: ...

    def concepts(self, ontology: str, ids: list[str]) -> list[Concept]:
        """Those of the ids that the ontology has, in order."""

    def graph(self, indexes: Indexes) -> Graph:
        """The graph as it stands at this revision."""

    def coherence(self, engine: str) -> Coherence: ...

    def relation_sets(self) -> list[RelationSet]: ...

    def evidence(self, concepts: Sequence[ConceptKey]) -> list[RelatedEdge]:
        """The extracted relations among these concepts."""

    def stored(self) -> "StoredBackend":
        """This backend, for work that only Neo4j can do."""

    def close(self) -> None: ...


def open_backend(location: Location) -> Backend:
    # Imported here, since the driver alone takes a quarter of a second.
    if isinstance(location, Files):
        from reel_db.backends.files import FileBackend

        return FileBackend(location)
    from reel_db.backends.stored import StoredBackend

    return StoredBackend(location)


def select(catalog: Catalog, names: Sequence[str]) -> list[OntologyInfo]:
    """The named ontologies, or all of them. Passing over a half-loaded one would silently give other links."""
    if unfinished := [name for name in catalog.unfinished if name in names or not names]:
        raise ConflictError(
            f"The ontology {unfinished[0]!r} is being loaded or dropped, or that was interrupted: "
            "wait for that command or run it again, or name others with --ontology."
        )
    infos = catalog.ontologies
    if not infos:
        raise NotFoundError("No ontology is loaded: run `reel-db load FILE` first, or give --ontology-file.")
    known = [info.name for info in infos]
    if missing := [name for name in names if name not in known]:
        raise NotFoundError(f"No ontology is named {missing[0]!r}: choose from {', '.join(known)}, or load it.")
    return [info for info in infos if info.name in names or not names]
