"""Spellings of one name, made equal.

Lost: accents, Greek script, dashes, possessives, plurals, British spelling, Roman numerals, superscripts.
Kept: digits, single letters (D- and L-, hepatitis B), signs and charges, and every prefix (hypo-, hyper-).
`fold` also keeps case, which tells CO from Co.
"""

import re
import unicodedata
from collections.abc import Sequence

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
    # Accents once they are split off, the soft hyphen, and characters of no width.
    | dict.fromkeys([*map(chr, range(0x300, 0x370)), *"\u00ad\u200b\u200c\u200d\u2060\ufeff"], "")
    | {"±": "+-", "æ": "ae", "œ": "oe", "ø": "o", "Æ": "AE", "Œ": "OE", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i"}
)
# A German sharp s that ends no syllable was typed for a beta.
_FALSE_BETA = re.compile(r"(?<![a-zäöü])ß")
_RAISED_AFTER_NUMBER = re.compile(r"(?<=[0-9₀-₉])(?=[⁰¹²³⁴-⁹])")  # the 4 and the 2 of SO₄²⁻ are two numbers
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"</?(?:su[bp]|i|b|em|small)>", ""),
        (r"'(?<=[^\W\d_]{2}')s\b", ""),
        (r"\+/-", "+-"),
        (r"\+\+\+", " 3+"),
        (r"\+\+", " 2+"),
        (r"\+(?<=[a-z]\+)([2-4])(?=\n)", r" \1+"),  # Fe+2
        (r"\+(?:(?<=[a-z]\+)|(?<=[a-z]\(\+))\)?(?=\n)", " 1+"),  # so that Cu+ is as unlike Cu3+ as Cu2+ is
        (r"i(?<![a-z]i)(i{0,2}|v)(?=[abc]\b)", r"i\1 "),  # type IIb
        (r"non(?<![a-z]non)[- ](?=[a-z]{3})", "non"),
        (r"-(?:(?<=\bhypo-)|(?<=\bhyper-)|(?<=\banti-)|(?<=\bpre-))(?=[a-z]{3})", ""),
        # Elsewhere V and X are letters: "X-linked", "fragile X".
        (r"v(?<=type v)\b", "5"),
        (r"x(?<=type x)\b", "10"),
    ]
]
# A hyphen is a minus sign where it joins nothing, and follows no word: "(-)-carvone", "Cl-".
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[+\n]|-(?<![a-z]{4}-)(?=[)\]\n])")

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
    r"[ao]e(?<!hypoe)(?=..)|(?<=...)our|sulph|leuc(?=[oae])|(?<=...)is(?=ation|ed$|ing$)|(?<=..[bt])re$|ae$"
)
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "sulph": "sulf", "leuc": "leuk", "is": "iz", "re": "er"}
# Shorter words are symbols and acronyms, whose every letter counts.
_MIN_INFLECTED = 4


def fold(text: str) -> str:
    """The text in plain characters, with its case."""
    if text.isascii():
        return text
    text = _RAISED_AFTER_NUMBER.sub(" ", _FALSE_BETA.sub("β", text)).replace("´", "'")
    return unicodedata.normalize("NFKD", text).translate(_CHARACTERS)


def lines(texts: Sequence[str]) -> str:
    """The folded texts as one string, with `END` after each. A pattern runs far faster over it than over each."""
    return "".join([fold(text).replace(END, " ").strip() + END for text in texts])


def tokenise(texts: Sequence[str]) -> list[str]:
    """The lower-case runs of letters, numbers and signs of all the texts, with `END` after each text's."""
    joined = lines(texts).casefold()
    for pattern, replacement in _REWRITES:
        joined = pattern.sub(replacement, joined)
    return _TOKEN.findall(joined)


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


def words(text: str) -> list[str]:
    """The text's normal form."""
    return [stem(token) for token in tokenise([text])[:-1]]


def _respell(match: re.Match[str]) -> str:
    latin_plural = match[0] == "ae" and match.end() == len(match.string)
    return "a" if latin_plural else _AMERICAN[match[0]]
