"""Many strings of which few are distinct, so that a function is worked out once for each."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from reel_db.arrays import Ints


def numbered[T: Hashable](items: Sequence[T]) -> tuple[list[T], Ints]:
    """The distinct items as they first come, and each item's place among them."""
    number: dict[T, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(number.__getitem__, items), np.int64, len(items))
    return list(number), numbers


class StringColumn:
    """A sequence of strings, as the distinct ones and a number for each place."""

    def __init__(self, strings: Sequence[str], places: Ints) -> None:
        """The sequence is the strings at those places."""
        self.distinct, numbers = numbered(strings)
        self.numbers: Ints = numbers[places]
        self._known: dict[object, NDArray[Any]] = {}

    def each(self, function: Callable[[str], object], dtype: DTypeLike = bool) -> NDArray[Any]:
        """The function's value at each place. It is worked out once, however many stages ask."""
        if (function, dtype) not in self._known:
            self._known[function, dtype] = np.fromiter(map(function, self.distinct), dtype, len(self.distinct))
        values: NDArray[Any] = self._known[function, dtype].take(self.numbers)
        return values

    def at(self, places: Ints, function: Callable[[str], object], dtype: DTypeLike = bool) -> NDArray[Any]:
        """The function's value at some places only."""
        numbers = self.numbers[places]
        wanted = np.zeros(len(self.distinct), bool)
        wanted[numbers] = True
        used = np.flatnonzero(wanted)
        results: NDArray[Any] = np.zeros(len(self.distinct), dtype)
        results[used] = np.fromiter(map(function, map(self.distinct.__getitem__, used.tolist())), dtype, len(used))
        values: NDArray[Any] = results[numbers]
        return values
