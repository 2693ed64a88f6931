"""What follows from is_a: ancestors, branches and information content. A cycle does no harm."""

import numpy as np
from scipy import sparse

from reel_db.arrays import Arrays, Bools, Floats, Ints
from reel_db.index.concepts import Index


def parent_matrix(index: Index) -> sparse.csr_array:
    """True at (concept, parent)."""
    parents = index.parents
    entries = (np.ones(len(parents.values), bool), np.array(parents.values), np.array(parents.offsets))
    return sparse.csr_array(entries, shape=(len(index), len(index)))


def ancestry(index: Index, concepts: Ints, decay: float) -> sparse.csr_array:
    """A row for each concept: 1 at itself and decay^d at each ancestor d steps up, by the shortest path."""
    parents, rows = parent_matrix(index), np.arange(len(concepts))
    frontier = sparse.csr_array((np.ones(len(rows), bool), (rows, concepts)), shape=(len(rows), len(index)))
    seen, weights, weight = frontier, frontier.astype(np.float32), 1.0
    while decay and frontier.nnz:
        frontier = (frontier @ parents) > seen
        weight *= decay
        seen, weights = seen + frontier, weights + frontier.astype(np.float32) * np.float32(weight)
    return weights


def branch(index: Index, heads: Ints) -> Bools:
    """True for the heads and everything under them."""
    children = parent_matrix(index).T.tocsr()
    inside = np.zeros(len(index), bool)
    while len(heads):
        inside[heads] = True
        below = children[heads].indices
        heads = np.unique(below[~inside[below]])
    return inside


def top_concepts(index: Index) -> Ints:
    """The roots and their children."""
    is_root = np.diff(index.parents.offsets) == 0
    return np.flatnonzero(is_root | (parent_matrix(index) @ is_root))


def information_content(index: Index) -> Floats:
    """1 - ln(size of the concept's branch) / ln(concepts + 1): 1 for a leaf, near 0 for a root."""
    sizes: Floats = 1 - np.log(index.part("branch-sizes-1", _branch_sizes)["sizes"]) / np.log(len(index) + 1)
    return sizes


def _branch_sizes(index: Index) -> Arrays:
    sizes = np.zeros(len(index), np.int32)
    block = 50_000  # concepts whose ancestors are held at once
    for start in range(0, len(index), block):
        ancestors = ancestry(index, np.arange(start, min(start + block, len(index))), 1.0)
        sizes += np.bincount(ancestors.indices, minlength=len(index))
    return {"sizes": sizes}
