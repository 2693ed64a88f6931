"""The HTTP service's latency, and its errors under load: `python -m benchmarks.service`."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np

from benchmarks import datasets, harness
from reel_db.documents import to_json

CLIENTS = 8
CHEBI = "vocab/chebi/chebi_2024.DERIVED.obo.gz"
TYPED_NAMES = 100  # each is searched for once for every letter


class Call(NamedTuple):
    seconds: float
    answer: Any  # None for a failure


@contextmanager
def serving(*options: object) -> Iterator[str]:
    """Run `reel-db serve` on a free port of loopback, and give its address."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("wb") as messages:
        line = [sys.executable, "-m", "reel_db", "serve", "--port", "0", "--no-token", *map(str, options)]
        with subprocess.Popen(line, stderr=messages) as process:
            try:
                while not (address := re.search(r"page at (\S+)/ ", log.read_text(encoding="utf-8"))):
                    if process.poll() is not None:
                        raise RuntimeError(log.read_text(encoding="utf-8"))
                    time.sleep(0.1)
                yield address[1]
            finally:
                process.terminate()


def connect(url: str) -> closing[HTTPConnection]:
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=60))


def call(connection: HTTPConnection, path: str, document: object = None) -> Call:
    body, began = None if document is None else json.dumps(document).encode(), time.perf_counter()
    try:
        connection.request("POST" if body else "GET", path, body, {"content-type": "application/json"})
        response = connection.getresponse()
        answer = response.read()
    except (OSError, HTTPException):
        connection.close()
        return Call(time.perf_counter() - began, None)
    return Call(time.perf_counter() - began, json.loads(answer) if response.status == 200 else None)


def concept_ids(answer: Any) -> object:
    return answer and [[link["id"] for link in mention["links"]] for mention in answer["mentions"]]


def crowd(url: str, documents: Sequence[dict[str, Any]], expected: Sequence[Call], seconds: float) -> list[Call]:
    """Clients that each send a new document as soon as the last is answered. Other links than alone are a failure."""
    numbers, end = count(), time.monotonic() + seconds

    def client(_: int) -> list[Call]:
        calls = []
        with connect(url) as connection:
            while time.monotonic() < end:
                number = next(numbers)
                place = number % len(documents)
                made = call(connection, "/link", documents[place] | {"id": f"crowd-{number}"})
                same = concept_ids(made.answer) == concept_ids(expected[place].answer)
                calls.append(Call(made.seconds, (made.answer and same) or None))
        return calls

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [made for calls in pool.map(client, range(CLIENTS)) for made in calls]


def row(title: str, calls: Sequence[Call]) -> tuple[object, ...]:
    median, slow = 1000 * np.percentile([made.seconds for made in calls], [50, 95])
    return title, f"{len(calls):,}", f"{median:.1f}", f"{slow:.1f}", sum(made.answer is None for made in calls)


def linking(seconds: float) -> Iterator[tuple[object, ...]]:
    """BC5CDR dev abstracts against MEDIC. A lone client meets a service that has seen none of them."""
    documents = [to_json(document) for document in datasets.documents("cdr-disease", "dev")]
    with harness.scratch():
        harness.command("load", datasets.vocabulary("cdr-disease"))
        with serving() as url:
            with connect(url) as connection:
                alone = [call(connection, "/link", document) for document in documents]
            yield row("`/link`, stored, Neo4j just started", alone)
            yield row(f"`/link`, stored, {CLIENTS} clients for {seconds:.0f} s", crowd(url, documents, alone, seconds))
        with serving() as url, connect(url) as connection:
            yield row("`/link`, stored", [call(connection, "/link", d | {"id": f"warm-{d['id']}"}) for d in documents])
        with serving() as url, connect(url) as connection:
            yield row("`/annotate`, stored", [call(connection, "/annotate", d["text"]) for d in documents])


def searching() -> Iterator[tuple[object, ...]]:
    """CRAFT's chemical mentions, typed letter by letter."""
    names = sorted({mention.text for document in datasets.documents("craft", "dev") for mention in document.mentions})
    typed = [name[:end] for name in names[:: len(names) // TYPED_NAMES or 1] for end in range(1, len(name) + 1)]
    with harness.scratch():
        harness.command("load", datasets.data_folder() / CHEBI)
        with serving() as url, connect(url) as connection:
            yield row("`/concepts`, ChEBI", [call(connection, "/concepts?" + urlencode({"q": q})) for q in typed])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long the clients run together")
    parser.add_argument("--no-search", action="store_true", help="leave out ChEBI, which takes a minute to load")
    arguments = parser.parse_args()
    header = ("Request", "Requests", "Median, ms", "95th percentile, ms", "Errors")
    rows = (linking(arguments.seconds), () if arguments.no_search else searching())
    harness.print_table(header, (measured for part in rows for measured in part))


if __name__ == "__main__":
    main()
