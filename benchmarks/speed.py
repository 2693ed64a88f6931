"""reel-db beside Gilda and scispaCy, on the same documents and vocabularies, through each interface."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import reel_db
from benchmarks import datasets
from benchmarks.harness import afresh, command, print_table, scratch, timed
from reel_db import folders
from reel_db.data import Document, Link, Mention
from reel_db.documents import write_documents
from reel_db.evaluation import Gold, score_links
from reel_db.index.concepts import Index

COPIES = 10
# Opens what is opened lazily, with words that no corpus holds.
FIRST_CALL = ["qzxv wordless", "vqz and xqz things"]


class Case(NamedTuple):
    name: str  # as reel-db recognises it
    dataset: str
    file: str = ""  # another vocabulary than the set's own, for timing alone

    @property
    def vocabulary(self) -> Path:
        return datasets.data_folder() / "vocab" / self.file if self.file else datasets.vocabulary(self.dataset)

    def documents(self, prefix: str = "") -> list[Document]:
        """BC5CDR train and dev. Under another prefix they are new to Neo4j."""
        return [replace(d, id=f"{prefix}{d.id}") for d in datasets.documents(self.dataset, "train", "dev")]

    def top1(self, linked: list[Document], index: Index) -> str:
        """On the dev half, since the default weights were fitted on the other."""
        dev = datasets.documents(self.dataset, "dev")
        return "" if self.file else f"{score_links(Gold(dev, [index]), linked[-len(dev) :])[0].top1:.1f}"


CHEBI = Case("chebi", "cdr-chemical", "chebi/chebi_2024.DERIVED.obo.gz")
CASES = (Case("medic", "cdr-disease"), Case("ctd-chemicals", "cdr-chemical"), CHEBI)


class Run(NamedTuple):
    rate: float  # mentions a second
    linked: list[Document]


def mentions_in(documents: list[Document]) -> int:
    return sum(len(document.mentions) for document in documents)


def run_ours(case: Case, stored_as: str = "", copies: int = 1) -> Run:
    documents = [document for copy in range(copies) for document in case.documents(f"{stored_as}{copy}-")]
    with reel_db.connect(ontology_file=() if stored_as else case.vocabulary) as db:
        db.link(FIRST_CALL, ontology=case.name)
        seconds = timed(lambda: list(db.link_all(documents, ontology=case.name, min_score=0)))
    return Run(mentions_in(documents) / seconds, documents)


def run_peer(peer: str, python: str, case: Case, index: Index, folder: Path, passes: int) -> Run:
    names: dict[str, list[str]] = {}
    for identifier, name in zip(index.ids.take(index.name_concept), index.names.all(), strict=True):
        names.setdefault(identifier, []).append(name)
    documents = case.documents()
    (folder / "names.json").write_text(json.dumps(names))
    (folder / "documents.json").write_text(json.dumps([(d.text, [m.text for m in d.mentions]) for d in documents]))
    kept = folders.cache() / "peers" / f"{peer}-{index.info.digest}"
    line = [python, "-I", Path(__file__).with_name("peer.py"), peer, folder / "names.json", folder / "documents.json"]
    printed = subprocess.run([*map(str, line), str(kept), str(passes)], stdout=subprocess.PIPE, check=True).stdout
    result = json.loads(printed.splitlines()[-1])
    for document, ids in zip(documents, result["links"], strict=True):
        for mention, identifier in zip(document.mentions, ids, strict=True):
            mention.links = [Link(identifier, "", index.info.name, 1.0)] if identifier else []
    return Run(mentions_in(documents) / median(result["seconds"]), documents)


def throughput(folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, ...]]:
    def middle(runs: list[Run]) -> Run:
        return sorted(runs, key=lambda run: run.rate)[len(runs) // 2]

    passes = range(options.passes)
    for case in CASES:
        with reel_db.connect(ontology_file=case.vocabulary) as db:
            index = db.index(case.name)
        runs = {"Gilda": run_peer("gilda", options.gilda, case, index, folder, options.passes)}
        if options.scispacy and case.name == "medic":  # its larger indexes take over half an hour to build
            runs["scispaCy"] = run_peer("scispacy", options.scispacy, case, index, folder, 1)
        runs["reel-db, in-process"] = middle([afresh(run_ours, case) for _ in passes])
        if not options.no_server:
            afresh(run_ours, case, f"{case.name}-warming-", COPIES)
            runs["reel-db, Neo4j"] = middle([afresh(run_ours, case, f"{case.name}-{n}-") for n in passes])
        runs[f"reel-db, in-process, {COPIES} copies (measures its memo)"] = afresh(run_ours, case, "", COPIES)
        for tool, run in runs.items():
            ratio = run.rate / runs["Gilda"].rate
            yield case.name, tool, f"{run.rate:,.0f}", f"{ratio:.2f}", case.top1(run.linked, index)


def loads() -> Iterator[tuple[str, ...]]:
    for case in CASES:
        with reel_db.connect(ontology_file=case.vocabulary) as db:
            shutil.rmtree(folders.cache() / "indexes" / db.index(case.name).info.digest)
        cost = command("load", case.vocabulary)
        yield case.name, f"{cost.seconds:.1f}", f"{cost.megabytes:,.0f}"


def api_latency(case: Case) -> float:
    documents = case.documents(f"{case.name}-one-")
    with reel_db.connect() as db:
        seconds = [timed(lambda: db.link(documents.pop(), ontology=case.name)) for _ in range(len(documents))]
    return median(seconds[len(seconds) // 2 :])


def latency(folder: Path, passes: int) -> Iterator[tuple[str, ...]]:
    yield "`--help`", f"{median(command('--help').seconds for _ in range(passes)):.2f}", ""
    for case in CASES:
        seconds = []
        for document in case.documents(f"{case.name}-process-")[-2 * passes - 1 :]:
            write_documents([document], folder / "one.json")
            seconds.append(command("link", folder / "one.json", "--ontology", case.name).seconds)
        yield case.name, f"{median(seconds):.2f}", f"{1000 * afresh(api_latency, case):.1f}"


def varied(case: Case, documents: int) -> Iterator[Document]:
    """The corpus over and over, each time with a new misspelt mention, so that no memo can stop growing by itself."""
    for n, document in zip(count(), islice(cycle(case.documents()), documents)):
        novel = [Mention(f"{mention.text[:-1]}{n:x}") for mention in document.mentions[:1]]
        yield replace(document, id=f"many-{documents}-{n}", mentions=document.mentions + novel)


def long_runs(folder: Path) -> Iterator[tuple[str, ...]]:
    ways: dict[str, tuple[object, ...]] = {
        "in-process": ("--ontology-file", CHEBI.vocabulary),
        "in-process, `--jobs 2`": ("--ontology-file", CHEBI.vocabulary, "--jobs", 2),
        "Neo4j": ("--ontology", CHEBI.name),
    }
    for documents in (1_000, 100_000):
        write_documents(varied(CHEBI, documents), folder / "many.jsonl")
        for way, arguments in ways.items():
            cost = command("link", folder / "many.jsonl", "-o", os.devnull, "--format", "jsonl", *arguments)
            megabytes = "" if "--jobs" in arguments else f"{cost.megabytes:,.0f}"  # which leaves out the workers
            yield f"{documents:,}", way, f"{cost.seconds:.1f}", megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gilda", default=sys.executable, metavar="PYTHON", help="an interpreter that has Gilda")
    parser.add_argument("--scispacy", metavar="PYTHON", help="one that has scispaCy: Python 3.10 and scipy<1.11")
    parser.add_argument("--passes", type=int, default=5, help="runs of which each figure is the median")
    parser.add_argument("--no-server", action="store_true", help="only the in-process throughput")
    options = parser.parse_args()
    with scratch() as folder:
        if not options.no_server:
            command("db", "start")
            print_table(("`load`", "Seconds", "Peak MB"), loads())
        print_table(("Vocabulary", "Tool", "Mentions/s", "× Gilda", "Top-1, dev"), throughput(folder, options))
        if not options.no_server:
            print_table(("One abstract", "Whole process, s", "Python API, ms"), latency(folder, options.passes))
            print_table(("Abstracts against ChEBI", "Command", "Seconds", "Peak MB"), long_runs(folder))


if __name__ == "__main__":
    main()
