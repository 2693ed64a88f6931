"""The one sentence splitter, for scientific English and for clinical notes. `Text` holds what it finds."""

import re

import numpy as np

from reel_db.arrays import Bools, places
from reel_db.text.column import StringColumn
from reel_db.text.normalise import word_set
from reel_db.text.spelling import after

# More words than any real sentence has. Text with no full stop is cut here, so that evidence stays short.
MAX_SENTENCE_WORDS = 200
# A full stop after a shorter word ends no sentence unless a capital follows: "E. coli", "5 mg. daily".
_MIN_FULL_WORD = 3

_ABBREVIATIONS = word_set("vs al fig figs ca cf st dr mr mrs prof approx subsp ssp spp sp var viz ref")
# These end a sentence only before a capital, and not before a number or a word in lower case.
_LAST_ABBREVIATIONS = word_set("no etc vol min max mol inj resp conc tab incl")
# A line that ends in one of these was only wrapped.
_CONNECTIVES = word_set(
    "a an the of in on at to by for from with without and or nor no not is are was were has had type"
)
_NO_END, _LINE_END, _FULL_STOP, _BLOCK_END = range(4)
_BLOCK = re.compile(r"\n[^\S\n]*+[\n*•-]|\t")  # an empty line, a list's item or a table's cell
_SURE_END = re.compile(rf"\. (?=[A-Z])(?<!\.\w\. )(?i:(?<=[a-z]{{7}}\. )|(?!{after(_ABBREVIATIONS, '. ')}))")
_STOP = re.compile(r"""[.?!]["'”)\]_]*+\s""")


def sure_starts(text: str) -> list[int]:
    """Where sentences start beyond doubt. This finds most of them without tokenising."""
    return [match.end() for match in _SURE_END.finditer(text)]


def sentence_starts(words: StringColumn, gaps: StringColumn, is_edge: Bools) -> Bools:
    """True for each sentence's first word, and for each edge."""
    ending = gaps.each(_ending, np.int8)
    starts = is_edge | np.roll(is_edge, 1) | (ending == _BLOCK_END)
    first = np.flatnonzero((ending > _NO_END) & ~starts)
    last = first - 1
    capital = words.at(first, lambda word: word != word.lower())
    # "5-FU" and "beta-carotene" start a sentence with no capital.
    opens = capital | words.at(first, str.isdigit) | gaps.at(first + 1, "-".__eq__)
    dotted = gaps.at(last, ".".__eq__) & words.at(last, lambda word: len(word) == 1 and word.isalpha())  # "i.p."
    abbreviated = dotted | words.at(last, lambda word: word.lower() in _ABBREVIATIONS and not word.isupper())
    abbreviated |= ~capital & words.at(last, lambda word: word.lower() in _LAST_ABBREVIATIONS)
    full_word = words.at(last, lambda word: len(word) >= _MIN_FULL_WORD or (word.isupper() and len(word) > 1))
    wrapped = words.at(last, _CONNECTIVES.__contains__)
    starts[first] = np.where(ending[first] == _FULL_STOP, ~abbreviated & (opens | full_word), opens & ~wrapped)
    cut: Bools = places(np.cumsum(starts)) % MAX_SENTENCE_WORDS == 0
    return cut


def opening_marks(gap: str) -> int:
    """How many characters of the gap before a sentence belong to it."""
    return len(gap) - len(gap.rstrip("\"'“(["))


def closing_marks(gap: str) -> int:
    """How many characters of the gap after a sentence belong to it."""
    spaced = gap.rstrip("\"'“([") if any(map(str.isspace, gap)) else gap
    return len(spaced.partition("\n")[0].rstrip())


def _ending(gap: str) -> int:
    if _BLOCK.search(gap):
        return _BLOCK_END
    if _STOP.search(gap):
        return _FULL_STOP
    return _LINE_END if "\n" in gap and not gap.startswith((",", "-")) else _NO_END
