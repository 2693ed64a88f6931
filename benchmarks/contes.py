"""Redraw the CONTES paper's two figures on Bacteria Biotope 2016 dev, and compare word and concept vectors."""

import argparse
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import reel_db
from benchmarks import datasets, harness
from reel_db.errors import require
from reel_db.evaluation import Gold, score_links
from reel_db.linker.contes.options import WORD_MODELS, ContesOptions
from reel_db.linker.contes.training.validation import Setting

SET = "bb2016"
CHEBI = "chebi/chebi_2024.DERIVED.obo.gz"
DEFAULT = ContesOptions()
PAPER = ContesOptions(head_word=False, exact_names=False)
DECAYS = [step / 10 for step in range(11)]  # the paper's steps
REMOVED = (20, 40, 60, 80, 90, 95, 99)  # percent of the dimensions
TSNE_DIMENSIONS = (3, 2)  # all that it can reach at this size
PARTS = ("variants", "decay", "reduction")  # run by default; "scale" is run on request


class Score(NamedTuple):
    wang: float
    strict: float


Curves = Mapping[str, Mapping[float, float]]


class Bench:
    """Trains on the training split, scores on dev, and prints a table's row each time."""

    def __init__(self, folder: Path) -> None:
        self._db = reel_db.connect(ontology_file=datasets.vocabulary(SET))
        self.index = self._db.index(self._db.ontologies()[0].name)
        self._folder, self._runs = folder, 0

    def score(self, title: str, options: ContesOptions) -> Score:
        self._runs += 1
        path, dev = self._folder / f"{self._runs}.model", datasets.documents(SET, "dev")
        settings = self._db.train(datasets.documents(SET, "train"), path, method="contes", contes=options).settings
        scores, _ = score_links(Gold(dev, [self.index]), list(self._db.link_all(dev, model=path)))
        found = Score(scores.wang or 0.0, scores.exact)
        chosen = " | ".join("" if settings[key] is None else f"{settings[key]:g}" for key in Setting._fields)
        print(f"| {title} | {chosen} | {found.wang:.1f} | {found.strict:.1f} |", flush=True)
        return found


def variants(bench: Bench, word_corpus: Sequence[Path]) -> None:
    runs = {
        "defaults": DEFAULT,
        "labels alone": replace(DEFAULT, train_on="labels"),
        "mentions alone": replace(DEFAULT, train_on="mentions"),
        "no exact names": replace(DEFAULT, exact_names=False),
        "paper's method": PAPER,
        "paper's method, Node2Vec": replace(PAPER, concept_vectors="node2vec"),
    } | {f"paper's method, {name}": replace(PAPER, word_model=name, word_corpus=word_corpus) for name in WORD_MODELS}
    for title, options in runs.items():
        bench.score(title, options)


def decay(bench: Bench, out: Path) -> None:
    curves: dict[str, dict[float, float]] = {}
    for title, options in (("paper's method", PAPER), ("defaults", DEFAULT)):
        scores = {value: bench.score(title, replace(options, decay=value)) for value in DECAYS}
        curves[f"Wang, {title}"] = {value: score.wang for value, score in scores.items()}
        curves[f"Strict, {title}"] = {value: score.strict for value, score in scores.items()}
    styles = [f"C{n % 2}{'o-' if n >= 2 else 's--'}" for n in range(len(curves))]
    plot(curves, styles, "Decay (0 is one-hot, 1 is plain ancestry)", "Score", out / "contes-decay.svg")


def reduction(bench: Bench, out: Path) -> None:
    concepts, exact = len(bench.index), bench.score("paper's method", PAPER).wang
    sizes = [round(concepts * (1 - percent / 100)) for percent in REMOVED]
    curves: dict[str, dict[float, float]] = {}
    for title, tried in (("PCA", sizes), ("MDS", sizes), ("t-SNE", TSNE_DIMENSIONS)):
        curves[title] = {} if title == "t-SNE" else {0.0: exact}
        for size in tried:
            score = bench.score(f"{title}, {size} dimensions", replace(PAPER, reduction=title, dimensions=size))
            curves[title][100 * (1 - size / concepts)] = score.wang
    label = f"Dimensions removed, of {concepts:,} (%)"
    plot(curves, ["C0o-", "C1s--", "C2^"], label, "Wang score", out / "contes-reduction.svg")


def scale(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Whole commands, on a cache that starts empty."""
    chebi, corpora = datasets.data_folder() / "vocab" / CHEBI, datasets.data_folder() / "corpora"
    os.environ["REEL_DB_CACHE"] = str(folder / "cold")
    common, model = ("--method", "contes", "--ontology-file"), folder / "scale.model"
    (mentions := folder / "mentions.txt").write_text("diazepam\nchlorinated phenols\n")
    habitats = corpora / datasets.SETS[SET].splits["train"]
    commands = {
        "train on BB 2016 and OntoBiotope": ("train", habitats, "-o", model, *common, datasets.vocabulary(SET)),
        "train on ChEBI 2024's labels": ("train", "-o", model, *common, chebi),
        "link two mentions with that model": ("link", mentions, "--model", model, *common, chebi),
    }
    for title, arguments in commands.items():
        cost = harness.command(*arguments)
        yield title, f"{cost.seconds:.1f}", f"{cost.megabytes:,.0f}"


def plot(curves: Curves, styles: Sequence[str], x_label: str, y_label: str, path: Path) -> None:
    figure: Any = require("matplotlib.figure", "benchmarks").Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for (title, points), style in zip(curves.items(), styles, strict=True):
        axes.plot(list(points), list(points.values()), style, label=title, markersize=4)
    axes.set(xlabel=x_label, ylabel=y_label, title="CONTES on Bacteria Biotope 2016 dev")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2 if len(curves) % 2 == 0 else len(curves), frameon=False)
    # Text stays text and nothing is random or dated, so the file is small and changes only with its figures.
    with require("matplotlib", "benchmarks").rc_context({"svg.fonttype": "none", "svg.hashsalt": "contes"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.contes", description=__doc__)
    parser.add_argument("--only", choices=(*PARTS, "scale"), action="append", help="run only this part; repeatable")
    parser.add_argument("--out", type=Path, default=Path("docs/images"), help="the folder for the plots")
    parser.add_argument("--word-corpus", type=Path, action="append", default=[], help="more text for word vectors")
    arguments = parser.parse_args()
    parts = arguments.only or PARTS
    require("matplotlib", "benchmarks")
    arguments.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        os.environ["REEL_DB_CACHE"] = folder  # every set of learnt vectors leaves files in it
        bench = Bench(Path(folder))
        if set(parts) & set(PARTS):
            harness.print_table(("Model", "Decay", "Regularisation", "Wang", "Strict"), ())
        if "variants" in parts:
            variants(bench, arguments.word_corpus)
        if "decay" in parts:
            decay(bench, arguments.out)
        if "reduction" in parts:
            reduction(bench, arguments.out)
        if "scale" in parts:
            harness.print_table(("Command", "Seconds", "Peak MB"), scale(Path(folder)))


if __name__ == "__main__":
    main()
