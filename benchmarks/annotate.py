"""Annotating raw text: precision, recall and F1 with span and id both right, untrained and trained, and the speed."""

import argparse
import re
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import reel_db
from benchmarks import datasets
from reel_db.data import Document
from reel_db.evaluation.rates import Rates, rates
from reel_db.evaluation.spans import ALL

SETS = ("cdr-disease", "cdr-chemical", "ncbi", "craft", "bb2016")
FOLDS = 5
# An everyday word is in this many of the training documents, where it is seldom a mention.
MIN_DOCUMENTS = 4

_HEADER = "Set", "Model", "Precision", "Recall", "F1", "Strict F1", "Documents a second"
_PLAIN_WORD = re.compile(r"\b[a-z]{2,}\b")


class Result(NamedTuple):
    scored: Rates  # as `evaluate --annotate` counts
    strict: Rates  # with every gold id to be found, in the vocabulary or not, and every find to be right
    speed: float


def splits(name: str, cross_validate: bool) -> list[tuple[list[Document], list[Document]]]:
    train = datasets.documents(name, "train")
    if not cross_validate:
        return [(train, datasets.documents(name, "dev"))]
    return [([d for n, d in enumerate(train) if n % FOLDS != fold], train[fold::FOLDS]) for fold in range(FOLDS)]


def measure(name: str, trained: bool, cross_validate: bool) -> Result:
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
    return Result(scored, strict, counts["documents"] / seconds)


def everyday_words() -> list[str]:
    """Words that are common in the training sets, and that BC5CDR seldom marks as a chemical or a disease."""
    counts = {name: _word_counts(datasets.corpus(name, "train")) for name in ("cdr-disease", "ncbi", "craft")}
    common, marked = (sum(side, Counter[str]()) for side in zip(*counts.values(), strict=True))
    plain, named = counts["cdr-disease"]
    return [w for w in sorted(plain) if plain[w] > named[w] and common[w] >= max(MIN_DOCUMENTS, marked[w] + 1)]


def _word_counts(documents: list[Document]) -> tuple[Counter[str], Counter[str]]:
    """For each word in lower case: the documents in which it is outside the mentions, and those in which it is one."""
    plain, marked = Counter[str](), Counter[str]()
    for document in documents:
        spans = {(mention.start, mention.end) for mention in document.mentions}
        words = list(_PLAIN_WORD.finditer(document.text))
        named = {word[0] for word in words if word.span() in spans}
        inside = {place for start, end in spans for place in range(start or 0, end or 0)}
        plain.update({word[0] for word in words if word.start() not in inside} - named)
        marked.update(named)
    return plain, marked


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
            scored, strict, speed = measure(name, trained, arguments.cross_validate)
            figures = " | ".join(f"{figure:.1f}" for figure in (*scored, strict.f1))
            print(f"| {name} | {'trained' if trained else 'none'} | {figures} | {speed:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
