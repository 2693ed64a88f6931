"""What the network sees of a pair: how its sentences read, and how its two concepts stand in the abstract."""

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, distinct, group_max
from reel_db.learning.features import Features
from reel_db.relations.shipped.pairs import EntityPairs, rows_of
from reel_db.text.tokens import places_in

CLOSE = 2  # the last sentences of an abstract, which hold its conclusion
NEAR = 8  # words between two mentions, over which a reading loses most of its worth


def highest(groups: Ints, values: Floats, size: int) -> Floats:
    """Column by column, each group's highest value, or 0."""
    return np.stack([group_max(groups, column, size) for column in values.T], axis=1)


def totals(groups: Ints, values: Floats, size: int) -> Floats:
    return np.stack([np.bincount(groups, column, size) for column in values.T], axis=1, dtype=float)


def best_rival(groups: Ints, values: Floats) -> Floats:
    """For each row, column by column, the highest value among the other rows of its group, or 0."""
    size = int(groups.max(initial=0)) + 1
    top = highest(groups, values, size)[groups]
    alone = (values == top) & (totals(groups, (values == top).astype(float), size)[groups] == 1)
    top[alone] = highest(groups, values * ~alone, size)[groups][alone]
    return top


class Standing:
    def __init__(self, pairs: EntityPairs) -> None:
        self._pairs = pairs
        self._passage = pairs.passage[pairs.opening]  # of each entity
        self._below, self._above = pairs.ancestors()
        self._narrower, self._broader = self._nested_pairs()

    def _nested_pairs(self) -> tuple[Ints, Ints]:
        """Each pair that lies under another, through its disease or its chemical, and that other."""
        pairs = self._pairs
        by_disease, ancestor = rows_of(self._below, pairs.disease)
        codes = pairs.chemical[by_disease] << 32 | self._above[ancestor]
        by_chemical, ancestor = rows_of(self._below, pairs.chemical)
        codes = np.append(codes, self._above[ancestor] << 32 | pairs.disease[by_chemical])
        broader = places_in(pairs.codes, codes)
        return np.append(by_disease, by_chemical)[broader >= 0], broader[broader >= 0]

    def of_entities(self) -> Features:
        """Of each pair's chemical and disease. The corpora relate an abstract's subject, in its narrowest terms."""
        pairs, size = self._pairs, len(self._pairs.opening)
        count = np.bincount(pairs.entity).astype(float)

        def share(flags: Bools) -> Floats:
            shares: Floats = np.bincount(pairs.entity, flags) / count
            return shares

        side = 2 * self._passage + pairs.is_chemical[pairs.opening]
        in_title = share(pairs.line == 0) > 0
        rival = best_rival(side, np.stack([count, in_title], axis=1))
        last = group_max(pairs.entity, np.arange(len(pairs.entity)), size)
        position = 1 - (pairs.lines_left + 1) / pairs.lines
        features: Features = {
            "count": np.log(count),
            "once": count == 1,
            "count against the most": count / np.maximum(count, rival[:, 0]),
            "count against all": count / np.bincount(side, count)[side],
            "rivals": np.log(np.bincount(side)[side]),
            "in the title": in_title,
            "rival in the title": rival[:, 1],
            "in the opening": share(pairs.line == 1) > 0,
            "in the last sentence": pairs.lines_left[last] == 0,
            "in the close": pairs.lines_left[last] < CLOSE,
            "first place": position[pairs.opening],
            "last place": position[last],
            "with a status": share(~pairs.affirmed),
            "words": np.log1p(pairs.spans.sizes[pairs.opening]),
            "has narrower": np.bincount(self._above, minlength=size) > 0,
            "has broader": np.bincount(self._below, minlength=size) > 0,
            "count of narrower": np.log1p(np.bincount(self._above, count[self._below], size)),
            "count of broader": np.log1p(np.bincount(self._below, count[self._above], size)),
        }
        ends = np.stack([pairs.chemical, pairs.disease], axis=1)
        return {name: values[ends] for name, values in features.items()}

    def of_meetings(self, readings: Floats) -> Features:
        """`readings` has, for each meeting within one sentence, the probability of each reading but NONE."""
        pairs, size, nearest = self._pairs, len(self._pairs), self._pairs.nearest
        pair, first = pairs.pair[pairs.in_sentence], pairs.first[pairs.in_sentence]
        shared = np.bincount(distinct(pair << 32 | pairs.sentence[first]) >> 32, minlength=size)
        title, close = pairs.line[first] == 0, pairs.lines_left[first] < CLOSE
        return self.against_rivals("reading", highest(pair, readings, size)) | {
            "near reading": highest(pair, readings * np.exp(-pairs.gap[pairs.in_sentence, None] / NEAR), size),
            "readings": np.log1p(totals(pair, readings, size)),
            "reading of the title": highest(pair[title], readings[title], size),
            "reading of the close": highest(pair[close], readings[close], size),
            "share the title": np.bincount(pair, title, size) > 0,
            "share the close": np.bincount(pair, close, size) > 0,
            "shared sentences": np.log1p(shared),
            "share a sentence": shared > 0,
            "sentences apart": pairs.apart[nearest],
            "words apart": np.log1p(pairs.gap[nearest]),
            "chemical first": pairs.is_chemical[pairs.first[nearest]],
        }

    def against_rivals(self, name: str, values: Floats) -> Features:
        """Values of each pair from 0 up, beside those of the pairs that it competes with."""
        pairs, size = self._pairs, len(self._pairs)
        return {
            name: values,
            f"{name}, other diseases": best_rival(pairs.chemical, values),
            f"{name}, other chemicals": best_rival(pairs.disease, values),
            f"{name}, other pairs": best_rival(self._passage[pairs.chemical], values),
            f"{name}, narrower pairs": highest(self._broader, values[self._narrower], size),
            f"{name}, broader pairs": highest(self._narrower, values[self._broader], size),
        }
