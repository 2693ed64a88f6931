"""What a person sees: messages on stderr, and tables in which users' text stays text."""

import logging
import sys
from collections.abc import Iterable, Sequence
from itertools import islice

import typer

from reel_db.data import Document
from reel_db.errors import ConflictError, ReelError

# Control characters, which a terminal would obey, and the marks that reorder a line.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SPELLED_OUT = {code: chr(code).encode("unicode_escape").decode() for code in _UNSAFE}
# A table must be whole before it is laid out, so a long run prints one for every so many documents.
_PAGE_DOCUMENTS = 200
_LINK_HEADINGS = ("document", "mention", "concept", "name", "score", "note", "xrefs")


def printable(text: str) -> str:
    return text.translate(_SPELLED_OUT)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def confirm(loss: str) -> None:
    """Ask before stored work is deleted. Where nobody can answer, refuse."""
    if not sys.stdin.isatty():
        raise ConflictError(f"{loss}: give --yes to go ahead.")
    typer.confirm(printable(f"{loss}. Go ahead?"), abort=True, err=True)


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
        rows = list(_link_rows(page))
        # The last two columns are shown only where they say something.
        shown = [n for n in range(len(_LINK_HEADINGS)) if n < 5 or any(row[n] for row in rows)]
        print_table([_LINK_HEADINGS[n] for n in shown], ([row[n] for n in shown] for row in rows))
        if found := [
            (d.id or "", e.source.name, e.type, e.target.name, f"{e.score:.2f}") for d in page for e in d.evidence or ()
        ]:
            print()
            print_table(("document", "chemical", "relation", "disease", "score"), found)


def _link_rows(documents: list[Document]) -> Iterable[tuple[str, ...]]:
    for document in documents:
        for mention in document.mentions:
            lead = (document.id or "", mention.text)
            for link in mention.links:
                score = "curated" if mention.curated else f"{link.score:.3f}"
                # With `about`, the status is that of the other concepts.
                notes = ("" if mention.about else mention.status, "broader" if link.match == "broader" else "")
                yield *lead, link.id, link.name, score, ", ".join(filter(None, notes)), " ".join(link.xrefs)
            for link in mention.about:
                yield *lead, "-", "", "", f"{mention.status}: {link.name} ({link.id})", ""
            if not mention.links and not mention.about:
                yield *lead, "-", "", "rejected" if mention.curated else "", mention.status or "", ""
            for candidate in mention.candidates or ():
                if candidate.id not in [link.id for link in mention.links]:
                    yield "", "  or", candidate.id, candidate.name, f"{candidate.score:.3f}", "", ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
