"""The accuracy of `--method auto` on the development splits, at its default threshold, and on an unseen ontology.

python -m benchmarks.accuracy [--gilda PYTHON] [--no-ablation]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import training_splits
from benchmarks.harness import print_table
from benchmarks.linker_examples import index_in_memory, misspelt, open_index, pruned, read, thinned
from benchmarks.linker_probes import COMMON_OPPOSITES, HELD_OUT_OPPOSITES, UNREAD_OPPOSITES, flips, without_pairs
from benchmarks.weights import fit_ranker, fold_of
from reel_db.data import Document, Mention, RelatedEdge
from reel_db.evaluation import Gold, LinkScores, score_links
from reel_db.index.concepts import Index, Indexes
from reel_db.learning import corpus
from reel_db.learning.model import Model
from reel_db.linker import selection
from reel_db.linker.auto import Auto
from reel_db.linker.auto.training import fitting as auto
from reel_db.linker.auto.weights import ALL_PARTS, Part, Weights, default_usage, default_vectors, default_weights
from reel_db.linker.cells import Cells
from reel_db.linker.graph import LocalGraph
from reel_db.linker.pipeline import Linker

REPORTED = ("cdr-disease", "ncbi", "cdr-chemical", "craft", "bb2016")
# Each set's splits that are reported. Nothing is fitted on any split of CRAFT's cells and sequences.
DEVELOPMENT: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*REPORTED, "biored-disease", "biored-chemical", "nlm-chem", "gsc"), ("dev",)),
    **dict.fromkeys(("craft-cl", "craft-so"), ("train", "dev")),
}
FLIPPED = ("cdr-disease", "craft", "gsc", "craft-cl")  # the sets whose vocabularies' labels are flipped
# These have no public development split.
CROSS_VALIDATED, FOLDS = ("bb2019-habitat", "bb2019-phenotype"), 3
MISSPELT = 2_000  # names of each vocabulary
UNSEEN, UNSEEN_SHARE = "other/hp.obo.gz", 0.1
# The projection works in the space of meanings, and goes when that does.
ABLATIONS = {str(part.name).lower(): part for part in Part} | {"meaning": Part.MEANING | Part.PROJECTION}


def index_of(name: str) -> Index:
    return open_index(datasets.vocabulary(name))


def link(
    index: Index,
    documents: Sequence[Document],
    model: Model | None = None,
    weights: Weights | None = None,
    min_score: float | None = 0,
    related: Sequence[RelatedEdge] = (),
) -> list[Document]:
    indexes, setup = Indexes([index]), selection.Setup("auto", [index], [model] if model else [], [])
    linked = [replace(d, mentions=[replace(m, gold=None) for m in d.mentions], relations=[]) for d in documents]
    linker = Linker(indexes, LocalGraph(indexes, related), lambda *_: Auto(index, setup.allowed(index), model, weights))
    Cells(linker, {index: setup.allowed(index)}).link(linked, min_score)
    return linked


def score(index: Index, documents: Sequence[Document], linked: Sequence[Document]) -> LinkScores:
    return score_links(Gold(documents, [index]), linked)[0]


def figure(name: str, documents: Sequence[Document], linked: Sequence[Document]) -> float:
    """Wang's similarity for the Bacteria Biotope sets, and top-1 for the others."""
    scores = score(index_of(name), documents, linked)
    return round(scores.wang if name.startswith("bb") else scores.top1, 1)


def on_dev(name: str, model: Model | None = None, weights: Weights | None = None) -> float:
    documents = datasets.documents(name, "dev")
    return figure(name, documents, link(index_of(name), documents, model, weights))


def train(name: str, documents: list[Document], start: Weights | None = None) -> Model:
    index = index_of(name)
    model = corpus.base_model("auto", documents, index)
    auto.fit(model, documents, index, LocalGraph(Indexes([index])), start)
    return model


def headline() -> Iterator[tuple[object, ...]]:
    for name, splits in DEVELOPMENT.items():
        index, documents = index_of(name), datasets.documents(name, *splits)
        linked = link(index, documents)
        every, sure = score(index, documents, linked), score(index, documents, link(index, documents, min_score=None))
        trained = "" if name in datasets.HELD_OUT else on_dev(name, train(name, datasets.documents(name, "train")))
        yield name, figure(name, documents, linked), trained, round(sure.precision, 1), round(every.top1 - sure.top1, 1)


def opposites() -> Iterator[tuple[str, ...]]:
    """The flipped labels that link back. The third column is the second, with its pairs in no shipped table."""
    blind = default_weights()._replace(usage=without_pairs(default_weights().usage, HELD_OUT_OPPOSITES))
    listed = COMMON_OPPOSITES, HELD_OUT_OPPOSITES, HELD_OUT_OPPOSITES, UNREAD_OPPOSITES
    for index in map(index_of, FLIPPED):
        cells = []
        for pairs, weights in zip(listed, (None, None, blind, None), strict=True):
            documents = flips(index, pairs)
            linked = zip(documents, link(index, documents, weights=weights, min_score=None), strict=True)
            back = sum((each.id,) == d.mentions[0].gold for d, answer in linked for each in answer.mentions[0].links)
            cells.append(f"{back} of {len(documents):,}")
        yield index.info.name, *cells


def breadth() -> Iterator[tuple[str, int, str]]:
    """Of the right links into HPO at any score, how many have the `match` that they should."""
    for label, (ontology, documents), match in (
        ("Held-out synonyms", thinned(UNSEEN, UNSEEN_SHARE), "exact"),
        ("Removed leaves, linked to a parent", pruned(read(UNSEEN), MISSPELT), "broader"),
    ):
        linked = zip(documents, link(index_in_memory(ontology), documents), strict=True)
        right = [
            each for d, answer in linked for each in answer.mentions[0].links if each.id in (d.mentions[0].gold or ())
        ]
        yield label, len(right), f"{100 * np.mean([each.match == match for each in right]):.1f}"


def cross_validation() -> Iterator[tuple[str, float, float]]:
    """The default weights are fitted anew for each fold, without its documents in any set."""
    results: dict[str, tuple[list[Document], ...]] = {name: ([], [], []) for name in CROSS_VALIDATED}
    for fold in range(FOLDS):
        splits = {
            name: auto.split(whole, [fold_of(document, FOLDS) for document in whole], fold)
            for name, whole in training_splits().items()
        }
        weights = fit_ranker(default_vectors(), default_usage(), {name: rest for name, (_, rest) in splits.items()})
        for name, (documents, untrained, trained) in results.items():
            held_out, rest = splits[name]
            documents += held_out
            untrained += link(index_of(name), held_out, weights=weights)
            # Left to itself, the model would be tuned again from the shipped weights, which saw this fold.
            model = train(name, rest, weights)
            tuned = weights.with_tuned(model.arrays) if model.arrays else weights
            trained += link(index_of(name), held_out, model, tuned)
    for name, (documents, untrained, trained) in results.items():
        yield name, figure(name, documents, untrained), figure(name, documents, trained)


def unlinked() -> Iterator[tuple[str, str, str]]:
    for name, other in (("cdr-disease", "craft"), ("cdr-chemical", "cdr-disease")):
        linked = link(index_of(other), datasets.documents(name, "dev"), min_score=None)
        yield name, index_of(other).info.name, f"{100 * np.mean([not m.links for d in linked for m in d.mentions]):.1f}"


def typos() -> Iterator[tuple[object, ...]]:
    """Random names with one slip each. A name that several concepts share counts for one of them only."""
    for index in map(index_of, ("cdr-disease", "craft")):
        rows = np.array(random.Random(0).sample(range(len(index.names)), MISSPELT))
        names = zip(index.names.take(rows), index.ids.take(index.name_concept[rows]), strict=True)
        documents = misspelt([Document([Mention(name, gold=(identifier,))]) for name, identifier in names])
        every, sure = (score(index, documents, link(index, documents, min_score=least)) for least in (0, None))
        yield index.info.name, round(every.top1, 1), round(sure.top1, 1), round(sure.precision, 1)


def unseen(gilda: str | None) -> Iterator[tuple[str, str]]:
    ontology, documents = thinned(UNSEEN, UNSEEN_SHARE)
    index, mentions = index_in_memory(ontology), [document.mentions[0] for document in documents]
    texts = [mention.text for mention in mentions]
    answers = {
        "auto": [next((each.id for each in d.mentions[0].links), None) for d in link(index, documents)],
        "character 3-gram TF-IDF": _by_tfidf(index, texts),
    } | ({"Gilda": _by_gilda(gilda, index, texts)} if gilda else {})
    for tool, ids in answers.items():
        yield tool, f"{100 * np.mean([m.gold == (found,) for m, found in zip(mentions, ids, strict=True)]):.1f}"


def _by_tfidf(index: Index, texts: list[str]) -> list[str | None]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    names = vectorizer.fit_transform(index.names.all()).T.tocsr()
    return [index.ids[index.name_concept[(row @ names).toarray().argmax()]] for row in vectorizer.transform(texts)]


def _by_gilda(python: str, index: Index, texts: list[str]) -> list[str | None]:
    names: dict[str, list[str]] = {}
    for identifier, name in zip(index.ids.take(index.name_concept), index.names.all(), strict=True):
        names.setdefault(identifier, []).append(name)
    with tempfile.TemporaryDirectory() as folder:
        files = {Path(folder, "names.json"): names, Path(folder, "documents.json"): [["", texts]]}
        for path, content in files.items():
            path.write_text(json.dumps(content))
        command = [python, str(Path(__file__).with_name("peer.py")), "gilda", *map(str, files), folder, "1"]
        return list(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["links"][0])


def ablation() -> Iterator[tuple[object, ...]]:
    """The ranker is fitted anew without each part."""
    yield "nothing", *map(on_dev, REPORTED)
    for label, part in ABLATIONS.items():
        weights = fit_ranker(default_vectors(), default_usage(), training_splits(), ALL_PARTS & ~part)
        yield label, *(on_dev(name, weights=weights) for name in REPORTED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--gilda", nargs="?", const=sys.executable, metavar="PYTHON", help="an interpreter that has it")
    parser.add_argument("--no-ablation", action="store_true", help="skip the tables that refit the default weights")
    options = parser.parse_args()
    print_table(("Set", "Out of the box", "Trained", "Precision at the default threshold", "Top-1 lost"), headline())
    print_table(("Flips that link back", "Common", "Held out", "Held out, in no table", "Unread"), opposites())
    print_table(("HPO", "Right links", "With the right match"), breadth())
    print_table(("Mentions", "Against", "Left unlinked"), unlinked())
    print_table(("Misspelt names", "Top-1", "At the default threshold", "Its precision"), typos())
    print_table(("HPO's held-out synonyms", "Top-1"), unseen(options.gilda))
    if not options.no_ablation:
        print_table((f"Set, {FOLDS} folds of train", "Out of the box", "Trained"), cross_validation())
        print_table(("Without", *REPORTED), ablation())


if __name__ == "__main__":
    main()
