"""kill -9 and Ctrl-C in the middle of the real command."""

import random
import signal
import subprocess
import sys
import time

import pytest
from faults.jobs import KINDS, LINKS, MENTIONS, NAME
from support import run

import reel_db
from reel_db.errors import ConflictError
from reel_db.server import java, lifecycle

# Over one batch of concepts, and over three of documents, so that a kill can come between two of them.
LARGE = {"concepts": 12_000, "documents": 3_200}
SMALL = {"link": {"documents": 1_900}}


def check_and_finish(job):
    """What a half-done job leaves is safe, and the same command then gives what an undisturbed run does."""
    if job.kind == "link":
        assert {tuple(counts) for counts in job.query(LINKS)} == {(MENTIONS, MENTIONS)}
    else:
        with reel_db.connect() as db:
            for ontology in ((), NAME):
                with pytest.raises(ConflictError, match="being loaded or dropped"):
                    db.link(["anything"], method="reel", ontology=ontology)
    run(*job.arguments)
    assert job.outcome() == job.expected
    assert set(job.out.parent.iterdir()) <= {job.out}


@pytest.mark.parametrize("kind", ["renumber", "link", "drop"])
def test_a_killed_command_is_finished_by_the_next(job, kind):
    killed = job(kind, **SMALL.get(kind, {}))
    killed.interrupt(subprocess.Popen.kill, seed=kind)
    check_and_finish(killed)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS * 3)))
def test_reel_db_killed_at_a_random_moment(job, seed, kind):
    killed = job(kind, **LARGE)
    killed.interrupt(subprocess.Popen.kill, seed)
    check_and_finish(killed)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kind"), [(15, "load"), (16, "link"), (17, "drop")])
def test_both_killed_as_by_a_power_cut(job, test_home, seed, kind):
    def cut(process):
        server = java.find(test_home)
        server.kill()
        process.kill()
        server.wait()
        lifecycle.start(test_home)

    killed = job(kind, **LARGE)
    killed.interrupt(cut, seed)
    check_and_finish(killed)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["renumber", "link"])
def test_a_command_outlives_a_killed_neo4j(job, test_home, kind):
    patient = job(kind, **LARGE)
    server = java.find(test_home)
    with patient.running() as process:
        time.sleep(random.Random(kind).uniform(0, patient.seconds / 8))
        server.kill()
        server.wait()
        lifecycle.start(test_home)
        errors = process.communicate(timeout=300)[1]
    assert "stopped answering" in errors
    assert process.returncode == 0, errors
    assert patient.outcome() == patient.expected


@pytest.mark.slow
def test_a_full_disk_neither_hangs_the_stop_nor_shuts_the_graph(job, test_home, monkeypatch, caplog):
    linked = job("link")
    with monkeypatch.context() as full:
        full.setattr(lifecycle, "ROOM_TO_STOP", float("inf"))
        lifecycle.stop(test_home)
    assert "Stopped." not in test_home.output()
    logs = (test_home.data / "transactions" / "neo4j").glob("neostore.transaction.db.*")
    with max(logs, key=lambda path: int(path.suffix[1:])).open("ab") as log:
        log.write(bytes(64) + b"the rest of a write that failed")
    lifecycle.start(test_home)
    assert "was torn" in caplog.text
    assert linked.outcome() == linked.expected


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize(
    ("kind", "sent"),
    [("load", signal.SIGINT), ("link", signal.SIGINT), pytest.param("link", signal.SIGTERM, marks=pytest.mark.slow)],
)
def test_ctrl_c_or_a_scheduler_stops_it_quietly(job, kind, sent):
    stopped = job(kind, **SMALL.get(kind, {}))
    status, errors = stopped.interrupt(lambda process: process.send_signal(sent), seed=0)
    assert status == 128 + sent, errors
    assert not errors.strip()
    assert not list(stopped.out.parent.iterdir())
    check_and_finish(stopped)
