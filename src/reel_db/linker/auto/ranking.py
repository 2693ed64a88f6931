"""The second look at a batch's candidates: in the light of their readings, their documents and the graph."""

from dataclasses import dataclass

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, best_rows, group_max, matches, run_starts
from reel_db.index.concepts import Index
from reel_db.learning.features import Features
from reel_db.learning.network import Network, list_softmax
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.memory import Memory
from reel_db.linker.auto.readings import Kind
from reel_db.linker.method import Candidates, Surfaces

# Less likely candidates stay out of the disambiguation graph, where each costs a look-up and adds noise.
PLAUSIBLE = 0.05
# The graph's cost grows with the square of its nodes, so a long list of mentions is represented by its likeliest:
# this many for one concept, and in all. An article with 5,000 mentions has fewer.
MAX_ALIKE, MAX_NODES = 8, 2_000
# More mentions than this in support of a concept say nothing further, and the ranker never met more.
MAX_SUPPORT = 5.0
# The most probability that "no link" keeps when a mention is a concept's name. Corpora hold exceptions by their own
# conventions, which a user's ontology should not inherit.
MAX_DOUBT = 0.1
# Between concepts that share a name, coherence decides, as in REEL: one edge is worth odds of about four to one.
TIE_BREAK = 5.0
DECIMALS = 4
_FLOOR = 1e-5  # keeps a logarithm finite


@dataclass
class Evidence:
    """A row for each candidate of each reading, by surface form and part."""

    rows: Candidates
    kind: Ints  # of the reading
    sure: Bools  # the reading is one of the concept's names
    probability: Floats  # by the reading's text alone
    none: Floats  # that the reading has no concept
    whole: Floats  # for a part: that the mention as a whole has another concept than its parts have


class Ranking:
    """The method's `Proposal`."""

    def __init__(
        self,
        surfaces: Surfaces,
        long_forms: dict[int, str],
        evidence: Evidence,
        index: Index,
        network: Network,
        memory: Memory | None,
    ) -> None:
        self.long_forms = long_forms
        self.rows = rows = evidence.rows
        self.group = np.cumsum(run_starts(rows.surface, rows.part)) - 1  # the rows of a group compete
        self._texts, self._network, self._memory = surfaces.texts, network, memory
        kind = evidence.kind
        main = evidence.probability * ((kind == Kind.OWN) | (kind == Kind.DEFINED) | (kind == Kind.PART))
        self._named = np.bincount(self.group, evidence.sure & ((main > 0) | (kind == Kind.FORMULA)))[self.group] > 0
        self._features = _match_features(evidence, self.group, main)
        self._features |= _context_features(rows, surfaces.document[rows.surface], main, index)
        plausible = np.flatnonzero((evidence.probability >= PLAUSIBLE) & (kind != Kind.SHADOWED))
        nodes, node = _merge(rows.take(plausible), main[plausible])
        likelihood = group_max(node, evidence.probability[plausible].round(9), len(nodes.surface))
        kept, stand_in = _bounded(surfaces.document[nodes.surface], nodes.concept, likelihood)
        self.nodes, self._node_of = nodes.take(kept), np.full(len(kind), -1)
        self._node_of[plausible] = stand_in[node]

    def features(self, coherence: Floats) -> tuple[Features, Floats]:
        """The network's input, and the logits that its output is added to."""
        own = np.log1p(np.append(coherence, 0)[self._node_of])
        best = group_max(self.group, own, len(own))[self.group]
        exact = self.rows.similarity == 1
        behind = own - group_max(self.group, own * exact, len(own))[self.group]
        offset = self._features["match.logit"] + TIE_BREAK * behind * exact
        return self._features | {"graph.coherence": own, "graph.coherence_gap": own - best}, offset

    @one_blas_thread()
    def rank(self, coherence: Floats) -> tuple[Candidates, Floats]:
        features, offset = self.features(coherence)
        logits = offset + self._network.logits(features)[:, 0]
        rows, (scores, none) = self.rows, list_softmax(logits, self.group, len(self.group))
        scores *= np.where(self._named, np.maximum((1 - MAX_DOUBT) / (1 + _FLOOR - none[self.group]), 1), 1)
        if self._memory:
            main = [self.long_forms.get(surface, text) for surface, text in enumerate(self._texts)]
            rows, scores = self._memory.overrule(main, rows, scores)
        merged, place = _merge(rows, scores * (rows.name >= 0))
        return merged, np.bincount(place, scores).astype(float).clip(0, 1).round(DECIMALS)


def _bounded(document: Ints, concept: Ints, likelihood: Floats) -> tuple[Ints, Ints]:
    """The nodes that enter the graph; and for every node, its own place among them, or that of a like one, or -1."""
    keys, sense = np.unique(document << 32 | concept, return_inverse=True)
    kept = best_rows(sense, likelihood, MAX_ALIKE)
    kept = np.sort(kept[best_rows(document[kept], likelihood[kept], MAX_NODES)])
    stand_in = group_max(sense[kept], np.arange(len(kept)), len(keys), -1)[sense]
    stand_in[kept] = np.arange(len(kept))
    return kept, stand_in


def _match_features(evidence: Evidence, group: Ints, main: Floats) -> Features:
    probability, none, similarity = evidence.probability, np.log(evidence.none + _FLOOR), evidence.rows.similarity
    features: Features = {f"reading.{kind.name.lower()}": evidence.kind == kind for kind in Kind}
    return features | {
        "match.logit": np.log(probability + _FLOOR) - none,
        "match.probability": probability,
        "match.none": none,
        "match.similarity": similarity,
        "match.exact": similarity == 1,
        "match.sure": evidence.sure,
        "match.whole": evidence.whole,
        "match.best_main": group_max(group, main, len(group))[group],
        "match.best_other": group_max(group, probability - main, len(group))[group],
    }


def _context_features(rows: Candidates, document: Ints, main: Floats, index: Index) -> Features:
    """How strongly the document's other mentions name each candidate, its parents and its children."""
    keys, place = np.unique(document << 32 | rows.concept, return_inverse=True)
    own = np.unique(rows.surface << 32 | rows.concept, return_inverse=True)[1]
    sure = main * (rows.similarity == 1)
    named, exact = np.bincount(place, main), np.bincount(place, sure)
    child, parent = index.parents.take(keys & 0xFFFFFFFF)
    edge, above = matches(keys, keys[child] >> 32 << 32 | parent)
    below = child[edge]
    support = {
        "context.same": named[place] - np.bincount(own, main)[own],
        "context.same_exact": exact[place] - np.bincount(own, sure)[own],
        "context.parent": np.bincount(below, exact[above], len(keys))[place],
        "context.child": np.bincount(above, exact[below], len(keys))[place],
    }
    return {key: np.log1p(np.minimum(values, MAX_SUPPORT)) for key, values in support.items()}


def _merge(rows: Candidates, merit: Floats) -> tuple[Candidates, Ints]:
    """One row for each (surface form, concept): its best, in its last part. Also each row's place among them."""
    keys, place = np.unique(rows.surface << 32 | rows.concept, return_inverse=True)
    part = group_max(place, rows.part, len(keys))
    return rows.take(best_rows(place, merit.round(9), 1))._replace(part=part), place
