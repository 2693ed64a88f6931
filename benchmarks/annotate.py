"""Annotating raw text: precision, recall and F1 on each development split, with span and id both right."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import reel_db
from benchmarks import datasets
from benchmarks.harness import print_table
from reel_db.evaluation.spans import ALL, SpanScores

FINDERS = ("dictionary", "shipped", "trained")


def measure(name: str, finder: str) -> SpanScores:
    """`finder` is one of `FINDERS`. The last has a model, trained on the set's training split."""
    with reel_db.connect(ontology_file=datasets.vocabulary(name)) as db, TemporaryDirectory() as scratch:
        model = [Path(scratch, "model")] if finder == "trained" else []
        for path in model:
            db.train(datasets.documents(name, "train"), path)
        chosen = "dictionary" if finder == "dictionary" else "trained"
        scores = db.evaluate(datasets.documents(name, "dev"), annotate=True, model=model, finder=chosen)
        return scores.spans["auto"][ALL]


def _row(name: str) -> list[str]:
    trainable = "train" in datasets.SETS[name].splits
    dictionary, shipped, *trained = (measure(name, finder) for finder in FINDERS[: 2 + trainable])
    figures = [dictionary.f1, shipped.precision, shipped.recall, shipped.f1, *(scores.f1 for scores in trained)]
    return [name, *(f"{figure:.1f}" for figure in figures), *[""] * (not trainable)]


def main() -> None:
    scored = [name for name, dataset in datasets.SETS.items() if "dev" in dataset.splits]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=scored, metavar="SET", help=f"among {', '.join(scored)}")
    header = "Set", "Dictionary F1", "Precision", "Recall", "F1", "F1 after `train`"
    print_table(header, map(_row, parser.parse_args().sets))


if __name__ == "__main__":
    main()
