"""The one small network that ranks candidates, finds mentions and classifies relations."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Floats, Ints, blocks, group_max
from reel_db.learning.features import Features, matrix

_ROWS = 1024  # of a product at a time, which then stays in the processor's cache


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
        x, units = matrix(features, self.features, np.float32), len(self.bias)
        first = np.hstack([self.hidden, self.direct]).astype(float) * self.scale[:, None]
        constant, output = np.concatenate([self.bias, self.offset]) - self.mean @ first, self.output.astype(float)
        logits = np.empty((len(x), len(self.offset)))
        for rows in blocks(len(x), _ROWS):
            sums = x[rows].astype(float) @ first
            sums += constant
            logits[rows] = np.maximum(sums[:, :units], 0) @ output + sums[:, units:]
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
