"""Fitting a network by Adam, at a rate that falls to 0. The same examples always give the same network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Floats
from reel_db.learning.features import Features, column_names, matrix
from reel_db.learning.network import Network
from reel_db.learning.targets import Targets

# The floor of a feature's standard deviation, which keeps a rare one from being magnified.
MIN_SPREAD = 0.15
_BETAS = (0.9, 0.99)


class Schedule(NamedTuple):
    epochs: int
    rate: float
    decay: float  # the pull towards 0, or towards the network that is being tuned
    batch: int = 128  # examples in a step
    dropout: float = 0.0  # the share of the features that each row loses in a step
    min_steps: int = 0  # a small set of examples gets more epochs, up to this many steps


def new_network(features: Features, targets: Targets, units: int, schedule: Schedule, members: int = 1) -> Network:
    """The mean of `members` networks of `units` hidden units each, as one wider network."""
    names, prior = column_names(features), targets.prior().astype(np.float32)
    x = np.ascontiguousarray(matrix(features, names, np.float32))
    mean, scale = x.mean(axis=0, dtype=float).astype(np.float32), 1 / np.maximum(x.std(axis=0), np.float32(MIN_SPREAD))
    x -= mean
    x *= scale
    fitted = []
    for seed in range(members):
        random = np.random.default_rng(seed)
        start = (
            random.normal(0, len(names) ** -0.5, (len(names), units)).astype(np.float32),
            np.zeros(units, np.float32),
            random.normal(0, 0.1, (units, len(prior))).astype(np.float32),
            np.zeros((len(names), len(prior)), np.float32),
            prior,
        )
        anchors = [*(0 * weights for weights in start[:-1]), prior]
        fitted.append(_descend(start, anchors, x, targets, schedule, random))
    hidden, bias, output, direct, offset = zip(*fitted, strict=True)
    wide = np.hstack(hidden), np.hstack(bias), np.vstack(output) / members
    return Network(names, mean, scale, *wide, np.mean(direct, axis=0), np.mean(offset, axis=0))


def tuned(network: Network, features: Features, targets: Targets, schedule: Schedule) -> Network:
    """The network, fitted further. The schedule's decay pulls it back towards what it was."""
    x = np.ascontiguousarray((matrix(features, network.features, np.float32) - network.mean) * network.scale)
    return Network(*network[:3], *_descend(network[3:], network[3:], x, targets, schedule, np.random.default_rng(0)))


def _descend(
    start: Sequence[Floats],
    anchors: Sequence[Floats],
    x: Floats,
    targets: Targets,
    schedule: Schedule,
    random: np.random.Generator,
) -> list[Floats]:
    parameters = [weights.copy() for weights in start]
    if not len(usable := np.flatnonzero(targets.weight > 0)):
        return parameters
    weight = targets.weight / targets.weight[usable].mean() / schedule.batch
    epochs = max(schedule.epochs, -(-schedule.min_steps * schedule.batch // len(usable)))
    order = np.concatenate([random.permutation(usable) for _ in range(epochs)])
    steps = np.array_split(order, -(-len(order) // schedule.batch))
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in parameters]
    hidden, bias, output, direct, offset = parameters
    for step, examples in enumerate(steps, 1):
        owners, rows = targets.rows(examples)
        inputs = x[rows]
        if schedule.dropout:
            inputs *= (random.random(inputs.shape, np.float32) > schedule.dropout) / np.float32(1 - schedule.dropout)
        active = np.maximum(inputs @ hidden + bias, 0)
        error = targets.error(active @ output + inputs @ direct + offset, owners, rows)
        error = (error * weight[examples][owners, None]).astype(np.float32)
        back = np.dot(error, output.T) * (active > 0)
        gradients = inputs.T @ back, back.sum(axis=0), active.T @ error, inputs.T @ error, error.sum(axis=0)
        rate = schedule.rate * (1 - (step - 1) / len(steps)) * (1 - _BETAS[1] ** step) ** 0.5 / (1 - _BETAS[0] ** step)
        for weights, gradient, anchor, (first, second) in zip(parameters, gradients, anchors, moments, strict=True):
            gradient += schedule.decay * (weights - anchor)
            first += (1 - _BETAS[0]) * (gradient - first)
            second += (1 - _BETAS[1]) * (gradient**2 - second)
            weights -= rate * first / (np.sqrt(second) + 1e-8)
            weights[np.abs(weights) < 1e-8] = 0  # subnormal numbers are slow
    return parameters
