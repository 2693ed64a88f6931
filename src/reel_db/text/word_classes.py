"""Sentences as strings of codes, one for each word, phrase or punctuation mark, on which scopes are found."""

import re
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Bools, Ints
from reel_db.text.normalise import plain
from reel_db.text.spelling import MINUS
from reel_db.text.tokens import Spans, Text, places_in

# The codes that word_classes.txt does not list: a mention's word, any other word, and a participle after a hyphen.
MENTION, WORD, ATTACHED = "mwc"
PASSED_OVER, STOP, AFFIRMING = "_.+"
CUES = "NOEnBGZULlQIFKR"

_CLASS = re.compile(r"^([^#\s]+) = .*\n((?:.+\n)+)", re.MULTILINE)
# The marks that matter, and their codes. Of several in one gap, a bracket is kept, and the first of the others.
_MARKS = ((re.compile(r"[;•*]|\.\s|—|--"), "."), (re.compile(r"[:=]|\s-\s"), ":"), (re.compile(","), ","))
_MORE_MARKS = {"/": "|", "&": "&"}
# The classes whose words are seldom met, unlike "were" and "evidence".
_RARER = WORD + CUES + "eV"
_GAP_CODES = 2
_PARTICIPLE = re.compile(r"...(?<!e)ed$")
_NO_ADVERB = ("aly", "yly", "ily", "ply", "bly")  # anomaly, syndactyly, family


class _Phrases(NamedTuple):
    numbers: dict[str, int]  # of the words, from 1
    keys: Ints  # in order: each phrase's word numbers, as the digits of one number
    codes: Ints
    longest: int


class Coded(NamedTuple):
    codes: str
    places: Ints  # of each word's code


def word_lists(path: Path) -> dict[str, str]:
    """The lines under each heading "name = what it is" of a file."""
    return dict(_CLASS.findall(path.read_text("utf-8")))


@cache
def cue_signs() -> frozenset[tuple[str, ...]]:
    """Each cue of one word, and the two neighbours in each longer one that are likely its rarest."""
    cues = (tuple(phrase.split()) for phrase, code in _listed().items() if code in CUES)
    return frozenset(max(pairwise(cue), key=lambda pair: max(map(_rarity, pair)), default=cue) for cue in cues)


def may_be_cue(word: str) -> bool:
    """Every cue has a word for which this is true."""
    return plain(word).lower() in _cue_words()


def cue_places(text: Text) -> Bools:
    """True for some word of every cue, and for few others."""
    numbers = text.words.each(_number, int)
    places: Bools = _cue_pairs()[numbers, np.roll(numbers, -1)]
    return places


def coded(text: Text, words: Ints, in_mention: Bools) -> Coded:
    """`words` are whole sentences of the text. A mention's words are never cues: "migraine without aura"."""
    gaps = text.gaps.at(words, _gap_codes, np.dtype(f"S{_GAP_CODES}")).view(np.uint8).reshape(-1, _GAP_CODES)
    gaps[(text.lengths[words - 1] == 1) & text.gaps.at(words, ". ".__eq__)] = 0  # "E. coli"
    starts = text.sentence_starts[words]
    codes = _word_codes(text, words, in_mention, apart=starts | (gaps[:, 0] > 0) & (gaps[:, 0] != ord("|")))
    gaps[(codes == 0) | in_mention & np.roll(in_mention, 1) & np.isin(gaps[:, 0], list(b"|:"))] = 0
    gaps[starts[:, None] & (gaps != ord("?"))] = 0
    gaps[codes == ord("I"), -1] = ord(STOP)
    codes[codes == ord(PASSED_OVER)] = 0
    # A mention's own adjective still ends a denied list: "no effusion, mild cardiomegaly".
    items = np.flatnonzero((gaps[:, 0] == ord(",")) | (np.roll(codes, 1) == ord("&")))
    affirming = in_mention[items] & (text.words.at(words[items], _code, int) == ord(AFFIRMING))
    gaps[items[affirming | _are_listed(text, words[items], "opening")], -1] = ord(AFFIRMING)
    kept = np.flatnonzero(codes)
    relatives = np.flatnonzero(codes[kept[:-1]] == ord("R"))
    codes[kept[relatives[_are_listed(text, words[kept[relatives + 1]], "witnessing")]]] = ord("h")
    slots = np.column_stack([starts * np.uint8(ord(STOP)), gaps, codes]).ravel()
    places = np.cumsum(slots > 0)[_GAP_CODES + 1 :: _GAP_CODES + 2] - 1
    return Coded(slots[slots > 0].tobytes().decode() + STOP, places)


def _word_codes(text: Text, words: Ints, in_mention: Bools, apart: Bools) -> NDArray[np.uint8]:
    """A phrase's code stands at its first word, and 0 at its others."""
    phrases = _phrases()
    numbers = np.where(in_mention, 0, text.words.at(words, _number, int))
    codes = np.where(in_mention, ord(MENTION), text.words.at(words, _code, np.uint8)).astype(np.uint8)
    follows = np.append(np.where(apart, 0, numbers), 0)
    first = np.flatnonzero(numbers)
    keys, found, found_codes = numbers[first], [], []
    for extra in range(1, phrases.longest):
        going = follows[first + extra] > 0
        first = first[going]
        keys = keys[going] * (len(phrases.numbers) + 1) + follows[first + extra]
        place = places_in(phrases.keys, keys)
        found.append(Spans(first, first + extra).take(place >= 0))
        found_codes.append(phrases.codes[place[place >= 0]])
    spans = Spans.join(found)
    rows = spans.disjoint(np.lexsort((-spans.sizes, spans.first)))
    spans = spans.take(rows)
    codes[spans.highest(np.ones_like(rows), len(words)) > 0] = 0
    codes[spans.first] = np.concatenate(found_codes)[rows]

    hyphenated = text.gaps.at(words, "-".__eq__) & ~in_mention & (codes > 0)
    codes[hyphenated & (codes == ord("G"))] = ord("Z")
    codes[hyphenated & (codes != ord("Z")) & text.words.at(words, _is_attachable)] = ord(ATTACHED)
    for cue, is_false in _FALSE_CUES:
        rows = np.flatnonzero((codes == ord(cue)) & np.append(codes[1:] > 0, True))  # no phrase's first word
        codes[rows[is_false(text, words[rows])]] = ord(WORD)
    return codes


def _are_listed(text: Text, words: Ints, name: str) -> Bools:
    listed = set(_lists()[name].replace(",", " ").split())
    found: Bools = text.words.at(words, lambda word: word.lower() in listed)
    return found


def _is_other_no(text: Text, words: Ints) -> Bools:
    """Among words in lower case "NO" is nitric oxide, and in "Red No 40" it is a number."""
    other: Bools = text.words.at(words, "NO".__eq__) & ~text.words.at(words + 1, str.isupper)
    other |= text.words.at(words + 1, lambda word: word.isdigit() and len(word) > 1)
    return other


def _is_other_fh(text: Text, words: Ints) -> Bools:
    """Unless it is a heading, "FH" is a disease."""
    other: Bools = text.words.at(words, "FH".__eq__) & ~text.gaps.at(words + 1, lambda gap: gap.startswith(":"))
    return other


def _is_other_minus(text: Text, words: Ints) -> Bools:
    """A minus sign is a cue only as in "fever (-)", and not as in "Cl-" or "(-)-nicotine"."""
    closed = text.gaps.at(words + 1, lambda gap: gap.startswith(")") and not gap.startswith(")-"))
    other: Bools = text.words.at(words, MINUS.__eq__) & ~(text.gaps.at(words, " (".__eq__) & closed)
    return other


_FALSE_CUES = (("O", _is_other_no), ("F", _is_other_fh), ("G", _is_other_minus))


def _is_attachable(word: str) -> bool:
    return bool(_PARTICIPLE.search(word.lower())) or word.lower() in ("dependent", "resistant", "sensitive", "like")


def _number(word: str) -> int:
    return _phrases().numbers.get(plain(word).lower(), 0)


def _code(word: str) -> int:
    word = plain(word).lower()
    if word in _listed():
        return ord(_listed()[word])
    if word.endswith("ly") and not word.endswith(_NO_ADVERB):
        return ord(PASSED_OVER)
    return ord("d" if _PARTICIPLE.search(word) else WORD)


def _gap_codes(gap: str) -> bytes:
    mark = next((code for pattern, code in _MARKS if pattern.search(gap)), "") or _MORE_MARKS.get(gap.strip(), "")
    mark += "?" * gap.endswith("?")  # "?gout"
    closing, opening = ")" * (")" in gap or "]" in gap), "(" * ("(" in gap or "[" in gap)
    return (closing + mark + opening)[:_GAP_CODES].encode()


@cache
def _lists() -> dict[str, str]:
    return word_lists(Path(__file__).with_suffix(".txt"))


@cache
def _listed() -> dict[str, str]:
    """Each word's or phrase's code."""
    return {
        " ".join(words): code
        for code, listed in _lists().items()
        if len(code) == 1
        for phrase in listed.split(",")
        for words in product(*(choices.split("/") for choices in phrase.split()))
    }


@cache
def _phrases() -> _Phrases:
    listed = {tuple(phrase.split()): code for phrase, code in _listed().items()}
    numbers = {word: n for n, word in enumerate(sorted({word for phrase in listed for word in phrase}), 1)}
    keyed = sorted(
        (sum(numbers[word] * (len(numbers) + 1) ** n for n, word in enumerate(reversed(phrase))), ord(code))
        for phrase, code in listed.items()
    )
    keys, codes = np.array(keyed).T
    return _Phrases(numbers, keys, codes, max(map(len, listed)))


def _rarity(word: str) -> tuple[bool, int]:
    return _listed().get(word, WORD) in _RARER, len(word)


@cache
def _cue_words() -> frozenset[str]:
    return frozenset(max(sign, key=_rarity) for sign in cue_signs())


@cache
def _cue_pairs() -> Bools:
    """By the numbers of a word and of the next."""
    numbers = _phrases().numbers
    pairs = np.zeros((len(numbers) + 1, len(numbers) + 1), bool)
    for sign in cue_signs():
        pairs[tuple(numbers[word] for word in sign)] = True
    return pairs
