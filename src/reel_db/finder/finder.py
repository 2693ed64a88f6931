"""The mentions of one ontology: by its names or a model's tagger, and then by the phrases that the model lists."""

import logging

import numpy as np

from reel_db.arrays import Bools, Floats
from reel_db.finder import tagger
from reel_db.finder.features import TaggerInput
from reel_db.finder.names import Names, Phrases, Verdict
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.text.short_forms import ShortForms
from reel_db.text.tokens import Spans, Text

log = logging.getLogger(__name__)

# How sure a name is, beside a tagger's probability for the same span in another ontology.
NAME_SCORE = 0.5


class Finder:
    def __init__(self, index: Index, allowed: Bools | None, model: Model | None) -> None:
        learnt = model.settings.get("annotation", {}) if model else {}
        self._names = Names(index, allowed)
        self._accepted, self._rejected = (Phrases(learnt.get(side, [])) for side in ("accepted", "rejected"))
        self._tagger = None
        if model and learnt.get("tagger") == tagger.VERSION:
            self._tagger = tagger.Tagger.unpack(model.arrays)
        elif learnt.get("tagger"):
            log.warning("Another release trained the model's tagger, which is left out: run `reel-db train` again.")

    def find(self, text: Text, uses: ShortForms) -> tuple[Spans, Floats]:
        """Spans, which may overlap, and how sure each is."""
        hits = self._names.find(text)
        if self._tagger:
            spans, scores = self._tagger.find(TaggerInput(text, uses, self._names, hits))
        else:
            spans = uses.with_short_forms(hits.mentions)
            scores = np.full(len(spans.first), NAME_SCORE)
        rejected = uses.with_short_forms(self._rejected.find(text, least=Verdict.WORD))
        accepted = uses.with_short_forms(self._accepted.find(text, least=Verdict.SHORT))
        # The parts of a rejected phrase go with it, or its head word would come back in its place.
        kept = rejected.highest(rejected.last, len(text))[spans.first] < spans.last
        # An accepted phrase yields only to a span that holds all of it.
        kept &= accepted.highest(accepted.last, len(text))[spans.last] <= spans.last
        kept &= accepted.highest(len(text) - accepted.first, len(text))[spans.first] <= len(text) - spans.first
        return Spans.join([spans.take(kept), accepted]), np.append(scores[kept], np.ones(len(accepted.first)))
