"""Making the shipped weights. `python -m benchmarks.relations --rebuild` runs this."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reel_db.arrays import Bools, Floats, Ints
from reel_db.data import RELATION_TYPES, Document
from reel_db.index.concepts import Index
from reel_db.learning.features import Features
from reel_db.learning.network import Network
from reel_db.learning.optimiser import Schedule, new_network
from reel_db.learning.targets import ClassTargets
from reel_db.relations import linear
from reel_db.relations.shipped import grammar
from reel_db.relations.shipped.pairs import EntityPairs
from reel_db.relations.shipped.reading import READINGS, Outline
from reel_db.relations.shipped.scoring import TREATS, ExtractorWeights, Scorer
from reel_db.relations.shipped.words import SLOT_BITS
from reel_db.text.tokens import Text

FOLDS = 5
# All of these were chosen by cross-validation on the training splits, where F1 is flat around each.
SENTENCES = 120_000
READER_UNITS, READER = 64, Schedule(5, 0.004, 3e-4, 256, 0.03)
UNITS, MEMBERS, SCHEDULE = 32, 4, Schedule(12, 0.003, 3e-3, 128, 0.25)
PENALTIES = {"shared words": 4, "chemical's context": 30, "disease's context": 30, "chemical's name": 10}
PENALTIES |= {"disease's name": 10, "all words": 20}
ITERATIONS = 25
MIN_PAIRS = 4  # that have a feature, for it to get a weight
# A column of this size stands for the intercept, which the penalty then hardly touches.
INTERCEPT = 5.0
# The least probability of CAUSES, TREATS and ASSOCIATED. The last is the weakest claim, so it must be the likeliest.
THRESHOLDS = (0.25, 0.3, 0.5)


class LabelledPaper(NamedTuple):
    document: Document  # with linked mentions, and `relations` of RELATION_TYPES between their ids
    unmarked: tuple[str, ...]  # the types that its corpus does not mark, which a pair that it leaves out may have
    weight: float
    paper: int  # copies of one paper stay in one fold


def fit_reader() -> Network:
    documents = list(grammar.sentences(SENTENCES))
    pairs = EntityPairs(documents, Text([document.text for document in documents]), {})
    labels = _labels(pairs, documents, READINGS)[pairs.pair[pairs.in_sentence]]
    return new_network(Outline(pairs).features(), ClassTargets(labels, np.ones(len(labels))), READER_UNITS, READER)


def _labels(pairs: EntityPairs, documents: Sequence[Document], names: Sequence[str]) -> Bools:
    """A row for each pair, True at its type's place among the names, or at the first where it has none."""
    stated = {(n, r.source, r.target): names.index(r.type) for n, d in enumerate(documents) for r in d.relations}
    ids = [pairs.links[occurrence].id for occurrence in pairs.opening.tolist()]
    keys = zip(_documents(pairs).tolist(), pairs.chemical.tolist(), pairs.disease.tolist(), strict=True)
    return np.eye(len(names), dtype=bool)[[stated.get((n, ids[a], ids[b]), 0) for n, a, b in keys]]


def _documents(pairs: EntityPairs) -> Ints:
    numbers: Ints = pairs.text.document[pairs.spans.first[pairs.opening[pairs.chemical]]]
    return numbers


def fit(examples: Sequence[LabelledPaper], indexes: Mapping[str, Index], reader: Network) -> ExtractorWeights:
    documents = [example.document for example in examples]
    scorer = Scorer(EntityPairs(documents, Text([document.text for document in documents]), indexes), reader)
    columns = zip(*(([t in e.unmarked for t in RELATION_TYPES], e.weight, e.paper) for e in examples), strict=True)
    unmarked, weight, paper = (np.array(column)[_documents(scorer.pairs)] for column in columns)
    allowed = _labels(scorer.pairs, documents, ("", *RELATION_TYPES))
    allowed[:, 1:] |= unmarked & allowed[:, :1]
    slots, table, held_out = _fit_linear(scorer, allowed, weight, np.unique(paper, return_inverse=True)[1] % FOLDS)
    features = scorer.features(held_out, unmarked[:, TREATS].astype(float))
    network = new_network(features, ClassTargets(allowed, weight), UNITS, SCHEDULE, MEMBERS)
    return ExtractorWeights(reader, slots, table, network, np.array(THRESHOLDS))


def _fit_linear(scorer: Scorer, allowed: Bools, weight: Floats, fold: Ints) -> tuple[Ints, Floats, Features]:
    """The slots and their table, and each pair's scores from models that did not see its paper."""
    matrices = {
        name: sparse.csr_array((bag.values, (bag.rows, bag.slots)), shape=(bag.size, 1 << SLOT_BITS))[rows]
        for bag, uses in scorer.bags
        for name, rows in uses.items()
    }
    matrices["all words"] = sum(matrices.values())
    types = len(RELATION_TYPES)
    table, held_out = np.zeros((1 << SLOT_BITS, 2 * types)), Features()
    for name, whole in matrices.items():
        slots = np.flatnonzero(np.bincount(whole.indices) >= MIN_PAIRS)
        matrix = sparse.hstack([whole[:, slots], np.full((len(fold), 1), INTERCEPT)], format="csr")
        held_out[name] = scores = np.zeros((len(fold), types))
        for held in (*(fold == n for n in range(FOLDS)), fold < 0):  # the last fit leaves nothing out
            fitted = linear.fit(matrix[~held], allowed[~held], PENALTIES[name], ITERATIONS, weight[~held])[:-1]
            scores[held] = matrix[held][:, :-1] @ fitted
        table[slots, slice(types, None) if name == "all words" else slice(types)] += fitted
    slots = np.flatnonzero(table.any(axis=1))
    return slots, table[slots], held_out
