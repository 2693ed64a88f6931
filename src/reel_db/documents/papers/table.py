"""A table with a row for each paper, as databases and reference managers export it."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from reel_db.data import Document
from reel_db.documents import cells, delimited
from reel_db.documents.delimited import Header, Row, heading_key
from reel_db.documents.papers import citations
from reel_db.documents.papers.paper import Paper
from reel_db.documents.reel_json import callers_fields
from reel_db.documents.source import LineError, Record
from reel_db.documents.tables.sheets import Sheet

log = logging.getLogger(__name__)

COLUMNS = {  # each with its other headings, best first. The short ones are Web of Science's.
    "title": ("article title", "document title", "primary title", "item title", "paper title", "titles", "TI"),
    "abstract": ("abstract note", "abstract text", "abstracts", "notes abstract", "AB"),
    "pmid": ("pubmed id", "medline pmid", "pubmed", "PM"),
    "pmcid": ("pmc id", "pmc"),
    "doi": ("DI", "DO"),
    "year": ("publication year", "pub year", "published year", "PY", "publication date", "date of publication", "date"),
    "journal": ("source title", "journal/book", "publication title", "journal title", "journal name", "SO"),
    "source": ("citation",),
    "id": ("document", "document id", "doc id", "record id"),
    "text": (),
}
_NOTED = ("extra", "url", "link", "open url link", "full text link")  # where Zotero and Embase leave ids
_NOTED_PMID = re.compile(r"(?:\bPMID: ?|pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/)([0-9]+)")
_TITLE_LINES = 5  # above a header, in a file whose name does not say that it is a table


def header_of(headers: Sequence[Header]) -> Header | None:
    """The header, if these are the first rows of a table of papers. One with a column "text" holds plain documents."""
    if _by_row(headers):
        return next(header for header in headers if heading_key(header.cells[0]) == "title")
    header = delimited.best_header(headers, COLUMNS, [])
    found = delimited.positions(header.cells, COLUMNS) if header else {}
    return header if "text" not in found and ("title" in found or "abstract" in found) else None


def _by_row(headers: Sequence[Header]) -> bool:
    """Whether this is Embase's other layout, which has a row for each field."""
    firsts = {heading_key(header.cells[0]) for header in headers}
    return "title" in firsts and "authornames" in firsts


def holds_papers(lines: Sequence[str]) -> bool:
    """Whether a file whose name does not say that it is a table starts like a table of papers."""
    header = header_of(delimited.possible_headers(lines[:_TITLE_LINES]))
    return bool(header and len(delimited.positions(header.cells, COLUMNS)) > 1)


def records(sheet: Sheet, name: object) -> Iterator[Record] | None:
    """The sheet's papers, or None if it is no table of papers. `name` is for messages."""
    if not (header := header_of(sheet.headers)):
        return None
    if _by_row(sheet.headers):
        return _read_by_row(chain([Row(header.line, header.cells)], sheet.below(header)))
    columns = delimited.positions(header.cells, COLUMNS)
    delimited.check_distinct(
        header.cells, [columns[key] for key in ("title", "abstract") if key in columns], "The table"
    )
    if "abstract" not in columns:
        log.warning("%s has no column of abstracts, so only titles are read. In PubMed, save as PubMed, not CSV.", name)
    return ((row.line, partial(parse, header.cells, columns, row)) for row in sheet.below(header))


def _read_by_row(rows: Iterable[Row]) -> Iterator[Record]:
    fields: dict[str, str] = {}
    start = 0
    for line, (name, *values), _ in chain(rows, [Row(0, ["TITLE"])]):
        if heading_key(name) == "title":
            if start:
                header = list(fields)
                yield (
                    start,
                    partial(parse, header, delimited.positions(header, COLUMNS), Row(start, [*fields.values()])),
                )
            fields, start = {}, line
        fields[name] = ", ".join(filter(None, values))


def parse(header: Sequence[str], columns: dict[str, int], row: Row) -> Document:
    """The cells that are none of the paper's fields are kept as the caller's."""
    if row.fault:
        raise LineError(f"The row {row.fault}: correct it.", row.line)
    values = [cells.unguarded(cell).strip() for cell in row.cells]
    given = dict.fromkeys(COLUMNS, "") | {name: values[at] for name, at in columns.items()}
    used = {at for name, at in columns.items() if name not in ("source", "id", "text")}
    others = {
        name.strip(): values[at] for at, name in enumerate(header) if at not in used and name.strip() and values[at]
    }
    noted = " ".join(value for name, value in others.items() if name.lower() in _NOTED)
    journal, year = citations.cited(given["source"])
    return Paper(
        "csv",
        given["title"],
        given["abstract"],
        pmid=citations.pmid(given["pmid"]) or (match[1] if (match := _NOTED_PMID.search(noted)) else None),
        pmcid=citations.pmcid(f"PMC{given['pmcid']}") or citations.pmcid(f"{given['pmcid']} {noted}"),
        doi=citations.doi(given["doi"]) or next(filter(None, map(citations.doi, noted.split())), None),
        year=citations.year(given["year"]) or year,
        journal=given["journal"] or journal,
        other_id=given["id"] or None,
        extra=callers_fields(others),
    ).document()
