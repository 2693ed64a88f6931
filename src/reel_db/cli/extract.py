"""Commands that find relations in text, and learn to."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from reel_db.cli.options import InFormat, Linking, Method, Ontologies, OntologyFiles, connect, with_linking
from reel_db.cli.output import counted, print_table, say
from reel_db.cli.relations import say_stored
from reel_db.errors import InputError

if TYPE_CHECKING:
    from reel_db.relations.found import Found

Corpus = Annotated[list[Path], Argument(metavar="CORPUS...", help="Files or folders of documents with their text.")]


@with_linking
def extract(
    corpus: Corpus,
    linking: Linking,
    out: Annotated[
        Path | None, Option("--out", "-o", help="Write the relations here, as a table: CSV for .csv, else TSV.")
    ] = None,
    method: Method = None,
    gold: Annotated[bool, Option("--gold", help="Take the mentions' gold ids, and link nothing.")] = False,
    annotate: Annotated[bool, Option("--annotate", help="Find the mentions in the raw text first.")] = False,
    input_format: InFormat = None,
) -> None:
    """Link a corpus, list what each paper relates, and store the pairs for linking to use.

    The relations are CAUSES, TREATS and ASSOCIATED, from a chemical to a disease, or those of a --model from
    `relations train`. Without an ontology of each kind, they are pairs that share sentences: CO_OCCURS.
    """
    from reel_db.documents import read_documents
    from reel_db.evaluation.mistakes import write_table
    from reel_db.files import check_writable
    from reel_db.relations.found import rows

    options = linking.options(method=method)
    if gold and annotate:
        raise InputError("--gold reads the corpus's own mentions and --annotate finds others: give one of them.")
    if out:
        check_writable(out, [*corpus, *linking.files()])
    with linking.connect() as db:
        documents = read_documents(corpus, input_format, raw_text=annotate)
        extraction = db.extract_relations(documents, gold, annotate, **options)
    if out:
        write_table(rows(extraction.found), out)
    else:
        _print(extraction.found)
    say(f"Found {counted(len(extraction.found), 'relation')} in {counted(extraction.documents, 'document')}.")
    if extraction.stored:
        say_stored(extraction.stored)


def train(
    corpus: Corpus,
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    ontology: Ontologies = None,
    ontology_file: OntologyFiles = None,
    input_format: InFormat = None,
) -> None:
    """Learn, from gold ids and annotated relations, a model for `relations extract --model`."""
    from reel_db.documents import read_documents
    from reel_db.files import check_writable

    check_writable(out, [*corpus, *(ontology_file or ())])
    with connect(ontology_file) as db:
        model = db.train_relations(read_documents(corpus, input_format), out, ontology or ())
    say(
        f"Wrote {out}, from {counted(len(model.documents), 'document')}: cross-validated F1 {model.settings['f1']:.1f}."
    )


def _print(found: "list[Found]") -> None:
    from reel_db.documents import cells
    from reel_db.relations.found import rows

    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(cells.row(row, "\t") for row in rows(found))
    elif found:
        named = ((f.source_name or f.relation.source, f.target_name or f.relation.target, f) for f in found)
        shown = (
            (source, f.relation.type, target, f"{f.score:.2f}", f.relation.document) for source, target, f in named
        )
        print_table(("source", "type", "target", "score", "document"), shown)
