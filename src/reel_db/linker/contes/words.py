"""Word vectors: a pretrained encoder's, which a model names, or a table, which it holds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse
from xxhash import xxh3_64

from reel_db.arrays import Arrays, Floats, HashTable
from reel_db.errors import InputError
from reel_db.learning.encoder import Encoder
from reel_db.progress import progress

# A model keeps this word's vector, by which it knows its encoder again.
PROBE = "habitat"
# One network on two processors agrees far more closely than this, and two networks far less.
MIN_PROBE_COSINE = 0.99
# Words encoded between two steps of the progress bar; a batch of mentions has fewer, and shows none.
ENCODING_BLOCK = 4096


class WordEmbedding(Protocol):
    arrays: Arrays  # what a model keeps of them

    def encode(self, words: Sequence[str]) -> Floats:
        """A unit row for each word, and zeros for a word that has no vector."""


class EncodedWords:
    """Each word on its own through a pretrained encoder, so that no word is out of vocabulary."""

    def __init__(self, name: str, probe: Floats | None = None) -> None:
        self._encoder = Encoder(name)
        [found] = self._encoder.encode([PROBE])
        if probe is not None and (probe.shape != found.shape or probe @ found < MIN_PROBE_COSINE):
            raise InputError(f"The encoder {name} has changed since the model was trained: restore it, or train again.")
        self.arrays: Arrays = {"probe": found if probe is None else probe}

    def encode(self, words: Sequence[str]) -> Floats:
        if len(words) <= ENCODING_BLOCK:
            return self._encoder.encode(words)
        blocks = []
        with progress("Encoding words", len(words)) as advance:
            for start in range(0, len(words), ENCODING_BLOCK):
                blocks.append(self._encoder.encode(words[start : start + ENCODING_BLOCK]))
                advance(len(blocks[-1]))
        return np.concatenate(blocks)


class TabledWords:
    """Vectors from word2vec, GloVe or fastText. With fastText's, an unseen word is the sum of its n-grams."""

    _MEMBERS = (
        "word.keys",
        "word.values",
        "word.vectors",
        "ngram.keys",
        "ngram.values",
        "ngram.vectors",
        "ngram.sizes",
    )

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: arrays[name] for name in self._MEMBERS}

    @classmethod
    def pack(
        cls, words: Sequence[str], vectors: Floats, grams: Sequence[str], gram_vectors: Floats, sizes: range
    ) -> "TabledWords":
        # Half precision halves the model and moves a cosine by less than 0.001. Scaling keeps values in its range.
        return cls(
            HashTable.pack("word", words)
            | HashTable.pack("ngram", grams)
            | {
                "word.vectors": unit_rows(vectors).astype(np.float16),
                "ngram.vectors": (gram_vectors / (np.abs(gram_vectors).max(initial=0) or 1)).astype(np.float16),
                "ngram.sizes": np.array(sizes, np.int32),
            }
        )

    def encode(self, words: Sequence[str]) -> Floats:
        sizes = self.arrays["ngram.sizes"].tolist()
        vectors = np.zeros((len(words), self.arrays["word.vectors"].shape[1]), np.float32)
        known, rows = HashTable(self.arrays, "word").find(words)
        vectors[known] = self.arrays["word.vectors"][rows]
        unseen = np.setdiff1d(np.arange(len(words)), known).tolist()
        if grams := [(n, gram) for n in unseen for gram in ngrams(words[n], sizes)]:
            hits, rows = HashTable(self.arrays, "ngram").find(gram for _, gram in grams)
            owners = np.array([n for n, _ in grams])[hits]
            shape = len(words), len(self._gram_vectors)
            vectors += sparse.csr_array((np.ones(len(rows), np.float32), (owners, rows)), shape) @ self._gram_vectors
        return unit_rows(vectors)

    @cached_property
    def _gram_vectors(self) -> Floats:
        return self.arrays["ngram.vectors"].astype(np.float32)


def ngrams(word: str, sizes: Sequence[int]) -> list[str]:
    """fastText's character n-grams, which mark the word's two ends."""
    marked = f"<{word}>"
    return [marked[start : start + size] for size in sizes for start in range(len(marked) - size + 1)]


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def fingerprint(vectors: WordEmbedding) -> str:
    digest = xxh3_64()
    for array in vectors.arrays.values():
        digest.update(array.tobytes())
    return digest.hexdigest()
