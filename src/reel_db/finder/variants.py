"""Runs of words that are a name in other words or another order: "the kidneys were hypoplastic"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from reel_db.arrays import (
    Arrays,
    Bools,
    Floats,
    Ints,
    Lists,
    SortedKeys,
    best_rows,
    distinct,
    hashes,
    run_starts,
    spread,
)
from reel_db.finder import english
from reel_db.finder.names import searched_names
from reel_db.index.concepts import Index
from reel_db.text.short_forms import ShortForms
from reel_db.text.tokens import Keys, Spans, Text, chained, places_in

# Of a variant, with its function words.
MAX_WORDS = 8
# A shorter word is a symbol, from which nothing is derived and for which no other stands.
MIN_LETTERS = 4
# Two words mean the same if they are all that differs between two names of this many concepts,
MIN_SWAPS = 3
# and of this share of the concepts that use the rarer word.
MIN_SWAP_SHARE = 0.2
# A word that heads this share of the names only says what the ontology is about, as "cell" does. Texts add it.
MIN_TOPIC_SHARE = 0.3
# A word stands for itself and the topic if so many names end in the two, and that share of the names that have it.
MIN_KINDS, MIN_KIND_SHARE = 3, 0.8
# The words that one side of an "and" may have to itself.
MAX_CONJUNCT = 2

_SUFFIX = re.compile(
    r"(?<=...)(?:ation|ical|ity|ism|ous|ive|ing|ian|al|ar|ic|ed|um|us|is|ion|(?<=y)on|ul|[aeioy]|l(?<![aeiou]l))$"
)
_MADE_FROM_NOUN = re.compile(r"[a-z]{3}(?:al|ic|ous|ar|ary|ive|ian|[ai]|ices|nges)$")  # an adjective, or a Latin plural
# The endings that change in derived words: "cortex", "thorax", "larynx", "femur", "abdomen". And "loci" is too short
# to lose its own.
_LATIN_STEMS = {"ex": "ic", "ix": "ic", "ax": "ac", "nx": "ng", "mur": "mor", "men": "min", "i": "us"}
_LATIN = re.compile(r"(?<=...)(?:(?<!l)[aein]x)$|(?<=..)m(?:ur|en)$|(?<=^...)i$")
_LAST_SOUND = re.compile(r"s?t$")  # "necrotic" and "necrosis", "hypoplastic" and "hypoplasia"
CONJUNCTIONS = frozenset({"and", "or"})
_PREPOSITIONS = frozenset({"of", "in", "to", "on", "with", "from", "by", "for"})


class Variants(NamedTuple):
    """One ontology's, in one text."""

    spans: Spans  # in order, each with all the roots of a name and no others
    coordinated: Spans  # in order, each a name with either side of its "and": "palmar and plantar pits"
    headless: Spans  # in order, each a word that is a name once the topic is added: "photoreceptors"
    roots: Keys  # of each word of the text; 0 for a linking word
    known: Bools  # whether some name has each word's root
    headship: Floats  # the share of the names with each word's root that it is the head of
    arrays: Arrays

    @staticmethod
    def find(index: Index, text: Text) -> "Variants":
        arrays, numbers = prepare(index), text.words.numbers
        derived = _roots(text)
        place = places_in(arrays["roots"], derived)
        roots = np.where(place < 0, derived, arrays["meanings"][place])[numbers]
        known, headship = ((place >= 0) & (derived > 0))[numbers], (arrays["headship"][place] * (place >= 0))[numbers]
        # A short form has the roots of its long form: "ES cells".
        short, long = ShortForms.of(text)
        rows = (short.sizes == 1) & (long.total(~known & (roots > 0)) == 0)
        roots[short.first[rows]], known[short.first[rows]] = long.take(rows).total(roots), True
        headship[short.last] = headship[long.last]

        runs = _runs(text, known, roots)
        bags = runs.total(roots)
        named = SortedKeys(arrays["bags"]).places(bags) >= 0
        # One word alone says too little for a synonym of it to be trusted. It must be made from a name.
        single = runs.first[runs.sizes == 1]
        alone = (places_in(arrays["alone"], derived) >= 0)[numbers[single]]
        alone[alone] = text.words.at(single[alone], _MADE_FROM_NOUN.search)
        named[runs.sizes == 1] = alone
        coordinated = _coordinated(text, runs, bags, roots, arrays["bags"])
        unbroken = text.inner_breaks(runs) == 0
        single = single[places_in(arrays["headless"], text.word_keys[single]) >= 0]
        headless = Spans(single, single)
        return Variants(runs.take(named & unbroken), coordinated, headless, roots, known, headship, arrays)

    def lack_one_word(self, spans: Spans) -> Bools:
        """Whether a name has each span's roots and one more."""
        return SortedKeys(self.arrays["shortened"]).places(spans.total(self.roots)) >= 0

    def reword(self, spans: Spans, concepts: Ints) -> Bools:
        """Whether each span has the roots of some name of its concept, and no others."""
        return places_in(self.arrays["named"], chained(spans.total(self.roots), concepts.astype(np.uint64))) >= 0

    def have_head(self, spans: Spans, concepts: Ints) -> Bools:
        """Whether each span has the head word of some name of its concept, or a word that means the same."""
        row, head = Lists(self.arrays, "heads").take(concepts)
        owner, place = spread(spans.first, spans.sizes)
        said = distinct(chained(self.roots[place], owner.astype(np.uint64)))
        found = places_in(said, chained(self.arrays["meanings"][head], row.astype(np.uint64))) >= 0
        return np.bincount(row, found, len(concepts)) > 0


def prepare(index: Index) -> Arrays:
    return index.part("finder-variants-10", _build)


@lru_cache(1 << 16)
def root(stem: str) -> str:
    """What a word shares with those derived from it: "neuron" and "neuronal", "muscle" and "muscular"."""
    if latin := _LATIN.search(stem):
        stem = stem[: latin.start()] + _LATIN_STEMS[latin[0]]
    while (shorter := _SUFFIX.sub("", stem)) != stem and len(shorter) >= MIN_LETTERS:
        stem = shorter
    return _LAST_SOUND.sub("s", stem) if len(stem) > MIN_LETTERS else stem


def _roots(text: Text) -> Keys:
    """The key of each distinct word's root, or 0 for a word that a name may gain or lose."""
    keys = hashes(map(root, text.stems))
    keys[np.fromiter(map(english.LINKING_WORDS.__contains__, text.stems), bool)] = 0
    keys[0] = 0  # the edge
    return keys


def _runs(text: Text, known: Bools, roots: Keys) -> Spans:
    """The spans that have only linking words and known roots, and the latter at both ends."""
    first = np.flatnonzero(known)
    last_comma = text.words.each(CONJUNCTIONS.__contains__) & text.gaps.each(_is_comma)  # "nose, ear, and eye"
    stops = np.flatnonzero(~known & (roots > 0) | text.is_edge | text.breaks & ~last_comma)
    owner, last = spread(first, np.minimum(stops[np.searchsorted(stops, first, "right")] - first, MAX_WORDS))
    runs = Spans(first[owner], last).take(known[last])
    return runs.take(text.is_whole(runs))


def _coordinated(text: Text, runs: Spans, bags: Keys, roots: Keys, names: Keys) -> Spans:
    joins = text.words.each(CONJUNCTIONS.__contains__)
    rows, places = np.flatnonzero(runs.total(joins) == 1), np.flatnonzero(joins)
    runs, bags = runs.take(rows), bags[rows]
    join = places[np.searchsorted(places, runs.first)]
    before, after = join - runs.first, runs.last - join
    found = []
    for left, right in product(range(1, MAX_CONJUNCT + 1), repeat=2):
        # What the two sides share stands at one end of the run.
        fits = (before == left) & (after > right) | (before > left) & (after == right)
        shared = bags.copy()
        for side in (Spans(join - left, join), Spans(join, join + right)):
            left_out = side.take(fits).total(roots)
            shared[fits] -= left_out
            # A side that is a name alone shares nothing: "neurons and glial cells".
            fits[fits] = (places_in(names, bags[fits] - left_out) >= 0) & (places_in(names, left_out) < 0)
        found.append(runs.take(fits & ~text.breaks[join]))
        fits &= before == left
        found += _longer_lists(text, runs.take(fits), shared[fits], roots, names)
    return Spans.of(distinct(Spans.join(found).codes))


def _longer_lists(text: Text, spans: Spans, shared: Keys, roots: Keys, names: Keys) -> Iterator[Spans]:
    """Coordinations with each further word before a comma that makes a name with their shared end."""
    while len(spans.first):
        item = roots[spans.first - 1]
        listed = text.gaps.at(spans.first, _is_comma) & (item > 0)
        listed &= (places_in(names, shared + item) >= 0) & (places_in(names, item) < 0)
        spans, shared = Spans(spans.first - 1, spans.last).take(listed), shared[listed]
        yield spans.take(text.is_whole(spans))


def _is_comma(gap: str) -> bool:
    return gap.rstrip() == "," and len(gap) > 1


def _build(index: Index) -> Arrays:
    names, kept = searched_names(index)
    vocabulary, word = np.unique(_roots(names), return_inverse=True)
    word, concept = word[names.words.numbers], index.name_concept[kept]
    content = np.flatnonzero(word > 0)
    name, head = names.document[content], heads(names, names.wholes)
    rest = names.wholes.total(vocabulary[word])[name] - vocabulary[word[content]]
    spelt = (names.words.each(str.isalpha) & (names.lengths >= MIN_LETTERS))[content]
    meanings = vocabulary[_commoner_synonyms(word[content][spelt], rest[spelt], concept[name][spelt], len(vocabulary))]
    roots = meanings[word]
    bags, sizes = names.wholes.total(roots), names.wholes.sizes
    heading, uses = (np.bincount(word[places], minlength=len(vocabulary)) for places in (head, content))
    topic = heading.argmax()
    topical = (word[head] == topic) & (heading[topic] >= MIN_TOPIC_SHARE * len(head))
    return {
        "roots": vocabulary,
        "meanings": meanings,
        "headship": (heading / (uses + 1)).astype(np.float32),
        "bags": distinct(np.concatenate([bags, bags[~topical & topical.any()] + meanings[topic]])),
        "named": distinct(chained(bags, concept.astype(np.uint64))),
        "alone": distinct(vocabulary[word[head[(sizes == 1) & (names.lengths[head] > MIN_LETTERS)]]]),
        "headless": _headless(names, head[topical & (sizes > 1)] - 1),
        "shortened": distinct(bags[name] - roots[content]),
        "heads.offsets": np.searchsorted(concept, np.arange(len(index) + 1)),
        "heads.values": word[head].astype(np.int32),
    }


def _headless(names: Text, before_topic: Ints) -> Keys:
    """The words that make a name with the topic, and that longer names qualify in turn: "eye photoreceptor cell"."""
    words, before = np.unique(names.word_keys[before_topic], return_counts=True)
    uses = np.bincount(places_in(words, names.word_keys) + 1, minlength=len(words) + 1)[1:]
    alone = before_topic[names.is_edge[before_topic - 1] & (names.lengths[before_topic] >= MIN_LETTERS)]
    return np.intersect1d(words[(before >= MIN_KINDS) & (before >= MIN_KIND_SHARE * uses)], names.word_keys[alone])


def heads(text: Text, spans: Spans) -> Ints:
    """Each span's last word before any preposition."""
    stops = np.append(np.flatnonzero(text.words.each(_PREPOSITIONS.__contains__)), len(text))
    places: Ints = np.minimum(stops[np.searchsorted(stops, spans.first, "right")] - 1, spans.last)
    return places


def _commoner_synonyms(word: Ints, rest: Keys, concept: Ints, words: int) -> Ints:
    """For each word: a commoner one that the ontology's synonyms put in its place, as "renal" for "kidney", or itself.

    Each row is a word of a name, with the bag of that name's other words.
    """
    uses = np.bincount(distinct(concept.astype(np.int64) * words + word) % words, minlength=words)
    frame = chained(rest, concept.astype(np.uint64))
    order = np.lexsort((word, -uses[word], frame))
    order = order[rest[order] > 0]
    word, concept, starts = word[order], concept[order], run_starts(frame[order])
    commonest = word[np.flatnonzero(starts)][np.cumsum(starts) - 1]
    swaps = np.unique(np.stack([word * words + commonest, concept])[:, word != commonest], axis=1)[0]
    pair, count = np.unique(swaps, return_counts=True)
    rare, common = np.divmod(pair, words)
    best = best_rows(rare, count.astype(np.float32), 1)
    best = best[count[best] >= np.maximum(MIN_SWAPS, MIN_SWAP_SHARE * uses[rare[best]])]
    meaning = np.arange(words)
    meaning[rare[best]] = common[best]
    return meaning[meaning]
