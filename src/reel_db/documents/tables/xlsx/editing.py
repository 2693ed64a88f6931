"""Changing cells of a workbook, and nothing else in it.

A library that loads and saves a workbook writes back only what it understands: openpyxl drops the saved results of
formulas, shapes, slicers, sparklines and threaded comments, and redraws charts. So the parts that need no change are
copied byte for byte, and so is every cell that is not replaced.
"""

import io
import logging
import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import count
from typing import NamedTuple

from lxml import etree

from reel_db.documents.tables.xlsx import sheet_cells
from reel_db.documents.tables.xlsx.sheet_cells import Cell, Styles, child
from reel_db.documents.tables.xlsx.workbook import (
    SheetXml,
    Workbook,
    column_letters,
    column_number,
    parse,
    relationships_path,
)
from reel_db.errors import InputError

log = logging.getLogger(__name__)

MAX_COLUMNS = 16_384  # Excel's own limits
MAX_SHEET_NAME = 31
_COMPRESSION = 3  # of zlib's 9: a third of the default's time, for a file that is a fifth larger
_RANGE = re.compile(r"([A-Z]+)(\d+)(?::([A-Z]+)(\d+))?")
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_FILTER_NAME = "_xlnm._FilterDatabase"
_TYPES = "[Content_Types].xml"
_NEW_SHEET = """<worksheet xmlns="{namespace}"><dimension ref="A1"/><sheetViews><sheetView workbookViewId="0">\
<pane ySplit="{line}" topLeftCell="A{below}" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>\
<sheetData/><autoFilter ref="A{line}"/></worksheet>"""


class Heading(NamedTuple):
    text: str
    width: float  # in characters


class Edit(NamedTuple):
    """What to write into one sheet."""

    header_line: int
    headings: dict[int, Heading]  # of the new columns, by position
    rows: Iterable[tuple[int, Mapping[int, Cell]]]  # by rising row number, without the header
    last_line: int  # that the sheet's filter must reach
    widths: Mapping[int, float] = {}  # for old columns, unless the user has given them one


@cache
def _blank() -> Workbook:
    import openpyxl

    openpyxl.Workbook().save(saved := io.BytesIO())
    return Workbook(saved.getvalue())


class Editor:
    """A workbook with changes. Without a workbook, it starts a new one."""

    def __init__(self, workbook: Workbook | None = None) -> None:
        self._workbook = workbook or _blank()
        self._paths = dict(self._workbook.sheet_paths)
        self._trees: dict[str, etree._Element] = {}  # the small parts that have changed
        self._sheets: dict[str, Iterator[bytes]] = {}
        self._unused = None if workbook else self._paths.popitem()[1]  # a new workbook's empty sheet
        self._book = self._tree(self._workbook.path)
        styles = next(iter(self._workbook.related(self._workbook.path, "styles").values()), None)
        if styles is None:
            styles, _ = self._add_part("styles", "styles")
            self._trees[styles] = parse(_blank().part("xl/styles.xml"))
        self._styles = Styles(self._tree(styles))

    def edit(self, sheet: str, edit: Edit) -> None:
        """Write cells into a sheet, which is added if the workbook has none of that name."""
        if max(edit.headings, default=0) >= MAX_COLUMNS or edit.last_line > sheet_cells.MAX_ROWS:
            raise InputError(
                f"A sheet holds at most {sheet_cells.MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns: write CSV instead."
            )
        if sheet in self._paths:
            path = self._paths[sheet]
            xml = SheetXml(self._workbook.part(path))
        else:
            path, line = self._add_sheet(sheet), edit.header_line
            namespace = etree.QName(self._book).namespace
            xml = SheetXml(_NEW_SHEET.format(namespace=namespace, line=line, below=line + 1).encode())
        frame = parse(b"%s<%ssheetData>\xee\x80\x80</%ssheetData>%s" % (xml.before, xml.prefix, xml.prefix, xml.after))
        _set_widths(frame, edit.headings, edit.widths)
        for dimension in frame.iterfind("{*}dimension"):
            _stretch(dimension, max(edit.headings, default=0), edit.last_line)
        for auto_filter in frame.iterfind("{*}autoFilter"):
            self._stretch_filter(sheet, auto_filter, edit)
        for table in self._workbook.related(path, "table").values():
            self._stretch_table(table, edit)
        self._sheets[path] = self._sheet(xml, frame, edit)

    def saved(self) -> bytes:
        source, saved = self._workbook.archive, io.BytesIO()
        changed = self._sheets | {path: iter([_serialised(tree)]) for path, tree in self._trees.items()}
        names = {name.lower(): name for name in [*changed, *source.namelist()]}
        changed = {name.lower(): chunks for name, chunks in changed.items()}
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive:
            for key in dict.fromkeys([*map(str.lower, source.namelist()), *changed]):
                with archive.open(names[key], "w") as part, io.BufferedWriter(part, 2**20) as buffered:
                    if key in changed:
                        buffered.writelines(changed[key])
                    else:
                        with source.open(names[key]) as original:
                            shutil.copyfileobj(original, buffered)
        return saved.getvalue()

    def _tree(self, path: str) -> etree._Element:
        if path not in self._trees:
            self._trees[path] = parse(self._workbook.part(path))
        return self._trees[path]

    def _sheet(self, xml: SheetXml, frame: etree._Element, edit: Edit) -> Iterator[bytes]:
        opening = b"<%ssheetData>" % xml.prefix
        before, _, after = _serialised(frame).partition(opening + "\ue000".encode())
        yield before + opening
        headings = {position: heading.text for position, heading in edit.headings.items()}
        yield from sheet_cells.merged_rows(xml, edit.rows, edit.header_line, headings, self._styles)
        yield after

    def _add_part(self, kind: str, stem: str) -> tuple[str, str]:
        """Declare a new part of the workbook. Returns its path, and the id that the workbook knows it by."""
        folder, listing = posixpath.dirname(self._workbook.path), self._tree(relationships_path(self._workbook.path))
        paths = (posixpath.join(folder, f"{stem}{number}.xml") for number in count(1))
        path = next(path for path in paths if not self._workbook.has(path) and path not in self._sheets)
        taken = {entry.get("Id") for entry in listing}
        identifier = next(name for number in count(1) if (name := f"rId{number}") not in taken)
        target = posixpath.relpath(path, folder or ".")
        child(listing, "Relationship", Id=identifier, Type=f"{self._references}/{kind}", Target=target)
        child(self._tree(_TYPES), "Override", PartName=f"/{path}", ContentType=_CONTENT_TYPE.format(kind))
        return path, identifier

    @property
    def _references(self) -> str:
        """The namespace of references between parts, which Strict workbooks spell differently."""
        attributes = self._book.findall("{*}sheets/{*}sheet")[0].keys()
        return next(name for name in attributes if name.endswith("}id"))[1 : -len("}id")]

    def _add_sheet(self, name: str) -> str:
        [sheets] = self._book.findall("{*}sheets")
        if path := self._unused:
            sheets[0].set("name", name)
            self._unused = None
            return path
        path, identifier = self._add_part("worksheet", "worksheets/sheet")
        number = max(int(sheet.get("sheetId", 0)) for sheet in sheets.iterfind("{*}sheet")) + 1
        child(sheets, "sheet", name=name, sheetId=str(number)).set(f"{{{self._references}}}id", identifier)
        return path

    def _stretch_filter(self, sheet: str, auto_filter: etree._Element, edit: Edit) -> None:
        """Sorting moves only the cells within the filter, so link columns outside it would end up on other rows."""
        if not _spans_header(auto_filter, edit):
            return
        _stretch(auto_filter, max(edit.headings, default=0), edit.last_line)
        place = str([each.get("name") for each in self._book.iterfind("{*}sheets/{*}sheet")].index(sheet))
        if (names := self._book.find("{*}definedNames")) is None:
            before = self._book.iterchildren("{*}sheets", "{*}functionGroups", "{*}externalReferences")
            [*before][-1].addnext(names := child(self._book, "definedNames"))
        # Excel keeps a filter's range under a hidden name too.
        same = (name for name in names if (name.get("name"), name.get("localSheetId")) == (_FILTER_NAME, place))
        if (name := next(same, None)) is None:
            name = child(names, "definedName", name=_FILTER_NAME, localSheetId=place, hidden="1")
        fixed = re.sub(r"([A-Z]+)(\d+)", r"$\1$\2", auto_filter.get("ref", ""))
        name.text = "'" + sheet.replace("'", "''") + f"'!{fixed}"

    def _stretch_table(self, path: str, edit: Edit) -> None:
        """The same for a range that was formatted as a table, which also lists its columns."""
        table = parse(self._workbook.part(path))
        if not (edit.headings and (area := _spans_header(table, edit))):
            return
        if column_number(area[3] or area[1]) + 1 != min(edit.headings) or table.get("tableType") == "queryTable":
            log.warning(
                "The link columns lie outside the Excel table %s: resize it to hold them before you sort it.",
                table.get("displayName"),
            )
            return
        self._trees[path] = table
        for element in (table, *table.iterfind("{*}autoFilter")):
            _stretch(element, max(edit.headings), 0)
        for columns in table.iterfind("{*}tableColumns"):
            last = max(int(column.get("id", 0)) for column in columns)
            for number, heading in enumerate(edit.headings.values(), last + 1):
                child(columns, "tableColumn", id=str(number), name=sheet_cells.encoded(heading.text, "\n"))
            columns.set("count", str(len(columns)))


def sheet_name(text: str) -> str:
    """The nearest name that Excel allows."""
    return re.sub(r"[\\/?*\[\]:\x00-\x1f\ud800-\udfff]", " ", text)[:MAX_SHEET_NAME].strip("' ") or "Sheet1"


def _serialised(tree: etree._Element) -> bytes:
    return etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)


def _spans_header(element: etree._Element, edit: Edit) -> re.Match[str] | None:
    area = _RANGE.fullmatch(element.get("ref", ""))
    return area if area and int(area[2]) <= edit.header_line <= int(area[4] or area[2]) else None


def _stretch(element: etree._Element, column: int, line: int) -> None:
    """Make an element's range reach at least this column and row."""
    if area := _RANGE.fullmatch(element.get("ref", "")):
        last_column = column_letters(max(column, column_number(area[3] or area[1])))
        element.set("ref", f"{area[1]}{area[2]}:{last_column}{max(line, int(area[4] or area[2]))}")


def _set_widths(frame: etree._Element, headings: dict[int, Heading], old: Mapping[int, float]) -> None:
    """Give the new columns their widths. A range of columns that covered them, and may be hidden, is cut in two."""
    if not headings:
        return
    if (columns := frame.find("{*}cols")) is None:
        frame.findall("{*}sheetData")[0].addprevious(columns := child(frame, "cols"))
    first, last = min(headings) + 1, max(headings) + 1
    described = [range(int(column.get("min", 0)) - 1, int(column.get("max", 0))) for column in columns]
    widths = {at: width for at, width in old.items() if not any(at in each for each in described)}
    widths |= {at: heading.width for at, heading in headings.items()}
    ranges = [(at + 1, at + 1, {"width": str(width), "customWidth": "1"}) for at, width in widths.items()]
    for column in list(columns.iterfind("{*}col")):
        low, high, attributes = int(column.get("min", 0)), int(column.get("max", 0)), dict(column.items())
        ranges += [(low, min(high, first - 1), attributes), (max(low, last + 1), high, attributes)]
        columns.remove(column)
    for low, high, attributes in sorted(ranges, key=lambda each: each[0]):
        if low <= high:
            child(columns, "col", **(attributes | {"min": str(low), "max": str(high)}))
