"""A full disk, a cut file, a closed pipe, a server that is down, and commands that meet."""

import gzip
import json
import socket
import subprocess
import sys

import pytest
from faults.jobs import NAME, name_of, only_error, ontology, start
from support import COMMAND, DOC, MINI, run, write_jsonl

import reel_db
from reel_db.data import Relation
from reel_db.files import replacing

IN_PROCESS = ("--ontology-file", MINI, "--method", "reel")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX's limits and pipes")


@pytest.fixture
def corpus(tmp_path):
    """Its links fill more than a pipe's buffer."""
    return write_jsonl(tmp_path / "in.jsonl", ({"id": f"d{n}", "mentions": ["diazepam"]} for n in range(1_500)))


def with_files_capped(size, *arguments):
    """Run the command where no file can grow past `size` bytes, which is a full disk without a mount."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return subprocess.run([*COMMAND, *map(str, arguments)], preexec_fn=cap, capture_output=True, text=True, timeout=300)


def cut(path):
    target = path.with_name(f"{path.name}.gz")
    packed = gzip.compress(path.read_bytes())
    target.write_bytes(packed[: len(packed) * 9 // 10])
    return target


@posix
def test_a_full_disk_keeps_the_earlier_output(corpus, tmp_path):
    out = tmp_path / "out.jsonl"
    run("link", DOC, *IN_PROCESS, "-o", out)
    earlier = out.read_bytes()
    done = with_files_capped(50_000, "link", corpus, *IN_PROCESS, "-o", out)
    assert done.returncode == 1
    assert f"Cannot write {out}" in only_error(done.stderr)
    assert out.read_bytes() == earlier
    assert set(tmp_path.iterdir()) == {corpus, out}


@posix
def test_a_full_cache_costs_only_time(tmp_path, monkeypatch):
    expected = run("link", DOC, *IN_PROCESS).stdout
    monkeypatch.setenv("REEL_DB_CACHE", str(tmp_path))
    done = with_files_capped(100, "link", DOC, *IN_PROCESS)
    assert (done.returncode, done.stdout) == (0, expected)
    [warning] = done.stderr.splitlines()
    assert "REEL_DB_CACHE" in warning
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_two_writers_of_one_file_leave_each_other_alone(tmp_path):
    out = tmp_path / "out.txt"
    with replacing(out) as first:
        first.write_text("first")
        with replacing(out) as second:
            second.write_text("second")
        assert out.read_text() == "second"
    assert (out.read_text(), list(tmp_path.iterdir())) == ("first", [out])


@posix
def test_a_private_output_stays_private(tmp_path):
    out = tmp_path / "out.txt"
    out.touch(mode=0o600)
    with replacing(out) as scratch:
        scratch.write_text("new")
    assert out.stat().st_mode & 0o777 == 0o600


def test_a_pipe_that_cannot_hold_greek_gets_it_spelled_out(tmp_path):
    file = write_jsonl(tmp_path / "in.jsonl", [{"id": "1", "mentions": ["γ-aminobutyric acid"]}])
    assert r"\u03b3-amino" in run("explain", "1", "--from", file, *IN_PROCESS, PYTHONIOENCODING="cp1252").stdout


@posix
def test_a_closed_pipe_ends_quietly(corpus):
    with start("link", corpus, *IN_PROCESS) as process:
        assert json.loads(process.stdout.readline())["id"] == "d0"
        process.stdout.close()
        assert process.stderr.read() == ""
        assert process.wait() == 1


def test_a_cut_gzip_changes_no_ontology_and_writes_no_output(job, tmp_path):
    linked = job("link")
    linked.out.unlink()
    before = linked.outcome()
    for arguments in (
        ["load", cut(linked.ontology), "--name", NAME],
        ["link", cut(linked.corpus), *linked.arguments[2:]],
    ):
        assert "cut short" in only_error(run(*arguments, status=1).stderr)
        assert linked.outcome() == before


def test_a_server_that_is_down_is_named_and_nothing_is_written(tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{ours.getsockname()[1]}"
        done = run("link", DOC, "-o", tmp_path / "out.json", status=1, NEO4J_URI=uri)
    assert f"{uri} does not answer" in only_error(done.stderr)
    assert not list(tmp_path.iterdir())


def test_two_processes_load_one_ontology(job):
    load = job("load")
    load.reset()
    with start(*load.arguments) as first, start(*load.arguments) as second:
        said = [process.communicate(timeout=300)[1] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), said
    assert sum("already loaded" in words for words in said) == 1
    assert load.outcome() == load.expected


def test_two_processes_load_two_ontologies_and_both_get_their_relations(query, tmp_path):
    file = ontology(tmp_path / "things.obo", 600)
    with reel_db.connect() as db:
        db.load(MINI)
        db.add_relations([Relation("T:1", "T:2")], "pairs")
    with start("load", file, "--name", "a") as first, start("load", file, "--name", "b") as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert sorted(query("MATCH (c)-[:RELATED_TO]->() RETURN collect(c.ontology)")) == ["a", "b"]


@posix
def test_a_link_that_a_renumbering_overtakes_stores_nothing_wrong(job, tmp_path):
    renumber = job("renumber")
    renumber.reset()
    batch = "".join(json.dumps({"id": f"p{n}", "mentions": [name_of(5)]}) + "\n" for n in range(4_000))
    command = [*COMMAND, "link", "-", "--input-format", "jsonl", "--method", "reel", "-o", str(renumber.out)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as link:
        link.stdin.write(batch)  # more than a pipe holds, so the run has chosen its ontology by now
        run(*renumber.arguments)
        errors = link.communicate(json.dumps({"id": "late", "mentions": [name_of(6)]}) + "\n", timeout=300)[1]
    assert link.returncode == 1
    assert NAME in only_error(errors)
    assert not renumber.out.exists()
    wrong = "MATCH (m:Mention)-[:LINKED_TO]->(c) WHERE m.curated IS NULL AND m.name <> c.name RETURN count(*)"
    assert renumber.query(wrong) == 0
