"""Wrong settings, interrupted jobs, and jobs that meet."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from cypher.graph_kit import DISEASES, curate, document, key, links, load, mention, write

from reel_db.cypher import ontologies, schema
from reel_db.cypher.concepts import read_catalog
from reel_db.cypher.connection import Connection
from reel_db.cypher.ontologies import drop_ontology
from reel_db.cypher.schema import open_graph
from reel_db.data import Concept
from reel_db.errors import ConflictError, ServerError
from reel_db.server import java, lifecycle

RENUMBERED = [Concept("D:1", "headache"), Concept("D:2", "fever", parents=("D:1",)), Concept("D:4", "gout")]
HOLD_LOCK = """
import os, sys
from reel_db.cypher.connection import Connection
connection = Connection(*(os.environ["NEO4J_" + name] for name in ("URI", "USERNAME", "PASSWORD", "DATABASE")))
connection.exclusively("the ontology 'diseases'", lambda: print("held", flush=True) or sys.stdin.read())
"""


def connect(address, **changed):
    return open_graph(
        **{name: getattr(address, name) for name in ("uri", "username", "password", "database")} | changed
    )


@pytest.mark.parametrize(
    ("changed", "remedy"),
    [({"password": "wrong"}, "NEO4J_PASSWORD"), ({"database": "absent"}, "NEO4J_DATABASE"), ({"uri": "x"}, "bolt://")],
)
def test_a_wrong_setting_is_named(neo4j_address, changed, remedy):
    with pytest.raises(ServerError, match=remedy):
        connect(neo4j_address, **changed)


def test_a_server_that_is_down(neo4j_address):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match="does not answer"):
            connect(neo4j_address, uri=f"bolt://127.0.0.1:{ours.getsockname()[1]}")


def test_a_call_gives_up_after_its_patience_and_follows_a_server_that_moved(neo4j_address):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        gone = f"bolt://127.0.0.1:{ours.getsockname()[1]}"
        with Connection(gone, neo4j_address.username, neo4j_address.password, None) as connection:
            connection.patience, connection.relocate = 0.05, lambda: None
            with pytest.raises(ServerError, match="does not answer"):
                connection.run("RETURN 1")
            connection.relocate = lambda: neo4j_address.uri
            assert connection.run("RETURN 1") == [[1]]


def test_an_old_server_is_refused(neo4j_address, monkeypatch):
    monkeypatch.setattr(schema, "OLDEST_NEO4J", (5, 99))
    with pytest.raises(ServerError, match=r"is Neo4j/5\.26.*upgrade it"):
        connect(neo4j_address)


def test_an_older_format_is_migrated_once_and_a_newer_refused(empty_store, clean_neo4j, query, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("CREATE (:Migrated)",)))
        later.setattr(schema, "FORMAT", schema.FORMAT + 1)
        connect(clean_neo4j).close()
        connect(clean_neo4j).close()
    assert query("RETURN COUNT { (:Migrated) }") == [[1]]
    with pytest.raises(ServerError, match="upgrade reel-db"):
        connect(clean_neo4j)


def interrupted(job, after, monkeypatch):
    """Run a job, stopping it before its transaction number `after`. Tell whether it got that far."""
    counter, real = itertools.count(), ontologies._Job.write

    def write_or_stop(*arguments, **parameters):
        if next(counter) == after:
            raise KeyboardInterrupt
        return real(*arguments, **parameters)

    with monkeypatch.context() as patch:
        patch.setattr(ontologies._Job, "write", write_or_stop)
        try:
            job()
        except KeyboardInterrupt:
            return True
    return False


@pytest.mark.parametrize("command", ["load", "drop"])
def test_the_same_command_finishes_a_job_stopped_at_any_point(store, query, monkeypatch, command):
    def job():
        return (
            load(store, "diseases", RENUMBERED, replace=True) if command == "load" else drop_ontology(store, "diseases")
        )

    def snapshot():
        return query(
            "MATCH (c:Concept) RETURN properties(c), "
            "COLLECT { MATCH (c)-[r]-(n) RETURN [type(r), n.name, r.curated] AS edge ORDER BY edge } ORDER BY c.id"
        )

    outcomes = []
    for step in itertools.count():
        query("MATCH (n:Concept|Ontology|Document|Mention) DETACH DELETE n")
        load(store, "diseases", DISEASES)
        write(store, document(mention("fever", "D:1"), mention("headache", "D:2")))
        curate(store, "1", mention("headache"), [key("D:4")])
        if not interrupted(job, step, monkeypatch):
            break
        assert (read_catalog(store).ontologies, read_catalog(store).unfinished) == ([], ["diseases"])
        with pytest.raises(ConflictError):
            write(store, document(id="2"))
        job()
        outcomes.append(snapshot())
    assert step > 3
    assert outcomes == [snapshot()] * step


def test_two_loads_at_once_store_one_copy(empty_store, query):
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda _: load(empty_store, "diseases", DISEASES), range(2)))
    assert sorted(report.unchanged for report in reports) == [False, True]
    assert query("RETURN COUNT { (:Concept) }, COUNT { ()-[:IS_A]->() }") == [[6, 5]]


def test_a_killed_loader_blocks_nobody(empty_store):
    command = [sys.executable, "-c", HOLD_LOCK]
    with ThreadPoolExecutor(1) as pool, subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as holder:
        assert holder.stdout.readline() == "held\n"
        waiting = pool.submit(load, empty_store, "diseases", DISEASES)
        with pytest.raises(TimeoutError):
            waiting.result(0.5)
        holder.kill()
        assert waiting.result(60).added == len(DISEASES)


@pytest.mark.slow
def test_a_write_rides_out_a_crash_of_the_server(store, clean_neo4j, test_home):
    with connect(clean_neo4j, patience=300) as patient, ThreadPoolExecutor(1) as pool:
        server = java.find(test_home)
        server.kill()
        server.wait()
        writing = pool.submit(write, patient, document(mention("fever", "D:1")))
        lifecycle.start(test_home)
        assert writing.result() == []
    assert links(store) == [("fever", "D:1")]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_while_an_answer_is_awaited_undoes_the_work_and_leaves_a_working_connection(clean_neo4j):
    def interrupted(run):
        run("CREATE (:Undone)")
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        run("UNWIND range(1, 2000000000) AS n RETURN sum(n % 7)")

    with closing(Connection(clean_neo4j.uri, clean_neo4j.username, clean_neo4j.password, None)) as connection:
        with pytest.raises(KeyboardInterrupt):
            connection.transact(interrupted)
        assert connection.run("RETURN COUNT { (:Undone) }") == [[0]]
