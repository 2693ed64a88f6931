"""The few sentences in which a mention may have a status. Finding them takes a fraction of the time to tokenise."""

import re
from collections.abc import Sequence
from functools import cache
from string import ascii_letters

import numpy as np

from reel_db.arrays import Bools, Ints, distinct
from reel_db.text.sentences import sure_starts
from reel_db.text.tokens import BASE, Keys, chained
from reel_db.text.word_classes import cue_signs

_LETTERS = bytes(ord(chr(code).lower()) if chr(code) in ascii_letters else 0 for code in range(256))
# A word is known by a hash of this many bits of its first eight letters. A clash only costs time.
_BITS, _KEPT_LETTERS = 20, 8
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEPT_LETTERS + 1)], np.uint64)
# Where a cue may stand that only the tokeniser sees: "?gout", "HIV-", "HIV -ve", "non-reactive", "nega-\ntive".
_MARKS = [re.compile(mark) for mark in (r"\?\w", r"-(?:\W|ve\b|reactive|REACTIVE)", "[\u00ad‐‑‒–−⁻](?![0-9])")]


def cued_passages(texts: Sequence[str], ranges: Ints) -> tuple[list[str], Ints, Ints]:
    """The passages that have a mention and may have a cue, which mentions they have, and those mentions' ranges.

    A passage is one or more whole sentences. A range is a row of a text's or a passage's number, a start and an end.
    """
    joined = "\0".join(texts) + "\0"
    origins = np.cumsum([0, *(len(text) + 1 for text in texts)])
    start, end = (origins[ranges[:, 0]] + ranges[:, column] for column in (1, 2))
    bounds = distinct(np.concatenate([origins, np.array(sure_starts(joined), int)]))
    marks = [match.start() for mark in (_MARKS[:-1] if joined.isascii() else _MARKS) for match in mark.finditer(joined)]
    cues = np.concatenate([_cue_starts(joined), np.array(marks, int)])
    passage = np.searchsorted(bounds, start, "right") - 1
    rows = np.flatnonzero(np.isin(passage, np.searchsorted(bounds, cues, "right") - 1, kind="table"))
    used, number = np.unique(passage[rows], return_inverse=True)
    passages = [joined[a:b] for a, b in zip(bounds[used].tolist(), bounds[used + 1].tolist(), strict=True)]
    origin, limit = bounds[passage[rows]], bounds[passage[rows] + 1]
    return passages, rows, np.column_stack([number, start[rows] - origin, np.minimum(end[rows], limit) - origin])


def _cue_starts(text: str) -> Ints:
    """A cue of several words is sought by two of them."""
    starts, keys = _keys(text)
    slots = _cue_slots()
    return starts[slots[_slots(keys)] | slots[_slots(chained(keys, np.roll(keys, -1)))]]


def _keys(text: str) -> tuple[Ints, Keys]:
    """Where each run of ASCII letters starts, and its first letters in lower case as a number."""
    letters = b"\0" + text.encode("ascii", "replace").translate(_LETTERS) + bytes(_KEPT_LETTERS)
    is_letter = np.frombuffer(letters, np.uint8) > 0
    starts, ends = np.flatnonzero(is_letter[1:] != is_letter[:-1]).reshape(-1, 2).T
    eights: Keys = np.ndarray(len(letters) - _KEPT_LETTERS, "<u8", letters, 1, (1,))
    return starts, eights[starts] & _MASKS[np.minimum(ends - starts, _KEPT_LETTERS)]


def _slots(keys: Keys) -> Ints:
    return (keys * np.uint64(BASE) >> np.uint64(64 - _BITS)).view(np.int64)


@cache
def _cue_slots() -> Bools:
    cues = sorted(cue_signs())
    words = _keys(" ".join(cue[0] for cue in cues if len(cue) == 1))[1]
    pairs = _keys(" ".join(word for cue in cues if len(cue) > 1 for word in cue))[1]
    slots = np.zeros(1 << _BITS, bool)
    slots[_slots(np.append(words, chained(pairs[::2], pairs[1::2])))] = True
    return slots
