"""Any rows as a CSV, TSV or Excel file, in which text stays text."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from reel_db import files
from reel_db.documents import cells
from reel_db.errors import InputError

TABLE_SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".txt": "tsv", ".xlsx": "xlsx"}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
WIDTHS = (8, 50)  # characters: a column fits its first rows' text, within these
MEASURED_ROWS = 200

Cells = Sequence[str | int | float | bool | None]


def write_rows(
    path: Path, header: Sequence[str], rows: Iterable[Cells], sheet: str = "Results", format: str | None = None
) -> None:
    """Write a table in `format`, or that of the path's extension, whole or not at all."""
    if not (format := format or TABLE_SUFFIXES.get(path.suffix.lower())):
        raise InputError(f"The name {path} gives no table format: end it in one of {', '.join(TABLE_SUFFIXES)}.")
    if path == files.STDIN:
        sys.stdout.buffer.writelines(row_bytes(format, header, rows, sheet))
        return
    files.check_writable(path)
    with files.replacing(path) as scratch, scratch.open("wb") as stream:
        stream.writelines(row_bytes(format, header, rows, sheet))


def row_bytes(format: str, header: Sequence[str], rows: Iterable[Cells], sheet: str = "Results") -> Iterator[bytes]:
    """The content of a csv, tsv or xlsx file."""
    if format == "xlsx":
        yield _workbook(header, list(rows), sheet)
        return
    delimiter = "," if format == "csv" else "\t"
    yield cells.row(header, delimiter)
    for row in rows:
        yield cells.row(("" if cell is None else str(cell) for cell in row), delimiter)


def is_workbook(path: Path | None, format: str | None) -> bool:
    """Whether an output is to be a workbook."""
    return format.lower() == "xlsx" if format else path is not None and path.suffix.lower() in WORKBOOK_SUFFIXES


def check_suffix(path: Path, source_suffix: str) -> None:
    """Excel refuses to open a workbook with macros under the name of one without, and the reverse."""
    right = ".xlsm" if source_suffix.lower() == ".xlsm" else ".xlsx"
    if path.suffix.lower() in WORKBOOK_SUFFIXES and path.suffix.lower() != right:
        raise InputError(f"Excel would not open this workbook as {path.name}: end the name in {right}.")


def width(heading: str, values: Iterable[object]) -> int:
    """A column's width. The heading needs room for the filter's button too."""
    longest = max((len(str(value or "")) for value in islice(values, MEASURED_ROWS)), default=0)
    return min(max(WIDTHS[0], len(heading) + 4, longest + 2), WIDTHS[1])


def _workbook(header: Sequence[str], rows: list[Cells], sheet: str) -> bytes:
    from reel_db.documents.tables.xlsx.editing import Edit, Editor, Heading, sheet_name
    from reel_db.documents.tables.xlsx.sheet_cells import Cell

    headings = {at: Heading(text, width(text, (row[at] for row in rows))) for at, text in enumerate(header)}
    numbered = ((line, dict(enumerate(map(Cell, row)))) for line, row in enumerate(rows, 2))
    editor = Editor()
    editor.edit(sheet_name(sheet), Edit(1, headings, numbered, len(rows) + 1))
    return editor.saved()
