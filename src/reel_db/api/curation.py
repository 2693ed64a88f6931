"""Stored documents, and curators' decisions on their mentions."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reel_db.api.session import Session
from reel_db.data import ConceptKey, Document, Mention
from reel_db.options import several

if TYPE_CHECKING:
    from reel_db.cypher.curation import UncertainLink
    from reel_db.cypher.documents import DocumentSummary


class CurationMethods(Session):
    def documents(self, ids: str | Sequence[str] = (), curated_only: bool = False) -> Iterator[Document]:
        """Stored documents with their links: those named, or all."""
        from reel_db.cypher.documents import stored_documents

        return stored_documents(self._stored.connection, list(several(ids)) or None, curated_only)

    def document(self, document_id: str) -> Document:
        return next(self.documents([document_id]))

    def document_summaries(self, after: str = "", limit: int = 50) -> list["DocumentSummary"]:
        """A page of the stored documents, by id."""
        from reel_db.cypher.documents import document_summaries

        return document_summaries(self._stored.connection, after, limit)

    def uncertain_links(self, limit: int = 50) -> list["UncertainLink"]:
        """The automatic links with the lowest scores, lowest first."""
        from reel_db.cypher.curation import uncertain_links

        return uncertain_links(self._stored.connection, limit)

    def curate(
        self, document_id: str, mention: Mention, concepts: Sequence[tuple[str, str]], occurrence: int = 0
    ) -> Mention:
        """Decide a stored mention's concepts, each an (ontology, id), for good. None rejects it.

        `occurrence` picks among equal mentions that have no offsets.
        """
        from reel_db.cypher.curation import curate

        return curate(self._stored.connection, document_id, mention, [ConceptKey(*key) for key in concepts], occurrence)

    def withdraw(self, document_id: str, mention: Mention, occurrence: int = 0) -> Mention:
        """Take a decision back. The mention is unlinked until the next run."""
        from reel_db.cypher.curation import withdraw

        return withdraw(self._stored.connection, document_id, mention, occurrence)
