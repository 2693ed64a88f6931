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
    from reel_db.cypher.ontologies import LinkCount, LoadReport, Losses, SynonymReport


class OntologyMethods(Session):
    def load(
        self, source: FilePath, name: str | None = None, types: str | Sequence[str] = (), replace: bool = False
    ) -> tuple[OntologyInfo, "LoadReport"]:
        """Store an ontology, or a new release of a stored one. Returns its description and what changed.

        Args:
            source: A file, or chebi, medic, ctd-chemicals or ontobiotope to download that.
            name: The name to store it under. By default it comes from the file.
            types: The mention types that it serves, such as Disease. By default they come from its ids.
            replace: Load it even if it drops or renames most concepts, or changes what a linked id means.
        """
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
        """Add synonyms to a loaded ontology. They are kept when a new release is loaded.

        Args:
            path: A table with the columns `id` and `synonyms`.
            ontology: The loaded ontology's name.
        """
        return self._stored.add_synonyms(ontology, loaders.read_ontology(Path(path)).concepts)

    def concepts(self, ontology: str, ids: str | Sequence[str]) -> list[Concept]:
        """Concepts in full, with their synonyms, definitions and parents.

        Args:
            ontology: A loaded ontology's name.
            ids: The concepts' ids. One that the ontology lacks is left out.
        """
        given = several(ids)
        as_typed = self.index(ontology).numbers(given) >= 0
        return self._backend.concepts(
            ontology, [i if known else curie(i) for i, known in zip(given, as_typed, strict=True)]
        )

    def link_count(self, ontology: str) -> "LinkCount":
        """How many automatic and how many curated links lead into the ontology named `ontology`."""
        from reel_db.cypher.ontologies import link_count

        return link_count(self._stored.connection, ontology)

    def losses(self, ontology: str) -> "Losses":
        """Count all that `drop` would delete with the ontology named `ontology`: links, added synonyms and the rest."""
        from reel_db.cypher.ontologies import losses

        return losses(self._stored.connection, ontology)

    def drop(self, ontology: str, delete_links: bool = False) -> None:
        """Delete an ontology. Documents, mentions and relation sets stay.

        Args:
            ontology: Its name.
            delete_links: Also delete the stored work that `losses` counts. If there is any, the drop needs this.
        """
        if not delete_links and any(lost := self.losses(ontology)):
            raise ConflictError(f"Dropping {ontology} deletes {lost}: pass delete_links=True to go ahead.")
        self._stored.drop(ontology)
