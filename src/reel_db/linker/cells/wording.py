"""The words that people type around a name, and that say nothing of which concept it is."""

import re
from collections.abc import Iterator
from pathlib import Path

from reel_db.linker.cells.identifiers import may_be_id
from reel_db.linker.cells.pieces import CellRewrite, Piece
from reel_db.linker.composites import MAX_CHARACTERS
from reel_db.text.abbreviations import is_acronym, spells
from reel_db.text.known_short_forms import long_forms
from reel_db.text.placeholders import names_nothing
from reel_db.text.word_classes import word_lists

_LEVEL = r"(?:[0-5]|i{1,3}|iv|v)[a-c]?\d?"
_LISTED = {
    name: rf"(?<![\w-])(?i:{'|'.join(listed.splitlines()).replace(' ; ', '|')})(?![\w-])".replace("LEVEL", _LEVEL)
    for name, listed in word_lists(Path(__file__).with_suffix(".txt")).items()
}
# A code beside a name.
_CODE = r"(?<![\w.:])(?:[A-Z]\d\d\.\d\w*|[CD]\d{6,9}\b)|(?<= )[(\[](?:[A-Z]\d\d|[A-Za-z]\w+:[A-Z]?\d[\w.]*)[)\]]"
_FILLER = re.compile(rf"{_LISTED['filler']}|{_CODE}|[:=] ?(?i:yes|y|true|present|1)$")
_STAGE = re.compile(_LISTED["stage"])
_NUMBER = r"(?:\d{1,7}(?:[.,]\d{1,3})?|\.\d{1,3})"
_AMOUNT = r"(?:mg|mcg|[µμun]g|gm?|(?:micro|milli)?grams?|ml|iu|units?|u|[mµμun]mol|meq|(?-i:[mµμun]M)|ppm)(?![^\W\d])|%"
_PER = rf" ?(?:/|per ) ?{_NUMBER}? ?(?:kg|mg|g|[md]?l|m2|m²|h|hr|hour|min|d|day|week|dose|actuation|puff)\b"
_DOSE = re.compile(
    rf"(?:(?<![\w.,-])|(?<=[a-z]{{5}}))(?:\d ?x ?)?{_NUMBER}(?: ?[-/] ?{_NUMBER})? ?(?:{_AMOUNT})(?:{_PER})*",
    re.IGNORECASE,
)
_DOSING = re.compile(_LISTED["dosing"])
_STRENGTH = re.compile(r"(?<=[^\W\d]) \d{2,4}(?:\.\d+)?(?:/\d+(?:\.\d+)?)?$")
_JOINING = re.compile(r"[,+/&]|\b(?:and|or|with|plus|in)\b")
_NUMBERED = re.compile(r"(?:^|\s)\d\d?[.)] ")
# Outside brackets, which hold the semicolon of t(9;22).
_SEPARATOR = re.compile(r"(?:[;|•]|\s\+\s|(?<=[A-Za-z]{2})\+(?=[A-Za-z]\w[A-Za-z]))(?![^()\[\]]{0,80}[)\]])")
_LEFT_OVER = re.compile(r"\([\s,;:/-]*\)|\[[\s,;:/-]*\]|(?<=[,;])\s*,")
_SHORTHANDS = [
    (re.compile(pattern, re.IGNORECASE), full)
    for pattern, full in [
        (r"\bw/o(?=\s)", "without"),
        (r"(?<= )(?:other than|excluding|except(?: for)?)(?= )", "without"),
        (r"^(susp|prob|poss|neg)\.", r"\1"),
        (r"\bf/h\b|^fh(?= \w)", "family history"),
        (r"\bckd[ -]?g?([1-5][ab]?)\b", r"CKD stage \1"),
        (r"^(mesh|o?mim|doid|chebi|hp|umls|cas|icd-?(?:9|10))[ #]*([a-z]?\d[\d.-]+)$", r"\1:\2"),
        (r"(?-i:(?<=[a-z]{4})TM\b)", ""),
        (r"\bw/(?=\s)", "with"),
        (r"(?:=|= )0$|[:=] ?false$", ": no"),
        (r" \([-−]\)(?=$|[,;])", " negative"),
    ]
]
_GLOSSED = re.compile(r"([^()]+) \(([^()]+)\)")
_WORD = re.compile(r"[^\s,;:()/]+")

# Whatever the lists match has a word of up to three letters, or a word with one of these in it.
FRAGMENTS = frozenset(re.findall("[a-z]{4,}", " ".join(_LISTED.values())))


def tidied(text: str) -> str:
    """Without the punctuation that is left where words were taken out."""
    return (
        " ".join(_LEFT_OVER.sub(" ", text).split())
        .replace(" ,", ",")
        .replace(", / ", ", ")
        .strip(" ,;:/")
        .removesuffix(" -")
        .lstrip("-. ")
    )


def nothing(text: str) -> Iterator[CellRewrite]:
    """ "Healthy control" names no condition."""
    if names_nothing(text):
        yield CellRewrite([])


def separated(text: str) -> Iterator[CellRewrite]:
    if len(parts := _SEPARATOR.split(text)) > 1:
        pieces = [Piece(part.strip()) for part in parts]
        yield CellRewrite(pieces, tuple(piece.text for piece in pieces), firm=True)  # "ataxia; telangiectasia"
        yield CellRewrite(pieces)
    elif _NUMBERED.match(text):
        yield CellRewrite([Piece(tidied(part)) for part in _NUMBERED.split(text)[1:]])
    elif len(parts := text.replace(",", " ").split()) > 1:
        if all(map(may_be_id, parts)):
            yield CellRewrite(list(map(Piece, parts)))
        elif any(map(long_forms, parts)):  # "asthma COPD"
            yield CellRewrite(list(map(Piece, parts)), tuple(part for part in parts if not long_forms(part)))


def without_shorthand(text: str) -> Iterator[CellRewrite]:
    return (CellRewrite([Piece(pattern.sub(full, text))]) for pattern, full in _SHORTHANDS if pattern.search(text))


def without_filler(text: str) -> Iterator[CellRewrite]:
    if rest := _without(_FILLER, text):
        yield CellRewrite([Piece(rest)])


def without_stage(text: str) -> Iterator[CellRewrite]:
    if rest := _without(_STAGE, text):
        yield CellRewrite([Piece(rest, narrower=True)])


def without_dosing(text: str) -> Iterator[CellRewrite]:
    """With no dose, a route or a form counts as one only beside a chemical's name: "oral cancer", "sour cream"."""
    if rest := _without(_DOSE, text):
        name, *after = _DOSE.split(text)
        rest = _without(_DOSE, text, ",") if len(after) > 1 else rest  # each dose ends an item of a list
        rest = _without(_DOSING, rest) or rest
        yield CellRewrite([Piece(rest)], (rest,))
        if len(after) == 1 and not _JOINING.search(_DOSING.sub("", after[0])):  # instructions that no list has
            yield CellRewrite([Piece(tidied(name))], (tidied(name),), chemical=True)
        yield CellRewrite([Piece(rest)])
    elif rest := _without(_STRENGTH, _without(_DOSING, text) or text) or _without(_DOSING, text):
        yield CellRewrite([Piece(rest)], tuple(rest.split("/")), chemical=True)


def without_short_form(text: str) -> Iterator[CellRewrite]:
    """One that only repeats the name: "heart failure (HF)"."""
    if (match := _GLOSSED.fullmatch(text)) and is_acronym(match[2]) and spells(match[2], match[1]):
        yield CellRewrite([Piece(match[1])], (match[1],))


def as_a_name(text: str) -> Iterator[CellRewrite]:
    """With a well-known short form among its words written out, where that makes a name: "DM type 2"."""
    return (CellRewrite([Piece(full)], (full,), firm=True) for full, _ in _written_out(text))


def written_out(text: str) -> Iterator[CellRewrite]:
    """The same where it makes no name, if the short form has only one sense: "metastatic NSCLC"."""
    return (CellRewrite([Piece(full)]) for full, senses in _written_out(text) if senses == 1)


def _written_out(text: str) -> Iterator[tuple[str, int]]:
    for word in _WORD.finditer(text) if " " in text and len(text) <= MAX_CHARACTERS else ():
        # In a text of capitals, a short word is as likely an ordinary one: "ALL SITES".
        senses = long_forms(word[0]) if not (text.isupper() and word[0] in ("ALL", "AS", "TEN", "CAP", "HIT")) else ()
        for long in senses:
            before, after = text[: word.start()], text[word.end() :]
            repeats = before.endswith("(") and after.startswith(")")  # "heart attack (MI)"
            if not repeats:
                yield before + long + after, len(senses)


def _without(pattern: re.Pattern[str], text: str, in_place: str = " ") -> str:
    """The text less the pattern's matches. It is empty where there is none, or no letter would be left."""
    rest, count = pattern.subn(in_place, text)
    return tidied(rest) if count and any(map(str.isalpha, rest)) else ""
