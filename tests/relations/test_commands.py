import pytest
from support import cypher, first_links, write_obo

import reel_db
from reel_db.data import Relation
from reel_db.index import related

SALTS = {
    "X:1": "sodium deoxycholate",
    "X:2": "sodium valate",
    "X:3": "sodium vanadate(V)",
    "X:4": ("chlorine atom", 'synonym: "Cl" RELATED []'),
    "X:5": ("chloride", 'synonym: "Cl" RELATED []'),
}
MENTIONS = ["Cl", "sodium vanate", "sodium deoxycholate"]
EDGES = "MATCH (a)-[r:RELATED_TO]->(b) RETURN a.id, b.id, r.type ORDER BY a.id, b.id"


@pytest.mark.parametrize("ppr", ["python", "gds"])
def test_an_extracted_relation_changes_a_link_as_in_figure_3(clean_neo4j, tmp_path, ppr):
    salts, pairs = write_obo(tmp_path / "salts.obo", SALTS), tmp_path / "pairs.tsv"
    pairs.write_text("X:1\tX:5\nX:3\tX:5\n")
    with reel_db.connect() as db:
        db.load(salts)
        before = first_links(db.link(MENTIONS, method="reel", ppr=ppr))
        db.load_relations(pairs, "salts")
        after = db.link(MENTIONS, method="reel", ppr=ppr)
        assert before[0] == "X:4"
        assert before[1] != "X:3"
        assert first_links(after) == ["X:5", "X:3", "X:1"]
        assert first_links(db.link(MENTIONS, method="ppr-ic", ppr=ppr)) == before
    with reel_db.connect(ontology_file=salts, relations=pairs) as db:
        assert db.link(MENTIONS, method="reel").mentions == after.mentions


@pytest.mark.parametrize("chemicals_first", [True, False])
def test_diseases_that_share_a_chemical_are_related_in_any_order(clean_neo4j, tmp_path, chemicals_first):
    diseases = write_obo(tmp_path / "ills.obo", {"D:1": "gout", "D:2": ("rash", "alt_id: D:9"), "D:3": "flu"})
    chemicals = write_obo(tmp_path / "drugs.obo", {"C:1": "aspirin", "C:2": "lithium"})
    with reel_db.connect() as db:
        if chemicals_first:
            db.load(chemicals)
        db.load(diseases)
        report = db.add_relations([Relation("C:1", "D:1", "CID"), Relation("Y:1", "Y:2")], "first")
        db.add_relations([Relation("C:1", "D:9", "CID"), Relation("C:2", "D:9", "CID")], "second")
        assert (report.pairs, report.untouched) == (2, 1)
        if not chemicals_first:
            assert cypher(clean_neo4j, EDGES) == [["D:1", "D:2", "SHARED_PARTNER"]]
            db.load(chemicals)
        assert cypher(clean_neo4j, EDGES) == [
            ["C:1", "C:2", "SHARED_PARTNER"],
            ["C:1", "D:1", "CID"],
            ["C:1", "D:2", "CID"],
            ["C:2", "D:2", "CID"],
            ["D:1", "D:2", "SHARED_PARTNER"],
        ]
        db.drop("drugs")
        assert cypher(clean_neo4j, EDGES) == [["D:1", "D:2", "SHARED_PARTNER"]]


def test_a_partner_of_everything_relates_nothing(clean_neo4j, tmp_path, monkeypatch):
    monkeypatch.setattr(related, "MAX_PARTNERS", 2)
    with reel_db.connect() as db:
        db.load(write_obo(tmp_path / "ills.obo", {"D:1": "gout", "D:2": "rash", "D:3": "flu"}))
        pairs = [Relation("C:1", f"D:{n}") for n in (1, 2, 3)] + [Relation("C:2", f"D:{n}") for n in (1, 3)]
        db.add_relations(pairs, "table")
    assert cypher(clean_neo4j, EDGES) == [["D:1", "D:3", "SHARED_PARTNER"]]


def test_a_set_can_be_listed_and_removed(graph, clean_neo4j, cli, tmp_path):
    (pairs := tmp_path / "pairs.tsv").write_text("C:aspirin\tD:pain\n")
    cli("relations", "load", pairs)
    graph.add_relations([Relation("C:morphine", "D:nausea", "CAUSES")], "my notes", "ills")
    listed = [line.split("  ")[0].strip() for line in cli("relations", "list").stdout.splitlines()]
    assert listed == ["name", str(pairs), "my notes"]
    with pytest.raises(reel_db.NotFoundError, match=r"choose from .*'my notes'"):
        cli("relations", "remove", "notes")
    cli("relations", "remove", "pairs.tsv")
    assert cypher(clean_neo4j, EDGES) == [["C:morphine", "D:nausea", "CAUSES"]]
    cli("relations", "remove", "my notes")
    assert cypher(clean_neo4j, EDGES) == graph.relation_sets() == []


def test_extracting_again_links_as_it_did_the_first_time(clean_neo4j, tmp_path):
    text = "Cl and sodium vanate met sodium deoxycholate. " * 2 + "Nothing. " * 9
    corpus = [{"id": "1", "text": text, "mentions": [{"text": name} for name in MENTIONS * 2]}]
    with reel_db.connect() as db:
        db.load(write_obo(tmp_path / "salts.obo", SALTS))
        first = db.extract_relations(corpus, method="reel").relations
        db.add_relations([Relation("X:1", "X:5"), Relation("X:3", "X:5")], "pairs that change links")
        assert db.extract_relations(corpus, method="reel").relations == first != []
