"""How long the questions take, on the server that reel-db is set to use.

That server holds MEDIC, CTD Chemicals and many annotated abstracts. `--fill N` first stores N abstracts there: those
of BC5CDR again and again, under new ids and years. They hold more relations than PubMed's average abstract does.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from statistics import median

import reel_db
from benchmarks import datasets, harness
from reel_db.cli.questions import PAGE
from reel_db.data import Document

# From one disease to MEDIC's root, then from one chemical to the root of CTD Chemicals.
CONCEPTS = ("MESH:D012206", "Liver Diseases", "Nervous System Diseases", "MESH:C", "Doxorubicin", "MESH:D")
REPEATS = 3
FIRST_YEAR, YEARS = 1980, 45


def fill(count: int) -> None:
    texts = [document.text for split in ("train", "dev") for document in datasets.corpus("cdr-disease", split)]
    papers = (
        Document(id=f"copy-{n}", year=FIRST_YEAR + 7 * n % YEARS, text=text)
        for n, text in enumerate(islice(cycle(texts), count), 1)
    )
    with reel_db.connect() as db:
        for name in ("cdr-disease", "cdr-chemical"):
            db.load(datasets.vocabulary(name))
        seconds = harness.timed(lambda: sum(1 for _ in db.annotate_all(papers)))
    print(f"Annotated and stored {count:,} abstracts in {seconds:.0f} s.")


def _seconds(work: Callable[[], object]) -> str:
    """The first time, when Neo4j may have to plan the statement and read from disk, and the median of the next."""
    first, *later = (harness.timed(work) for _ in range(1 + REPEATS))
    return f"{median(later):.2f} ({first:.2f})"


def _rows(db: reel_db.ReelDB) -> Iterator[list[str]]:
    for concept in CONCEPTS:
        questions: tuple[Callable[[], object], ...] = (
            partial(db.mentions, concept, limit=PAGE),
            partial(db.related, concept, limit=PAGE),
            partial(db.related, concept, "causes", since=2010, limit=PAGE),
            partial(db.papers_by_year, concept),
            *(partial(harness.command, command, concept, "--limit", PAGE) for command in ("mentions", "related")),
        )
        times = list(map(_seconds, questions))
        yield [db.find_concept(concept).name, f"{sum(db.papers_by_year(concept).values()):,}", *times]


def report() -> None:
    with reel_db.connect() as db:
        print(f"\nSeconds for the first {PAGE} rows, with {db.document_count():,} documents (first time in brackets).")
        calls = ("`mentions`", "`related`", "`related`, causes since 2010", "`papers_by_year`")
        commands = ("`reel-db mentions`", "`reel-db related`")
        harness.print_table(("Concept", "Papers", *calls, *commands), _rows(db))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fill", type=int, metavar="N", help="store N abstracts first")
    if count := parser.parse_args().fill:
        fill(count)
    report()


if __name__ == "__main__":
    main()
