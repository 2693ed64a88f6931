"""What a network is fitted to. Each kind of target gives the gradient of its cross-entropy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, spread
from reel_db.learning.network import list_softmax, sigmoid, softmax


class Targets(Protocol):
    @property
    def weight(self) -> Floats:
        """Of each example. One of weight 0 is left out."""

    def prior(self) -> Floats:
        """The logit of each output, before any feature is looked at."""

    def rows(self, examples: Ints) -> tuple[Ints, Ints]:
        """The rows of features that those examples have, as (which of `examples`, row)."""

    def error(self, logits: Floats, owners: Ints, rows: Ints) -> Floats:
        """The gradient of the loss on those rows' logits."""


@dataclass
class BinaryTargets:
    """Independent yes-or-no outputs, read with `sigmoid`."""

    labels: Bools | Floats  # a row for each example and a column for each output; a label may be a probability
    weight: Floats

    def prior(self) -> Floats:
        yes = self.weight @ self.labels
        logits: Floats = np.log((yes + 1) / (self.weight.sum() - yes + 1))
        return logits

    def rows(self, examples: Ints) -> tuple[Ints, Ints]:
        return np.arange(len(examples)), examples

    def error(self, logits: Floats, owners: Ints, rows: Ints) -> Floats:
        return sigmoid(logits) - self.labels[rows]


@dataclass
class ClassTargets(BinaryTargets):
    """One class of several, read with `softmax`. Where a row of labels allows several classes, any one is right."""

    def prior(self) -> Floats:
        logits: Floats = np.log((self.weight @ self.labels + 1) / (self.weight.sum() + 1))
        return logits

    def error(self, logits: Floats, owners: Ints, rows: Ints) -> Floats:
        probability = softmax(logits) + 1e-12
        right = probability * self.labels[rows]
        error: Floats = probability - right / right.sum(axis=1, keepdims=True)
        return error


@dataclass
class ListTargets:
    """Lists of rows that compete with each other and with "none", read with `list_softmax`. An example is a list."""

    group: Ints  # each row's list, ascending
    right: Bools  # any of a list's right rows will do, and a list without one wants "none"
    weight: Floats
    offset: Floats  # added to each row's logit

    @staticmethod
    def join(parts: Sequence["ListTargets"]) -> "ListTargets":
        starts = np.cumsum([0, *(len(part.weight) for part in parts)])
        return ListTargets(
            np.concatenate([part.group + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.right for part in parts]),
            np.concatenate([part.weight * (np.diff(part._bounds) > 0) for part in parts]),
            np.concatenate([part.offset for part in parts]),
        )

    @cached_property
    def _bounds(self) -> Ints:
        return np.searchsorted(self.group, np.arange(len(self.weight) + 1))

    def prior(self) -> Floats:
        return np.zeros(1)

    def rows(self, examples: Ints) -> tuple[Ints, Ints]:
        return spread(self._bounds[examples], self._bounds[examples + 1] - self._bounds[examples])

    def error(self, logits: Floats, owners: Ints, rows: Ints) -> Floats:
        size = int(owners.max(initial=0)) + 1
        probability = list_softmax(logits[:, 0] + self.offset[rows], owners, size)[0] + 1e-12
        right = probability * self.right[rows]
        error: Floats = (probability - right / np.maximum(np.bincount(owners, right), 1e-12)[owners])[:, None]
        return error
