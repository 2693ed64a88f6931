"""What a person sees: messages on stderr, and tables in which users' text stays text."""

import logging
import sys
from collections.abc import Iterable, Sequence
from itertools import islice

import typer

from reel_db.data import Document
from reel_db.errors import ReelError

# Control characters, which a terminal would obey, and the marks that reorder a line.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SPELLED_OUT = {code: chr(code).encode("unicode_escape").decode() for code in _UNSAFE}
# A table must be whole before it is laid out, so a long run prints one for every so many documents.
_PAGE_DOCUMENTS = 200


def printable(text: str) -> str:
    return text.translate(_SPELLED_OUT)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class Failures:
    """Reports each document that fails, so that the rest go on and the exit status still tells."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: ReelError) -> None:
        self.count += 1
        say(f"Error: {error}")

    def __enter__(self) -> "Failures":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self.count and kind is None:
            raise typer.Exit(1)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns on a terminal, where they wrap to fit; in a pipe no cell is ever broken."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)


def print_links(documents: Iterable[Document]) -> None:
    remaining = iter(documents)
    while page := list(islice(remaining, _PAGE_DOCUMENTS)):
        print_table(("document", "mention", "concept", "name", "score"), _link_rows(page))


def _link_rows(documents: list[Document]) -> Iterable[tuple[str, ...]]:
    for document in documents:
        for mention in document.mentions:
            lead = (document.id or "", mention.text)
            for link in mention.links:
                yield *lead, link.id, link.name, "curated" if mention.curated else f"{link.score:.3f}"
            if not mention.links:
                yield *lead, "-", "", "rejected" if mention.curated else ""
            for candidate in mention.candidates or ():
                if candidate not in mention.links:
                    yield "", "  or", candidate.id, candidate.name, f"{candidate.score:.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
