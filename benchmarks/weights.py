"""Rebuilds the default weights of `--method auto` from the vocabularies and the training splits.

    python -m benchmarks.weights [--vectors]

No development split is learned from, and HPO is left out so that it can serve as an ontology that is never seen.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import training_splits
from reel_db.backends import Files
from reel_db.backends.files import FileBackend
from reel_db.data import Concept, Document, Mention, Ontology, OntologyInfo
from reel_db.index.concepts import Index, Indexes
from reel_db.learning import corpus
from reel_db.learning.encoder import Encoder
from reel_db.learning.network import Network
from reel_db.learning.optimiser import Schedule, new_network
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.training import fitting as auto
from reel_db.linker.auto.training import vectors as auto_vectors
from reel_db.linker.auto.training.examples import TrainingSet, together
from reel_db.linker.auto.training.projection import fit_projection
from reel_db.linker.auto.vectors import WordVectors
from reel_db.linker.auto.weights import ALL_PARTS, RANKER_FILE, VECTORS_FILE, Part, Weights
from reel_db.linker.graph import LocalGraph
from reel_db.loaders import read_ontology

# Ontologies that lend some of their synonyms as mentions, so that the ranker also meets names that no corpus shaped.
THINNED = ("other/doid_2016-09.obo.gz", "other/cl_craft.obo.gz")
THINNED_SHARE = 0.15
OTHER_VOCABULARIES = ("medic/CTD_diseases_2026-04-30.csv.gz",)
# A set's mentions have no concept in these other sets' vocabularies.
FOREIGN = {
    "cdr-disease": ("craft", "cdr-chemical", "bb2016"),
    "cdr-chemical": ("cdr-disease", "bb2016"),
    "bb2016": ("cdr-disease", "craft"),
}
# These are also misspelt, and linked to a list of this many labels, as a user's own small vocabulary would be.
EXCERPTED, EXCERPT_SIZE = ("cdr-disease", "cdr-chemical"), 60
MIN_MISSPELT = 7  # characters; a slip in a shorter word makes another word
ABSENT, MISSPELT = 3_000, 1_000  # names of chemicals
FOLDS = 5
# Beside 1 for a training split as it is.
WITH_MEMORY_WEIGHT, FOREIGN_WEIGHT, EXCERPT_WEIGHT, SYNONYM_WEIGHT, TYPO_WEIGHT = 0.4, 0.2, 0.1, 0.1, 0.1
ABSENT_WEIGHT = 0.05
MATCHING = (16, Schedule(epochs=10, rate=0.01, decay=0.003), 4)  # hidden units of each network, and networks averaged
CONTEXT = (12, Schedule(epochs=8, rate=0.01, decay=0.0005), 3)


@cache
def open_index(path: Path) -> Index:
    backend = FileBackend(Files((path,)))
    return backend.index(backend.catalog().ontologies[0])


def index_in_memory(ontology: Ontology) -> Index:
    info = OntologyInfo(ontology.name, ontology.version, ontology.types, len(ontology.concepts), "")
    return Index(info, lambda _, build: build(), lambda: ontology)


def lesson(index: Index, documents: Sequence[Document], weight: float = 1.0) -> TrainingSet:
    return TrainingSet(index, LocalGraph(Indexes([index])), documents, weight=weight)


@cache
def thinned(vocabulary: str, share: float) -> tuple[Ontology, list[Document]]:
    """The ontology less a random share of its exact synonyms, and a document for each of those."""
    ontology, chance = read_ontology(datasets.data_folder() / "vocab" / vocabulary), random.Random(0)
    documents = []
    for concept in ontology.concepts:
        taken = [s for s in concept.synonyms if s.scope == "EXACT" and not concept.obsolete and chance.random() < share]
        concept.synonyms = tuple(synonym for synonym in concept.synonyms if synonym not in taken)
        documents += [Document([Mention(synonym.text, gold=(concept.id,))]) for synonym in taken]
    return ontology, documents


@cache
def near_misses() -> tuple[TrainingSet, TrainingSet]:
    """Chemicals that the vocabulary lacks, many spelt much like one that it has; and misspelt ones that it has."""
    ontology = read_ontology(datasets.vocabulary("cdr-chemical"))
    random.Random(1).shuffle(ontology.concepts)
    gone, ontology.concepts = ontology.concepts[:ABSENT], ontology.concepts[ABSENT:]
    absent = [Document([Mention(concept.name, gold=())]) for concept in gone]
    present = misspelt([Document([Mention(c.name, gold=(c.id,))]) for c in ontology.concepts[:MISSPELT]])
    index = index_in_memory(ontology)
    return replace(lesson(index, absent, ABSENT_WEIGHT), presumed=True), lesson(index, present, TYPO_WEIGHT)


@one_blas_thread()
def fit_vectors(encoder: Encoder) -> WordVectors:
    names = dict.fromkeys([*(own.vocabulary for own in datasets.SETS.values()), *OTHER_VOCABULARIES])
    ontologies = [read_ontology(datasets.data_folder() / "vocab" / name) for name in names]
    ontologies += [thinned(name, THINNED_SHARE)[0] for name in THINNED]
    prose = dict.fromkeys(document.text for documents in training_splits().values() for document in documents)
    student = auto_vectors.VectorTable(ontologies, list(prose), encoder)
    student.refine([auto_vectors.ontology_pairs(ontology) for ontology in ontologies])
    return student.vectors()


@one_blas_thread()
def fit_ranker(vectors: WordVectors, splits: dict[str, list[Document]], parts: Part = ALL_PARTS) -> Weights:
    """The networks see each document with a projection, and a memory, made from the other folds."""
    unfitted = Network((), *[np.empty(0)] * 7)
    weights = Weights(vectors, Projection.identity(), unfitted, unfitted, parts)
    sets = {name: lesson(open_index(datasets.vocabulary(name)), documents) for name, documents in splits.items()}

    def projection(pick: Callable[[Document], bool]) -> Projection:
        own = [replace(whole, documents=list(filter(pick, whole.documents))) for whole in sets.values()]
        examples = [example for part in own for example in part.projection_examples(weights)]
        return fit_projection(examples if Part.PROJECTION in parts else [], vectors, Projection.identity())

    weights = weights._replace(projection=projection(lambda _: True))
    lessons = [
        replace(lesson(index_in_memory(ontology), documents, SYNONYM_WEIGHT), projection=weights.projection)
        for ontology, documents in (thinned(name, THINNED_SHARE) for name in THINNED)
    ]
    lessons += [replace(own, projection=weights.projection) for own in near_misses()]
    for fold in range(FOLDS):
        unbiased = projection(lambda document, fold=fold: fold_of(document) != fold)  # type: ignore[misc]
        lessons += [replace(own, projection=unbiased) for name in sets for own in _fold_lessons(name, sets, fold)]
    lists = [lists for own in lessons for lists in own.matching_lists(weights)]
    weights = weights._replace(matching=new_network(*together(lists), *MATCHING))
    return weights._replace(context=new_network(*together([own.context_lists(weights) for own in lessons]), *CONTEXT))


def fold_of(document: Document, folds: int = FOLDS) -> int:
    """Passages of one article share a fold, whichever sets they are in."""
    return int(datasets.source(document)) % folds


def _fold_lessons(name: str, sets: dict[str, TrainingSet], fold: int) -> Iterator[TrainingSet]:
    whole = sets[name]
    documents, rest = auto.split(whole.documents, list(map(fold_of, whole.documents)), fold)
    plain = replace(whole, documents=documents)
    yield from (plain, plain.decoys())
    yield replace(plain, model=auto.memory_of(rest, whole.index), weight=WITH_MEMORY_WEIGHT)
    for other in FOREIGN.get(name, ()):
        yield replace(sets[other], documents=_keeping(documents[::3], set()), weight=FOREIGN_WEIGHT, presumed=True)
    if name in EXCERPTED:
        yield replace(plain, documents=misspelt(documents[::2]), weight=TYPO_WEIGHT)
        used = [numbers[0] for numbers in whole.index.resolve(corpus.gold_counts(documents)).values()]
        chosen = sorted(set(random.Random(fold).sample(used, min(EXCERPT_SIZE, len(used)))))
        excerpt = Ontology("excerpt", [Concept(whole.index.ids[n], whole.index.labels[n]) for n in chosen])
        kept = {concept.id for concept in excerpt.concepts}
        yield lesson(index_in_memory(excerpt), _keeping(documents, kept), EXCERPT_WEIGHT)


def misspelt(documents: Sequence[Document]) -> list[Document]:
    """The documents' longer mentions, each with an inner letter dropped, doubled, swapped or changed for a vowel."""
    chance = random.Random(0)

    def typo(text: str) -> str:
        at = chance.randrange(2, len(text) - 2)
        one, two = text[at], text[at + 1]
        slips = [two, one + one + two, two + one, chance.choice("aeiouy") + two]
        return text[:at] + (chance.choice(slips) if (one + two).isalpha() else one + two) + text[at + 2 :]

    forms = [{m.text: m.gold for m in d.mentions if len(m.text) >= MIN_MISSPELT} for d in documents]
    return [Document([Mention(typo(text), gold=gold) for text, gold in own.items()]) for own in forms]


def _keeping(documents: Sequence[Document], ids: set[str]) -> list[Document]:
    """The documents with no gold id but those."""
    return [
        replace(d, mentions=[replace(m, gold=tuple(g for g in m.gold or () if g in ids)) for m in d.mentions])
        for d in documents
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--vectors", action="store_true", help="fit the word vectors too, which needs the encoder")
    if parser.parse_args().vectors:
        np.savez(VECTORS_FILE, allow_pickle=False, **fit_vectors(Encoder()).arrays)
    with np.load(VECTORS_FILE) as arrays:
        weights = fit_ranker(WordVectors(dict(arrays)), training_splits())
    seen = np.unique(auto.document_keys([d for documents in training_splits().values() for d in documents]))
    np.savez_compressed(RANKER_FILE, allow_pickle=False, documents=seen, **weights.ranker_arrays())
    print(f"Wrote {RANKER_FILE}")


if __name__ == "__main__":
    main()
