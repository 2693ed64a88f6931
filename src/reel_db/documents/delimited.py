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
MAX_HEADING = 1_000  # characters; a survey's heading may be its whole question
MAX_CELL = 20_000_000  # characters: a cell may hold a whole article, which csv's own limit of 131,072 would refuse
csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))

_ROWS_BELOW = 10  # that show whether a row starts a table
_SEP_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\W_]+")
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
    """A row that may be a table's header."""

    line: int
    delimiter: str
    cells: list[str]
    solid: bool  # it has several headings, and so is neither a lone title nor a comment
    widest: bool  # it has more cells than any row above it
    after_gap: bool  # an empty row parts it from the row above


def read_table(lines: Iterable[str], columns: Columns, required: Collection[str], source: object) -> Table:
    """Find the header that names the `required` columns, and stream the rows below it. `source` is for messages."""
    lines = iter(lines)
    head = list(islice(lines, HEADER_LINES))
    header = find_header(head, columns, required)
    if header is None:
        wanted = " and ".join(f'"{name}"' for name in required)
        raise InputError(f"{source} has no header row with {wanted}: add one above the data.")
    found = positions(header.cells, columns)
    check_distinct(header.cells, found.values(), source)
    return Table(header.delimiter, head[: header.line - 1], header.cells, found, rows_below(header, chain(head, lines)))


def check_distinct(header: list[str], used: Iterable[int], source: object) -> None:
    headings = [heading_key(cell) for cell in header]
    for position in used:
        if headings.count(headings[position]) > 1:
            raise InputError(f'{source} has two columns named "{header[position].strip()}": rename one.')


def rows_below(header: Header, lines: Iterable[str]) -> Iterator[Row]:
    """The data rows, given all the lines of the file."""
    rows = split_rows(islice(lines, header.line - 1, None), header.delimiter, header.line)
    return data_rows(islice(rows, 1, None), header.cells)


def find_header(head: Sequence[str], columns: Columns, required: Collection[str]) -> Header | None:
    """Of the lines that name the `required` columns, the one that names most of the others."""
    return best_header(possible_headers(head), columns, required)


def best_header(headers: Iterable[Header], columns: Columns, required: Collection[str]) -> Header | None:
    """A title may hold a heading too ("Name, Smith lab"), so the first row that fits is not always the header."""
    best, most = None, (False, 0)
    for header in headers:
        found = positions(header.cells, columns)
        if not found.keys() >= set(required):
            continue
        score = (header.solid, len(found))
        if best is None or score > most or (score == most and displaces(header, best)):
            best, most = header, score
    return best


def displaces(header: Header, earlier: Header) -> bool:
    """Whether a header that names as many wanted columns as an earlier one is the likelier of the two."""
    if header.line == earlier.line:
        return len(header.cells) > len(earlier.cells)
    if not header.solid:
        return header.cells[0].startswith("#") and filled(header.cells) > filled(earlier.cells)
    return header.after_gap and header.cells != earlier.cells and filled(header.cells) >= filled(earlier.cells)


def possible_headers(head: Sequence[str]) -> list[Header]:
    """The first lines, split at each delimiter in turn."""
    delimiters = declared_delimiter(head) or DELIMITERS
    splits = (as_headers(list(split_rows(head[:HEADER_LINES], each)), each) for each in delimiters)
    return sorted(chain.from_iterable(splits), key=lambda header: header.line)


def as_headers(rows: Sequence[Row], delimiter: str) -> Iterator[Header]:
    widest = previous = 0
    for number, (line, cells, _) in enumerate(rows):
        # In a single column, "Burns, Chemical" splits in two as well, but most of the next lines do not.
        below = [len(row.cells) > 1 for row in rows[number + 1 : number + 1 + _ROWS_BELOW]]
        followed = number == 0 or (any(below) and 2 * sum(below) >= len(below))
        solid = filled(cells) > 1 and followed and not cells[0].startswith("# ")
        yield Header(line, delimiter, cells, solid, filled(cells) > widest, 0 < previous < line - 1)
        widest, previous = max(widest, filled(cells)), line + "".join(cells).count("\n")


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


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
                quoted = _quoted_row([line] if unread else chain([line], iter(take, "")), delimiter)
            except csv.Error:
                quoted = None
            if quoted is not None and not (len(taken) > 1 and _swallows_rows(quoted, taken, delimiter)):
                cells = quoted
            else:
                # A stray quote must not swallow the rows below. In TSV, which is seldom quoted, it is plain text.
                unread.extendleft(reversed(taken[1:]))
                fault = "" if delimiter == "\t" else "has a quote that does not close at the end of its cell"
        taken.clear()
        if any(map(str.strip, cells)):
            yield Row(number, cells, fault)


def _quoted_row(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != " "), [])


def _swallows_rows(cells: list[str], lines: list[tuple[int, str]], delimiter: str) -> bool:
    """Whether a cell of several lines is really several rows, between two stray quotes.

    It is if it holds delimiters, and each line would be a row of the table without the quotes. A comma in prose is
    followed by a space, and a row of a TSV file may leave out its last, empty cells.
    """
    if not any(delimiter in cell and ("\n" in cell or "\r" in cell) for cell in cells):
        return False
    separator = re.compile("\t" if delimiter == "\t" else f"{re.escape(delimiter)}(?! )")
    widths = [len(separator.findall(line)) + 1 for _, line in lines if line.strip()]
    narrowest = 1 if delimiter == "\t" else len(cells)
    worded = all(any(map(str.isalnum, line)) for _, line in lines if line.strip())
    return worded and len(cells) > 1 and min(widths) >= narrowest and max(widths) == len(cells)


def data_rows(rows: Iterable[Row], header: list[str]) -> Iterator[Row]:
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


def positions(cells: list[str], columns: Columns) -> dict[str, int]:
    """Where each wanted column is, under the best of its headings."""
    headings = {heading_key(cell): position for position, cell in enumerate(cells) if len(cell) <= MAX_HEADING}
    found = {}
    for name, aliases in columns.items():
        if places := [headings[key] for key in map(heading_key, (name, *aliases)) if key in headings]:
            found[name] = places[0]
    return found


def heading_key(heading: str) -> str:
    """Headings match whatever their case, spacing and punctuation: "# Parent IDs" is parent_ids."""
    return _PUNCTUATION.sub("", heading).casefold() or heading.strip()
