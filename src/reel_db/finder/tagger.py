"""Which spans look like mentions. One network scores words, and another scores the spans that those suggest."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Arrays, Floats, Ints, blocks, distinct, spread
from reel_db.finder.counts import LabelCounts
from reel_db.finder.span_features import NEVER, span_features, span_keys
from reel_db.finder.word_features import (
    FIRST,
    INSIDE,
    LAST,
    PREDICTED,
    TaggerInput,
    WordEvidence,
    key_rows,
    word_features,
)
from reel_db.learning.features import Features
from reel_db.learning.network import Network, sigmoid
from reel_db.text.tokens import Spans

# A word is scored if its odds of being in a mention are about 5% or more, or a neighbour's are. Two in three are not.
WORTH_SCORING = -3.0
UNSCORED = -8.0
# A logit of about 1%. On BC5CDR it keeps 98% of the mentions in under 40 spans an abstract.
PLAUSIBLE = -4.5
# Of a span that is no name. One mention in 200 is longer.
MAX_WORDS = 10
_ROWS = 4096  # whose features are copied into one matrix at a time, which bounds memory


class Tagger(NamedTuple):
    word_counts: LabelCounts
    word_network: Network
    span_counts: LabelCounts
    span_network: Network
    nests: bool  # whether a mention may lie within another

    def pack(self, name: str) -> Arrays:
        return (
            self.word_counts.pack(f"{name}.word_counts")
            | self.word_network.pack(f"{name}.word_network")
            | self.span_counts.pack(f"{name}.span_counts")
            | self.span_network.pack(f"{name}.span_network")
            | {f"{name}.nests": np.array(self.nests)}
        )

    @staticmethod
    def unpack(arrays: Arrays, name: str) -> "Tagger":
        return Tagger(
            LabelCounts.unpack(arrays, f"{name}.word_counts"),
            Network.unpack(arrays, f"{name}.word_network"),
            LabelCounts.unpack(arrays, f"{name}.span_counts"),
            Network.unpack(arrays, f"{name}.span_network"),
            bool(arrays[f"{name}.nests"]),
        )

    @property
    def reads_variants(self) -> bool:
        return "variant.meant" in self.span_network.features

    def find(self, given: TaggerInput) -> tuple[Spans, Floats]:
        """Spans in order, which may overlap, and the probability that each is a mention."""
        words = WordEvidence(self.word_counts.evidence(given.wording.keys), key_rows(given))
        places = scored_words(given, words if len(self.word_counts.keys) else None)
        logits = word_logits(given, self.word_network, word_features(given, words, places), places)
        spans = candidates(given, logits)
        features = span_features(given, spans, logits, words, self.span_counts.evidence(span_keys(given, spans)))
        return spans, sigmoid(_logits(self.span_network, features)[:, 0].astype(float))


def scored_words(given: TaggerInput, words: WordEvidence | None) -> Ints:
    """The words that may be in a mention, by their counts or else by the ontology, and their neighbours."""
    if words:
        likely = words.odds(INSIDE) > WORTH_SCORING
    else:
        likely = given.variants.known & ~given.wording.function_words if given.variants else ~given.text.is_edge
    named = _named(given)
    likely[spread(named.first, named.sizes)[1]] = True
    likely &= ~given.text.is_edge
    return np.flatnonzero((likely | np.roll(likely, 1) | np.roll(likely, -1)) & ~given.text.is_edge)


def word_logits(given: TaggerInput, network: Network, features: Features, places: Ints) -> Floats:
    logits = np.full((len(given.text), PREDICTED), UNSCORED, np.float32)
    logits[places] = _logits(network, features)
    logits[given.text.edges] = NEVER
    return logits


def candidates(given: TaggerInput, logits: Floats) -> Spans:
    """The runs of plausible words with plausible ends, and all names and short forms."""
    plausible = logits > PLAUSIBLE
    first, stops = np.flatnonzero(plausible[:, INSIDE] & plausible[:, FIRST]), np.flatnonzero(~plausible[:, INSIDE])
    owner, last = spread(first, np.minimum(stops[np.searchsorted(stops, first)] - first, MAX_WORDS))
    runs = Spans(first[owner], last).take(plausible[last, LAST])
    runs = runs.take(given.text.is_whole(runs) & given.text.in_one_sentence(runs))
    return Spans.of(distinct(np.concatenate([runs.codes, _named(given).codes])))


def _named(given: TaggerInput) -> Spans:
    loose = (given.variants.spans, given.variants.coordinated, given.variants.headless) if given.variants else ()
    return Spans.join([given.hits.mentions, given.hits.abbreviated, given.wording.short_forms.short, *loose])


def _logits(network: Network, features: Features) -> Floats:
    """A user's network reads the features that there were when it was trained. An unknown name is an error."""
    read = {name: features[name] for name in network.features}
    parts = blocks(len(read[network.features[0]]), _ROWS)
    logits = [network.logits({name: values[rows] for name, values in read.items()}) for rows in parts]
    return np.concatenate(logits, dtype=np.float32)
