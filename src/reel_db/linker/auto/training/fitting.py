"""Training the default method on a corpus: its seen mentions and relations, the projection and the ranker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import hashes
from reel_db.data import Document, RelationSet
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning import corpus
from reel_db.learning.model import Model
from reel_db.learning.optimiser import Schedule, tuned
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.memory import Seen
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.readings import main_readings
from reel_db.linker.auto.training.examples import TrainingSet, together
from reel_db.linker.auto.training.projection import fit_projection
from reel_db.linker.auto.weights import Weights, default_documents, default_weights
from reel_db.linker.graph import Graph
from reel_db.relations import derivation

# The ranker is fitted on each fold's documents, with a memory and a projection made from the other folds'.
FOLDS = 8
# Fewer labelled surface forms than this would only add noise to the default weights.
MIN_EXAMPLES = 200
# More documents than this teach the ranker nothing further. The memory and the projection take them all.
MAX_DOCUMENTS = 4_000
TUNE_MATCHING = Schedule(epochs=8, rate=0.001, decay=0.02)
TUNE_CONTEXT = Schedule(epochs=4, rate=0.001, decay=0.02)


@one_blas_thread()
def fit(model: Model, documents: list[Document], index: Index, graph: Graph, start: Weights | None = None) -> None:
    """Fill the model's settings and arrays."""
    weights = start or default_weights()
    model.settings = remembered(documents, index) | {"weights": weights.version}
    heads = index.resolve([model.branch]).get(model.branch)
    whole = TrainingSet(index, graph, documents, hierarchy.branch(index, np.array(heads)) if heads else None)
    keys = document_keys(documents)
    fold_of = (keys % FOLDS).tolist()
    if np.count_nonzero(whole.labelled.weight) < MIN_EXAMPLES or len(set(fold_of)) < 2:
        return
    # The default projection has seen the labels of some public corpora. The folds of those must not build on it.
    familiar = np.isin(keys, default_documents()).any()
    unbiased = Projection.identity() if familiar else weights.projection

    def projection(own: Sequence[Document], base: Projection) -> Projection:
        return fit_projection(replace(whole, documents=own).projection_examples(weights), weights.vectors, base)

    lessons = []
    for fold in sorted(set(fold_of)):
        own, rest = split(documents, fold_of, fold)
        held_out = own[: MAX_DOCUMENTS // FOLDS]
        lesson = replace(whole, documents=held_out, model=memory_of(rest, index), projection=projection(rest, unbiased))
        lessons += [lesson, lesson.decoys()]
    lists = [lists for lesson in lessons for lists in lesson.matching_lists(weights)]
    weights = weights._replace(matching=tuned(weights.matching, *together(lists), TUNE_MATCHING))
    context = tuned(weights.context, *together([lesson.context_lists(weights) for lesson in lessons]), TUNE_CONTEXT)
    model.arrays = weights._replace(
        context=context, projection=projection(documents, weights.projection)
    ).ranker_arrays()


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
        "related": sorted({(edge.start.id, edge.end.id) for edge in derivation.relate([pairs], [index])}),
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
