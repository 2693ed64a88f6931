"""Questions over HTTP."""

import json

import pytest
from support import write_obo
from web.samples import medline


@pytest.fixture
def get(client, db, tmp_path):
    (tmp_path / "pubmed.txt").write_bytes(medline())
    list(db.annotate_all(tmp_path / "pubmed.txt"))
    return lambda path, **query: client.get(path, params=query)


def test_answers_are_those_of_python_in_pages_or_as_a_file(get, db):
    found = get("/mentions", concept="liver disease", limit=2).json()
    assert ([row["id"] for row in found["rows"]], found["more"]) == ([r.id for r in db.mentions("MINI:24")[:2]], True)
    assert [row["id"] for row in get("/mentions", concept="MINI:24", offset=2).json()["rows"]] == ["101"]
    assert get("/mentions", concept="MINI:24", include="negated").json()["rows"][0]["status"] == "negated"

    rows = get("/related", concept="liver disease", relation="causes").json()["rows"]
    assert [(row["name"], sorted(row["documents"])) for row in rows] == [
        ("paracetamol", ["101", "102"]),
        ("caffeine", ["103"]),
    ]
    lines = get("/related", concept="liver disease", format="jsonl").text.splitlines()
    assert [*map(json.loads, lines)] == db.related("liver disease").records()
    assert "outside those years" in get("/related", concept="liver disease", since=2020).json()["note"]

    unknown = get("/related", concept="liver failuer")
    assert (unknown.status_code, unknown.json()["choices"][0]["id"]) == (404, "MINI:25")
    assert get("/related", concept="seizure", relaton="causes").status_code == 400


def test_cross_references_come_with_links_and_hits(client, db, tmp_path):
    db.load(write_obo(tmp_path / "drugs.obo", {"DRUG:1": ("aspirin", "xref: CAS:50-78-2")}))
    assert client.get("/search?q=aspirin&xref=cas").json()[0]["xrefs"] == ["CAS:50-78-2"]
    [link] = client.post("/link?xref=CAS", json=["aspirin"]).json()["mentions"][0]["links"]
    assert (link["xrefs"], link["match"]) == (["CAS:50-78-2"], "exact")
