"""The command that learns a model from a corpus."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from reel_db.cli.options import Column, InFormat, Method, OntologyFiles, RelationFiles, connect
from reel_db.cli.output import counted, say
from reel_db.errors import InputError
from reel_db.linker.contes.options import ContesOptions


def _contes(description: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, metavar=metavar, help=description, rich_help_panel="CONTES")


def train(
    context: Context,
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
    train_on: Annotated[
        str | None, _contes("mentions, labels or both. Default: both, or labels with no corpus.", metavar="WHAT")
    ] = None,
    decay: Annotated[
        float | None, _contes("An ancestor's weight for each step up, 0 to 1. Default: cross-validated.", metavar="X")
    ] = None,
    regularisation: Annotated[
        float | None,
        _contes("The ridge penalty. Default: cross-validated.", "--regularisation", "--regularization", metavar="X"),
    ] = None,
    head_word: Annotated[bool, _contes("Put the head word's vector beside the mean of a term's words.")] = True,
    exact_names: Annotated[bool, _contes("Link a mention that is a concept's name to that concept.")] = True,
    encoder: Annotated[
        str | None, _contes("An ONNX encoder's hub name or folder. Default: all-MiniLM-L6-v2.", metavar="NAME")
    ] = None,
    word_vectors: Annotated[
        Path | None, _contes("Read word vectors from a word2vec, GloVe or fastText file.", metavar="FILE")
    ] = None,
    word_model: Annotated[
        str | None, _contes("Learn word vectors: cbow, skip-gram or fasttext.", metavar="NAME")
    ] = None,
    word_corpus: Annotated[
        list[Path] | None, _contes("More text for --word-model, plain or as documents; repeatable.", metavar="FILE")
    ] = None,
    word_dimensions: Annotated[int | None, _contes("Of --word-model's vectors. Default: 200.", metavar="N")] = None,
    concept_vectors: Annotated[str, _contes("ancestry or node2vec.", metavar="NAME")] = "ancestry",
    reduction: Annotated[str | None, _contes("Reduce ancestry vectors: pca, mds or tsne.", metavar="NAME")] = None,
    dimensions: Annotated[int | None, _contes("Of the reduction, or of Node2Vec's vectors.", metavar="N")] = None,
    walk_p: Annotated[float, _contes("Node2Vec's return parameter.", metavar="X")] = 1.0,
    walk_q: Annotated[float, _contes("Node2Vec's in-out parameter.", metavar="X")] = 1.0,
) -> None:
    """Learn a corpus's conventions, or curators' decisions, into a model file."""
    from reel_db.documents import read_documents
    from reel_db.files import check_writable

    given = {field.name: context.params[field.name] for field in fields(ContesOptions)}
    given["word_corpus"] = tuple(word_corpus or ())
    contes = ContesOptions(**given)
    if contes != ContesOptions() and method != "contes":
        raise InputError("Some of these options are CONTES's own: add --method contes, or leave them out.")
    inputs = (corpus, ontology_file, relations, word_corpus, [word_vectors] if word_vectors else None)
    check_writable(out, [path for paths in inputs for path in paths or ()])
    with connect(ontology_file, relations) as db:
        documents = read_documents(corpus, input_format, column) if corpus else ()
        model = db.train(documents, out, ontology, method, curated, contes)
    if model.method == "contes":
        from reel_db.linker.contes.training import summary

        source = summary(model)
    else:
        source = f"from {counted(sum(model.counts.values()), 'gold id')} in {counted(len(model.documents), 'document')}"
    say(f"Wrote {out}: {model.method} for {model.ontology}, {source}.")
