"""A corpus's way of marking mentions. One network scores words; another scores the spans that those suggest."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Floats, distinct, spread
from reel_db.finder import features
from reel_db.finder.features import FIRST, INSIDE, LAST, NEVER, TaggerInput
from reel_db.finder.learnt import LabelCounts, Network
from reel_db.text.tokens import Spans

# Changes whenever a feature's meaning does. A model with another keeps its phrases, and loses its tagger.
VERSION = 1
# A logit of about 1%. On BC5CDR it keeps 98% of the mentions in under 40 spans an abstract.
PLAUSIBLE = -4.5
# Of a span that is no name. One mention in 200 is longer.
MAX_WORDS = 10
# F1 is highest when every span with a probability over half of F1 is taken.
MIN_PROBABILITY = 0.4


class Tagger(NamedTuple):
    word_tally: LabelCounts
    word_network: Network
    span_tally: LabelCounts
    span_network: Network

    def pack(self) -> Arrays:
        parts = self._asdict().items()
        return {f"annotation.{name}.{field}": array for name, part in parts for field, array in part._asdict().items()}

    @staticmethod
    def unpack(arrays: Arrays) -> "Tagger":
        kinds = Tagger.__annotations__.items()
        return Tagger(*(kind(*(arrays[f"annotation.{name}.{f}"] for f in kind._fields)) for name, kind in kinds))

    def find(self, scene: TaggerInput) -> tuple[Spans, Floats]:
        """Spans that do not overlap, and the probability of each."""
        word_evidence = self.word_tally.evidence(features.word_keys(scene.text))[features.word_rows(scene)]
        logits = word_logits(scene, self.word_network, features.word_features(scene, word_evidence))
        spans = candidates(scene, logits)
        evidence = self.span_tally.evidence(features.span_keys(scene, spans))
        x = features.span_features(scene, spans, logits, word_evidence, evidence)
        probability = sigmoid(self.span_network.logits(x)[:, 0])
        order = np.argsort(-probability, kind="stable")
        rows = spans.disjoint(order[probability[order] > MIN_PROBABILITY])
        return spans.take(rows), probability[rows]


def word_logits(scene: TaggerInput, network: Network, x: Floats) -> Floats:
    logits = network.logits(x)
    logits[scene.text.is_edge] = NEVER
    return logits


def candidates(scene: TaggerInput, logits: Floats) -> Spans:
    """The runs of plausible words with plausible ends, and all names and short forms."""
    plausible = logits > PLAUSIBLE
    first, stops = np.flatnonzero(plausible[:, INSIDE] & plausible[:, FIRST]), np.flatnonzero(~plausible[:, INSIDE])
    owner, last = spread(first, np.minimum(stops[np.searchsorted(stops, first)] - first, MAX_WORDS))
    runs = Spans(first[owner], last)
    runs = runs.take(plausible[last, LAST] & scene.text.is_whole(runs) & scene.text.in_one_sentence(runs))
    return Spans.of(distinct(np.concatenate([runs.codes, scene.hits.mentions.codes, scene.uses.short.codes])))


def sigmoid(logits: Floats) -> Floats:
    probability: Floats = (1 + np.tanh(logits / 2)) / 2
    return probability
