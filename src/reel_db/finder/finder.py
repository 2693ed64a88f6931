"""The mentions of one ontology: by a tagger or by its names, and then by the phrases that a model lists."""

from functools import cached_property

import numpy as np

from reel_db.arrays import Bools
from reel_db.finder import guards, stored, untaught, variants, weights
from reel_db.finder.claims import MIN_BELIEF, MIN_CHEMICAL_BELIEF, UNHEARD_OF, Claims, LinkedClaims, apart
from reel_db.finder.names import MAX_ACRONYM, MIN_HEADED, ListedPhrases, Names, Verdict
from reel_db.finder.span_features import SPAN_KEYS, span_keys
from reel_db.finder.tagger import Tagger
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.text.tokens import Spans


class Finder:
    def __init__(self, index: Index, allowed: Bools | None, model: Model | None) -> None:
        self.index, self.kind = index, weights.kind_of(index)
        self.min_belief = MIN_CHEMICAL_BELIEF if self.kind == "chemical" else MIN_BELIEF
        self._names = Names(index, allowed)
        self._trained = stored.read_tagger(model)
        self._accepted = ListedPhrases(stored.read_phrases(model, "accepted"))
        self._rejected = ListedPhrases(stored.read_phrases(model, "rejected"))
        self.untaught = self.kind == weights.GENERAL and not self._trained

    @cached_property
    def tagger(self) -> Tagger:
        return self._trained or weights.tagger(self.kind)

    def read(self, wording: Wording, literal: bool = False) -> TaggerInput:
        return TaggerInput.of(wording, self._names, not literal and self.tagger.reads_variants)

    def literal(self, given: TaggerInput) -> Claims:
        """Every name, as far as ordinary English allows. Of two that overlap, the longer."""
        claims = self._guarded(given.wording, Claims.of(Spans.join([]), np.empty(0)).listing(_names(given)))
        return claims.take(apart(claims.spans, np.argsort(-claims.spans.total(given.text.lengths), kind="stable")))

    def tagged(self, given: TaggerInput) -> Claims:
        """The spans that are likely enough to be believed, if the linker is sure of them."""
        claims = Claims.of(*self.tagger.find(given))
        if not self._trained:
            # Notes use short forms that they never define, and that the abstracts behind the weights seldom do.
            known = claims.spans.among(given.hits.abbreviated) & ~claims.spans.among(given.wording.short_forms.short)
            known &= claims.spans.total(given.text.lengths) > 2
            claims = claims.trusting(known)
        if self.kind in ("disease", "chemical") and not self._trained:
            claims = claims.trusting(self._unheard_of(given, claims), UNHEARD_OF)
        claims = untaught.weighed(given, claims) if self.untaught else claims
        claims = claims.take(claims.probabilities > self.min_belief)
        if not self._trained and len(self.index) < MIN_HEADED:
            # Whoever lists a few concepts wants them all, however common their names.
            claims = claims.listing(_names(given))
        if self.kind in ("disease", "chemical"):
            claims = claims.take(~self._genes(given, claims.spans))
        return self._guarded(given.wording, claims)

    def believed(self, given: TaggerInput, linked: LinkedClaims) -> LinkedClaims:
        """The mentions that stay, of those that `tagged` proposed."""
        if self.untaught:
            return linked.take(untaught.wanted(given, linked))
        return linked if self.tagger.nests else linked.flattened()

    def _unheard_of(self, given: TaggerInput, claims: Claims) -> Bools:
        """Whether each doubted span is a rare one-word name of a wanted class, which only looks unlike the others.

        The corpora leave a chemical ontology's proteins and roles unmarked, and want every class of diseases.
        """
        spans, wording = claims.spans, given.wording
        least = Verdict.SYNONYM if self.kind == "disease" else Verdict.LABEL  # brands are words such as "Combat"
        rare = (claims.probabilities < UNHEARD_OF) & (spans.sizes == 1)
        rare &= given.hits.spans.values_at(spans, given.hits.verdicts, Verdict.NONE) >= least
        rare &= (given.text.lengths[spans.last] > MAX_ACRONYM) & ~wording.capitals[spans.last]
        rare[rare] = ~wording.are_common(spans.last[rare])
        keys = span_keys(given, spans.take(rare))[:, [SPAN_KEYS.index(key) for key in ("phrase", "class", "subclass")]]
        seen, odds = self.tagger.span_counts.evidence(keys).T
        rare[rare] = (seen[0] == 0) & ((self.kind == "disease") | (odds[1] > 0) & (odds[2] >= 0))
        return rare

    def _genes(self, given: TaggerInput, spans: Spans) -> Bools:
        """Whether each span is the symbol of a gene or a cell line. "ATP signalling" is not, as the counts know."""
        suspect, certain = guards.gene_symbols(given.wording, spans)
        typed = span_keys(given, spans.take(suspect))[:, [SPAN_KEYS.index("typed")]]
        suspect[suspect] = self.tagger.span_counts.evidence(typed)[:, 0, 1] <= 0
        return suspect if self._trained else suspect | certain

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
        wrong = guards.denied(text, spans) | guards.fragments(text, spans) | guards.measures(text, spans)
        return claims.take(~(wrong | guards.ends_in_article(wording, spans)))


def prepare(index: Index) -> None:
    """Build all that finding needs of an ontology, so that the first `annotate` does not have to."""
    if Finder(index, None, None).tagger.reads_variants:
        variants.prepare(index)


def _names(given: TaggerInput) -> Spans:
    return given.wording.short_forms.with_short_forms(given.hits.mentions)
