"""The spans that may be mentions of one ontology: by a tagger or by its names, and then by a model's phrases."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, distinct
from reel_db.finder import guards, stored, variants, weights
from reel_db.finder.names import MIN_HEADED, ListedPhrases, Names, Verdict
from reel_db.finder.span_features import SPAN_KEYS, span_keys
from reel_db.finder.tagger import Tagger
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.text.tokens import Spans

# F1 is highest when every mention with a probability over half of F1 is taken.
MIN_BELIEF = 0.35


class Claims(NamedTuple):
    """Spans that may be mentions."""

    spans: Spans  # in order; they may overlap
    probabilities: Floats  # 1 for a span that is listed, and so not left to a tagger

    def take(self, rows: Bools | Ints) -> "Claims":
        return Claims(self.spans.take(rows), self.probabilities[rows])

    def listing(self, spans: Spans) -> "Claims":
        if not len(spans.first):
            return self
        joint = Spans.of(distinct(Spans.join([self.spans, spans]).codes))
        probabilities = np.ones(len(joint.first))
        probabilities[joint.among(self.spans)] = self.probabilities
        return Claims(joint, np.where(np.isin(joint.codes, spans.codes), 1, probabilities))


class Finder:
    def __init__(self, index: Index, allowed: Bools | None, model: Model | None) -> None:
        self.index, self.kind = index, weights.kind_of(index)
        self.names = Names(index, allowed)
        self._trained = stored.read_tagger(model)
        self._accepted = ListedPhrases(stored.read_phrases(model, "accepted"))
        self._rejected = ListedPhrases(stored.read_phrases(model, "rejected"))
        # No corpus has shown what counts as a mention of this ontology.
        self.untaught = self.kind == weights.GENERAL and not self._trained

    @cached_property
    def tagger(self) -> Tagger:
        return self._trained or weights.tagger(self.kind)

    def read(self, wording: Wording, literal: bool = False) -> TaggerInput:
        return TaggerInput.of(wording, self.names, not literal and self.tagger.reads_variants)

    def literal(self, given: TaggerInput) -> Claims:
        """Every name, as far as ordinary English allows."""
        nothing = Claims(Spans.join([]), np.empty(0))
        return self._guarded(given.wording, nothing.listing(_names(given)))

    def tagged(self, given: TaggerInput) -> Claims:
        """The spans that are likely enough to be believed, if the linker is sure of them."""
        claims = Claims(*self.tagger.find(given))
        claims = claims.take(claims.probabilities > MIN_BELIEF)
        if not self._trained and len(self.index) < MIN_HEADED:
            # Whoever lists a few concepts wants them all, however common their names.
            claims = claims.listing(_names(given))
        if self.kind in ("disease", "chemical"):
            genes = guards.gene_symbols(given.wording, claims.spans)
            # "ATP signalling" is about a chemical still, which the counts know.
            typed = span_keys(given, claims.spans.take(genes))[:, [SPAN_KEYS.index("typed")]]
            genes[genes] = self.tagger.span_counts.evidence(typed)[:, 0, 1] <= 0
            claims = claims.take(~genes)
        return self._guarded(given.wording, claims)

    def _guarded(self, wording: Wording, claims: Claims) -> Claims:
        text, short_forms = wording.text, wording.short_forms
        if self._accepted or self._rejected:
            rejected = short_forms.with_short_forms(self._rejected.find(text, least=Verdict.WORD))
            accepted = short_forms.with_short_forms(self._accepted.find(text, least=Verdict.SHORT))
            first, last = claims.spans
            # The parts of a rejected phrase go with it, or its head word would come back in its place.
            kept = rejected.highest(rejected.last, len(text))[first] < last
            # An accepted phrase yields only to a span that holds all of it.
            kept &= accepted.highest(accepted.last, len(text))[last] <= last
            kept &= accepted.highest(len(text) - accepted.first, len(text))[first] <= len(text) - first
            claims = claims.take(kept).listing(accepted)
        spans = claims.spans
        return claims.take(
            ~(guards.denied(text, spans) | guards.fragments(text, spans) | guards.ends_in_article(wording, spans))
        )


def prepare(index: Index) -> None:
    """Build all that finding needs of an ontology, so that the first `annotate` does not have to."""
    if Finder(index, None, None).tagger.reads_variants:
        variants.prepare(index)


def _names(given: TaggerInput) -> Spans:
    return given.wording.short_forms.with_short_forms(given.hits.mentions)
