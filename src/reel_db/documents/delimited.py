"""Delimited tables, as people and spreadsheets save them. Every cell stays text."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from reel_db.errors import InputError

# What a caller looks for: its own name for each column, and other headings that mean the same, best first.
Columns = Mapping[str, Sequence[str]]

DELIMITERS = "\t,;"
HEADER_LINES = 100  # how far down a header may be; CTD's is on line 28
MAX_CELL = 20_000_000  # characters: a cell may hold a whole article, which csv's own limit of 131,072 would refuse
csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))

_SEP_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_COMMENT = re.compile(r"#(\s|$)")


class Row(NamedTuple):
    line: int
    cells: list[str]  # as typed; in a `Table`, at least as many as the header has
    fault: str = ""  # why the cells cannot be trusted, worded to follow "line N"


@dataclass(slots=True)
class Table:
    delimiter: str  # a tab where there is only one column
    above: list[str]  # the lines above the header, as typed, with their line endings
    header: list[str]  # as typed
    columns: dict[str, int]  # the position of each wanted column that is there
    rows: Iterator[Row]  # streamed, without empty rows, comments and repeats of the header

    def cell(self, row: Row, column: str) -> str:
        """A cell without the spaces around it; empty if the table has no such column."""
        return row.cells[self.columns[column]].strip() if column in self.columns else ""


class Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]


def read_table(lines: Iterable[str], columns: Columns, required: Collection[str], source: object) -> Table:
    """Find the header that names the `required` columns, and stream the rows below it. `source` is for messages."""
    lines = iter(lines)
    head = list(islice(lines, HEADER_LINES))
    header = find_header(head, columns, required)
    if header is None:
        wanted = " and ".join(f'"{name}"' for name in required)
        raise InputError(f"{source} has no header row with {wanted}: add one above the data.")
    positions = _positions(header.cells, columns)
    headings = [_key(cell) for cell in header.cells]
    for position in positions.values():
        if headings.count(headings[position]) > 1:
            raise InputError(f'{source} has two columns named "{header.cells[position].strip()}": rename one.')
    rows = split_rows(chain(head[header.line :], lines), header.delimiter, header.line + 1)
    return Table(header.delimiter, head[: header.line - 1], header.cells, positions, _data_rows(rows, header.cells))


def find_header(head: Sequence[str], columns: Columns, required: Collection[str]) -> Header | None:
    """The first line that names the `required` columns. A comment or a lone cell may be a title, and gives way."""
    titles = []
    delimiters = declared_delimiter(head) or DELIMITERS
    for number, line in enumerate(head[:HEADER_LINES], 1):
        splits = (Header(number, each, _split_line(line, each)) for each in delimiters)
        fits = [split for split in splits if _positions(split.cells, columns).keys() >= set(required)]
        if not fits:
            continue
        header = max(fits, key=lambda split: (len(_positions(split.cells, columns)), len(split.cells)))
        if _filled(header) > 1 and not line.startswith("#"):
            return header
        titles.append(header)
    return max(titles, key=_filled, default=None)


def _filled(header: Header) -> int:
    return sum(bool(cell.strip()) for cell in header.cells)


def declared_delimiter(head: Sequence[str]) -> str:
    """The delimiter that Excel's `sep=` line names, if the file starts with one."""
    match = _SEP_LINE.fullmatch(head[0]) if head else None
    return match[1] if match else ""


def split_rows(lines: Iterable[str], delimiter: str, start: int = 1) -> Iterator[Row]:
    """The rows that hold something, each with the number of its first line. A quoted cell may span lines."""
    numbered = enumerate(lines, start)
    unread: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take() -> str:
        taken.append(unread.popleft() if unread else next(numbered, (0, "")))
        return taken[-1][1]

    while line := take():
        number, fault = taken[0][0], ""
        cells = line.rstrip("\r\n").split(None if delimiter == " " else delimiter)
        if '"' in line:
            try:
                # Lines being read for the second time get no third, so that time stays linear.
                cells = _quoted_row([line] if unread else chain([line], iter(take, "")), delimiter)
            except csv.Error:
                # A stray quote must not swallow the rows below. In TSV, which is seldom quoted, it is plain text.
                unread.extendleft(reversed(taken[1:]))
                fault = "" if delimiter == "\t" else "has a quote that does not close at the end of its cell"
        taken.clear()
        if any(map(str.strip, cells)):
            yield Row(number, cells, fault)


def _quoted_row(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != " "), [])


def _split_line(line: str, delimiter: str) -> list[str]:
    return next((row.cells for row in split_rows([line], delimiter)), [])


def _data_rows(rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    width = len(header)
    for row in rows:
        cells = row.cells
        if width > 1 and (cells == header or (_COMMENT.match(cells[0]) and not any(cells[1:]))):
            continue
        if any(map(str.strip, cells[width:])):
            fault = f"has {len(cells)} cells under a header of {width} (quote a cell that holds the delimiter)"
            row = row._replace(fault=row.fault or fault)
        cells.extend([""] * (width - len(cells)))
        yield row


def _positions(cells: list[str], columns: Columns) -> dict[str, int]:
    headings = {_key(cell): position for position, cell in enumerate(cells)}
    positions = {}
    for name, aliases in columns.items():
        if found := [headings[key] for key in map(_key, (name, *aliases)) if key in headings]:
            positions[name] = found[0]
    return positions


def _key(heading: str) -> str:
    """Headings match whatever their case, spacing and punctuation: "# Parent IDs" is parent_ids."""
    return re.sub(r"[\W_]+", "", heading).casefold()
