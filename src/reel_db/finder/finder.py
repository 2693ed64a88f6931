"""The spans that may be mentions of one ontology: by a tagger or by its names, and then by a model's phrases."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, distinct
from reel_db.finder import guards, stored, weights
from reel_db.finder.names import MIN_HEADED, ListedPhrases, Names, Verdict
from reel_db.finder.span_features import SPAN_KEYS, span_keys
from reel_db.finder.tagger import Tagger
from reel_db.finder.variants import Variants
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.text.tokens import Spans

# The logit of 12%. A less likely span is seldom believed whatever its link, and linking it takes time.
WORTH_LINKING = -2.0
# The logits of a name that is taken at its word, and of a phrase that a model accepts.
LITERAL, ACCEPTED = 2.0, 8.0


class Claims(NamedTuple):
    spans: Spans  # in order; they may overlap
    logits: Floats
    named: Bools  # whether each is one of the ontology's names, or short for one

    def take(self, rows: Bools) -> "Claims":
        return Claims(self.spans.take(rows), self.logits[rows], self.named[rows])

    def raised(self, spans: Spans, logit: float) -> "Claims":
        """With those spans too, each at least that likely."""
        joint = Spans.of(distinct(Spans.join([self.spans, spans]).codes))
        logits = self.spans.values_at(joint, self.logits, -np.inf)
        added = np.isin(joint.codes, spans.codes)
        logits[added] = np.maximum(logits[added], logit)
        return Claims(joint, logits, added | (self.spans.values_at(joint, self.named, 0) > 0))


_NONE = Claims(Spans.join([]), np.empty(0), np.empty(0, bool))


class Finder:
    def __init__(self, index: Index, allowed: Bools | None, model: Model | None) -> None:
        self.index, self.kind = index, weights.kind_of(index)
        self._model, self._allowed = model, allowed
        self.names = Names(index, allowed)
        self._accepted = ListedPhrases(stored.read_phrases(model, "accepted"))
        self._rejected = ListedPhrases(stored.read_phrases(model, "rejected"))

    @cached_property
    def _trained(self) -> Tagger | None:
        return stored.read_tagger(self._model)

    @cached_property
    def tagger(self) -> Tagger:
        return self._trained or weights.tagger(self.kind)

    def read(self, wording: Wording) -> TaggerInput:
        return TaggerInput.of(wording, self.names, Variants(self.index) if self.tagger.reads_variants else None)

    def literal(self, wording: Wording) -> Claims:
        """Every name, as far as ordinary English allows."""
        names = wording.short_forms.with_short_forms(self.names.find(wording.text).mentions)
        return self._guarded(wording, _NONE.raised(names, LITERAL))

    def tagged(self, wording: Wording) -> Claims:
        given = self.read(wording)
        return self.claims(given, *self.tagger.find(given))

    def claims(self, given: TaggerInput, spans: Spans, logits: Floats) -> Claims:
        """What is worth linking, of the spans that a tagger scored."""
        wording, hits = given.wording, given.hits
        claims = Claims(spans, logits, wording.short_forms.written_out(spans).among(hits.mentions))
        if not self._trained and len(self.index) < MIN_HEADED:
            # Whoever lists a few concepts wants them all, however common their names.
            claims = claims.raised(wording.short_forms.with_short_forms(hits.mentions), LITERAL)
        genes = guards.gene_symbols(wording, claims.spans) & (self.kind in ("disease", "chemical"))
        # "ATP signalling" is about a chemical still, which the counts know.
        typed = span_keys(given, claims.spans.take(genes))[:, [SPAN_KEYS.index("typed")]]
        genes[genes] = self.tagger.span_counts.evidence(typed)[:, 0, 1] <= 0
        return self._guarded(wording, claims.take((claims.logits > WORTH_LINKING) & ~genes))

    def _guarded(self, wording: Wording, claims: Claims) -> Claims:
        text, short_forms = wording.text, wording.short_forms
        rejected = short_forms.with_short_forms(self._rejected.find(text, least=Verdict.WORD))
        accepted = short_forms.with_short_forms(self._accepted.find(text, least=Verdict.SHORT))
        first, last = claims.spans
        # The parts of a rejected phrase go with it, or its head word would come back in its place.
        kept = rejected.highest(rejected.last, len(text))[first] < last
        # An accepted phrase yields only to a span that holds all of it.
        kept &= accepted.highest(accepted.last, len(text))[last] <= last
        kept &= accepted.highest(len(text) - accepted.first, len(text))[first] <= len(text) - first
        claims = claims.take(kept).raised(accepted, ACCEPTED)
        spans = claims.spans
        return claims.take(
            ~(guards.denied(text, spans) | guards.fragments(text, spans) | guards.ends_in_article(wording, spans))
        )


def prepare(index: Index) -> None:
    """Build all that finding needs of an ontology, so that the first `annotate` does not have to."""
    if Finder(index, None, None).tagger.reads_variants:
        Variants(index)
