"""The routes, on a real Neo4j."""

import json

import pytest
from support import DOC, MINI, write_obo

from reel_db import Relation
from reel_db.documents import to_json
from reel_db.options import DECLARED
from reel_db.web.service import Service

DOCUMENT = json.loads(DOC.read_text(encoding="utf-8"))


def ids(document):
    return [[link["id"] for link in mention["links"]] for mention in document["mentions"]]


def test_link_gives_what_python_gives_and_stores_it(client, db):
    sent = DOCUMENT | {"id": "10.1000/a b?", "journal": "Epilepsia"}
    response = client.post("/link", json=sent, params={"candidates": 2})
    assert response.json() == to_json(db.link(sent, candidates=2, write=False))
    assert response.json()["journal"] == "Epilepsia"
    stored = client.get(response.headers["content-location"]).json()
    assert stored["id"] == sent["id"]
    assert ids(stored) == [["MINI:5"], ["MINI:4"], ["MINI:7"], ["MINI:22"], ["MINI:23"]]

    assert "content-location" not in client.post("/link?write=false", json={"mentions": ["GABA"]}).headers
    assert [summary["id"] for summary in client.get("/documents").json()] == [sent["id"]]
    assert client.get("/documents", params={"after": sent["id"]}).json() == []

    edited = {"id": sent["id"], "mentions": ["caffeine"]}
    refused = client.post("/link", json=edited)
    assert (refused.status_code, "?replace=true" in refused.json()["detail"]) == (409, True)
    assert ids(client.post("/link?replace=true", json=edited).json()) == [["MINI:10"]]


def test_the_answer_has_the_shape_of_the_request(on_file, client_of):
    post = client_of(on_file).post
    assert ids(post("/link", json=["Valium", "GABA"]).json()) == [["MINI:5"], ["MINI:7"]]
    assert [ids(one) for one in post("/link", json=[{"mentions": ["GABA"]}]).json()] == [[["MINI:7"]]]
    assert [one["id"] for one in post("/link", json={"doc_1": ["GABA"]}).json()] == ["doc_1"]
    assert post("/link", json=[]).json() == []
    as_curl_sends = {"content-type": "application/x-www-form-urlencoded"}
    assert ids(post("/link", content=b'\xef\xbb\xbf{"mentions": ["GABA"]}', headers=as_curl_sends).json()) == [
        ["MINI:7"]
    ]

    text = "🙂 Caffeine, then a seizure."
    found = post("/annotate", json={"text": text}).json()
    assert [(m["start"], m["end"]) for m in found["mentions"]] == [(2, 10), (19, 26)]
    assert post("/annotate", content=text, headers={"content-type": "text/plain"}).json() == found
    assert post("/annotate", json=[text, {"text": text}]).json() == [found, found]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("POST", "/link", b"", 400, "not JSON"),
        ("POST", "/link", b'{"mentions": ["caf\xe9"]}', 400, "UTF-8"),
        ("POST", "/link", b'{"mentions": ["\\ud800"]}', 400, "not JSON"),
        ("POST", "/link", b"[" * 100_000, 400, "nested"),
        ("POST", "/link", b'{"mentions": [3]}', 400, "has no text"),
        ("POST", "/link", json.dumps(str(DOC)).encode(), 400, "needs"),
        ("POST", "/link?model=a.model", b"[]", 400, "'model'"),
        ("POST", "/link?method=magic", b"[]", 400, "no method"),
        ("POST", "/link?min_score=nan", b"[]", 400, "minimum score"),
        ("POST", "/link?ontology=chebi", b"[]", 404, "choose from mini"),
        ("POST", "/link?write=true", b"[]", 403, "stores nothing"),
        ("POST", "/explain?mention=1", b'["GABA"]', 400, "no such mention"),
        ("POST", "/decisions", b"{", 400, "application/json"),
        ("POST", "/decisions", b'{"document": "a", "mention": {"text": "b"}}', 400, "'concepts'"),
        ("POST", "/decisions", b'{"document": "a", "mention": {"text": "b"}, "concepts": []}', 403, "stores nothing"),
        ("POST", "/decisions", b'{"document": "\\ud800", "mention": {"text": "b"}, "concepts": []}', 400, "Unicode"),
        ("GET", "/concepts?q=a&limit=0", None, 400, "'limit'"),
        ("GET", "/concepts/MINI:99", None, 404, "MINI:99"),
        ("GET", "/documents", None, 400, "needs Neo4j"),
        ("GET", "/link", None, 405, "GET /link"),
        ("GET", "/static/%2e%2e/app.py", None, 404, "see /docs"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failure_is_one_sentence(on_file, client_of, method, path, body, status, words):
    response = client_of(on_file).request(method, path, content=body, headers={"content-type": "application/json"})
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_concepts_are_found_and_a_new_release_is_seen(client, db, tmp_path):
    [hit] = client.get("/concepts", params={"q": "valium"}).json()
    assert (hit["id"], hit["matched"], hit["definition"][:13]) == ("MINI:5", "Valium", "A long-acting")
    concept = client.get("/concepts/mini:5").json()
    assert (concept["parents"], concept["synonyms"]) == (["MINI:4"], [{"text": "Valium", "scope": "RELATED"}])
    assert ids(client.post("/link", json=["theophylline"]).json()) == [[]]

    release = tmp_path / "mini.obo"
    release.write_text(MINI.read_text(encoding="utf-8") + "\n[Term]\nid: MINI:30\nname: theophylline\n")
    db.load(release)
    assert ids(client.post("/link", json=["theophylline"]).json()) == [["MINI:30"]]
    assert [hit["id"] for hit in client.get("/concepts?q=theo").json()] == ["MINI:30"]


def test_decisions_leave_the_queue_and_can_be_withdrawn(client):
    client.post("/link?method=string", json={"id": "d", "mentions": ["GABA", "diazepan", "diazepan"]})
    queue = client.get("/queue").json()
    assert [(d["mention"]["text"], d["occurrence"]) for d in queue] == [("diazepan", 0), ("diazepan", 1), ("GABA", 0)]

    second = {name: queue[1][name] for name in ("document", "mention", "occurrence")}
    unknown = client.post("/decisions", json=second | {"concepts": [{"ontology": "mini", "id": "MINI:99"}]})
    assert unknown.status_code == 404
    decided = client.post("/decisions", json=second | {"concepts": [{"ontology": "mini", "id": "MINI:6"}]}).json()
    assert (decided["curated"], decided["links"][0]["name"]) == (True, "lorazepam")
    assert ids(client.get("/documents/d").json()) == [["MINI:7"], ["MINI:5"], ["MINI:6"]]
    assert client.get("/queue").json() == [queue[0], queue[2]]

    client.post("/decisions/withdraw", json=second)
    assert client.get("/queue").json() == queue


def test_a_decision_goes_to_the_mention_with_that_id_unless_it_is_stale(client):
    client.post("/link", json={"id": "d", "mentions": [{"id": name, "text": "convulsion"} for name in "ab"]})
    seen = client.get("/documents/d?versions=true").json()["mentions"][1]["version"]

    def decide(*concepts):
        keys = [{"ontology": "mini", "id": concept} for concept in concepts]
        mention = {"id": "b", "text": "convulsion"}
        return client.post("/decisions", json={"document": "d", "mention": mention, "concepts": keys, "based_on": seen})

    assert decide("MINI:23").json()["id"] == "b"
    stale = decide()
    assert (stale.status_code, stale.json()["mention"]["links"][0]["id"]) == (409, "MINI:23")
    assert ids(client.get("/documents/d").json()) == [["MINI:22"], ["MINI:23"]]


def test_a_batch_is_stored_whole_or_not_at_all_and_an_added_mention_has_a_type(client, db, tmp_path):
    db.load(write_obo(tmp_path / "ills.obo", {"ILL:1": "colic"}), types="Disease")
    client.post("/link", json={"id": "d", "text": "An infant had colic.", "mentions": []})
    added = {"action": "add", "document": "d", "mention": {"text": "colic", "start": 14}}
    lost = {"document": "d", "mention": {"text": "fever"}, "concepts": []}
    assert client.post("/decisions/batch", json={"decisions": [added, lost]}).status_code == 404
    assert db.document("d").mentions == []
    undo = client.post("/decisions/batch", json={"decisions": [added]}).json()["undo"]
    assert "14\t19\tcolic\tDisease\tILL:1" in client.get("/export?format=pubtator").text
    assert client.post("/decisions/batch", json={"decisions": undo}).json()["mentions"] == [None]


def test_requests_take_the_options_that_are_declared_for_them(on_file, client_of):
    client = client_of(on_file)
    taken = {parameter["name"] for parameter in client.app.openapi()["paths"]["/annotate"]["post"]["parameters"]}
    assert taken == {option.name for option in DECLARED if option.per_request}
    assert "evidence" not in client.post("/annotate?relations=false", json="Caffeine caused a seizure.").json()
    [cell] = client.post("/link", json=["no seizures"]).json()["mentions"]
    assert (cell["links"], cell["status"], cell["about"][0]["id"]) == ([], "negated", "MINI:22")


def test_explain_gives_the_sentences_behind_direct_and_shared_relations(client, db):
    relations = [
        Relation("MINI:5", "MINI:22", "TREATS", "p1", "Diazepam ends seizures."),
        Relation("MINI:5", "OTHER:1", "TREATS", "p2", "Diazepam eases anxiety."),
        Relation("MINI:10", "OTHER:1", "CAUSES", "p3", "Caffeine stirs anxiety."),
    ]
    db.add_relations(relations, "papers")
    explained = client.post("/explain?mention=1", json=["seizure", "diazepam", "caffeine"]).json()
    best = explained["candidates"][0]
    assert (best["id"], best["definition"][:13]) == ("MINI:5", "A long-acting")
    assert {n["id"]: sorted(row["sentence"] for row in n["evidence"]) for n in best["neighbours"] if n["evidence"]} == {
        "MINI:22": ["Diazepam ends seizures."],
        "MINI:10": ["Caffeine stirs anxiety.", "Diazepam eases anxiety."],
    }


def test_a_request_may_leave_out_the_ontology_that_the_model_serves(db, client_of, tmp_path):
    db.load(write_obo(tmp_path / "foods.obo", {"FOOD:1": "coffee"}))
    db.train([{"mentions": [{"text": "coffee", "gold": ["MINI:10"]}]}], tmp_path / "model", "mini")
    post = client_of(Service(db, {"model": [tmp_path / "model"]})).post
    assert ids(post("/link?ontology=mini", json=["coffee"]).json()) == [["MINI:10"]]
    assert ids(post("/link?ontology=foods", json=["coffee"]).json()) == [["FOOD:1"]]
