"""The two inexact searches over names: by character n-grams, and by meaning. Each does bounded work per query."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from reel_db.arrays import Arrays, Bools, Floats, Ints, Keys, Lists, best_rows, blocks, distinct, run_starts, spread
from reel_db.linker.auto.vectors import UNIT, Units, grams, sums
from reel_db.text.phrases import Phrases

GRAM_SIZE = 6
# A query reads the lists of its rarest n-grams, up to this many entries. No longer list is kept.
POSTINGS = 400
# Nor is one that more than this share of the names have, in an ontology large enough to tell.
MAX_SHARE, MIN_POSTINGS = 0.02, 50
# Names are clustered, BRANCHES ways at a time, until no leaf has more than LEAF.
BRANCHES = 32
LEAF = 128
# A query reads this many of the nearest leaves. On the training splits, five times as many find no more concepts.
PROBES = 6
_RARITIES = 8  # an n-gram weighs the log of its rarity, as a whole number below this
_STRIPES = 64
_ROUNDS = 4  # of k-means, on a sample of this many vectors for each centre:
_SAMPLE = 64


class GramSearch:
    def __init__(self, arrays: Arrays) -> None:
        self._postings = Lists(arrays, "grams")
        self._damping = arrays["grams.damping"]
        self._bits = (len(self._postings.offsets) - 1).bit_length() - 1

    @staticmethod
    def pack(phrases: Phrases, names: Ints) -> Arrays:
        """`names` are the texts to be found."""
        texts, bits = phrases.joined, min(len(names).bit_length() + 6, 20)

        def entries() -> Iterator[Ints]:
            for block in blocks(len(names)):
                owners, buckets = _terms(phrases, names[block], bits)
                yield distinct(buckets.astype(np.int64) << 32 | names[block][owners])

        counts = np.zeros(1 << bits, int)
        kept = []
        for keys in entries():
            counts += np.bincount(keys >> 32, minlength=len(counts))
            kept.append(keys[counts[keys >> 32] <= POSTINGS])
        counts[counts > min(POSTINGS, max(MAX_SHARE * len(names), MIN_POSTINGS))] = 0
        keys = np.concatenate([keys[counts[keys >> 32] > 0] for keys in kept])
        keys.sort()
        return {
            "grams.offsets": np.concatenate([[0], np.cumsum(counts)]).astype(np.int32),
            "grams.values": keys.astype(np.int32),
            "grams.damping": np.fromiter(map(len, texts), np.float32, len(texts)).clip(1) ** -0.5,
        }

    def search(
        self, phrases: Phrases, rows: Ints, also: tuple[Ints, Keys], count: int, usable: Bools | None
    ) -> tuple[Ints, Ints]:
        """The names that share most rare n-grams with those texts, for their length, as (which of `rows`, name).

        `also` holds further words to look for, as (which of `rows`, key).
        """
        text, bucket = _terms(phrases, rows, self._bits)
        text, bucket = np.concatenate([text, also[0]]), np.concatenate([bucket, _bucket(also[1], self._bits)])
        sizes = self._postings.offsets[bucket + 1] - self._postings.offsets[bucket]
        keys = distinct(text.astype(np.int64) << 40 | sizes.astype(np.int64) << 24 | bucket)
        text, sizes, bucket = keys >> 40, keys >> 24 & 0xFFFF, keys & 0xFFFFFF
        spent = np.cumsum(sizes)
        affordable = spent - np.maximum.accumulate(np.where(run_starts(text), spent - sizes, 0)) <= POSTINGS
        owner, name = self._postings.take(bucket[affordable])
        rarity = (np.log(len(self._damping) / sizes[affordable].clip(1)) - 1).clip(1, _RARITIES - 1).astype(int)
        shift = len(self._damping).bit_length()
        # Text, name and rarity in as few bits as will do, since sorting these is most of the search's work.
        width = np.promote_types(np.min_scalar_type((len(rows) << shift) * _RARITIES), np.uint32)
        hits = ((text[affordable] << shift) * _RARITIES + rarity).astype(width)[owner] + name.astype(width) * _RARITIES
        hits.sort()
        first = np.flatnonzero(run_starts(hits // _RARITIES))
        shared = np.add.reduceat(hits % _RARITIES, first).astype(np.float32)
        pairs = (hits[first] // _RARITIES).astype(np.int64)
        text, name = pairs >> shift, pairs & ((1 << shift) - 1)
        scores = shared * self._damping[name] * (True if usable is None else usable[name])
        best = _leaders(text, scores, len(rows), count)
        return text[best], name[best]


def _terms(phrases: Phrases, rows: Ints, bits: int) -> tuple[Ints, Ints]:
    """Those texts' n-grams, as (which of `rows`, bucket). Words count too, as a short one has no n-gram of its own."""
    [(owners, buckets)] = grams([phrases.joined[row] for row in rows.tolist()], [GRAM_SIZE], bits)
    owner, place = spread(phrases.offsets[rows], phrases.sizes[rows])
    words = phrases.words[place]
    real = ~phrases.marks[words]
    hashed = _bucket(phrases.word_keys[words[real]], bits)
    return np.concatenate([owners, owner[real]]), np.concatenate([buckets, hashed])


def _bucket(word_keys: Keys, bits: int) -> Ints:
    return (word_keys >> np.uint64(64 - bits)).astype(np.int32)


def _leaders(text: Ints, scores: Floats, texts: int, count: int) -> Ints:
    """`best_rows`, sorting only the rows that come within half of their text's best."""
    starts = np.flatnonzero(run_starts(text))
    bar = np.zeros(texts, np.float32)
    bar[text[starts]] = np.maximum.reduceat(scores, starts) / 2
    rows = np.flatnonzero(scores > bar[text])
    return rows[best_rows(text[rows], scores[rows], count)]


class VectorSearch:
    def __init__(self, arrays: Arrays) -> None:
        self._leaves = Lists(arrays, "leaves")
        self._vectors = arrays["leaves.vectors"]
        self._centres = arrays["leaves.centres"]

    @staticmethod
    def pack(vectors: Units, names: Ints) -> Arrays:
        leaves = list(_cluster(vectors, names))
        members = np.concatenate(leaves).astype(np.int32)
        offsets = np.cumsum([0, *map(len, leaves)])
        centres = sums(vectors, np.ones(len(vectors), np.float32), members, offsets)[0]
        return {
            "leaves.offsets": offsets,
            "leaves.values": members,
            "leaves.vectors": vectors[members],
            "leaves.centres": centres.astype(np.float32),
        }

    def search(self, queries: Units, count: int, usable: Bools | None) -> tuple[Ints, Ints]:
        """The names nearest to each query among its nearest leaves, as (query, name)."""
        floats, probes = queries.astype(np.float32), min(PROBES, len(self._centres))
        members, offsets = self._leaves.values, self._leaves.offsets
        nearness = floats @ self._centres.T
        if usable is not None and len(members):
            nearness[:, ~np.logical_or.reduceat(usable[members], offsets[:-1])] = -(UNIT**2)
        probed = _highest(nearness, probes).ravel()
        scores = self._scores(floats, probed, probes, usable).reshape(len(queries), probes * LEAF)
        # The best of each of many stripes give a bar that enough scores reach, for a fraction of a partition's work.
        stripes = scores.reshape(len(queries), probes * LEAF // _STRIPES, _STRIPES).max(axis=1)
        bar = np.maximum(np.partition(stripes, -count, axis=1)[:, -count], 1)
        query, best = np.divmod(np.flatnonzero(scores >= bar[:, None]), probes * LEAF)
        query, best = query[kept := best_rows(query, scores[query, best], count)], best[kept]
        return query, members[offsets[probed[query * probes + best // LEAF]] + best % LEAF]

    def _scores(self, queries: Floats, probed: Ints, probes: int, usable: Bools | None) -> Floats:
        """A row of products for each probe. A leaf is read once, for all the queries that probe it."""
        offsets, order = self._leaves.offsets, np.argsort(probed, kind="stable")
        asking, products = queries[order // probes], np.zeros((len(probed), LEAF), np.float32)
        first = np.flatnonzero(run_starts(probed[order]))
        leaves = probed[order[first]]
        spans = zip(offsets[leaves].tolist(), offsets[leaves + 1].tolist(), strict=True)
        for (low, high), (start, end) in zip(pairwise([*first.tolist(), len(order)]), spans, strict=True):
            block = products[low:high, : end - start]
            np.matmul(asking[low:high], self._vectors[start:end].astype(np.float32).T, out=block)
            if usable is not None:
                block *= usable[self._leaves.values[start:end]]
        scores = np.empty_like(products)
        scores[order] = products
        return scores


def _highest(values: Floats, count: int) -> Ints:
    """The columns of each row's highest values, which are overwritten. For so few, a partition is slower."""
    rows, columns = np.arange(len(values)), np.empty((len(values), count), int)
    for n in range(count):
        columns[:, n] = values.argmax(axis=1)
        values[rows, columns[:, n]] = -np.inf
    return columns


def _cluster(vectors: Units, names: Ints) -> Iterator[Ints]:
    """The leaves of a tree of spherical k-means."""
    if len(names) <= LEAF:
        yield names
        return
    ways = min(BRANCHES, -(-len(names) * 3 // (2 * LEAF)))
    sample = vectors[names[:: max(1, len(names) // (ways * _SAMPLE))]].astype(np.float32)
    centres = sample[:: len(sample) // ways][:ways]
    for _ in range(_ROUNDS):
        nearest = (sample @ centres.T).argmax(axis=1)
        totals = np.eye(ways, dtype=np.float32)[nearest].T @ sample
        centres = np.rint(UNIT * totals / (np.linalg.norm(totals, axis=1, keepdims=True) + 1))
    nearest = np.concatenate([(vectors[names[b]] @ centres.T).argmax(axis=1) for b in blocks(len(names))])
    if np.bincount(nearest).max() > 0.9 * len(names):  # all but identical, so any cut will do
        nearest = np.arange(len(names)) * ways // len(names)
    for way in distinct(nearest):
        yield from _cluster(vectors, names[nearest == way])
