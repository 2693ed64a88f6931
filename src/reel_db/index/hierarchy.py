"""What follows from is_a: ancestors, branches and information content. A cycle does no harm."""

import numpy as np
from scipy import sparse

from reel_db.arrays import Arrays, Bools, Floats, Ints, Lists, blocks, distinct
from reel_db.index.concepts import Index


def parent_matrix(index: Index) -> sparse.csr_array:
    """True at (concept, parent)."""
    parents = index.parents
    entries = (np.ones(len(parents.values), bool), np.array(parents.values), np.array(parents.offsets))
    return sparse.csr_array(entries, shape=(len(index), len(index)))


def children(index: Index) -> Lists:
    return Lists(index.part("children-1", _children), "children")


def _children(index: Index) -> Arrays:
    matrix = parent_matrix(index).T.tocsr()
    return {"children.offsets": matrix.indptr, "children.values": matrix.indices}


def ancestry(index: Index, concepts: Ints, decay: float) -> sparse.csr_array:
    """A row for each concept: 1 at itself and decay^d at each ancestor d steps up, by the shortest path."""
    frontier = np.arange(len(concepts), dtype=np.int64) << 32 | concepts
    levels, seen = [frontier], [frontier]
    while decay and len(frontier):
        child, parent = index.parents.take(frontier & 0xFFFFFFFF)
        frontier = distinct(frontier[child] >> 32 << 32 | parent)
        for run in seen:
            frontier = frontier[run[np.searchsorted(run, frontier) % len(run)] != frontier]
        levels.append(frontier)
        seen.append(frontier)
        # Runs are merged as they grow alike in size, so that a step's cost does not grow with the depth.
        while len(seen) > 1 and len(seen[-2]) <= 2 * len(seen[-1]):
            seen.append(np.sort(np.concatenate([seen.pop(), seen.pop()]), kind="stable"))
    pairs = np.concatenate(levels)
    weights = np.repeat((decay ** np.arange(len(levels))).astype(np.float32), list(map(len, levels)))
    places = (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)
    return sparse.csr_array((weights, places), shape=(len(concepts), len(index)))


def branch(index: Index, heads: Ints) -> Bools:
    """True for the heads and everything under them."""
    inside = np.zeros(len(index), bool)
    while len(heads):
        inside[heads] = True
        below = children(index).take(heads)[1]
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
    """A concept with one parent adds its count to that parent's. Only the others need their ancestors listed."""
    offsets, parents = index.parents.offsets, index.parents.values
    only_parent = np.where(np.diff(offsets) == 1, np.concatenate([parents, [-1]])[offsets[:-1]], -1)
    waiting = np.bincount(only_parent[only_parent >= 0], minlength=len(index))
    ready, children_left, parent_of = np.flatnonzero(waiting == 0).tolist(), waiting.tolist(), only_parent.tolist()
    counts, passed_up = [1] * len(index), np.zeros(len(index), bool)
    for concept in ready:  # which grows
        if (parent := parent_of[concept]) >= 0:
            counts[parent] += counts[concept]
            children_left[parent] -= 1
            if not children_left[parent]:
                ready.append(parent)
    passed_up[ready] = only_parent[ready] >= 0
    top = list(range(len(index)))  # where each concept's count ends up
    for concept in reversed(ready):
        top[concept] = top[parent_of[concept]] if parent_of[concept] >= 0 else concept
    below, others, tops = np.array(counts), np.flatnonzero(~passed_up), np.array(top)
    sizes = below * passed_up
    for block in blocks(len(others)):
        row, ancestor = ancestry(index, others[block], 1.0).nonzero()
        sizes += np.bincount(ancestor, below[others[block]][row], len(index)).astype(int)
        twice = ancestor[passed_up[ancestor] & (tops[ancestor] == others[block][row])]  # in a cycle
        sizes[twice] -= below[twice]
    return {"sizes": sizes.astype(np.int32)}
