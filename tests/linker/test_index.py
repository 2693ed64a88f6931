import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reel_db.arrays import HashTable, Strings
from reel_db.data import Concept, Ontology
from reel_db.identity import describe
from reel_db.index import cache, hierarchy
from reel_db.index.concepts import Index


def index_of(*concepts, shelf=lambda _, build: build()):
    ontology = Ontology("test", sorted(concepts, key=lambda concept: concept.id))
    return Index(describe(ontology), shelf, lambda: ontology)


@settings(derandomize=True, max_examples=50, database=None)
@given(st.lists(st.text(max_size=3)))
def test_strings_and_tables_give_back_what_was_packed(texts):
    assert Strings(Strings.pack("s", texts), "s").all() == texts
    found = zip(*HashTable(HashTable.pack("t", texts), "t").find(texts), strict=True)
    assert set(found) == {(a, b) for a, x in enumerate(texts) for b, y in enumerate(texts) if x == y}


def test_an_id_stands_for_its_own_concept_before_any_that_claim_it():
    index = index_of(
        Concept("A", "a", alt_ids=("B", "OLD")),
        Concept("B", "b", alt_ids=("OLD",)),
        Concept("C", "c", obsolete=True, replaced_by=("B",)),
        Concept("D", "d", obsolete=True),
    )
    assert index.resolve(["B", "OLD", "C", "D", "?"]) == {"B": [1], "OLD": [0, 1], "C": [1], "D": [3]}
    assert index.names.all() == ["a", "b"]


def test_ancestors_decay_along_the_shortest_path():
    index = index_of(
        Concept("A"), Concept("B", parents=("A",)), Concept("C", parents=("B",)), Concept("D", parents=("A", "C"))
    )
    assert hierarchy.ancestry(index, np.array([2, 3]), 0.5).toarray().tolist() == [
        [0.25, 0.5, 1, 0],
        [0.5, 0.25, 0.5, 1],
    ]
    content = hierarchy.information_content(index)
    assert 0 < content[0] < content[1] < content[2] < content[3] == 1


def test_a_cycle_hangs_nothing():
    index = index_of(Concept("A", parents=("B",)), Concept("B", parents=("A", "B")), Concept("C"))
    assert hierarchy.branch(index, np.array([0])).tolist() == [True, True, False]
    assert hierarchy.ancestry(index, np.array([0]), 1.0).toarray().tolist() == [[1, 1, 0]]


@pytest.mark.parametrize("damage", [lambda data: data[:-5], lambda data: data.replace(b"gout", b"goat"), lambda _: b""])
def test_a_damaged_index_is_built_again(tmp_path, monkeypatch, caplog, damage):
    monkeypatch.setenv("REEL_DB_CACHE", str(tmp_path))
    index_of(Concept("A", "gout"), shelf=cache.for_key("key"))
    [path] = tmp_path.rglob("*.arrays")
    path.write_bytes(damage(path.read_bytes()))
    assert index_of(Concept("A", "gout"), shelf=cache.for_key("key")).labels.all() == ["gout"]
    assert "damaged" in caplog.text
