"""Vocabularies with a concept on each row: CTD's TSV and CSV files, and a lab's own table."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from reel_db.documents.delimited import Row, Table, find_header, read_table
from reel_db.identity import curie
from reel_db.loaders.draft import Draft

logger = logging.getLogger(__name__)

_CTD_TITLES = {"diseaseid": "medic", "chemicalid": "ctd-chemicals"}
_CTD_COLUMNS = {
    "id": ("DiseaseID", "ChemicalID"),
    "name": ("DiseaseName", "ChemicalName"),
    "parents": ("ParentIDs",),
    "synonyms": ("MESHSynonyms",),
    "curated": ("CTDCuratedSynonyms",),
    "definition": (),
    "alt_ids": ("AltDiseaseIDs",),
}
_CTD_XREFS = {
    "CasRN": "CAS",
    "PubChemCID": "pubchem.compound",
    "PubChemSID": "pubchem.substance",
    "DTXSID": "comptox",
    "DrugBankIDs": "DrugBank",
}
_CTD_DATE = re.compile(r"Report created: \w+ (\w+ \d+) .* (\d{4})")

_PLAIN_COLUMNS = {
    "id": ("concept id", "term id", "class id", "identifier", "curie", "code", "DiseaseID", "ChemicalID"),
    "name": (
        "label",
        "preferred name",
        "preferred label",
        "concept name",
        "term name",
        "term",
        "DiseaseName",
        "ChemicalName",
    ),
    "synonyms": ("synonym", "synonym 1", "aliases", "alias"),
    "parents": ("parent", "parent ids", "parent id", "is_a"),
    "definition": ("definitions", "def", "description"),
    "alt_ids": ("alt id",),
    "xrefs": ("xref",),
    "obsolete": ("is_obsolete",),
    "replaced_by": (),
}
_ID_SEPARATOR = re.compile(r"[|;,\r\n]")
_SEMICOLON = re.compile(r";(?![^()]{0,50}\))")  # but not in brackets, where it is part of a name: t(9;22)


def is_ctd(head: Sequence[str]) -> bool:
    """CTD's own columns. A table cut down to ids and names is someone's own, and no release of CTD's."""
    header = find_header(
        head, {name: _CTD_COLUMNS[name] for name in ("id", "name", "parents")}, ("id", "name", "parents")
    )
    return header is not None and any(_letters(cell) in _CTD_TITLES for cell in header.cells)


def is_plain(head: Sequence[str]) -> bool:
    return any(find_header(head, _PLAIN_COLUMNS, ("id", other)) for other in ("name", "synonyms"))


def read_ctd(lines: Iterable[str], draft: Draft) -> None:
    table = read_table(lines, _CTD_COLUMNS | dict.fromkeys(_CTD_XREFS, ()), ("id", "name", "parents"), draft.path)
    draft.title = _CTD_TITLES.get(_letters(table.header[table.columns["id"]]), "")
    if created := _CTD_DATE.search("".join(table.above)):
        draft.version = _iso_date(" ".join(created.groups()))
    xref_columns = [(name, prefix) for name, prefix in _CTD_XREFS.items() if name in table.columns]
    cell = table.cell
    for row in table.rows:
        if identifier := _row_id(table, row, draft):
            tags = {
                "name": [cell(row, "name")],
                "def": [cell(row, "definition")],
                "EXACT": _pieces(cell(row, "synonyms")) + _pieces(cell(row, "curated")),
                "is_a": _pieces(cell(row, "parents")),
                "alt_id": _pieces(cell(row, "alt_ids")),
                "xref": [
                    f"{prefix}:{piece.rpartition(':')[2]}"
                    for name, prefix in xref_columns
                    for piece in _pieces(cell(row, name))
                ],
            }
            draft.add(identifier if identifier.startswith("MESH:") else curie(identifier), tags)


def read_plain(lines: Iterable[str], draft: Draft) -> None:
    table = read_table(lines, _PLAIN_COLUMNS, ("id",), draft.path)
    synonym_columns = _synonym_columns(table)
    used = {*table.columns.values(), *synonym_columns}
    if unused := [cell.strip() for position, cell in enumerate(table.header) if position not in used and cell.strip()]:
        logger.warning("%s: these columns are not loaded: %s.", draft.path, ", ".join(unused))
    for row in table.rows:
        if not (identifier := _row_id(table, row, draft)):
            continue
        tags = {tag: split(table.cell(row, column)) for column, (tag, split) in _PLAIN_TAGS.items()}
        tags["EXACT"] = [name for position in synonym_columns for name in _names(row.cells[position])]
        if not any(map(any, tags.values())):
            draft.faults.skip(row.line, "has nothing but an id")
        elif "name" in table.columns:
            # A lab's ids stay as typed. Relations and gold ids come through `curie`, and find them by the alt id.
            tags["alt_id"].append(curie(identifier))
            draft.add(identifier, tags)
        else:
            draft.add(curie(identifier), tags)


def _synonym_columns(table: Table) -> list[int]:
    """The column of synonyms, or several: "Synonym 1", "Synonym 2"."""
    return [
        position
        for position, heading in enumerate(table.header)
        if position == table.columns.get("synonyms") or _letters(heading) in ("synonym", "synonyms")
    ]


def _row_id(table: Table, row: Row, draft: Draft) -> str:
    """The row's id; or nothing, and a warning, if the row cannot be used."""
    identifier = table.cell(row, "id")
    if row.fault or not identifier:
        draft.faults.skip(row.line, row.fault or "has no id")
        return ""
    return identifier


def _pieces(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split("|")))) if cell else []


def _ids(cell: str) -> list[str]:
    return [piece.strip() for piece in _ID_SEPARATOR.split(cell)]


def _names(cell: str) -> list[str]:
    """Commas never separate names, which are full of them. Semicolons do, in a cell with no bar."""
    lines = (cell if "|" in cell else _SEMICOLON.sub("|", cell)).splitlines()
    return [name for line in lines for piece in _pieces(line) for name in _text(piece)]


def _text(cell: str) -> list[str]:
    return [" ".join(cell.split())] if cell else []


def _letters(heading: str) -> str:
    return "".join(filter(str.isalpha, heading)).lower()


def _iso_date(date: str) -> str:
    try:
        return datetime.strptime(date, "%b %d %Y").date().isoformat()
    except ValueError:
        return date


# Each column's OBO tag, and how its cell gives that tag's values.
_PLAIN_TAGS: dict[str, tuple[str, Callable[[str], list[str]]]] = {
    "name": ("name", _text),
    "definition": ("def", _text),
    "parents": ("is_a", _ids),
    "alt_ids": ("alt_id", _ids),
    "xrefs": ("xref", _ids),
    "obsolete": ("is_obsolete", _text),
    "replaced_by": ("replaced_by", _ids),
}
