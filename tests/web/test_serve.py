"""The command, and its manual."""

import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support import MINI, ROOT, run

from benchmarks.service import call, connect, crowd, serving
from reel_db.server import java, lifecycle
from reel_db.web.app import create_app
from reel_db.web.service import Service

MANUAL = (ROOT / "docs" / "service.md").read_text(encoding="utf-8")


def test_bad_options_stop_it_before_it_serves(tmp_path):
    assert "--jobs" in run("serve", "--port", 0, "--jobs", 2, status=1).stderr
    missing = run("serve", "--port", 0, "--ontology-file", MINI, "--model", tmp_path / "gone", status=1)
    assert "gone" in missing.stderr


def test_the_manual_names_every_route_and_its_examples_run(db, host, tmp_path):
    app = create_app(Service(db, {}))
    assert [path for path in app.openapi()["paths"] if f" {path}`" not in MANUAL and f" {path}?" not in MANUAL] == []
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "".join(block for block in re.findall(r"```sh\n(.*?)```", MANUAL, re.S) if block.startswith("curl"))
    script = script.replace("localhost:8000", host(app)).replace("curl ", "curl --fail-with-body ")
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert [(m.text, m.links[0].id) for m in db.document("example-1").mentions if m.curated] == [
        ("seizures", "MINI:23")
    ]


def test_clients_at_once_get_what_one_gets(db, host):
    url = host(create_app(Service(db, {})))
    documents = [{"mentions": names} for names in (["GABA", "diazepan"], ["hepatic failure"], ["Valium", "seizures"])]
    with connect(url) as connection:
        alone = [call(connection, "/link", document) for document in documents]
    calls = crowd(url, documents, alone, seconds=1)
    assert calls
    assert all(made.answer for made in calls)
    assert len(db.document_summaries(limit=10_000)) == len(documents) + len(calls)


@pytest.mark.slow
def test_it_outlives_a_restart_of_neo4j(db, test_home):
    with serving() as url, httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        java.find(test_home).kill()
        with ThreadPoolExecutor(1) as pool:
            try:
                waiting = pool.submit(client.post, "/link", json={"id": "during", "mentions": ["GABA"]})
                time.sleep(1)
                assert client.get("/health").status_code == 503
            finally:
                lifecycle.start(test_home)
            assert waiting.result().json()["mentions"][0]["links"][0]["id"] == "MINI:7"
        assert client.get("/documents/during").status_code == client.get("/health").status_code == 200
