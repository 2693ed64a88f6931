"""Runs of words that are a name in other words or another order: "the kidneys were hypoplastic"."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Bools, Ints, best_rows, distinct, hashes, run_starts, spread
from reel_db.finder import english
from reel_db.finder.names import searched_names
from reel_db.index.concepts import Index
from reel_db.text.tokens import Keys, Spans, Text, chained, places_in

# Of a variant, with its function words.
MAX_WORDS = 8
# Two words mean the same if they are all that differs between two names of this many concepts,
MIN_SWAPS = 3
# and of this share of the concepts that use the rarer word.
MIN_SWAP_SHARE = 0.2
# A word that ends this share of the names only says what the ontology is about, as "cell" does. Texts add and drop it.
MIN_TOPIC_SHARE = 0.3
# The words that one side of an "and" may have to itself.
MAX_CONJUNCT = 2

_SUFFIX = re.compile(
    r"(?<=...)(?:ation|ical|ity|ism|ous|ive|ing|ian|al|ar|ic|ed|um|us|is|on|ul|[aeioy]|(?<![aeiou])l)$"
)
_LAST_SOUND = re.compile(r"s?t$")  # "necrotic" and "necrosis", "hypoplastic" and "hypoplasia"
_CONJUNCTIONS = frozenset({"and", "or"})


class VariantHits(NamedTuple):
    spans: Spans  # in order, each with all the roots of a name and no others
    coordinated: Spans  # in order, each such a run once one side of its "and" is left out: "palmar and plantar pits"
    roots: Keys  # of each word of the text; 0 for a function word
    known: Bools  # whether some name has each word's root


class Variants:
    def __init__(self, index: Index) -> None:
        self._arrays = index.part("finder-variants-2", _build)

    def find(self, text: Text) -> VariantHits:
        own_roots = _roots(text)
        place = places_in(self._arrays["roots"], own_roots)
        roots = np.where(place < 0, own_roots, np.append(self._arrays["meanings"], np.uint64(0))[place])
        roots, known = roots[text.words.numbers], ((place >= 0) & (roots > 0))[text.words.numbers]
        first = np.flatnonzero(known)
        stops = np.flatnonzero(~known & (roots > 0) | text.is_edge | text.breaks)
        reach = stops[np.searchsorted(stops, first, "right")] - first
        owner, last = spread(first, np.minimum(reach, MAX_WORDS))
        runs = Spans(first[owner], last).take(known[last])
        runs = runs.take(text.is_whole(runs))
        bags = runs.total(roots)
        coordinated = self._coordinated(text, runs, bags, roots)
        return VariantHits(runs.take(self._are_names(bags)), runs.take(coordinated), roots, known)

    def lack_one_word(self, hits: VariantHits, spans: Spans) -> Bools:
        """Whether a name has each span's roots and one more."""
        return places_in(self._arrays["shortened"], spans.total(hits.roots)) >= 0

    def _are_names(self, bags: Keys) -> Bools:
        return places_in(self._arrays["bags"], bags) >= 0

    def _coordinated(self, text: Text, runs: Spans, bags: Keys, roots: Keys) -> Bools:
        joins = text.words.each(_CONJUNCTIONS.__contains__)
        rows = np.flatnonzero(runs.total(joins) == 1)
        places = np.flatnonzero(joins)
        join, (first, last) = places[np.searchsorted(places, runs.first[rows])], runs.take(rows)
        found = np.zeros(len(bags), bool)
        for size in range(1, MAX_CONJUNCT + 1):
            # The side that is left out ends the run, and what the two sides share stands at the other end.
            without_left = bags[rows] - Spans(first, join).total(roots)
            without_right = bags[rows] - Spans(join, last).total(roots)
            found[rows] |= (join - first == size) & (last - join > size) & self._are_names(without_left)
            found[rows] |= (last - join == size) & (join - first > size) & self._are_names(without_right)
        return found


@lru_cache(1 << 16)
def root(stem: str) -> str:
    """What a word shares with those derived from it: "neuron" and "neuronal", "muscle" and "muscular"."""
    while (shorter := _SUFFIX.sub("", stem)) != stem:
        stem = shorter
    return _LAST_SOUND.sub("s", stem) if len(stem) > 4 else stem


def _roots(text: Text) -> Keys:
    """The key of each distinct word's root, or 0 for a word that a name may gain or lose."""
    keys: Keys = hashes(map(root, text.stems)) * ~np.fromiter(
        map(english.LINKING_WORDS.__contains__, text.words.distinct), bool
    )
    keys[0] = 0  # the edge
    return keys


def _build(index: Index) -> Arrays:
    names, kept = searched_names(index)
    vocabulary, word = np.unique(_roots(names), return_inverse=True)
    word = word[names.words.numbers]
    content = np.flatnonzero(~names.is_edge & (vocabulary[word] > 0))
    name = names.document[content]
    rest = names.wholes.total(vocabulary[word])[name] - vocabulary[word[content]]
    meanings = vocabulary[_commoner_synonyms(word[content], rest, index.name_concept[kept][name], len(vocabulary))]
    roots = meanings[word]
    bags, heads = names.wholes.total(roots), roots[names.wholes.last]
    shortened = bags[name] - roots[content]
    head, uses = np.unique(heads, return_counts=True)
    for topic in head[uses >= MIN_TOPIC_SHARE * len(heads)]:
        # "Photoreceptor" stands for its cell, since other names end in it. "Muscle" does not.
        bare = (heads == topic) & np.isin(roots[names.wholes.last - 1], head)
        bags = np.concatenate([bags, bags[: len(heads)][heads != topic] + topic, bags[: len(heads)][bare] - topic])
    return {"roots": vocabulary, "meanings": meanings, "bags": distinct(bags), "shortened": distinct(shortened)}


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
