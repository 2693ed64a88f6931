"""The one pipeline that every method runs in, a batch of documents at a time."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, places, run_starts
from reel_db.data import Document, Link
from reel_db.index import routing
from reel_db.index.concepts import Index, Indexes
from reel_db.linker.coherence import Coherence, disambiguation_graph, nodes_of, python_coherence
from reel_db.linker.graph import EdgeKind, Edges, Graph, JointGraph
from reel_db.linker.method import Candidates, Detailed, Method, Naming, Surfaces

log = logging.getLogger(__name__)

# Makes the method for an ontology, given the heads of the branch that the mention's type asks for (or none).
MethodFactory = Callable[[Index, tuple[int, ...]], Method]


class Target(NamedTuple):
    ontology: Index
    method: Method


class Solution(NamedTuple):
    """A batch's ranking, and the graph behind it. Concepts are numbered as in `Indexes`."""

    surface_of: list[int]  # for each mention of the batch, in order
    nodes: Candidates
    edges: Edges  # between rows of `nodes`
    coherence: Floats  # of each node
    ranked: Candidates  # by surface, best first
    scores: Floats
    floors: Floats  # the default threshold of each ranked row's method
    broader: Bools  # the row's concept is more general than its surface form
    long_forms: dict[int, str]  # for the surface forms that were matched as another text


class Linker:
    def __init__(
        self, indexes: Indexes, graph: Graph, make_method: MethodFactory, coherence: Coherence = python_coherence
    ) -> None:
        self.indexes = indexes
        self._graph = graph
        self._make_method = cache(make_method)
        self._coherence = coherence
        self._routes: dict[str | None, tuple[Target, ...]] = {}

    def link(self, documents: Sequence[Document], min_score: float | None = None, candidates: int = 0) -> None:
        """Set every mention's `links`, and that many `candidates`."""
        solution = self.solve(documents)
        links = self._links(solution, self.chosen(solution, min_score))
        listed = self._links(solution, np.flatnonzero(places(solution.ranked.surface) < candidates))
        mentions = (mention for document in documents for mention in document.mentions)
        for mention, surface in zip(mentions, solution.surface_of, strict=True):
            mention.links = [*links.get(surface, ())]
            mention.candidates = [*listed.get(surface, ())] if candidates else None
            mention.curated = False

    def are_names(self, texts: Sequence[str], types: Sequence[str | None] | None = None) -> Bools:
        """Whether each text, in normal form, is a name in an ontology that serves its type. Nothing is ranked.

        Only `auto` can tell. With another method, no text is.
        """
        found = np.zeros(len(texts), bool)
        for mention_type in dict.fromkeys(types or [None]):
            rows = [n for n in range(len(texts)) if not types or types[n] == mention_type]
            for target in self._route(mention_type):
                if isinstance(target.method, Naming):
                    found[rows] |= target.method.are_names([texts[n] for n in rows])
        return found

    def contradict(self, texts: Sequence[str], links: Sequence[Link], mention_type: str | None) -> Bools:
        """Whether each text says the opposite of its link's concept. Only `auto` can tell."""
        found = np.zeros(len(texts), bool)
        for index, method in self._route(mention_type):
            rows = [n for n, link in enumerate(links) if link.ontology == index.info.name]
            if rows and isinstance(method, Naming):
                found[rows] = method.contradict([texts[n] for n in rows], index.numbers([links[n].id for n in rows]))
        return found

    def solve(self, documents: Sequence[Document]) -> Solution:
        surface_of, surfaces, routed = self._surfaces(documents)
        proposals, nodes, kinds = [], [], EdgeKind(0)
        for target, rows in routed.items():
            routed_forms = Surfaces(
                [surfaces.texts[row] for row in rows.tolist()], surfaces.document[rows], surfaces.contexts
            )
            proposals.append(target.method.propose(routed_forms))
            nodes.append(self._renumber(proposals[-1].nodes, target, rows))
            kinds |= target.method.edges
        alone = any(target.method.exact_stands_alone for target in routed)

        pool = Candidates.join(nodes)
        kept = _unopposed(pool) if alone else np.arange(len(pool.surface))
        pool, coherence = pool.take(kept), np.zeros(len(pool.surface))
        graph_nodes = nodes_of(pool, surfaces.document)
        learnt = [(t.method, self.indexes.offset(t.ontology)) for t in routed if isinstance(t.method, Graph)]
        edges = disambiguation_graph(graph_nodes, JointGraph([(self._graph, 0), *learnt]), kinds)
        coherence[kept] = self._coherence(graph_nodes, edges)

        shares = np.split(coherence, np.cumsum([len(each.surface) for each in nodes], dtype=int))
        scores: list[Floats] = [np.empty(0)]
        long_forms: dict[int, str] = {}
        finals, floors, broader = [], [np.empty(0)], [np.empty(0, bool)]
        for (target, rows), proposal, share in zip(routed.items(), proposals, shares, strict=False):
            final, score = proposal.rank(share)
            finals.append(self._renumber(final, target, rows))
            scores.append(score)
            broader.append(proposal.broader if isinstance(proposal, Detailed) else np.zeros(len(score), bool))
            if isinstance(proposal, Detailed):
                long_forms |= {int(rows[n]): text for n, text in proposal.long_forms.items()}
            floors.append(np.full(len(score), target.method.min_score))
        ranked, score, floor = Candidates.join(finals), np.concatenate(scores), np.concatenate(floors)
        # Ties go to the closer string, then to the ontology's name and the id.
        order = np.lexsort((ranked.concept, -ranked.similarity, -score, ranked.surface))
        if alone:
            order = order[_unopposed(ranked.take(order))]
        elif len(routed) > 1:
            order = order[~self._outnamed(ranked, score >= floor)[order]]
        ranked, score, floor = ranked.take(order), score[order], floor[order]
        return Solution(
            surface_of, pool, edges, coherence[kept], ranked, score, floor, np.concatenate(broader)[order], long_forms
        )

    def _outnamed(self, ranked: Candidates, likely: Bools) -> Bools:
        """The rows whose ontology lacks the text as a name, where another has it and is sure enough.

        Each ontology scores as if it were alone, so a vitamin could otherwise outscore the deficiency that is named.
        """
        ontology = np.searchsorted(self.indexes.offsets, ranked.concept, "right")
        claim = ranked.surface * (len(self.indexes.each) + 1) + ontology
        named = likely & (ranked.similarity == 1) & ~np.isin(ranked.surface, ranked.surface[ranked.part > 0])
        return np.isin(ranked.surface, ranked.surface[named]) & ~np.isin(claim, claim[named])

    def _surfaces(self, documents: Sequence[Document]) -> tuple[list[int], Surfaces, dict[Target, Ints]]:
        """Each mention's surface form, the distinct forms, and the forms that go to each target."""
        types = dict.fromkeys(mention.type for document in documents for mention in document.mentions)
        routes = list(dict.fromkeys(map(self._route, types)))
        route_of = {mention_type: routes.index(self._route(mention_type)) for mention_type in types}
        numbers: dict[tuple[int, str, int], int] = {}
        surface_of = [
            numbers.setdefault((n, mention.text, route_of[mention.type]), len(numbers))
            for n, document in enumerate(documents)
            for mention in document.mentions
        ]
        owner, route = np.array([key[0] for key in numbers], int), np.array([key[2] for key in numbers], int)
        surfaces = Surfaces([key[1] for key in numbers], owner, [document.text for document in documents])
        targets = sorted(dict.fromkeys(t for targets in routes for t in targets), key=lambda t: t.ontology.info.name)
        routed: dict[Target, Ints] = {
            t: np.flatnonzero(np.array([t in each for each in routes])[route]) for t in targets
        }
        return surface_of, surfaces, routed

    def _route(self, mention_type: str | None) -> tuple[Target, ...]:
        if mention_type not in self._routes:
            serving = routing.serving(self.indexes.each, mention_type)
            if not serving:
                log.info("Mentions of type %s stay unlinked: no ontology in use serves it.", mention_type)
            self._routes[mention_type] = tuple(
                Target(index, self._make_method(index, routing.type_heads(index, mention_type))) for index in serving
            )
        return self._routes[mention_type]

    def _renumber(self, candidates: Candidates, target: Target, rows: Ints) -> Candidates:
        """From one target's own numbering to the batch's."""
        concept = candidates.concept.astype(int) + self.indexes.offset(target.ontology)
        return candidates._replace(surface=rows[candidates.surface], concept=concept)

    def chosen(self, solution: Solution, min_score: float | None) -> Ints:
        """The best row for each part of each surface form, all from the ontology of its best row."""
        ranked = solution.ranked
        ontology = np.searchsorted(self.indexes.offsets, ranked.concept, "right")
        best = np.arange(len(ontology)) - places(ranked.surface)
        rows = np.flatnonzero(ontology == ontology[best])
        rows = rows[np.lexsort((ranked.part[rows], ranked.surface[rows]))]
        rows = rows[run_starts(ranked.surface[rows], ranked.part[rows])]
        floor = solution.floors[rows] if min_score is None else min_score
        return rows[solution.scores[rows] >= floor]

    def _links(self, solution: Solution, rows: Ints) -> dict[int, list[Link]]:
        """Those rows as links, by surface form. Two parts that agree on a concept give one."""
        surfaces, concepts = solution.ranked.surface[rows], solution.ranked.concept[rows]
        first = np.sort(np.unique(surfaces * len(self.indexes) + concepts, return_index=True)[1])
        described = self.indexes.describe(concepts)
        links: dict[int, list[Link]] = {}
        columns = surfaces[first], concepts[first], solution.scores[rows[first]], solution.broader[rows[first]]
        for surface, concept, score, broader in zip(*(column.tolist() for column in columns), strict=True):
            links.setdefault(surface, []).append(Link(*described[concept], score, "broader" if broader else "exact"))
        return links


def _unopposed(candidates: Candidates) -> Ints:
    """The rows that are exact matches, or whose surface form has none."""
    exact = candidates.similarity == 1
    return np.flatnonzero(exact | ~np.isin(candidates.surface, candidates.surface[exact]))
