"""The relations between chemicals and diseases that each document states."""

from collections.abc import Sequence

from reel_db.data import Document, Evidence
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.relations.passages import passages


class Extractor:
    def __init__(self, indexes: Sequence[Index], model: Model | None = None) -> None:
        self._indexes = indexes

    def extract(self, documents: Sequence[Document], text: object = None) -> None:
        """Set each document's `evidence`: the chemicals and diseases that share a sentence are ASSOCIATED."""
        for passage in passages(documents, self._indexes, gold=False):
            links = {link.id: link for mention in passage.document.mentions for link in mention.links}
            found = {}
            for meeting in passage.meetings(0):
                a, b = sorted(meeting, key=lambda occurrence: occurrence.entity.kind)
                if (a.entity.kind, b.entity.kind) == ("chemical", "disease"):
                    ends = links[a.entity.id], links[b.entity.id]
                    found[a.entity, b.entity] = Evidence(
                        *ends, "ASSOCIATED", 0.5, passage.sentences[a.sentence], a[:2], b[:2]
                    )
            passage.document.evidence = list(found.values())
