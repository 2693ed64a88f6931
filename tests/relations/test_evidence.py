"""Each paper's stored evidence, through sequences of ordinary commands."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from shutil import copy

import pytest
from relations.kit import DISEASES, PAPERS, annotate, claims
from support import cypher, write_obo

import reel_db
from reel_db import Document, NotFoundError

STATED = """
MATCH (a)-[e:CAUSES|TREATS|ASSOCIATED]->(b) WHERE $document IN [e.document, '']
RETURN a.name + ' ' + type(e) + ' ' + b.name AS claim ORDER BY claim"""
OTHERS = (
    "MATCH ()-[e:CAUSES|TREATS]->() WHERE e.document <> '1' RETURN elementId(e), properties(e) ORDER BY elementId(e)"
)
FILE = "/papers.xml"


@pytest.fixture
def stated(clean_neo4j):
    return lambda document="": [row[0] for row in cypher(clean_neo4j, STATED, document=document)]


def test_a_papers_evidence_follows_its_text_and_links_and_no_others_does(graph, stated, clean_neo4j):
    [first, *_] = annotate(graph, origin=FILE)
    everything, others = stated(), cypher(clean_neo4j, OTHERS)
    assert stated("1") == ["isoniazid CAUSES hepatitis"]

    graph.curate("1", first.mentions[0], [("drugs", "C:aspirin")])
    assert stated("1") == ["aspirin CAUSES hepatitis"]
    for write in (True, False):
        assert claims(annotate(graph, PAPERS[:1], FILE, write=write)[0]) == {"aspirin CAUSES hepatitis"}
    graph.curate("1", first.mentions[0], [])
    assert stated("1") == []
    graph.withdraw("1", first.mentions[0])
    assert stated() == everything

    annotate(graph, [("1", 2002, "Isoniazid relieves pain.")], FILE)
    assert stated("1") == ["isoniazid TREATS pain"]
    assert [row.documents for row in graph.related("pain", since=2002)] == [["1"]]
    list(graph.annotate_all([Document(id="1", pmid="1", deleted=True, origin=FILE)]))
    assert stated("1") == []
    assert cypher(clean_neo4j, OTHERS) == others


def test_no_relations_are_looked_for_unless_asked(graph, stated):
    [document] = annotate(graph, PAPERS[:1], relations=False)
    graph.curate("1", document.mentions[0], [("drugs", "C:aspirin")])
    assert (document.evidence, stated()) == (None, [])
    annotate(graph, PAPERS[:1])
    assert stated() == ["aspirin CAUSES hepatitis"]


def test_a_rejection_lasts_until_it_is_taken_back(graph, stated, cli, tmp_path):
    annotate(graph, origin=FILE)
    for _ in range(2):
        cli("relations", "reject", "1", "isoniazid", "causes", "hepatitis")
    for write in (True, False):
        assert claims(annotate(graph, origin=FILE, write=write)[0]) == set()
    annotate(graph, [("1", 2001, "We think that isoniazid causes hepatitis.")], FILE)
    merged = {key: term for key, term in DISEASES.items() if key != "D:hepatitis"}
    graph.load(write_obo(tmp_path / "ills.obo", merged | {"D:new": (*DISEASES["D:hepatitis"], "alt_id: D:hepatitis")}))
    annotate(graph, [("1", 2001, "Isoniazid causes hepatitis in man.")], FILE)
    assert [row.documents for row in graph.related("hepatitis", "causes") if row.name == "isoniazid"] == [["2"]]
    assert [row.document for row in graph.sentences("hepatitis", "isoniazid", rejected=True)] == ["1"]

    cli("relations", "reject", "1", "isoniazid", "causes", "hepatitis", "--undo")
    assert stated("1") == ["isoniazid CAUSES hepatitis"]
    with pytest.raises(NotFoundError, match="Nobody has rejected"):
        graph.restore_evidence("1", "isoniazid", "causes", "hepatitis")
    with pytest.raises(NotFoundError, match="does not state"):
        graph.reject_evidence("1", "isoniazid", "treats", "hepatitis")


def test_writers_of_the_same_papers_at_once_store_each_claim_once(graph, stated):
    rows = [(str(n), 2000, PAPERS[n % 3][2]) for n in range(30)]

    def write(start):
        with reel_db.connect() as db:
            return annotate(db, rows[start:] + rows[:start])

    with ThreadPoolExecutor(3) as pool:
        [documents, *_] = pool.map(write, (0, 10, 20))
    assert stated() == sorted(claim for document in documents for claim in claims(document)) != []


def test_a_users_model_wins_and_serves_later_corrections(graph, stated, tmp_path, caplog):
    model = Path(copy(Path(__file__).with_name("format-1.model"), tmp_path))
    text = "A trial. Also pain was relieved by caffeine. Then diazepam induced seizure."
    [document] = annotate(graph, [("1", None, text)], model=model)
    assert stated() == ["caffeine TREATS pain", "diazepam CAUSES seizure"]  # its own type is TREATED_BY, from the pain
    assert [e.score for e in document.evidence] == [
        f.score for f in graph.extract_relations([document], model=model).found
    ]
    graph.curate("1", document.mentions[1], [("drugs", "C:aspirin")])
    assert stated() == ["aspirin TREATS pain", "diazepam CAUSES seizure"]
    model.unlink()
    graph.curate("1", document.mentions[1], [("drugs", "C:morphine")])
    assert stated() == ["diazepam CAUSES seizure"]
    assert "is gone" in caplog.text


def test_stored_evidence_feeds_linking_only_once_it_is_loaded(graph, cli):
    annotate(graph)
    concepts = [("ills", "D:hepatitis"), ("ills", "D:cirrhosis")]
    assert graph.evidence(concepts) == []
    cli("relations", "load", "--stored")
    assert [(edge.type, edge.via) for edge in graph.evidence(concepts)] == [("SHARED_PARTNER", "C:isoniazid")]
