"""Strings, lists and look-up tables held in flat arrays, so that they can be memory-mapped."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Arrays = dict[str, NDArray[Any]]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Keys = NDArray[np.uint64]  # hashes


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges [start, start + count), as (which range, position)."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def matches(haystack: NDArray[Any], needles: NDArray[Any], limit: int | None = None) -> tuple[Ints, Ints]:
    """Every occurrence of each needle in a sorted array, or the first `limit`, as (which needle, position)."""
    starts = np.searchsorted(haystack, needles)
    if not len(haystack):
        return starts[:0], starts[:0]
    # Most needles are absent or occur once, and only the others need a second search.
    hit = np.flatnonzero(haystack.take(starts, mode="clip") == needles)
    starts = starts[hit]
    repeated = np.flatnonzero(haystack.take(starts + 1, mode="clip") == needles[hit])
    if not len(repeated):
        return hit, starts
    counts = np.ones(len(hit), int)
    counts[repeated] = np.searchsorted(haystack, needles[hit[repeated]], "right") - starts[repeated]
    owners, positions = spread(starts, counts if limit is None else np.minimum(counts, limit))
    return hit[owners], positions


def among(values: NDArray[Any], others: NDArray[Any]) -> Bools:
    """As `np.isin`, which hashes or sorts both arrays and takes several times as long."""
    ordered = np.sort(others)
    if not len(ordered):
        return np.zeros(len(values), bool)
    found: Bools = ordered.take(np.searchsorted(ordered, values), mode="clip") == values
    return found


def padded(values: NDArray[Any], last: float) -> NDArray[Any]:
    """With one more item, which is what the place -1 then gives."""
    return np.concatenate([values, [last]])


def run_starts(*columns: NDArray[Any]) -> Bools:
    """True on the first row of each run of equal rows."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def places(groups: Ints) -> Ints:
    """Each row's place within its run of equal values, from 0."""
    rows = np.arange(len(groups))
    return rows - np.maximum.accumulate(np.where(run_starts(groups), rows, 0))


def blocks(rows: int, size: int = 20_000) -> list[slice]:
    """At least one slice, which together cover that many rows. Working on one at a time bounds memory."""
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, which hashes first and takes several times as long."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def group_max(groups: Ints, values: NDArray[Any], size: int, empty: float = 0.0) -> NDArray[Any]:
    """The largest value in each group, and at least `empty`."""
    largest = np.full(size, empty, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest


def best_rows(groups: Ints, scores: Floats, count: int) -> Ints:
    """The rows of each group's highest scores, by group and best first. Ties go to the earlier row."""
    # The bits of a float32 that is not negative sort as it does.
    order = np.argsort((groups.astype(np.int64) << 32) - scores.astype(np.float32).view(np.int32), kind="stable")
    return order[places(groups[order]) < count]


def hashes(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, keys)), np.uint64)


def _offsets(lengths: Iterable[int]) -> Ints:
    return np.cumsum(np.fromiter(chain([0], lengths), np.int64))


class Strings:
    """A list of strings."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._bytes = arrays[f"{name}.bytes"].data
        self._offsets = arrays[f"{name}.offsets"]

    @staticmethod
    def pack(name: str, strings: Iterable[str]) -> Arrays:
        encoded = list(map(str.encode, strings))
        return {
            f"{name}.bytes": np.frombuffer(b"".join(encoded), np.uint8),
            f"{name}.offsets": _offsets(map(len, encoded)),
        }

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._offsets[row] : self._offsets[row + 1]], "utf-8")

    def take(self, rows: Ints) -> list[str]:
        data, bounds = self._bytes, zip(self._offsets[rows].tolist(), self._offsets[rows + 1].tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in bounds]

    def all(self) -> list[str]:
        return self.take(np.arange(len(self)))


class Lists:
    """A list of lists of integers, in compressed sparse row form."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self.offsets: Ints = arrays[f"{name}.offsets"]
        self.values: Ints = arrays[f"{name}.values"]

    @staticmethod
    def pack(name: str, lists: Sequence[Sequence[int]]) -> Arrays:
        return {
            f"{name}.offsets": _offsets(map(len, lists)),
            f"{name}.values": np.fromiter(chain.from_iterable(lists), np.int32),
        }

    def take(self, rows: Ints) -> tuple[Ints, Ints]:
        """The members of those lists, as (which of `rows`, member)."""
        starts = self.offsets[rows]
        owners, positions = spread(starts, self.offsets[rows + 1] - starts)
        return owners, self.values[positions]


class SortedKeys:
    """Sorted hashes. They are evenly spread, so a key's first bits say nearly where it is, with no search."""

    # To index the first bits takes as long as to search for a key in this many.
    _WORTH_INDEXING = 30

    def __init__(self, keys: Keys) -> None:
        self._keys, self._searched = keys, 0
        self._bits = len(keys).bit_length()

    def places(self, wanted: Keys) -> Ints:
        """Each key's first place, or -1."""
        keys = self._keys
        if not len(keys):
            return np.full(len(wanted), -1)
        self._searched += len(wanted)
        if self._searched * self._WORTH_INDEXING < len(keys):
            places = np.searchsorted(keys, wanted)
        else:
            places = self._starts.take(self._buckets(wanted)).astype(np.int64)
            rows = np.flatnonzero(keys.take(places, mode="clip") < wanted)
            for _ in range(2):
                places[rows] += 1
                rows = rows[keys.take(places[rows], mode="clip") < wanted[rows]]
            places[rows] = np.searchsorted(keys, wanted[rows])
        return np.where(keys.take(places, mode="clip") == wanted, places, -1)

    def _buckets(self, keys: Keys) -> Ints:
        return (keys >> np.uint64(64 - self._bits)).view(np.int64)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(np.bincount(self._buckets(self._keys) + 1, minlength=1 << self._bits), dtype=np.int32)


class HashTable:
    """A map from a string to any number of integers. Keys are kept as 64-bit hashes."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._keys = arrays[f"{name}.keys"]
        self._values = arrays[f"{name}.values"]

    @staticmethod
    def pack(name: str, keys: Iterable[str], values: Sequence[int] | None = None) -> Arrays:
        """Each key maps to its value or, without `values`, to its own position."""
        return HashTable.pack_hashes(name, hashes(keys), values)

    @staticmethod
    def pack_hashes(name: str, hashed: NDArray[np.uint64], values: Sequence[int] | Ints | None = None) -> Arrays:
        order = np.argsort(hashed, kind="stable")
        found = order if values is None else np.asarray(values)[order]
        return {f"{name}.keys": hashed[order], f"{name}.values": found.astype(np.int32)}

    def find(self, keys: Iterable[str]) -> tuple[Ints, Ints]:
        """Every hit, as (which of `keys`, value)."""
        return self.find_hashes(hashes(keys))

    def find_hashes(self, hashed: NDArray[np.uint64], limit: int | None = None) -> tuple[Ints, Ints]:
        owners, positions = matches(self._keys, hashed, limit)
        return owners, self._values[positions]
