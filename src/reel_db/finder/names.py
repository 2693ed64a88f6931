"""An ontology's names in a text, and the rules that say which of them are mentions."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Bools, Floats, Ints, SortedKeys, distinct, hashes, padded, run_starts
from reel_db.finder import english
from reel_db.finder.dictionary import Dictionary
from reel_db.finder.wording import Wording
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import NAME_KINDS, Index
from reel_db.text.known_short_forms import KNOWN_SHORT_FORMS
from reel_db.text.normalise import STOP_WORDS
from reel_db.text.tokens import PLUS, Keys, Spans, Text, places_in

# Longer names are systematic ones that no text spells out, and would double the time to index ChEBI.
MAX_CHARACTERS = 100
# Up to this many letters a name with a capital is a symbol, whose case tells "Co" from "CO" and "co".
MAX_SYMBOL = 3
# A longer word in capitals is mostly just OMIM's way of writing.
MAX_ACRONYM = 6
# An ontology of this many concepts has mere headings at its top: "role", "group". A smaller one may mean them.
MIN_HEADED = 1_000
# A top branch with this share of the concepts is what the ontology is about.
MAIN_SHARE = 0.85
# A longer word is a synonym on purpose: "antibiotic".
MAX_ACCIDENT = 8
# A concept, and enough of its ancestors to tell a protein from a drug.
GENERATIONS = 4
CLASS_SHARES = (0.03, 0.002)
MAX_DEPTH = 20
_EXACT = NAME_KINDS.index("EXACT")
# When a name that is an everyday word is no mention: never, as a verb in -s ("leads"), or always.
_TRUSTED, _INFLECTED, _EVERYDAY = range(3)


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
    mentions: Spans  # those that ordinary English allows
    joined: Bools  # for each word of the text, whether it stands before the next in some name
    abbreviated: Spans  # in order: the well-known short forms of names, such as HTN
    usage_table: Floats  # a row for each distinct word
    words: Ints  # each word's row

    def usage(self, places: Ints) -> Floats:
        """For each of those words, the log of how many names have it, start with it and end with it."""
        return self.usage_table.take(self.words[places], axis=0)


class Names:
    def __init__(self, index: Index, allowed: Bools | None) -> None:
        self.index = index
        self._arrays = prepare(index)
        self.allowed = allowed
        self._dictionary = Dictionary(self._arrays)
        self._words, self._bags = SortedKeys(self._arrays["words"]), SortedKeys(self._arrays["bags"])
        self._information = hierarchy.information_content(index)

    def find(self, wording: Wording) -> Hits:
        """Each span that is a name, with the best verdict of the names that it is."""
        text, codes = wording.text, wording.codes
        spans, name, joined = self._dictionary.find(text)
        concepts = self._arrays["concepts"][name]
        verdicts = _verdicts(text, spans, name, self._arrays)
        order = np.lexsort((-verdicts, spans.codes))
        if self.allowed is not None:
            order = order[self.allowed[concepts[order]]]
        best = order[run_starts(spans.codes[order])]
        places = self._words.places(text.stem_keys)
        usage = np.log1p(self._arrays["usage"][places] * (places > -1)[:, None], dtype=np.float32)
        usage[0] = 0  # the edge is in every name
        abbreviated = codes.take(places_in(self._arrays["abbreviated"], text.keys(codes, typed=True)) >= 0)
        spans, verdicts = spans.take(best), verdicts[best]
        mentions = spans.take(verdicts >= Verdict.SYNONYM)
        return Hits(spans, verdicts, concepts[best], mentions, joined, abbreviated, usage, text.words.numbers)

    @cached_property
    def qualifiers(self) -> Bools:
        """The concepts beside the one branch that is nearly all of the ontology, as HPO's "severe" is.

        There are none if a branch was asked for.
        """
        top = hierarchy.top_concepts(self.index)
        top = top[np.diff(self.index.parents.offsets)[top] > 0]
        main = top[(len(self.index) + 1) ** -self._information[top] >= MAIN_SHARE]
        if self.allowed is not None or not len(main):
            return np.zeros(len(self.index), bool)
        return ~hierarchy.branch(self.index, main)

    def breadth(self, concepts: Ints) -> Floats:
        """0 for a leaf or for no concept (-1), and near 1 for a root."""
        breadth: Floats = np.where(concepts < 0, 0, 1 - self._information[concepts])
        return breadth

    def in_any_order(self, text: Text, spans: Spans) -> Bools:
        """Whether a name has each span's words: "cancer of the lung"."""
        return self._bags.places(_bags(text, spans)) >= 0

    def concept_keys(self, concepts: Ints) -> list[Keys]:
        """The keys of the concepts' ids, of their first parents' ids, and so on up. No concept (-1) has the key 0.

        Then those of their labels' last words, and of their ancestors at each of `CLASS_SHARES`.
        """
        line = [concepts]
        while len(line) < GENERATIONS:
            line.append(self._arrays["first_parents"][line[-1]])
        ids, classes = self._arrays["ids"], self._arrays["classes"][concepts].T
        return [*ids[line], self._arrays["label_endings"][concepts], *ids[classes]]


class ListedPhrases:
    """Texts that were marked as mentions, matched as an ontology's labels are."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._arrays = _pack(Text(phrases), np.zeros(len(phrases), np.int8), np.full(len(phrases), _TRUSTED))
        self._dictionary = Dictionary(self._arrays) if phrases else None

    def __bool__(self) -> bool:
        return self._dictionary is not None

    def find(self, text: Text, least: Verdict) -> Spans:
        if not self._dictionary:
            return Spans.join([])
        spans, phrase, _ = self._dictionary.find(text)
        return Spans.of(distinct(spans.codes[_verdicts(text, spans, phrase, self._arrays) >= least]))


def prepare(index: Index) -> Arrays:
    return index.part("finder-names-4", _build)


def _verdicts(text: Text, spans: Spans, name: Ints, arrays: Arrays) -> Ints:
    words, first, single = text.words, spans.first, spans.sizes == 1
    cased, same_case = arrays["cased"][name], text.keys(spans, typed=True) == arrays["typed"][name]
    acronym = cased & same_case
    acronym[acronym] = words.at(first[acronym], _is_acronym) & ~english.among_capitals(text, spans.take(acronym))
    everyday = single & words.at(first, english.is_everyday)
    suspect = arrays["suspicion"][name] >= np.where(words.at(first, english.is_verb_in_s), _INFLECTED, _EVERYDAY)
    ordinary = english.only_function_words(text, spans) | everyday & suspect
    symbol = single & words.at(first, str.istitle) & ~everyday | words.at(spans.last, PLUS.__contains__)
    numbered = words.each(str.isdigit)[first - 1] & text.gaps.at(first, lambda gap: gap in ("-", "‐", "‑"))
    size = spans.total(text.lengths)
    rules = {
        Verdict.OTHER_CASE: cased & ~same_case,
        Verdict.WORD: (ordinary | english.used_as_verb(text, spans)) & ~acronym,
        Verdict.SHORT: (size < 2) | (size == 2) & ~symbol,
        Verdict.PART: numbered,
        Verdict.SYNONYM: arrays["kinds"][name] > 0,
    }
    return np.select(list(rules.values()), list(rules), Verdict.LABEL)


def _pack(names: Text, kinds: Ints, suspicion: Ints) -> Arrays:
    spans, words = names.wholes, names.words
    symbol = spans.total(names.lengths * words.each(str.isalpha)) <= MAX_SYMBOL
    acronym = (spans.sizes == 1) & words.at(spans.first, _is_acronym)
    return Dictionary.pack(names) | {
        "kinds": kinds,
        "typed": names.keys(spans, typed=True),
        "cased": _has_capital(names) & symbol | acronym,
        "suspicion": suspicion,
    }


def searched_names(index: Index) -> tuple[Text, Ints]:
    """The names that are looked for, and their places among the index's."""
    written = index.names.all()
    kept = np.array([n for n, name in enumerate(written) if len(name) <= MAX_CHARACTERS], int)
    return Text([_uninverted(written[n]) for n in kept.tolist()]), kept


def _build(index: Index) -> Arrays:
    names, kept = searched_names(index)
    vocabulary, word = np.unique(names.stem_keys, return_inverse=True)
    places = (names.words.numbers, *(names.words.numbers[ends] for ends in names.wholes))
    first_parents = padded(index.parents.values, -1)[index.parents.offsets[:-1]]
    first_parents = padded(np.where(np.diff(index.parents.offsets) > 0, first_parents, -1), -1)
    label_endings, labels = np.zeros(len(index) + 1, np.uint64), index.name_kind[kept] == 0
    label_endings[index.name_concept[kept][labels]] = names.word_keys[names.wholes.last[labels]]
    arrays = _pack(names, index.name_kind[kept], _suspicion(index, names, kept))
    return arrays | {
        "cased": arrays["cased"] & ~_styled(index, names),
        "concepts": index.name_concept[kept],
        "words": vocabulary,
        "usage": np.stack([np.bincount(word[at], minlength=len(vocabulary)) for at in places], axis=1),
        "bags": distinct(_bags(names, names.wholes)),
        "ids": np.append(hashes(index.ids.all()), np.uint64(0)),
        "first_parents": first_parents,
        "abbreviated": _abbreviated(Dictionary(arrays)),
        "classes": _classes(first_parents),
        "label_endings": label_endings,
    }


def _abbreviated(dictionary: Dictionary) -> Keys:
    """The typed keys of the well-known short forms whose likeliest sense is a name."""
    short, long = Text(list(KNOWN_SHORT_FORMS)), Text([senses[0] for senses in KNOWN_SHORT_FORMS.values()])
    named = np.isin(long.wholes.codes, dictionary.find(long)[0].codes)
    return distinct(short.keys(short.wholes.take(named), typed=True))


def _classes(first_parents: Ints) -> Ints:
    """For each concept, its nearest ancestors by first parents that have at least `CLASS_SHARES` of all under them."""
    sizes = np.zeros(len(first_parents), int)
    above: Ints = np.arange(len(first_parents))
    for _ in range(MAX_DEPTH):
        above = above[above >= 0]
        sizes += np.bincount(above, minlength=len(sizes))
        above = first_parents[above]
    classes = np.repeat(np.arange(len(first_parents))[:, None], len(CLASS_SHARES), axis=1)
    for _ in range(MAX_DEPTH):
        small = sizes[classes] < np.multiply(CLASS_SHARES, len(sizes))
        classes[small] = first_parents[classes[small]]
    return classes.astype(np.int32)


def _suspicion(index: Index, names: Text, kept: Ints) -> Ints:
    """Habitats have everyday names. Other things have them as labels, or else by accident or as headings."""
    types, kinds = set(map(routing.kind_of, index.info.types)), index.name_kind[kept]
    if "habitat" in types:
        return np.full(len(kept), _TRUSTED, np.int8)
    first = names.wholes.first
    headings = hierarchy.top_concepts(index) if types else np.flatnonzero(np.diff(index.parents.offsets) == 0)
    heading = np.isin(index.name_concept[kept], headings) & np.isin(index.name_concept[kept], index.parents.values)
    own_type = names.words.at(first, lambda word: word.lower().removesuffix("s") in types)
    loose_or_brand = ((kinds > _EXACT) | (kinds > 0) & _has_capital(names)) & (names.lengths[first] <= MAX_ACCIDENT)
    suspect = loose_or_brand | own_type | heading & (len(index) >= MIN_HEADED)
    suspicion: Ints = np.where(suspect, _EVERYDAY, _INFLECTED).astype(np.int8)
    return suspicion


def _styled(index: Index, names: Text) -> Bools:
    """Whether each name's capitals are only the way that its ontology writes most labels: "Tin", "ASTHMA"."""
    labels, first = index.labels.all(), names.wholes.first
    styled = np.zeros(len(first), bool)
    if 2 * sum(label[:1].isupper() for label in labels) > len(labels):
        styled |= names.words.at(first, str.istitle) & (names.lengths[first] >= MAX_SYMBOL)
    if 2 * sum(map(str.isupper, labels)) > len(labels):
        styled |= names.lengths[first] > MAX_SYMBOL
    return styled


def _has_capital(names: Text) -> Bools:
    capital: Bools = names.wholes.total(names.words.each(lambda word: word != word.lower())) > 0
    return capital


def _bags(text: Text, spans: Spans) -> Keys:
    return spans.total(text.word_keys * ~text.words.each(STOP_WORDS.__contains__))


def _is_acronym(word: str) -> bool:
    return len(word) <= MAX_ACRONYM and word[1:] != word[1:].lower()


def _uninverted(name: str) -> str:
    """MeSH's "Leukemia, Myeloid, Acute" as a text has it."""
    return " ".join(reversed(name.split(", "))) if ", " in name else name
