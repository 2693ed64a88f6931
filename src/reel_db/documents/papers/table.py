"""A table with a row for each paper, as databases and reference managers export it."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from reel_db.data import PAPER_FIELDS, Document
from reel_db.documents import cells, delimited
from reel_db.documents.delimited import Row
from reel_db.documents.papers import citations
from reel_db.documents.papers.paper import Paper
from reel_db.documents.source import LineError, Record, Source
from reel_db.errors import InputError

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
_TAKEN = frozenset({*PAPER_FIELDS, "id", "text", "mentions", "relations", "sections", "evidence"})  # in JSON
_NOTED = ("extra", "url", "link", "open url link", "full text link")  # where Zotero and Embase leave ids
_NOTED_PMID = re.compile(r"(?:\bPMID: ?|pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/)([0-9]+)")
_TITLE_LINES = 5  # above a header, in a file whose name does not say that it is a table
_BY_ROW = re.compile(r'"?TITLE"?[,;\t]"?(?![A-Z ]+"?[,;\t\r\n])')  # Embase's other layout, with a row for each field


def holds_papers(lines: Sequence[str], is_table: bool) -> bool:
    """Whether the lines start a table of papers. One with a column "text" holds plain documents."""
    lines = lines[: delimited.HEADER_LINES if is_table else _TITLE_LINES]
    if _by_row(lines):
        return True
    header = delimited.find_header(lines, COLUMNS, [])
    found = delimited.positions(header.cells, COLUMNS) if header else {}
    return "text" not in found and ("title" in found or "abstract" in found) and (is_table or len(found) > 1)


def _by_row(lines: Sequence[str]) -> bool:
    return any(map(_BY_ROW.match, lines)) and any(
        line.lstrip('"').startswith(("AUTHOR NAMES", "SOURCE")) for line in lines
    )


def read(source: Source) -> Iterator[Record]:
    lines = source.lines()
    head = list(islice(lines, delimited.HEADER_LINES))
    if _by_row(head):
        delimiter = next(match[0].rstrip('"')[-1] for line in head if (match := _BY_ROW.match(line)))
        return _read_by_row(delimited.split_rows(chain(head, lines), delimiter))
    table = delimited.read_table(chain(head, lines), COLUMNS, [], "The table")
    if not table.columns.keys() & {"title", "abstract"}:
        raise InputError('The table has no header row with "title" or "abstract": add one above the data.')
    if "abstract" not in table.columns:
        log.warning(
            "%s has no column of abstracts, so only titles are read. In PubMed, save as PubMed, not CSV.", source.path
        )
    return ((row.line, partial(parse, table.header, table.columns, row)) for row in table.rows)


def _read_by_row(rows: Iterable[Row]) -> Iterator[Record]:
    fields: dict[str, str] = {}
    start = 0
    for line, (name, *values), _ in chain(rows, [Row(0, ["TITLE"])]):
        if name == "TITLE":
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
        "paper-table",
        given["title"],
        given["abstract"],
        pmid=citations.pmid(given["pmid"]) or (match[1] if (match := _NOTED_PMID.search(noted)) else None),
        pmcid=citations.pmcid(f"PMC{given['pmcid']}") or citations.pmcid(f"{given['pmcid']} {noted}"),
        doi=citations.doi(given["doi"]) or next(filter(None, map(citations.doi, noted.split())), None),
        year=citations.year(given["year"]) or year,
        journal=given["journal"] or journal,
        other_id=given["id"] or None,
        extra={f"input_{name}" if name in _TAKEN else name: value for name, value in others.items()},
    ).document()
