"""The abbreviations that a document defines, after Schwartz and Hearst (2003), in either order."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

# "5-HT", "rt-PA" and "HMG-CoA-RI" fit; a longer string is a word or a remark.
MAX_SHORT = 12
# How far before the bracket a long form may start.
MAX_LONG = 160
# The brackets of a batch, which the finder reads and then the linker.
_REMEMBERED = 8192

# What a bracket holds up to its first comma or semicolon: "(DOX; 5 mg/kg)". One inner pair may stand in it.
_BRACKET = re.compile(r"\(\s*+((?:[^();,]{1,120}+|,(?=\S)|\([^()]{1,9}\)){1,20}+)(?:\)|[;,]\s)")
_MAX_INSIDE = 120
_SHORT = re.compile(r"[^\W_][\w\-‐–/+.,'()]*(?: [\w\-+]+)?")
# A bracket that gives a unit or an amount defines nothing: "size (bp)", "dose (5 mg)".
_UNIT = re.compile(
    r"(?:[\d.]+ ?)?(?:[km]?bp|kb|nt|aa|k?Da|[kmµμn]g|[mdµμ][lL]|[cmµμn]m|[mµμn]M|min|ms|mV|mmHg)(?:/\w+)*"
)
_CLAUSE_END = re.compile(r".*(?:[.;:!?]\s|\n\s*\n|\s\((?![^()]*\)))", re.DOTALL)
_PIECE = re.compile(r"[^\W_]+")


class Definition(NamedTuple):
    short: str
    long: str
    start: int  # of the opening bracket


def definitions(text: str) -> dict[str, str]:
    """Each short form's long form. A document has one sense for each: the first that it gives."""
    found: dict[str, str] = {}
    for short, long, _ in bracketed(text):
        if long:
            found.setdefault(short, long)
    return found


def bracketed(text: str, wanted: Container[str] | None = None) -> Iterator[Definition]:
    """Every short form in or before a bracket. Its long form is empty if no words nearby spell it.

    With `wanted`, only the short forms that are in it, less any plural s, are worked out.
    """
    for match in _BRACKET.finditer(text.replace("[", "(").replace("]", ")")):
        inside, start = text[match.start(1) : match.end(1)].rstrip(), match.start()
        if not 2 <= len(inside) <= _MAX_INSIDE:
            continue
        before = text[max(0, start - MAX_LONG) : start].rstrip()
        last = "".join(before.rsplit(maxsplit=1)[-1:])
        if wanted is not None and inside.removesuffix("s") not in wanted and last.removesuffix("s") not in wanted:
            continue
        if found := _defined(inside, before, last):
            yield Definition(*found, start)


@lru_cache(_REMEMBERED)
def _defined(inside: str, before: str, last: str) -> tuple[str, str] | None:
    short = is_short_form(inside)
    long = _long_form(inside, before) if short else ""
    if not long and len(last) < len(inside) and is_acronym(last) and _long_form(last, inside):
        return last, " ".join(inside.split())
    return (inside, long) if short else None


def is_short_form(text: str) -> bool:
    lettered = 2 <= len(text) <= MAX_SHORT and text.lower() != text.upper()
    return lettered and _SHORT.fullmatch(text) is not None and not _UNIT.fullmatch(text)


def is_acronym(text: str) -> bool:
    """A short form with a capital after its first letter, which no ordinary word has."""
    return text[1:] != text[1:].lower() and is_short_form(text)


def spells(short: str, long: str) -> bool:
    """Whether the short form's letters stand in order in the long form, from its first."""
    return len(long) > len(short) and _start(short, long.lower()) >= 0 and short[:1].lower() == long[0].lower()


def expand(mention: str, defined: Mapping[str, str]) -> str:
    """The mention with its short forms written out, and without any that only repeats it: "heart failure (HF)"."""
    if long := _look_up(mention, defined):
        mention, defined = long, {short: other for short, other in defined.items() if other != long}
    for short in dict.fromkeys([*mention.split(), *_PIECE.findall(mention)]):
        if (long := _look_up(short, defined)) and (short.lower() != short or len(short) <= 3):
            if long.lower() in mention.lower():
                mention = mention.replace(f"({short})", "")
            else:
                mention = re.sub(rf"(?<!\w){re.escape(short)}(?!\w)", long.replace("\\", r"\\"), mention)
    return mention


def _look_up(short: str, defined: Mapping[str, str]) -> str | None:
    """A short form defined in the plural serves in the singular, and conversely."""
    return defined.get(short) or defined.get(short[:-1] if short[-1:] == "s" else short + "s")


def _long_form(short: str, before: str) -> str:
    """The fewest last words that spell the short form."""
    most = min(len(short) + 5, 2 * len(short))  # words; the paper's bound
    if len(words := before.rsplit(maxsplit=most)) > most:
        before = before[len(words[0]) :]
    if clause := _CLAUSE_END.match(before):
        before = before[clause.end() :]
    window = " ".join(before.split())
    lowered = window.lower()
    start = _start(short, lowered) if len(lowered) == len(window) else -1
    if start < 0:
        return _shuffled_initials(short, window)
    long = window[window.rfind(" ", 0, start) + 1 :]
    return long if len(long) > len(short) and short not in long.split() else ""


def _start(short: str, lowered: str) -> int:
    """Where the last match of the short form's letters starts, its first at the start of a word; or -1."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    if not letters:
        return -1
    position = len(lowered)
    for letter in reversed(letters):
        position = lowered.rfind(letter, 0, position)
        if position < 0:
            return -1
    while position > 0 and lowered[position - 1].isalnum():
        position = lowered.rfind(letters[0], 0, position)
    return position


def _shuffled_initials(short: str, window: str) -> str:
    """The last words, if their initials are the short form in another order: "myotonic dystrophy (DM)"."""
    last = window.split()[-len(short) :]
    return " ".join(last) if short.isupper() and sorted(word[0].upper() for word in last) == sorted(short) else ""
