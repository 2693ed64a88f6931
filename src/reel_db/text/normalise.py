"""Spellings of one name, made equal.

Lost: accents, Greek script, dashes, possessives, plurals, British spelling, Roman numerals, superscripts,
trademark signs.
Kept: digits, single letters (D- and L-, hepatitis B), signs and charges, and every prefix (hypo-, hyper-).
`fold` also keeps case, which tells CO from Co.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from reel_db.text.spelling import EDGE, INVISIBLE, NEGATIVE, POSITIVE, split_words

# Part of the name of every cached array that holds words. Raise it whenever the tokeniser or the normal form changes.
TEXT_VERSION = 2
# Words that a name can lose or gain with its word order: "cancer of the lung".
STOP_WORDS = frozenset({"of", "the", "in", "to", "and", "or", "with", "for", "on", "by", "from", "type"})
# Stands after each text's tokens in `tokenise`.
END = "\n"

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau"
_GREEK_NAMES = [*_GREEK.split(), "upsilon", "phi", "chi", "psi", "omega"]
_CHARACTERS = str.maketrans(
    {chr(first + n): f" {name} " for first in (ord("α"), ord("Α")) for n, name in enumerate(_GREEK_NAMES)}
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’′ʹʼ", "'")
    | dict.fromkeys(INVISIBLE, "")
    | {POSITIVE: "positive", NEGATIVE: "negative"}
    | {"±": "+-", "æ": "ae", "œ": "oe", "ø": "o", "Æ": "AE", "Œ": "OE", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i"}
)
_TRADEMARKS = re.compile("[®™℠©]")

_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "vi": 6, "vii": 7, "viii": 8, "ix": 9, "xi": 11, "xii": 12, "xiii": 13}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_IRREGULAR = (
    {numeral: str(value) for numeral, value in _ROMAN.items()}
    | {word: str(value) for value, word in enumerate(_ORDINALS, 1)}
    | {"children": "child", "women": "woman", "men": "man", "mice": "mouse", "feet": "foot", "teeth": "tooth"}
    | {"leaves": "leaf", "calves": "calf", "geese": "goose", "lice": "louse", "alfa": "alpha"}
)
_PLURALS = (
    *[(ending, ending) for ending in ("ss", "us", "is")],
    ("ies", "y"),
    *[(f"{ending}es", ending) for ending in ("ss", "x", "tch", "sh", "ato", "ito", "rus", "tus", "nus")],
    ("oses", "osis"),
    ("s", ""),
)
_BRITISH = re.compile(
    r"(?:a|o?o)e(?<!hypoe)(?=..)|(?<=...)our|sulph|leuc(?=[oae])|(?<=...)is(?=ation|ed$|ing$)|(?<=..[bt])re$|ae$"
)
_AMERICAN = {"ae": "e", "oe": "e", "ooe": "e", "our": "or", "sulph": "sulf", "leuc": "leuk", "is": "iz", "re": "er"}
# Shorter words are symbols and acronyms, whose every letter counts.
_MIN_INFLECTED = 4
# These make up all but a few in a hundred of PubMed's running words, and take some 20 MB.
_REMEMBERED_WORDS = 100_000


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def fold(text: str) -> str:
    """The text in plain characters, with its case."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKD", _TRADEMARKS.sub("", text)).translate(_CHARACTERS)


def lines(texts: Sequence[str]) -> str:
    """The folded texts as one string, with `END` after each. A pattern runs far faster over it than over each."""
    return "".join([fold(text).replace(END, " ").strip() + END for text in texts])


def plain(word: str) -> str:
    """One of the tokeniser's words in plain characters, with its case."""
    return word if word.isascii() else fold(word).replace(" ", "") or word


def tokenise(texts: Sequence[str]) -> list[str]:
    """The words of all the texts in plain lower case, with `END` after each text's."""
    found = split_words(texts)
    tokens = {word: plain(word).casefold() for word in set(found)} | {EDGE: END}
    return list(map(tokens.__getitem__, found))


def stem(token: str) -> str:
    """A token's singular, in American spelling and Arabic numerals."""
    if token in _IRREGULAR:
        return _IRREGULAR[token]
    if len(token) < _MIN_INFLECTED:
        return token
    if token[-1] == "s":
        plural, singular = next(pair for pair in _PLURALS if token.endswith(pair[0]))
        token = token.removesuffix(plural) + singular
    return _BRITISH.sub(_respell, token)


@lru_cache(_REMEMBERED_WORDS)
def normal(word: str) -> str:
    """The normal form of one of the tokeniser's words."""
    return stem(plain(word).casefold())


def normal_forms(texts: Sequence[str]) -> list[list[str]]:
    """The words of each text in normal form, with its stop words."""
    forms: list[list[str]] = [[]]
    for word in split_words(texts):
        if word == EDGE:
            forms.append([])
        else:
            forms[-1].append(normal(word))
    return forms[:-1]


def words(text: str) -> list[str]:
    """The text's normal form."""
    return normal_forms([text])[0]


def _respell(match: re.Match[str]) -> str:
    latin_plural = match[0] == "ae" and match.end() == len(match.string)
    return "a" if latin_plural else _AMERICAN[match[0]]
