"""Two documents with one id in one file. Neo4j would take the second for an edit, and lose the first."""

import sqlite3
from dataclasses import replace
from functools import cached_property

from reel_db.data import Document
from reel_db.identity import content_digest, digest, is_paper


class Repeats:
    """The ids that one run has met. A temporary database holds them, so that memory does not grow with the input."""

    def disowned(self, batch: list[Document]) -> list[Document]:
        """The batch to store. A repeat has no file in it, so it is refused like any other document with a taken id."""
        return [replace(document, origin="") if self._repeats(document) else document for document in batch]

    def close(self) -> None:
        if "_seen" in vars(self):
            self._seen.close()

    def _repeats(self, document: Document) -> bool:
        # A paper that comes twice is a revised record.
        if not (document.id and document.origin) or document.deleted or is_paper(document):
            return False
        row = digest((document.origin, document.id)), content_digest(document)
        if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", row).rowcount:
            return False
        return not self._seen.execute("SELECT 1 FROM seen WHERE id = ? AND content = ?", row).fetchone()

    @cached_property
    def _seen(self) -> sqlite3.Connection:
        seen = sqlite3.connect("", check_same_thread=False)
        seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, content TEXT) WITHOUT ROWID")
        return seen
