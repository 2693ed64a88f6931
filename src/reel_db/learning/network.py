"""The one small network that ranks candidates, finds mentions and classifies relations."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Floats, Ints, blocks, group_max
from reel_db.learning.features import Features, matrix, sparse_matrix

_ROWS = 512  # of a product at a time, which then stays in the processor's cache


class Network(NamedTuple):
    """logits = relu(x @ hidden + bias) @ output + x @ direct + offset, where x is the standardised features."""

    features: tuple[str, ...]  # the name of each column of x
    mean: Floats
    scale: Floats
    hidden: Floats
    bias: Floats
    output: Floats
    direct: Floats
    offset: Floats

    def pack(self, name: str) -> Arrays:
        return {f"{name}.{field}": np.asarray(values) for field, values in self._asdict().items()}

    @staticmethod
    def unpack(arrays: Arrays, name: str) -> "Network":
        features, *weights = (arrays[f"{name}.{field}"] for field in Network._fields)
        return Network(tuple(features.tolist()), *weights)

    def logits(self, features: Features) -> Floats:
        """A row for each example and a column for each output.

        They are worked out in float64, so that the size of the batch cannot show in a rounded score.
        """
        x = matrix(features, self.features, np.float32).T
        first, constant = self._first_layer()
        parts = blocks(x.shape[1], _ROWS)
        return np.concatenate([self._from_sums(first.T @ x[:, rows].astype(float), constant) for rows in parts])

    def sparse_logits(self, features: Features) -> Floats:
        """As `logits`, and quicker where nearly every value is 0."""
        first, constant = self._first_layer()
        return self._from_sums((sparse_matrix(features, self.features) @ first).T, constant)

    def _first_layer(self) -> tuple[Floats, Floats]:
        """For the features as they are given, with a column for each hidden unit and then for each output."""
        first = np.hstack([self.hidden, self.direct]).astype(float) * self.scale[:, None]
        return first, np.concatenate([self.bias, self.offset]) - self.mean @ first

    def _from_sums(self, sums: Floats, constant: Floats) -> Floats:
        """`sums` has a column for each example, and is overwritten."""
        sums += constant[:, None]
        active, direct = sums[: len(self.bias)], sums[len(self.bias) :]
        logits: Floats = (self.output.T @ np.maximum(active, 0, out=active) + direct).T
        return logits


def sigmoid(logits: Floats) -> Floats:
    probability: Floats = (1 + np.tanh(logits / 2)) / 2
    return probability


def softmax(logits: Floats) -> Floats:
    """The probability of each class, row by row."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probability: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probability


def list_softmax(logits: Floats, groups: Ints, size: int) -> tuple[Floats, Floats]:
    """Each row's probability within its list, and each list's probability of "none", whose logit is 0."""
    top = group_max(groups, logits, size)
    odds, none = np.exp(logits - top[groups]), np.exp(-top)
    total = np.bincount(groups, odds, size) + none
    return odds / total[groups], none / total
