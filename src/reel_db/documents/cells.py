"""Cells that a spreadsheet shows as the text they are."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from reel_db.data import Link

LINK_COLUMNS = ("link_id", "link_name", "link_ontology", "link_score")

# What a spreadsheet would run or a reader would take for a comment, also behind apostrophes so that guarding can be
# undone. A number or a dash is harmless.
_FORMULA = re.compile(r"'*\s*(?![-+]?[\d.,]*(?:[eE][-+]?\d+)?\Z)(?:[-+=@]|#\s)")
_SPACING = re.compile(r"(?<!\d) | (?!\d)|[\u00ad\u200b\ufeff]")  # a space between two digits parts two numbers
_NEEDS_QUOTES = re.compile(r'["\r\n\t]')


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def row(cells: Iterable[str], delimiter: str) -> bytes:
    quoted = [
        '"' + cell.replace('"', '""') + '"' if delimiter in cell or _NEEDS_QUOTES.search(cell) else cell
        for cell in map(guarded, cells)
    ]
    return (delimiter.join(quoted) + "\n").encode()


def link_cells(links: Sequence[Link]) -> list[str]:
    """The values of `LINK_COLUMNS`. A composite mention's links are joined by pipes."""
    return ["|".join([str(link[field]) for link in links]) for field in range(len(LINK_COLUMNS))]


def folded(text: str) -> str:
    """What two cells share if they differ only in case or spacing."""
    return _SPACING.sub("", " ".join(unicodedata.normalize("NFKC", text).casefold().split()))
