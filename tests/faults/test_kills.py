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
from reel_db.server import jars, java, lifecycle

# Over one batch of concepts, and over three of documents, so that a kill can come between two of them.
LARGE = {"concepts": 12_000, "documents": 3_200}
SMALL = {"link": {"documents": 1_900}}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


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


@pytest.mark.parametrize("kind", [slow("renumber"), "link", slow("drop")])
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


@pytest.mark.parametrize(
    ("seed", "kind", "size"),
    [
        slow(None, "link", SMALL["link"]),
        *(slow(seed, kind, LARGE) for seed, kind in enumerate(["load", "link", "drop"], 15)),
    ],
)
def test_both_killed_as_by_a_power_cut(job, test_home, seed, kind, size):
    def cut(process):
        server = java.find(test_home)
        server.kill()
        process.kill()
        server.wait()
        with lifecycle.exclusively(test_home):  # as a start does that is then interrupted
            launched = java.launch(test_home, jars.install())
        lifecycle.start(test_home)
        assert java.find(test_home) == launched

    killed = job(kind, **size)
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


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot be paused by a signal")
def test_a_command_outlives_a_full_disk_that_kills_neo4j_and_tears_its_log(job, test_home, monkeypatch, caplog):
    linked = job("link", **SMALL["link"])
    monkeypatch.setattr(lifecycle, "ROOM_TO_STOP", float("inf"))
    with linked.running() as process:
        process.send_signal(signal.SIGSTOP)  # so that it cannot end before the server does
        lifecycle.stop(test_home)
        process.send_signal(signal.SIGCONT)
        assert "Stopped." not in test_home.output()
        logs = (test_home.data / "transactions" / "neo4j").glob("neostore.transaction.db.*")
        with max(logs, key=lambda path: int(path.suffix[1:])).open("ab") as log:
            log.write(bytes(64) + b"the rest of a write that failed")
        lifecycle.start(test_home)
        errors = process.communicate(timeout=300)[1]
    assert "was torn" in caplog.text
    assert ("stopped answering" in errors, process.returncode) == (True, 0), errors
    assert linked.outcome() == linked.expected


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize(
    ("kind", "sent"),
    [("load", signal.SIGINT), slow("link", signal.SIGINT), slow("link", signal.SIGTERM)],
)
def test_ctrl_c_or_a_scheduler_stops_it_quietly(job, kind, sent):
    stopped = job(kind, **SMALL.get(kind, {}))
    status, errors = stopped.interrupt(lambda process: process.send_signal(sent), seed=0)
    assert status == 128 + sent, errors
    assert not errors.strip()
    assert not list(stopped.out.parent.iterdir())
    check_and_finish(stopped)
