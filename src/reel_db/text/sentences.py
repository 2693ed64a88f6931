"""Sentence boundaries in scientific English."""

import re
from collections.abc import Iterator

from reel_db.data import Span

# Longer than any real sentence. Text with no full stop is cut here, so that evidence stays short.
MAX_SENTENCE = 1_000

# A line break counts unless it only wraps a sentence, whose next word is then in lower case.
_END = re.compile(r"""[.?!]["')\]]*\s+(?=["'(\[]?(?:[A-Z0-9]|[a-zα-ω]+[-\dA-Z]))|\n\s*+(?![a-z])""")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.[empv]|s\.c|p\.o|vs|al|Figs?|No|ca|cf|St|Dr|approx|subsp|spp?|var)\Z")
_LONGEST_ABBREVIATION = 6


def sentences(text: str) -> list[Span]:
    """Spans that cover the text, in order."""
    ends = [
        match.end()
        for match in _END.finditer(text)
        if not _ABBREVIATION.search(text, max(0, match.start() - _LONGEST_ABBREVIATION), match.start())
    ]
    return [span for start, end in zip([0, *ends], [*ends, len(text)], strict=True) for span in _cut(text, start, end)]


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > MAX_SENTENCE:
        stop = text.rfind(" ", start, start + MAX_SENTENCE) + 1 or start + MAX_SENTENCE
        yield start, stop
        start = stop
    if start < end:
        yield start, end
