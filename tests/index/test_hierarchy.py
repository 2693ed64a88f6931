import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from reel_db.data import Concept, Ontology
from reel_db.identity import describe
from reel_db.index import hierarchy
from reel_db.index.concepts import Index


def index_of(parents):
    concepts = [Concept(f"{n:06}", "x", parents=tuple(f"{p:06}" for p in above)) for n, above in enumerate(parents)]
    ontology = Ontology("o", concepts)
    return Index(describe(ontology), lambda _, build: build(), lambda: ontology)


def branch_sizes(index):
    return np.rint(np.exp((1 - hierarchy.information_content(index)) * np.log(len(index) + 1)))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sets(st.integers(0, 7), max_size=2), min_size=8, max_size=8))
def test_ancestors_and_branch_sizes_follow_shortest_paths_even_through_cycles(parents):
    index = index_of([above - {n} for n, above in enumerate(parents)])
    steps = shortest_path(hierarchy.parent_matrix(index).toarray(), unweighted=True)
    assert np.allclose(hierarchy.ancestry(index, np.arange(8), 0.5).toarray(), 0.5**steps)
    assert branch_sizes(index).tolist() == np.isfinite(steps).sum(axis=0).tolist()


def test_a_long_chain_lists_no_ancestors(monkeypatch):
    listed, ancestry = [], hierarchy.ancestry
    monkeypatch.setattr(
        hierarchy, "ancestry", lambda index, rows, decay: listed.extend(rows) or ancestry(index, rows, decay)
    )
    assert branch_sizes(index_of([(), *([n] for n in range(4999))])).tolist() == list(range(5000, 0, -1))
    assert listed == [0]
