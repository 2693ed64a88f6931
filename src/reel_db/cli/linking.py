"""Commands that give documents their links, or give stored ones back."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from reel_db.cli.options import InFormat, Linking, Out, OutFormat, connect, with_linking
from reel_db.cli.output import Failures, confirm, counted, print_links, say
from reel_db.data import Document
from reel_db.errors import DecisionsAtStakeError, InputError, ReelError
from reel_db.files import check_writable
from reel_db.progress import progress

if TYPE_CHECKING:
    from reel_db.api import ReelDB

Inputs = Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders of documents; - is stdin.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME[=ONTOLOGY,...]", help="A table's column to link, and its ontologies. Repeatable."),
]
SheetName = Annotated[
    str | None, Option(metavar="NAME", help="A workbook's sheet. Default: the first with the columns.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Let --replace delete curators' decisions without asking.")]


class _Problems:
    """Reports the documents that fail, and holds back those whose replacement would delete decisions."""

    def __init__(self, failed: Failures, stop_on_input: bool) -> None:
        self._failed, self.stop_on_input = failed, stop_on_input
        self._at_stake: list[DecisionsAtStakeError] = []

    def __call__(self, error: ReelError) -> None:
        if isinstance(error, DecisionsAtStakeError):
            self._at_stake.append(error)
        elif isinstance(error, InputError) and self.stop_on_input:
            raise error
        else:
            self._failed(error)

    def ask(self) -> None:
        """Ask once for the whole run, and replace the documents that were held back."""
        if not self._at_stake:
            return
        decisions = counted(sum(error.decisions for error in self._at_stake), "decision")
        confirm(f"Replacing {counted(len(self._at_stake), 'stored document')} deletes {decisions} of curators")
        for error in self._at_stake:
            error.confirm()
        say(f"Deleted {decisions}.")


def _linking_command(raw_text: bool, summary: str) -> Callable[..., None]:
    def command(
        files: Inputs,
        linking: Linking,
        out: Out = None,
        format: OutFormat = None,
        input_format: InFormat = None,
        column: Columns = None,
        sheet: SheetName = None,
        yes: Yes = False,
    ) -> None:
        from reel_db.documents import read_documents
        from reel_db.documents.tables.rows import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, is_workbook

        options = linking.options(discard_decisions=yes or None)
        if out and out.is_file():
            check_writable(out, linking.files())
        one_table = len(files) == 1 and files[0].suffix.lower() in {*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES} - {".txt"}
        for_review = one_table and is_workbook(out, format) and not (raw_text or input_format)
        if is_workbook(out, None) and _overwrites(out, files) and not for_review:
            raise InputError(f"This output would take the place of all that {out} holds: write to another file.")
        # A bar would tear the results on a terminal, where they show the progress themselves.
        bar = nullcontext(None) if out is None and sys.stdout.isatty() else progress("Linking", 1)
        with Failures() as failed, linking.connect() as db:
            problems = _Problems(failed, stop_on_input=_overwrites(out, files))
            with bar as advance:
                if out and for_review:
                    _link_workbook(db, files[0], out, column, sheet, advance, problems, options)
                else:
                    unreadable = None if problems.stop_on_input else problems
                    documents = read_documents(files, input_format, column, unreadable, raw_text, advance, sheet=sheet)
                    _emit((db.annotate_all if raw_text else db.link_all)(documents, problems, **options), out, format)
            problems.ask()

    command.__doc__ = summary
    return with_linking(command, raw_text)


link = _linking_command(False, "Link documents' mentions to concepts, print and store them.")
annotate = _linking_command(True, "Find the mentions in raw text, then link them.")


def _link_workbook(
    db: "ReelDB",
    table: Path,
    out: Path,
    columns: list[str] | None,
    sheet: str | None,
    advance: Callable[[float], None] | None,
    on_error: _Problems,
    options: dict[str, Any],
) -> None:
    from reel_db.documents.tables.rows import check_suffix

    check_writable(out)
    check_suffix(out, table.suffix)
    linked = db.link_sheet(table, columns, sheet, advance, on_error, **options)
    linked.save(out, "xlsx")
    values = linked.values()
    doubtful = [value for value in values if value.doubtful]
    say(
        f"Wrote {out}: {counted(sum(value.count for value in values), 'cell')} with "
        f"{counted(len(values), 'distinct value')}, of which {sum(value.curated for value in values):,} corrected "
        f"and {len(doubtful):,} doubtful."
    )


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
