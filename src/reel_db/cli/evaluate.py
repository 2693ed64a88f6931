"""The command that scores methods on an annotated corpus."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reel_db.cli.options import Column, InFormat, Linking, with_linking
from reel_db.cli.output import counted, print_table, say
from reel_db.options import METHODS

_HEADINGS = {
    "top1": "top-1",
    "candidate_recall": "cand. recall",
    "wang": "Wang",
    "reel_precision": "REEL P",
    "reel_recall": "REEL R",
    "reel_f1": "REEL F1",
    "f1": "F1",
    "span_f1": "span F1",
}
_UNPRINTED = ("mentions", "surface_forms")  # the same for every method


@with_linking
def evaluate(
    corpus: Annotated[list[Path], Argument(metavar="CORPUS...", help="Documents whose mentions have gold ids.")],
    linking: Linking,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"One of {', '.join(METHODS)}; repeatable. Default: auto.")
    ] = None,
    annotate: Annotated[
        bool, Option("--annotate", help="Find the mentions in the raw text, and score spans and ids.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    errors: Annotated[
        Path | None, Option(metavar="FILE", help="Write each mistake here, as a table: CSV for .csv, else TSV.")
    ] = None,
    input_format: InFormat = None,
    column: Column = None,
) -> None:
    """Score linking methods against a corpus's gold ids. Nothing is stored."""
    from reel_db.documents import read_documents
    from reel_db.evaluation import write_mistakes
    from reel_db.files import check_writable

    methods = [name.strip() for names in method or () for name in names.split(",")]
    for name in methods:
        linking.options(method=name)
    if errors:
        check_writable(errors, [*corpus, *linking.files()])
    documents = list(read_documents(corpus, input_format, column))
    with linking.connect() as db:
        evaluation = db.evaluate(documents, methods, annotate, **linking.options())
    coverage = evaluation.coverage
    say(f"Scored {counted(coverage.scored, 'mention')} in {counted(coverage.documents, 'document')}.")
    if as_json:
        print(json.dumps(evaluation.to_json(), indent=2))
    else:
        rows = evaluation.rows()
        shown = [name for name in rows[0] if name not in _UNPRINTED]
        print_table([_HEADINGS.get(name, name) for name in shown], ([row[name] for name in shown] for row in rows))
    if errors:
        write_mistakes(evaluation.mistakes, errors)
        say(f"Wrote {counted(sum(map(len, evaluation.mistakes.values())), 'mistake')} to {errors}.")
