"""The rows that questions are answered with, and their way into a file or a DataFrame."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec
import numpy as np

from reel_db.data import RELATION_TYPES, STATUSES, ConceptKey, Span
from reel_db.errors import InputError, require
from reel_db.files import replacing
from reel_db.index.search import Hit
from reel_db.options import FilePath
from reel_db.text.tokens import Text

if TYPE_CHECKING:
    from pandas import DataFrame

_ADDRESSES = ("https://pubmed.ncbi.nlm.nih.gov/{}/", "https://pmc.ncbi.nlm.nih.gov/articles/{}/", "https://doi.org/{}")
_JSON_LINES = (".jsonl", ".ndjson")
# A workbook's cell holds 32,767 characters, so a longer list of ids is cut there. The column `papers` counts them all.
MAX_CELL = 32_000
MAX_ROWS = 10**9
LAST_YEAR = 9999
# Characters on each side of a mention in which its sentence is sought, so that a full text need not be tokenised.
SENTENCE_WINDOW = 800


class MentionRow(NamedTuple):
    """A document that mentions the concept."""

    id: str
    title: str | None
    year: int | None
    concepts: list[str]  # the ids of the concept and of those of its descendants that it mentions
    sentence: str  # the first that mentions one of them; the mention itself, in a document without text
    names: list[str]  # of `concepts`
    status: str | None  # of the first mention in `sentence`
    marks: list[Span]  # the mentions within `sentence`
    url: str | None
    xrefs: tuple[str, ...] = ()


class RelatedRow(NamedTuple):
    """A concept that documents relate to the one asked about."""

    id: str
    name: str
    relation: str
    documents: list[str]  # their ids, best score first
    score: float  # that of the first document
    sentence: str  # of the first document
    ontology: str
    role: str  # "source" where this concept is the chemical, else "target"
    xrefs: tuple[str, ...] = ()


class EvidenceRow(NamedTuple):
    """One document's statement of one relation."""

    document: str
    title: str | None
    year: int | None
    url: str | None
    relation: str
    source: ConceptKey
    source_name: str
    target: ConceptKey
    target_name: str
    score: float
    sentence: str
    marks: list[Span]  # the source's mention and the target's, within `sentence`


class Neighbourhood(NamedTuple):
    concept: Hit
    parents: list[Hit]
    children: list[Hit]
    partners: list[RelatedRow]


Row = TypeVar("Row", bound=NamedTuple)


class Answer(list[Row]):
    """A list of rows.

    Attributes:
        concept: The concept that the question was about.
        note: Why there are no rows, where there are none.
        more: Whether the limit cut rows off.
    """

    def __init__(self, row_type: type[Row], rows: Iterable[Row], concept: Hit | None = None) -> None:
        super().__init__(rows)
        self.concept, self.note, self.more = concept, "", False
        self.prefixes: list[str] = []  # of the cross-references that were asked for
        self._fields = row_type._fields

    def records(self) -> list[dict[str, Any]]:
        """The rows as plain dictionaries, as the command line prints them in a pipe."""
        unasked = ("marks",) if self.prefixes else ("marks", "xrefs")
        return [{name: value for name, value in row._asdict().items() if name not in unasked} for row in self]

    def json_lines(self) -> bytes:
        return msgspec.json.Encoder().encode_lines(self.records())

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """A header and rows of plain cells. A list is joined by `|`, and each prefix has a column of its own."""
        header = [name for name in self._fields if name not in ("marks", "xrefs")]
        if "documents" in header:
            header.insert(header.index("documents"), "papers")
        rows = [
            [len(record["documents"]) if name == "papers" else _cell(record[name]) for name in header]
            + [_cell([x for x in record["xrefs"] if x.startswith(f"{prefix}:")]) for prefix in self.prefixes]
            for record in self.records()
        ]
        return header + [f"xref_{prefix}" for prefix in self.prefixes], rows

    def to_frame(self) -> "DataFrame":
        """The rows as a pandas DataFrame, in which lists stay lists."""
        columns = [name for name in self._fields if name != "marks" and (name != "xrefs" or self.prefixes)]
        frame: DataFrame = require("pandas", "pandas").DataFrame(self.records(), columns=columns)
        return frame.astype({"year": "Int64"}) if "year" in columns else frame

    def write(self, path: FilePath) -> None:
        """Write the rows to a file.

        Args:
            path: Its extension gives the format: .csv, .tsv, .xlsx or .jsonl.
        """
        from reel_db.documents.tables.rows import write_rows

        check_format(path := Path(path))
        if path.suffix.lower() in _JSON_LINES:
            with replacing(path) as scratch:
                scratch.write_bytes(self.json_lines())
        else:
            header, rows = self.table()
            write_rows(
                path, header, [list(map(_shortened, r)) for r in rows] if path.suffix.lower() == ".xlsx" else rows
            )


@dataclass(frozen=True)
class Question:
    """A concept, and the conditions on what counts for it."""

    concept: Hit
    exact: bool = False  # its descendants are left out
    since: int | None = None
    until: int | None = None
    include: tuple[str, ...] | None = None  # the statuses that count beside affirmed mentions; None for evidence
    types: tuple[str, ...] = RELATION_TYPES
    ontologies: tuple[str, ...] = ()  # of the partners; empty for any
    limit: int | None = None
    offset: int = 0

    def __post_init__(self) -> None:
        if not all(0 <= number <= MAX_ROWS for number in (self.limit or 0, self.offset)):
            raise InputError(f"Give a limit and an offset from 0 to {MAX_ROWS:,}.")
        if not all(year is None or 0 <= year <= LAST_YEAR for year in (self.since, self.until)):
            raise InputError("Give each year as four digits, such as 2015.")
        if self.since is not None and self.until is not None and self.since > self.until:
            raise InputError(f"No year is from {self.since} and until {self.until}: give the earlier one as --since.")

    def answer(self, row_type: type[Row], ask: Callable[["Question"], list[Row]]) -> Answer[Row]:
        """One row more than the limit is asked for, to learn whether more follow."""
        rows = ask(self if self.limit in (None, MAX_ROWS) else replace(self, limit=(self.limit or 0) + 1))
        answer = Answer(row_type, rows[: self.limit], self.concept)
        answer.more = len(rows) > len(answer)
        return answer

    def widened(self) -> Iterator[tuple[str, "Question"]]:
        """The question with more and more of its conditions lifted, each with what it means if that has an answer."""
        name, wider = self.concept.name, replace(self, limit=1, offset=0)
        if self.offset or self.limit == 0:
            yield "The answer has rows, but none within this limit and offset.", wider
        for reason, lifted in (
            (f"The papers on {name} lie outside those years, or have no year.", {"since": None, "until": None}),
            (f"Papers name only descendants of {name}: leave out --exact.", {"exact": False}),
            (f"Papers relate {name} only in other ways: leave out --relation.", {"types": RELATION_TYPES}),
            (f"The partners of {name} are in other ontologies: leave out --ontology.", {"ontologies": ()}),
            (
                f"{name} is only denied, doubted or given to a relative: add --include all to see those mentions.",
                {"include": None if self.include is None else STATUSES},
            ),
        ):
            if (changed := replace(wider, **lifted)) != wider:
                yield reason, (wider := changed)


def check_format(path: Path) -> None:
    from reel_db.documents.tables.rows import TABLE_SUFFIXES

    if path.suffix.lower() not in (*TABLE_SUFFIXES, *_JSON_LINES):
        raise InputError(f"An answer cannot be written as {path.name}: end the name in .csv, .tsv, .xlsx or .jsonl.")


def _cell(value: Any) -> Any:
    if isinstance(value, ConceptKey):
        return value.id
    return "|".join(value) if isinstance(value, list) else value


def _shortened(cell: Any) -> Any:
    return cell[:MAX_CELL].rpartition("|")[0] + "|…" if isinstance(cell, str) and len(cell) > MAX_CELL else cell


def paper_url(pmid: str | None, pmcid: str | None, doi: str | None) -> str | None:
    known = (address.format(quote(key)) for address, key in zip(_ADDRESSES, (pmid, pmcid, doi), strict=True) if key)
    return next(known, None)


class _Mentioned(NamedTuple):
    """One link of a stored mention."""

    text: str
    start: int | None
    end: int | None
    status: str | None
    id: str
    name: str


def mention_rows(papers: Sequence[list[Any]]) -> list[MentionRow]:
    """Each paper is its id, title, year, [PMID, PMCID, DOI], text, and `_Mentioned` rows in the text's order."""
    rows: list[MentionRow] = []
    placed, windows = [], []
    for key, title, year, ids, text, listed in papers:
        mentions = [_Mentioned(*mention) for mention in listed]
        names = {mention.id: mention.name for mention in mentions}
        shown = min(mentions, key=lambda mention: mention.status is not None)
        if text and shown.start is not None and shown.end is not None and shown.start < shown.end <= len(text):
            origin = max(shown.start - SENTENCE_WINDOW, 0)
            spans = {(m.start - origin, m.end - origin) for m in mentions if m.start is not None and m.end is not None}
            placed.append((len(rows), (shown.start - origin, shown.end - origin), sorted(spans)))
            windows.append(text[origin : shown.end + SENTENCE_WINDOW])
        alone = shown.text, list(names.values()), shown.status, [(0, len(shown.text))]
        rows.append(MentionRow(key, title, year, list(names), *alone, paper_url(*ids)))
    around = _sentences_around(windows, [span for _, span, _ in placed])
    for (row, _, marks), window, (first, last) in zip(placed, windows, around, strict=True):
        marks = [(start - first, end - first) for start, end in marks if first <= start and end <= last]
        rows[row] = rows[row]._replace(sentence=window[first:last], marks=marks)
    return rows


def _sentences_around(texts: list[str], spans: list[Span]) -> list[Span]:
    """For a span in each text, the sentences that hold it."""
    text, (start, end) = Text(texts), np.array(spans, int).reshape(-1, 2).T
    words = text.covering(np.arange(len(texts)), start, end)
    rows = np.flatnonzero(words.sizes > 0)
    start[rows] = np.minimum(start[rows], text.sentence_ranges(text.sentence[words.first[rows]])[1])
    end[rows] = np.maximum(end[rows], text.sentence_ranges(text.sentence[words.last[rows]])[2])
    return list(zip(start.tolist(), end.tolist(), strict=True))


def evidence_row(*cells: Any) -> EvidenceRow:
    row = EvidenceRow(*cells)
    ids, spans = cells[3], cells[-1]
    return row._replace(
        url=paper_url(*ids),
        source=ConceptKey(*row.source),
        target=ConceptKey(*row.target),
        marks=[(spans[0], spans[1]), (spans[2], spans[3])],
    )
