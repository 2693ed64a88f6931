"""A workbook to review in Excel: the link columns, with doubtful rows marked, and a summary of the distinct values."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, count

from reel_db.documents.cells import folded
from reel_db.documents.tables import link_columns
from reel_db.documents.tables.layout import Layout
from reel_db.documents.tables.output import LinkCells, OutputRow, all_headings
from reel_db.documents.tables.rows import width
from reel_db.documents.tables.sheets import SUMMARY_HEADINGS, WorkbookSheet, is_summary
from reel_db.documents.tables.values import distinct_values
from reel_db.documents.tables.xlsx.editing import MAX_SHEET_NAME, Edit, Editor, Heading, sheet_name
from reel_db.documents.tables.xlsx.sheet_cells import Cell
from reel_db.documents.tables.xlsx.workbook import Workbook

NEW_SHEET = "Linked"  # for rows that came from no workbook
_SEARCHED_ROWS = 5_000  # for a column's first values, which give it its width
_MARKED = ("id", "name", "ontology", "score", "review")  # the cells that a doubtful row colours

Values = Mapping[str, str | int]  # new cells, by their column's key
NewRow = tuple[int, list[Values]]  # a row's number, and its cells in parts that rows may share


def linked_workbook(outputs: list[OutputRow], candidates: bool) -> bytes:
    """The workbook that all the rows came from, with their links. Other rows make a new workbook."""
    layout = next((output.layout for output in outputs if output.layout), None)
    links = LinkCells(review=True, candidates=candidates)
    # A mention that a curator added to one of the table's documents has a line but no row. The summary lists it.
    one_table = all(output.layout is layout or (output.row.line and not output.layout) for output in outputs)
    workbook = layout.sheet.workbook if layout and one_table else None
    editor = Editor(workbook)
    if layout and workbook:
        read = [output for output in outputs if output.layout]
        name, rows = layout.sheet.name, _own_rows(read, links)
        edit = _edit(layout.header.line, all_headings(layout, (), links), len(layout.headings), rows, links)
        edit = edit._replace(last_line=0, widths=_text_widths(read, layout))
    else:
        name, edit = NEW_SHEET, _new_sheet(outputs, layout, links)
    editor.edit(name, edit)
    summary, old = _summary_sheet(workbook, name)
    summary_links = LinkCells(review=True, candidates=False)
    editor.edit(summary, _summary(outputs, old, summary_links))
    links.unloaded += summary_links.unloaded
    links.reworded |= summary_links.reworded
    links.report()
    return editor.saved()


def _text_widths(outputs: list[OutputRow], layout: Layout) -> dict[int, float]:
    """A text that ran on into the empty cells beside it would now be cut off by its link."""
    last = max(layout.given)
    texts = (output.row.cells[last] for output in outputs)
    return {last: width(layout.header.cells[last], texts)} if last in (c.position for c in layout.linked) else {}


def _own_rows(outputs: list[OutputRow], links: LinkCells) -> list[NewRow]:
    """Equal cells share their new links, which are made once. Links that stand as they are need no writing."""
    made: dict[object, tuple[Values, int]] = {}
    rows = []
    for output in outputs:
        parts = []
        for column, mention in output.mentions:
            group = column.group or {}
            cells = [output.row.cells[at] for at in group.values()]
            key = (id(mention), *cells)
            if key in made:
                links.unloaded += made[key][1]
            else:
                old, before = dict(zip(group, cells, strict=True)), links.unloaded
                fields = links.fields(column, mention, old)
                made[key] = ({} if _stand(old, fields) else _named(column.prefix, fields), links.unloaded - before)
            parts.append(made[key][0])
        if any(parts):
            rows.append((output.row.line, parts))
    return rows


def _stand(old: Mapping[str, str], fields: Mapping[str, str]) -> bool:
    same = (
        link_columns.score(old[field]) == link_columns.score(value) if field == "score" else old[field] == value
        for field, value in fields.items()
    )
    return old.keys() == fields.keys() and all(same)


def _named(prefix: str, fields: Mapping[str, str]) -> dict[str, str | int]:
    return {link_columns.heading(prefix, field): value for field, value in fields.items()}


def _new_sheet(outputs: list[OutputRow], layout: Layout | None, links: LinkCells) -> Edit:
    above = [row for row in layout.sheet.above(layout.header) if row.cells[0][:4] != "sep="] if layout else []
    header_line = len(above) + 1
    made: dict[int, Values] = {}
    used: dict[str, str] = {}
    rows: list[NewRow] = []
    for line, output in enumerate(outputs, header_line + 1):
        used.update(cells := output.cells())
        if any(column.group for column, _ in output.mentions):
            rows.append((line, [cells | links.of(output)]))
            continue
        for column, mention in output.mentions:
            if id(mention) not in made:
                made[id(mention)] = _named(column.prefix, links.fields(column, mention, {}))
        rows.append((line, [cells, *(made[id(mention)] for _, mention in output.mentions)]))
    edit = _edit(header_line, all_headings(layout, used, links), 0, rows, links)
    titles = [(line, dict(enumerate(map(Cell, row.cells)))) for line, row in enumerate(above, 1)]
    return edit._replace(rows=chain(titles, edit.rows))


def _edit(header_line: int, headings: dict[str, str], existing: int, rows: list[NewRow], links: LinkCells) -> Edit:
    """Write the rows' cells under these headings, of which the sheet has the first `existing`."""
    positions, ours = {key: at for at, key in enumerate(headings)}, links.keys()
    new = {
        positions[key]: Heading(heading, width(heading, () if key.endswith("link_score") else _filled(rows, key)))
        for key, heading in list(headings.items())[existing:]
    }

    def styled(values: Values) -> dict[int, Cell]:
        cells = {}
        for key, value in values.items():
            prefix, field = ours.get(key, ("", ""))
            fill = _fill(values, prefix) if field in _MARKED else ""
            if value != "":
                cells[positions[key]] = Cell(link_columns.score(str(value)) if field == "score" else value, fill)
            elif fill or field == "id":
                cells[positions[key]] = Cell("", fill)
            elif positions[key] < existing:
                cells[positions[key]] = Cell(None)
        return cells

    def numbered() -> Iterator[tuple[int, dict[int, Cell]]]:
        shared = {key for key, times in Counter(id(part) for _, parts in rows for part in parts).items() if times > 1}
        made: dict[int, dict[int, Cell]] = {}
        for line, parts in rows:
            cells: dict[int, Cell] = {}
            for part in parts:
                if id(part) in shared and id(part) not in made:
                    made[id(part)] = styled(part)
                cells |= made.get(id(part)) or styled(part)
            yield line, cells

    return Edit(header_line, new, numbered(), rows[-1][0] if rows else header_line)


def _filled(rows: list[NewRow], key: str) -> Iterator[str | int]:
    return (part[key] for _, parts in rows[:_SEARCHED_ROWS] for part in parts if part.get(key))


def _fill(row: Values, prefix: str) -> str:
    if row.get(link_columns.heading(prefix, "curated")):
        return "curated"
    return "doubtful" if row.get(link_columns.heading(prefix, "review")) else ""


def _summary_sheet(workbook: Workbook | None, sheet: str) -> tuple[str, WorkbookSheet | None]:
    """The name of a sheet's summary, and the summary of an earlier run if there is one."""
    stem = sheet_name(f"Summary of {sheet}") if workbook else "Summary"
    taken = {name.casefold(): name for name in workbook.sheet_paths} if workbook else {}
    # Long names may be cut to the same stem, and each needs a summary of its own.
    rivals = [name for name in taken.values() if sheet_name(f"Summary of {name}") == stem]
    for number in count(rivals.index(sheet) + 1 if rivals else 1):
        name = stem if number == 1 else f"{stem[: MAX_SHEET_NAME - len(str(number)) - 1]} {number}"
        if not (workbook and name.casefold() in taken):
            break
        if is_summary(old := WorkbookSheet(workbook, taken[name.casefold()])):
            return old.name, old
    return name, None


def _summary(outputs: list[OutputRow], old: WorkbookSheet | None, links: LinkCells) -> Edit:
    """An earlier summary is brought up to date row by row, since it may hold the user's notes and edits."""
    header = old.rows[0].cells if old else list(SUMMARY_HEADINGS)
    group = link_columns.groups(header).get("", {})
    column_at, text_at = header.index("column"), header.index("mention")
    earlier = {(row.cells[column_at], folded(row.cells[text_at])): row for row in (old.rows[1:] if old else ())}
    free = count(old.rows[-1].line + 1 if old else 2)
    values = distinct_values(cell for output in outputs for cell in output.mentions)
    rows: dict[int, Values] = {}
    for column, mention, times, doubtful in values:
        row = earlier.pop((column.heading, folded(mention.text)), None)
        cells = {field: row.cells[at] for field, at in group.items()} if row else {}
        plain = replace(column, prefix="", record=column.record if column.ontologies else "")
        fields = links.fields(plain, mention, cells, doubtful)
        rows[row.line if row else next(free)] = {
            "column": column.heading,
            "mention": mention.text,
            "count": times,
            **_named("", fields),
        }
    linked = {value.column.heading for value in values}
    rows |= {row.line: {"count": 0} for (heading, _), row in earlier.items() if heading in linked}
    keys = {at: link_columns.heading("", field) for field, at in group.items()}
    keys |= {header.index(name): name for name in SUMMARY_HEADINGS}
    headings = {keys.get(at, f"\0{at}"): heading for at, heading in enumerate(header)}
    headings |= {key: key for key in links.keys() if key not in headings}  # noqa: SIM118
    return _edit(
        old.rows[0].line if old else 1,
        headings,
        len(header) if old else 0,
        [(line, [rows[line]]) for line in sorted(rows)],
        links,
    )
