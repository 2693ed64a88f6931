"""Loading, reading and dropping ontologies."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reel_db import loaders
from reel_db.api.session import Session
from reel_db.data import Concept, OntologyInfo
from reel_db.errors import ConflictError, InputError
from reel_db.identity import curie
from reel_db.options import FilePath, several

if TYPE_CHECKING:
    from reel_db.cypher.ontologies import LinkCount, LoadReport, SynonymReport


class OntologyMethods(Session):
    def load(
        self, source: FilePath, name: str | None = None, types: str | Sequence[str] = (), replace: bool = False
    ) -> tuple[OntologyInfo, "LoadReport"]:
        """Store an ontology file, or a new release of a stored one. `source` may also name a vocabulary to download."""
        stored, path = self._stored, Path(source)
        if not path.is_file() and str(source).lower() in loaders.SOURCES:
            path = loaders.download(str(source).lower())
        ontology = loaders.read_ontology(path)
        if not any(concept.name for concept in ontology.concepts):
            raise InputError(f"{path} names no concept: to add its synonyms to a loaded ontology, give --extend NAME.")
        if name is not None and not name.strip():
            raise InputError("An ontology's name cannot be empty: give --name a word, or leave it out.")
        ontology.name, ontology.types = name or ontology.name, several(types) or ontology.types
        return stored.load(ontology, replace)

    def add_synonyms(self, path: FilePath, ontology: str) -> "SynonymReport":
        """Add a table's synonyms to a loaded ontology. They outlast its releases."""
        return self._stored.add_synonyms(ontology, loaders.read_ontology(Path(path)).concepts)

    def concepts(self, ontology: str, ids: str | Sequence[str]) -> list[Concept]:
        """Those of the ids that the ontology has, with their synonyms, definitions and parents."""
        given = several(ids)
        as_typed = self.index(ontology).numbers(given) >= 0
        return self._backend.concepts(
            ontology, [i if known else curie(i) for i, known in zip(given, as_typed, strict=True)]
        )

    def link_count(self, ontology: str) -> "LinkCount":
        """How many automatic and how many curated links `drop` would delete."""
        from reel_db.cypher.ontologies import link_count

        return link_count(self._stored.connection, ontology)

    def drop(self, ontology: str, delete_links: bool = False) -> None:
        """Delete an ontology. One that has links into it is refused without `delete_links`."""
        if not delete_links and (links := sum(self.link_count(ontology))):
            raise ConflictError(f"Dropping {ontology} deletes {links:,} links: pass delete_links=True to go ahead.")
        self._stored.drop(ontology)
