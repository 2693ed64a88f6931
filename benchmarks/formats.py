"""Milliseconds of CPU for each document that each format reads and writes: one, a usual number, and ten times that.

    python -m benchmarks.formats [--documents 1000]

The documents are BC5CDR's dev abstracts, repeated under new ids, with their gold ids as links. The last rows are one
document that holds the text and mentions of many, since a cost may grow with a document's size and not their number.
"""

import argparse
import csv
import gzip
import io
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from textwrap import fill
from xml.sax.saxutils import escape

from benchmarks import datasets, harness, pubmed_files
from reel_db.data import Document, Link
from reel_db.documents import read_documents, registry, write_documents

LONG_DOCUMENT = 200  # abstracts, which hold as much as a long article


def abstracts(count: int) -> list[Document]:
    documents = []
    for number, source in enumerate(islice(cycle(datasets.corpus("cdr-disease", "dev")), count), 1):
        mentions = [
            replace(mention, links=[Link(gold, mention.text, "medic", 0.9) for gold in mention.gold or ()])
            for mention in source.mentions
        ]
        documents.append(Document(mentions, str(number), source.text))
    return documents


def joined(documents: list[Document]) -> list[Document]:
    whole, start = Document(id="1", text=" ".join(document.text for document in documents)), 0
    for document in documents:
        whole.mentions += [
            replace(mention, start=start + (mention.start or 0), end=start + (mention.end or 0))
            for mention in document.mentions
        ]
        start += len(document.text) + 1
    return [whole]


def _row(*cells: str) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue()


def _wrapped(text: str, indent: int) -> str:
    return fill(text, 82, subsequent_indent=" " * indent, break_on_hyphens=False)


# By file name: what opens the file, a record made from an id, a title and an abstract, and what closes the file.
EXPORTS: dict[str, tuple[str, Callable[[str, str, str], str], str]] = {
    "medline.txt": (
        "",
        lambda n, t, a: f"PMID- {n}\nDP  - 2020\nTI  - {t}\nAB  - {_wrapped(a, 6)}\n" + "AU  - Roe J\n" * 50,
        "",
    ),
    "pubmed-abstracts.txt": (
        "",
        lambda n, t, a: (
            f"{n}. Gut. 2020;1:2.\n\n{t}\n\nRoe J.\n\nAuthor information:\n\n{_wrapped(a, 0)}\n\nPMID: {n}\n\n\n"
        ),
        "",
    ),
    "ris.ris": (
        "",
        lambda n, t, a: f"TY  - JOUR\nTI  - {t}\nAB  - {a}\nDO  - 10.5555/{n}\n" + "KW  - gut\n" * 30 + "ER  -\n",
        "",
    ),
    "endnote.enw": (
        "",
        lambda n, t, a: f"%0 Journal Article\n%T {t}\n%X {a}\n%R 10.5555/{n}\n" + "%A Roe, J\n" * 30,
        "",
    ),
    "wos.ciw": (
        "",
        lambda n, t, a: f"PT J\nTI {t}\nAB {_wrapped(a, 3)}\nPM {n}\nAU Roe\n" + "   Roe\n" * 30 + "ER\n",
        "",
    ),
    "papers.csv": (_row("PMID", "Title", "Abstract"), _row, ""),
    "endnote-xml.xml": (
        "<xml><records>",
        lambda n, t, a: f"<record><titles><title>{escape(t)}</title></titles><abstract>{escape(a)}</abstract></record>",
        "</records></xml>",
    ),
    "jats.xml": (
        "<pmc-articleset>",
        lambda n, t, a: (
            f"<article><front><article-meta><article-id pub-id-type='pmc'>{n}</article-id><title-group>"
            f"<article-title>{escape(t)}</article-title></title-group></article-meta></front>"
            f"<body><sec><p>{escape(a).replace('. ', '.</p><p>')}</p></sec></body></article>"
        ),
        "</pmc-articleset>",
    ),
}


def cpu(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def read(path: Path, expected: int | None = None) -> None:
    """A paper's format is recognised, and its papers are counted."""
    [(count, _)] = deque(enumerate(read_documents([path], raw_text=bool(expected)), 1), 1)
    assert count == (expected or count), f"{path.name} gave {count} papers"


def costs(documents: list[Document], formats: list[str]) -> dict[str, float]:
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in formats:
            path = Path(folder, f"{name}.xlsx" if name == "xlsx" else name)
            found[f"write {name}"] = cpu(write_documents, documents, path, name)
            if registry.REGISTRY[name].reader:
                found[f"read {name}"] = cpu(read, path)
        for name, (opening, record, closing) in EXPORTS.items():
            records = (record(d.id or "", *d.text.partition(". ")[::2]) for d in documents)
            Path(folder, name).write_text("".join([opening, *records, closing]), "utf-8")
            found[f"read {name.partition('.')[0]}"] = cpu(read, Path(folder, name), len(documents))
    return found


def rows(sizes: list[int], make: Callable[[int], list[Document]]) -> Iterator[list[str]]:
    formats = [name for name, entry in registry.REGISTRY.items() if entry.writer]
    costs(make(1), formats)  # imports the modules
    measured = [costs(make(size), formats) for size in sizes]
    for name in measured[0]:
        yield [name, *(f"{found[name] / size:.3f}" for found, size in zip(measured, sizes, strict=True))]


def pubmed_row(sizes: list[int]) -> list[str]:
    cells = ["read pubmed-xml, gzipped"]
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            paths = pubmed_files.write(Path(folder), size)
            read(paths[0], min(size, pubmed_files.FILE_RECORDS))
            cells.append(f"{cpu(deque, read_documents(paths, raw_text=True), 0) / size:.3f}")
            with gzip.open(paths[0]) as file:
                kilobytes = len(file.read()) / min(size, pubmed_files.FILE_RECORDS) / 1000
    return [f"{cells[0]} ({kilobytes:.1f} kB a record)", *cells[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=1000, help="the usual number")
    sizes = [1, usual := parser.parse_args().documents, 10 * usual]
    harness.print_table(["ms a document", *map("{:,}".format, sizes)], [*rows(sizes, abstracts), pubmed_row(sizes)])
    sizes = [LONG_DOCUMENT, 10 * LONG_DOCUMENT]
    headings = ["ms an abstract, in one document", *map("{:,}".format, sizes)]
    harness.print_table(headings, rows(sizes, lambda size: joined(abstracts(size))))


if __name__ == "__main__":
    main()
