"""The second look at a batch's candidates: in the light of their readings, their documents and the graph."""

from dataclasses import dataclass

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, best_rows, group_max, matches, run_starts
from reel_db.learning.features import Features
from reel_db.learning.network import list_softmax
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.context import Mentioned, context_features
from reel_db.linker.auto.matching import Matcher
from reel_db.linker.auto.prose import prose_features
from reel_db.linker.auto.readings import Kind
from reel_db.linker.method import Candidates, Surfaces

# Less likely candidates stay out of the disambiguation graph, where each costs a look-up and adds noise.
PLAUSIBLE = 0.05
# The graph's cost grows with the square of its nodes, so a long list of mentions is represented by its likeliest:
# this many for one concept, and in all. An article with 5,000 mentions has fewer.
MAX_ALIKE, MAX_NODES = 8, 2_000
# The most probability that "no link" keeps when a mention is a concept's name. Corpora hold exceptions by their own
# conventions, which a user's ontology should not inherit.
MAX_DOUBT = 0.1
# "Acquired X" may be a way to say "congenital X" for all that the vectors know. Such a guess is at best an even one.
MAX_SIBLING = 0.5
# Between concepts that share a name, coherence decides, as in REEL: one edge is worth odds of about four to one.
TIE_BREAK = 5.0
# With no text around it, a short form has its usual sense, even if an ontology lists it for a rare thing: odds of 7.
USUAL_SENSE = 2.0
# A document's definition of a short form, where it is a name, beats another sense that the ontology lists: odds of 20.
DEFINED_SENSE = 3.0
DECIMALS = 4
# Readings that hold in any document that does not say otherwise.
_STANDARD = (Kind.FORMULA, Kind.KNOWN)
_FLOOR = 1e-5  # keeps a logarithm finite


@dataclass
class Matches:
    """A row for each candidate of each reading, by surface form and part."""

    rows: Candidates
    kind: Ints  # of the reading
    sure: Bools  # the reading is one of the concept's names
    probability: Floats  # by the reading's text alone
    none: Floats  # that the reading has no concept
    broader: Bools  # the concept is more general than the reading
    sibling: Bools  # the reading is the concept's label with another modifier, which nothing shows to mean the same
    whole: Floats  # for a part: that the mention as a whole has another concept than its parts have


class Ranking:
    """The method's `Proposal`."""

    def __init__(
        self,
        surfaces: Surfaces,
        long_forms: dict[int, str],
        matched: Matches,
        matcher: Matcher,
    ) -> None:
        self.long_forms = long_forms
        self.rows = rows = matched.rows
        self.group = np.cumsum(run_starts(rows.surface, rows.part)) - 1  # the rows of a group compete
        self._index = matcher.index
        self._texts, self._weights, self._memory = surfaces.texts, matcher.weights, matcher.memory
        self._broader = matched.broader | (matched.kind == Kind.ELEMENT)
        self._ceiling = np.where(matched.sibling, MAX_SIBLING, 1)
        self.broader: Bools = np.empty(0, bool)  # for each of the rows that `rank` gave
        kind = matched.kind
        main = matched.probability * ((kind == Kind.OWN) | (kind == Kind.DEFINED) | (kind == Kind.PART))
        self._named = np.bincount(self.group, matched.sure & ((main > 0) | np.isin(kind, _STANDARD)))[self.group] > 0
        self._features = _match_features(matched, self.group, main)
        belief = np.where(np.isin(kind, _STANDARD), matched.probability, main)
        mentioned = Mentioned(surfaces.document[rows.surface], self.group, rows.concept, belief, rows.similarity == 1)
        self._features |= context_features(mentioned, _contested(matched, self.group), matcher)
        self._features |= prose_features(rows, self.group, matched.probability, surfaces, matcher.index)
        self._alone = np.array([not context for context in surfaces.contexts], bool)[mentioned.document]
        self._prior = USUAL_SENSE * (self._alone & (kind == Kind.KNOWN) & matched.sure)
        defined = np.bincount(self.group, (kind == Kind.DEFINED) & matched.sure)[self.group] > 0
        self._prior -= DEFINED_SENSE * (defined & (kind == Kind.SHADOWED))
        plausible = np.flatnonzero((matched.probability >= PLAUSIBLE) & (kind != Kind.SHADOWED))
        nodes, node = _merge(rows.take(plausible), main[plausible], matched.probability[plausible])
        likelihood = group_max(node, matched.probability[plausible].round(9), len(nodes.surface))
        kept, stand_in = _bounded(surfaces.document[nodes.surface], nodes.concept, likelihood)
        self.nodes, self._node_of = nodes.take(kept), np.full(len(kind), -1)
        self._node_of[plausible] = stand_in[node]

    def features(self, coherence: Floats) -> tuple[Features, Floats]:
        """The network's input, and the logits that its output is added to."""
        support = np.log1p(np.concatenate([coherence, [0.0]])[self._node_of])
        best = group_max(self.group, support, len(support))[self.group]
        exact = self.rows.similarity == 1
        behind = support - group_max(self.group, support * exact, len(support))[self.group]
        offset = self._features["match.logit"] + TIE_BREAK * behind * exact + self._prior
        features = self._features | {"graph.coherence": support, "graph.coherence_gap": support - best}
        return self._weights.visible(features), offset

    @one_blas_thread()
    def rank(self, coherence: Floats) -> tuple[Candidates, Floats]:
        features, offset = self.features(coherence)
        logits = offset + self._weights.context.logits(features)[:, 0]
        rows, (scores, none) = self.rows, list_softmax(logits, self.group, len(self.group))
        scores *= np.where(self._named, np.maximum((1 - MAX_DOUBT) / (1 + _FLOOR - none[self.group]), 1), 1)
        scores = np.minimum(self._pooled(scores), self._ceiling)
        if self._memory:
            main = [self.long_forms.get(surface, text) for surface, text in enumerate(self._texts)]
            rows, scores = self._memory.overrule(main, rows, scores)
        merged, place = _merge(rows, scores * (rows.name >= 0), scores)
        vote = scores[: len(self.group)] * np.where(self._broader, 1, -1)
        self.broader = np.bincount(place[: len(vote)], vote, len(merged.surface)) > 0
        # The readings of one part add up. Two parts that agree on a concept are no surer for that.
        keys, within = np.unique(place << 32 | rows.part, return_inverse=True)
        totals = group_max(keys >> 32, np.bincount(within, scores).astype(float), len(merged.surface))
        return merged, totals.clip(0, 1).round(DECIMALS)

    def _pooled(self, scores: Floats) -> Floats:
        """With no text to choose among its children, a mention's best concept is right whichever of them was meant."""
        rows, concept = np.flatnonzero(self._alone), self.rows.concept
        best = rows[best_rows(self.group[rows], scores[rows].round(9), 1)]
        child, parent = self._index.parents.take(concept[rows])
        hit, winner = matches(self.group[best] << 32 | concept[best], self.group[rows[child]] << 32 | parent)
        child = rows[child[hit]]
        # A child that has the text as its name is no special case of it, but another sense.
        moved = scores[child] * (self.rows.similarity[child] < 1)
        pooled: Floats = scores + np.bincount(best[winner], moved, len(scores)) - np.bincount(child, moved, len(scores))
        return pooled


def _bounded(document: Ints, concept: Ints, likelihood: Floats) -> tuple[Ints, Ints]:
    """The nodes that enter the graph; and for every node, its own place among them, or that of a like one, or -1."""
    keys, sense = np.unique(document << 32 | concept, return_inverse=True)
    kept = best_rows(sense, likelihood, MAX_ALIKE)
    kept = np.sort(kept[best_rows(document[kept], likelihood[kept], MAX_NODES)])
    stand_in = group_max(sense[kept], np.arange(len(kept)), len(keys), -1)[sense]
    stand_in[kept] = np.arange(len(kept))
    return kept, stand_in


def _match_features(matched: Matches, group: Ints, main: Floats) -> Features:
    probability, none, similarity = matched.probability, np.log(matched.none + _FLOOR), matched.rows.similarity
    features: Features = {f"reading.{kind.name.lower()}": matched.kind == kind for kind in Kind}
    return features | {
        "match.logit": np.log(probability + _FLOOR) - none,
        "match.probability": probability,
        "match.none": none,
        "match.similarity": similarity,
        "match.exact": similarity == 1,
        "match.sure": matched.sure,
        "match.broader": matched.broader,
        "match.named_main": group_max(group, main * matched.sure, len(group))[group],
        "match.whole": matched.whole,
        "match.best_main": group_max(group, main, len(group))[group],
        "match.best_other": group_max(group, probability - main, len(group))[group],
    }


def _contested(matched: Matches, group: Ints) -> Bools:
    """The plausible rows of the mentions that have more than one."""
    plausible = matched.probability >= PLAUSIBLE
    contested: Bools = plausible & (np.bincount(group, plausible)[group] > 1)
    return contested


def _merge(rows: Candidates, merit: Floats, scores: Floats) -> tuple[Candidates, Ints]:
    """One row for each (surface form, concept): of most merit, in its likeliest part. Also each row's place."""
    place = np.unique(rows.surface << 32 | rows.concept, return_inverse=True)[1]
    part = rows.part[best_rows(place, scores.round(9), 1)]
    return rows.take(best_rows(place, merit.round(9), 1))._replace(part=part), place
