"""Fitting a listwise network by Adam. A list's loss is -ln of the probability of its right rows, or of no link."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, spread
from reel_db.learning.features import Features
from reel_db.learning.network import Network, matrix, softmax

LISTS_PER_STEP = 128
_BETAS = (0.9, 0.99)


class Lists(NamedTuple):
    features: Features
    group: Ints  # each row's list, ascending
    right: Bools
    weight: Floats  # of each list
    offset: Floats  # added to each row's logit


class Schedule(NamedTuple):
    epochs: int
    rate: float
    decay: float  # the pull towards 0, or towards the network that is being tuned


def new_network(
    batches: Sequence[Lists], units: int, members: int, schedule: Schedule, omit: Collection[str]
) -> Network:
    """The mean of several networks, as one wider one. It ignores the features of the parts in `omit`."""
    names = tuple(sorted({name for lists in batches for name in lists.features if name.partition(".")[0] not in omit}))
    x = np.concatenate([matrix(lists.features, names, np.float32) for lists in batches])
    # The floor keeps a rare feature from being magnified.
    mean, scale = x.mean(axis=0, dtype=float).astype(np.float32), 1 / np.maximum(x.std(axis=0), np.float32(0.15))
    fitted = []
    for seed in range(members):
        random = np.random.default_rng(seed)
        shapes = ((len(names), units), (units,), (units,), (len(names),))
        start = Network(names, mean, scale, *(random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))
        fitted.append(_descend(start, batches, schedule, [0 * weights for weights in start[3:]], random))
    hidden, bias, output, direct = zip(*(network[3:] for network in fitted), strict=True)
    return Network(
        names, mean, scale, np.hstack(hidden), np.hstack(bias), np.hstack(output) / members, np.mean(direct, axis=0)
    )


def tuned(network: Network, batches: Sequence[Lists], schedule: Schedule) -> Network:
    return _descend(network, batches, schedule, network[3:], np.random.default_rng(0))


def _descend(
    start: Network, batches: Sequence[Lists], schedule: Schedule, anchors: Sequence[Floats], random: np.random.Generator
) -> Network:
    x = np.ascontiguousarray(np.concatenate([matrix(b.features, start.features, np.float32) for b in batches]))
    x = (x - start.mean) * start.scale
    right, offset = np.concatenate([b.right for b in batches]), np.concatenate([b.offset for b in batches])
    sizes = np.concatenate([np.bincount(b.group, minlength=len(b.weight)) for b in batches])
    weight, starts = np.concatenate([b.weight for b in batches]), np.cumsum(sizes) - sizes
    usable = np.flatnonzero((sizes > 0) & (weight > 0))
    if not len(usable):
        return start
    weight = weight / weight[usable].mean() / LISTS_PER_STEP
    order = np.concatenate([random.permutation(usable) for _ in range(schedule.epochs)])
    steps = np.array_split(order, -(-len(order) // LISTS_PER_STEP))
    parameters = [weights.copy() for weights in start[3:]]
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in parameters]
    for step, lists in enumerate(steps, 1):
        group, rows = spread(starts[lists], sizes[lists])
        gradients = _gradients(parameters, x[rows], offset[rows], group, right[rows], weight[lists])
        rate = schedule.rate * (1 - (step - 1) / len(steps)) * (1 - _BETAS[1] ** step) ** 0.5 / (1 - _BETAS[0] ** step)
        for weights, gradient, anchor, (first, second) in zip(parameters, gradients, anchors, moments, strict=True):
            gradient += schedule.decay * (weights - anchor)
            first += (1 - _BETAS[0]) * (gradient - first)
            second += (1 - _BETAS[1]) * (gradient**2 - second)
            weights -= rate * first / (np.sqrt(second) + 1e-8)
            weights[np.abs(weights) < 1e-8] = 0  # subnormal numbers are slow
    return Network(*start[:3], *parameters)


def _gradients(
    parameters: list[Floats], x: Floats, offset: Floats, group: Ints, right: Bools, weight: Floats
) -> list[Floats]:
    hidden, bias, output, direct = parameters
    active = np.maximum(x @ hidden + bias, 0)
    probability = softmax(active @ output + x @ direct + offset, group, len(weight))[0] + 1e-12
    target = probability * right / np.maximum(np.bincount(group, probability * right, len(weight)), 1e-12)[group]
    error = ((probability - target) * weight[group]).astype(np.float32)
    back = error[:, None] * output * (active > 0)
    return [x.T @ back, back.sum(axis=0), error @ active, error @ x]
