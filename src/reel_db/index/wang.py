"""Wang et al.'s (2007) similarity of two concepts, as the Bacteria Biotope task scores with it."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from reel_db.data import ConceptKey
from reel_db.index import hierarchy
from reel_db.index.concepts import Index

# The task's weight for an is_a step.
WEIGHT = 0.65

Concepts = Collection[ConceptKey]
Ancestors = dict[int, float]


def similarities(pairs: Sequence[tuple[Concepts, Concepts]], indexes: Mapping[str, Index]) -> list[float]:
    """For each pair of sets: the mean, over the concepts of both, of the best similarity to one on the other side."""
    ancestors = _ancestors({key for pair in pairs for side in pair for key in side}, indexes)

    def best(key: ConceptKey, others: Concepts) -> float:
        comparable = (other for other in others if other.ontology == key.ontology)
        return max((_similarity(ancestors[key], ancestors[other]) for other in comparable), default=0.0)

    return [
        (sum(best(key, right) for key in left) + sum(best(key, left) for key in right)) / (len(left) + len(right))
        for left, right in pairs
    ]


def _similarity(a: Ancestors, b: Ancestors) -> float:
    """The weight of the shared ancestors, over that of all. An ancestor d steps up weighs WEIGHT^d."""
    return sum(a[shared] + b[shared] for shared in a.keys() & b.keys()) / (sum(a.values()) + sum(b.values()))


def _ancestors(concepts: Concepts, indexes: Mapping[str, Index]) -> dict[ConceptKey, Ancestors]:
    found = {}
    for name, index in indexes.items():
        keys = [key for key in concepts if key.ontology == name]
        rows = hierarchy.ancestry(index, index.numbers([key.id for key in keys]), WEIGHT)
        numbers, weights = np.split(rows.indices, rows.indptr[1:-1]), np.split(rows.data, rows.indptr[1:-1])
        for n, key in enumerate(keys):
            found[key] = dict(zip(numbers[n].tolist(), weights[n].tolist(), strict=True))
    return found
