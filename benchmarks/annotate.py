"""Annotating raw text: precision, recall and F1 with span and id both right, untrained and trained, and the speed."""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import reel_db
from benchmarks import datasets
from reel_db.evaluation.rates import rates
from reel_db.evaluation.spans import ALL
from reel_db.model import Document

SETS = ("cdr-disease", "cdr-chemical", "ncbi", "craft", "bb2016")
FOLDS = 5
# An everyday word is in this many of the training documents, where it is seldom a mention.
MIN_DOCUMENTS = 4

_HEADER = "Set", "Model", "Precision", "Recall", "F1", "F1, unscored gold as wrong", "Documents a second"
_PLAIN_WORD = re.compile(r"\b[a-z]{2,}\b")


def splits(name: str, cross_validate: bool) -> list[tuple[list[Document], list[Document]]]:
    train = datasets.documents(name, "train")
    if not cross_validate:
        return [(train, datasets.documents(name, "dev"))]
    return [([d for n, d in enumerate(train) if n % FOLDS != fold], train[fold::FOLDS]) for fold in range(FOLDS)]


def measure(name: str, trained: bool, cross_validate: bool) -> str:
    counts, seconds = Counter[str](), 0.0
    with reel_db.connect(ontology_file=datasets.vocabulary(name)) as db, TemporaryDirectory() as scratch:
        for n, (train, held_out) in enumerate(splits(name, cross_validate)):
            model = [Path(scratch, f"{n}.model")] if trained else []
            for path in model:
                db.train(train, path)
            list(db.annotate_all([Document(text=train[0].text)], model=model, jobs=1))  # loads what the run needs
            start = time.perf_counter()
            answers = list(db.annotate_all([Document(text=d.text) for d in held_out], model=model, jobs=1))
            seconds += time.perf_counter() - start
            scores = db.evaluate(held_out, annotate=True, model=model).spans["auto"][ALL]
            counts.update(right=scores.right, found=scores.found, gold=scores.gold, documents=len(held_out))
            counts.update(all_found=sum(len(d.mentions) for d in answers))
            counts.update(all_gold=sum(bool(m.gold) for d in held_out for m in d.mentions))
    right = counts["right"]
    scored = rates(right, counts["found"] - right, counts["gold"] - right)
    strict = rates(right, counts["all_found"] - right, counts["all_gold"] - right)
    figures = [f"{figure:.1f}" for figure in (*scored, strict.f1)] + [f"{counts['documents'] / seconds:,.0f}"]
    return f"| {' | '.join([name, 'trained' if trained else 'none', *figures])} |"


def everyday_words() -> Iterator[str]:
    """Words that BC5CDR's annotators left unmarked, and that are common and seldom marked in the training sets."""
    plain, marked, judged = Counter[str](), Counter[str](), set[str]()
    for name in ("cdr-disease", "ncbi", "craft"):
        for document in datasets.corpus(name, "train"):
            spans = {(mention.start, mention.end) for mention in document.mentions}
            words = list(_PLAIN_WORD.finditer(document.text))
            named = {word[0] for word in words if word.span() in spans}
            plain.update({word[0] for word in words} - named)
            marked.update(named)
        judged = judged or set(plain)
    return (word for word in sorted(judged) if plain[word] >= MIN_DOCUMENTS and plain[word] > marked[word])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET", help=f"among {', '.join(datasets.SETS)}")
    parser.add_argument("--cross-validate", action="store_true", help=f"{FOLDS} folds of train, in place of dev")
    parser.add_argument("--everyday", action="store_true", help="print the list that annotation/everyday.txt holds")
    arguments = parser.parse_args()
    if arguments.everyday:
        print(*everyday_words(), sep="\n")
        return
    print(f"| {' | '.join(_HEADER)} |\n{'|---' * len(_HEADER)}|")
    for name in arguments.sets:
        for trained in (False, True):
            print(measure(name, trained, arguments.cross_validate), flush=True)


if __name__ == "__main__":
    main()
