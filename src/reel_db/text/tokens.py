"""Many texts as one array of words, in which a phrase is a span and its normal form is a 64-bit key."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Bools, Ints, group_max, hashes, padded, spread
from reel_db.text.normalise import normal, plain
from reel_db.text.sentences import closing_marks, opening_marks, sentence_starts
from reel_db.text.spelling import JOINER, SIGNS, split
from reel_db.text.spelling import PLUS as PLUS

Keys = NDArray[np.uint64]

# A span's key is the polynomial in this number of its words' keys. It is odd, so it has an inverse modulo 2^64.
BASE = 0x9E3779B97F4A7C15

# Punctuation beside a space, an empty line or a tab. A name runs across one only if it has one itself.
_BREAK = re.compile(r"[^\w\s'®™-]\s|\s[^\w\s]|\n\s*\n|\t|—")


def places_in(ordered: Keys | Ints, keys: Keys | Ints) -> Ints:
    """Each key's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = np.searchsorted(ordered, keys)
    return np.where(ordered.take(places, mode="clip") == keys, places, -1)


def chained(left: Keys, right: Keys) -> Keys:
    """One key for each two."""
    keys: Keys = left * np.uint64(BASE) + right
    return keys


class Spans(NamedTuple):
    first: Ints
    last: Ints  # inclusive

    def take(self, rows: Ints | Bools) -> "Spans":
        places = np.flatnonzero(rows) if rows.dtype == bool else rows  # a mask is slow to apply
        return Spans(self.first[places], self.last[places])

    @property
    def sizes(self) -> Ints:
        return self.last - self.first + 1

    @property
    def codes(self) -> Ints:
        """One number for each span, which sorts by `first` and then `last`."""
        return self.first.astype(np.int64) << 32 | self.last

    @staticmethod
    def of(codes: Ints) -> "Spans":
        return Spans(codes >> 32, codes & 0xFFFFFFFF)

    @staticmethod
    def join(parts: Sequence["Spans"]) -> "Spans":
        return Spans.of(np.concatenate([np.empty(0, np.int64), *(part.codes for part in parts)]))

    def among(self, others: "Spans") -> Bools:
        """Whether each is one of the others, which are in order."""
        return places_in(others.codes, self.codes) >= 0

    def values_at(self, wanted: "Spans", values: Ints, default: int) -> Ints:
        """Given a value for each of these spans, which are in order, that of each wanted one."""
        found: Ints = padded(values, default)[places_in(self.codes, wanted.codes)]
        return found

    def highest(self, values: Ints, words: int) -> Ints:
        """For each word of the text, the highest value of the spans that cover it, or 0."""
        owner, word = spread(self.first, self.sizes)
        return group_max(word, values[owner], words)

    def disjoint(self, order: Ints) -> Ints:
        """The rows, taken in that order, that overlap none taken before them."""
        taken, rows = bytearray(int(self.last.max(initial=0)) + 1), []
        for row, first, last in zip(order.tolist(), self.first[order].tolist(), self.last[order].tolist(), strict=True):
            if taken.find(1, first, last + 1) < 0:
                taken[first : last + 1] = b"\1" * (last + 1 - first)
                rows.append(row)
        return np.array(rows, int)

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """The sum of a whole number per word over each span."""
        running = np.cumsum(values)
        totals: NDArray[Any] = running[self.last] - running[self.first] + values[self.first]
        return totals


class Text:
    """Each array has an item for each word, and for the edges between texts. A word's gap is what stands before it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.gaps, self.words = split(texts)
        self.lengths: Ints = self.words.each(len, int)
        self.words.distinct = [word.replace(JOINER, "") for word in self.words.distinct]
        self.gap_lengths: Ints = self.gaps.each(len, int)
        self.ends: Ints = np.cumsum(self.lengths + self.gap_lengths)  # in the texts, joined by their edges
        self.starts: Ints = self.ends - self.lengths
        self.is_edge: Bools = self.words.numbers == 0
        self.edges: Ints = np.flatnonzero(self.is_edge)
        self.document: Ints = np.cumsum(self.is_edge) - 1
        self.is_sign: Bools = self.words.each(SIGNS.__contains__)
        self.breaks: Bools = self.gaps.each(_BREAK.search) | self.is_sign & self.gaps.each(str.isspace)

        self.stems = list(map(normal, self.words.distinct))  # of the distinct words
        self.stem_keys = hashes(self.stems)
        self.word_keys: Keys = self.stem_keys[self.words.numbers]
        self._running_keys: dict[bool, Keys] = {}

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def wholes(self) -> Spans:
        """Each text's words. A text with none has a span of size 0."""
        return Spans(self.edges[:-1] + 1, self.edges[1:] - 1)

    @cached_property
    def typed_keys(self) -> Keys:
        """The key of each word as typed, but for the plural of an acronym."""
        words = map(plain, self.words.distinct)
        typed = [word[:-1] if word[-1:] == "s" and word[-3:-1].isupper() and word[2:] else word for word in words]
        return hashes(typed)[self.words.numbers]

    @cached_property
    def pair_keys(self) -> Keys:
        """The key of each word together with the next."""
        return chained(self.word_keys, np.roll(self.word_keys, -1))

    def keys(self, spans: Spans, typed: bool = False) -> Keys:
        """Equal for spans with the same normal form or, if `typed`, the same words letter for letter."""
        powers, inverses = self._powers
        if typed not in self._running_keys:
            terms = (self.typed_keys if typed else self.word_keys) * powers
            self._running_keys[typed] = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
        running = self._running_keys[typed]
        keys: Keys = (running[spans.last + 1] - running[spans.first]) * inverses[spans.first]
        return keys

    def local_keys(self, spans: Spans, typed: bool = False) -> Keys:
        """As `keys`, but equal only within one text."""
        return chained(self.keys(spans, typed), self.document[spans.first].astype(np.uint64))

    def inner_breaks(self, spans: Spans) -> Ints:
        count: Ints = self._breaks_so_far[spans.last] - self._breaks_so_far[spans.first]
        return count

    def is_whole(self, spans: Spans) -> Bools:
        """Whether each span starts and ends where a word does as a reader sees it: "CD" in "CD4" does not."""
        whole: Bools = ~self._glued[spans.first] & ~self._glued[spans.last + 1]
        return whole

    @cached_property
    def sentence_starts(self) -> Bools:
        """True for each sentence's first word, and for each edge."""
        return sentence_starts(self.words, self.gaps, self.is_edge)

    @cached_property
    def sentence(self) -> Ints:
        """The number of each word's sentence among those of all the texts. An edge has that of the word before it."""
        return np.cumsum(self.sentence_starts & ~self.is_edge) - 1

    @cached_property
    def sentences(self) -> Spans:
        """The words of each sentence."""
        starts = np.flatnonzero(self.sentence_starts)
        return Spans(starts[:-1], starts[1:] - 1).take(~self.is_edge[starts[:-1]])

    def sentence_ranges(self, numbers: Ints) -> tuple[Ints, Ints, Ints]:
        """As `ranges`, for those sentences with their punctuation and without the space around them."""
        first, last = spans = self.sentences.take(numbers)
        document, start, end = self.ranges(spans)
        before, after = self.gaps.at(first, opening_marks, int), self.gaps.at(last + 1, closing_marks, int)
        return document, start - before, end + after

    def in_one_sentence(self, spans: Spans) -> Bools:
        within: Bools = spans.total(self.sentence_starts) == self.sentence_starts[spans.first]
        return within

    def covering(self, document: Ints, start: Ints, end: Ints) -> Spans:
        """The words that lie in each range of a document's characters."""
        origin = self.ends[self.edges[document]]
        return Spans(
            np.searchsorted(self.starts, origin + start), np.searchsorted(self.ends, origin + end, "right") - 1
        )

    def ranges(self, spans: Spans) -> tuple[Ints, Ints, Ints]:
        """Each span's text, and its start and end in that text's characters."""
        document = self.document[spans.first]
        origin = self.ends[self.edges[document]]
        return document, self.starts[spans.first] - origin, self.ends[spans.last] - origin

    @cached_property
    def _breaks_so_far(self) -> Ints:
        return np.cumsum(self.breaks)

    @cached_property
    def _glued(self) -> Bools:
        apart = self.is_edge | self.is_sign
        glued: Bools = (self.gap_lengths == 0) & ~apart & ~np.roll(apart, 1)
        return glued

    @cached_property
    def _powers(self) -> list[NDArray[Any]]:
        return [np.cumprod(np.full(len(self), n, np.uint64)) for n in (BASE, pow(BASE, -1, 1 << 64))]
