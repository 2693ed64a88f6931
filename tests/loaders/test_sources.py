"""Downloads, from a loopback server that stands in as the mirror."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reel_db.errors import InputError, ReelError
from reel_db.loaders import SOURCES, download, read_ontology, sources

BODY = gzip.compress(b"[Term]\nid: CHEBI:1\nname: water\n")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        status, body, length = self.server.answer
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.answer = [], (200, BODY, len(BODY))
        monkeypatch.setenv(sources.MIRROR_SETTING, f"http://127.0.0.1:{server.server_port}/vocab/")
        monkeypatch.setenv("REEL_DB_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", SOURCES)
def test_download_shows_the_terms(mirror, tmp_path, caplog, name):
    path = download(name)
    assert path.is_relative_to(tmp_path.resolve())
    assert read_ontology(path).concepts[0].name == "water"
    assert mirror.paths == [f"/vocab/{SOURCES[name].filename}"]
    assert SOURCES[name].terms in caplog.text


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, b"", 0), "404"),
        ((200, BODY[:20], len(BODY)), "stopped after 20"),
        ((200, BODY[:-5], None), "cut short or damaged"),
        ((200, BODY[:-8] + bytes(8), None), "cut short or damaged"),
        ((200, b"<html>Log in</html>", None), "web page"),
        ((200, b"", 0), "nothing"),
    ],
)
def test_a_failed_download_leaves_only_the_earlier_copy(mirror, answer, cause):
    path = download("chebi")
    mirror.answer = answer
    with pytest.raises(ReelError, match=cause):
        download("chebi")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [BODY]


def test_size_limit(monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 10)
    with pytest.raises(ReelError, match="it is over"):
        download("chebi")


def test_unknown_name():
    with pytest.raises(InputError, match="choose one of chebi"):
        download("mesh")


def test_the_mirror_must_be_a_web_address(tmp_path, monkeypatch):
    monkeypatch.setenv(sources.MIRROR_SETTING, tmp_path.as_uri())
    with pytest.raises(InputError, match="must be an http"):
        download("chebi")
