"""Commands that keep the answers edited in a linked table."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reel_db.cli.options import Ontologies, Out, OutFormat, connect
from reel_db.cli.output import counted, print_table, say
from reel_db.files import STDIN

app = typer.Typer(no_args_is_help=True, help="Keep your answer for a text, in every table and list of mentions.")


@app.command()
def load(
    file: Annotated[
        Path, Argument(help="A linked sheet with edited link_id cells, or a table of mention and link_id.")
    ],
    column: Annotated[str | None, Option(metavar="NAME", help="The column of texts, where it is not clear.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="Read only this sheet. Default: all.")] = None,
    ontology: Ontologies = None,
    replace: Annotated[
        bool, Option("--replace", help="Also overwrite corrections made since the sheet was linked.")
    ] = False,
) -> None:
    """Store the link_id cells that were edited, by id or by name. A cleared cell means no link."""
    with connect() as db:
        report = db.load_corrections(file, column, sheet, ontology or (), replace)
    for problem in report.problems:
        say(f"Error: {file}: {problem}")
    for note in report.notes:
        say(note)
    if not (report.added or report.changed or report.unchanged or report.problems):
        say("No link_id cell differs from link_auto, so there is nothing to store.")
        return
    parts = [f"{report.changed:,} replacing an earlier one"] if report.changed else []
    parts += [f"{report.unchanged:,} more stored already"] if report.unchanged else []
    details = f" ({', '.join(parts)})" if parts else ""
    say(f"Stored {counted(report.added + report.changed, 'correction')}{details}.")
    if report.problems:
        say("The rows named above were not stored: mend them, and load the file again.")
        raise typer.Exit(1)


@app.command("list")
def list_corrections(ontology: Ontologies = None, out: Out = None, format: OutFormat = None) -> None:
    """Show the corrections, or write them as a table or as SSSOM."""
    from reel_db.sheets.corrections import COLUMNS

    with connect() as db:
        if out or format:
            db.save_corrections(out or STDIN, ontology or (), format)
            return
        rows = [correction.row() for correction in db.corrections(ontology or ())]
    if not rows:
        say("No correction is stored: `reel-db corrections load FILE` stores those of an edited sheet.")
    elif sys.stdout.isatty():
        shown = (
            (text, ids or "no link", names, where or "all", when[:10]) for text, ids, names, where, _, when, _ in rows
        )
        print_table(("mention", "concept", "name", "ontology", "decided"), shown)
    else:
        for row in rows:
            print(json.dumps(dict(zip(COLUMNS, row, strict=True))))


@app.command()
def remove(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="The corrected text, in any case or spacing.")],
    ontology: Ontologies = None,
) -> None:
    """Remove a text's correction, so that it is linked automatically again."""
    with connect() as db:
        removed = db.remove_corrections(texts, ontology or ())
    say(f"Removed {counted(len(removed), 'correction')}.")
