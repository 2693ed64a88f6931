"""The server that the whole suite shares."""

import dataclasses
import subprocess
import sys

import neo4j
import psutil
import pytest
from support import cypher, run

from reel_db.errors import ServerError
from reel_db.server import java, lifecycle, locate

pytestmark = pytest.mark.usefixtures("neo4j_address")


def test_it_listens_on_loopback_and_talks_to_nothing_else(test_home):
    sockets = java.find(test_home).net_connections("inet")
    login = test_home.login()
    assert {s.laddr.port for s in sockets if s.status == psutil.CONN_LISTEN} == {login.bolt_port, login.http_port}
    assert {end.ip.removeprefix("::ffff:") for s in sockets for end in (s.laddr, s.raddr) if end} == {"127.0.0.1"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_the_password_is_private(test_home, neo4j_address):
    assert test_home.path.stat().st_mode & 0o777 == 0o700
    assert test_home.login_file.stat().st_mode & 0o777 == 0o600
    server = java.find(test_home)
    assert neo4j_address.password not in str([server.cmdline(), server.environ(), test_home.output()])


def test_the_factory_password_is_refused(neo4j_address):
    with pytest.raises(neo4j.exceptions.AuthError):
        cypher(dataclasses.replace(neo4j_address, password="neo4j"), "RETURN 1")


def test_a_wrong_password_ends_in_one_sentence(neo4j_address):
    done = run("list", NEO4J_URI=neo4j_address.uri, NEO4J_PASSWORD="mistyped", status=1)
    assert "NEO4J_PASSWORD" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_it_has_gds(neo4j_address):
    assert cypher(neo4j_address, "SHOW PROCEDURES YIELD name WHERE name = 'gds.pageRank.stream' RETURN count(*)") == [
        [1]
    ]


def test_finding_it_is_quiet_and_imports_nothing_heavy():
    script = (
        "import sys, reel_db.server as s; s.locate(); print({'psutil', 'filelock', 'jgo', 'neo4j'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("set()", "")


def test_env_and_status_describe_it(test_home):
    address = locate(start=False)
    assert run("db", "env").stdout.splitlines() == [
        f"NEO4J_URI={address.uri}",
        "NEO4J_USERNAME=neo4j",
        f"NEO4J_PASSWORD={address.password}",
    ]
    status = run("db", "status").stdout
    assert f"running (pid {java.find(test_home).pid})" in status
    assert address.password not in status


def test_a_server_on_another_machine_is_left_alone(test_home, monkeypatch):
    """From another node of a cluster, the store's lock is seen and the process is not."""
    monkeypatch.setattr(java, "find", lambda _: None)
    with pytest.raises(ServerError, match="another machine"):
        lifecycle.stop(test_home)


def test_a_backup_overwrites_nothing_unasked(tmp_path):
    (earlier := tmp_path / "graph.dump").write_text("last month")
    assert "--replace" in run("db", "backup", earlier, status=1).stderr
    assert earlier.read_text() == "last month"


def test_restoring_what_is_no_backup_disturbs_nothing(test_home, tmp_path):
    (wrong := tmp_path / "notes.txt").write_text("not a backup")
    server = java.find(test_home)
    done = run("db", "restore", wrong, status=1)
    assert "the graph is unchanged" in done.stderr
    assert java.find(test_home) == server
