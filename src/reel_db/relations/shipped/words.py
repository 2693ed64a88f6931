"""The words around meetings and entities, as hashed features for the linear models."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, hashes, spread
from reel_db.relations.shipped.pairs import EntityPairs, rows_of
from reel_db.relations.shipped.reading import SYMBOLS, Outline
from reel_db.text.tokens import Keys, chained

# Features share this many weights. With some 30,000 in use, an unknown one seldom meets a known one's.
SLOT_BITS = 20
# Between mentions further apart than this many words, only those next to each are read.
MAX_BETWEEN = 12
AROUND = 3
WIDE = 4  # words on each side of a lone mention
SHORT_OUTLINE = 5  # so few symbols between two mentions recur as a whole
WORD_PREFIX = 6  # a crude stem: "induced" and "induction", "associated" and "association"
SUFFIX = 4  # which often gives a class: -mycin, -itis


class Bag(NamedTuple):
    """A sparse matrix: each entry is one feature of one row."""

    size: int
    rows: Ints
    slots: Ints
    values: Floats


def _bag(groups: Ints, size: int, side: Bools, features: dict[str, tuple[Ints, Keys | Ints]]) -> Bag:
    """Each feature is some items with a key for each, told apart by its name and by its item's `side`.

    A row of the bag is a group of items, each of which counts for less the more there are.
    """
    rows = np.concatenate([rows for rows, _ in features.values()])
    names = np.repeat(hashes(features), [len(rows) for rows, _ in features.values()])
    values = np.concatenate([values.astype(np.uint64) for _, values in features.values()])
    keys = chained(chained(names + side[rows].astype(np.uint64), values), np.zeros(1, np.uint64))
    slots = (keys >> np.uint64(64 - SLOT_BITS)).astype(np.int64)
    return Bag(size, groups[rows], slots, (np.bincount(groups)[groups] ** -0.5)[rows])


class Words:
    def __init__(self, pairs: EntityPairs, outline: Outline) -> None:
        self._pairs, self._outline, text = pairs, outline, pairs.text
        stems = ("0" if stem.isdigit() else stem[:WORD_PREFIX] for stem in text.stems)
        self._keys = hashes(stems)[text.words.numbers]
        owners, inside = spread(pairs.spans.first, pairs.spans.sizes)
        self._keys[inside] = pairs.is_chemical[owners]  # so that the words around say nothing of other concepts
        self._opens, self._closes = (each[pairs.sentence] for each in text.sentences)

    def _words(self, rows: Ints, starts: Ints, ends: Ints, twos: bool = False) -> tuple[Ints, Keys]:
        """Each word in [start, end), or each two in a row."""
        owners, words = spread(starts, np.maximum(ends - starts - twos, 0))
        return rows[owners], chained(self._keys[words], self._keys[words + 1]) if twos else self._keys[words]

    def _left(self, rows: Ints, occurrences: Ints, count: int, twos: bool = False) -> tuple[Ints, Keys]:
        first = self._pairs.spans.first[occurrences]
        return self._words(rows, np.maximum(first - count, self._opens[occurrences]), first, twos)

    def _right(self, rows: Ints, occurrences: Ints, count: int, twos: bool = False) -> tuple[Ints, Keys]:
        after = self._pairs.spans.last[occurrences] + 1
        return self._words(rows, after, np.minimum(after + count, self._closes[occurrences] + 1), twos)

    def _symbols(self, occurrences: Ints, *steps: int) -> Ints:
        """One number for the symbols at those steps from each occurrence."""
        near = self._outline.near(self._outline.place[occurrences], np.array(steps))
        numbers: Ints = near @ len(SYMBOLS) ** np.arange(len(steps))
        return numbers

    def meetings(self) -> Bag:
        """For each pair, the words of the sentences that it shares."""
        pairs, outline, meetings = self._pairs, self._outline, self._pairs.in_sentence
        first, second, gap = pairs.first[meetings], pairs.second[meetings], pairs.gap[meetings]
        rows, start = np.arange(len(meetings)), pairs.spans.last[first] + 1
        end = start + gap * (gap <= MAX_BETWEEN)
        length = np.maximum(outline.place[second] - outline.place[first] - 1, 0)
        owners, places = spread(outline.place[first], np.maximum(outline.place[second] - outline.place[first], 0))
        symbols = outline.symbols
        whole = self._symbols(first, *range(1, SHORT_OUTLINE + 1)) % len(SYMBOLS) ** np.minimum(length, SHORT_OUTLINE)
        whole[length > SHORT_OUTLINE] = -1
        features: dict[str, tuple[Ints, Keys | Ints]] = {
            "gap": (rows, np.frexp(gap)[1]),
            "between": self._words(rows, start, end),
            "between, two": self._words(rows, start, end, twos=True),
            "before": self._left(rows, first, AROUND),
            "next": self._right(rows, first, AROUND),
            "last": self._left(rows, second, AROUND),
            "after": self._right(rows, second, AROUND),
            "outline": (rows, whole),
            "outline, before": (rows, whole * len(SYMBOLS) + self._symbols(first, -1)),
            "symbol": (owners, symbols[places]),
            "symbol, two": (owners, symbols[places] * len(SYMBOLS) + symbols[places + 1]),
            "symbols at the ends": (rows, self._symbols(first, 1) * len(SYMBOLS) + self._symbols(second, -1)),
            "symbols before": (rows, self._symbols(first, -1, -2)),
            "symbols last": (rows, self._symbols(second, -1, -2)),
            "symbols after": (rows, self._symbols(second, 1, 2)),
        }
        return _bag(pairs.pair[meetings], len(pairs), pairs.is_chemical[first], features)

    def contexts(self) -> Bag:
        """For each entity, the words beside its mentions."""
        rows = np.arange(len(self._pairs.concept))
        features: dict[str, tuple[Ints, Keys | Ints]] = {
            "left": self._left(rows, rows, 1),
            "right": self._right(rows, rows, 1),
            "left, two": self._left(rows, rows, 2, twos=True),
            "right, two": self._right(rows, rows, 2, twos=True),
            "on the left": self._left(rows, rows, WIDE),
            "on the right": self._right(rows, rows, WIDE),
            "symbol left": (rows, self._symbols(rows, -1)),
            "symbol right": (rows, self._symbols(rows, 1)),
            "symbols left": (rows, self._symbols(rows, -1, -2)),
            "symbols right": (rows, self._symbols(rows, 1, 2)),
            "symbols around": (rows, self._symbols(rows, -1, 1)),
        }
        return _bag(self._pairs.entity, len(self._pairs.opening), self._pairs.is_chemical, features)

    def names(self) -> Bag:
        """What each entity is, by its first mention's words and by its ancestors' labels."""
        pairs, text = self._pairs, self._pairs.text
        spans, rows = pairs.spans.take(pairs.opening), np.arange(len(pairs.opening))
        owners, words = spread(spans.first, spans.sizes)
        below, above = rows_of(pairs.lineage.concept, pairs.concept[pairs.opening])
        endings = hashes(text.stems[number][-SUFFIX:] for number in text.words.numbers[spans.last].tolist())
        features: dict[str, tuple[Ints, Keys | Ints]] = {
            "word": (owners, text.word_keys[words]),
            "ending": (rows, endings),
            "under": (below, pairs.lineage.label[above]),
        }
        return _bag(rows, len(rows), pairs.is_chemical[pairs.opening], features)
