"""From surface forms to readings, to candidates, to probabilities in the light of the whole document."""

import logging
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reel_db.linker import composites
from reel_db.linker.arrays import Bools, Floats, Ints, best_rows, group_max, matches, run_starts
from reel_db.linker.auto.comparison import Features
from reel_db.linker.auto.matching import CONCEPT, NAME, NONE, PROBABILITY, SIMILARITY, Matcher
from reel_db.linker.auto.memory import Memory, Seen
from reel_db.linker.auto.network import Network, softmax
from reel_db.linker.auto.readings import Kind, Reading, read
from reel_db.linker.auto.weights import Part, Weights, default_weights
from reel_db.linker.graph import EdgeKind, Edges
from reel_db.linker.index import Index
from reel_db.linker.method import Candidates, Model, Surfaces

log = logging.getLogger(__name__)

# A link is made when it is more likely right than wrong.
MIN_SCORE = 0.5
# Less likely candidates stay out of the disambiguation graph, where each costs a look-up and adds noise.
PLAUSIBLE = 0.05
# A composite mention is split if two of its parts are each this likely to have a concept of their own.
LIKELY_PART = 0.3
DECIMALS = 4
# Changes whenever a feature's meaning does. A model with another keeps its memory, and gets the default ranker.
RANKER_VERSION = 1


@dataclass
class Ranking:
    """A batch's candidates, with a row for each reading that led to one."""

    rows: Candidates
    group: Ints  # each row's (surface form, part), numbered from 0
    features: Features
    texts: list[str]
    long_forms: dict[int, str]
    nodes: Candidates
    node_of: Ints  # each row's place in `nodes`, or -1
    network: Network
    memory: Memory | None
    allowed: Bools | None

    def with_coherence(self, coherence: Floats) -> Features:
        own = np.append(coherence, 0)[self.node_of]
        best = group_max(self.group, own, len(own))[self.group]
        return self.features | {"graph.coherence": np.log1p(own), "graph.coherence_gap": np.log1p(own) - np.log1p(best)}

    def rank(self, coherence: Floats) -> tuple[Candidates, Floats]:
        logits = self.features["match.logit"] + self.network.logits(self.with_coherence(coherence))
        rows, scores = self.rows, softmax(logits, self.group, len(self.group))[0]
        if self.memory:
            main = [self.long_forms.get(surface, text) for surface, text in enumerate(self.texts)]
            rows, scores = self.memory.overrule(main, rows, scores)
            if self.allowed is not None:
                rows, scores = rows.take(self.allowed[rows.concept]), scores[self.allowed[rows.concept]]
        merged, place = _merge(rows, scores * (rows.name >= 0))
        return merged, np.bincount(place, scores).clip(0, 1).round(DECIMALS).astype(float)


class Auto:
    min_score = MIN_SCORE
    exact_stands_alone = False

    def __init__(
        self, index: Index, allowed: Bools | None, model: Model | None, weights: Weights | None = None
    ) -> None:
        self._weights = weights = weights or _weights_of(model)
        self._index = index
        self._allowed = allowed
        self.edges = ~EdgeKind(0) if Part.GRAPH in weights.parts else EdgeKind(0)
        settings = model.settings if model and model.method == "auto" else {}
        seen = [Seen(*entry) for entry in settings.get("seen", ())]
        self._memory = Memory(index, seen, weights.vectors) if seen else None
        self.matcher = Matcher(index, allowed, weights, self._memory, model.concept_counts(index) if model else None)
        pairs = index.numbers([end for pair in settings.get("related", ()) for end in pair]).reshape(-1, 2)
        self._related = pairs[(pairs >= 0).all(axis=1)]

    def out_edges(self, concepts: Ints) -> Edges:
        """The relations that the model learned, which the pipeline adds to the graph's."""
        owner, pair = matches(self._related[:, 0], concepts)
        return Edges.of(owner, self._related[pair, 1], EdgeKind.EXTRACTED)

    def readings(self, surfaces: Surfaces) -> list[list[Reading]]:
        """Each surface form's readings, the main one first."""
        found = [[Reading(Kind.OWN, text)] for text in surfaces.texts]
        starts = np.flatnonzero(run_starts(surfaces.document)).tolist()
        for start, end in pairwise([*starts, len(found)]):
            context = surfaces.contexts[surfaces.document[start]]
            for n, readings in read(surfaces.texts[start:end], context, self._weights.parts).items():
                found[start + n] = readings
        return found

    def propose(self, surfaces: Surfaces) -> Ranking:
        readings = self.readings(surfaces)
        main = [own[0].text for own in readings]
        parts = self._composites(main) if Part.COMPOSITES in self._weights.parts else {}
        found = self.matcher.match(
            [*(text for own in readings for _, text in own), *(part for own in parts.values() for part in own)]
        )
        split = {text: kept for text, own in parts.items() if (kept := _likely(found[text], own, found))}
        listed = [
            (surface, place if kind == Kind.PART else 0, kind, text)
            for surface, own in enumerate(readings)
            for place, (kind, text) in enumerate(split.get(own[0].text, own))
        ]
        tables = [found[text] for _, _, _, text in listed]
        reading = np.repeat(np.arange(len(tables)), list(map(len, tables)))
        table = np.concatenate([np.empty((0, NONE + 1)), *tables])
        surface, part, kind = np.array([entry[:3] for entry in listed], int).reshape(-1, 3)[reading].T
        rows = Candidates(
            surface, table[:, CONCEPT].astype(int), table[:, NAME].astype(int), table[:, SIMILARITY], part
        )
        group = np.cumsum(run_starts(surface, part)) - 1
        trusted = table[:, PROBABILITY] * np.isin(kind, (Kind.OWN, Kind.DEFINED, Kind.PART))
        features = _match_features(table, kind, group, trusted) | self._context(
            rows, surfaces.document[surface], trusted
        )
        plausible = np.flatnonzero(table[:, PROBABILITY] * np.where(kind == Kind.SHADOWED, 0, 1) >= PLAUSIBLE)
        node_of = np.full(len(surface), -1)
        nodes, node_of[plausible] = _merge(rows.take(plausible), trusted[plausible])
        long_forms = {n: own[0].text for n, own in enumerate(readings) if own[0].kind == Kind.DEFINED}
        whole = np.zeros(len(main))
        for n, text in enumerate(main):
            if text in split and len(found[text]):
                whole[n] = found[text][0, PROBABILITY] * (found[text][0, CONCEPT] not in rows.concept[surface == n])
        features["match.whole"] = whole[surface]
        return Ranking(
            rows,
            group,
            features,
            surfaces.texts,
            long_forms,
            nodes,
            node_of,
            self._weights.context,
            self._memory,
            self._allowed,
        )

    def _composites(self, texts: list[str]) -> dict[str, list[str]]:
        """The parts of each text that is no name as a whole. Each is the longest of its completions that is one."""
        options = {text: parts for text in dict.fromkeys(texts) if (parts := composites.parts(text))}
        if not options:
            return {}
        tried = [*options, *(way for parts in options.values() for ways in parts for way in ways)]
        names = {text for text, is_name in zip(tried, self.matcher.are_names(tried), strict=True) if is_name}
        return {
            text: [max((way for way in ways if way in names), key=len, default=ways[0]) for ways in parts]
            for text, parts in options.items()
            if text not in names
        }

    def _context(self, rows: Candidates, document: Ints, trusted: Floats) -> Features:
        """How strongly the document's other mentions name each candidate, its parents and its children."""
        keys, place = np.unique(document << 32 | rows.concept, return_inverse=True)
        own_place = np.unique(rows.surface << 32 | rows.concept, return_inverse=True)[1]
        sure = trusted * (rows.similarity == 1)
        named = np.bincount(place, trusted, len(keys))
        child, parent = self._index.parents.take(keys & 0xFFFFFFFF)
        edge, above = matches(keys, keys[child] >> 32 << 32 | parent)
        below = child[edge]
        exact = np.bincount(place, sure, len(keys))
        return {
            "context.same": np.log1p(np.abs(named[place] - np.bincount(own_place, trusted)[own_place])),
            "context.same_exact": np.log1p(np.abs(exact[place] - np.bincount(own_place, sure)[own_place])),
            "context.parent": np.log1p(np.bincount(below, exact[above], len(keys)))[place],
            "context.child": np.log1p(np.bincount(above, exact[below], len(keys)))[place],
        }


def _weights_of(model: Model | None) -> Weights:
    default = default_weights()
    if model is None or model.method != "auto" or not model.arrays:
        return default
    if model.settings["ranker"] != [RANKER_VERSION, default.vectors.digest]:
        log.warning("The model's ranker is from another release, so the default one is used: train it again.")
        return default
    return Weights.of(default.vectors, model.arrays)


def _likely(whole: Floats, parts: list[str], found: dict[str, Floats]) -> list[Reading]:
    """The parts that have a concept each, or none if the mention reads better as a whole."""
    best = {
        found[part][0, CONCEPT]: part
        for part in parts
        if len(found[part]) and found[part][0, PROBABILITY] >= LIKELY_PART
    }
    if len(best) < 2:
        return []
    mean = np.mean([found[part][0, PROBABILITY] for part in best.values()])
    if len(whole) and whole[0, CONCEPT] not in best and whole[0, PROBABILITY] > mean:
        return []
    return [Reading(Kind.PART, part) for part in best.values()]


def _match_features(table: Floats, kind: Ints, group: Ints, trusted: Floats) -> Features:
    probability, none = table[:, PROBABILITY], table[:, NONE]
    floor = 1e-5  # keeps a logarithm finite
    features: Features = {f"reading.{own.name.lower()}": kind == own for own in Kind}
    return features | {
        "match.logit": np.log(probability + floor) - np.log(none + floor),
        "match.probability": probability,
        "match.none": np.log(none + floor),
        "match.similarity": table[:, SIMILARITY],
        "match.exact": table[:, SIMILARITY] == 1,
        "match.best_main": group_max(group, trusted, len(group))[group],
        "match.best_other": group_max(group, probability - trusted, len(group))[group],
    }


def _merge(rows: Candidates, merit: Floats) -> tuple[Candidates, Ints]:
    """One row for each (surface form, concept): its best, in its last part. Also each row's place among them."""
    keys, place = np.unique(rows.surface << 32 | rows.concept, return_inverse=True)
    part = group_max(place, rows.part, len(keys))
    return rows.take(best_rows(place, merit.round(9), 1))._replace(part=part), place
