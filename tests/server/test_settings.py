"""What needs no server."""

import shutil
import socket
import subprocess

import pytest
from support import ROOT, run

from reel_db.errors import ServerError
from reel_db.server import Address, config, locate
from reel_db.server.home import Login


def test_neo4j_uri_wins_and_starts_nothing(new_home, monkeypatch):
    for name, value in {"URI": "bolt://127.0.0.1:1", "PASSWORD": "s3cret", "DATABASE": "papers"}.items():
        monkeypatch.setenv(f"NEO4J_{name}", value)
    assert locate() == Address("bolt://127.0.0.1:1", "neo4j", "s3cret", "papers")
    assert "s3cret" not in repr(locate())
    assert not new_home.path.exists()


def test_asking_about_a_server_creates_none(new_home):
    with pytest.raises(ServerError, match="reel-db db start"):
        locate(start=False)
    assert "stopped" in run("db", "status").stdout
    assert "not running" in run("db", "stop").stdout
    assert "no graph" in run("db", "backup", "graph.dump", status=1).stderr
    assert not new_home.path.exists()


def test_env_quotes_for_the_shell():
    printed = run("db", "env", NEO4J_URI="bolt://127.0.0.1:1", NEO4J_PASSWORD="a $b").stdout
    assert printed.splitlines() == ["NEO4J_URI=bolt://127.0.0.1:1", "NEO4J_USERNAME=neo4j", "NEO4J_PASSWORD='a $b'"]


@pytest.mark.parametrize("action", ["backup", "restore"])
def test_backups_are_refused_while_another_server_is_in_use(new_home, action):
    done = run("db", action, "graph.dump", NEO4J_URI="bolt://127.0.0.1:1", status=1)
    assert "does not manage" in done.stderr


def test_only_a_taken_port_is_changed():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        with socket.create_server(("127.0.0.1", 0)) as freed:
            login = Login("password", taken.getsockname()[1], freed.getsockname()[1])
        chosen = config.with_free_ports(login)
    assert chosen.http_port == login.http_port
    assert chosen.bolt_port not in (login.bolt_port, login.http_port)


def test_a_home_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REEL_DB_HOME", str(tmp_path / "file"))
    with pytest.raises(ServerError, match=r"Cannot use .*file.*REEL_DB_HOME"):
        locate()


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on the PATH")
def test_compose_needs_a_password_and_publishes_on_loopback(monkeypatch):
    check = ["docker-compose", "-f", ROOT / "docker-compose.yml", "config"]
    assert "set NEO4J_PASSWORD" in subprocess.run(check, capture_output=True, text=True).stderr
    monkeypatch.setenv("NEO4J_PASSWORD", "a long password")
    resolved = subprocess.check_output(check, text=True)
    assert resolved.count("host_ip: 127.0.0.1") == resolved.count("published:") == 2
