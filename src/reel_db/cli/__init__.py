"""The command line: a thin layer over `ReelDB`. Commands import what is heavy only when they run."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from reel_db import __version__
from reel_db.cli import (
    browse,
    corrections,
    curation,
    db,
    evaluate,
    explain,
    extract,
    linking,
    ontologies,
    questions,
    relations,
    serve,
    train,
)
from reel_db.cli.output import Messages, say
from reel_db.errors import ReelError

# Concepts and mentions are many and hold no cycles, so Python's default of 700 has it search them again and again.
ALLOCATIONS_PER_COLLECTION = 100_000

# Plain help, since formatting it with Rich would double the time that it takes.
app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(ontologies.load)
app.command("list")(ontologies.list_ontologies)
app.command()(ontologies.drop)
app.command("link")(linking.link)
app.command("annotate")(linking.annotate)
app.command()(questions.mentions)
app.command()(questions.related)
app.command()(questions.sentences)
app.command()(questions.search)
app.command()(curation.queue)
app.command()(curation.decide)
app.command()(explain.explain)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(linking.export)
app.command()(browse.browse)
app.command()(serve.serve)
relations.app.command()(extract.extract)
relations.app.command()(extract.train)
app.add_typer(relations.app, name="relations")
app.add_typer(corrections.app, name="corrections")
app.add_typer(db.app, name="db")


@app.callback(invoke_without_command=True)
def root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Link the chemicals, diseases and habitats named in text to ontology concepts, and keep them in Neo4j."""
    if version:
        print(f"reel-db {__version__}")
        raise typer.Exit


def _stop(number: int, _: object) -> None:
    """Unwind, so that a scheduler's stop tidies up as Ctrl-C does."""
    sys.unraisablehook = lambda _: None  # an object that was half made complains as it is freed
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def main() -> None:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)  # or Python would spend a tenth of a second collecting what exit frees anyway
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is in a script's background job
            signal.signal(number, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no Greek letters
    logger = logging.getLogger("reel_db")
    logger.handlers, logger.propagate = [Messages()], False
    logger.setLevel(logging.INFO)
    try:
        app(prog_name="reel-db")
    except ReelError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        where = os.fspath(error.filename) if error.filename else "a file"
        say(f"Error: Cannot use {where} ({error.strerror or error}): check the path, its permissions and free space.")
        sys.exit(1)
