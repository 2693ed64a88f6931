"""Counting a tagger's tallies, and fitting its networks."""

import numpy as np

from reel_db.arrays import Bools, Floats, Ints
from reel_db.finder.learnt import LabelCounts, Network, evidence
from reel_db.finder.tagger import sigmoid
from reel_db.text.tokens import Keys

# Chosen by cross-validation on BC5CDR's training set.
RATE = 0.004
DECAY = 5e-4  # the least pull of the weights towards 0
PRIOR = 10  # over the number of rows, the pull in a small corpus
DROPOUT = 0.1
ROWS_PER_STEP = 256
# A small corpus gets more epochs, up to this many steps.
MIN_STEPS = 400
# The floor of a feature's standard deviation, which keeps a rare one from being magnified.
MIN_SPREAD = 0.2
_BETAS = (0.9, 0.99)


def tally(keys: Keys, labels: Bools, document: Ints) -> tuple[LabelCounts, Floats]:
    """The tally of all documents, and each row's evidence from the documents other than its own.

    A document has one vote for each of its keys, split between the labels that the key has in it.
    """
    documents = int(document.max()) + 1
    known, totals, held_out = [], [], []
    for column in keys.T:
        own_keys, key = np.unique(column, return_inverse=True)
        pairs, pair, repeats = np.unique(key * documents + document, return_inverse=True, return_counts=True)
        votes = np.stack([np.ones(len(pairs)), *(np.bincount(pair, label) / repeats for label in labels.T)], axis=1)
        total = np.stack([np.bincount(pairs // documents, vote) for vote in votes.T], axis=1)
        known.append(own_keys)
        totals.append(total)
        held_out.append(evidence(total[pairs // documents] - votes)[pair])
    order = np.argsort(np.concatenate(known), kind="stable")
    counts = np.concatenate(totals, dtype=np.float32)[order]
    return LabelCounts(np.concatenate(known)[order], counts), np.stack(held_out, axis=1)


def network(x: Floats, labels: Bools, weight: Floats, units: int, epochs: int) -> Network:
    """Minimises the weighted cross-entropy by Adam, at a rate that falls to 0."""
    random = np.random.default_rng(0)
    mean, scale = x.mean(axis=0), 1 / np.maximum(x.std(axis=0), MIN_SPREAD)
    start = (
        random.normal(0, x.shape[1] ** -0.5, (x.shape[1], units)),
        np.zeros(units),
        random.normal(0, 0.1, (units, labels.shape[1])),
        np.log((weight @ labels + 1) / (weight @ ~labels + 1)),
    )
    fitted = Network(*(array.astype(np.float32) for array in start))
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in fitted]
    weight = (weight / weight.mean() / ROWS_PER_STEP).astype(np.float32)
    steps = max(MIN_STEPS, epochs * len(x) // ROWS_PER_STEP)
    decay = max(DECAY, PRIOR / len(x))
    order = np.concatenate([random.permutation(len(x)) for _ in range(steps * ROWS_PER_STEP // len(x) + 1)])
    for step, rows in enumerate(order[: steps * ROWS_PER_STEP].reshape(steps, -1), 1):
        kept = random.random((len(rows), x.shape[1]), np.float32) > DROPOUT
        inputs = (x[rows] - mean) * (scale / (1 - DROPOUT)) * kept
        gradients = _gradients(fitted, inputs, labels[rows], weight[rows], decay)
        rate = RATE * (1 - (step - 1) / steps) * (1 - _BETAS[1] ** step) ** 0.5 / (1 - _BETAS[0] ** step)
        for array, gradient, (first, second) in zip(fitted, gradients, moments, strict=True):
            first += (1 - _BETAS[0]) * (gradient - first)
            second += (1 - _BETAS[1]) * (gradient**2 - second)
            array -= rate * first / (np.sqrt(second) + 1e-8)
            array[np.abs(array) < 1e-8] = 0  # subnormal numbers are slow
    return fitted._replace(hidden=fitted.hidden * scale[:, None], bias=fitted.bias - (mean * scale) @ fitted.hidden)


def _gradients(fitted: Network, x: Floats, labels: Bools, weight: Floats, decay: float) -> list[Floats]:
    active = np.maximum(x @ fitted.hidden + fitted.bias, 0)
    error = (sigmoid(active @ fitted.output + fitted.offset) - labels) * weight[:, None]
    back = error @ fitted.output.T * (active > 0)
    hidden, output = x.T @ back + decay * fitted.hidden, active.T @ error + decay * fitted.output
    return [hidden, back.sum(axis=0), output, error.sum(axis=0)]
