"""Training the default method on a corpus: its seen mentions and relations, the projection and the ranker."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import hashes
from reel_db.data import Document, Mention, RelationSet
from reel_db.index import hierarchy
from reel_db.index.concepts import Index, Indexes
from reel_db.index.related import relate
from reel_db.learning import corpus
from reel_db.learning.model import Model
from reel_db.learning.optimiser import Schedule, tuned
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.memory import Seen, is_symbol
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.readings import main_readings
from reel_db.linker.auto.training.examples import TrainingSet, together
from reel_db.linker.auto.training.projection import fit_projection
from reel_db.linker.auto.weights import Weights, default_documents, default_weights
from reel_db.linker.graph import Graph, LocalGraph

log = logging.getLogger(__name__)

# The ranker is fitted on each fold's documents, with a memory and a projection made from the other folds'.
FOLDS = 8
# Fewer labelled surface forms than this would only add noise to the default weights.
MIN_EXAMPLES = 200
# More documents than this teach the ranker nothing further. The memory and the projection take them all.
MAX_DOCUMENTS = 4_000
TUNE_MATCHING = Schedule(epochs=8, rate=0.001, decay=0.02)
TUNE_CONTEXT = Schedule(epochs=4, rate=0.001, decay=0.02)


def fit(model: Model, documents: list[Document], index: Index, graph: Graph, start: Weights | None = None) -> None:
    """Fill the model's settings and arrays."""
    weights = start or default_weights()
    model.settings = remembered(documents, index) | {"weights": weights.version}
    keys = document_keys(documents)
    # The default projection has seen the labels of some public corpora. The folds of those must not build on it.
    familiar = bool(np.isin(keys, default_documents()).any())
    whole = _training_set(model, documents, index, graph)
    if found := _tune(whole, (keys % FOLDS).tolist(), weights, familiar, with_context=True):
        model.arrays = found.tunable()


def retuned(model: Model, index: Index, weights: Weights) -> Weights:
    """The weights, tuned on the labels that a model remembers, whatever weights the model was first tuned from.

    Each text is dealt to as many documents as it stood in. These have no text, so a short form is left to the model's
    memory, and the network that reads documents stays as it is.
    """
    log.info("The model was trained with an earlier reel-db. Its labels are being fitted to this one's weights, once.")
    seen = [entry for entry in starmap(Seen, model.settings["seen"]) if not is_symbol(entry.text)]
    documents = [Document([]) for _ in range(max(len(model.documents), FOLDS))]
    for entry, first in zip(seen, hashes(entry.text for entry in seen).tolist(), strict=True):
        for n in range(first, first + entry.documents):
            documents[n % len(documents)].mentions.append(Mention(entry.text, gold=tuple(entry.ids)))
    whole = _training_set(model, documents, index, LocalGraph(Indexes([index])))
    # Without its texts there is no telling whether the defaults saw this corpus.
    fold_of = [n % FOLDS for n in range(len(documents))]
    return _tune(whole, fold_of, weights, familiar=True, with_context=False) or weights


def _training_set(model: Model, documents: list[Document], index: Index, graph: Graph) -> TrainingSet:
    heads = index.resolve([model.branch]).get(model.branch)
    return TrainingSet(index, graph, documents, hierarchy.branch(index, np.array(heads)) if heads else None)


@one_blas_thread()
def _tune(
    whole: TrainingSet, fold_of: list[int], weights: Weights, familiar: bool, with_context: bool
) -> Weights | None:
    """None where there are too few examples."""
    if np.count_nonzero(whole.labelled.weight) < MIN_EXAMPLES or len(set(fold_of)) < 2:
        return None
    unbiased = Projection.identity() if familiar else weights.projection

    def projection(documents: Sequence[Document], base: Projection) -> Projection:
        return fit_projection(replace(whole, documents=documents).projection_examples(weights), weights.vectors, base)

    folds = []
    for fold in sorted(set(fold_of)):
        held_out, rest = split(whole.documents, fold_of, fold)
        part = replace(whole, documents=held_out[: MAX_DOCUMENTS // FOLDS], model=memory_of(rest, whole.index))
        part.projection = projection(rest, unbiased)
        folds += [part, part.decoys()]
    lists = together([lists for part in folds for lists in part.matching_lists(weights)])
    weights = weights._replace(matching=tuned(weights.matching, *lists, TUNE_MATCHING))
    if with_context:
        lists = together([part.context_lists(weights) for part in folds])
        weights = weights._replace(context=tuned(weights.context, *lists, TUNE_CONTEXT))
    return weights._replace(projection=projection(whole.documents, weights.projection))


def remembered(documents: Sequence[Document], index: Index) -> dict[str, Any]:
    """The labels of each text, as typed and with its abbreviations written out, and the related pairs of ids."""
    votes: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for document in documents:
        long = main_readings([mention.text for mention in document.mentions], document.text)
        labelled = (mention for mention in document.mentions if mention.gold is not None)
        votes.update({(text, tuple(m.gold or ())) for m in labelled for text in (m.text, long[m.text])})
    pairs = RelationSet("", (), tuple(relation for document in documents for relation in document.relations))
    return {
        "seen": [list(Seen(text, list(ids), count)) for (text, ids), count in sorted(votes.items())],
        "related": sorted({(edge.start.id, edge.end.id) for edge in relate([pairs], [index])}),
    }


def memory_of(documents: Sequence[Document], index: Index) -> Model:
    """A model that remembers those documents, and has no weights of its own."""
    return Model("auto", "", {}, dict(corpus.gold_counts(documents)), [], settings=remembered(documents, index))


def document_keys(documents: Sequence[Document]) -> NDArray[np.uint64]:
    """Equal for copies of a text, however they are spaced and annotated."""
    contents = (d.text or "\n".join(mention.text for mention in d.mentions) for d in documents)
    return hashes("".join(content.split()) for content in contents)


def split(documents: Sequence[Document], fold_of: Sequence[int], fold: int) -> tuple[list[Document], list[Document]]:
    """That fold's documents, and the others."""
    folded = list(zip(documents, fold_of, strict=True))
    return [d for d, n in folded if n == fold], [d for d, n in folded if n != fold]
