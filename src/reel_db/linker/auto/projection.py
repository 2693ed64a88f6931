"""CONTES in the word vectors' own space: a linear map that moves a mention's vector towards its concept's.

projected = v + v @ dense + the sum of the rows of the mention's cues. Its targets are concepts' vectors, not their
ids, so what it learns on one ontology ("-toxicity" names a disease of the organ) carries over to any other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Floats, Ints, hashes
from reel_db.linker.auto.lexicon import Queries
from reel_db.linker.auto.vectors import DIMENSIONS, UNIT, Units, weighted_sums

# A word's first letters are a cue that its derived forms share: "nephrotoxic", "nephropathy".
PREFIX = 6
HEAD_WEIGHT = 0.5
# Weights are stored as whole multiples of this, which keeps products exact.
STEP = 1 / 256


class Cues(NamedTuple):
    """The hashed words, word beginnings, head word and whole bag of words of some texts, in the texts' order."""

    text: Ints
    key: NDArray[np.uint64]
    weight: Floats

    @staticmethod
    def of(queries: Queries) -> "Cues":
        phrases, heads = queries.phrases, queries.heads
        words, everyone = phrases.word_keys[phrases.words], np.arange(len(phrases))
        beginnings = hashes([word[:PREFIX] + "-" for word in phrases.vocabulary])[phrases.words]
        shares = queries.word_lengths[phrases.words] / np.maximum(queries.lengths, 1e-3)[phrases.owners]
        text = np.concatenate([phrases.owners, phrases.owners, phrases.owners[heads], everyone])
        key = np.concatenate([words, beginnings, words[heads] + np.uint64(1), phrases.bags + np.uint64(2)])
        weight = np.concatenate([shares, shares, np.full(heads.sum(), HEAD_WEIGHT), np.ones(len(everyone))])
        order = np.argsort(text, kind="stable")
        return Cues(text[order], key[order], weight[order].astype(np.float32))

    def among(self, keys: NDArray[np.uint64], texts: int) -> tuple[Floats, Ints, Ints]:
        """Each text's run of (weight, place in the sorted keys), for its cues that are there."""
        column = np.searchsorted(keys, self.key)
        known = np.flatnonzero(column < len(keys))
        known = known[keys[column[known]] == self.key[known]]
        return (self.weight[known], column[known], np.searchsorted(self.text[known], np.arange(texts + 1)))


class Projection(NamedTuple):
    keys: NDArray[np.uint64]  # of the cues that have a row, sorted
    rows: Units
    dense: Units
    targets: NDArray[np.uint32]  # the labels' keys of the concepts that it was fitted towards, sorted, with repeats

    @staticmethod
    def identity() -> "Projection":
        rows, dense = np.empty((0, DIMENSIONS), np.int8), np.zeros((DIMENSIONS,) * 2, np.int8)
        return Projection(np.empty(0, np.uint64), rows, dense, np.empty(0, np.uint32))

    def times_aimed(self, labels: NDArray[np.uint32]) -> Ints:
        """How many texts led to each label. Where none did, the projection is only guessing."""
        return np.searchsorted(self.targets, labels, "right") - np.searchsorted(self.targets, labels)

    def apply(self, queries: Queries) -> tuple[Floats, Floats]:
        """The projected vectors, and the share of each text's cues that are known."""
        cues, vectors = Cues.of(queries), queries.vectors.astype(np.float32)
        weights, rows, offsets = cues.among(self.keys, len(vectors))
        moves = weighted_sums(self.rows, weights, rows, offsets) + vectors @ self.dense.astype(np.float32) / UNIT
        known = np.bincount(np.repeat(np.arange(len(vectors)), np.diff(offsets)), weights, len(vectors))
        return vectors / UNIT + moves * STEP, known / np.bincount(cues.text, cues.weight, len(vectors))
