"""What a surface form may stand for in its document. Each reading is a text to be matched."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from reel_db.linker import abbreviations
from reel_db.linker.auto import formulas
from reel_db.linker.auto.weights import Part

# A short form with no definition is tried as at most this many of the document's other mentions.
MAX_GUESSES = 3
_MAX_GUESSED = 6  # characters

_INITIAL = re.compile(r"(?<![^\W_])[^\W_]")


class Kind(IntEnum):
    OWN = 0  # the text itself
    DEFINED = 1  # with its abbreviations written out
    SHADOWED = 2  # the text itself, where it also has a definition
    SPELLED = 3  # the words that spell it, where they are not the mention that defines it
    BESIDE = 4  # the mention that it follows in brackets, without spelling it: a brand name, say
    INITIALS = 5  # another mention, whose initials or first letters it is
    LETTERS = 6  # another mention, which has its letters in order
    FORMULA = 7
    PART = 8  # of a composite mention


class Reading(NamedTuple):
    kind: Kind
    text: str


def read(texts: Sequence[str], context: str, parts: Part) -> dict[int, list[Reading]]:
    """The readings of those surface forms of a document that have more than their own, the main one first."""
    shortened = Part.ABBREVIATIONS in parts
    defined, others = _definitions(texts, context) if shortened and context else ({}, {})
    found, by_letter = {}, None
    for n, text in enumerate(texts):
        if len(text) > _MAX_GUESSED and text.islower() and text not in defined and text not in others:
            continue
        readings = [Reading(Kind.OWN, text)]
        if defined and (long := abbreviations.expand(text, defined)) != text:
            readings = [Reading(Kind.DEFINED, long), Reading(Kind.SHADOWED, text)]
        elif shortened and _may_be_short(text):
            by_letter = by_letter or _by_first_letter(texts)
            readings += islice(_guesses(text, by_letter.get(text[0].lower(), ())), MAX_GUESSES)
        if text in others:
            readings.append(others[text])
        if Part.FORMULAS in parts and (name := formulas.name_of(text)):
            readings.append(Reading(Kind.FORMULA, name))
        if len(readings) > 1:
            found[n] = readings
    return found


def main_readings(texts: Sequence[str], context: str) -> dict[str, str]:
    """Each of a document's surface forms, with its abbreviations written out."""
    texts = list(dict.fromkeys(texts))
    found = read(texts, context, Part.ABBREVIATIONS)
    return {text: found[n][0].text if n in found else text for n, text in enumerate(texts)}


def _definitions(texts: Sequence[str], context: str) -> tuple[dict[str, str], dict[str, Reading]]:
    """Each short form's long form, and a second reading for some. A mention just before the bracket is preferred."""
    defined: dict[str, str] = {}
    others: dict[str, Reading] = {}
    own, mentioned = set(texts), "\n".join(texts)
    for short, long, start in abbreviations.bracketed(context, mentioned):
        if short in defined:
            continue
        mention = _ending(context[max(0, start - abbreviations.MAX_LONG) : start].rstrip(), own) if short in own else ""
        if mention and mention != short and (long or (abbreviations.is_acronym(short) and _resembles(short, mention))):
            defined[short] = mention
            if long and long.lower() != mention.lower():
                others[short] = Reading(Kind.SPELLED, long)
        elif long:
            defined[short] = long
        elif mention:
            others.setdefault(short, Reading(Kind.BESIDE, mention))
    return defined, others


def _ending(before: str, texts: set[str]) -> str:
    """The longest of the texts with which `before` ends, starting at a word."""
    return next((tail for match in _INITIAL.finditer(before) if (tail := before[match.start() :]) in texts), "")


def _resembles(short: str, mention: str) -> bool:
    """Whether a longer mention has most of the short form's letters, in any order."""
    letters = set(filter(str.isalpha, short.lower()))
    return len(mention) > len(short) and 2 * len(letters.intersection(mention.lower())) > len(letters)


def _may_be_short(text: str) -> bool:
    return 0 < len(text) <= 3 or (len(text) <= _MAX_GUESSED and abbreviations.is_acronym(text))


def _by_first_letter(texts: Sequence[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        if len(text) > _MAX_GUESSED - 1:
            groups.setdefault(text[0].lower(), []).append(text)
    return groups


def _guesses(short: str, texts: Sequence[str]) -> Iterator[Reading]:
    letters = "".join(filter(str.isalnum, short.removesuffix("s").lower()))
    spelled = [text for text in texts if abbreviations.spells(short, text) and short not in text.split()]
    close = [
        text for text in spelled if letters in ("".join(_INITIAL.findall(text)).lower(), text[: len(letters)].lower())
    ]
    return (Reading(Kind.INITIALS if close else Kind.LETTERS, text) for text in close or spelled)
