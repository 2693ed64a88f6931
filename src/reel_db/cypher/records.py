"""What curators give to the graph and get from it. Plain data, so importing it does not load the driver."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from reel_db.data import Link, Mention

Action = Literal["link", "add", "remove", "withdraw"]


class Decision(NamedTuple):
    """What a curator wants for one mention.

    `link` gives the mention these concepts, and rejects its link if there are none. `add` does the same for a
    mention that is not stored yet. `remove` says that the words are no mention. `withdraw` takes any of these back.
    """

    document: str  # its id
    mention: Mention  # known by its text and offsets; with no offsets, by its id, its row or its occurrence
    concepts: Sequence[tuple[str, str]] = ()  # each an (ontology, id)
    action: Action = "link"
    based_on: str | None = None  # the `identity.mention_version` that the curator saw; None overwrites any


class Decided(NamedTuple):
    mentions: list[Mention | None]  # as now stored, one for each decision; None for one that is gone
    undo: list[Decision]  # the decisions that take back exactly this step


class UncertainLink(NamedTuple):
    document_id: str
    mention: Mention
    link: Link
    occurrence: int  # tells apart equal mentions that have no offsets


class QueueRow(NamedTuple):
    """The undecided mentions of one document that have the same text, in any case, and the same concepts."""

    document: str
    mention: Mention  # the least certain of them
    times: int
    score: float | None  # None where they have no link
    cursor: str  # as `after`, it gives the rows that follow this one


class Queue(NamedTuple):
    total: int  # rows on all pages
    rows: list[QueueRow]


class DocumentSummary(NamedTuple):
    id: str
    opening: str  # the first 200 characters of its text
    mentions: int
    linked: int
    curated: int
    title: str | None = None
    year: int | None = None
