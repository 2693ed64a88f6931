"""Jobs long enough to interrupt, and ways to interrupt them and to see what is left."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial

from support import COMMAND, write_jsonl, write_obo

import reel_db
from reel_db.data import Relation
from reel_db.documents import write_documents

KINDS = ("load", "release", "renumber", "link", "drop")
NAME = "things"
MENTIONS = 2  # in each document

# All but what records when and by whom the work was done.
GRAPH = """
MATCH (n:Concept|Ontology|Document|Mention|RelationSet)
RETURN collect([
  n {.*, loaded: null, revision: null, reel_written: null},
  [(n)-[edge]->(end) | [type(edge), edge {.*, decided: null}, end.reel_key, end.name]]
])"""
LINKS = """
MATCH (d:Document)
RETURN collect([COUNT { (d)-[:HAS_MENTION]->() }, COUNT { (d)-[:HAS_MENTION]->()-[:LINKED_TO]->() }])"""


def name_of(number):
    return "".join(random.Random(number).choices("abcdefghiklmnoprstuvy", k=10))


def ontology(path, size, shift=0, merged=0):
    """A tree. `shift` gives every concept its neighbour's id, and the last `merged` concepts merge into the first."""
    terms = {}
    for number in range(size - merged):
        lines = [f"is_a: T:{(number - 1) // 3 + shift}"] if number else []
        lines += [f"alt_id: T:{size - 1 - number}"] if number < merged else []
        terms[f"T:{number + shift}"] = (name_of(number), *lines)
    return write_obo(path, terms)


class Job:
    """One command, the graph that it starts from, and the graph and output that an undisturbed run leaves."""

    def __init__(self, kind, folder, query, concepts, documents):
        self.kind, self.query, self._concepts = kind, query, concepts
        self.ontology = ontology(folder / "first.obo", concepts)
        pick = random.Random(0).sample
        mentions = ([name_of(n) for n in pick(range(concepts), MENTIONS)] for _ in range(documents))
        self.corpus = write_jsonl(folder / "in.jsonl", ({"id": f"d{n}", "mentions": m} for n, m in enumerate(mentions)))
        self.out = folder / "out" / "linked.jsonl"
        self.out.parent.mkdir()
        self.file = self.ontology
        if kind in ("release", "renumber"):
            change = {"merged": concepts // 3} if kind == "release" else {"shift": 1}
            self.file = ontology(folder / "second.obo", concepts, **change)
        self.arguments = {
            "link": ["link", self.corpus, "--method", "reel", "-o", self.out],
            "drop": ["drop", NAME, "--yes"],
        }.get(kind, ["load", self.file, "--name", NAME, *["--replace"] * (kind == "renumber")])
        self.reset()
        began = time.monotonic()
        self._run_here()
        self.seconds = time.monotonic() - began
        self.expected = self.outcome()

    def reset(self):
        self.out.unlink(missing_ok=True)
        self.query("MATCH (n) WHERE NOT n:ReelDB CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
        with reel_db.connect() as db:
            db.load(self.ontology, NAME)
            db.add_relations([Relation(f"T:{n}", f"T:{n + 7}") for n in range(0, self._concepts, 10)], "pairs")
            if self.kind == "load":
                db.drop(NAME)
            elif self.kind != "link":
                first, *_ = db.link_all(self.corpus, method="reel")
                db.curate(first.id, first.mentions[0], [(NAME, f"T:{self._concepts - 1}")])

    def _run_here(self):
        with reel_db.connect() as db:
            if self.kind == "link":
                write_documents(db.link_all(self.corpus, method="reel"), self.out)
            elif self.kind == "drop":
                db.drop(NAME, delete_links=True)
            else:
                db.load(self.file, NAME, replace=self.kind == "renumber")

    def outcome(self):
        nodes = Counter(repr((canonical(node), sorted(map(canonical, edges)))) for node, edges in self.query(GRAPH))
        return nodes, self.out.read_bytes() if self.out.exists() else None

    def is_half_done(self):
        if self.kind == "link":
            return not self.out.exists() and self.query("RETURN COUNT { (:Document) }") > 0
        return self.query("RETURN EXISTS { (:Ontology {ready: false}) }")

    @contextmanager
    def running(self):
        """The real command, from its first change to the graph."""
        self.reset()
        with start(*self.arguments) as process:
            while not self.is_half_done() and process.poll() is None:
                time.sleep(0.002)
            yield process

    def interrupt(self, fault, seed):
        """Do `fault` to the running command at a random moment, and earlier again until one leaves it half done.

        With no seed, the moment is that of its first change to the graph.
        """
        delay = 0 if seed is None else random.Random(seed).uniform(0, self.seconds)
        for _ in range(6):
            with self.running() as process:
                time.sleep(delay)
                fault(process)
                errors = process.communicate(timeout=300)[1]
            self.settle()
            if self.is_half_done():
                return process.returncode, errors
            delay /= 3
        raise AssertionError(f"The command always ended before the fault: {errors}")

    def settle(self):
        """Wait for what the dead command had sent already."""
        while self.query("SHOW TRANSACTIONS YIELD database WHERE database = 'neo4j' RETURN count(*)") > 1:
            time.sleep(0.02)


def canonical(value):
    if isinstance(value, dict):
        return repr(sorted(value.items()))
    return repr([canonical(item) for item in value]) if isinstance(value, list) else repr(value)


@contextmanager
def start(*arguments, **environment):
    command, pipe = [*COMMAND, *map(str, arguments)], subprocess.PIPE
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which tests run in the background ignore
    env = os.environ | environment
    with subprocess.Popen(
        command, stdout=pipe, stderr=pipe, encoding="utf-8", env=env, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def only_error(stderr):
    """The one sentence that a failed command ends in."""
    assert "Traceback" not in stderr, stderr
    [error] = [line for line in stderr.splitlines() if line.startswith("Error: ")]
    assert stderr.endswith(error + "\n"), stderr
    return error
