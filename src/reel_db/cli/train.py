"""The command that learns a model from a corpus."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reel_db.cli.options import Column, InFormat, Method, OntologyFiles, RelationFiles, connect
from reel_db.cli.output import counted, say


def train(
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    corpus: Annotated[
        list[Path] | None, Argument(metavar="[CORPUS]...", help="Documents whose mentions have gold ids.")
    ] = None,
    ontology: Annotated[str | None, Option(metavar="NAME", help="The ontology that the model serves.")] = None,
    method: Method = None,
    curated: Annotated[
        bool | None,
        Option("--curated/--no-curated", help="Learn from the stored curators' decisions. Default: with no corpus."),
    ] = None,
    ontology_file: OntologyFiles = None,
    relations: RelationFiles = None,
    input_format: InFormat = None,
    column: Column = None,
) -> None:
    """Learn a corpus's conventions, or curators' decisions, into a model file."""
    from reel_db.documents import read_documents

    with connect(ontology_file, relations) as db:
        documents = read_documents(corpus, input_format, column) if corpus else ()
        model = db.train(documents, out, ontology, method, curated)
    say(
        f"Wrote {out}: {model.method} for {model.ontology}, from {counted(sum(model.counts.values()), 'gold id')} "
        f"in {counted(len(model.documents), 'document')}."
    )
