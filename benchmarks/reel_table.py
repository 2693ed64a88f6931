"""Table 1 of the REEL paper (Ruas, Lamurias and Couto 2020), in the paper's setting and in a clean one."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import reel_db
from benchmarks import datasets
from reel_db.data import Document, Relation
from reel_db.evaluation import Gold, LinkScores, score_links
from reel_db.evaluation.mistakes import write_table
from reel_db.evaluation.run import CANDIDATES
from reel_db.index.concepts import Index
from reel_db.linker.reel.method import LINK_MODES
from reel_db.loaders import read_relations
from reel_db.relations import run

# The paper's precision, recall and F1, in the order of LINK_MODES.
PUBLISHED = {
    ("craft", "all"): [(77.8, 78.0, 77.9), (87.1, 79.9, 83.3), (91.3, 80.9, 85.8), (91.3, 80.9, 85.8)],
    ("cdr-disease", "train"): [(81.7, 74.1, 77.7), (84.1, 74.6, 79.1), (87.8, 75.4, 81.1), (88.2, 75.5, 81.4)],
    ("cdr-disease", "dev"): [(82.7, 72.3, 77.2), (86.2, 73.0, 79.1), (87.9, 73.5, 80.1), (88.0, 73.5, 80.1)],
    ("cdr-chemical", "train"): [(93.7, 84.4, 88.8), (97.6, 84.9, 90.8), (98.0, 85.0, 91.0), (98.0, 85.0, 91.0)],
    ("cdr-chemical", "dev"): [(95.3, 85.2, 90.0), (97.6, 85.5, 91.2), (98.3, 85.6, 91.5), (98.2, 85.6, 91.5)],
}
CRAFT_FOLDS = 4
RELEASES = """\
The vocabularies differ from the paper's. It had ChEBI 179, and MEDIC and CTD Chemicals of May 2020. Here:
ChEBI of 2020 rebuilt from its tables, MEDIC of June 2017, and CTD Chemicals rebuilt from MeSH 2024.
Gold ids that they lack are left out."""

# The documents to link, those that IC is counted in, and the relations.
Fold = tuple[list[Document], list[Document], list[Relation]]


def papers_setting(name: str, split: str) -> Iterator[Fold]:
    """IC and relations from the evaluated documents. CRAFT's relations are those that the paper got from BO-LSTM."""
    if name == "craft":
        articles = datasets.documents(name, "train", "dev")
        yield articles, articles, read_relations(datasets.data_folder() / "corpora/reel/chebi_relations.json")
    else:
        abstracts = datasets.documents(name, split)
        yield abstracts, abstracts, _annotated(abstracts)


def clean_setting(name: str, split: str) -> Iterator[Fold]:
    """From other documents only. BO-LSTM's pairs name no article, so CRAFT's come from co-occurrence."""
    if name != "craft":
        others = datasets.documents(name, "dev" if split == "train" else "train")
        yield datasets.documents(name, split), others, _annotated(others)
        return
    articles = datasets.documents(name, "train", "dev")
    for fold in range(CRAFT_FOLDS):
        others = [article for n, article in enumerate(articles) if n % CRAFT_FOLDS != fold]
        found = run.extract(run.with_gold_links(others, [_index(name)]), [_index(name)])
        yield articles[fold::CRAFT_FOLDS], others, found.relations


def _annotated(documents: list[Document]) -> list[Relation]:
    return [relation for document in documents for relation in document.relations]


def measure(name: str, setting: Iterable[Fold]) -> dict[str, LinkScores]:
    """Each method's figures over all the folds together."""
    folds = list(setting)
    gold = Gold([document for evaluated, _, _ in folds for document in evaluated], [_index(name)])
    scores = {}
    with TemporaryDirectory() as scratch:
        model, pairs = Path(scratch, "counts.model"), Path(scratch, "relations.tsv")
        for method in LINK_MODES:
            linked: list[Document] = []
            for evaluated, counted, relations in folds:
                write_table([Relation._fields, *relations], pairs)
                with reel_db.connect(ontology_file=datasets.vocabulary(name), relations=pairs) as db:
                    db.train(counted, model, method="reel")
                    linked += db.link_all(evaluated, method=method, model=model, candidates=CANDIDATES)
            scores[method] = score_links(gold, linked)[0]
    return scores


def _index(name: str) -> Index:
    with reel_db.connect(ontology_file=datasets.vocabulary(name)) as db:
        return db.index(db.ontologies()[0].name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=sorted({name for name, _ in PUBLISHED}), help="only this one")
    only = parser.parse_args().set
    print("| Set | Method | Paper P / R / F1 | Paper's setting | Clean |\n|---|---|---|---|---|")
    for (name, split), published in PUBLISHED.items():
        if only not in (None, name):
            continue
        settings = [measure(name, setting(name, split)) for setting in (papers_setting, clean_setting)]
        for method, theirs in zip(LINK_MODES, published, strict=True):
            ours = [(s.reel_precision, s.reel_recall, s.reel_f1) for s in (scores[method] for scores in settings)]
            cells = [" / ".join(f"{figure:.1f}" for figure in figures) for figures in (theirs, *ours)]
            print(f"| {name} {split} | `{method}` | {' | '.join(cells)} |", flush=True)
    print(f"\n{RELEASES}")


if __name__ == "__main__":
    main()
