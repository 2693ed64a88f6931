"""Uploaded papers and sheets."""

import io
import stat
import tempfile
import threading
import time

import openpyxl
import pytest
from web.samples import column_of, medline, workbook

from reel_db.web import guard, uploads


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where temporary files go."""
    (path := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(path))
    return path


def upload(client, name, content):
    return "/uploads/" + client.post("/uploads", params={"name": name}, content=content).json()["id"]


def finish(client, address, work, **how):
    assert client.post(f"{address}/{work}", **how).status_code == 202
    while (status := client.get(address).json())["state"] == "running":
        time.sleep(0.01)
    return status


def test_a_bad_document_is_reported_and_the_rest_are_stored(client, db):
    address = upload(client, "notes.jsonl", b'{"id": "a", "text": "Caffeine."}\n{"id": "b"}\n')
    status = finish(client, address, "annotate")
    assert (status["state"], status["documents"], status["fraction"]) == ("done", 1, pytest.approx(1))
    assert [problem[:20] for problem in status["problems"]] == ["notes.jsonl, line 2:"]
    assert finish(client, upload(client, "a.xml", b"<PubmedArticleSet><"), "annotate")["state"] == "failed"
    for _ in range(2):
        assert finish(client, upload(client, "pubmed.txt", medline()), "annotate")["problems"] == []
    assert db.document_count() == 6


def test_uploads_are_private_limited_and_deleted(on_file, client_of, folder, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD", 1000)
    monkeypatch.setattr(uploads, "KEPT", 2)
    client = client_of(on_file)
    first = upload(client, "../../cohort.csv", b"drug\nValium\n")
    [kept] = folder.glob("*/*cohort.csv")
    assert stat.S_IMODE(kept.parent.stat().st_mode) == 0o700
    assert client.post("/uploads?name=a.csv", content=iter([b"x" * 600] * 2)).status_code == 413
    assert client.post("/uploads?name=..", content=b"x").status_code == 400
    assert list(folder.iterdir()) == [kept.parent]

    second, third = (upload(client, name, b"drug\nGABA\n") for name in ("b.csv", "c.csv"))
    assert [client.get(address).status_code for address in (first, second, third)] == [404, 200, 200]
    client.delete(second)
    assert [path.name for path in folder.glob("*/*")] == ["c.csv"]
    client.__exit__(None, None, None)
    assert list(folder.iterdir()) == []


def test_an_upload_takes_one_piece_of_work_at_a_time_and_deleting_it_stops_that(db, client, monkeypatch):
    deleted, stopped, done = threading.Event(), threading.Event(), []

    def slowly(documents, *_, **__):
        try:
            for document in list(documents):
                deleted.wait()
                done.append(document)
                yield document
        finally:
            stopped.set()

    monkeypatch.setattr(db, "annotate_all", slowly)
    address = upload(client, "pubmed.txt", medline())
    assert [client.post(f"{address}/annotate").status_code for _ in range(2)] == [202, 409]
    client.delete(address)
    deleted.set()
    assert stopped.wait(10)
    assert len(done) <= 1


def test_two_reviewers_share_corrections_and_a_stale_one_is_refused(client, db, tmp_path):
    content, columns = workbook(tmp_path / "a.xlsx").read_bytes(), {"sheet": "Cohort", "columns": {"diagnosis": []}}
    mine, hers = (upload(client, "a.xlsx", content) for _ in range(2))
    assert client.get(f"{mine}/values").status_code == 409
    for address in (mine, hers):
        finish(client, address, "link", json=columns)
    [seen] = [row for row in client.get(f"{hers}/values?show=doubtful").json()["rows"] if row["text"] == "wobbles"]

    def decide(address, concept):
        concepts = [{"ontology": "mini", "id": concept}]
        decision = {"column": "diagnosis", "text": "wobbles", "concepts": concepts, "based_on": seen["version"]}
        return client.post(f"{address}/decisions", json={"decisions": [decision]})

    undo = decide(mine, "MINI:22").json()["undo"]
    assert decide(mine, "MINI:22").json()["undo"] == []  # a retry
    stale = decide(hers, "MINI:23")
    assert (stale.status_code, "is now seizure" in stale.json()["detail"]) == (409, True)
    assert "MINI:22" in client.get("/corrections?format=sssom").text
    assert client.post(f"{mine}/decisions", json={"decisions": undo}).status_code == 200
    assert (db.corrections(), db.document_count()) == ([], 0)


def test_a_workbook_edited_in_excel_gives_its_corrections(client, db, tmp_path):
    address = upload(client, "a.xlsx", workbook(tmp_path / "a.xlsx", ["wobbles", "seizure"]).read_bytes())
    finish(client, address, "link", json={"columns": {"diagnosis": ["mini"]}})
    finish(client, address, "workbook")
    file = io.BytesIO(client.get(f"{address}/workbook").content)
    assert column_of(file, "link_id") == [None, "MINI:22"]
    book = openpyxl.load_workbook(file)
    book["Cohort"].cell(2, next(book["Cohort"].values).index("link_id") + 1, "status epilepticus")
    book.save(tmp_path / "edited.xlsx")
    status = finish(client, upload(client, "edited.xlsx", (tmp_path / "edited.xlsx").read_bytes()), "corrections")
    assert "1 new correction" in status["result"]
    assert [(each.text, each.links[0].id) for each in db.corrections()] == [("wobbles", "MINI:23")]
