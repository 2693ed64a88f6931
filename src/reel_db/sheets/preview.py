"""A first look at a table, to choose the columns to link."""

from pathlib import Path
from typing import NamedTuple

from reel_db.documents.tables import layout
from reel_db.documents.tables.sheets import Sheet, is_summary, opened_sheets

EXAMPLES = 3


class ColumnInfo(NamedTuple):
    name: str
    examples: list[str]  # its first distinct values
    distinct: int
    suggested: bool  # its heading says that it holds mentions, or it was linked before


class SheetInfo(NamedTuple):
    name: str  # empty for a CSV file
    rows: int
    columns: list[ColumnInfo]


def preview(path: Path) -> list[SheetInfo]:
    with opened_sheets(path) as sheets:
        return [_describe(sheet) for sheet in sheets if not is_summary(sheet)]


def _describe(sheet: Sheet) -> SheetInfo:
    header = layout.shown_header(sheet.headers)
    headings = [layout.one_spaced(sheet.text(cell)) for cell in header.cells]
    values: list[dict[str, None]] = [{} for _ in headings]
    sample, rows = [], 0
    for rows, row in enumerate(sheet.below(header), 1):
        if rows <= layout.SAMPLE_ROWS:
            sample.append(row.cells)
        for seen, cell in zip(values, row.cells, strict=False):
            seen[cell] = None
    earlier = layout.earlier_columns(headings, sample)
    ours = {at for column in earlier for at in (column.group or {}).values()}
    recognised = layout.recognised_columns(headings)
    suggested = [column.position for column in earlier] or [at for at in recognised if headings[at].lower() != "name"]
    columns = []
    for at, heading in enumerate(headings):
        if heading and at not in ours:
            texts = list(dict.fromkeys(filter(None, (sheet.text(cell).strip() for cell in values[at]))))
            columns.append(ColumnInfo(heading, texts[:EXAMPLES], len(texts), at in suggested))
    return SheetInfo(sheet.name, rows, columns)
