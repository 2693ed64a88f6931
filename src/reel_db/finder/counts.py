"""How often each key, such as a word or a phrase, had each label in the training documents."""

from functools import cached_property

import numpy as np

from reel_db.arrays import Arrays, Bools, Floats, Ints, SortedKeys
from reel_db.text.tokens import Keys, chained

# Added to the documents for and against a label, so that one document gives odds of 6 to 1, not certainty.
SMOOTHING = 0.2
# Asked for one key in this many counts, it is quicker to work out all the evidence once.
_WORTH_TABULATING = 50


class LabelCounts:
    """For each key: the documents that have it, and then those of them in which it had each label."""

    def __init__(self, keys: Keys, counts: Floats) -> None:
        """The keys are sorted."""
        self.keys, self.counts = keys, counts
        self._places = SortedKeys(keys).places

    @staticmethod
    def empty(labels: int) -> "LabelCounts":
        return LabelCounts(np.empty(0, np.uint64), np.empty((0, 1 + labels), np.float32))

    def pack(self, name: str) -> Arrays:
        return {f"{name}.keys": self.keys, f"{name}.counts": self.counts}

    @staticmethod
    def unpack(arrays: Arrays, name: str) -> "LabelCounts":
        return LabelCounts(arrays[f"{name}.keys"], arrays[f"{name}.counts"])

    def of(self, keys: Keys) -> Floats:
        """A row of counts for each key. A key that was never seen gets zeros."""
        if not len(self.keys):
            return np.zeros((len(keys), self.counts.shape[1]), np.float32)
        places = self._places(keys)
        counts: Floats = self.counts.take(places, axis=0).astype(np.float32)
        counts[places < 0] = 0
        return counts

    def evidence(self, keys: Keys) -> Floats:
        """For a matrix of keys, an array of (row, column, measure)."""
        if self.counts.size > keys.size * _WORTH_TABULATING:
            return evidence(self.of(keys.ravel())).reshape(*keys.shape, self.counts.shape[1])
        return self._evidence.take(self._places(keys.ravel()).reshape(keys.shape), axis=0)

    @cached_property
    def _evidence(self) -> Floats:
        """Of every key, and then of one that was never seen."""
        return evidence(np.pad(self.counts, ((0, 1), (0, 0))))

    def extended(
        self, keys: Keys, labels: Bools, document: Ints, votes: float = 1, counted: Bools | None = None
    ) -> tuple["LabelCounts", Floats]:
        """These counts with more documents', and each row's evidence from all the documents but its own.

        A document has `votes` for each of its keys, split between the labels that the key has in it.
        `counted` marks the documents that have one vote in these counts already.
        """
        documents = int(document.max()) + 1 if counted is None else len(counted)
        added = votes - (np.zeros(documents) if counted is None else counted)
        all_keys, totals, held_out = [self.keys], [self.counts], []
        for column in keys.T:
            distinct_keys, key = np.unique(column, return_inverse=True)
            pairs, pair, repeats = np.unique(key * documents + document, return_inverse=True, return_counts=True)
            pair_key, pair_document = np.divmod(pairs, documents)
            shares = np.stack([np.ones(len(pairs)), *(np.bincount(pair, label) / repeats for label in labels.T)], 1)
            total: Floats = np.stack(
                [np.bincount(pair_key, share * added[pair_document]) for share in shares.T], 1, dtype=float
            )
            total += self.of(distinct_keys)
            others = np.maximum(total[pair_key] - votes * shares, 0)
            others = np.minimum(others, others[:, :1])
            held_out.append(evidence(others)[pair])
            all_keys.append(distinct_keys)
            totals.append(total)
        # Reversed, so that a key's new total is taken and not its old one.
        merged, rows = np.unique(np.concatenate(all_keys)[::-1], return_index=True)
        return LabelCounts(merged, np.concatenate(totals, dtype=np.float32)[::-1][rows]), np.stack(held_out, axis=1)


def evidence(counts: Floats) -> Floats:
    """From rows of counts to the log of the first and each label's log-odds. A key never seen gives zeros."""
    columns = np.array(counts.T, np.float32, order="C")  # arithmetic along short rows is slow
    columns[1:] = (columns[1:] + SMOOTHING) / (columns[0] - columns[1:] + SMOOTHING)
    columns[0] += 1
    return np.ascontiguousarray(np.log(columns).T)


def side_by_side(columns: list[Keys]) -> Keys:
    """The keys as a matrix in which no two columns share one."""
    return chained(np.stack(columns, axis=1), np.arange(len(columns), dtype=np.uint64))
