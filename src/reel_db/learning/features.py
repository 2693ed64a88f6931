"""A network's input, by name.

A feature is declared where it is computed, as a key of the dictionary. A network keeps the names that it was fitted
on, and refuses any other set, so a renamed or forgotten feature cannot pass as a column of zeros.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reel_db.arrays import Bools, Floats, Ints

# Each value has a row for each example. It is one column, or a matrix of related ones, such as a word's vector.
Features = dict[str, Floats | Bools | Ints]


def column_names(features: Features) -> tuple[str, ...]:
    """The name of each column. A matrix's name is repeated for each of its columns."""
    return tuple(name for name in sorted(features) for _ in range(_width(features[name])))


def matrix(features: Features, columns: Sequence[str], dtype: type[np.floating]) -> Floats:
    """The features side by side, in the order of `columns`, which must name exactly these."""
    _check(features, columns)
    transposed = np.empty((len(columns), len(features[columns[0]])), dtype)
    start = 0
    for name in dict.fromkeys(columns):
        width = _width(features[name])
        transposed[start : start + width] = features[name].T
        start += width
    return transposed.T


def sparse_matrix(features: Features, columns: Sequence[str]) -> sparse.coo_array:
    """As `matrix`."""
    _check(features, columns)
    entries = []
    for name in dict.fromkeys(columns):
        places = np.flatnonzero(values := features[name].ravel())
        row, column = np.divmod(places, _width(features[name]))
        entries.append((values[places], row, column + columns.index(name)))
    values, row, column = map(np.concatenate, zip(*entries, strict=True))
    return sparse.coo_array((values.astype(float), (row, column)), shape=(len(features[columns[0]]), len(columns)))


def _check(features: Features, columns: Sequence[str]) -> None:
    if sorted(columns) != list(column_names(features)):
        unknown, missing = sorted(features.keys() - set(columns)), sorted(set(columns) - features.keys())
        raise ValueError(f"The network has other features or widths: {unknown} are unknown, and {missing} missing.")


def joined(parts: Sequence[Features]) -> Features:
    """The rows of all the parts, which must have the same features."""
    names = set().union(*parts)
    columns: dict[str, list[NDArray[Any]]] = {name: [part[name] for part in parts] for name in sorted(names)}
    return {name: np.concatenate(values) for name, values in columns.items()}


def _width(values: Floats | Bools | Ints) -> int:
    return 1 if values.ndim == 1 else int(values.shape[1])
