"""What a surface form may stand for in its document. Each reading is a text to be matched."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np

from reel_db.arrays import run_starts
from reel_db.linker.auto import causes, formulas
from reel_db.linker.auto.weights import Part
from reel_db.linker.method import Surfaces
from reel_db.text import abbreviations
from reel_db.text.known_short_forms import KNOWN_SHORT_FORMS, long_forms

# A longer text in lower case is no short form, and holds none.
MAX_LOWER = 4
# A short form with no definition is tried as at most this many of the document's other mentions.
MAX_GUESSES = 3
# Such a short form has at most this many characters, and a mention that it may stand for at least as many.
GUESSED = 6
# Those mentions are sought among this many with its first letter, so that a book's cost stays linear.
MAX_SEARCHED = 200
# And glosses within this many characters, which hold the longest articles.
MAX_GLOSSED = 200_000

_CLOSE = re.compile(r"[);,]")
_INITIAL = re.compile(r"\b\w")


class Kind(IntEnum):
    OWN = 0  # the text itself
    DEFINED = 1  # with its abbreviations written out
    SHADOWED = 2  # the text itself, where it also has a definition
    SPELLED = 3  # the words that spell it, where they are not the mention that defines it
    BESIDE = 4  # a mention that it shares a bracket's edge with, and does not spell: a brand or code name
    INITIALS = 5  # another mention, whose initials or first letters it is
    LETTERS = 6  # another mention, which has its letters in order
    FORMULA = 7
    PART = 8  # of a composite mention
    CAUSED = 9  # the ontology's name for it as a drug's effect, where the document gives it a cause
    SUSPECTED = 10  # the same, where the document only speaks of side effects
    KNOWN = 11  # with a well-known short form written out as it is mostly meant, or a level in one word
    ALSO_KNOWN = 12  # as it is sometimes meant
    ELEMENT = 13  # of an ion or isotope, which many vocabularies do not tell from it


Reading = tuple[Kind, str]


def read_all(surfaces: Surfaces, parts: Part, caused: Mapping[str, str]) -> list[list[Reading]]:
    """Each surface form's readings, the main one first."""
    starts = np.flatnonzero(run_starts(surfaces.document))
    spans = zip(pairwise([*starts.tolist(), len(surfaces.texts)]), surfaces.document[starts].tolist(), strict=True)
    reader = _Reader(parts, caused)
    return [each for (start, end), n in spans for each in reader.read(surfaces.texts[start:end], surfaces.contexts[n])]


def main_readings(texts: Sequence[str], context: str) -> dict[str, str]:
    """Each of a document's surface forms, with its abbreviations written out."""
    texts = list(dict.fromkeys(texts))
    found = _Reader(Part.ABBREVIATIONS, {}).read(texts, context)
    return {text: readings[0][1] for text, readings in zip(texts, found, strict=True)}


class _Reader:
    def __init__(self, parts: Part, caused: Mapping[str, str]) -> None:
        self._caused = caused if Part.CONTEXT in parts else {}
        self._abbreviations = Part.ABBREVIATIONS in parts
        self._formulas = Part.FORMULAS in parts

    def read(self, texts: Sequence[str], context: str) -> list[list[Reading]]:
        """For one document."""
        found = [[(Kind.OWN, text)] for text in texts]
        if unusual := [(t, r) for t, r in zip(texts, found, strict=True) if len(t) <= MAX_LOWER or not t.islower()]:
            self._add_long_forms(unusual, texts, context)
        for readings in found if self._caused else ():
            main = readings[0][1]
            if effect := causes.as_effect(main, self._caused):
                if causes.is_caused(main, context):
                    readings.append((Kind.CAUSED, effect))
                elif causes.is_about_side_effects(context):
                    readings.append((Kind.SUSPECTED, effect))
        return found

    def _add_long_forms(self, unusual: list[tuple[str, list[Reading]]], texts: Sequence[str], context: str) -> None:
        mentions, suspects = set(texts), "\n".join([text for text, _ in unusual if not _is_phrase(text)])
        defined, others = _definitions(mentions, suspects, context) if self._abbreviations and suspects else ({}, {})
        by_letter: dict[str, list[str]] = {}
        for text, readings in unusual:
            if defined and (long := abbreviations.expand(text, defined)) != text:
                readings[:] = (Kind.DEFINED, long), (Kind.SHADOWED, text)
            elif self._abbreviations and _may_be_short(text):
                by_letter = by_letter or _by_first_letter(texts)
                readings += _guesses(text, by_letter.get(text[0].lower(), [])[:MAX_SEARCHED])
            if text in others:
                readings.append(others[text])
            elif self._abbreviations and len(readings) == 1 and (gloss := _gloss(text, mentions, context)):
                readings.append((Kind.BESIDE, gloss))
            if self._abbreviations and readings[0][0] is Kind.OWN:
                readings += _known(text)
            if self._formulas:
                readings += zip((Kind.FORMULA, Kind.ELEMENT), formulas.names_of(text), strict=False)


def _known(text: str) -> list[Reading]:
    if whole := long_forms(text):
        return [(Kind.ALSO_KNOWN if n else Kind.KNOWN, long) for n, long in enumerate(whole)]
    inner = {short: KNOWN_SHORT_FORMS[short][0] for short in text.split() if short in KNOWN_SHORT_FORMS}
    return [(Kind.KNOWN, abbreviations.expand(text, inner))] if inner else []


def _is_phrase(text: str) -> bool:
    """Ordinary words at the start of a sentence."""
    return len(text) > abbreviations.MAX_SHORT and text[1:].islower()


def _definitions(mentions: set[str], suspects: str, context: str) -> tuple[dict[str, str], dict[str, Reading]]:
    """Each short form's long form, and a second reading for some. A mention just before the bracket is preferred."""
    defined: dict[str, str] = {}
    others: dict[str, Reading] = {}
    for short, long, start in abbreviations.bracketed(context, suspects):
        if short in defined:
            continue
        before = context[max(0, start - abbreviations.MAX_LONG) : start].rstrip()
        mention = _ending(before, mentions) if short in mentions and not before.endswith(short) else ""
        if mention and (long or (abbreviations.is_acronym(short) and len(mention) > len(short))):
            defined[short] = mention
            if long and long.lower() != mention.lower():
                others[short] = (Kind.SPELLED, long)
        elif long:
            defined[short] = long
        elif mention:
            others.setdefault(short, (Kind.BESIDE, mention))
    return defined, others


def _ending(before: str, texts: set[str]) -> str:
    """The longest of the texts with which `before` ends, starting at a word."""
    return next((tail for match in _INITIAL.finditer(before) if (tail := before[match.start() :]) in texts), "")


def _gloss(text: str, texts: set[str], context: str) -> str:
    """The mention that opens a bracket after a short text: "CI-921 (asulacrine)"."""
    start = context.find(f"{text} (", 0, MAX_GLOSSED) if len(text) <= abbreviations.MAX_SHORT else -1
    if start < 0:
        return ""
    after = context[start + len(text) + 2 : start + abbreviations.MAX_LONG]
    return max((head for match in _CLOSE.finditer(after) if (head := after[: match.start()]) in texts), default="")


def _may_be_short(text: str) -> bool:
    short = 0 < len(text) <= 3 or (len(text) <= GUESSED and abbreviations.is_acronym(text))
    return short and text[-1].isalnum()  # an ion is what it says


def _by_first_letter(texts: Sequence[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        if len(text) >= GUESSED:
            groups.setdefault(text[0].lower(), []).append(text)
    return groups


def _guesses(short: str, texts: Sequence[str]) -> list[Reading]:
    letters = "".join(filter(str.isalnum, short.removesuffix("s").lower()))
    spelled = [text for text in texts if abbreviations.spells(short, text) and short not in text.split()]
    close = [t for t in spelled if t.lower().startswith(letters) or letters == "".join(_INITIAL.findall(t.lower()))]
    return [(Kind.INITIALS if close else Kind.LETTERS, text) for text in (close or spelled)[:MAX_GUESSES]]
