"""A small listwise ranker. Each row gets a logit, and each list's rows compete with "no link", whose logit is 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Floats, Ints, group_max
from reel_db.learning.features import Features


class Network(NamedTuple):
    """logit = relu(x @ hidden + bias) @ output + x @ direct, where x is the standardised features."""

    features: tuple[str, ...]
    mean: Floats
    scale: Floats
    hidden: Floats
    bias: Floats
    output: Floats
    direct: Floats

    @staticmethod
    def unpack(arrays: Arrays, name: str) -> "Network":
        features, *weights = (arrays[f"{name}.{field}"] for field in Network._fields)
        return Network(tuple(features.tolist()), *weights)

    def logits(self, features: Features) -> Floats:
        """In float64, so that the way a product is blocked cannot show in a rounded score."""
        x = matrix(features, self.features, np.float64)
        x -= self.mean
        x *= self.scale
        hidden = x @ self.hidden.astype(float)
        hidden += self.bias
        logits: Floats = np.maximum(hidden, 0, out=hidden) @ self.output.astype(float) + x @ self.direct.astype(float)
        return logits


def matrix(features: Features, names: Sequence[str], dtype: type[np.floating]) -> Floats:
    """A column for each name. A feature that was not computed is 0."""
    columns = np.zeros((len(names), len(next(iter(features.values())))), dtype)
    for column, name in zip(columns, names, strict=True):
        if name in features:
            column[:] = features[name]
    return columns.T


def softmax(logits: Floats, groups: Ints, size: int) -> tuple[Floats, Floats]:
    """Each row's probability, and each group's probability of no link."""
    top = group_max(groups, logits, size)
    odds, none = np.exp(logits - top[groups]), np.exp(-top)
    total = np.bincount(groups, odds, size) + none
    return odds / total[groups], none / total
