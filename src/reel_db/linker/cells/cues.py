"""What a cell's own words deny, doubt or give to a relative. The patterns read the codes of text/word_classes.txt."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from reel_db.linker.cells.pieces import CellRewrite, Piece
from reel_db.linker.cells.wording import tidied
from reel_db.text.scopes import NEGATED, UNCERTAIN, status_of
from reel_db.text.tokens import Spans, Text
from reel_db.text.word_classes import CUES, coded, cue_places

# A cue that opens a cell and is its only one governs the whole list: "no fever, chills". Else it ends at a comma.
_ITEM = re.compile(rf"(?:[^.,()]|\((?:[OBGLQFR?]|[^(){CUES}]*)(?:\)|$)|,(?=[BGLQF](?:[.,]|$)))+")
_GOVERNS_LIST = re.compile(rf"[xHsh]*[NOEnUF][^{CUES}]*\.*$")
_LEADING = re.compile(
    r"(?:[NOEBULl?]|(?<=\.)G|n(?![dp])|F|(?<![pa(])R)[FR]?:?(?:[xHVvsWkap:fiyU]|j*[tqF]+[fiy])*+(?![od][pf])(?=[^)])"
)
_TRAILING = re.compile(r"(?:(?<=[^.])q(?=x*G))?[xH:(,]*(?:[BGZQKLOF?]|n[xH]*v?|p?a?R)\)?[hq]*$")
# Words around a piece that name nothing.
_CORE = re.compile(r"(?:[xHVsWpf&|:]|a(?=.)|a?h+(?=[pHVx]|$))*+(.*?)[xHWpf&|:]*$")
# With these a text is often a finding of its own: "lack of tears", "unable to walk".
_WEAK = re.compile(
    r"\b(?:absen|lack|devoid|fail|unable|can ?not|can't|undetect|query|suspect\b|^(?-i:[Nn]eg\w*+ (?!for)[a-z]))",
    re.IGNORECASE,
)
_NON = re.compile(
    r"non(?:[- ]|(?!a)(?=\w+(?:ic|ive|ed|er|ous|ant)s?\b))(\w{2,})"
    r"(?: (?:controls?|patients?|subjects?|donors?|group|tissue))?",
    re.IGNORECASE,
)
_NON_AND_WORD = re.compile(r"non[- ](\w{3,}) (\w+)", re.IGNORECASE)
_QUESTIONED = re.compile(r"\?+ ?([^?,]+)|([^?,]+?) ?(?:\?+|\(\?\))")
_RIVALS = re.compile(r" (?:vs\.?|versus) ", re.IGNORECASE)
_SOUGHT = re.compile(r"(?:screen(?:ing|ed)?|test(?:ing)?|at (?:\w+ )?risk|prophylaxis) (?:for|of) (.+)", re.IGNORECASE)


def marked(text: str) -> Iterator[CellRewrite]:
    """The cues that only a cell has: "non-diabetic", "gout?", "screening for gout", "gout vs sepsis"."""
    if match := _NON.fullmatch(text):
        yield CellRewrite([Piece(match[1], NEGATED)])
    elif match := _NON_AND_WORD.fullmatch(text):
        # "Non-tumor liver" names no disease but the one that it denies. "Non-diabetic nephropathy" does.
        yield CellRewrite([Piece(match[1], NEGATED)], (match[1],), no_names=(match[2],))
    elif "?" in text and (match := _QUESTIONED.fullmatch(text)):
        yield CellRewrite([Piece(match[1] or match[2], UNCERTAIN)], firm=True)
    elif match := _SOUGHT.fullmatch(text):
        yield CellRewrite([Piece(match[1], UNCERTAIN)])
    elif len(rivals := _RIVALS.split(text)) > 1:
        yield CellRewrite([Piece(rival, UNCERTAIN) for rival in rivals], tuple(rivals))


def by_status(texts: Sequence[str]) -> dict[str, CellRewrite]:
    """The pieces of each text that has a cue."""
    text = Text(texts)
    cued = np.bincount(text.document, cue_places(text)) > 0
    words = np.flatnonzero(~text.is_edge & cued[text.document])
    if not len(words):
        return {}
    codes, places = coded(text, words, np.zeros(len(words), bool))
    document, starts, ends = (column.tolist() for column in text.ranges(Spans(words, words)))
    # Where each code's words start and end in their text. The words of a phrase share a code.
    start_of: dict[int, int] = {}
    end_of: dict[int, int] = {}
    bounds: dict[int, list[int]] = {}
    for place, n, start, end in zip(places.tolist(), document, starts, ends, strict=True):
        start_of.setdefault(place, start)
        end_of[place] = end
        bounds.setdefault(n, []).append(place)

    found = {}
    for n, held in bounds.items():
        first, pieces = codes.rfind(".", 0, held[0] + 1) + 1, []
        for start, end, status in _parts(codes, first, held[-1] + 1):
            core = _CORE.match(codes, start, end)
            if worded := [place for place in range(*core.span(1)) if place in start_of] if core else []:
                pieces.append(Piece(_closed(texts[n], start_of[worded[0]], end_of[worded[-1]]), status))
        denied = tuple(piece.text for piece in pieces if piece.status)
        if denied or (len(pieces) > 1 and not _WEAK.search(texts[n])):
            firm = texts[n].lower().startswith("absence of ")  # which has the words of "absence seizures"
            found[texts[n]] = CellRewrite(pieces, denied if _WEAK.search(texts[n]) else (), firm=firm)
    return found


def _parts(codes: str, first: int, last: int) -> list[tuple[int, int, str | None]]:
    """The start, end and status of each stretch of codes.

    A text is cut at as few places as will do, since what is left may be a name: "no migraine without aura",
    "gout, migraine without aura", "anemia, hemolytic, no fever".
    """
    whole = _GOVERNS_LIST.match(codes, first, last) and "." not in codes[first:last]
    items = [(first, last)] if whole else [item.span() for item in _ITEM.finditer(codes, first, last)]
    parts: list[tuple[int, int, str | None]] = []
    plain_until = None
    for start, end in items:
        leading, trailing = _LEADING.search(codes, start, end), _TRAILING.search(codes, start + 1, end)
        if trailing and not (leading and leading.start() == start):
            parts.append((start, trailing.start(), status_of(trailing[0])))
        elif leading and (leading.start() == start or len(items) == 1):
            parts += (start, leading.start(), None), (leading.end(), end, status_of(leading[0]))
        elif leading:
            parts.append((start, end, None))
        else:
            parts.append((parts.pop()[0] if plain_until == start - 1 else start, end, None))
            plain_until = end
    return parts


def _closed(text: str, start: int, end: int) -> str:
    """A range of words, with the brackets that they open or close."""
    words = text[start:end]
    opened = words.count("(") - words.count(")")
    return tidied("(" * -opened + words + ")" * opened)
