"""The Reconciliation Service API, as OpenRefine calls it."""

import json
import os
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7
from support import write_obo

import reel_db
from reel_db.web.service import Service

QUERIES = {
    "name": {"query": " Valium ", "type": "mini", "type_strict": "should", "limit": 3},
    "id": {"query": "MINI:7", "type": []},
    "typo": {"query": "lorazepan", "limit": 1, "properties": [{"pid": "dose", "v": 2}]},
    "nothing": {"query": "qqqq"},
    "no query": {"properties": [{"pid": "dose", "v": 2}]},
}


def reconcile(client, queries):
    return client.post("/reconcile", data={"queries": json.dumps(queries)})


@pytest.mark.parametrize("method", ["auto", "reel"])
def test_cells_get_candidates_and_only_sure_ones_match(db, client_of, method):
    client = client_of(Service(db, {"method": method}))
    answer = reconcile(client, QUERIES).json()
    assert answer == client.get("/reconcile/", params={"queries": json.dumps(QUERIES)}).json()
    results = {key: value["result"] for key, value in answer.items()}
    assert [(results[key][0]["id"], results[key][0]["match"]) for key in ("name", "id")] == [
        ("MINI:5", True),
        ("MINI:7", True),
    ]
    assert results["id"][0]["score"] == 100
    assert results["id"][0]["type"] == [{"id": "mini", "name": "mini"}]
    assert [candidate["id"] for candidate in results["typo"]] == ["MINI:6"]
    assert results["nothing"] == results["no query"] == []
    assert not any(c["match"] for c in reconcile(client, {"q": {"query": "azepam"}}).json()["q"]["result"])
    assert db.document_summaries() == []


def test_a_type_picks_the_ontology(db, client_of, tmp_path):
    db.load(write_obo(tmp_path / "drugs.obo", {"DRUG:1": "caffeine"}), types="Chemical")
    client = client_of(Service(db, {}))
    answer = reconcile(client, {kind: {"query": "caffeine", "type": kind} for kind in ("mini", "drugs", "Chemical")})
    assert [value["result"][0]["id"] for value in answer.json().values()] == ["MINI:10", "DRUG:1", "DRUG:1"]
    assert reconcile(client, {"q": {"query": "caffeine", "type": "chebi"}}).status_code == 404


def test_the_manifest_leads_to_suggestions_and_previews_and_there_is_no_jsonp(on_file, client_of):
    client = client_of(on_file)
    manifest = client.get("/reconcile?callback=steal").json()
    assert (manifest["versions"], manifest["defaultTypes"]) == (["0.2"], [{"id": "mini", "name": "mini"}])

    def suggested(kind, **query):
        url = manifest["suggest"][kind]["service_url"] + manifest["suggest"][kind]["service_path"]
        return [item["name"] for item in client.get(url, params=query).json()["result"]]

    assert suggested("entity", prefix="liver") == ["liver disease", "liver failure"]
    assert suggested("entity", prefix="liver", cursor=1) == ["liver failure"]
    assert (suggested("type", prefix="MI"), suggested("type", prefix="x")) == (["mini"], [])
    assert "Valium" in client.get(manifest["preview"]["url"].replace("{{id}}", "MINI:5")).text
    assert reconcile(client, ["GABA"]).status_code == client.post("/reconcile").status_code == 400


def test_a_preview_shows_markup_as_text(tmp_path, client_of):
    db = reel_db.connect(ontology_file=write_obo(tmp_path / "odd.obo", {"ODD:1": "<i>cis</i> & trans"}))
    page = client_of(Service(db, {}, has_graph=False)).get("/reconcile/preview?id=ODD:1").text
    assert "&lt;i&gt;cis&lt;/i&gt; &amp; trans" in page


def test_answers_keep_to_the_specifications_schemas(on_file, client_of):
    if not (folder := os.environ.get("REEL_DB_RECONCILIATION_SCHEMAS")):
        pytest.skip("set REEL_DB_RECONCILIATION_SCHEMAS to 0.2/schemas of github.com/reconciliation-api/specs")
    schemas = {path.stem: json.loads(path.read_bytes()) for path in Path(folder).glob("*.json")}
    registry = Registry().with_resources((s["$id"], DRAFT7.create_resource(s)) for s in schemas.values())
    client = client_of(on_file)
    answers = {
        "manifest": client.get("/reconcile"),
        "reconciliation-result-batch": reconcile(client, QUERIES),
        "suggest-entities-response": client.get("/reconcile/suggest/entity?prefix=d"),
        "suggest-types-response": client.get("/reconcile/suggest/type?prefix=m"),
    }
    for name, answer in answers.items():
        validator = Draft7Validator(schemas[name], registry=registry)
        validator.validate(answer.json())
        assert not validator.is_valid({"result": {"no": "such shape"}})
