"""CSV and TSV with a column of mentions."""

import heapq
import tempfile
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec

from reel_db.data import Document, Mention
from reel_db.documents import cells, delimited, limits
from reel_db.documents.annotated import gold_text
from reel_db.documents.delimited import Row
from reel_db.documents.mentions import complete_offsets, offset, pair, parse_spans, place, spans_text, split_ids
from reel_db.documents.source import LineError, Original, Record, Source, valid
from reel_db.errors import InputError

_MENTION_HEADINGS = ("mentions", "mention text", "entity text", "surface form", "entity", "text", "term", "name")
# These also occur as values, in a column of types, so they count only in the first row.
_KIND_HEADINGS = ("chemical", "compound", "drug", "disease", "habitat", "phenotype")
_OPTIONAL = {
    "document": ("document id", "doc id", "doc", "pmid", "pmcid"),
    "mention_id": (),
    "start": ("start offset", "start char", "begin"),
    "end": ("end offset", "end char"),
    "spans": (),
    "type": ("entity type", "mention type"),
    "gold": ("gold id", "gold ids"),
}
_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none"})  # as R and pandas write an absent offset, type or id
_ORDER = ("document", "mention_id", "mention", "start", "end", "spans", "type", "gold")
_LAST = (*cells.LINK_COLUMNS, "link_candidates", "link_curated")
_REPEAT = "\0"  # between a repeated heading and its count, in a column's key


@dataclass(slots=True)
class Layout:
    delimiter: str
    above: list[str]
    headings: dict[str, str]  # by key: "mention" for the column of mentions, whatever its heading
    columns: dict[str, int]
    raw_text: bool  # the column holds documents' texts, not mentions


@dataclass(slots=True)
class Rows(Original):
    layout: Layout
    mentions: list[tuple[Mention, Row]]


def _columns(column: str | None) -> delimited.Columns:
    return _OPTIONAL | ({column: ()} if column else {"mention": _MENTION_HEADINGS})


def find_header(head: Sequence[str], column: str | None) -> delimited.Header | None:
    return delimited.find_header(head, _columns(column), [column or "mention"])


def _kind_column(head: Sequence[str]) -> str | None:
    """The one heading such as "drug" or "disease name" in a table that has no plainer one."""
    first = [line for line in head if line.strip()][:1]
    headings = (kind + ending for kind in _KIND_HEADINGS for ending in ("", "s", " name"))
    found = [heading for heading in headings if find_header(first, heading)]
    return found[0] if len(found) == 1 else None


def read(source: Source) -> Iterator[Record]:
    lines = source.lines()
    head = list(islice(lines, delimited.HEADER_LINES))
    if not any(map(str.strip, head)):
        return
    column = source.column or (None if find_header(head, None) else _kind_column(head))
    name = column or "mention"
    if not find_header(head, column):
        first = next(line for line in head if line.strip()).strip()
        raise InputError(
            f'No column is named "{name}" (the first row is {first!r:.100}): name the column of mentions with '
            "--column, or give --input-format lines for a list with no header."
        )
    table = delimited.read_table(chain(head, lines), _columns(column), [name], "The table")
    position = table.columns[name]
    columns = {key: at for key, at in table.columns.items() if at != position} | {"mention": position}
    headings = _keyed(table.header, columns)
    raw_text = source.raw_text and (bool(source.column) or headings["mention"].strip().lower() == "text")
    layout = Layout(table.delimiter, [valid(line) for line in table.above], headings, columns, raw_text)
    grouped = "document" in columns and not raw_text
    for rows in _by_document(table) if grouped else ([row] for row in table.rows):
        yield rows[0].line, partial(_parse, rows, layout)


def _keyed(header: list[str], columns: dict[str, int]) -> dict[str, str]:
    """Keys under which the columns of several tables line up, and repeated headings stay apart."""
    known = {position: name for name, position in columns.items()}
    seen = Counter(list(columns))
    headings = {}
    for position, heading in enumerate(map(cells.unguarded, header)):
        key = known.get(position) or (f"{heading}{_REPEAT}{seen[heading]}" if seen[heading] else heading)
        headings[key] = valid(heading)
        seen[heading] += 1
    return headings


def _spooled(items: Iterable[Any], kind: Any) -> Iterator[Any]:
    """Run through all the items, then yield them again from disk."""
    with tempfile.TemporaryFile() as spool:
        spool.writelines(msgspec.json.encode(item) + b"\n" for item in items)
        spool.seek(0)
        yield from map(msgspec.json.Decoder(kind).decode, spool)


def _by_document(table: delimited.Table) -> Iterator[list[Row]]:
    """Gather each document's rows, which need not be adjacent. A first pass finds where each document ends."""
    last: dict[object, int] = {}

    def key(row: Row) -> object:
        return row.line if row.fault or not (identifier := table.cell(row, "document")) else identifier

    def noted(row: Row) -> Row:
        try:
            valid("".join(row.cells))
        except UnicodeError:
            row = Row(row.line, [], "is not UTF-8 text")
        last[key(row)] = row.line
        return row

    waiting: OrderedDict[object, list[Row]] = OrderedDict()
    for row in _spooled(map(noted, table.rows), Row):
        if len(rows := waiting.setdefault(key(row), [])) <= limits.MAX_MENTIONS:
            rows.append(row)
        while waiting and last[next(iter(waiting))] <= row.line:
            yield waiting.popitem(last=False)[1]


def _parse(rows: list[Row], layout: Layout) -> Document:
    original = Rows("tsv" if layout.delimiter == "\t" else "csv", layout, [])
    document = Document(original=original)
    for row in rows:
        if row.fault:
            raise LineError(f"The row {row.fault}: correct it.", row.line)
        valid("".join(row.cells))
        values = {name: cells.unguarded(row.cells[at]).strip() for name, at in layout.columns.items()}
        document.id = values.get("document") or None
        if layout.raw_text:
            return Document(id=document.id, text=cells.unguarded(row.cells[layout.columns["mention"]]))
        try:
            document.mentions.append(_mention(values))
        except InputError as error:
            raise LineError(str(error), row.line) from None
        original.mentions.append((document.mentions[-1], row))
    return document


def _mention(values: dict[str, str]) -> Mention:
    given = {name: value for name, value in values.items() if value.lower() not in _MISSING}
    mention = Mention(values["mention"], values.get("mention_id") or None, type=given.get("type"))
    mention.start, mention.end = (offset(given[name]) if name in given else None for name in ("start", "end"))
    if "spans" in given:
        place(mention, parse_spans(given["spans"]))
    if "gold" in given:
        mention.gold = split_ids(given["gold"])
    complete_offsets(mention)
    return mention


def write_csv(documents: Iterable[Document]) -> Iterator[bytes]:
    return _write(documents, ",")


def write_tsv(documents: Iterable[Document]) -> Iterator[bytes]:
    return _write(documents, "\t")


def _write(documents: Iterable[Document], delimiter: str) -> Iterator[bytes]:
    """The header names every column that any row has, so the rows wait on disk until the last is known."""
    documents = iter(documents)
    first = list(islice(documents, 1))
    used: dict[str, str] = {}
    rows = _spooled((used.update(row) or row for row in _in_order(chain(first, documents))), dict[str, str])
    top = list(islice(rows, 1))
    if first and isinstance(first[0].original, Rows):
        layout = first[0].original.layout
        leading = layout.headings
        if (layout.delimiter == "\t") == (delimiter == "\t"):
            delimiter = layout.delimiter
            yield from (cells.row(row.cells, delimiter) for row in delimited.split_rows(layout.above, delimiter))
    else:
        leading = {name: name for name in _ORDER if name in used or name == "mention"}
    last = [name for name in _LAST if name in used or name in cells.LINK_COLUMNS]
    keys = list(dict.fromkeys([*leading, *(name for name in used if name not in last), *last]))
    yield cells.row((leading.get(key, key.partition(_REPEAT)[0]) for key in keys), delimiter)
    for row in chain(top, rows):
        yield cells.row([row.get(key, "") for key in keys], delimiter)


def _in_order(documents: Iterable[Document]) -> Iterator[dict[str, str]]:
    """A row for each mention. Rows that were gathered by document go back to their places."""
    waiting: list[tuple[int, int, dict[str, str]]] = []
    previous = (0, "")
    for document in documents:
        read = document.original.mentions if isinstance(document.original, Rows) else []
        start = read[0][1].line if read else 0
        same_table = start > previous[0] and document.origin == previous[1]
        while waiting and not (same_table and waiting[0][0] > start):
            yield heapq.heappop(waiting)[2]
        previous = (start, document.origin)
        for number, (mention, row) in enumerate(zip(document.mentions, pair(document.mentions, read), strict=True)):
            if row:
                values = dict(zip(document.original.layout.headings, map(cells.unguarded, row.cells), strict=False))
            else:
                values = _new_row(document, mention)
            heapq.heappush(waiting, (row.line if row else start, number, values | _link_values(mention, values)))
    yield from (entry[2] for entry in sorted(waiting))


def _new_row(document: Document, mention: Mention) -> dict[str, str]:
    known = (
        *(document.id, mention.id, mention.text, mention.start, mention.end),
        *(spans_text(mention.spans) or None, mention.type, gold_text(mention) or None),
    )
    values = {name: str(value) for name, value in zip(_ORDER, known, strict=True) if value is not None}
    for name, value in (mention.extra or {}).items():
        if name not in ("id", *_ORDER) and value is not None:
            values[name] = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return values


def _link_values(mention: Mention, row: dict[str, str]) -> dict[str, str]:
    values = dict(zip(cells.LINK_COLUMNS, cells.link_cells(mention.links), strict=True))
    if mention.candidates is not None or "link_candidates" in row:
        values["link_candidates"] = cells.link_cells(mention.candidates or [])[0]
    if mention.curated or "link_curated" in row:
        values["link_curated"] = "true" if mention.curated else ""
    return values
