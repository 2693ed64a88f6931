"""The command, and its manual."""

import json
import os
import re
import shutil
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from fastapi.testclient import TestClient
from support import MINI, ROOT, run
from typer.testing import CliRunner

from benchmarks.service import call, connect, crowd, serving
from reel_db import InputError
from reel_db.cli import app as command
from reel_db.server import java, lifecycle
from reel_db.web import listening, tokens
from reel_db.web.app import create_app
from reel_db.web.service import Service

MANUAL = (ROOT / "docs" / "service.md").read_text(encoding="utf-8")


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Run the command up to where it would wait for requests. Gives what it printed, and a client."""

    def start(*options):
        apps = []
        monkeypatch.setattr(listening, "run", lambda app, _: apps.append(app))
        line = ["serve", "--port", "0", "--ontology-file", MINI, *options]
        done = CliRunner().invoke(command, [*map(str, line)], catch_exceptions=False)
        return done.output, apps and TestClient(apps[0], base_url="http://127.0.0.1")

    monkeypatch.setenv("REEL_DB_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("REEL_DB_TOKEN", raising=False)
    return start


def test_bad_options_stop_it_before_it_serves(serve, tmp_path):
    for options, words in ((["--jobs", 2], "--jobs"), (["--model", tmp_path / "gone"], "gone")):
        with pytest.raises(InputError, match=words):
            serve(*options)


def test_it_needs_a_token_which_is_private_and_outlives_a_restart(serve):
    printed, client = serve()
    token = re.search(r"/#token=(\w{32,})", printed)[1]
    assert client.get("/ontologies").status_code == 401
    assert str(tokens.token_file()) in printed
    assert stat.S_IMODE(tokens.token_file().stat().st_mode) == 0o600
    assert serve("--print-token")[0] == tokens.token_file().read_text() == f"{token}\n"
    assert serve()[1].get("/ontologies", headers={"authorization": f"Bearer {token}"}).status_code == 200

    tokens.token_file().chmod(0o644)
    assert token not in serve()[0]
    assert stat.S_IMODE(tokens.token_file().stat().st_mode) == 0o600
    assert serve("--no-token")[1].get("/ontologies").status_code == 200


def test_browse_starts_the_users_browser(clean_neo4j, tmp_path):
    (browser := tmp_path / "browser.py").write_text("import sys; open(sys.argv[0] + '.log', 'w').write(sys.argv[1])")
    run("browse", BROWSER=f"{sys.executable} {browser} %s")
    assert re.match(r"http://127\.0\.0\.1:\d+/browser/", (tmp_path / "browser.py.log").read_text())


def test_the_manual_names_every_route_and_its_examples_run(db, host, tmp_path):
    app = create_app(Service(db, {}), "secret")
    assert [path for path in app.openapi()["paths"] if f" {path}`" not in MANUAL and f" {path}?" not in MANUAL] == []
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "".join(block for block in re.findall(r"```sh\n(.*?)```", MANUAL, re.S) if block.startswith("api"))
    script = script.replace("localhost:8000", host(app)).replace("curl ", "curl --fail-with-body ")
    environment = os.environ | {"no_proxy": "127.0.0.1", "TOKEN": "secret"}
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
    calls = crowd(url, documents, alone, seconds=0.3)
    assert calls
    assert all(made.answer for made in calls)
    assert len(db.document_summaries(limit=10_000)) == len(documents) + len(calls)


@pytest.mark.slow
def test_it_outlives_a_restart_of_neo4j_on_another_port(db, test_home, monkeypatch):
    monkeypatch.delenv("NEO4J_URI")
    login = test_home.login()
    with serving() as url, httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        java.find(test_home).kill()
        with ThreadPoolExecutor(1) as pool:
            try:
                waiting = pool.submit(client.post, "/link", json={"id": "during", "mentions": ["GABA"]})
                time.sleep(1)
                assert client.get("/health").status_code == 503
                with closing(socket.create_server(("127.0.0.1", login.bolt_port))):
                    lifecycle.start(test_home)
                assert test_home.login().bolt_port != login.bolt_port
                assert waiting.result().json()["mentions"][0]["links"][0]["id"] == "MINI:7"
                assert client.get("/documents/during").status_code == client.get("/health").status_code == 200
            finally:  # the other tests know the first port
                lifecycle.stop(test_home)
                test_home.save(login)
                lifecycle.start(test_home)


@pytest.mark.slow
def test_a_decision_is_exported_and_teaches_a_model(db, tmp_path):
    decision = {"document": "case-1", "mention": {"text": "convulsion", "start": 20}}
    with serving() as url, connect(url) as connection:
        call(connection, "/annotate", {"id": "case-1", "text": "Lorazepam ended the convulsion within minutes."})
        call(connection, "/decisions", decision | {"concepts": [{"ontology": "mini", "id": "MINI:23"}]})
    assert json.loads(run("export", "--curated").stdout)["mentions"][1]["curated"]
    run("train", "-o", tmp_path / "curated.model")
    with serving("--model", tmp_path / "curated.model") as url, connect(url) as connection:
        found = call(connection, "/annotate", "A convulsion followed too much caffeine.").answer
    assert found["mentions"][0]["links"][0]["id"] == "MINI:23"
