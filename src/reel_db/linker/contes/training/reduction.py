"""The paper's three ways to shrink the concept vectors, from scikit-learn. Each refuses a size it cannot take."""

from collections.abc import Callable
from typing import Any

from scipy import sparse

from reel_db.arrays import Floats
from reel_db.errors import InputError, require
from reel_db.linker.contes.words import unit_rows

DEFAULT_DIMENSIONS = {"pca": 256, "mds": 256, "tsne": 3}
# Up to here a concepts x concepts matrix takes 200 MB, and decomposing it under a minute.
MAX_DENSE_CONCEPTS = 5_000
# Past that, PCA iterates on the sparse vectors, with several concepts x dimensions arrays of up to 500 MB...
MAX_SPARSE_CELLS = 64_000_000
# ...in time that grows with the square of the dimensions.
MAX_SPARSE_DIMENSIONS = 512
# Barnes-Hut t-SNE exists only up to 3 dimensions, and compares all pairs once to find neighbours.
MAX_TREE_DIMENSIONS = 3
MAX_TREE_CONCEPTS = 25_000
# Exact t-SNE visits concepts x concepts x dimensions cells in each of 1,000 steps; this many take minutes.
MAX_EXACT_CELLS = 50_000_000
# SMACOF starts from classical scaling, and gains little after this many steps.
MDS_STEPS = 30
# scikit-learn's default, which must stay below the number of concepts.
PERPLEXITY = 30


def reducer(name: str, dimensions: int | None, concepts: int) -> Callable[[sparse.csr_array], Floats]:
    """The reduction as a function, once it is known to be feasible."""
    size = dimensions or max(1, min(DEFAULT_DIMENSIONS[name], concepts - 1))
    if size >= concepts:
        raise InputError(f"{size:,} dimensions do not reduce the vectors of {concepts:,} concepts: give fewer.")
    title, method, most = {
        "pca": ("PCA", _pca, _most_for_pca),
        "mds": ("MDS", _mds, _most_for_mds),
        "tsne": ("t-SNE", _tsne, _most_for_tsne),
    }[name]
    if size > (limit := most(concepts)):
        fewer = f"give --dimensions {limit} or fewer, or " if limit else ""
        raise InputError(
            f"{title} cannot reduce {concepts:,} concepts{f' to {size:,} dimensions' if limit else ''} in reasonable "
            f"time and memory: {fewer}leave out --reduction, which trains exactly at any size."
        )
    require("sklearn", "contes")
    return lambda space: unit_rows(method(space, size))


def _most_for_pca(concepts: int) -> int:
    return concepts if concepts <= MAX_DENSE_CONCEPTS else min(MAX_SPARSE_DIMENSIONS, MAX_SPARSE_CELLS // concepts)


def _most_for_mds(concepts: int) -> int:
    return concepts if concepts <= MAX_DENSE_CONCEPTS else 0


def _most_for_tsne(concepts: int) -> int:
    return max(MAX_TREE_DIMENSIONS, MAX_EXACT_CELLS // concepts**2) if concepts <= MAX_TREE_CONCEPTS else 0


def _pca(space: sparse.csr_array, size: int) -> Any:
    solver = "covariance_eigh" if space.shape[0] <= MAX_DENSE_CONCEPTS else "arpack"
    return require("sklearn.decomposition", "contes").PCA(size, svd_solver=solver, random_state=0).fit_transform(space)


def _mds(space: sparse.csr_array, size: int) -> Any:
    distances = require("sklearn.metrics", "contes").euclidean_distances(space)
    # On Euclidean distances, classical scaling is PCA.
    smacof = require("sklearn.manifold", "contes").smacof
    return smacof(distances, n_components=size, init=_pca(space, size), n_init=1, max_iter=MDS_STEPS)[0]


def _tsne(space: sparse.csr_array, size: int) -> Any:
    method = "barnes_hut" if size <= MAX_TREE_DIMENSIONS else "exact"
    perplexity = min(PERPLEXITY, space.shape[0] / 3)
    tsne = require("sklearn.manifold", "contes").TSNE
    points = tsne(size, perplexity=perplexity, method=method, init="random", random_state=0).fit_transform(space)
    return points - points.mean(axis=0)  # cosines are taken about the origin
