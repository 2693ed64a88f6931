"""Commands that give documents their links, or give stored ones back."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reel_db.cli.options import Column, InFormat, Linking, Method, Out, OutFormat, connect, with_linking
from reel_db.cli.output import Failures, print_links
from reel_db.data import Document
from reel_db.files import check_writable
from reel_db.progress import progress

Inputs = Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders of documents; - is stdin.")]
Candidates = Annotated[int, Option(metavar="N", help="Also list each mention's N best candidates.")]


def _linking_command(raw_text: bool, summary: str) -> Callable[..., None]:
    @with_linking
    def command(
        files: Inputs,
        linking: Linking,
        out: Out = None,
        format: OutFormat = None,
        method: Method = None,
        candidates: Candidates = 0,
        input_format: InFormat = None,
        column: Column = None,
    ) -> None:
        from reel_db.documents import read_documents

        options = linking.options(method=method, candidates=candidates)
        if out and out.is_file():
            check_writable(out, linking.files())
        # A bar would tear the results on a terminal, where they show the progress themselves.
        bar = nullcontext(None) if out is None and sys.stdout.isatty() else progress("Linking", 1)
        with Failures() as failed, linking.connect() as db, bar as advance:
            on_error = None if _overwrites(out, files) else failed
            documents = read_documents(files, input_format, column, on_error, raw_text, advance)
            _emit((db.annotate_all if raw_text else db.link_all)(documents, failed, **options), out, format)

    command.__doc__ = summary
    return command


link = _linking_command(False, "Link documents' mentions to concepts, print and store them.")
annotate = _linking_command(True, "Find the mentions in raw text, then link them.")


def export(
    ids: Annotated[list[str] | None, Argument(metavar="[DOCUMENT-ID]...", help="Default: every document.")] = None,
    out: Out = None,
    format: OutFormat = None,
    curated: Annotated[bool, Option("--curated", help="Only documents that hold a curator's decision.")] = False,
) -> None:
    """Write out stored documents with their links."""
    with connect() as db:
        _emit(db.documents(ids or (), curated), out, format)


def _overwrites(out: Path | None, files: list[Path]) -> bool:
    """Whether the output replaces an input. A bad document must then stop the run, since skipping it would lose it."""
    if out is None or not out.exists():
        return False
    target = out.resolve()
    return any(target.is_relative_to(file) or file.is_relative_to(target) for file in map(Path.resolve, files))


def _emit(documents: Iterable[Document], out: Path | None, format: str | None) -> None:
    from reel_db.documents import write_documents

    if out is None and format is None and sys.stdout.isatty():
        print_links(documents)
    else:
        write_documents(documents, out, format or (None if out else "jsonl"))
