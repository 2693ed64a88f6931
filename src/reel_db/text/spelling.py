"""The one tokeniser: where the words of a text are, however it was typed or typeset.

A word is a run of letters or of digits, a Greek letter or a sign. What depends on a word's surroundings is settled
first, by rewrites that keep every character's offset. After them, each word has one normal form wherever it stands.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

import numpy as np

from reel_db.arrays import spread
from reel_db.text.column import StringColumn, numbered

# Stands as a word before and after each text.
EDGE = "\0"
# The soft hyphen. It replaces whatever parts one word: "osteo-\narthritis", "non-Hodgkin".
JOINER = "\u00ad"
# Replaces what is neither a word nor punctuation: markup, a possessive s.
FILLER = "_"
PLUS = "+⁺"
MINUS = "⁻"
# The signs of a marker, which read as words: "CD4+" is "CD4-positive".
POSITIVE, NEGATIVE = "⊕", "⊖"
SIGNS = f"{PLUS}{MINUS}±{POSITIVE}{NEGATIVE}"
# Accents that are typed apart from their letter, and characters of no width.
INVISIBLE = "".join(map(chr, range(0x300, 0x370))) + f"{JOINER}\u200b\u200c\u200d\u2060\ufeff"

# These are no words by themselves, so a hyphen after one parts nothing: "hypo-thyroidism".
_PREFIXES = """non anti pre hypo hyper dys intra poly pseudo hemi tachy brady
    adeno angio arterio athero broncho cardio cerebro cholangio dermato entero fibro gastro glomerulo hepato immuno
    kerato leuko lympho meningo myelo myo nephro neuro osteo pyelo rhabdo rhino spondylo steato thrombo tubulo"""
# A hyphen at a line's end is a real one after the first of these, and before the second.
_COMPOUND_STARTS = "alpha beta gamma delta long short high low well self drug dose double single early late left right"
_COMPOUND_ENDS = """and or to but like free dependent independent specific resistant sensitive positive negative
    deficient refractory responsive naive rich cell cells term onset type dose blind wave up stage line vein artery
    fed prone mutant use user users receptor receptors host lateral"""
_MARKER = r"\b(?:(?:CD|cd(?!2\+))\d{1,3}[A-Za-z]{0,2}|(?i:her-?2|foxp3|hiv)|[EPH]R|H[BCP]V|EBV|CMV|Lin)"
_LONGEST_MARKER = 8
_ENDS_IN_MARKER = re.compile(rf"{_MARKER}\(?\Z")
_SAME_CHARACTERS = {**dict.fromkeys("‐‑‒–−", "-"), **dict.fromkeys("‘’′ʹʼ´", "'")}
_LINE_END = r"[ \t]*+\r?\n[ \t]*+"
# Not the hyphen of "CD4- and CD8-positive", which waits for a later word.
_NOT_HANGING = r"(?!,? ?(?:and|or|nor|to|but|versus|vs|as well)\b)"


def after(words: Iterable[str], mark: str) -> str:
    """A pattern that matches just after one of the words and the mark. A look-behind can have only one length."""
    groups = groupby(sorted(sorted(words), key=len), len)
    return "(?i:" + "|".join(rf"(?<=\b(?:{'|'.join(group)}){re.escape(mark)})" for _, group in groups) + ")"


def _padded(kept: str, filler: str) -> Callable[[re.Match[str]], str]:
    return lambda match: kept.ljust(len(match[0]), filler)


def _marker_sign(match: re.Match[str]) -> str:
    if not _ENDS_IN_MARKER.search(match.string, max(0, match.start() - _LONGEST_MARKER), match.start()):
        return match[0]
    return POSITIVE if match[0] in PLUS else NEGATIVE


# Each pattern starts with a fixed character, which is sought many times faster than a choice of characters.
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"</?(?:su[bp]|i|b|em|small)>", _padded("", FILLER)),
    (r"'(?<=[^\W\d_]')[sS]\b", f"'{FILLER}"),
    (r"\((?<=[^\W\d_]{4}\()(?:R|TM|tm)\)(?!-)", _padded("®", FILLER)),
    (r"ß(?<![a-zäöü]ß)", "β"),  # a German sharp s that ends no syllable was typed for a beta
    # One word in two pieces.
    (JOINER + _LINE_END, _padded("", JOINER)),
    (
        rf"-(?<=[^\W\d_]{{3}}-)(?=[^\W\d_]{{3}}|\s){after(_PREFIXES.split(), '-')}"
        rf"(?:{_LINE_END}| )?{_NOT_HANGING}(?=[^\W\d_]{{3}})",
        _padded("", JOINER),
    ),
    (r"on (?<=\b[Nn]on )(?=[^\W\d_]{3})", f"on{JOINER}"),
    (r"ON (?<=\bNON )(?=[^\W\d_]{3})", f"ON{JOINER}"),
    (
        rf"-(?=\s)(?<=[^\W\d_][a-z]-)(?!{after(_COMPOUND_STARTS.split(), '-')}){_LINE_END}(?=[a-z]{{2}})"
        rf"(?!(?:{'|'.join(_COMPOUND_ENDS.split())}|[a-z]{{3,}}ed|[a-z]{{4,}}ing)\b)",
        _padded("", JOINER),
    ),
    *[(rf"{word}[ _-]prime(?![a-z])", _padded(f"{digit}'", FILLER)) for word, digit in (("three", 3), ("five", 5))],
    # Signs and charges.
    (r"\+ve\b", _padded(POSITIVE, FILLER)),
    (r"-ve\b", _padded(NEGATIVE, FILLER)),
    (r"\+/?-(?!\d)", _padded("±", FILLER)),
    (r"\+(?<!\d\+)\+\+", f"3{FILLER}+"),
    (r"\+(?<!\d\+)\+", "2+"),
    (r"\+(?:(?<=\b[A-Za-z]\+)|(?<=\b[A-Za-z][a-z]\+))([2-4])(?![\w.])", r"\1+"),  # Fe+2
    # A hyphen that joins nothing is a minus sign: "(-)-carvone", "Cl-", "CD4- T cell", "CD4-CD8+".
    (
        rf"-(?:(?=_*[)\]\0])(?<![^\W\d_]{{4}}-)|(?=/[-+]|/[A-Z]\w{{1,5}}[-+](?!\w)|/?CD\d+\w?(?:\+|-(?![a-z])))"
        r"|(?<=[-+]/-)|(?<=[-+]/[A-Z]{2}-)(?!\w)"
        rf"|(?=[ ;.]|, CD\d){_NOT_HANGING}"
        r"(?:(?<=[A-Za-z][A-Z\d]-)|(?<=[A-Za-z]\d\w-)|(?<=[A-Za-z]\d\w\w-)|(?<=\b[A-Z][a-z]-)|(?<=\bLin-)))",
        MINUS,
    ),
    *[(re.escape(sign), _marker_sign) for sign in PLUS + MINUS],
    # Elsewhere V and X are letters: "X-linked", "fragile X". The circled ten is one character that reads as 10.
    *[(rf"{end} [Vv]\b(?<=[Tt]{end} .)", f"{end} 5") for end in ("ype", "YPE")],
    *[(rf"{end} [Xx]\b(?<=[Tt]{end} .)", f"{end} ⑩") for end in ("ype", "YPE")],
]
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES]

_CUT = b"\xff"  # which UTF-8 never has
_GREEK = "α-ωΑ-Ωµ"
_RAISED = "⁰¹²³⁴-⁹"
_LETTER = rf"[^\W\d_{_GREEK}{_RAISED}₀-₉]"
_WORD = re.compile(
    rf"([Ii](?:[Ii]{{0,2}}|[Vv])(?=[a-cA-C]\b)"  # the numeral of "type IIb"
    rf"|[a-zA-Z]++(?![^\0-\x7f])"  # only a quicker way to the commonest case of the next line
    rf"|{_LETTER}++(?:[{INVISIBLE}]++{_LETTER}*+)*+|[\d₀-₉]++|[{_RAISED}]++|[{_GREEK}{SIGNS}{EDGE}])"
)


def split(texts: Sequence[str]) -> tuple[StringColumn, StringColumn]:
    """The gap before each word, and the word, for all the texts with their edges.

    Six in seven of a batch's chunks are repeats, such as "patients,", so only the distinct ones are searched for words.
    """
    chunks, numbers = numbered(_chunks(_mended(texts)))
    decoded = [chunk.decode(errors="surrogatepass") + " " for chunk in chunks]
    pieces = _WORD.split("".join(decoded))
    word_ends, chunk_ends = (np.cumsum(np.fromiter(map(len, each), int, len(each))) for each in (pieces, decoded))
    stops = np.searchsorted(word_ends[1::2], chunk_ends, "right")
    sizes = np.diff(stops, prepend=0)
    places = spread((stops - sizes)[numbers], sizes[numbers])[1]
    return StringColumn(pieces[::2], np.concatenate([[0], places[:-1] + 1])), StringColumn(pieces[1::2], places)


def _chunks(text: str) -> list[bytes]:
    """The text, cut at each space that a plain letter or a digit follows. So every chunk starts with a word."""
    encoded = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8).copy()
    following = encoded[1:]
    starts_word = ((following | np.uint8(32)) - np.uint8(ord("a")) < 26) | (following - np.uint8(ord("0")) < 10)
    encoded[:-1] |= ((encoded[:-1] == ord(" ")) & starts_word) * np.uint8(_CUT[0])
    return encoded.tobytes().split(_CUT)


def split_words(texts: Sequence[str]) -> list[str]:
    """The words of all the texts, with `EDGE` after each text's."""
    return _WORD.findall(_mended(texts), len(EDGE))


def _mended(texts: Sequence[str]) -> str:
    joined = EDGE + "".join([text.replace(EDGE, " ") + EDGE for text in texts])
    for character, plain in _SAME_CHARACTERS.items():
        joined = joined.replace(character, plain)
    for pattern, replacement in _COMPILED:
        joined = pattern.sub(replacement, joined)
    return joined
