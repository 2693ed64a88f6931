"""The shipped relation extractor on BC5CDR and BioRED, and the fitting of its weights."""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import reel_db
from benchmarks import datasets, harness
from reel_db.data import Document, Relation
from reel_db.evaluation.rates import Rates, rates
from reel_db.index.concepts import Index
from reel_db.relations import Extractor
from reel_db.relations.run import with_gold_links
from reel_db.relations.shipped import fitting
from reel_db.relations.shipped.fitting import FOLDS, LabelledPaper
from reel_db.relations.shipped.pairs import EntityPairs
from reel_db.relations.shipped.scoring import WEIGHTS_FILE, find_evidence
from reel_db.text.tokens import Text

CORPORA = {"BC5CDR": "cdr-disease", "BioRED": "biored-disease"}
TYPES = {"CID": "CAUSES", "Positive_Correlation": "CAUSES", "Negative_Correlation": "TREATS"}
MEASURED = (("BC5CDR", "CAUSES"), ("BioRED", "CAUSES"), ("BioRED", "TREATS"))
# BioRED has a tenth of the pairs, and all the treatments.
WEIGHTS = {"BC5CDR": 0.5, "BioRED": 1.0}
UNMARKED = {"BC5CDR": ("TREATS", "ASSOCIATED"), "BioRED": ()}
OTHER_ONTOLOGIES = ("chebi/chebi_2020.DERIVED.obo.gz", "other/doid_2016-09.obo.gz")


@cache
def linker() -> reel_db.ReelDB:
    return reel_db.connect(ontology_file=[datasets.vocabulary(name) for name in ("cdr-disease", "cdr-chemical")])


def indexes() -> dict[str, Index]:
    return {index.info.name: index for index in linker().indexes()}


@cache
def gold(corpus: str, split: str) -> list[Document]:
    """With gold links, and relations from the chemical to the disease. Merged ids are replaced by today's."""
    documents = datasets.corpus(CORPORA[corpus], split)
    if split == "train":
        documents = [document for document in documents if datasets.source(document) not in datasets.reported()]
    ids = {identifier for document in documents for mention in document.mentions for identifier in mention.gold or ()}
    now = {old: index.ids[found[0]] for index in indexes().values() for old, found in index.resolve(ids).items()}
    for document in documents:
        chemicals = {identifier for m in document.mentions if m.type == "Chemical" for identifier in m.gold or ()}
        ends = ((r[:2] if r.source in chemicals else r[1::-1], r.type) for r in document.relations)
        document.relations = [
            Relation(now.get(a, a), now.get(b, b), TYPES.get(kind, "ASSOCIATED")) for (a, b), kind in ends
        ]
        for mention in document.mentions:
            mention.gold = tuple(now.get(identifier, identifier) for identifier in mention.gold or ())
    return list(with_gold_links(documents, linker().indexes()))


def annotated(
    documents: Sequence[Document], db: reel_db.ReelDB | None = None, relations: bool = True
) -> list[Document]:
    """From their raw text. They keep their `relations`, which no stage reads."""
    bare = [Document(id=document.id, text=document.text) for document in documents]
    found = (db or linker()).annotate_all(bare, relations=relations)
    return [replace(new, relations=old.relations) for old, new in zip(documents, found, strict=True)]


def gold_ids(document: Document, found: Document) -> dict[str, tuple[str, ...]]:
    """For each id that was found, the gold ids of the mentions at whose place it stands."""
    at = {(mention.start, mention.end): mention.gold or () for mention in document.mentions}
    ids: dict[str, tuple[str, ...]] = {}
    for mention in found.mentions:
        for link in mention.links:
            ids[link.id] = ids.get(link.id, ()) + at.get((mention.start, mention.end), ())
    return ids


def examples() -> list[LabelledPaper]:
    """Each paper twice: with its gold mentions, and with those that `annotate` finds, mistakes and all."""
    made = []
    for corpus in CORPORA:
        documents = gold(corpus, "train")
        for document, found in zip(documents, annotated(documents, relations=False), strict=True):
            # An id that MeSH has retired cannot be found, so its relations go to the id found at its place.
            retired = {link.id for mention in document.mentions for link in mention.links if not link.ontology}
            new = {old: identifier for identifier, ids in gold_ids(document, found).items() for old in retired & {*ids}}
            taught = [Relation(new.get(a, a), new.get(b, b), kind) for a, b, kind, *_ in document.relations]
            for each in (document, replace(found, relations=taught)):
                made.append(LabelledPaper(each, UNMARKED[corpus], WEIGHTS[corpus], int(datasets.source(document))))
    return made


def scored(documents: Sequence[Document], found: Sequence[Document], kind: str) -> Rates:
    """A relation is a paper, a chemical and a disease. One whose gold id MeSH has retired counts as missed."""
    stated = {(d.id, r.source, r.target) for d in documents for r in d.relations if r.type == kind}
    claimed = {(d.id, e.source.id, e.target.id) for d in found for e in d.evidence or () if e.type == kind}
    return rates(len(claimed & stated), len(claimed - stated), len(stated - claimed))


def _with_evidence(documents: Sequence[Document], model: Path | None = None) -> list[Document]:
    from reel_db.learning.model_file import read_model

    copies = [replace(document) for document in documents]
    Extractor(linker().indexes(), read_model(model) if model else None).extract(copies)
    return copies


def _in_gold_ids(document: Document, found: Document) -> Document:
    """Each end gets the commonest gold id of its mentions, so that another ontology's relations can be scored."""
    ids = {key: max(sorted(each), key=each.count, default=key) for key, each in gold_ids(document, found).items()}
    moved = [
        e._replace(source=e.source._replace(id=ids[e.source.id]), target=e.target._replace(id=ids[e.target.id]))
        for e in found.evidence or ()
    ]
    return replace(found, evidence=moved)


def measure() -> Iterator[tuple[str, list[Rates]]]:
    dev = {corpus: gold(corpus, "dev") for corpus in CORPORA}

    def row(found: dict[str, list[Document]]) -> list[Rates]:
        return [scored(dev[corpus], found[corpus], kind) for corpus, kind in MEASURED]

    raw = {corpus: annotated(documents) for corpus, documents in dev.items()}
    yield "Raw text", row(raw)
    yield "Gold mentions and ids", row({corpus: _with_evidence(documents) for corpus, documents in dev.items()})
    with reel_db.connect(ontology_file=[datasets.data_folder() / "vocab" / file for file in OTHER_ONTOLOGIES]) as db:
        other = {corpus: annotated(documents, db) for corpus, documents in dev.items()}
    for label, found in (("MEDIC and CTD", raw), ("DOID and ChEBI", other)):
        yield f"Raw text, {label}, ids by place", row({c: list(map(_in_gold_ids, dev[c], found[c])) for c in dev})
    with TemporaryDirectory() as scratch:
        models = {corpus: Path(scratch, corpus) for corpus in CORPORA}
        for corpus, model in models.items():
            linker().train_relations(gold(corpus, "train"), model)
        yield "Raw text, `relations train` on each corpus", row({c: _with_evidence(raw[c], models[c]) for c in dev})


def cross_validate() -> tuple[str, list[Rates]]:
    """On the training splits from raw text. The finder and the linker were fitted on those, which flatters it."""
    every, reader = examples(), fitting.fit_reader()
    found = {corpus: annotated(gold(corpus, "train"), relations=False) for corpus in CORPORA}
    for fold in range(FOLDS):
        weights = fitting.fit([example for example in every if example.paper % FOLDS != fold], indexes(), reader)
        held = [d for documents in found.values() for d in documents if int(datasets.source(d)) % FOLDS == fold]
        for number, evidence in find_evidence(EntityPairs(held, Text([d.text for d in held]), indexes()), weights):
            held[number].evidence = [*(held[number].evidence or ()), evidence]
    return "Raw text, cross-validated on train", [scored(gold(c, "train"), found[c], kind) for c, kind in MEASURED]


def milliseconds_per_abstract() -> float:
    documents = annotated(gold("BC5CDR", "dev"))
    extractor, times = Extractor(linker().indexes()), []
    for _ in range(5):
        text = Text([document.text for document in documents])
        _ = text.sentences, text.sentence  # earlier stages have paid for these
        began = time.process_time()
        extractor.extract(documents, text)
        times.append(time.process_time() - began)
    return 1000 * min(times) / len(documents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rebuild", action="store_true", help="fit the shipped weights again, and measure nothing")
    parser.add_argument("--cross-validate", action="store_true", help="measure on the training splits instead of dev")
    arguments = parser.parse_args()
    if arguments.rebuild:
        weights = fitting.fit(examples(), indexes(), fitting.fit_reader())
        np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, **weights.arrays())
        print(f"Wrote {WEIGHTS_FILE}: {WEIGHTS_FILE.stat().st_size / 1e6:.2f} MB.")
        return
    rows = [cross_validate()] if arguments.cross_validate else measure()
    harness.print_table(
        ("P / R / F1", *(f"{corpus} {kind}" for corpus, kind in MEASURED)),
        ((label, *(" / ".join(f"{figure:.1f}" for figure in each) for each in row)) for label, row in rows),
    )
    if not arguments.cross_validate:
        print(f"\nThe extractor takes {milliseconds_per_abstract():.2f} ms of processor time for an abstract.")


if __name__ == "__main__":
    main()
