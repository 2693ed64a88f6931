"""format_1.json holds every node and relationship of a graph that bc98c57 wrote, and that release's export of it.

It has two ontologies, each in its second release, an added synonym, a relation set, a text and two tables, and five
decisions. Two of them displaced a link whose concept then changed: one swapped its label, and one was merged.
"""

import json
import re
from pathlib import Path

import pytest

import reel_db
from reel_db.cypher import schema
from reel_db.documents import to_json
from reel_db.identity import document_id

GRAPH = json.loads((Path(__file__).parent / "format_1.json").read_text(encoding="utf-8"))
RESTORE = """
WITH COLLECT { UNWIND $nodes AS row RETURN row } AS rows
CALL (rows) { UNWIND rows AS row CREATE (n:$(row[0])) SET n = row[1] RETURN collect(n) AS nodes }
UNWIND $relationships AS row
WITH row, nodes[row[0]] AS source, nodes[row[2]] AS target
CREATE (source)-[r:$(row[1])]->(target) SET r = row[3]"""
NODES = "MATCH (n) WHERE NOT n:ReelDB RETURN labels(n)[0], properties(n)"


@pytest.fixture
def db(query):
    query(RESTORE, nodes=GRAPH["nodes"], relationships=GRAPH["relationships"])
    with reel_db.connect() as db:
        yield db


def renamed(part):
    """The one thing that changes: the id that was made for a row now holds the row's own id too."""
    return json.loads(re.sub(r"doc-\w{16}", document_id(lone_row()), json.dumps(part)))


def lone_row():
    return reel_db.Document([reel_db.Mention("fever", "r1")])


def public(nodes):
    return sorted(
        (label, sorted((name, str(value)) for name, value in properties.items() if not name.startswith("reel_")))
        for label, properties in nodes
        if label != "ReelDB"
    )


def test_the_graph_opens_whole(db, query):
    exported = [to_json(document) for document in db.documents()]
    for link in (link for document in exported for mention in document["mentions"] for link in mention["links"]):
        assert link.pop("match") == "exact"
    assert sorted(exported, key=str) == sorted(renamed(GRAPH["export"]), key=str)
    assert public(query(NODES)) == public(renamed(GRAPH["nodes"]))
    assert query("MATCH ()-[r]->() WHERE type(r) <> 'DISPLACED' RETURN count(r)") == [[len(GRAPH["relationships"])]]
    assert query("MATCH (g:ReelDB) RETURN g.format") == [[schema.FORMAT]]
    assert [(row.document, row.mention.text) for row in db.queue().rows] == [("P1", "zzzz")]
    assert db.link(["tussis"], write=False).mentions[0].links[0].id == "D:4"
    assert [len(pairs.relations) for pairs in db.relation_sets()] == [2]


def test_displaced_links_come_back_even_if_the_migration_ran_twice(db, query):
    query("MATCH (g:ReelDB) SET g.format = 1")
    reel_db.connect().close()
    decided = [mention for mention in db.document("note").mentions if mention.curated]
    restored = {m.text: [link.id for link in db.withdraw("note", m).links] for m in decided}
    assert restored == {"paracetamol": ["C:2"], "headache": ["D:2"], "exanthem": ["D:5"]}


def test_an_old_decision_follows_its_row(db):
    rows = [("b", "headache"), ("a", "headache"), ("c", "coughs"), ("d", "zzzz")]
    mentions = [reel_db.Mention(text, name, key=f"row {name}") for name, text in rows]
    linked = db.link(reel_db.Document(mentions, "P1", origin="/data/rows.csv"))
    assert [mention.id for mention in linked.mentions if mention.curated] == ["b"]
    assert len(db.document("P1").mentions) == 4
    assert db.link(lone_row()).mentions[0].curated
