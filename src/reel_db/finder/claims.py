"""Spans that may be mentions, before and after they are linked."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, distinct, spread
from reel_db.data import Mention
from reel_db.text.tokens import Spans

# F1 is highest when every mention with a probability over half of F1 is taken. A span and its link tend to be right
# together, so their product is a little too low. Less so for chemicals, whose exact names link surely, wanted or not.
MIN_BELIEF, MIN_CHEMICAL_BELIEF = 0.35, 0.4
# The least probability of a span that a list or the ontology vouches for, whatever a shipped tagger says.
TRUSTED = 0.8
# That of a rare name which no corpus has shown. In cross-validation half of such diseases are marked.
UNHEARD_OF = 0.45


class Claims(NamedTuple):
    spans: Spans  # distinct and in order; they may overlap
    probabilities: Floats
    listed: Bools  # whether each is wanted whatever a tagger says

    @staticmethod
    def of(spans: Spans, probabilities: Floats) -> "Claims":
        return Claims(spans, probabilities, np.zeros(len(probabilities), bool))

    def take(self, kept: Bools) -> "Claims":
        return Claims(self.spans.take(kept), self.probabilities[kept], self.listed[kept])

    def listing(self, spans: Spans) -> "Claims":
        """With those spans too."""
        joint = Spans.of(distinct(Spans.join([self.spans, spans]).codes))
        probabilities, listed = np.zeros(len(joint.first)), np.isin(joint.codes, spans.codes)
        probabilities[known := joint.among(self.spans)] = self.probabilities
        listed[known] |= self.listed
        return Claims(joint, probabilities, listed).trusting(listed)

    def trusting(self, rows: Bools, least: float = TRUSTED) -> "Claims":
        return self._replace(probabilities=np.maximum(self.probabilities, least * rows))


class LinkedClaims(NamedTuple):
    claims: Claims
    mentions: Sequence[Mention]
    beliefs: Floats  # the probability that each span and its link are both right

    def take(self, kept: Bools) -> "LinkedClaims":
        return LinkedClaims(self.claims.take(kept), list(compress(self.mentions, kept.tolist())), self.beliefs[kept])

    def flattened(self) -> "LinkedClaims":
        """Of two that overlap, the likelier. But a listed span comes after any listed one that holds it."""
        spans, _, listed = self.claims
        held = listed & inside(spans, spans.take(listed))
        return self.take(apart(spans, np.lexsort((-self.beliefs, held))))


def apart(spans: Spans, order: Ints) -> Bools:
    """Whether each span is among those, taken in that order, that overlap none taken before them."""
    owner, word = spread(spans.first[order], spans.sizes[order])
    shared = np.bincount(owner, np.bincount(word)[word] > 1, len(order)) > 0
    kept = np.zeros(len(spans.first), bool)
    kept[order[~shared]] = kept[spans.disjoint(order[shared])] = True
    return kept


def inside(spans: Spans, others: Spans) -> Bools:
    """Whether each span lies within a longer one of the others."""
    words = int(max(spans.last.max(initial=0), others.last.max(initial=0))) + 1
    reach, size = others.highest(others.last, words)[spans.first], others.highest(others.sizes, words)[spans.first]
    within: Bools = (reach >= spans.last) & (size > spans.sizes)
    return within
