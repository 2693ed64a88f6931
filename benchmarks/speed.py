"""reel-db beside Gilda, scispaCy and FastHPOCR, on the same documents and vocabularies, through each interface."""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import reel_db
from benchmarks import datasets
from benchmarks.harness import afresh, command, print_table, scratch, timed
from reel_db import folders
from reel_db.data import Document, Link
from reel_db.documents import write_documents
from reel_db.evaluation import Gold, score_links
from reel_db.index.concepts import Index

COPIES = 10
# Opens what is opened lazily, with words that no corpus holds.
FIRST_TEXT = "Qzxv (QZ) did not cause vqz and xqz things. Aspirin caused a fever."
FIRST_CALL = {
    "text": FIRST_TEXT,
    "mentions": [{"text": "QZ", "start": 6, "end": 8}, {"text": "vqz and xqz things", "start": 24, "end": 42}],
}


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
HPO = Case("hp", "gsc")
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


def ask_peer(peer: str, python: str, index: Index, documents: list[Document], folder: Path, passes: int) -> Any:
    names: dict[str, list[str]] = {}
    for identifier, name in zip(index.ids.take(index.name_concept), index.names.all(), strict=True):
        names.setdefault(identifier, []).append(name)
    (folder / "names.json").write_text(json.dumps(names))
    (folder / "documents.json").write_text(json.dumps([(d.text, [m.text for m in d.mentions]) for d in documents]))
    line = [python, "-I", Path(__file__).with_name("peer.py"), peer, folder / "names.json", folder / "documents.json"]
    line += [peer_folder(peer, index), str(passes)]
    return json.loads(subprocess.run([*map(str, line)], stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def peer_folder(peer: str, index: Index) -> Path:
    return folders.cache() / "peers" / f"{peer}-{index.info.digest}"


def run_peer(peer: str, python: str, case: Case, index: Index, folder: Path, passes: int) -> Run:
    documents = case.documents()
    result = ask_peer(peer, python, index, documents, folder, passes)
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
            command("db", "stop")
            command("db", "start")
            runs["reel-db, Neo4j just started"] = afresh(run_ours, case, f"{case.name}-cold-")
            afresh(run_ours, case, f"{case.name}-warming-", COPIES)
            runs["reel-db, Neo4j"] = middle([afresh(run_ours, case, f"{case.name}-{n}-") for n in passes])
        for tool, run in runs.items():
            ratio = run.rate / runs["Gilda"].rate
            yield case.name, tool, f"{run.rate:,.0f}", f"{ratio:.2f}", case.top1(run.linked, index)


def texts(prefix: str = "") -> list[Document]:
    return [Document(id=document.id, text=document.text) for document in CASES[0].documents(prefix)]


def annotate_ours(cases: tuple[Case, ...], stored_as: str = "", copies: int = 1) -> float:
    """Abstracts a second, at the default settings."""
    documents = [document for copy in range(copies) for document in texts(f"{stored_as}{copy}-")]
    names = [case.name for case in cases]
    with reel_db.connect(ontology_file=() if stored_as else [case.vocabulary for case in cases]) as db:
        db.annotate(FIRST_TEXT, ontology=names)
        return len(documents) / timed(lambda: list(db.annotate_all(documents, ontology=names)))


def annotating(folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, ...]]:
    passes, both, documents = range(options.passes), CASES[:2], texts()

    def peer_seconds(peer: str, case: Case) -> float:
        with reel_db.connect(ontology_file=case.vocabulary) as db:
            index = db.index(case.name)
        if case is HPO:
            peer_folder(peer, index).mkdir(parents=True, exist_ok=True)
            (peer_folder(peer, index) / "hp.obo").write_bytes(gzip.decompress(case.vocabulary.read_bytes()))
        return float(ask_peer(peer, options.gilda, index, documents, folder, 1)["seconds"][0])

    def compared(job: str, rates: dict[str, float]) -> Iterator[tuple[str, ...]]:
        return ((job, tool, f"{rate:,.0f}", f"{rate / next(iter(rates.values())):.1f}") for tool, rate in rates.items())

    rates = {"Gilda": len(documents) / sum(peer_seconds("gilda_raw", case) for case in both)}
    rates["reel-db, in-process"] = median(afresh(annotate_ours, both) for _ in passes)
    if not options.no_server:
        afresh(annotate_ours, both, "raw-warming-", COPIES)
        rates["reel-db, Neo4j"] = median(afresh(annotate_ours, both, f"raw-{n}-") for n in passes)
    yield from compared("MEDIC and CTD-Chemicals", rates)
    rates = {"FastHPOCR": len(documents) / peer_seconds("fasthpocr", HPO)}
    yield from compared("HPO", rates | {"reel-db, in-process": median(afresh(annotate_ours, (HPO,)) for _ in passes)})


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
        yield f"`link`, {case.name}", f"{median(seconds):.2f}", f"{1000 * afresh(api_latency, case):.1f}"
    both = [word for case in CASES[:2] for word in ("--ontology", case.name)]
    for place, arguments in {
        "Neo4j": both,
        "files": [w for c in CASES[:2] for w in ("--ontology-file", str(c.vocabulary))],
    }.items():
        seconds = []
        for document in texts("raw-process-")[-2 * passes - 1 :]:
            write_documents([document], folder / "one.json")
            seconds.append(command("annotate", folder / "one.json", *arguments).seconds)
        yield f"`annotate`, MEDIC and CTD-Chemicals, {place}", f"{median(seconds):.2f}", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--gilda", default=sys.executable, metavar="PYTHON", help="an interpreter that has Gilda and FastHPOCR"
    )
    parser.add_argument("--scispacy", metavar="PYTHON", help="one that has scispaCy: Python 3.10 and scipy<1.11")
    parser.add_argument("--passes", type=int, default=5, help="runs of which each figure is the median")
    parser.add_argument("--no-server", action="store_true", help="only the in-process throughput")
    options = parser.parse_args()
    with scratch() as folder:
        if not options.no_server:
            command("db", "start")
            print_table(("`load`", "Seconds", "Peak MB"), loads())
        print_table(("Vocabulary", "Tool", "Mentions/s", "× Gilda", "Top-1, dev"), throughput(folder, options))
        print_table(("`annotate`", "Tool", "Abstracts/s", "× peer"), annotating(folder, options))
        if not options.no_server:
            print_table(("One abstract", "Whole process, s", "Python API, ms"), latency(folder, options.passes))


if __name__ == "__main__":
    main()
