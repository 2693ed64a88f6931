"""Spans that may be mentions, before and after they are linked."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, distinct
from reel_db.data import Mention
from reel_db.text.tokens import Spans

# F1 is highest when every mention with a probability over half of F1 is taken.
MIN_BELIEF = 0.35
# The least probability of a span that a list or the ontology vouches for, whatever a shipped tagger says.
TRUSTED = 0.75


class Claims(NamedTuple):
    spans: Spans  # distinct and in order; they may overlap
    probabilities: Floats  # 1 for a span that is listed, and so not left to a tagger

    def take(self, kept: Bools) -> "Claims":
        return Claims(self.spans.take(kept), self.probabilities[kept])

    def listing(self, spans: Spans) -> "Claims":
        """With those spans too, as certain."""
        joint = Spans.of(distinct(Spans.join([self.spans, spans]).codes))
        probabilities = np.ones(len(joint.first))
        probabilities[joint.among(self.spans)] = self.probabilities
        return Claims(joint, np.where(np.isin(joint.codes, spans.codes), 1, probabilities))


class LinkedClaims(NamedTuple):
    claims: Claims
    mentions: Sequence[Mention]
    beliefs: Floats  # the probability that each span and its link are both right

    def take(self, kept: Bools) -> "LinkedClaims":
        return LinkedClaims(self.claims.take(kept), list(compress(self.mentions, kept.tolist())), self.beliefs[kept])

    def flattened(self) -> "LinkedClaims":
        """Of two that overlap, the likelier."""
        likeliest = self.claims.spans.disjoint(np.argsort(-self.beliefs, kind="stable"))
        return self.take(np.bincount(likeliest, minlength=len(self.beliefs)) > 0)
