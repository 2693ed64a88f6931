"""The paper's semantic space of the ontology: a unit vector for each concept."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from reel_db.arrays import Bools, Floats
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.linker.contes.words import unit_rows

log = logging.getLogger(__name__)

# Sparse by ancestry; dense from Node2Vec or a reduction.
type Space = "sparse.csr_array | Floats"


def ancestor_steps(index: Index) -> sparse.csr_array:
    """Concepts by concepts: 2^-d at each ancestor d steps up. Any decay follows from it with no second walk."""

    def build(index: Index) -> dict[str, Floats]:
        halved = hierarchy.ancestry(index, np.arange(len(index)), 0.5)
        return {"data": halved.data, "indices": halved.indices, "indptr": halved.indptr}

    arrays = index.part("contes-ancestry-1", build)
    entries = tuple(np.array(arrays[name]) for name in ("data", "indices", "indptr"))
    return sparse.csr_array(entries, (len(index), len(index)))


def ancestry_space(index: Index, decay: float) -> sparse.csr_array:
    """1 at the concept and decay^d at each ancestor d steps up, scaled to unit length."""
    space = ancestor_steps(index).astype(float)
    space.data = decay ** -np.log2(space.data)
    space.eliminate_zeros()
    space.data /= np.repeat(np.sqrt(space.power(2).sum(axis=1)), np.diff(space.indptr))
    return space


def stored_space(index: Index, ids: Sequence[str], vectors: Floats) -> Floats:
    """A model's own vectors, in this release's order. A concept that it never saw has zeros."""
    numbers = index.numbers(ids)
    space = np.zeros((len(index), vectors.shape[1]))
    space[numbers[numbers >= 0]] = vectors[numbers >= 0]
    if new := len(index) - int((numbers >= 0).sum()):
        log.warning("The model has no vector for %d new concepts of %s: train it again.", new, index.info.name)
    return unit_rows(space)


def live_concepts(index: Index) -> Bools:
    """Obsolete concepts have no names, and are never predicted."""
    return np.bincount(index.name_concept, minlength=len(index)) > 0


def name_targets(index: Index) -> sparse.csr_array:
    """Concepts by names: 1 where the name is the concept's."""
    names = np.arange(len(index.names))
    return sparse.csr_array((np.ones(len(names)), (index.name_concept, names)), (len(index), len(names)))


def id_targets(index: Index, golds: Sequence[Sequence[str]]) -> sparse.csr_array:
    """Concepts by examples: each example's weight of 1, shared among the concepts that its ids stand for."""
    resolved = index.resolve(identifier for gold in golds for identifier in gold)
    concepts = [sorted({n for identifier in gold for n in resolved.get(identifier, ())}) for gold in golds]
    rows = np.array([n for numbers in concepts for n in numbers], int)
    counts = np.array([len(numbers) for numbers in concepts], int)
    columns = np.repeat(np.arange(len(golds)), counts)
    return sparse.csr_array((1 / counts[columns], (rows, columns)), (len(index), len(golds)))
