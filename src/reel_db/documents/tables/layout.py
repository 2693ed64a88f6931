"""Which row of a table is its header, which columns hold mentions, and where their links go."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice

from reel_db.documents import delimited
from reel_db.documents.delimited import Header, Row, heading_key
from reel_db.documents.source import ColumnChoice
from reel_db.documents.tables import link_columns
from reel_db.documents.tables.link_columns import Group
from reel_db.documents.tables.sheets import Sheet
from reel_db.errors import InputError
from reel_db.options import several

_PLAIN_HEADINGS = ("mention", "mentions", "mention text", "entity text", "surface form", "entity")
_VAGUE_HEADINGS = ("text", "term", "name")
MENTION_HEADINGS = (*_PLAIN_HEADINGS, *_VAGUE_HEADINGS)
_KINDS = ("chemical", "compound", "drug", "medication", "disease", "diagnosis", "habitat", "phenotype")
# These also occur as values, in a column of types, so they count only in a row that is wider than those above it.
_KIND_HEADINGS = (*(kind + ending for kind in _KINDS for ending in ("", "s", " name")), "diagnoses")
_PLAIN, _VAGUE, _KIND = (list(map(heading_key, each)) for each in (_PLAIN_HEADINGS, _VAGUE_HEADINGS, _KIND_HEADINGS))
OPTIONAL = {
    "document": ("document id", "doc id", "doc", "pmid", "pmcid"),
    "mention_id": (),
    "start": ("start offset", "start char", "begin"),
    "end": ("end offset", "end char"),
    "spans": (),
    "type": ("entity type", "mention type"),
    "gold": ("gold id", "gold ids"),
}
_OFFSETS = ("start", "end", "spans")
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none"})  # as R and pandas write an absent offset, type or id
REPEAT = "\0"  # between a repeated heading and its count, in a column's key
SAMPLE_ROWS = 200  # enough to tell what a column holds
TITLE_ROWS = 8  # a block of titles has no more
_NUMBERS = re.compile(r"-?\d+(?:\.0*)?|\d+ \d[\d; ]*")
_WORD = re.compile(r"(?<![\w:-])[^\W\d_]{3,}(?![\w:]|-\d)")  # and no part of an id, such as "CHEBI:15365" or "LAB-7"


class NoColumn(InputError):
    """A sheet lacks the column to link, or leaves open which it is."""


@dataclass(eq=False, slots=True)
class LinkedColumn:
    position: int
    heading: str
    ontologies: tuple[str, ...] = ()
    prefix: str = ""  # of its link columns' headings
    group: Group | None = None  # its link columns from an earlier run
    record: str = ""  # for link_column: what was linked, where the headings do not tell

    def __post_init__(self) -> None:
        self.heading = one_spaced(self.heading)


@dataclass(eq=False, slots=True)
class Layout:
    sheet: Sheet
    header: Header
    headings: dict[str, str]  # by key, in order: "mention" for the first linked column, whatever its heading
    linked: list[LinkedColumn]
    optional: dict[str, int]  # the positions of the OPTIONAL columns that are there
    given: list[int]  # the positions of all columns but those that reel-db wrote
    raw_text: bool  # the column holds documents' texts, not mentions


def one_spaced(heading: str) -> str:
    """A heading of several lines is named on one."""
    return " ".join(heading.split())


def find_layout(sheet: Sheet, choice: ColumnChoice, raw_text: bool = False) -> tuple[Layout, Iterator[Row]]:
    """A sheet's layout, and its data rows."""
    wanted = _wanted(choice)
    header = _named_header(sheet.headers, wanted) if wanted else recognised_header(sheet.headers)
    if header is None:
        raise _no_column(sheet, wanted)
    rows = sheet.below(header)
    sample = list(islice(rows, SAMPLE_ROWS))
    headings = [sheet.text(cell) for cell in header.cells]
    earlier = earlier_columns(headings, [[*map(sheet.text, row.cells)] for row in sample])
    linked = chosen_columns(headings, wanted) or [column for column in earlier if column.position >= 0 and not raw_text]
    linked = linked or [_default_column(headings, sample, raw_text)]
    raw_text = raw_text and (bool(wanted) or heading_key(linked[0].heading) == "text")
    if raw_text and len(linked) > 1:
        raise InputError("A document has one text: give annotate one --column.")
    taken = {column.position for column in linked}
    optional = {name: at for name, at in delimited.positions(headings, OPTIONAL).items() if at not in taken}
    optional = {name: at for name, at in optional.items() if name not in _OFFSETS or _holds_offsets(sample, at)}
    delimited.check_distinct(headings, [*taken, *optional.values()], "The table")
    for position in taken:
        sheet.check(header, position)
    place_links(headings, linked, earlier)
    ours = {at for column in earlier for at in (column.group or {}).values()}
    given = [at for at in range(len(headings)) if at not in ours]
    layout = Layout(sheet, header, _keyed(headings, linked, optional), linked, optional, given, raw_text)
    return layout, chain(sample, rows)


def _holds_offsets(sample: list[Row], position: int) -> bool:
    """In a list of drugs, "start" and "end" are dates. A few bad cells among offsets are still reported."""
    cells = [cell for row in sample if (cell := row.cells[position].strip()) and cell.lower() not in MISSING]
    return 2 * sum(bool(_NUMBERS.fullmatch(cell)) for cell in cells) >= len(cells)


def _wanted(choice: ColumnChoice) -> dict[str, tuple[str, ...] | None]:
    if isinstance(choice, Mapping):
        return {name: several(ontologies or ()) for name, ontologies in choice.items()}
    return dict.fromkeys(several(choice or ()))


def _aliases(wanted: Mapping[str, tuple[str, ...] | None]) -> delimited.Columns:
    """A heading may itself hold an equals sign, so the whole is tried first."""
    return {name: (name.rpartition("=")[0],) if "=" in name[1:] and to is None else () for name, to in wanted.items()}


def _named_header(headers: Iterable[Header], wanted: Mapping[str, tuple[str, ...] | None]) -> Header | None:
    return delimited.best_header(headers, {**OPTIONAL, **_aliases(wanted)}, wanted)


def chosen_columns(headings: list[str], wanted: Mapping[str, tuple[str, ...] | None]) -> list[LinkedColumn]:
    columns: dict[int, LinkedColumn] = {}
    for name, position in delimited.positions(headings, _aliases(wanted)).items():
        whole = heading_key(name) == heading_key(headings[position])
        ontologies = wanted[name] or (() if whole else tuple(re.findall(r"[^,\s][^,]*", name.rpartition("=")[2])))
        column = columns.setdefault(position, LinkedColumn(position, headings[position]))
        column.ontologies = tuple(sorted({*column.ontologies, *map(str.strip, ontologies)}))
    return sorted(columns.values(), key=lambda column: column.position)


def recognised_header(headers: Sequence[Header]) -> Header | None:
    """The row with a heading that reel-db knows for a column of mentions."""
    best, most = None, (False, False, 0, False)
    for header in headers:
        keys = [heading_key(cell) for cell in header.cells if len(cell) <= delimited.MAX_HEADING]
        plain, vague, kind = (any(key in known for key in keys) for known in (_PLAIN, _VAGUE, _KIND))
        linked = any(key.endswith("linkauto") for key in keys) and header.solid
        if not (plain or vague or kind or linked):
            continue
        others = len(delimited.positions(header.cells, OPTIONAL))
        if not (plain or linked or header.widest or (vague and not best) or (header.after_gap and (vague or others))):
            _refuse_rival(best, header)  # it looks like a row of data, such as "gold, Chemical"
            continue
        score = (linked, header.solid, others, plain or (header.widest and delimited.filled(header.cells) > 1))
        if best is None or score > most or (score == most and _is_likelier(header, best)):
            best, most = header, score
    return best


def _is_likelier(header: Header, earlier: Header) -> bool:
    return delimited.displaces(header, earlier) or (header.solid and header.widest and header.line > earlier.line)


def _refuse_rival(best: Header | None, header: Header) -> None:
    """Below "Drug, aspirin" and an empty row, "sample, diagnosis" may be the header, or a row of data."""
    if best and header.after_gap and header.solid and header.line - best.line <= TITLE_ROWS:
        known, rival = ([each.cells[at].strip() for at in recognised_columns(each.cells)] for each in (best, header))
        if known and heading_key(known[0]) not in (*_PLAIN, *map(heading_key, rival)) and not _typed(best):
            raise NoColumn(
                f'The header may be row {best.line} ("{known[0]}") or row {header.line} ("{rival[0]}"): '
                "name the column of mentions with --column."
            )


def _typed(header: Header) -> bool:
    return "type" in delimited.positions(header.cells, OPTIONAL)


def recognised_columns(headings: Sequence[str]) -> list[int]:
    """The column whose heading says that it holds mentions, or several that may."""
    keys = [heading_key(cell) for cell in headings]
    plain = [keys.index(key) for key in _PLAIN if key in keys]
    return plain[:1] or sorted({keys.index(key) for key in keys if key in _VAGUE or key in _KIND})


def _default_column(headings: list[str], sample: list[Row], raw_text: bool) -> LinkedColumn:
    keys, found = [heading_key(cell) for cell in headings], recognised_columns(headings)
    if raw_text and "text" in keys and not set(keys) & set(_PLAIN):
        found = [keys.index("text")]
    elif [keys[at] for at in found] == ["name"]:  # a patient's or a lab's, wherever another column holds words
        known = {*delimited.positions(headings, OPTIONAL).values(), *found}
        known.update(at for group in link_columns.groups(headings).values() for at in group.values())
        found += [at for at in range(len(keys)) if at not in known and any(_WORD.search(r.cells[at]) for r in sample)]
    if len(found) != 1:
        choices = " or ".join(f'"{one_spaced(headings[at]):.60}"' for at in found[:10]) or "any column"
        raise NoColumn(f"The mentions may be in {choices}: name each column to link with --column.")
    return LinkedColumn(found[0], headings[found[0]])


def _no_column(sheet: Sheet, wanted: Mapping[str, tuple[str, ...] | None]) -> NoColumn:
    header = shown_header(sheet.headers)
    there = delimited.positions(header.cells, _aliases(wanted))
    missing = next((name for name in wanted if name not in there), "mention")
    listed = ", ".join(f'"{one_spaced(cell):.60}"' for cell in header.cells[:30] if cell.strip())
    remedy = "" if sheet.workbook or wanted else ", or give --input-format lines for a list with no header"
    return NoColumn(
        f'No column is named "{missing}" (row {header.line} has {listed}): '
        f"name the column of mentions with --column{remedy}."
    )


def shown_header(headers: Sequence[Header]) -> Header:
    """The row whose headings a user is offered to choose from."""
    likeliest = _likeliest_header(headers)
    with suppress(NoColumn):
        if (known := recognised_header(headers)) and (known.line >= likeliest.line or not likeliest.solid):
            return known
    return likeliest


def _likeliest_header(headers: Sequence[Header]) -> Header:
    """With no heading to go by: the first row that is about as wide as the table, below any block of titles."""
    widths = Counter[str]()
    for header in headers:
        widths[header.delimiter] += header.solid * delimited.filled(header.cells)
    solid = [header for header in headers if header.solid and header.delimiter == widths.most_common(1)[0][0]]
    if not solid or 2 * len(solid) < sum(header.delimiter == solid[0].delimiter for header in headers) - TITLE_ROWS:
        return headers[0]
    usual = sorted(delimited.filled(header.cells) for header in solid)[len(solid) // 2]
    wide = [header for header in solid if delimited.filled(header.cells) >= usual]
    for header in wide[1:TITLE_ROWS]:
        if header.after_gap and not any(map(str.isdigit, "".join(header.cells))) and _unlike_next(header, solid):
            return header
    return wide[0]


def _unlike_next(header: Header, rows: list[Header]) -> bool:
    """Whether the next row has numbers where this one has none, as data has below its headings."""
    return any(map(str.isdigit, "".join(next((row.cells for row in rows if row.line > header.line), []))))


def earlier_columns(headings: list[str], sample: Sequence[Sequence[str]]) -> list[LinkedColumn]:
    """The columns that an earlier run linked. The position is -1 where the table no longer tells which that was."""
    found = []
    for prefix, group in link_columns.groups(headings).items():
        if not link_columns.written_by_us(group):
            continue
        records = (row[group["column"]].strip() for row in sample) if "column" in group else ()
        named = next(filter(None, records), "") or prefix.strip("_ ")
        columns = chosen_columns(headings, {named: None}) if named else []
        if not named and "auto" in group and len(recognised := recognised_columns(headings)) == 1:
            columns = [LinkedColumn(recognised[0], headings[recognised[0]])]
        column = columns[0] if columns else LinkedColumn(-1, named)
        column.prefix, column.group = prefix, group
        found.append(column)
    return found


def place_links(headings: list[str], linked: list[LinkedColumn], earlier: list[LinkedColumn]) -> None:
    """Name each column's link columns. They replace those of an earlier run on that column, and never another's."""
    taken = {heading_key(prefix) if prefix else "" for prefix in link_columns.groups(headings)}
    for column in linked:
        same = [old for old in earlier if old.position == column.position]
        if len(linked) == 1:
            same += [old for old in earlier if old.position < 0 and not old.prefix]
        if same:
            column.prefix, column.group = same[0].prefix, same[0].group
        else:
            name = column.heading
            prefixes = chain([""][: len(linked) == 1], [f"{name}_"], (f"{name}_{number}_" for number in count(2)))
            column.prefix = next(prefix for prefix in prefixes if heading_key(prefix) not in taken)
        if column.prefix:
            evident = heading_key(column.prefix) == heading_key(column.heading)
        else:
            evident = recognised_columns(headings) == [column.position]
        if column.ontologies:
            column.record = f"{column.heading}={','.join(column.ontologies)}"
        elif not evident:
            column.record = column.heading


def _keyed(headings: list[str], linked: list[LinkedColumn], optional: dict[str, int]) -> dict[str, str]:
    """Keys under which the columns of several tables line up, and repeated headings stay apart."""
    known = {at: name for name, at in optional.items()} | {linked[0].position: "mention"}
    for column in linked:
        known |= {at: link_columns.heading(column.prefix, field) for field, at in (column.group or {}).items()}
    seen = Counter(known.values())
    keyed = {}
    for position, heading in enumerate(headings):
        keyed[known.get(position) or (f"{heading}{REPEAT}{seen[heading]}" if seen[heading] else heading)] = heading
        seen[heading] += 1
    return keyed
