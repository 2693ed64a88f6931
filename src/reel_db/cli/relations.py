"""Commands that store relations between concepts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from reel_db.cli.options import Ontologies, connect
from reel_db.cli.output import counted, say

if TYPE_CHECKING:
    from reel_db.index.related import RelationReport

app = Typer(no_args_is_help=True, help="Store relations between concepts, which linking then uses.")


@app.command()
def load(
    file: Annotated[Path, Argument(help="A table of id pairs, REEL's JSON, BO-LSTM's TSV, or documents.")],
    ontology: Ontologies = None,
    entities: Annotated[
        Path | None, Option(metavar="FILE", help="For BO-LSTM's TSV: a table from its entity ids to concepts.")
    ] = None,
) -> None:
    """Store a file's relations as RELATED_TO edges, in place of what that file gave before."""
    with connect() as db:
        say_stored(db.load_relations(file, ontology or (), entities))


def say_stored(report: "RelationReport") -> None:
    say(
        f"Stored {counted(report.pairs, 'pair')}: {counted(report.direct, 'direct edge')}, and {report.shared:,} "
        f"between concepts that share a partner. {counted(report.untouched, 'pair')} touched no loaded concept."
    )
