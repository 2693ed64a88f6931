"""A DataFrame in, a DataFrame out."""

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from reel_db.data import Document, Mention
from reel_db.documents import limits
from reel_db.documents.cells import LINK_COLUMNS, link_cells
from reel_db.errors import InputError, require

if TYPE_CHECKING:
    from pandas import DataFrame

_NOT_TEXT = {"link_score": "float64", "link_curated": "bool"}


def link_table(
    link_all: Callable[[list[Document]], Iterable[Document]],
    frame: "DataFrame",
    column: Hashable,
    document_column: Hashable | None = None,
    type_column: Hashable | None = None,
) -> "DataFrame":
    """A copy of the frame, with the columns that linking adds to a CSV file."""
    if not isinstance(frame, require("pandas", "pandas").DataFrame):
        raise InputError(f"`link_table` takes a pandas DataFrame, not a {type(frame).__name__}: convert it first.")
    documents: dict[Hashable, Document] = {}
    mentions: list[Mention] = []
    columns = (_cells(frame, name) for name in (column, document_column, type_column))
    for text, document_id, mention_type in zip(*columns, strict=True):
        mention = Mention(text, type=mention_type or None)
        if text and document_id:
            documents.setdefault(document_id, Document(id=document_id)).mentions.append(mention)
        elif text:  # a row on its own has no context, so equal rows get equal links
            [mention] = documents.setdefault((text, mention_type), Document([mention])).mentions
        mentions.append(mention)
    for document in documents.values():
        limits.check(document)
    list(link_all(list(documents.values())))
    return _with_links(frame, mentions)


def _cells(frame: "DataFrame", column: Hashable | None) -> list[str]:
    """A column as text, empty where a value is missing."""
    if column is None:
        return [""] * len(frame)
    if (count := list(frame.columns).count(column)) != 1:
        raise InputError(
            f"The table has {count or 'no'} columns named {column!r}: "
            f"name one of {', '.join(map(repr, frame.columns)):.300}."
        )
    # A column of PubMed ids with a gap is read as floats.
    values = frame[column].convert_dtypes().astype("string")
    return [value.strip() for value in values.fillna("").tolist()]


def _with_links(frame: "DataFrame", mentions: list[Mention]) -> "DataFrame":
    cells = [link_cells(mention.links) for mention in mentions]
    added: dict[str, list[object]] = {name: [row[n] or None for row in cells] for n, name in enumerate(LINK_COLUMNS)}
    # A number, so that it can be filtered on. A composite mention is as sure as its least sure part.
    added["link_score"] = [min((link.score for link in mention.links), default=None) for mention in mentions]
    if "link_candidates" in frame or any(mention.candidates is not None for mention in mentions):
        added["link_candidates"] = [link_cells(mention.candidates or [])[0] or None for mention in mentions]
    if "link_curated" in frame or any(mention.curated for mention in mentions):
        added["link_curated"] = [mention.curated for mention in mentions]
    return frame.assign(**added).astype({name: _NOT_TEXT.get(name, "string") for name in added})
