"""The XML of a workbook's cells, and of their styles."""

import heapq
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from lxml import etree

from reel_db.documents.tables.xlsx.workbook import SheetXml, column_letters, column_number
from reel_db.errors import InputError

MAX_ROWS = 1_048_576  # Excel's own limits
MAX_TEXT = 32_767

Scalar = str | int | float | bool | None

FILLS = {"doubtful": "FFFFE699", "curated": "FFD9EAD3"}  # amber and green, pale enough to read through
_FORMATS = {"text": "49", "whole": "0", "fraction": "2"}  # Excel's built-in "@", "General" and "0.00"
# What XML cannot hold, or would turn into a line feed, and text that would be read as the escape for such a character.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff{}]|_(?=x[0-9A-Fa-f]{{4}}_)"
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)""")
_STYLE = re.compile(rb'\ss="(\d+)"')
_SPANS = re.compile(rb"""\s(?:spans|r)\s*=\s*["'][^"']*["']""")  # `spans` is an optional hint of the row's width


class Cell(NamedTuple):
    value: Scalar  # None clears the cell, and "" leaves it empty but formatted
    fill: str = ""  # a key of FILLS


def child(parent: etree._Element, tag: str, /, **attributes: str) -> etree._Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


class Styles:
    """Adds the styles of new cells to a workbook's own, unless an earlier run has."""

    def __init__(self, sheet: etree._Element) -> None:
        self._sheet = sheet
        self.numbers = {
            (fill, kind): self._style(numFmtId=number, fillId=self._fill(fill))
            for fill in ("", *FILLS)
            for kind, number in _FORMATS.items()
        }
        font = child(self._list("fonts"), "font")
        child(font, "b")
        for part in self._list("fonts")[0]:
            if etree.QName(part).localname in ("sz", "name"):
                child(font, etree.QName(part).localname, val=part.get("val", ""))
        self.heading = self._style(fontId=str(_number(font)))

    def _list(self, name: str) -> etree._Element:
        found = self._sheet.find(f"{{*}}{name}")
        return child(self._sheet, name) if found is None else found

    def _fill(self, name: str) -> str:
        if not name:
            return "0"
        fill = child(self._list("fills"), "fill")
        child(child(fill, "patternFill", patternType="solid"), "fgColor", rgb=FILLS[name])
        return str(_number(fill))

    def _style(self, **given: str) -> int:
        plain = dict.fromkeys(("numFmtId", "fontId", "fillId", "borderId", "xfId"), "0")
        applied = dict.fromkeys(("applyNumberFormat", "applyFont", "applyFill", "applyProtection"), "1")
        style = child(self._list("cellXfs"), "xf", **(plain | given | applied))
        child(style, "protection", locked="0")  # so that a protected sheet can be corrected
        return _number(style)


def _number(added: etree._Element) -> int:
    """The place of a list's last element. If an equal one is there already, that one serves."""
    listed = added.getparent()
    assert listed is not None
    written = [etree.tostring(element, with_tail=False) for element in listed.iterchildren("*")]
    if (number := written.index(written[-1])) < len(written) - 1:
        listed.remove(added)
    listed.set("count", str(max(number + 1, len(written) - 1)))
    return number


def encoded(text: str, also: str = "") -> str:
    """Text with the escapes that a workbook has beyond XML's own: _x000D_ is a carriage return."""
    return re.sub(_UNWRITABLE.format(also), lambda match: f"_x{ord(match[0]):04X}_", text)


def merged_rows(
    xml: SheetXml,
    rows: Iterable[tuple[int, Mapping[int, Cell]]],
    header_line: int,
    headings: Mapping[int, str],
    styles: Styles,
) -> Iterator[bytes]:
    """The sheet's rows, with the new cells among their own."""
    writer = _RowWriter(xml.prefix, styles)
    header = [(header_line, {position: Cell(text) for position, text in headings.items()})]
    merged: Iterator[Any] = heapq.merge(xml.rows(), header, rows, key=itemgetter(0))
    for line, both in groupby(merged, key=itemgetter(0)):
        attributes = old = b""
        cells: Mapping[int, Cell] = {}
        for _, *parts in both:
            if len(parts) == 1:
                [cells] = parts
            else:
                attributes, old = parts[0], old + parts[1]
        yield writer.row(line, attributes, old, cells, line == header_line)


class _RowWriter:
    def __init__(self, prefix: bytes, styles: Styles) -> None:
        self._prefix, self._styles = prefix, styles
        self._old_cell = re.compile(rb"<%sc\b([^<>]*?)(?:/>|>.*?</%sc>)" % (prefix, prefix), re.DOTALL)
        self._formula = re.compile(rb"<%sf\b" % prefix)
        self._address = lru_cache(None)(lambda position: b'<%sc r="%s' % (prefix, column_letters(position).encode()))
        self._content = lru_cache(2**16, typed=True)(self._cell_content)  # link columns repeat themselves

    def row(self, line: int, attributes: bytes, old: bytes, cells: Mapping[int, Cell], is_header: bool) -> bytes:
        number = b"%d" % line
        style = self._heading_style(old) if is_header else None
        new = {
            at: b"" if value is None else self._address(at) + number + self._content(value, fill, style)
            for at, (value, fill) in cells.items()
        }
        last = _COLUMN.search(old, max(0, old.rfind(b"<%sc " % self._prefix)))
        if new and old and not (last and _position(last[1]) < min(new)):
            new, old = self._merged(old, new, number), b""
        content = old + b"".join([new[at] for at in sorted(new)])
        return b'<%srow r="%s"%s>%s</%srow>' % (
            self._prefix,
            number,
            _SPANS.sub(b"", attributes),
            content,
            self._prefix,
        )

    def _merged(self, old: bytes, new: dict[int, bytes], number: bytes) -> dict[int, bytes]:
        """A new cell replaces an old one, unless that holds a formula of the user's."""
        position = -1
        for cell in self._old_cell.finditer(old):
            given = _COLUMN.search(cell[1])
            position = _position(given[1]) if given else position + 1
            if position not in new or self._formula.search(cell[0]):
                rest = old[cell.start(1) : cell.end()]
                new[position] = cell[0] if given else self._address(position) + number + b'"' + rest
        return new

    def _heading_style(self, old: bytes) -> int:
        """New headings look like the last of the user's."""
        written = [cell[1] for cell in self._old_cell.finditer(old) if not cell[0].endswith(b"/>")]
        style = _STYLE.search(written[-1]) if written else None
        return int(style[1]) if style and int(style[1]) else self._styles.heading

    def _cell_content(self, value: Scalar, fill: str, style: int | None) -> bytes:
        """A cell's XML, from the end of its address."""
        p = self._prefix.decode()
        if isinstance(value, float) and not math.isfinite(value):
            value = None
        kind = "fraction" if isinstance(value, float) else "whole" if isinstance(value, int) else "text"
        opening = f'" s="{style or self._styles.numbers[fill, kind]}"'
        if value is None or value == "":
            return f"{opening}/>".encode()
        if isinstance(value, bool):
            return f'{opening} t="b"><{p}v>{value:d}</{p}v></{p}c>'.encode()
        if not isinstance(value, str):
            return f"{opening}><{p}v>{value}</{p}v></{p}c>".encode()
        if len(value) > MAX_TEXT:
            raise InputError(f"The text {value[:30]!r}... is over a cell's {MAX_TEXT:,} characters: write CSV instead.")
        space = ' xml:space="preserve"' if value != value.strip() else ""
        text = escape(encoded(value), quote=False)
        return f'{opening} t="inlineStr"><{p}is><{p}t{space}>{text}</{p}t></{p}is></{p}c>'.encode()


@lru_cache(2**14)
def _position(letters: bytes) -> int:
    return column_number(letters.decode())
