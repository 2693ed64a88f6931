"""Stored documents, and curators' decisions on their mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reel_db.api.session import Session
from reel_db.cypher.records import Decided, Decision, DocumentSummary, Queue, UncertainLink
from reel_db.data import Document, Mention
from reel_db.identity import mention_version
from reel_db.options import several


class CurationMethods(Session):
    def documents(self, ids: str | Sequence[str] = (), curated_only: bool = False) -> Iterator[Document]:
        """Stored documents, with their links and decisions.

        Args:
            ids: The documents to give, in this order. By default all are given, by id.
            curated_only: Give only the documents that hold a curator's decision.
        """
        from reel_db.cypher.documents import stored_documents

        return stored_documents(self._stored.connection, list(several(ids)) or None, curated_only)

    def document(self, document_id: str) -> Document:
        """One stored document.

        Args:
            document_id: Its id.
        """
        return next(self.documents([document_id]))

    def document_summaries(self, after: str = "", limit: int = 50, query: str = "") -> list[DocumentSummary]:
        """A page of the stored documents, by id, each with its counts of mentions.

        Args:
            after: The last id of the page before.
            limit: The most documents to give.
            query: An id, "PMID:14648024", an address at PubMed, PMC or doi.org, or words that must all occur.
        """
        from reel_db.cypher.documents import document_summaries

        return document_summaries(self._stored.connection, after, limit, query)

    def document_count(self) -> int:
        """How many documents are stored."""
        from reel_db.cypher.documents import document_count

        return document_count(self._stored.connection)

    def queue(self, after: str = "", limit: int = 50) -> Queue:
        """What awaits a curator: links that score under 0.8, lowest first, and then mentions with no link.

        Equal mentions in one document share a row.

        Args:
            after: The cursor of the row before the first one wanted.
            limit: The most rows to give.
        """
        from reel_db.cypher.review import queue

        return queue(self._stored.connection, after, limit)

    def uncertain_links(self, limit: int = 50) -> list[UncertainLink]:
        """The automatic links with the lowest scores, lowest first.

        Args:
            limit: The most links to give.
        """
        from reel_db.cypher.review import uncertain_links

        return uncertain_links(self._stored.connection, limit)

    def decide(self, decisions: Sequence[Decision]) -> Decided:
        """Store several decisions, all or none. Deciding the result's `undo` takes back exactly this step.

        Args:
            decisions: At most one for each mention, in any documents.

        Raises:
            StaleDecisionError: A mention has changed since the version that its decision is `based_on`.
        """
        from reel_db.cypher.curation import decide
        from reel_db.cypher.evidence import EvidenceWriter

        return decide(self._stored.connection, decisions, EvidenceWriter(self._backend.index))

    def curate(
        self,
        document_id: str,
        mention: Mention,
        concepts: Sequence[tuple[str, str]],
        occurrence: int | None = None,
        based_on: str | None = None,
    ) -> Mention:
        """Decide a stored mention's concepts, and return it as it now is. No later run changes them.

        Args:
            document_id: The id of its document.
            mention: The mention as reel-db gave it, or one with the same text and offsets.
            concepts: Each an (ontology, id). An empty list rejects the link.
            occurrence: Picks among equal mentions that have no offsets, from 0. By default the mention says which.
            based_on: The version of the mention that was seen. If it has changed since, nothing is stored.
        """
        return self._decide_one(Decision(document_id, _numbered(mention, occurrence), concepts, "link", based_on))

    def withdraw(
        self, document_id: str, mention: Mention, occurrence: int | None = None, based_on: str | None = None
    ) -> Mention:
        """Take a decision back, which restores the automatic links. A mention that a curator added is deleted.

        Args:
            document_id: The id of its document.
            mention: The mention as reel-db gave it, or one with the same text and offsets.
            occurrence: Picks among equal mentions that have no offsets, from 0. By default the mention says which.
            based_on: The version of the mention that was seen. If it has changed since, nothing is stored.
        """
        return self._decide_one(Decision(document_id, _numbered(mention, occurrence), (), "withdraw", based_on))

    def add_mention(
        self, document_id: str, start: int, end: int, concepts: Sequence[tuple[str, str]], type: str | None = None
    ) -> Decided:
        """Add a mention that `annotate` missed. It lasts through later runs.

        Args:
            document_id: The id of the document.
            start: The offset of the mention's first character.
            end: The offset after its last character.
            concepts: Each an (ontology, id).
            type: Such as Disease. By default it is the type that the first concept's ontology serves.
        """
        return self.decide([Decision(document_id, Mention("", start=start, end=end, type=type), concepts, "add")])

    def remove_mention(self, document_id: str, mention: Mention) -> Decided:
        """Say that these words are no mention. `annotate` leaves them out from then on.

        Args:
            document_id: The id of its document.
            mention: The mention as reel-db gave it, or one with the same text and offsets.
        """
        return self.decide([Decision(document_id, mention, action="remove")])

    def resize_mention(self, document_id: str, mention: Mention, start: int, end: int) -> Decided:
        """Remove a mention, and add one with its concepts and type at other offsets.

        Args:
            document_id: The id of its document.
            mention: The mention as reel-db gave it, or one with the same text and offsets.
            start: The offset of the new mention's first character.
            end: The offset after its last character.
        """
        from reel_db.cypher.curation import read_mention

        old = read_mention(self._stored.connection, document_id, mention)
        concepts = [(link.ontology, link.id) for link in old.links]
        removal = Decision(document_id, old, action="remove", based_on=mention_version(old))
        return self.decide(
            [removal, Decision(document_id, Mention("", None, start, end, type=old.type), concepts, "add")]
        )

    def _decide_one(self, decision: Decision) -> Mention:
        [mention] = self.decide([decision]).mentions
        return mention or replace(decision.mention, links=[], curated=False)


def _numbered(mention: Mention, occurrence: int | None) -> Mention:
    """An occurrence that the caller gives wins over the mention's own id and row."""
    return mention if occurrence is None else replace(mention, id=None, key="", occurrence=occurrence)
