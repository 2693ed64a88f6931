"""Static word vectors: a word's is the sum of its own row, if it has one, and its character n-grams' rows.

A phrase's vector is the sum of its words', so a word's length is its weight. Unit vectors are rounded to whole
numbers, whose float32 dot products are exact: no result depends on how a matrix product was blocked.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh3_64_hexdigest

from reel_db.arrays import Arrays, Bools, Floats, Ints, blocks, distinct, hashes, matches

DIMENSIONS = 192
GRAM_SIZES = (3, 4, 5)
BUCKET_BITS = 15
# The length of a rounded unit vector. Its square is far below 2^24, where float32 stops counting exactly.
UNIT = 127
# A stored row is 16 even levels and a scale. This step, in standard deviations, suits normal values best.
_LEVELS, _STEP = 16, 0.335
# Texts and pairs whose float vectors are held at once, so that they stay in the processor's cache.
_BLOCK, _PAIRS = 4096, 256
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing's multiplier

Units = NDArray[np.int8]


class WordVectors:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @staticmethod
    def of(known: NDArray[np.uint64], table: Floats) -> "WordVectors":
        """From the sorted hashes of the words that have a row, and the rows as `pieces` numbers them."""
        scales = (np.sqrt((table**2).mean(axis=1)) * _STEP).astype(np.float16)
        levels = table / np.maximum(scales, np.finfo(np.float16).tiny)[:, None] + _LEVELS / 2
        levels = levels.clip(0, _LEVELS - 1).astype(np.uint8)
        low, high = np.hsplit(levels, 2)
        return WordVectors({"known": known, "levels": low + _LEVELS * high, "scales": scales})

    @cached_property
    def digest(self) -> str:
        return xxh3_64_hexdigest(self.arrays["scales"].tobytes())

    def knows(self, keys: NDArray[np.uint64]) -> Bools:
        """Whether each word has a row of its own, as the common ones do."""
        return np.bincount(matches(self.arrays["known"], keys)[0], minlength=len(keys)) > 0

    def embed(self, words: Sequence[str]) -> tuple[Units, Floats]:
        """Each word's direction and length."""
        return _joined([self._embed(words[block]) for block in blocks(len(words), _BLOCK)])

    def _embed(self, words: Sequence[str]) -> tuple[Units, Floats]:
        weights, rows, offsets = pieces(words, self.arrays["known"])
        used, places = _compact(rows, len(self.arrays["scales"]))
        packed = self.arrays["levels"][used]
        # Twice the distance from the middle level, which is a whole number.
        table = 2 * np.hstack([packed & (_LEVELS - 1), packed >> 4]).view(np.int8) - (_LEVELS - 1)
        return units(weighted_sums(table, weights * self.arrays["scales"][rows] / 2, places, offsets))


def pieces(words: Sequence[str], known: NDArray[np.uint64]) -> tuple[Floats, Ints, Ints]:
    """Each word's run of (weight, row of the table). The rows are the n-gram buckets, then the known words."""
    owners, buckets = [], []
    for owner, bucket in grams(words, GRAM_SIZES, BUCKET_BITS):
        owners.append(owner)
        buckets.append(bucket)
    shares = np.bincount(np.concatenate(owners))[np.concatenate(owners)] ** -0.5
    whole, place = matches(known, hashes(words))
    weights = np.concatenate([shares, np.ones(len(whole))], dtype=np.float32)
    where = (np.concatenate([*owners, whole]), np.concatenate([*buckets, place + (1 << BUCKET_BITS)]))
    order = np.argsort(where[0], kind="stable")
    return (weights[order], where[1][order], np.searchsorted(where[0][order], np.arange(len(words) + 1)))


def grams(texts: Sequence[str], sizes: Sequence[int], bits: int) -> list[tuple[Ints, Ints]]:
    """For each size up to 8, the byte n-grams of every "<text>", as (which text, a hash of that many bits)."""
    data = np.frombuffer("".join([f"<{text}>" for text in texts]).encode(), np.uint8)
    owners = np.cumsum(data == ord("<"), dtype=np.int32) - 1
    found, numbers = list[tuple[Ints, Ints]](), data.astype(np.uint64)
    for size in range(2, max(sizes) + 1):
        numbers = numbers[:-1] << np.uint64(8) | data[size - 1 :]
        if size in sizes:
            inside = owners[: len(numbers)] == owners[size - 1 :]
            hashed = numbers[inside] * _GOLDEN >> np.uint64(64 - bits)
            found.append((owners[: len(numbers)][inside], hashed.astype(np.int32)))
    return found


def units(vectors: Floats) -> tuple[Units, Floats]:
    """The rows' rounded directions, and their lengths."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + np.float32(1e-6)
    return np.rint(vectors * (UNIT / lengths)[:, None]).astype(np.int8), lengths


def sums(vectors: Units, weights: Floats, rows: Ints, offsets: Ints) -> tuple[Units, Floats]:
    """The direction and length of the weighted sum over each run of `rows`."""
    found = []
    for block in blocks(len(offsets) - 1, _BLOCK):
        bounds = offsets[block.start : block.stop + 1]
        members = rows[bounds[0] : bounds[-1]]
        found.append(units(weighted_sums(vectors, weights[members] / np.float32(UNIT), members, bounds - bounds[0])))
    return _joined(found)


def weighted_sums(vectors: Units, weights: Floats, rows: Ints, offsets: Ints) -> Floats:
    """The sum of weight * vectors[row] over each run."""
    used, places = _compact(rows, len(vectors))
    matrix = sparse.csr_array((weights, places, offsets), shape=(len(offsets) - 1, len(used)))
    totals: Floats = matrix @ vectors[used].astype(np.float32)
    return totals


def _compact(rows: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct rows, and each row's place among them."""
    used, places = distinct(rows), np.empty(size, np.int32)
    places[used] = np.arange(len(used))
    return used, places[rows]


def _joined(parts: list[tuple[Units, Floats]]) -> tuple[Units, Floats]:
    return np.concatenate([directions for directions, _ in parts]), np.concatenate([lengths for _, lengths in parts])


def cosines(left: Units, rows: Ints, right: Units, other_rows: Ints) -> Floats:
    """Of left[rows] and right[other_rows], pair by pair."""
    products = np.empty(len(rows), np.float32)
    for block in blocks(len(rows), _PAIRS):
        one, other = left.take(rows[block], axis=0), right.take(other_rows[block], axis=0)
        products[block] = np.vecdot(one.astype(np.float32), other.astype(np.float32))
    return products / np.float32(UNIT * UNIT)
