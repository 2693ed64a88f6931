import pytest
from support import MINI, cypher, write_jsonl

import reel_db
from reel_db.running import journal, stream
from reel_db.running.job import Job

WORDS = ["diazepam", "GABA", "seizures", "liver failure", "caffein", "epinephrine"]
DOCUMENTS = 240
TOTALS = """MATCH (d:Document)-[:HAS_MENTION]->(m) OPTIONAL MATCH (m)-[l:LINKED_TO]->()
RETURN count(DISTINCT d), count(DISTINCT m), count(l)"""


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(stream, "BATCH_DOCUMENTS", 10)


def corpus():
    return [{"id": f"d{n}", "text": f"Text {n}", "mentions": WORDS[n % 3 :]} for n in range(DOCUMENTS)]


def outcome(documents):
    return [(document.id, document.mentions) for document in documents]


def totals(expected):
    mentions = [mention for _, own in expected for mention in own]
    return [[DOCUMENTS, len(mentions), sum(len(mention.links) for mention in mentions)]]


@pytest.fixture
def db(clean_neo4j):
    with reel_db.connect() as db:
        db.load(MINI)
        yield db


def test_local_processes_give_the_same_links(db, clean_neo4j):
    expected = outcome(db.link_all(corpus(), write=False))
    assert outcome(db.link_all(corpus(), jobs=2)) == expected
    assert cypher(clean_neo4j, TOTALS) == totals(expected)


def test_a_cluster_that_loses_a_worker_loses_no_link(db, clean_neo4j):
    import psutil
    from distributed import Client, LocalCluster

    expected = outcome(db.link_all(corpus(), write=False))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            victim, _ = client.run(lambda: psutil.Process().pid).values()
        linked = []
        for document in db.link_all(corpus(), cluster=cluster.scheduler_address):
            linked.append(document)
            if len(linked) == DOCUMENTS // 4:
                psutil.Process(victim).kill()
    assert outcome(linked) == expected
    assert cypher(clean_neo4j, TOTALS) == totals(expected)


def test_a_rerun_links_only_what_is_missing(db, clean_neo4j, tmp_path, monkeypatch):
    expected = outcome(db.link_all(corpus(), write=False))
    monkeypatch.setenv("REEL_DB_CACHE", str(tmp_path))
    monkeypatch.setattr(journal, "QUIET_SECONDS", 0)
    interrupted = db.link_all(corpus())
    for _ in range(100):
        next(interrupted)
    interrupted.close()
    # What the journal remembers must not be taken for what Neo4j holds.
    cypher(clean_neo4j, "MATCH (d:Document {id: 'd0'})-[:HAS_MENTION]->(m) DETACH DELETE d, m")

    relinked, link = [], Job.link
    monkeypatch.setattr(Job, "link", lambda job, batch, settings: (relinked.extend(batch), link(job, batch, settings)))
    assert outcome(db.link_all(corpus())) == expected
    assert [document.id for document in relinked] == [f"d{n}" for n in range(100, DOCUMENTS)]
    assert cypher(clean_neo4j, TOTALS) == totals(expected)
    assert not list((tmp_path / "runs").iterdir())


@pytest.mark.parametrize("between", [0, 25])
def test_a_second_document_with_an_id_never_replaces_the_first(db, tmp_path, between):
    first, second = ({"id": "x", "text": text, "mentions": [text]} for text in ("GABA", "caffeine"))
    path = write_jsonl(tmp_path / "in.jsonl", [first, *corpus()[:between], second])
    for _ in range(2):
        errors = []
        assert len(list(db.link_all(path, errors.append))) == between + 2
        assert ["'x' with other content is already stored" in str(error) for error in errors] == [True]
        assert db.document("x").text == "GABA"
