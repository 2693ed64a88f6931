from functools import partial
from itertools import combinations

import numpy as np
import pytest

from reel_db.cypher.gds import page_rank
from reel_db.cypher.schema import open_graph
from reel_db.linker.coherence import Nodes, disambiguation_graph, python_coherence, server_coherence
from reel_db.linker.graph import EdgeKind, Edges

ALL_KINDS = EdgeKind.SAME_CONCEPT | EdgeKind.ONTOLOGY | EdgeKind.EXTRACTED
CONCEPTS = 25


class RandomGraph:
    def __init__(self, random):
        kinds = [EdgeKind.ONTOLOGY, EdgeKind.EXTRACTED]
        self.edges = [(*random.integers(CONCEPTS, size=2), kinds[n % 2]) for n in range(40)]

    def out_edges(self, concepts):
        rows = [
            (n, end, kind) for n, concept in enumerate(concepts) for start, end, kind in self.edges if start == concept
        ]
        return Edges(*np.array(rows, int).reshape(-1, 3).T)


def random_batch(seed, documents=6):
    random, rows = np.random.default_rng(seed), []
    for document in range(documents):
        for mention in range(random.integers(1, 6)):
            for concept in random.choice(CONCEPTS, random.integers(1, 5), replace=False):
                rows.append((document, 10 * document + mention, concept))
    return Nodes(*np.array(rows).T), RandomGraph(random)


def by_definition(nodes, graph, kinds):
    """The paper's graph and formula, one pair and one source at a time."""
    related = {frozenset((start, end)) for start, end, kind in graph.edges if kind & kinds}
    adjacency = np.zeros((len(nodes.concept),) * 2)
    for a, b in combinations(range(len(adjacency)), 2):
        if nodes.document[a] == nodes.document[b] and nodes.mention[a] != nodes.mention[b]:
            ends = frozenset((nodes.concept[a], nodes.concept[b]))
            adjacency[a, b] = adjacency[b, a] = len(ends) == 1 or ends in related
    transition = adjacency / np.maximum(adjacency.sum(axis=1, keepdims=True), 1)
    ppr = 0.2 * sum(0.8**k * np.linalg.matrix_power(transition, k) for k in range(6))
    return (ppr * (nodes.mention[:, None] != nodes.mention)).sum(axis=0)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kinds", [ALL_KINDS, ALL_KINDS & ~EdgeKind.ONTOLOGY, ALL_KINDS & ~EdgeKind.EXTRACTED])
def test_coherence_follows_the_formula(seed, kinds):
    nodes, graph = random_batch(seed)
    expected = by_definition(nodes, graph, kinds)
    assert expected.any()
    found = python_coherence(nodes, disambiguation_graph(nodes, graph, kinds))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def test_gds_and_python_agree(neo4j_address):
    nodes, graph = random_batch(0, documents=200)
    edges = disambiguation_graph(nodes, graph, ALL_KINDS)
    with open_graph(neo4j_address.uri, neo4j_address.username, neo4j_address.password) as store:
        in_gds = partial(server_coherence, partial(page_rank, store))
        assert in_gds(nodes, edges).any()
        np.testing.assert_allclose(in_gds(nodes, edges), python_coherence(nodes, edges), rtol=0, atol=1e-9)
        assert not in_gds(nodes, Edges.join([])).any()
