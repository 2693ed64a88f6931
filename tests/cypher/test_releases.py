"""Stored work through releases and drops in which ids change their meaning."""

import pytest
from support import write_obo

import reel_db
from reel_db.data import Relation

OLD = {"T:1": "diazepam", "T:2": "caffeine", "T:3": "seizure", "T:4": "fever", "T:5": "rash", "T:6": "cough"}
SWAPPED = OLD | {"T:1": "caffeine", "T:2": "diazepam"}
EDGES = "MATCH (a)-[:RELATED_TO]->(b) RETURN a.ontology, a.name, b.name"
EVIDENCE = "MATCH (a)-[e:TREATS {reel_document: 'd'}]->(b) RETURN a.name, b.name, e.score"


@pytest.fixture
def db(clean_neo4j, tmp_path):
    with reel_db.connect() as db:
        db.put = lambda terms, name="t", **options: db.load(write_obo(tmp_path / "t.obo", terms), name, **options)[1]
        db.put(OLD)
        yield db


def decided(db):
    document = db.link({"id": "d", "mentions": ["the blue pill"]})
    db.curate("d", document.mentions[0], [("t", "T:1")])


def stored(db):
    return [(link.id, link.name) for link in db.document("d").mentions[0].links]


def test_all_that_points_to_a_swapped_id_follows_its_meaning(db, query, tmp_path):
    decided(db)
    db.add_relations([Relation("T:1", "T:3", "TREATS")], "notes")
    (tmp_path / "more.csv").write_text("id,synonyms\nT:1,blue pill\n")
    db.add_synonyms(tmp_path / "more.csv", "t")
    query("MATCH (a {id: 'T:1'}), (b {id: 'T:3'}) CREATE (a)-[:TREATS {reel_document: 'd', score: 0.5}]->(b)")
    report = db.put(SWAPPED | {"T:3": "fever", "T:4": "seizure"} | {"T:7": "x"}, replace=True)
    assert (report.added, report.changed, stored(db)) == (1, 4, [("T:2", "diazepam")])
    assert query(EDGES) == [["t", "diazepam", "seizure"]]
    assert query(EVIDENCE) == [["diazepam", "seizure", 0.5]]
    assert db.concepts("t", "T:2")[0].synonyms[0].text == "blue pill"
    assert query("MATCH (c:Concept) RETURN count(c)") == [[7]]


@pytest.mark.parametrize("renamed", ["diazepam", ("Valium", 'synonym: "diazepam" EXACT []')])
def test_a_swap_of_two_ids_needs_no_replace(db, query, renamed):
    decided(db)
    db.add_relations([Relation("T:1", "T:3", "TREATS")], "notes")
    report = db.put(SWAPPED | {"T:2": renamed})
    assert (report.added, report.changed, report.made_obsolete, report.links_moved) == (0, 2, 0, 1)
    assert stored(db)[0][0] == "T:2"
    assert query("MATCH (a)-[:RELATED_TO]->(b) RETURN a.id, b.id") == [["T:2", "T:3"]]
    assert query("MATCH (c:Concept) RETURN count(c)") == [[6]]


@pytest.mark.parametrize("work", [decided, lambda db: db.add_relations([Relation("T:1", "T:3")], "notes")])
def test_a_reused_id_whose_meaning_has_nowhere_to_go_is_refused(db, work):
    work(db)
    with pytest.raises(reel_db.ConflictError, match="T:1 was 'diazepam' and is 'nicotine'"):
        db.put(OLD | {"T:1": "nicotine"})
    assert db.concepts("t", "T:1")[0].name == "diazepam"
    assert db.put(OLD | {"T:2": "nicotine"}).changed == 1  # nothing points to this one


def test_a_renamed_concept_keeps_its_links(db):
    synonyms = ('synonym: "Valium" EXACT []', 'synonym: "Stesolid" EXACT []')
    db.put(OLD | {"T:1": ("diazepan", *synonyms)})
    decided(db)
    db.put(OLD | {"T:1": ("diazepam", *synonyms)})
    assert stored(db) == [("T:1", "diazepam")]


@pytest.mark.parametrize("name", ["t", "other"])
def test_pairs_keep_their_meaning_through_a_drop(db, query, name):
    db.add_relations([Relation("T:1", "T:3", "TREATS")], "notes")
    db.drop("t")
    db.put(SWAPPED, name)
    assert query(EDGES) == [[name, "diazepam", "seizure"]]
    db.drop(name)
    db.put(OLD | {"T:1": "nicotine"}, name)
    assert query(EDGES) == []
    db.drop(name)
    db.put(OLD, name)
    assert query(EDGES) == [[name, "diazepam", "seizure"]]


def test_pairs_do_not_apply_to_a_second_ontology_that_reads_their_ids_otherwise(db, query):
    db.add_relations([Relation("T:1", "T:3", "TREATS")], "notes")
    db.put(SWAPPED, "other")
    assert query(EDGES) == [["t", "diazepam", "seizure"]]


def test_drop_counts_added_synonyms_and_displaced_links(db, tmp_path):
    (tmp_path / "more.csv").write_text("id,synonyms\nT:1,blue pill\n")
    db.add_synonyms(tmp_path / "more.csv", "t")
    with pytest.raises(reel_db.ConflictError, match="deletes 1 added synonym:"):
        db.drop("t")
    db.curate("d", db.link({"id": "d", "mentions": ["fever"]}).mentions[0], [])
    with pytest.raises(reel_db.ConflictError, match="deletes 1 link, 0 of them curated; 1 added synonym:"):
        db.drop("t")
