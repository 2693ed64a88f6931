"""Fitting the projection by ridge regression."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reel_db.arrays import Floats, distinct
from reel_db.linker.auto.lexicon import Queries
from reel_db.linker.auto.projection import STEP, Cues, Projection
from reel_db.linker.auto.vectors import DIMENSIONS, UNIT, Units, WordVectors

RIDGE = 0.5
# Of conjugate gradients; more change no rounded weight that matters.
ITERATIONS = 30


class Example(NamedTuple):
    text: str
    target: Units  # its concept's vector
    label: int  # its concept's key
    weight: float


def fit_projection(examples: Sequence[Example], vectors: WordVectors, start: Projection) -> Projection:
    """`start`, plus the least change that explains what it gets wrong."""
    if not examples:
        return start
    queries = Queries([example.text for example in examples], vectors)
    cues, weight = Cues.of(queries), np.array([[example.weight] for example in examples], np.float32)
    keys = distinct(cues.key)
    sparse_part = sparse.csr_array(cues.among(keys, len(examples)), shape=(len(examples), len(keys)))
    dense_part = queries.vectors / np.float32(UNIT)
    errors = np.stack([example.target for example in examples]) / np.float32(UNIT) - start.apply(queries)[0]

    def kernel(duals: Floats) -> Floats:
        product: Floats = sparse_part @ (sparse_part.T @ duals) + dense_part @ (dense_part.T @ duals)
        return product + duals * (RIDGE / weight)

    duals = _solve(kernel, errors) / STEP
    all_keys = distinct(np.concatenate([start.keys, keys]))
    rows = np.zeros((len(all_keys), DIMENSIONS), np.float32)
    rows[np.searchsorted(all_keys, start.keys)] = start.rows
    rows[np.searchsorted(all_keys, keys)] += sparse_part.T @ duals
    targets = np.sort(np.concatenate([start.targets, np.array([example.label for example in examples], np.uint32)]))
    return Projection(all_keys, _rounded(rows), _rounded(dense_part.T @ duals + start.dense.astype(float)), targets)


def _solve(product: Callable[[Floats], Floats], targets: Floats) -> Floats:
    """Conjugate gradients on all the columns at once, which SciPy's does one at a time."""
    solution, residual, direction = np.zeros_like(targets), targets, targets
    for _ in range(ITERATIONS):
        image, norm = product(direction), (residual**2).sum(axis=0) + 1e-12
        step = norm / ((direction * image).sum(axis=0) + 1e-12)
        solution, residual = solution + step * direction, residual - step * image
        direction = residual + (residual**2).sum(axis=0) / norm * direction
    return solution


def _rounded(weights: Floats) -> Units:
    return np.rint(weights).clip(-UNIT, UNIT).astype(np.int8)
