"""CONTES in the word vectors' own space: a linear map that moves a mention's vector towards its concept's.

projected = v + v @ dense + the sum of the rows of the mention's cues. Its targets are concepts' vectors, not their
ids, so what it learns on one ontology ("-toxicity" names a disease of the organ) carries over to any other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reel_db.linker.arrays import Floats, Ints, hashes
from reel_db.linker.auto.lexicon import Queries
from reel_db.linker.auto.vectors import DIMENSIONS, UNIT, Units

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

    def matrix(self, keys: NDArray[np.uint64], texts: int) -> sparse.csr_array:
        """A column for each of those sorted keys."""
        column = np.searchsorted(keys, self.key)
        known = np.flatnonzero(column < len(keys))
        known = known[keys[column[known]] == self.key[known]]
        entries = (self.weight[known], column[known], np.searchsorted(self.text[known], np.arange(texts + 1)))
        return sparse.csr_array(entries, shape=(texts, len(keys)))


class Projection(NamedTuple):
    keys: NDArray[np.uint64]  # of the cues that have a row, sorted
    rows: Units
    dense: Units

    @staticmethod
    def identity() -> "Projection":
        return Projection(
            np.empty(0, np.uint64), np.empty((0, DIMENSIONS), np.int8), np.zeros((DIMENSIONS,) * 2, np.int8)
        )

    def apply(self, queries: Queries) -> tuple[Floats, Floats]:
        """The projected vectors, and the share of each text's cues that are known."""
        cues, vectors = Cues.of(queries), queries.vectors.astype(np.float32)
        known = cues.matrix(self.keys, len(vectors))
        own = sparse.csr_array((known.data, np.arange(known.nnz), known.indptr), shape=(len(vectors), known.nnz))
        moves = own @ self.rows[known.indices].astype(np.float32) + vectors @ self.dense.astype(np.float32) / UNIT
        total = np.bincount(cues.text, cues.weight, len(vectors))
        return vectors / UNIT + moves * STEP, known.sum(axis=1) / total
