"""The latency of the HTTP service and of its page, at three sizes: `python -m benchmarks.service`."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np

from benchmarks import datasets, harness
from reel_db.documents import to_json
from reel_db.documents.tables.rows import write_rows

if TYPE_CHECKING:
    from playwright.sync_api import Page

CLIENTS = 8
TYPED_NAMES = 100  # each is searched for once for every letter
REPEATS = 5  # of a quick step, whose median is reported
# One document and one row; a usual search and sheet; and ten times those.
SIZES = ((1, 1), (500, 10_000), (5_000, 100_000))
BROAD_CONCEPT = "Diseases"  # MEDIC's root, so every stored abstract counts


class Call(NamedTuple):
    seconds: float
    answer: Any  # None for a failure


@contextmanager
def serving(*options: object) -> Iterator[str]:
    """Run `reel-db serve` on a free port of loopback, with no token, and give its address."""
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
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=600))


def call(connection: HTTPConnection, path: str, sent: object = None) -> Call:
    """GET, or POST what is `sent`: bytes as they are, and anything else as JSON."""
    body = sent if sent is None or isinstance(sent, bytes) else json.dumps(sent).encode()
    began = time.perf_counter()
    try:
        connection.request("POST" if body else "GET", path, body, {"content-type": "application/json"})
        response = connection.getresponse()
        answer = response.read()
    except (OSError, HTTPException):
        connection.close()
        return Call(time.perf_counter() - began, None)
    seconds, is_json = time.perf_counter() - began, response.getheader("content-type") == "application/json"
    return Call(seconds, None if response.status >= 300 else json.loads(answer) if is_json else answer)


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
    usual, slow = 1000 * np.percentile([made.seconds for made in calls], [50, 95])
    return title, f"{len(calls):,}", f"{usual:.1f}", f"{slow:.1f}", sum(made.answer is None for made in calls)


def single_requests(seconds: float) -> Iterator[tuple[object, ...]]:
    """BC5CDR dev abstracts, one a request. Each lone client meets a service that has seen none of them."""
    documents = [to_json(document) for document in datasets.documents("cdr-disease", "dev")]
    with serving("--ontology", "medic") as url:
        with connect(url) as connection:
            alone = [call(connection, "/link", d | {"id": f"alone-{d['id']}"}) for d in documents]
        yield row("`/link`, MEDIC, stored", alone)
        yield row(f"The same from {CLIENTS} clients for {seconds:.0f} s", crowd(url, documents, alone, seconds))
    names = sorted({m.text for document in datasets.documents("cdr-chemical", "dev") for m in document.mentions})
    typed = [name[:end] for name in names[:: len(names) // TYPED_NAMES] for end in range(1, len(name) + 1)]
    with serving() as url, connect(url) as connection:
        yield row("`/annotate`, both, stored", [call(connection, "/annotate", d["text"]) for d in documents])
        yield row("`/search`, both, as typed", [call(connection, "/search?" + urlencode({"q": q})) for q in typed])


def papers(start: int, end: int) -> bytes:
    """A PubMed export of BC5CDR's abstracts, which come round again under new ids after the first 1,000."""
    corpus = [document for split in ("dev", "train") for document in datasets.corpus("cdr-disease", split)]
    texts = islice(cycle(" ".join(document.text.split()) for document in corpus), start, end)
    return "\n".join(
        f"PMID- {number}\nDP  - {1980 + number % 40}\nTI  - Paper {number}.\nAB  - {text}\n"
        for number, text in enumerate(texts, start + 1)
    ).encode()


def workbook(path: Path, rows: int) -> bytes:
    """A column of BC5CDR's disease mentions, as often as the corpus has each."""
    corpus = datasets.documents("cdr-disease", "dev", "train")
    texts = islice(cycle(mention.text for document in corpus for mention in document.mentions), rows)
    write_rows(path, ["sample", "diagnosis"], enumerate(texts))
    return path.read_bytes()


def answer_to(connection: HTTPConnection, path: str, sent: object = None) -> Any:
    if (answer := call(connection, path, sent).answer) is None:
        raise RuntimeError(f"{path} failed.")
    return answer


def work_on(connection: HTTPConnection, upload: str, work: str, sent: object = b" ") -> None:
    status = answer_to(connection, f"{upload}/{work}", sent)
    while status["state"] == "running":
        time.sleep(0.02)
        status = answer_to(connection, upload)
    if status["state"] != "done":
        raise RuntimeError(status["problems"])


def typical(step: Callable[[], object]) -> float:
    return median(harness.timed(step) for _ in range(REPEATS))


def routes(connection: HTTPConnection, export: bytes, sheet: bytes) -> tuple[dict[str, float], str]:
    """Seconds for each job over HTTP, and the id of the sheet's upload."""
    ask = partial(answer_to, connection)

    def decide_and_undo(path: str, decision: dict[str, Any]) -> float:
        return typical(lambda: ask(path, {"decisions": ask(path, {"decisions": [decision]})["undo"]})) / 2

    upload = "/uploads/" + ask("/uploads?name=pubmed.txt", export)["id"]
    times = {
        "Annotate the upload of the added abstracts": harness.timed(lambda: work_on(connection, upload, "annotate"))
    }
    for path in ("/documents/1", "/documents?q=hypertension", "/review"):
        times[f"`{path}`"] = typical(partial(ask, path))
    for path in ("/mentions", "/related", "/years", "/neighbourhood"):
        times[f"`{path}`, all diseases"] = typical(partial(ask, f"{path}?concept={BROAD_CONCEPT}"))
    rejection = {"document": "1", "mention": ask("/documents/1")["mentions"][0], "concepts": []}
    times["Decide a mention"] = decide_and_undo("/decisions/batch", rejection)
    times["`/export`"] = harness.timed(partial(ask, "/export"))

    upload = "/uploads/" + ask("/uploads?name=cohort.xlsx", sheet)["id"]
    times["List a sheet's columns"] = harness.timed(partial(ask, f"{upload}/sheets"))
    times["Link a column"] = harness.timed(
        lambda: work_on(connection, upload, "link", {"columns": {"diagnosis": ["medic"]}})
    )
    times["A page of its values"] = typical(partial(ask, f"{upload}/values"))
    value = {"column": "diagnosis", "text": ask(f"{upload}/values")["rows"][0]["text"], "concepts": []}
    times["Decide a value"] = decide_and_undo(f"{upload}/decisions", value)
    times["Write the workbook"] = harness.timed(lambda: work_on(connection, upload, "workbook"))
    return times, upload.removeprefix("/uploads/")


def on_the_page(page: "Page", url: str, upload: str) -> dict[str, float]:
    """Seconds from an address or a key until the page has drawn the result."""

    def drawn(selector: str = "body") -> None:
        ready = "(selector) => document.body.ariaBusy === 'false' && document.querySelector(selector)"
        page.wait_for_function(ready, arg=selector, timeout=600_000)

    def opening(place: str, selector: str) -> float:
        def visit() -> None:
            page.goto("about:blank")
            page.goto(f"{url}/#{place}")
            drawn(selector)

        return typical(visit)

    def pressing(*keys: str) -> float:
        def press() -> None:
            for key in keys:
                page.keyboard.press(key)
                drawn()

        return typical(press) / len(keys)

    return {
        "Page: open a document": opening("document=1", "#candidates li"),
        "Page: reject, or undo": pressing("r", "u"),
        "Page: next doubtful link": pressing("n"),
        "Page: explore all diseases": opening(f"view=explore&concept={BROAD_CONCEPT}", "#neighbourhood"),
        "Page: open a sheet's values": opening(f"view=sheet&upload={upload}&show=all", "#accept"),
        "Page: reject a value, or undo": pressing("r", "u"),
    }


def at_sizes(folder: Path, sizes: Sequence[tuple[int, int]]) -> Iterator[Sequence[object]]:
    """The graph grows from one size to the next."""
    from playwright.sync_api import sync_playwright

    columns, stored = [], 0
    with serving() as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for abstracts, rows in sizes:
            export, sheet = papers(stored, abstracts), workbook(folder / "cohort.xlsx", rows)
            with connect(url) as connection:
                times, upload = routes(connection, export, sheet)
            columns.append(times | on_the_page(page, url, upload))
            page.goto("about:blank")
            stored = abstracts
    return ([job, *(f"{1000 * column[job]:,.0f}" for column in columns)] for job in columns[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="how long the clients run together")
    parser.add_argument("--sizes", type=int, default=len(SIZES), help="how many of the three sizes to measure")
    arguments = parser.parse_args()
    sizes = SIZES[: arguments.sizes]
    with harness.scratch() as folder:
        for name in ("cdr-disease", "cdr-chemical"):
            harness.command("load", datasets.vocabulary(name))
        header = ("Job, in ms", *(f"{abstracts:,} stored; {rows:,} in the sheet" for abstracts, rows in sizes))
        harness.print_table(header, at_sizes(folder, sizes))
        header = ("Request", "Requests", "Median, ms", "95th percentile, ms", "Errors")
        harness.print_table(header, single_requests(arguments.seconds))


if __name__ == "__main__":
    main()
