"""Every other feature at its usual size and at ten times that, and the extreme cases. A ratio near 10 is linear."""

import argparse
import random
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import reel_db
from benchmarks import datasets
from benchmarks.harness import command, print_table, scratch, timed
from reel_db.api import ReelDB
from reel_db.data import Document, Mention
from reel_db.documents import read_documents, write_documents

SET = "cdr-disease"
USUAL = 500  # abstracts: one split of BC5CDR
OUTPUTS = {
    "jsonl": "a.jsonl",
    "json": "a.json",
    "pubtator": "a.pubtator",
    "bioc-xml": "a.xml",
    "bioc-json": "a.bioc.json",
    "brat": "brat",
    "bionlp": "bionlp",
    "csv": "a.csv",
    "lines": "a.txt",
    "sssom": "a.sssom.tsv",
}
FULL_TEXT_MENTIONS = 5_000
POPULAR_LINKS = 100_000
HUGE_CONCEPTS = 2_000_000


def abstracts(number: int, prefix: str = "") -> list[Document]:
    """BC5CDR train, repeated under new ids. A number ends each text, so that no two are the same document."""
    copies = (d for _ in range(0, number, USUAL) for d in datasets.documents(SET, "train"))
    return [replace(d, id=f"{prefix}{n}", text=f"{d.text} {n}") for n, d in zip(range(number), copies, strict=False)]


def drain(items: Iterator[object]) -> None:
    deque(items, 0)


def features(db: ReelDB, folder: Path, size: int) -> Iterator[tuple[str, Callable[[], object]]]:
    folder.mkdir()
    linked = list(db.link_all(abstracts(size, f"{size}-")))
    for name, file in OUTPUTS.items():
        yield f"write {name}", partial(write_documents, linked, folder / file, name)
        if name != "sssom":
            yield f"read {name}", partial(drain, read_documents([folder / file], name))
    yield "`export`", partial(drain, db.documents([document.id or "" for document in linked]))
    yield "`link` again, unchanged", partial(drain, db.link_all(abstracts(size, f"{size}-")))
    yield "`annotate`", partial(drain, db.annotate_all(abstracts(size), write=False))
    yield "`evaluate`", partial(db.evaluate, abstracts(size))
    yield "`train`", partial(db.train, abstracts(size), folder / "model")
    yield "`relations extract`", partial(db.extract_relations, abstracts(size), write=False)
    for engine in ("python", "gds"):
        drain(db.link_all(abstracts(USUAL), ppr=engine, write=False))  # so that the two differ in PageRank alone
        yield f"`link --ppr {engine}`", partial(drain, db.link_all(abstracts(size), ppr=engine, write=False))


def growth(db: ReelDB, folder: Path) -> Iterator[tuple[str, ...]]:
    for size in (USUAL // 10, USUAL):  # the first pass pays for imports and Neo4j's query plans
        usual = {name: timed(work) for name, work in features(db, folder / str(size), size)}
    for name, work in features(db, folder / "large", 10 * USUAL):
        large = timed(work)
        yield name, f"{usual[name]:.2f}", f"{large:.2f}", f"{large / usual[name]:.1f}"


def full_text() -> Document:
    """Abstracts joined into one document."""
    whole = Document(id="full-text")
    for part in datasets.documents(SET, "dev", "train"):
        shift = len(whole.text)
        whole.mentions += [Mention(m.text, None, shift + (m.start or 0), shift + (m.end or 0)) for m in part.mentions]
        whole.text += part.text + "\n"
        if len(whole.mentions) >= FULL_TEXT_MENTIONS:
            break
    return whole


def extremes(db: ReelDB) -> Iterator[tuple[str, str]]:
    for method in ("auto", "reel"):
        seconds = timed(partial(db.link, full_text(), method=method))
        yield f"One text with {FULL_TEXT_MENTIONS:,} mentions, `{method}`, written back", f"{seconds:.2f} s"
    tenth = POPULAR_LINKS // 10
    popular = [[Document([Mention("asthma")], f"asthma-{n}-{m}") for m in range(tenth)] for n in range(10)]
    first, *_, last = (timed(partial(drain, db.link_all(part))) for part in popular)
    yield f"The first and the last tenth of {POPULAR_LINKS:,} links to one concept", f"{first:.2f} s, {last:.2f} s"


def write_huge_ontology(path: Path, concepts: int) -> str:
    """Random three-word names, each with a synonym and a parent. Returns one of the names."""
    chance = random.Random(0)
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(4, 10))) for _ in range(concepts // 10)]
    with path.open("w") as file:
        file.write(f"format-version: 1.2\nontology: {path.stem}\n")
        for n in range(concepts):
            name, synonym = (" ".join(chance.choices(words, k=3)) for _ in range(2))
            parent = f"is_a: HUGE:{n // 8}\n" if n else ""
            file.write(f'\n[Term]\nid: HUGE:{n}\nname: {name}\nsynonym: "{synonym}" EXACT []\n{parent}')
    return name


def huge(folder: Path) -> Iterator[tuple[str, ...]]:
    for concepts in (HUGE_CONCEPTS // 10, HUGE_CONCEPTS):
        path = folder / f"huge{concepts}.obo"
        name = write_huge_ontology(path, concepts)
        write_documents([Document([Mention(name), Mention(name[:-1])], path.stem)], folder / "one.json")
        costs = command("load", path), command("link", folder / "one.json", "--ontology", path.stem)
        yield f"{concepts:,}", *(f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB" for cost in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help=f"time an ontology of {HUGE_CONCEPTS:,} concepts instead")
    options = parser.parse_args()
    with scratch() as folder, reel_db.connect() as db:
        if options.huge:
            print_table(("Concepts", "`load`", "`link`, one document"), huge(folder))
            return
        db.load(datasets.vocabulary(SET))
        print_table(("Feature", f"{USUAL} abstracts, s", f"{10 * USUAL:,}, s", "Ratio"), growth(db, folder))
        print_table(("Case", "Time"), extremes(db))


if __name__ == "__main__":
    main()
