"""Questions to the graph: which concept, which papers, and what is related."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reel_db.api.session import Session

if TYPE_CHECKING:
    from reel_db.index.search import Hit


class QuestionMethods(Session):
    def search(self, query: str, ontology: str | Sequence[str] = (), limit: int = 10) -> list["Hit"]:
        """Concepts by id, by name, by the beginnings of words in any order, or despite a typo; best first."""
        from reel_db.index.search import search

        return search(self.indexes(ontology), query, limit)
