"""Starts, crashes and restores. Each needs a server of its own, so the first goes through all the kinds in one life."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from support import cypher, run

from reel_db.errors import ServerError
from reel_db.server import jars, java, lifecycle, locate

NOTES = "MATCH (n:Note) RETURN n.text ORDER BY n.text"


def test_a_shared_first_start_a_backup_and_a_restore_with_the_password_lost(new_home, tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: run("db", "env"), range(2)))
    assert runs[0].stdout == runs[1].stdout
    assert sorted("reel-db db stop" in done.stderr for done in runs) == [False, True]
    address = locate(start=False)
    cypher(address, "CREATE (:Note {text: 'backed up'})")

    assert run("db", "stop").stdout.strip() == "Neo4j has stopped."
    run("db", "backup", tmp_path)
    [dump] = tmp_path.glob("reel-db-*.dump")
    (tmp_path / "cut.dump").write_bytes(dump.read_bytes()[:-3])
    assert "the graph is unchanged" in run("db", "restore", tmp_path / "cut.dump", status=1).stderr

    new_home.data.rename(tmp_path / "lost")
    run("db", "restore", dump)
    new_home.login_file.unlink()
    assert locate().password != address.password
    assert cypher(locate(), NOTES) == [["backed up"]]


@pytest.mark.slow
def test_a_killed_server_comes_back_whole_and_can_be_backed_up(new_home, tmp_path):
    for text in ("first", "second"):
        cypher(locate(), f"CREATE (:Note {{text: '{text}'}})")
        server = java.find(new_home)
        server.kill()
        server.wait()
    assert (new_home.path / "run" / "neo4j.pid").exists()
    assert "stopped" in run("db", "status").stdout
    run("db", "backup", tmp_path / "graph.dump")
    run("db", "restore", tmp_path / "graph.dump")
    assert cypher(locate(), NOTES) == [["first"], ["second"]]


@pytest.mark.slow
def test_a_restore_under_a_running_server_can_be_undone(new_home, tmp_path):
    cypher(locate(), "CREATE (:Note {text: 'before'})")
    dump = tmp_path / "graph.dump"
    run("db", "backup", dump)
    cypher(locate(start=False), "CREATE (:Note {text: 'since'})")
    whole = dump.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:-3], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
        (tmp_path / "damaged.dump").write_bytes(damaged)
        assert "the graph is unchanged" in run("db", "restore", tmp_path / "damaged.dump", status=1).stderr

    printed = run("db", "restore", dump).stdout
    assert cypher(locate(start=False), NOTES) == [["before"]]

    [aside] = new_home.path.glob("data-before-*")
    assert str(aside) in printed
    lifecycle.stop(new_home)
    new_home.data.rename(tmp_path / "restored")
    aside.rename(new_home.data)
    assert cypher(locate(), NOTES) == [["before"], ["since"]]


@pytest.mark.slow
def test_a_lost_password_is_replaced_and_the_graph_kept(new_home):
    old = locate()
    cypher(old, "CREATE (:Note {text: 'kept'})")
    new_home.login_file.write_text("")
    with pytest.raises(ServerError, match="delete it"):
        locate()
    new_home.login_file.unlink()
    lifecycle.stop(new_home)
    assert locate().password != old.password
    assert cypher(locate(), NOTES) == [["kept"]]


@pytest.mark.slow
def test_a_port_taken_during_the_start_is_given_up(new_home, monkeypatch):
    launch, taken = java.launch, []
    with ExitStack() as held:

        def launch_too_late(home, installed):
            if not taken:
                taken.append(home.login().bolt_port)
                held.enter_context(socket.create_server(("127.0.0.1", taken[0])))
            return launch(home, installed)

        monkeypatch.setattr(java, "launch", launch_too_late)
        assert cypher(locate(), "RETURN 1") == [[1]]
    assert new_home.login().bolt_port != taken[0]


@pytest.mark.slow
def test_a_start_that_was_interrupted_is_joined(new_home):
    with lifecycle.exclusively(new_home):
        lifecycle.configure(new_home, jars.install())
        server = java.launch(new_home, jars.install())
    locate()
    assert java.find(new_home) == server


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("REEL_DB_HEAP", "lots", "Invalid maximum heap size"),
        pytest.param("REEL_DB_PAGE_CACHE", "9000g", "exceeds physical memory", marks=pytest.mark.slow),
    ],
)
def test_a_failed_start_names_its_cause(new_home, monkeypatch, setting, value, cause):
    monkeypatch.setenv(setting, value)
    with pytest.raises(ServerError, match=cause):
        locate()
