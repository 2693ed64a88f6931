"""Rebuilds the default weights of `--method auto` from the vocabularies and the training splits.

    python -m benchmarks.weights [--usage WORDNET_FOLDER] [--vectors]

No development split is learned from. HPO and the Sequence Ontology are left out, so that they are never seen.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks import linker_examples as made
from benchmarks.linker_examples import index_in_memory, open_index, thinned, training_set
from benchmarks.linker_probes import HELD_OUT_OPPOSITES, without_pairs
from benchmarks.linker_wordnet import english_swaps
from reel_db.data import Concept, Document, Mention, Ontology, RelationSet
from reel_db.index.concepts import Index, Indexes
from reel_db.index.related import relate
from reel_db.learning import corpus
from reel_db.learning.features import joined
from reel_db.learning.network import Network
from reel_db.learning.optimiser import Schedule, new_network
from reel_db.learning.targets import BinaryTargets
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto import weights as shipped
from reel_db.linker.auto.lexicon import Lexicon
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.swaps import ANYTHING, NOTHING, Swaps, Usage, count_swaps, implied_opposites
from reel_db.linker.auto.training import fitting as auto
from reel_db.linker.auto.training import vectors as auto_vectors
from reel_db.linker.auto.training.examples import TrainingSet, together
from reel_db.linker.auto.training.projection import fit_projection
from reel_db.linker.auto.training.usage import fit_usage
from reel_db.linker.auto.vectors import WordVectors
from reel_db.linker.auto.weights import ALL_PARTS, Part, Weights
from reel_db.linker.graph import LocalGraph

# Ontologies that lend some of their synonyms as mentions, so that the ranker also meets names that no corpus shaped.
THINNED = ("other/doid_2016-09.obo.gz", "other/cl_craft.obo.gz")
THINNED_SHARE = 0.15
FITTED = list(dict.fromkeys(each.vocabulary for name, each in datasets.SETS.items() if name not in datasets.HELD_OUT))
OTHER_VOCABULARIES = ("medic/CTD_diseases_2026-04-30.csv.gz",)
# These sets' vocabularies also lend their labels, flipped or with their concept taken out.
LENDING = ("cdr-disease", "bb2019-habitat")
# A set's mentions have no concept in these other sets' vocabularies.
FOREIGN = {
    "cdr-disease": ("craft", "cdr-chemical", "bb2016"),
    "cdr-chemical": ("cdr-disease", "bb2016"),
    "bb2016": ("cdr-disease", "craft"),
}
# These are also misspelt, and linked to a list of this many labels, as a user's own small vocabulary would be.
EXCERPTED, EXCERPT_SIZE = ("cdr-disease", "cdr-chemical"), 60
ABSENT, MISSPELT = 3_000, 1_000  # names of chemicals
STEREO = r"(\([RSEZ+-]\)|[DL]|cis|trans)-[A-Za-z]+( acid)?"  # ChEBI lends such synonyms
FLIPPED, REWORDED, PRUNED = 1_000, 800, 800  # labels of each ontology that lends them
FOLDS = 5
# The weight of each kind of example, beside 1 for a training split as it is.
WITH_MEMORY_WEIGHT, FOREIGN_WEIGHT, EXCERPT_WEIGHT, TYPO_WEIGHT = 0.4, 0.2, 0.1, 0.1
UNDEFINED_WEIGHT, UNPROJECTED_WEIGHT = 0.3, 0.3
SYNONYM_WEIGHT, REWORDED_WEIGHT, STEREO_WEIGHT = 0.8, 0.5, 5.0
ABSENT_WEIGHT, FLIPPED_WEIGHT, PRUNED_WEIGHT = 0.04, 0.25, 0.07
# The hidden units of each network, its schedule, and how many are averaged.
MATCHING = (16, Schedule(epochs=14, rate=0.007, decay=0.0015, batch=256, dropout=0.04), 4)
CONTEXT = (12, Schedule(epochs=6, rate=0.01, decay=0.0005), 4)
BREADTH = (8, Schedule(epochs=10, rate=0.01, decay=0.003), 1)


@one_blas_thread()
def fit_vectors() -> WordVectors:
    from reel_db.learning.encoder import Encoder

    ontologies = [made.read(name) for name in (*FITTED, *OTHER_VOCABULARIES)]
    ontologies += [thinned(name, THINNED_SHARE)[0] for name in THINNED]
    prose = dict.fromkeys(d.text for documents in datasets.training_splits().values() for d in documents)
    table = auto_vectors.VectorTable(ontologies, list(prose), Encoder())
    table.refine([auto_vectors.ontology_pairs(ontology) for ontology in ontologies])
    return table.vectors()


@cache
def _thinned_index(vocabulary: str) -> Index:
    return index_in_memory(thinned(vocabulary, THINNED_SHARE)[0])


def _lexicons(vectors: WordVectors) -> dict[Index, Lexicon]:
    indexes = [*(open_index(datasets.data_folder() / "vocab" / name) for name in FITTED), *map(_thinned_index, THINNED)]
    return {index: Lexicon.of(index, vectors) for index in indexes}


def _spellings(lexicons: dict[Index, Lexicon]) -> dict[int, str]:
    pairs = (zip(each.word_keys.tolist(), each.spellings.all(), strict=True) for each in lexicons.values())
    return {key: word for each in pairs for key, word in each}


def fit_swaps(vectors: WordVectors, wordnet: Path) -> Usage:
    lexicons = _lexicons(vectors)
    known = np.concatenate([vectors.arrays["known"], *(lexicon.word_keys for lexicon in lexicons.values())])
    english, spellings = english_swaps(wordnet, known)
    counted = Swaps.merge(english, *(count_swaps(*pair) for pair in lexicons.items()))
    return fit_usage(
        [counted, *(implied_opposites(*pair, counted) for pair in lexicons.items())], spellings | _spellings(lexicons)
    )


def _by_word(swaps: Swaps, spellings: dict[int, str]) -> dict[str, list[str]]:
    """The pairs of real words that some name has. A word that is left out has an empty partner."""
    words = {key: word for key, word in spellings.items() if len(word) > 2} | {int(NOTHING): ""}
    partners: dict[str, list[str]] = {}
    for word, other in zip(swaps.word.tolist(), swaps.other.tolist(), strict=True):
        if word in words and other in words:
            partners.setdefault(words[word], []).append(words[other])
    return partners


@cache
def from_names(vectors: WordVectors, usage: Usage) -> dict[str, list[TrainingSet]]:
    """The examples that are made from ontologies alone, by kind."""
    swaps, spellings = usage.swaps(), _spellings(_lexicons(vectors))
    held_out = {word for pair in HELD_OUT_OPPOSITES for word in pair}
    rivals = swaps.take((swaps.opposite | (swaps.same == 0)) & (swaps.other > ANYTHING))
    listed = {
        word: set(others) - held_out for word, others in _by_word(rivals, spellings).items() if word not in held_out
    }
    opposites = {word: sorted(others) for word, others in listed.items() if others}
    # The ranker must doubt a swap that no table knows, so most flips meet tables that lack their pair.
    blind = without_pairs(usage, [(word, other) for word, others in opposites.items() for other in others])
    ontologies = {_thinned_index(name): thinned(name, THINNED_SHARE)[0] for name in THINNED}
    found = {
        "synonyms": [training_set(_thinned_index(n), thinned(n, THINNED_SHARE)[1], SYNONYM_WEIGHT) for n in THINNED],
        "flipped": [],
        "reworded": [],
        "pruned": [],
    }
    ontologies |= {open_index(datasets.vocabulary(n)): made.read(datasets.SETS[n].vocabulary) for n in LENDING}
    for index, ontology in ontologies.items():
        flips = replace(training_set(index, made.flipped(ontology, opposites, FLIPPED), FLIPPED_WEIGHT), lacking=True)
        found["flipped"] += [replace(flips, usage=blind), replace(flips, documents=flips.documents[::3])]
        counted = count_swaps(index, Lexicon.of(index, vectors))
        harmless = counted.take((counted.same >= 3 * counted.differ + 2) & (counted.other != ANYTHING))
        documents = made.reworded(ontology, _by_word(harmless, spellings), REWORDED)
        found["reworded"].append(training_set(index, documents, REWORDED_WEIGHT))
        rest, documents = made.pruned(ontology, PRUNED)
        found["pruned"].append(replace(training_set(index_in_memory(rest), documents, PRUNED_WEIGHT), lacking=True))
    rest, documents = made.pruned(made.read(datasets.SETS["cdr-chemical"].vocabulary), ABSENT)
    present = [Document([Mention(c.name, gold=(c.id,))]) for c in random.Random(1).sample(rest.concepts, MISSPELT)]
    index = index_in_memory(rest)
    found["pruned"].append(replace(training_set(index, documents, ABSENT_WEIGHT), lacking=True))
    rest, documents = thinned(datasets.SETS["craft"].vocabulary, 2 * THINNED_SHARE, STEREO)
    stereo = training_set(index_in_memory(rest), documents)
    found["synonyms"] += [stereo, replace(stereo, documents=made.by_configuration(rest), weight=STEREO_WEIGHT)]
    return found | {"misspelt": [training_set(index, made.misspelt(present), TYPO_WEIGHT)]}


def _examples(
    weights: Weights, splits: dict[str, list[Document]]
) -> tuple[Projection, list[TrainingSet], list[TrainingSet]]:
    """The projection, the examples made from names, and those from corpora.

    The networks see each document with a projection, and a memory, made from the other folds.
    """
    vectors, parts = weights.vectors, weights.parts
    sets = {name: training_set(open_index(datasets.vocabulary(name)), documents) for name, documents in splits.items()}

    def projection(pick: Callable[[Document], bool]) -> Projection:
        picked = [replace(whole, documents=list(filter(pick, whole.documents))) for whole in sets.values()]
        examples = [example for part in picked for example in part.projection_examples(weights)]
        return fit_projection(examples if Part.PROJECTION in parts else [], vectors, Projection.identity())

    fitted = projection(lambda _: True)
    named = [replace(each, projection=fitted) for kind in from_names(vectors, weights.usage).values() for each in kind]
    # On an ontology of another field, the projection knows nothing.
    annotated = [replace(whole, weight=UNPROJECTED_WEIGHT) for whole in sets.values()]
    for fold in range(FOLDS):
        unbiased = projection(lambda document, fold=fold: fold_of(document) != fold)  # type: ignore[misc]
        annotated += [replace(each, projection=unbiased) for name in sets for each in _from_corpus(name, sets, fold)]
    return fitted, named, annotated


@one_blas_thread()
def fit_ranker(
    vectors: WordVectors, usage: Usage, splits: dict[str, list[Document]], parts: Part = ALL_PARTS
) -> Weights:
    unfitted = Network((), *[np.empty(0)] * 7)
    weights = Weights(vectors, usage, Projection.identity(), unfitted, unfitted, unfitted, parts)
    projection, named, annotated = _examples(weights, splits)
    weights = weights._replace(projection=projection)
    features, lists = together([lists for each in named + annotated for lists in each.matching_lists(weights)])
    weights = weights._replace(matching=new_network(features, lists, *MATCHING))
    described, broader, likely = zip(*(rows for each in named for rows in each.breadth_examples(weights)), strict=True)
    targets = BinaryTargets(np.concatenate(broader)[:, None], np.concatenate(likely))
    weights = weights._replace(breadth=new_network(joined(described), targets, *BREADTH))
    return _with_context(weights, named + annotated)


@one_blas_thread()
def refit_context(weights: Weights, splits: dict[str, list[Document]]) -> Weights:
    """For parts that only the context network sees."""
    _, named, annotated = _examples(weights, splits)
    return _with_context(weights, named + annotated)


def _with_context(weights: Weights, sets: list[TrainingSet]) -> Weights:
    features, lists = together([each.context_lists(weights) for each in sets if each.documents and not each.lacking])
    return weights._replace(context=new_network(features, lists, *CONTEXT))


def fold_of(document: Document, folds: int = FOLDS) -> int:
    """Passages of one article share a fold, whichever sets they are in."""
    return int(datasets.source(document)) % folds


def _from_corpus(name: str, sets: dict[str, TrainingSet], fold: int) -> Iterator[TrainingSet]:
    whole = sets[name]
    documents, rest = auto.split(whole.documents, list(map(fold_of, whole.documents)), fold)
    plain = replace(whole, documents=documents)
    yield from (plain, plain.decoys())
    pairs = RelationSet("", (), tuple(relation for document in rest for relation in document.relations))
    graph = LocalGraph(Indexes([whole.index]), relate([pairs], [whole.index]))
    yield replace(plain, documents=made.undefined(documents), graph=graph, weight=UNDEFINED_WEIGHT)
    yield replace(plain, model=auto.memory_of(rest, whole.index), weight=WITH_MEMORY_WEIGHT)
    for other in FOREIGN.get(name, ()):
        yield replace(sets[other], documents=made.keeping(documents[::3], set()), weight=FOREIGN_WEIGHT, presumed=True)
    if name in EXCERPTED:
        yield replace(plain, documents=made.misspelt(documents[::2]), weight=TYPO_WEIGHT)
        used = [numbers[0] for numbers in whole.index.resolve(corpus.gold_counts(documents)).values()]
        chosen = sorted(set(random.Random(fold).sample(used, min(EXCERPT_SIZE, len(used)))))
        excerpt = Ontology("excerpt", [Concept(whole.index.ids[n], whole.index.labels[n]) for n in chosen])
        kept = {concept.id for concept in excerpt.concepts}
        yield training_set(index_in_memory(excerpt), made.keeping(documents, kept), EXCERPT_WEIGHT)


def write_ranker(weights: Weights, documents: Sequence[Document]) -> None:
    arrays = (
        weights.tunable() | weights.breadth.pack("breadth") | {"documents": np.unique(auto.document_keys(documents))}
    )
    np.savez_compressed(shipped.RANKER_FILE, allow_pickle=False, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--vectors", action="store_true", help="fit the word vectors too, which needs the encoder")
    parser.add_argument("--usage", type=Path, metavar="WORDNET_FOLDER", help="count the word swaps again too")
    options, splits = parser.parse_args(), datasets.training_splits()
    if options.vectors:
        np.savez(shipped.VECTORS_FILE, allow_pickle=False, **fit_vectors().arrays)
    if options.usage:
        usage = fit_swaps(shipped.default_vectors(), options.usage)
        np.savez_compressed(shipped.USAGE_FILE, allow_pickle=False, **usage.arrays, **usage.swaps()._asdict())
    weights = fit_ranker(shipped.default_vectors(), shipped.default_usage(), splits)
    write_ranker(weights, [document for documents in splits.values() for document in documents])
    print(f"Wrote {shipped.RANKER_FILE}")


if __name__ == "__main__":
    main()
