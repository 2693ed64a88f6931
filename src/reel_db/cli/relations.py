"""Commands that store relations between concepts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from reel_db.cli.options import Ontologies, connect
from reel_db.cli.output import counted, print_table, say
from reel_db.errors import InputError

if TYPE_CHECKING:
    from reel_db.index.related import RelationReport

app = Typer(no_args_is_help=True, help="Extract, store and remove relations between concepts.")


@app.command()
def load(
    file: Annotated[
        Path | None, Argument(help="A table of id pairs, REEL's JSON, BO-LSTM's TSV, or documents.")
    ] = None,
    ontology: Ontologies = None,
    entities: Annotated[
        Path | None, Option(metavar="FILE", help="For BO-LSTM's TSV: a table from its entity ids to concepts.")
    ] = None,
    stored: Annotated[
        bool, Option("--stored", help="In place of a file, take what `annotate` has found in the stored papers.")
    ] = False,
) -> None:
    """Store a file's relations as RELATED_TO edges, in place of what that file gave before."""
    if stored == bool(file):
        raise InputError("Give either a file of relations, or --stored for those of the annotated papers.")
    with connect() as db:
        say_stored(db.load_relations(file, ontology or (), entities) if file else db.load_evidence(ontology or ()))


@app.command("list")
def list_sets() -> None:
    """List the stored sets of relations."""
    with connect() as db:
        sets = db.relation_sets()
    if sets:
        rows = ((pairs.source, f"{len(pairs.relations):,}", ", ".join(pairs.ontologies) or "all") for pairs in sets)
        print_table(("name", "pairs", "ontologies"), rows)
    else:
        say("No set of relations is stored: add one with `reel-db relations load` or `extract`.")


@app.command()
def remove(name: Annotated[str, Argument(help="The name that `relations list` shows, or the set's file.")]) -> None:
    """Delete a set of relations, and the edges that it gave. The papers' own evidence stays."""
    with connect() as db:
        removed = db.remove_relations(name)
    say(f"Removed {removed.source}, with its {counted(len(removed.relations), 'pair')}.")


@app.command()
def reject(
    document: Annotated[str, Argument(help="The paper's id.")],
    chemical: Annotated[str, Argument(help="An id or a name.")],
    relation: Annotated[str, Argument(help="causes, treats or associated.")],
    disease: Annotated[str, Argument(help="An id or a name, as `sentences` lists it.")],
    undo: Annotated[bool, Option("--undo", help="Take the rejection back.")] = False,
) -> None:
    """Stop one paper from counting for one relation. Annotating it again does not bring it back."""
    with connect() as db:
        (db.restore_evidence if undo else db.reject_evidence)(document, chemical, relation, disease)
    say("Took the rejection back." if undo else f"Document {document} no longer counts for that relation.")


def say_stored(report: "RelationReport") -> None:
    say(
        f"Stored {counted(report.pairs, 'pair')}: {counted(report.direct, 'direct edge')}, and {report.shared:,} "
        f"between concepts that share a partner. {counted(report.untouched, 'pair')} touched no loaded concept."
    )
