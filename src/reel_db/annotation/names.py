"""An ontology's names in a text, and the rules that say which of them are mentions."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from reel_db.annotation import english
from reel_db.annotation.dictionary import Dictionary
from reel_db.annotation.text import Spans, Text
from reel_db.linker import routing
from reel_db.linker.arrays import Arrays, Bools, Ints, run_starts
from reel_db.linker.index import NAME_KINDS, Index

# Longer names are systematic ones that no text spells out, and would double the time to index ChEBI.
MAX_CHARACTERS = 100
# Up to this many characters a name with a capital is a symbol, whose case tells "Co" from "CO" and "co".
MAX_SYMBOL = 3
_EXACT = NAME_KINDS.index("EXACT")


class Verdict(IntEnum):
    """What a name in a text is worth, least first."""

    NONE = 0
    OTHER_CASE = 1  # "aids" for AIDS
    WORD = 2  # "as", "lead to", "Balance" for a herbicide
    SHORT = 3  # "K", "CI": too many senses
    PART = 4  # "12-lead", "3-alanine"
    SYNONYM = 5
    LABEL = 6


class Hits(NamedTuple):
    spans: Spans  # distinct and in order
    verdicts: Ints
    concepts: Ints


class Names:
    def __init__(self, index: Index, allowed: Bools | None) -> None:
        self._arrays = index.part("annotation-1", _build)
        self._allowed = allowed
        self.dictionary = Dictionary(self._arrays)

    def find(self, text: Text) -> Hits:
        """Each span that is a name, with the best verdict of the names that it is."""
        spans, name = self.dictionary.find(text)
        if self._allowed is not None:
            inside = self._allowed[self._arrays["concepts"][name]]
            spans, name = spans.take(inside), name[inside]
        verdicts = self._verdicts(text, spans, name)
        order = np.lexsort((-verdicts, spans.codes))
        best = order[run_starts(spans.codes[order])]
        return Hits(spans.take(best), verdicts[best], self._arrays["concepts"][name[best]])

    def _verdicts(self, text: Text, spans: Spans, name: Ints) -> Ints:
        own = {field: self._arrays[field][name] for field in ("typed", "cased", "doubtful", "kinds")}
        words, size = text.words, spans.total(text.lengths)
        same_case = text.keys(spans, typed=True) == own["typed"]
        acronym = own["cased"] & same_case & words.each(lambda word: word[:2].isupper())[spans.first]
        ordinary = spans.total(~words.each(lambda word: word.lower() in english.FUNCTION_WORDS or word.isdigit())) == 0
        everyday = words.each(lambda word: word.lower() in english.everyday_words())[spans.first] & (spans.sizes == 1)
        element = (spans.sizes == 1) & words.each(str.istitle)[spans.first] & ~everyday
        charged = words.each(lambda word: word in "+⁺")[spans.last]
        numbered = words.each(str.isdigit)[spans.first - 1] & text.gaps.each(lambda gap: gap in "-‐‑")[spans.first]
        rules = {
            Verdict.OTHER_CASE: own["cased"] & ~same_case,
            Verdict.WORD: (ordinary | everyday & own["doubtful"]) & ~acronym | english.used_as_verb(text, spans),
            Verdict.SHORT: (size < 2) | (size == 2) & ~element & ~charged,
            Verdict.PART: numbered,
            Verdict.SYNONYM: own["kinds"] > 0,
        }
        return np.select(list(rules.values()), list(rules), Verdict.LABEL)


def _build(index: Index) -> Arrays:
    written = index.names.all()
    kept = np.array([n for n, name in enumerate(written) if len(name) <= MAX_CHARACTERS], int)
    names = Text([_uninverted(written[n]) for n in kept.tolist()])
    spans, kinds, words = names.wholes, index.name_kind[kept], names.words

    capitals = spans.total(words.each(lambda word: sum(map(str.isupper, word)), int))
    longest_plain = spans.total(words.each(lambda word: len(word) > MAX_SYMBOL and not _is_acronym(word))) == 0
    short = spans.total(names.lengths * words.each(str.isalpha)) <= MAX_SYMBOL
    single = spans.sizes == 1
    acronym = words.each(_is_acronym)[spans.first]
    types = set(map(routing.kind_of, index.info.types))
    generic = single & words.each(lambda word: bool(types) and routing.kind_of(word) in types)[spans.first]
    return Dictionary.pack(names) | {
        "concepts": index.name_concept[kept],
        "kinds": kinds,
        "typed": names.keys(spans, typed=True),
        "cased": (capitals > 0) & (short | longest_plain & acronym & single),
        # As an everyday word, it is a brand name or a loose synonym, or says no more than the ontology's type.
        "doubtful": (kinds > _EXACT) | (kinds > 0) & (capitals > 0) | generic,
    }


def _is_acronym(word: str) -> bool:
    """Longer words in capitals are mostly OMIM's way of writing."""
    return len(word) <= 2 * MAX_SYMBOL and word[1:] != word[1:].lower()


def _uninverted(name: str) -> str:
    """MeSH's "Leukemia, Myeloid, Acute" as a text has it."""
    return " ".join(reversed(name.split(", "))) if ", " in name else name
