"""Spans once they are linked, and which of them to keep where no corpus has shown what counts as a mention."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, spread
from reel_db.data import Mention
from reel_db.finder.finder import Claims
from reel_db.finder.variants import heads
from reel_db.finder.word_features import TaggerInput
from reel_db.index import hierarchy, routing
from reel_db.text.tokens import Spans


class LinkedClaims(NamedTuple):
    """One ontology's claims that got a link."""

    given: TaggerInput
    claims: Claims
    mentions: Sequence[Mention]
    scores: Floats  # of each mention's first link

    @staticmethod
    def of(given: TaggerInput, claims: Claims, mentions: Sequence[Mention]) -> "LinkedClaims":
        name = given.names.index.info.name
        # A mention with no type is linked in every ontology, though only this one proposed it.
        scores = [m.links[0].score if m.links and (m.type or m.links[0].ontology == name) else -1 for m in mentions]
        return LinkedClaims(given, claims, mentions, np.array(scores)).take(np.array(scores) >= 0)

    def take(self, kept: Bools) -> "LinkedClaims":
        mentions = list(compress(self.mentions, kept.tolist()))
        return LinkedClaims(self.given, self.claims.take(kept), mentions, self.scores[kept])


def wanted_anywhere(linked: LinkedClaims) -> Bools:
    """Whether each mention is the fewest words that name its concept, and is no mere qualifier or part of another."""
    given, spans, variants = linked.given, linked.claims.spans, linked.given.variants
    assert variants
    concepts = given.names.index.numbers([mention.links[0].id for mention in linked.mentions])
    meant = given.wording.short_forms.written_out(spans)
    named, coordinated = meant.among(given.hits.mentions), meant.among(variants.coordinated)
    # The linker takes any span for a mention, and so reads "ureteric" as a cell of the ureter.
    kept = named | meant.among(variants.spans) | variants.have_head(meant, concepts)
    kept &= ~(given.names.qualifiers[concepts] & (given.wording.habits(spans.last)[:, 0] > 0))
    kept |= linked.claims.probabilities == 1

    outer, inner = _nested(spans)
    padded = named[inner] & (concepts[inner] == concepts[outer]) & ~named[outer] & ~coordinated[outer]
    kept[outer[padded]] = False
    outer, inner = outer[kept[outer]], inner[kept[outer]]
    # "Sensory neuron" says all that its "neuron" does, but "palmar and plantar pits" has two things to say.
    head = heads(given.text, spans)[outer]
    implied = (spans.first[inner] <= head) & (head <= spans.last[inner])
    implied &= ~coordinated[outer] | (spans.sizes[inner] == 1)
    if "phenotype" in map(routing.kind_of, given.names.index.info.types) and len(outer):
        # Phenotyping lists a general sign beside the special one, as "colitis" beside "ulcerative colitis".
        above = hierarchy.ancestry(given.names.index, concepts[outer], 1.0)[np.arange(len(outer)), concepts[inner]] > 0
        implied = ~(above & (concepts[inner] != concepts[outer]) | coordinated[outer] & ~implied)
    kept[inner[implied]] = False
    return kept


def _nested(spans: Spans) -> tuple[Ints, Ints]:
    """Every two rows of which the second's span lies within the first's. The spans are distinct and in order."""
    starts = np.searchsorted(spans.first, spans.first)
    outer, inner = spread(starts, np.searchsorted(spans.first, spans.last, "right") - starts)
    within = (spans.last[inner] <= spans.last[outer]) & (inner != outer)
    return outer[within], inner[within]
