"""Relation extraction on BC5CDR dev: the chemical-induced diseases of each abstract, trained on train."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import reel_db
from benchmarks import datasets
from reel_db.evaluation.rates import Rates, rates
from reel_db.identity import document_id
from reel_db.relations.passages import Passage, passages

Triples = set[tuple[str, str, str]]  # document, chemical, disease


def co_occurring(passage: Passage, in_sentence: bool) -> Triples:
    return {
        (document_id(passage.document), a.entity.id, b.entity.id)
        for a in passage.occurrences
        for b in passage.occurrences
        if (a.entity.kind, b.entity.kind) == ("chemical", "disease") and (a.sentence == b.sentence or not in_sentence)
    }


def measure() -> Iterator[tuple[str, Rates]]:
    train, dev = (datasets.corpus("cdr-disease", split) for split in ("train", "dev"))
    annotated = {(document_id(d), relation.source, relation.target) for d in dev for relation in d.relations}

    def scored(found: Triples) -> Rates:
        return rates(len(found & annotated), len(found - annotated), len(annotated - found))

    vocabularies = [datasets.vocabulary(name) for name in ("cdr-disease", "cdr-chemical")]
    with reel_db.connect(ontology_file=vocabularies) as db, TemporaryDirectory() as scratch:
        read = list(passages(dev, [db.index(info.name) for info in db.ontologies()], gold=True))
        yield "Co-occurrence in the abstract", scored({t for p in read for t in co_occurring(p, in_sentence=False)})
        in_sentence = {triple for passage in read for triple in co_occurring(passage, in_sentence=True)}
        yield "Co-occurrence in a sentence", scored(in_sentence)
        # It judges a pair over the whole corpus, and so claims it for every abstract in which the two share a sentence.
        kept = {(relation.source, relation.target) for relation in db.extract_relations(dev, gold=True).relations}
        yield "Untrained", scored({triple for triple in in_sentence if triple[1:] in kept})

        model = Path(scratch, "cid.model")
        db.train_relations(train, model)
        for label, gold in [("Trained", True), ("Trained, with mentions linked by the default method", False)]:
            relations = db.extract_relations(dev, gold=gold, model=model).relations
            yield label, scored({(relation.document, relation.source, relation.target) for relation in relations})


def main() -> None:
    print("| Extractor | Precision | Recall | F1 |\n|---|---|---|---|")
    for label, figures in measure():
        print(f"| {label} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
