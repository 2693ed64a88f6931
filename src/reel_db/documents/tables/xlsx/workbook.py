"""An .xlsx file: its parts, and the text of its sheets.

python-calamine reads the values. Writing goes through `editing`, which changes some parts and copies the rest.
"""

import copy
import io
import posixpath
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from sys import intern
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from reel_db.documents.delimited import Row
from reel_db.errors import InputError

MAX_FILE = 200 * 2**20  # bytes; 100,000 rows of 30 columns take 20 MB
MAX_EXPANDED = 2**30  # bytes of all parts; the same rows take 120 MB
MAX_RATIO = 200  # of expanded to packed bytes, beyond the first `SMALL`; real workbooks reach 30
SMALL = 32 * 2**20
MAX_PARTS = 20_000  # a sheet has a few, and each picture is one
MAX_CELLS = 20_000_000  # of the rectangle from A1 to a sheet's last value, which is read whole at 32 bytes a cell
_CHUNK = 2**20

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"  # the container of .xls files, and of .xlsx files that have a password
_SHEET_DATA = re.compile(rb"<((?:\w+:)?)sheetData\b[^>]*?(/?)>")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d{1,9})""")
# Of the cells that hold something. An empty one closes its own tag.
_FILLED_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,7})\d[^<>]*(?<!/)>(?!</)""")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]+(?!\2")(\d{1,7})"')
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si\b")
_SHARED_CELL = re.compile(rb"""\st\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


class SheetXml:
    """A worksheet's XML, cut at its rows. Nothing is parsed, since a tree takes twenty times the text's memory."""

    def __init__(self, xml: bytes) -> None:
        if not (opening := _SHEET_DATA.search(xml)):
            raise damaged("a sheet has no cells part")
        self.xml, self.prefix = xml, opening[1]
        closing = b"</%ssheetData>" % self.prefix
        self._start, self._end = opening.end(), opening.end() if opening[2] else xml.rfind(closing)
        self.before = xml[: opening.start()]
        self.after = xml[self._end :].removeprefix(closing)

    def rows(self) -> Iterator[tuple[int, bytes, bytes]]:
        """Each row's number, the attributes of its tag, and its cells."""
        opening, closing = re.compile(rb"<%srow\b([^<>]*)>" % self.prefix), b"</%srow>" % self.prefix
        number, position = 0, self._start
        while tag := opening.search(self.xml, position, self._end):
            position = tag.end() if tag[1].endswith(b"/") else self.xml.find(closing, tag.end(), self._end)
            if position < 0:
                raise damaged("a row does not end")
            number = int(given[1]) if (given := _ROW_NUMBER.search(tag[1])) else number + 1
            yield number, tag[1].removesuffix(b"/"), self.xml[tag.end() : position]

    def extent(self) -> tuple[int, int]:
        """The last row and column that hold a value or a formula."""
        letters: set[bytes] = set()
        height = width = 0
        closing = b"</%sc>" % self.prefix
        for number, _, cells in self.rows():
            if closing in cells:
                height = max(height, number)
                letters.update(found := _FILLED_COLUMN.findall(cells))
                if not found:  # a cell need not give its address
                    width = max(width, len(re.findall(rb"<%sc\b(?![^<>]*\sr=)" % self.prefix, cells)))
        return height, max([width, *(column_number(each.decode()) + 1 for each in letters)])

    def uncalculated(self) -> set[int]:
        """The columns with a formula whose result was not saved, as in a file that a script wrote."""
        tags = (self.xml[self.xml.rfind(b"<c ", 0, end.start()) : end.start()] for end in _NO_RESULT.finditer(self.xml))
        letters = {found[1] for tag in tags if b't="str"' not in tag and (found := _FILLED_COLUMN.search(tag))}
        return {column_number(each.decode()) for each in letters}


class Grid(NamedTuple):
    rows: list[Row]  # those that hold something, all as wide as the sheet
    uncalculated: set[int]  # the columns with a formula whose result was not saved
    merged: list[tuple[int, int, int]]  # the column, first row and last row of each cell that spans several rows


class Workbook:
    def __init__(self, content: bytes) -> None:
        if content.startswith(_OLD_OR_LOCKED):
            raise InputError("This workbook is an old .xls or has a password: save it as .xlsx, with no password.")
        self._content = content
        with _reading():
            self.archive = zipfile.ZipFile(io.BytesIO(content))
            _check_size(self.archive, len(content))
        self._names = {name.lower(): name for name in self.archive.namelist()}
        self.path = next(iter(self.related("", "officeDocument").values()), "")
        if not self.path.endswith("workbook.xml"):
            raise InputError("This is no Excel workbook: save it as .xlsx or as CSV.")

    @classmethod
    def read(cls, stream: IO[bytes]) -> "Workbook":
        if len(content := stream.read(MAX_FILE + 1)) > MAX_FILE:
            raise InputError(f"The workbook takes over {MAX_FILE >> 20} MB: save its sheet as CSV, which has no limit.")
        return cls(content)

    def has(self, path: str) -> bool:
        return path.lower() in self._names

    def part(self, path: str) -> bytes:
        with _reading(), self.archive.open(self._names[path.lower()]) as stream:
            shutil.copyfileobj(stream, content := io.BytesIO(), _CHUNK)  # `read` would hold it twice
            return content.getvalue()

    def related(self, path: str, kind: str) -> dict[str, str]:
        """The paths of the parts of one kind that a part refers to, by the id of the reference."""
        if not self.has(listing := relationships_path(path)):
            return {}
        folder = f"/{posixpath.dirname(path)}"
        return {
            entry.get("Id", ""): posixpath.normpath(posixpath.join(folder, unquote(entry.get("Target", ""))))[1:]
            for entry in parse(self.part(listing))
            if entry.get("Type", "").endswith(f"/{kind}")
        }

    @cached_property
    def sheet_paths(self) -> dict[str, str]:
        """The part of each worksheet, by its name, in order."""
        paths = self.related(self.path, "worksheet")
        return {
            sheet.get("name", ""): paths[value]
            for sheet in parse(self.part(self.path)).iterfind("{*}sheets/{*}sheet")
            for attribute, value in sheet.items()
            if attribute.endswith("}id") and value in paths
        }

    @cached_property
    def _values(self) -> CalamineWorkbook:
        with _reading():
            return CalamineWorkbook.from_filelike(io.BytesIO(self._content))

    @property
    def visible_sheets(self) -> list[str]:
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        return [sheet.name for sheet in self._values.sheets_metadata if (sheet.typ, sheet.visible) == shown]

    def sheet_named(self, name: str) -> str:
        """Excel's names do not mind letter case."""
        for sheet in self.sheet_paths:
            if sheet.strip().casefold() == name.strip().casefold():
                return sheet
        raise InputError(f"No sheet is named {name!r}: choose from {', '.join(map(repr, self.sheet_paths))}.")

    def grid(self, sheet: str) -> Grid:
        """A sheet's cells as text. A formula gives the result that was saved with it."""
        xml = SheetXml(self.part(self.sheet_paths[sheet]))
        height, width = xml.extent()
        if height * width > MAX_CELLS:
            raise InputError(
                f"The sheet {sheet!r} reaches row {height:,} and column {width:,}, which is over {MAX_CELLS:,} cells: "
                "delete any stray cell far from the table, or save the sheet as CSV."
            )
        self._check_text(sheet, xml.xml)
        uncalculated = xml.uncalculated()
        merged = [
            (column_number(letters.decode()), int(top), int(bottom))
            for letters, top, bottom in _MERGED_DOWN.findall(xml.after)
        ]
        del xml
        rows = []
        with _reading():
            values = self._values.get_sheet_by_name(sheet, load_merged_cells=False)
            margin = [""] * (values.start[1] if values.start else 0)
            read: Iterable[Sequence[object]] = values.iter_rows(preserve_errors=True) if values.start else []
            for number, row in enumerate(read, 1):
                cells = [
                    intern(cell if type(cell) is str else _text(cell)) for cell in row
                ]  # columns repeat themselves
                if any(map(str.strip, cells)):
                    rows.append(Row(number, margin + cells + [""] * (width - len(margin) - len(cells))))
        return Grid(rows, uncalculated, merged)

    @cached_property
    def _shared_lengths(self) -> list[int]:
        table = b"".join(self.part(name) for name in self._names if name.endswith("sharedstrings.xml"))
        starts = [match.start() for match in _SHARED_STRING.finditer(table)]
        return [end - start for start, end in pairwise([*starts, len(table)])]

    def _check_text(self, sheet: str, xml: bytes) -> None:
        """A workbook holds each text once, however many cells have it, and calamine makes a copy for each."""
        lengths = self._shared_lengths
        if max(lengths, default=0) * xml.count(b"v>") // 2 > MAX_EXPANDED:
            used = (int(match[1]) for match in _SHARED_CELL.finditer(xml))
            if sum(lengths[number] for number in used if number < len(lengths)) > MAX_EXPANDED:
                raise InputError(f"The sheet {sheet!r} holds over {MAX_EXPANDED >> 20:,} MB of text: save it as CSV.")


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel keeps, and no ".0" after a whole number
    if isinstance(value, CellError):  # a look-up that failed must not read as a cleared cell
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)


def _check_size(archive: zipfile.ZipFile, size: int) -> None:
    """Refuse a file that expands hugely, before anything parses it."""
    parts = archive.infolist()
    expanded = sum(part.file_size for part in parts)
    if len(parts) > MAX_PARTS or expanded > min(MAX_EXPANDED, max(SMALL, MAX_RATIO * size)):
        raise InputError(
            f"The workbook expands to {expanded >> 20:,} MB in {len(parts):,} parts, which is too much "
            f"(the limit is {MAX_EXPANDED >> 20:,} MB, or {MAX_RATIO} times its size): save its sheet as CSV."
        )
    for part in parts:
        # A part may be longer than the directory says, and calamine would read all of it.
        longer = copy.copy(part)
        longer.file_size += 1
        with archive.open(longer) as stream:
            if sum(map(len, iter(lambda: stream.read(_CHUNK), b""))) != part.file_size:
                raise damaged(f"{part.filename} has the wrong size")


def damaged(cause: object) -> InputError:
    return InputError(f"The workbook is damaged, or is no .xlsx file ({cause}): open it in Excel and save it again.")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, CalamineError) as error:
        raise damaged(error) from None


def parse(xml: bytes) -> etree._Element:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise damaged(error) from None


def relationships_path(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def column_number(letters: str) -> int:
    """A is 0."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def column_letters(number: int) -> str:
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)
