"""Downloads, from a loopback mirror that misbehaves on request."""

import hashlib
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from reel_db.errors import ServerError
from reel_db.server import jars, locate

CONTENT = b"a jar " * 5000
JAR = jars.Jar("lib", "org.example:thing:1.0:linux", hashlib.sha256(CONTENT).hexdigest())


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/maven/org/example/thing/1.0/thing-1.0-linux.jar":
            return self.send_error(404)
        self.server.downloads += 1
        fault = self.server.faults.pop() if self.server.faults else None
        if fault == "unavailable":
            return self.send_error(503)
        if isinstance(fault, tuple):
            self.send_response(429)
            self.send_header(*fault)
            return self.end_headers()
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        return self.wfile.write({"cut": CONTENT[:9000], "corrupt": CONTENT.upper(), None: CONTENT}[fault])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.faults, server.downloads, server.pauses = [], 0, []
        monkeypatch.setattr(jars, "time", SimpleNamespace(sleep=server.pauses.append))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("REEL_DB_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}/maven/")
        yield server
        server.shutdown()


def test_a_jar_is_downloaded_once(mirror, tmp_path):
    jars.fetch([JAR], tmp_path)
    jars.fetch([JAR], tmp_path)
    assert JAR.path(tmp_path).read_bytes() == CONTENT
    assert mirror.downloads == 1


def test_a_jar_damaged_in_the_cache_is_replaced(mirror, tmp_path):
    jars.fetch([JAR], tmp_path)
    JAR.path(tmp_path).write_bytes(CONTENT[:-1])
    jars.fetch([JAR], tmp_path)
    assert JAR.path(tmp_path).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", "connection failed"), ("corrupt", "wrong SHA-256"), ("unavailable", "is busy: HTTP 503")],
)
def test_a_lasting_fault_keeps_nothing_and_a_passing_one_is_retried(mirror, tmp_path, fault, cause):
    mirror.faults = [fault] * (len(jars.PAUSES) + 2)
    with pytest.raises(ServerError, match=f"{cause}.*REEL_DB_MAVEN_MIRROR"):
        jars.fetch([JAR], tmp_path)
    assert not list(tmp_path.rglob("*.jar"))
    assert mirror.pauses == [1, 3, 9]

    jars.fetch([JAR], tmp_path)
    assert JAR.path(tmp_path).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [(lambda: "20", 20), (lambda: formatdate(time.time() + 20, usegmt=True), 20), (lambda: "soon", 1)],
)
def test_a_short_wait_that_is_asked_for_is_kept_and_announced(mirror, tmp_path, caplog, asked, seconds):
    mirror.faults = [("Retry-After", asked())]
    jars.fetch([JAR], tmp_path)
    assert mirror.pauses == [pytest.approx(seconds, rel=0.3)]
    assert "because the repository is busy: HTTP 429" in caplog.text


def test_a_long_wait_is_left_to_the_user(mirror, tmp_path):
    mirror.faults = [("Retry-After", "600")]
    with pytest.raises(ServerError, match="try again in 10 min"):
        jars.fetch([JAR], tmp_path)
    assert mirror.pauses == []


def test_a_first_start_with_a_useless_mirror_fails_in_one_sentence(mirror, new_home, tmp_path, monkeypatch):
    monkeypatch.setenv("REEL_DB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ServerError, match=r"^Cannot download \S+ \(the repository did not serve it: HTTP 404\)"):
        locate()


def test_a_disk_that_fills_is_not_blamed_on_the_network(mirror, tmp_path):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(CONTENT) // 2, before[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            jars.fetch([JAR], tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.rglob("*.jar"))
