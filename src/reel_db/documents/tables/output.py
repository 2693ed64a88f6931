"""Writing linked mentions as a table: the rows that they were read from, with the link columns added."""

import heapq
import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from reel_db.data import PAPER_FIELDS, Document, Mention
from reel_db.documents import cells
from reel_db.documents.annotated import gold_text
from reel_db.documents.delimited import Row
from reel_db.documents.mentions import pair, spans_text
from reel_db.documents.tables import link_columns
from reel_db.documents.tables.layout import REPEAT, Layout, LinkedColumn
from reel_db.documents.tables.reading import Rows, spooled

log = logging.getLogger(__name__)

_ORDER = ("document", "mention_id", "mention", "start", "end", "spans", "type", "gold")
_MENTION_COLUMN = LinkedColumn(-1, "mention")  # of a row that no table gave


class OutputRow(NamedTuple):
    layout: Layout | None  # None for a mention that no table gave
    row: Row
    given: dict[str, str]  # that mention's cells, by key
    mentions: list[tuple[LinkedColumn, Mention]]

    def cells(self) -> dict[str, str]:
        """The cells other than the new links, by key."""
        if self.layout is None:
            return self.given
        return dict(zip(self.layout.headings, map(self.layout.sheet.text, self.row.cells), strict=False))


class LinkCells:
    """Makes the rows' link cells, and notes which link columns any of them has."""

    def __init__(self, review: bool = False, candidates: bool = True) -> None:
        self._review, self._candidates = review, candidates
        self._fields: dict[str, set[str]] = {}  # by prefix
        self.unloaded = 0
        self.reworded: dict[str, str] = {}  # edits that a stored correction replaced, each with that answer

    def of(self, output: OutputRow) -> dict[str, str]:
        found: dict[str, str] = {}
        for column, mention in output.mentions:
            text = output.layout.sheet.text if output.layout else str
            old = {field: text(output.row.cells[at]) for field, at in column.group.items()} if column.group else {}
            found |= {link_columns.heading(column.prefix, f): v for f, v in self.fields(column, mention, old).items()}
        return found

    def fields(
        self, column: LinkedColumn, mention: Mention, old: dict[str, str], doubtful: bool | None = None
    ) -> dict[str, str]:
        """One mention's cells. There are none where they would replace an edit that is not loaded yet."""
        used = self._fields.setdefault(column.prefix, set(link_columns.ALWAYS))
        if old and link_columns.awaits_loading(old, mention):
            self.unloaded += 1
            return {}
        if old and link_columns.other_wording(old, mention):
            self.reworded[old["id"]] = " and ".join(link.name for link in mention.links)
        fields = link_columns.link_fields(mention, self._review or "review" in old, doubtful)
        if not (self._candidates or "candidates" in old):
            fields.pop("candidates", None)
        if column.record:
            fields["column"] = column.record
        used.update(fields)
        return dict.fromkeys(old, "") | fields if old else fields

    def keys(self) -> dict[str, tuple[str, str]]:
        """The link columns in order, each with its prefix and field."""
        return {
            link_columns.heading(prefix, field): (prefix, field)
            for prefix, fields in (self._fields or {"": set(link_columns.ALWAYS)}).items()
            for field in link_columns.in_order(fields)
        }

    def report(self) -> None:
        for typed, answer in self.reworded.items():
            log.info("The edit %r was replaced by the stored correction, %s.", typed, answer)
        if self.unloaded:
            log.warning(
                "Edited links that are not loaded were left as they are (%d): `reel-db corrections load` stores them.",
                self.unloaded,
            )


def write_csv(documents: Iterable[Document]) -> Iterator[bytes]:
    return _write(documents, ",")


def write_tsv(documents: Iterable[Document]) -> Iterator[bytes]:
    return _write(documents, "\t")


def write_xlsx(documents: Iterable[Document], candidates: bool = True) -> Iterator[bytes]:
    """Without `candidates`, the mentions' candidates serve only as the runners-up of doubtful rows."""
    from reel_db.documents.tables.xlsx.review import linked_workbook

    yield linked_workbook(list(output_rows(documents)), candidates)


def _write(documents: Iterable[Document], delimiter: str) -> Iterator[bytes]:
    """The header names every column that any row has, so the rows wait on disk until the last is known."""
    outputs, links = output_rows(documents), LinkCells()
    first = list(islice(outputs, 1))
    layout = first[0].layout if first else None
    used: dict[str, str] = {}
    whole = (output.cells() | links.of(output) for output in chain(first, outputs))
    rows = spooled((used.update(row) or row for row in whole), dict[str, str])
    top = list(islice(rows, 1))
    if layout and layout.header.delimiter and (layout.header.delimiter == "\t") == (delimiter == "\t"):
        delimiter = layout.header.delimiter
        yield from (cells.row(row.cells, delimiter) for row in layout.sheet.above(layout.header))
    headings = all_headings(layout, used, links)
    yield cells.row(headings.values(), delimiter)
    for row in chain(top, rows):
        yield cells.row([row.get(key, "") for key in headings], delimiter)
    links.report()


def all_headings(layout: Layout | None, used: Iterable[str], links: LinkCells) -> dict[str, str]:
    """By key: the first table's columns, those of the other rows, and the link columns."""
    used, last = list(used), links.keys()
    leading = layout.headings if layout else {name: name for name in _ORDER if name in used or name == "mention"}
    keys = [*leading, *(key for key in used if key not in last), *last]
    return {key: leading.get(key, key.partition(REPEAT)[0]) for key in keys}


def output_rows(documents: Iterable[Document]) -> Iterator[OutputRow]:
    """A row for each that was read, and for each other mention. Rows gathered by document go back to their places."""
    waiting: dict[tuple[int, int], OutputRow] = {}  # by line, and by a number that is 0 for a row that was read
    places: list[tuple[int, int]] = []
    previous: tuple[Layout | None, int] = (None, 0)
    added = 0
    for document in documents:
        layout, read = (
            (document.original.layout, document.original.mentions)
            if isinstance(document.original, Rows)
            else (None, [])
        )
        start = read[0][1][0].line if read else 0
        same_table = layout is not None and layout is previous[0] and start >= previous[1]
        while places and not (same_table and places[0][0] >= start):
            yield waiting.pop(heapq.heappop(places))
        previous = (layout, start)
        unchanged = len(read) == 1 and [mention.text for mention in document.mentions] == [read[0][0].text]
        sources = [read[0][1]] if unchanged else pair(document.mentions, read)
        for mention, source in zip(document.mentions, sources, strict=True):
            added += not source
            row, column = source or (Row(start, []), _MENTION_COLUMN)
            if (place := (row.line, 0 if source else added)) not in waiting:
                waiting[place] = OutputRow(layout, row, {}, []) if source else _new_row(document, mention, row)
                heapq.heappush(places, place)
            waiting[place].mentions.append((column, mention))
    yield from (waiting[place] for place in sorted(places))


def _new_row(document: Document, mention: Mention, row: Row) -> OutputRow:
    known = (
        *(document.id, mention.id, mention.text, mention.start, mention.end),
        *(spans_text(mention.spans) or None, mention.type, gold_text(mention) or None),
    )
    values = {name: str(value) for name, value in zip(_ORDER, known, strict=True) if value is not None}
    values |= {name: str(value) for name in PAPER_FIELDS if (value := getattr(document, name)) is not None}
    for name, value in ((document.extra or {}) | (mention.extra or {})).items():
        if name not in ("id", *_ORDER) and value is not None:
            values[name] = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return OutputRow(None, row, values, [])
