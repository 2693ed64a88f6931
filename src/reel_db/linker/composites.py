"""A composite mention's parts: "lung and kidney cancer" is "lung cancer" and "kidney cancer"."""

import re

from reel_db.text.normalise import STOP_WORDS

# More parts, or longer ones, make a sentence and not a mention.
MAX_PARTS = 8
MAX_CHARACTERS = 200

_CONJUNCTION = r",? (?:and/or|and|or|nor|&|as well as|plus) |(?:(?<=[^\W\d_]{2})|(?<=\d)(?=/\d+\b)) ?/ ?(?=\w)"
_IS_COMPOSITE = re.compile(_CONJUNCTION, re.IGNORECASE)
_SEPARATOR = re.compile(_CONJUNCTION + "|, ", re.IGNORECASE)
_LINKING = STOP_WORDS - {"type"}
# The lengths of the prefixes that a hyphen can leave hanging: "hypo- and hyperthyroidism".
_PREFIX_LENGTHS = range(2, 9)


def parts(mention: str) -> list[list[str]]:
    """For each conjunct, the ways to complete it with the words that it may share with the others.

    The likeliest comes first, for use when none is a known name. A mention that is not composite has no parts.
    """
    if len(mention) > MAX_CHARACTERS or mention.isalpha() or not _IS_COMPOSITE.search(mention):
        return []
    conjuncts = [words for piece in _SEPARATOR.split(mention) if (words := piece.split())]
    if not 2 <= len(conjuncts) <= MAX_PARTS:
        return []
    first, last = conjuncts[0], conjuncts[-1]
    return [_completions(words, [] if words is first else first, [] if words is last else last) for words in conjuncts]


def _completions(words: list[str], first: list[str], last: list[str]) -> list[str]:
    """The conjunct, with some of the first one's opening words and some of the last one's closing words."""
    openings = [first[:size] for size in range(max(len(first), 1))]
    closings = [last[size:] for size in range(1, len(last))] + [[]]
    ways = [[*opening, *words, *closing] for opening in openings for closing in closings]
    if last and words[-1].endswith("-"):
        stem = " ".join(words)[:-1]
        ways += [[stem + last[0][size:], *last[1:]] for size in _PREFIX_LENGTHS if size < len(last[0]) - 2]
    likeliest = [*_opening(words, first), *words, *_closing(words, last)]
    return [" ".join(way) for way in [likeliest, *ways]]


def _opening(words: list[str], first: list[str]) -> list[str]:
    """Up to a preposition ("cancer of the lung and kidney"), or up to a letter or number ("hepatitis B and C")."""
    if len(words[0]) <= 3 and not words[0].islower():
        return first[:-1]
    turns = [n for n, word in enumerate(first[:-1], 1) if word in _LINKING]
    return first[: turns[-1]] if turns and _LINKING.isdisjoint(words[1:]) else []


def _closing(words: list[str], last: list[str]) -> list[str]:
    """What the last conjunct has beyond this one's length, unless this one is complete."""
    if words[-1] in last or not _LINKING.isdisjoint(words):
        return []
    return last[len(words) :]
