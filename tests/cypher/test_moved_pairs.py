"""Raw relation pairs through a release in which the same ids mean other concepts."""

import pytest
from support import write_obo

import reel_db
from reel_db.cypher import relations
from reel_db.data import Relation

OLD = {"T:1": "soil", "T:2": "cheese", "T:3": ("milk", "alt_id: T:4"), "T:5": "lake", "T:6": "gut"}
NEW = {"T:1": "gut", "T:2": "soil", "T:3": "cheese", "T:4": "sea", "T:5": "lung", "T:7": "milk"}
PAIRS = [Relation("T:1", "T:6"), Relation("T:2", "T:4"), Relation("T:5", "T:1")]
EDGES = "MATCH (a)-[:RELATED_TO]->(b) RETURN a.ontology, a.name, b.name ORDER BY a.ontology, a.name"


@pytest.fixture
def db(clean_neo4j, tmp_path):
    with reel_db.connect() as db:
        db.load(write_obo(tmp_path / "old.obo", OLD), "habitats")
        yield db


def test_pairs_follow_their_concepts_or_touch_nothing(db, query, tmp_path):
    db.add_relations(PAIRS, "table")
    for _ in range(2):
        db.load(write_obo(tmp_path / "new.obo", NEW), "habitats", replace=True)
        assert query(EDGES) == [["habitats", "cheese", "milk"], ["habitats", "soil", "gut"]]


@pytest.mark.parametrize("scope", [(), "kept"])
def test_pairs_stay_with_another_ontology_that_keeps_the_old_ids(db, query, tmp_path, caplog, scope):
    db.load(tmp_path / "old.obo", "kept")
    db.add_relations(PAIRS, "table", scope)
    db.load(write_obo(tmp_path / "new.obo", NEW), "habitats", replace=True)
    assert query(EDGES) == [["kept", "cheese", "milk"], ["kept", "lake", "soil"], ["kept", "soil", "gut"]]
    assert caplog.text.count("no longer apply to 'habitats'") == (not scope)


def test_an_ontology_is_not_ready_before_it_has_its_relations(db, query, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    db.add_relations(PAIRS, "table")
    monkeypatch.setattr(relations, "set_related", interrupt)
    with pytest.raises(KeyboardInterrupt):
        db.load(tmp_path / "old.obo", "second")
    assert [info.name for info in db.ontologies()] == ["habitats"]
