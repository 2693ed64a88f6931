"""What went wrong, mention by mention, and the table that shows it to a person."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from reel_db.data import Document, Mention
from reel_db.documents import cells
from reel_db.evaluation.gold import Gold
from reel_db.files import replacing
from reel_db.identity import document_id

# Characters shown on each side of a mention: most of a sentence.
CONTEXT = 60


class Mistake(NamedTuple):
    fault: str
    mention: str
    gold_name: str
    link_name: str
    gold_id: str
    link_id: str
    score: str
    gold_rank: int | None  # among the candidates
    document: str
    start: int | None
    end: int | None
    context: str


def mistake(
    fault: str, gold: Gold, document: Document, expected: Mention | None, found: Mention, rank: int | None = None
) -> Mistake:
    concepts = [key for accepted in (gold.of(expected) if expected else ()) for key in sorted(accepted)]
    return Mistake(
        fault=fault,
        mention=found.text,
        gold_name=" | ".join(gold.labels[key] for key in concepts),
        link_name=" | ".join(link.name for link in found.links),
        gold_id=" | ".join(key.id for key in concepts),
        link_id=" | ".join(link.id for link in found.links),
        score=" | ".join(f"{link.score:.3f}" for link in found.links),
        gold_rank=rank,
        document=document_id(document),
        start=found.start,
        end=found.end,
        context=_context(document.text, found.start, found.end),
    )


def _context(text: str, start: int | None, end: int | None) -> str:
    if start is None or end is None or not 0 <= start <= end <= len(text):
        return ""
    return " ".join(f"{text[max(0, start - CONTEXT) : start]}[{text[start:end]}]{text[end : end + CONTEXT]}".split())


def write_mistakes(by_method: Mapping[str, Iterable[Mistake]], path: Path) -> None:
    rows = ((method, *mistake) for method, mistakes in by_method.items() for mistake in mistakes)
    write_table(chain([("method", *Mistake._fields)], rows), path)


def write_table(rows: Iterable[Iterable[object]], path: Path) -> None:
    """CSV under that extension, and otherwise tab-separated. No cell runs as a formula in a spreadsheet."""
    delimiter = "," if ".csv" in map(str.lower, path.suffixes) else "\t"
    with replacing(path) as scratch, xopen(scratch, "wb", threads=0) as stream:
        stream.writelines(cells.row(("" if cell is None else str(cell) for cell in row), delimiter) for row in rows)
