"""Extracted relations, subgraph edges and GDS."""

import numpy as np
import pytest
from cypher.graph_kit import DISEASES, document, key, load, mention, write

from reel_db.cypher.concepts import out_edges, read_catalog
from reel_db.cypher.gds import has_gds, page_rank
from reel_db.cypher.relations import related_evidence, relation_sets, save_relations, set_related
from reel_db.data import Concept, RelatedEdge, Relation, RelationSet

DIRECT = RelatedEdge(key("C:1"), key("D:2"), "corpus", "CID", "", "1", "Aspirin eased the headache.")
SHARED = RelatedEdge(key("D:1"), key("D:2"), "corpus", "CID", via="C:1")
EVERYTHING = [key("C:1"), key("D:1"), key("D:2")]


def test_saving_a_source_again_replaces_its_pairs_and_widens_its_scope(store):
    pairs = (Relation("X:1", "D:1", "CID", "1", "A sentence."), Relation("X:1", "D:2"))
    save_relations(store, RelationSet("b", ("diseases",), pairs[:1]))
    save_relations(store, RelationSet("b", ("chemicals",), pairs))
    save_relations(store, RelationSet("a", (), pairs))
    save_relations(store, RelationSet("a", ("diseases",), ()))
    assert relation_sets(store) == [RelationSet("a", (), ()), RelationSet("b", ("chemicals", "diseases"), pairs)]


def test_set_related_writes_only_the_difference(store, query):
    query("MATCH (a:Concept {id: 'D:1'}), (b:Concept {id: 'D:2'}) CREATE (a)-[:RELATED_TO {source: 'mine'}]->(b)")
    revisions = [read_catalog(store).revision]
    for edges in ([DIRECT, SHARED, SHARED], [SHARED, DIRECT], [SHARED._replace(type="other")], []):
        set_related(store, edges)
        assert related_evidence(store, EVERYTHING) == sorted(set(edges))
        revisions.append(read_catalog(store).revision)
    assert revisions[1] == revisions[2]
    assert len(set(revisions)) == 4
    assert query("MATCH ()-[r:RELATED_TO]->() RETURN r.source") == [["mine"]]


def test_out_edges_are_those_of_relation_sets_alone(store):
    load(store, "diseases", [*DISEASES, Concept("D:6", "flu", relations=(("RELATED_TO", "D:1"),))])
    write(store, document(mention("fever", "D:1")))
    set_related(store, [DIRECT, SHARED])
    assert out_edges(store, "diseases", ["D:0", "missing", "D:1", "D:6"]) == ([2], ["diseases"], ["D:2"])
    assert out_edges(store, "chemicals", ["C:1"]) == ([0], ["diseases"], ["D:2"])
    assert related_evidence(store, [key("C:1"), key("D:1")]) == []


@pytest.mark.parametrize("sources", [[0, 7, 40], [40], []])
def test_page_rank_is_the_papers_formula(empty_store, query, sources):
    edges = np.array([[0, 1], [1, 2], [2, 0], [2, 7], [8, 9]])
    walk = np.zeros((41, 41))
    walk[edges[:, 0], edges[:, 1]] = walk[edges[:, 1], edges[:, 0]] = 1
    walk /= np.maximum(walk.sum(axis=1, keepdims=True), 1)
    expected = sum(0.2 * 0.8**k * np.linalg.matrix_power(walk, k)[sources].sum(axis=0) for k in range(6))
    assert has_gds(empty_store)
    nodes, scores = page_rank(empty_store, edges, np.array(sources, dtype=int))
    assert set(nodes) == {*edges.ravel(), *sources}
    np.testing.assert_allclose(scores, expected[nodes], atol=1e-12)
    assert query("CALL gds.graph.list() YIELD graphName RETURN graphName") == []
