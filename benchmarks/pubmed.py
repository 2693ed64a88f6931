"""A long run: gzipped PubMed XML into Neo4j, unbroken, killed and resumed, and on two Dask workers."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import datasets, pubmed_files, questions
from benchmarks.harness import command, print_table, scratch, started, timed
from reel_db.cypher.connection import Connection
from reel_db.cypher.schema import open_graph
from reel_db.server import locate

PUBMED = 38_000_000  # abstracts
WAYS = ("unbroken", "killed", "dask")
SAMPLE_SECONDS = 0.5

STORED = "MATCH (d:Document) RETURN count(d)"
# Sums of whole numbers that tie each link and each piece of evidence to its paper, its place and its concepts.
LINKS = """
MATCH (d:Document)-[:HAS_MENTION]->(m)-[l:LINKED_TO]->(c)
RETURN count(l), count(m.status), sum(toInteger(round(l.score * 10000))),
  sum((toInteger(d.id) % 1009 + 1) * (m.start + m.end) * (toInteger(right(c.id, 4)) + 1) % 1000003)"""
EVIDENCE = """
MATCH (a)-[e:CAUSES|TREATS|ASSOCIATED]->(b)
RETURN type(e), count(e), sum(toInteger(round(e.score * 10000))),
  sum(toInteger(e.document) % 1009 * toInteger(right(a.id, 4)) + toInteger(right(b.id, 4))) ORDER BY type(e)"""


class Run(NamedTuple):
    seconds: list[float]
    stored: list[int]  # at each of those moments
    megabytes: float

    def rate(self, low: float, high: float) -> float:
        """Abstracts a second between those shares of the run."""
        counts = np.array([low, high]) * self.stored[-1]
        return float(np.diff(counts)[0] / np.diff(np.interp(counts, self.stored, self.seconds))[0])


def watch(graph: Connection, arguments: Sequence[object], kill_at: float = np.inf) -> Run:
    began, seconds, stored, peak = time.perf_counter(), [], [], 0
    with started(*arguments, may_fail=kill_at < np.inf) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(SAMPLE_SECONDS)
            seconds.append(time.perf_counter() - began)
            stored.append(graph.run(STORED)[0][0])
            if stored[-1] >= kill_at:
                process.kill()
                process.wait()
    return Run(seconds, stored, peak / 1e6)


@contextmanager
def fresh_graph() -> Iterator[tuple[Path, Connection]]:
    with scratch() as home:
        for dataset in ("cdr-disease", "cdr-chemical"):
            command("load", datasets.vocabulary(dataset))
        address = locate()
        with open_graph(address.uri, address.username, address.password, address.database) as graph:
            yield home, graph


def gigabytes(home: Path) -> float:
    """The store's files, less the transaction logs, which Neo4j prunes."""
    return sum(path.stat().st_size for path in (home / "neo4j/data/databases").rglob("*") if path.is_file()) / 1e9


def measure(way: str, files: list[Path], records: int) -> tuple[Run, Any]:
    arguments = ["annotate", *files, "-o", os.devnull, "--format", "jsonl"]
    with fresh_graph() as (home, graph):
        empty = gigabytes(home)
        if way == "dask":
            from distributed import LocalCluster

            with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:  # type: ignore[no-untyped-call]
                run = watch(graph, [*arguments, "--cluster", cluster.scheduler_address])
        else:
            if way == "killed":
                before = watch(graph, arguments, records / 2)
                print(f"Killed after {before.seconds[-1]:.0f} s, with {before.stored[-1]:,} stored.", flush=True)
            run = watch(graph, arguments)
        content = graph.run(STORED), graph.run(LINKS), graph.run(EVIDENCE)
        if way == "unbroken":
            print(f"{content[1][0][0]:,} links; relations:", *(f"{n:,} {kind}" for kind, n, *_ in content[2]))
            questions.report()
            backup = timed(lambda: command("db", "backup", home / "graph.dump"))  # which also flushes the store
            size = gigabytes(home) - empty
            print(f"\nThe papers take {size:.2f} GB, and a backup {backup:.0f} s.")
            hours = run.seconds[-1] * PUBMED / records / 3600
            print(f"All of PubMed, extrapolated: {hours:.1f} hours and {size * PUBMED / records:.0f} GB.", flush=True)
    return run, content


def rows(ways: Sequence[str], files: list[Path], records: int) -> Iterator[tuple[str, ...]]:
    first = None
    for way in ways:
        run, content = measure(way, files, records)
        first = first or content
        rates = (
            [""] * 3
            if way == "killed"
            else [f"{r:,.0f}" for r in (records / run.seconds[-1], run.rate(0.02, 0.2), run.rate(0.8, 0.98))]
        )
        yield way, f"{run.seconds[-1]:.0f}", *rates, f"{run.megabytes:,.0f}", "yes" if content == first else "NO"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abstracts", type=int, default=300_000)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--files", type=Path, metavar="FOLDER", help="keep the XML here, or use what is here already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.files or Path(temporary)
        files = sorted(folder.glob("pubmed*.xml.gz")) or pubmed_files.write(folder, options.abstracts)
        header = ("Run", "Seconds", "Abstracts/s", "First fifth", "Last fifth", "Peak MB", "Same graph as the first")
        print_table(header, list(rows(options.ways, files, options.abstracts)))


if __name__ == "__main__":
    main()
