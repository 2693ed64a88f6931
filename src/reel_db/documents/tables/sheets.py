"""A CSV file and a workbook's sheet, seen alike: rows of text, one of which is the header."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from reel_db import files
from reel_db.documents import cells, delimited
from reel_db.documents.delimited import HEADER_LINES, Header, Row
from reel_db.documents.source import Source, extension
from reel_db.documents.tables.rows import WORKBOOK_SUFFIXES
from reel_db.errors import InputError

if TYPE_CHECKING:
    from reel_db.documents.tables.xlsx.workbook import Workbook

SUMMARY_HEADINGS = ("column", "mention", "count")  # how the sheet that reel-db adds begins
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Sheet(Protocol):
    name: str  # empty for a CSV file
    workbook: "Workbook | None"

    @property
    def headers(self) -> list[Header]:
        """The first rows, any of which may be the header."""

    def above(self, header: Header) -> list[Row]: ...

    def below(self, header: Header) -> Iterator[Row]:
        """The data rows. A CSV file gives them once."""

    def text(self, cell: str) -> str:
        """What a cell says."""

    def check(self, header: Header, position: int) -> None:
        """Refuse a column whose text cannot be known."""


class DelimitedSheet:
    name = ""
    workbook: "Workbook | None" = None

    def __init__(self, lines: Iterator[str]) -> None:
        self._head, self._rest = list(islice(lines, HEADER_LINES)), lines
        self.headers = delimited.possible_headers(self._head)

    def above(self, header: Header) -> list[Row]:
        return list(delimited.split_rows(self._head[: header.line - 1], header.delimiter))

    def below(self, header: Header) -> Iterator[Row]:
        return delimited.rows_below(header, chain(self._head, self._rest))

    def text(self, cell: str) -> str:
        return cells.unguarded(cell)

    def check(self, header: Header, position: int) -> None:
        pass


class WorkbookSheet:
    def __init__(self, workbook: "Workbook", name: str) -> None:
        self.workbook: Workbook | None = workbook
        self.name = name
        self.rows, self._uncalculated, self._merged = workbook.grid(name)

    @cached_property
    def headers(self) -> list[Header]:
        return list(delimited.as_headers(self.rows[:HEADER_LINES], ""))

    def above(self, header: Header) -> list[Row]:
        return [row for row in self.rows[:HEADER_LINES] if row.line < header.line]

    def below(self, header: Header) -> Iterator[Row]:
        rows = [row for row in self.rows if row.line > header.line and row.cells != header.cells]
        lines = [row.line for row in rows]
        for column, top, bottom in self._merged:  # such a cell speaks for each of its rows
            spanned = rows[bisect_left(lines, top) : bisect_right(lines, bottom)]
            for row in spanned[1:] if spanned and spanned[0].line == top and column < len(header.cells) else ():
                row.cells[column] = spanned[0].cells[column]
        return iter(rows)

    def text(self, cell: str) -> str:
        return cell

    def check(self, header: Header, position: int) -> None:
        if position in self._uncalculated:
            raise InputError(
                f'The column "{header.cells[position]}" holds formulas whose results were not saved: '
                "open the workbook in Excel and save it again."
            )


def read_sheets(source: Source, name: str | None = None) -> Iterator[Sheet]:
    """The sheet of that name or, with none given, each visible one that holds something."""
    sheets: Iterator[Sheet]
    if source.raw.peek(4).startswith(_WORKBOOK_STARTS) or extension(source.path) in WORKBOOK_SUFFIXES:
        from reel_db.documents.tables.xlsx.workbook import Workbook

        workbook = Workbook.read(source.raw)
        names = [workbook.sheet_named(name)] if name else workbook.visible_sheets
        sheets = (WorkbookSheet(workbook, each) for each in names)
    elif name:
        raise InputError("Only a workbook has sheets: leave out --sheet.")
    else:
        sheets = iter([DelimitedSheet(source.lines())])
    return (sheet for sheet in sheets if sheet.headers)


@contextmanager
def opened_sheets(path: Path, name: str | None = None) -> Iterator[Iterator[Sheet]]:
    """`read_sheets` for a file, whose name any error then carries."""
    with files.read_bytes(path) as stream:
        try:
            yield read_sheets(Source(path, stream), name)
        except InputError as error:
            raise error if str(error).startswith(str(path)) else InputError(f"{path}: {error}") from None


def is_summary(sheet: Sheet) -> bool:
    """Whether reel-db added this sheet to list another's distinct values."""
    first = sheet.headers[0].cells if sheet.headers else []
    return bool(sheet.workbook) and {*SUMMARY_HEADINGS, "link_id", "link_auto"} <= set(first)
