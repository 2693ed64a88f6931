"""Reading mentions from the columns of CSV and TSV files, and of workbooks."""

import logging
import tempfile
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from reel_db.data import Document, Mention
from reel_db.documents import delimited, limits
from reel_db.documents.delimited import Row
from reel_db.documents.mentions import complete_offsets, offset, parse_spans, place, split_ids
from reel_db.documents.papers import table as paper_table
from reel_db.documents.reel_json import callers_fields
from reel_db.documents.source import LineError, Original, Record, Source
from reel_db.documents.tables.layout import (
    MENTION_HEADINGS,
    MISSING,
    OPTIONAL,
    Layout,
    LinkedColumn,
    NoColumn,
    find_layout,
)
from reel_db.documents.tables.sheets import Sheet, is_summary, read_sheets
from reel_db.errors import InputError
from reel_db.identity import row_key

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Rows(Original):
    layout: Layout
    mentions: list[tuple[Mention, tuple[Row, LinkedColumn]]]


def find_header(head: Sequence[str], column: str | None = None) -> delimited.Header | None:
    """The header of a file whose name does not say that it is a table."""
    wanted = {column: ()} if column else {"mention": MENTION_HEADINGS}
    return delimited.find_header(head, OPTIONAL | wanted, wanted)


def read(source: Source) -> Iterator[Record]:
    sheets = [sheet for sheet in read_sheets(source, source.sheet) if source.sheet or not is_summary(sheet)]
    for sheet in sheets if source.raw_text and not source.column else ():
        if (papers := paper_table.records(sheet, source.path)) is not None:
            yield from papers
            return
    if not (found := _choose_sheet(sheets, source)):
        return
    del sheets  # the others may be large
    layout, rows = found
    if layout.raw_text:
        yield from ((row.line, partial(_parse_text, row, layout)) for row in rows)
        return
    for group in _by_document(rows, layout) if "document" in layout.optional else ([row] for row in rows):
        if len(group) > 1 or group[0].fault or _document_id(group[0], layout):
            yield group[0].line, partial(_parse, group, layout.linked, layout)
        else:  # with no document to share, each cell stands alone, so that equal cells get equal links
            yield from ((group[0].line, partial(_parse, group, [column], layout)) for column in layout.linked)


def _choose_sheet(sheets: list[Sheet], source: Source) -> tuple[Layout, Iterator[Row]] | None:
    """The sheet named, or else the first that has the columns."""
    fitting, refusals = [], []
    for sheet in sheets:
        try:
            fitting.append(find_layout(sheet, source.column, source.raw_text))
        except NoColumn as error:
            refusals.append(f"In the sheet {sheet.name!r}: {error}" if sheet.name else str(error))
    if refusals and not fitting:
        raise InputError(" ".join(refusals[:3]))
    if len(fitting) > 1:
        first, *others = (repr(layout.sheet.name) for layout, _ in fitting)
        log.warning("Only the sheet %s is read. To link %s too, name it with --sheet.", first, " or ".join(others))
    return fitting[0] if fitting else None


def spooled(items: Iterable[Any], kind: Any) -> Iterator[Any]:
    """Run through all the items, then yield them again from disk."""
    with tempfile.TemporaryFile() as spool:
        spool.writelines(msgspec.json.encode(item) + b"\n" for item in items)
        spool.seek(0)
        yield from map(msgspec.json.Decoder(kind).decode, spool)


def _document_id(row: Row, layout: Layout) -> str:
    return layout.sheet.text(row.cells[layout.optional["document"]]).strip() if "document" in layout.optional else ""


def _by_document(rows: Iterator[Row], layout: Layout) -> Iterator[list[Row]]:
    """Gather each document's rows, which need not be adjacent. A first pass finds where each document ends."""
    last: dict[object, int] = {}

    def key(row: Row) -> object:
        return (not row.fault and _document_id(row, layout)) or row.line

    def noted(row: Row) -> Row:
        last[key(row)] = row.line
        return row

    waiting: OrderedDict[object, list[Row]] = OrderedDict()
    for row in list(map(noted, rows)) if layout.sheet.workbook else spooled(map(noted, rows), Row):
        if len(group := waiting.setdefault(key(row), [])) <= limits.MAX_MENTIONS:
            group.append(row)
        while waiting and last[next(iter(waiting))] <= row.line:
            yield waiting.popitem(last=False)[1]


def _check(row: Row) -> None:
    if row.fault:
        raise LineError(f"The row {row.fault}: correct it.", row.line)


def _parse_text(row: Row, layout: Layout) -> Document:
    _check(row)
    cells, position = [layout.sheet.text(cell) for cell in row.cells], layout.linked[0].position
    others = (at for at in layout.given if at not in (position, layout.optional.get("document")))
    extra = callers_fields({layout.header.cells[at].strip(): cells[at] for at in others if cells[at].strip()})
    return Document(id=_document_id(row, layout) or None, text=cells[position], extra=extra or None)


def _parse(rows: list[Row], columns: list[LinkedColumn], layout: Layout) -> Document:
    text = layout.sheet.text
    original = Rows({"": "xlsx", "\t": "tsv"}.get(layout.header.delimiter, "csv"), layout, [])
    document = Document(id=_document_id(rows[0], layout) or None, original=original)
    for row in rows:
        _check(row)
        values = {name: text(row.cells[at]).strip() for name, at in layout.optional.items()}
        for column in columns:
            mention = Mention(text(row.cells[column.position]).strip(), ontologies=column.ontologies)
            try:
                _describe(mention, values)
            except InputError as error:
                raise LineError(str(error), row.line) from None
            rest = [text(row.cells[at]) for at in layout.given if at != column.position] if document.id else []
            identify(mention, rest, column.heading if len(layout.linked) > 1 else "")
            document.mentions.append(mention)
            original.mentions.append((mention, (row, column)))
    return document


def identify(mention: Mention, rest: list[str], column: str) -> None:
    """Tell a cell from an equal one of its document: by the rest of its row and, if several are linked, its column."""
    if column:
        mention.extra = {"column": column}
    if rest:
        mention.key = row_key([cell.strip() for cell in (*rest, column)])


def _describe(mention: Mention, values: dict[str, str]) -> None:
    if not values:
        return
    given = {name: value for name, value in values.items() if value.lower() not in MISSING}
    mention.id, mention.type = values.get("mention_id") or None, given.get("type")
    mention.start, mention.end = (offset(given[name]) if name in given else None for name in ("start", "end"))
    if "spans" in given:
        place(mention, parse_spans(given["spans"]))
    if "gold" in given:
        mention.gold = split_ids(given["gold"])
    complete_offsets(mention)
