"""Commands that ask the graph: `mentions`, `related` and `search`."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from reel_db.cli.options import Ontologies, OntologyFiles, connect
from reel_db.cli.output import counted, print_table, say

if TYPE_CHECKING:
    from reel_db.relations.answers import Answer

# The rows that a terminal shows unless --limit says otherwise, and the first that a pipe is sent.
PAGE = 20
# Each page of a pipe asks the question again, so the pages grow quickly.
GROWTH = 20

Concept = Annotated[str, Argument(metavar="CONCEPT", help="An id or a name. It stands for its descendants too.")]
Exact = Annotated[bool, Option("--exact", help="Leave the concept's descendants out.")]
Since = Annotated[int | None, Option(metavar="YEAR", help="Count only papers from this year on.")]
Until = Annotated[int | None, Option(metavar="YEAR", help="Count only papers up to and including this year.")]
Relation = Annotated[list[str] | None, Option(metavar="NAME", help="causes, treats or associated. Default: all.")]
Xref = Annotated[
    list[str] | None, Option(metavar="PREFIX", help="Add the cross-references with this prefix; repeatable.")
]
Limit = Annotated[
    int | None, Option(metavar="N", min=1, help=f"Give at most N rows. Default: {PAGE} on a terminal, else all.")
]
AnswerFile = Annotated[Path | None, Option("--out", "-o", help="Write the rows to a .csv, .tsv, .xlsx or .jsonl file.")]


def mentions(
    concept: Concept,
    ontology: Ontologies = None,
    exact: Exact = False,
    since: Since = None,
    until: Until = None,
    include: Annotated[
        list[str] | None,
        Option(metavar="STATUS", help="Also count negated, uncertain or family mentions, or all; repeatable."),
    ] = None,
    xref: Xref = None,
    limit: Limit = None,
    out: AnswerFile = None,
) -> None:
    """List the stored documents that mention a concept or a descendant, newest first."""
    _check(out)
    with connect() as db:
        ask = partial(db.mentions, concept, ontology or (), exact=exact, since=since, until=until)
        ask = partial(ask, include=include or (), xref=xref or ())
        _give(ask, ("id", "year", "names", *["status"] * bool(include), "sentence"), limit, out)


def related(
    concept: Concept,
    relation: Relation = None,
    ontology: Ontologies = None,
    exact: Exact = False,
    since: Since = None,
    until: Until = None,
    xref: Xref = None,
    limit: Limit = None,
    out: AnswerFile = None,
) -> None:
    """List the chemicals that papers relate to a disease, or the diseases to a chemical; most papers first."""
    _check(out)
    with connect() as db:
        ask = partial(db.related, concept, relation, ontology or (), exact=exact, since=since, until=until)
        _give(partial(ask, xref=xref or ()), ("id", "name", "relation", "papers", "score", "sentence"), limit, out)


def sentences(
    concept: Concept,
    partner: Annotated[str, Argument(metavar="PARTNER", help="The id or name in a row of `related`.")],
    relation: Relation = None,
    ontology: Ontologies = None,
    exact: Exact = False,
    since: Since = None,
    until: Until = None,
    rejected: Annotated[bool, Option("--rejected", help="List the evidence that was rejected instead.")] = False,
    limit: Limit = None,
    out: AnswerFile = None,
) -> None:
    """List every paper behind a row of `related`, with its sentence."""
    _check(out)
    with connect() as db:
        ask = partial(db.sentences, concept, partner, relation, ontology or (), exact=exact, since=since, until=until)
        shown = ("document", "year", "source_name", "relation", "target_name", "score", "sentence")
        _give(partial(ask, rejected=rejected), shown, limit, out)


def search(
    text: Annotated[str, Argument(metavar="TEXT", help="An id, a name, or the beginnings of its words.")],
    ontology: Ontologies = None,
    ontology_file: OntologyFiles = None,
    xref: Xref = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="Give at most N concepts.")] = 10,
    out: AnswerFile = None,
) -> None:
    """Find concepts by id or name, despite a typo; best first."""
    _check(out, ontology_file or ())
    with connect(ontology_file) as db:
        answer = db.search(text, ontology or (), limit, xref or ())
    _give(lambda **_: answer, ("id", "name", "ontology", "matched"), limit, out)


def _check(out: Path | None, inputs: Sequence[Path] = ()) -> None:
    from reel_db.files import check_writable
    from reel_db.relations.answers import check_format

    if out:
        check_format(out)
        check_writable(out, inputs)


def _give(ask: "Callable[..., Answer[Any]]", shown: Sequence[str], limit: int | None, out: Path | None) -> None:
    """Write the answer to the file, show it on a terminal, or send it down the pipe as JSON Lines."""
    answer = ask(limit=limit or (None if out else PAGE))
    if answer.note:
        say(answer.note)
    if out:
        answer.write(out)
        say(f"Wrote {counted(len(answer), 'row')} to {out}.")
    elif sys.stdout.isatty():
        _show(answer, shown)
    else:
        sent = _send(answer)
        while answer.more and not limit:
            sent += _send(answer := ask(limit=GROWTH * sent, offset=sent))


def _show(answer: "Answer[Any]", shown: Sequence[str]) -> None:
    if not answer:
        return
    header, rows = answer.table()
    columns = [header.index(name) for name in (*shown[:-1], *(f"xref_{p}" for p in answer.prefixes), shown[-1])]
    if answer.concept:
        say(f"{answer.concept.name} ({answer.concept.id} in {answer.concept.ontology})")
    print_table([header[n] for n in columns], ([_readable(row[n]) for n in columns] for row in rows))
    if answer.more:
        say(f"These are the first {len(answer):,} rows: give --limit for more, or -o FILE for all.")


def _readable(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return "" if cell is None else " ".join(str(cell).split()).replace("|", "; ")


def _send(answer: "Answer[Any]") -> int:
    sys.stdout.buffer.write(answer.json_lines())
    sys.stdout.buffer.flush()
    return len(answer)
