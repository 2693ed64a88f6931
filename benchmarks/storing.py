"""What the graph alone costs: writing, reading back, the queue and decisions. Nothing is linked.

The documents are BC5CDR's train and dev abstracts, repeated under new ids, with their gold ids as links.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from statistics import median

from benchmarks import datasets
from benchmarks.harness import print_table, scratch, timed
from reel_db.cypher import curation, documents, review
from reel_db.cypher.connection import Connection, batches
from reel_db.cypher.ontologies import load_ontology
from reel_db.cypher.records import Decision
from reel_db.cypher.rewriting import Writing
from reel_db.cypher.schema import open_graph
from reel_db.cypher.writing import store_documents
from reel_db.data import Concept, Document, Link, Mention, Ontology
from reel_db.identity import describe
from reel_db.server import locate

NAME = "gold"
HOW = Writing([NAME], "auto", annotate=True)
REPEATS = 5  # the median leaves out the first calls, in which Neo4j plans its statements
BATCH = 1_000  # documents, as in a run
SAMPLE = 5_000  # documents that are written again and exported
ROWS, MENTIONS = 20_000, 100_000  # in the table of equal rows, and in the largest document that reel-db takes


def abstracts() -> list[Document]:
    """Chemicals and diseases together. Scores are drawn so that a tenth of the links are doubtful."""
    chance = random.Random(0)
    merged: dict[str | None, Document] = {}
    for name in ("cdr-chemical", "cdr-disease"):
        for document in datasets.documents(name, "train", "dev"):
            for m in document.mentions:
                links = [Link(gold, gold, NAME, round(chance.uniform(0.778, 1), 4)) for gold in m.gold or ()]
                mention = Mention(m.text, start=m.start, end=m.end, type=m.type, links=links)
                merged.setdefault(document.id, Document(text=document.text)).mentions.append(mention)
    return list(merged.values())


def papers(source: list[Document], count: int) -> list[Document]:
    return [
        replace(d, id=str(n), pmid=str(n), doi=f"10.1000/{n}", title=d.text[:90], year=1970 + n % 55, origin="/a.xml")
        for n, d in enumerate(islice(cycle(source), count), 10_000_000)
    ]


def measure(graph: Connection, count: int) -> Iterator[tuple[str, str]]:
    def rate(stored: list[Document], how: Writing = HOW) -> str:
        seconds = timed(lambda: [store_documents(graph, list(batch), how) for batch in batches(stored, BATCH)])
        return f"{len(stored) / seconds:,.0f} documents a second"

    source = abstracts()
    links = sorted({link._replace(score=0.9) for d in source for m in d.mentions for link in m.links})
    ontology = Ontology(NAME, [Concept(link.id, link.name) for link in links])
    load_ontology(graph, ontology, describe(ontology), replace=False)
    stored = papers(source, count)
    tenth = count // 10
    yield "Writing, the first tenth", rate(stored[:tenth])
    yield "Writing, the middle", rate(stored[tenth:-tenth])
    yield "Writing, the last tenth", rate(stored[-tenth:])
    yield "The same write again", rate(stored[:SAMPLE])
    yield "Replacing every link", rate(stored[:SAMPLE], replace(HOW, method="reel"))
    seconds = timed(lambda: sum(1 for _ in islice(documents.stored_documents(graph), SAMPLE)))
    yield "Reading back", f"{min(count, SAMPLE) / seconds:,.0f} documents a second"

    link = links[0]
    rows = [Document([Mention("a value", links=[link])], origin="/a.csv") for _ in range(ROWS)]
    yield f"Writing {ROWS:,} equal rows", rate(rows)
    large = Document([Mention(f"w{n % 100}", None, 4 * n, 4 * n + 3, links=[link]) for n in range(MENTIONS)], "large")
    store_documents(graph, [large], HOW)
    choices = cycle([[], [(NAME, link.id)]])

    def decide(document: Document) -> None:
        curation.decide(graph, [Decision(document.id or "", document.mentions[0], next(choices))])

    for job, work in {
        "The queue's first page, with its count": lambda: review.queue(graph),
        "Documents with a common word": lambda: documents.document_summaries(graph, query="hypertension"),
        "Documents with a word that none has": lambda: documents.document_summaries(graph, query="qzxv"),
        "A decision in an abstract": lambda: decide(stored[0]),
        f"A decision among {MENTIONS:,} mentions": lambda: decide(large),
    }.items():
        yield job, f"{median(timed(work) for _ in range(REPEATS)):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    count = parser.parse_args().documents
    with scratch():
        address = locate()
        with open_graph(address.uri, address.username, address.password, address.database) as graph:
            print_table(("Job", f"With {count:,} abstracts"), measure(graph, count))


if __name__ == "__main__":
    main()
