"""The two kinds of thing that the tagger learns: tallies of labels by key, and a small network over them."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Floats, blocks
from reel_db.text.tokens import Keys, places_in

# Added to the documents for and against a label, so that one document gives odds of 6 to 1, not certainty.
SMOOTHING = 0.2
_ROWS = 1024  # of a product at a time, which then stays in the processor's cache


class LabelCounts(NamedTuple):
    """For each key: the documents that have it, and then those of them in which it had each label."""

    keys: Keys  # sorted
    counts: Floats

    def evidence(self, keys: Keys) -> Floats:
        """For a matrix of keys, an array of (row, column, measure)."""
        places = places_in(self.keys, keys.ravel())
        counts = self.counts[places] * (places >= 0)[:, None]
        return evidence(counts).reshape(*keys.shape, self.counts.shape[1])


def evidence(counts: Floats) -> Floats:
    """From rows of counts to the log of the first and each label's log-odds. A key never seen gives zeros."""
    seen, labelled = counts[:, :1], counts[:, 1:]
    odds = (labelled + SMOOTHING) / (seen - labelled + SMOOTHING)
    logs: Floats = np.log(np.hstack([1 + seen, odds], dtype=np.float32))
    return logs


class Network(NamedTuple):
    """logits = relu(x @ hidden + bias) @ output + offset"""

    hidden: Floats
    bias: Floats
    output: Floats
    offset: Floats

    def logits(self, x: Floats) -> Floats:
        """Worked out in float64 and then rounded, so that the way a product is blocked cannot show."""
        hidden, output = self.hidden.astype(float), self.output.astype(float)
        parts = [np.maximum(x[rows] @ hidden + self.bias, 0) @ output for rows in blocks(len(x), _ROWS)]
        logits: Floats = (np.concatenate(parts) + self.offset).astype(np.float32)
        return logits
