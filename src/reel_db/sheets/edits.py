"""Finding the edited rows of a table. `loading` turns them into corrections."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from reel_db.documents import delimited
from reel_db.documents.delimited import Header
from reel_db.documents.tables import layout, link_columns
from reel_db.documents.tables.layout import LinkedColumn
from reel_db.documents.tables.sheets import Sheet, is_summary, opened_sheets
from reel_db.errors import InputError

_LINK_ID = {"link_id": ()}


class EditedRow(NamedTuple):
    place: str  # for messages: "row 7"
    column: str  # the heading above the text
    ontologies: tuple[str, ...]  # that the column was linked to; empty where the table does not say
    text: str
    type: str | None
    typed: str  # her answer
    answered: str | None  # reel-db's, from link_auto; None in a plain table
    name: str  # link_name
    ontology: str  # link_ontology
    match: str  # link_match
    fault: str


class Edits(NamedTuple):
    rows: list[EditedRow]
    untouched: list[EditedRow]  # one for each distinct text and answer
    ontologies: Counter[tuple[str, str]]  # how many rows of each column are linked to each ontology


def read_edits(path: Path, sheet: str | None = None, column: str | None = None) -> Edits:
    """The rows of every sheet with link_id cells, or of the sheet named. `column` names a plain table's texts."""
    edits, seen, found = Edits([], [], Counter()), set(), False
    with opened_sheets(path, sheet) as sheets:
        for each in sheets:
            header = _header(each)
            for row in _rows(each, header, column) if header else ():
                edits.ontologies[row.column, row.ontology] += 1
                if row.fault or row.answered is None or link_columns.is_edited({"id": row.typed, "auto": row.answered}):
                    edits.rows.append(row)
                elif row[1:] not in seen:
                    seen.add(row[1:])
                    edits.untouched.append(row)
            found = found or header is not None
    if not found:
        raise InputError(f'{path} has no "link_id" column: give a linked sheet, or a table of "mention" and "link_id".')
    return edits


def _header(sheet: Sheet) -> Header | None:
    linked = (h for h in sheet.headers if any("auto" in group for group in link_columns.groups(h.cells).values()))
    best = max(linked, key=lambda header: len(header.cells), default=None)
    return best or delimited.best_header(sheet.headers, _LINK_ID, _LINK_ID)


def _rows(sheet: Sheet, header: Header, named: str | None) -> Iterator[EditedRow]:
    rows = ((row, [sheet.text(cell).strip() for cell in row.cells]) for row in sheet.below(header))
    sample = list(islice(rows, layout.SAMPLE_ROWS))
    headings = [layout.one_spaced(sheet.text(cell)) for cell in header.cells]
    summary = is_summary(sheet)
    columns = _columns(headings, [cells for _, cells in sample], "mention" if summary else named, summary)
    for column in columns:
        sheet.check(header, (column.group or {})["id"])
    type_at = delimited.positions(headings, {"type": layout.OPTIONAL["type"]}).get("type")
    for row, cells in chain(sample, rows):
        place = f"sheet {sheet.name!r}, row {row.line}" if sheet.name else f"row {row.line}"
        for column in columns:
            fields = {field: cells[at] for field, at in (column.group or {}).items()}
            heading, ontologies = column.heading, column.ontologies
            if summary:  # which lists the values of several columns
                heading = cells[headings.index("column")]
                ontologies = tuple(filter(None, fields.get("column", "")[len(heading) + 1 :].split(",")))
            yield EditedRow(
                *(place, heading, ontologies, cells[column.position], None if type_at is None else cells[type_at]),
                *(fields["id"], fields.get("auto"), fields.get("name", ""), fields.get("ontology", "")),
                *(fields.get("match", ""), row.fault),
            )


def _columns(headings: list[str], sample: list[list[str]], named: str | None, summary: bool) -> list[LinkedColumn]:
    """The columns whose link_id may have been edited."""
    earlier = layout.earlier_columns(headings, sample)
    if not (columns := [column for column in earlier if "auto" in (column.group or ())]):
        if earlier:
            raise InputError(
                "The table was linked but has no link_auto column, so its edited rows cannot be told from the rest: "
                'link it anew, or keep only the rows to store and their "mention" and "link_id" columns.'
            )
        group = link_columns.groups(headings).get("", {}) | {"id": delimited.positions(headings, _LINK_ID)["link_id"]}
        recognised = layout.recognised_columns(headings)
        others = [at for at, heading in enumerate(headings) if heading and at not in group.values()]
        choices = others if len(others) == 1 else recognised
        columns = [LinkedColumn(choices[0] if len(choices) == 1 else -1, "", group=group)]
    chosen = layout.chosen_columns(headings, {named: None}) if named else []
    for column in columns:
        if chosen and (column.position < 0 or summary or "auto" not in (column.group or ())):
            column.position = chosen[0].position
        if column.position < 0:
            raise InputError(
                f'It is not clear which column "{headings[(column.group or {})["id"]]}" belongs to: '
                "name the column of texts with --column."
            )
        column.heading = headings[column.position]
    return columns
