"""What tells ordinary English from a name that is spelled the same."""

from functools import cache
from pathlib import Path

import numpy as np

from reel_db.annotation.text import Spans, Text
from reel_db.linker.arrays import Bools

# Words that biomedical articles use often and seldom as a name. `python -m benchmarks.annotate --everyday` lists them.
EVERYDAY_FILE = Path(__file__).with_name("everyday.txt")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BEFORE_VERB = _set(
    "can cannot could may might must shall should will would do does did not we they it which who that also often"
)
_PREPOSITIONS = _set(
    "about above across after against along among around as at before behind below between beyond by despite during "
    "for from in into near of off on onto out over per since than through to toward towards under until up upon "
    "versus via vs with within without"
)
FUNCTION_WORDS = (
    _BEFORE_VERB
    | _PREPOSITIONS
    | _set(
        "a all although am an and any are be because been being both but each either had has have he her here him "
        "his how however i if is its me more most my neither no nor one only or other our she so some such the their "
        "them then there these this those thus too us very was were what when where whereas whether while whom whose "
        "why yes yet you your"
    )
)


@cache
def everyday_words() -> frozenset[str]:
    return _set(EVERYDAY_FILE.read_text("utf-8"))


def is_verb(word: str) -> bool:
    """Whether the word, in lower case, is an everyday one that also has an everyday form in -ing."""
    everyday, base = everyday_words(), word.removesuffix("s")
    return base in everyday and (base.removesuffix("e") + "ing" in everyday or base + base[-1] + "ing" in everyday)


def used_as_verb(text: Text, spans: Spans) -> Bools:
    """Whether each span is one word that acts as a verb: "may lead", "leads to", but not "binding of lead to"."""
    words, place = text.words, spans.first
    verb = words.each(lambda word: is_verb(word.lower()))[place] & (spans.sizes == 1)
    spaced = text.gaps.each(str.isspace)
    after_subject = words.each(lambda word: word.lower() in _BEFORE_VERB - {"that"})[place - 1] & spaced[place]
    governed = words.each(lambda word: word.lower() in _PREPOSITIONS - {"to"})[place - 1] & spaced[place]
    before_object = words.each(lambda word: word.lower() in ("to", "the", "a", "an", "us"))[place + 1]
    acting: Bools = verb & np.where(governed, False, after_subject | before_object & spaced[place + 1])
    return acting
