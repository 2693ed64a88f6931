"""Node2Vec (Grover and Leskovec 2016): skip-gram over biased random walks along is_a, taken in both directions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reel_db.arrays import Floats, Ints
from reel_db.errors import InputError, require
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.linker.contes.options import ContesOptions
from reel_db.linker.contes.words import unit_rows
from reel_db.progress import progress

# The paper's width and walks from each node.
DEFAULT_DIMENSIONS = 128
WALKS = 10
# Half the paper's length and window: a hierarchy is crossed in far fewer steps than a social network.
WALK_LENGTH = 40
WINDOW = 5


@dataclass
class _Sentences:
    """The walks as gensim reads them, one round at a time."""

    graph: sparse.csr_array
    options: ContesOptions
    advance: Callable[[float], None]

    def __iter__(self) -> Iterator[list[int]]:
        random = np.random.default_rng(0)
        for _ in range(WALKS):
            starts = random.permutation(np.flatnonzero(np.diff(self.graph.indptr)))
            for walk in walks(self.graph, starts, self.options.walk_p, self.options.walk_q, random):
                yield walk.tolist()
            self.advance(1)


def learner(index: Index, options: ContesOptions) -> Callable[[], Floats]:
    """The training as a function, once it is known to be possible."""
    parents = hierarchy.parent_matrix(index)
    graph = (parents + parents.T).tocsr()
    if not graph.nnz:
        raise InputError(f"{index.info.name} has no is_a edges for Node2Vec to walk: leave out --concept-vectors.")
    word2vec = require("gensim.models", "contes").Word2Vec

    def learn() -> Floats:
        size, degrees = options.dimensions or DEFAULT_DIMENSIONS, np.diff(graph.indptr)
        # One worker, so that the same input gives the same model.
        network = word2vec(vector_size=size, window=WINDOW, min_count=0, sg=1, workers=1)
        # A long walk visits each node in proportion to its degree, which saves a pass to count them.
        network.build_vocab_from_freq(dict(enumerate(degrees.tolist())))
        with progress("Node2Vec", WALKS) as advance:
            total = WALKS * np.count_nonzero(degrees)
            network.train(_Sentences(graph, options, advance), total_examples=total, epochs=1)
        vectors = network.wv.vectors[[network.wv.key_to_index[n] for n in range(len(index))]]
        # A few directions, those of the top branches, would dominate every cosine, so the vectors are whitened.
        # A node with no edge keeps its random start, which sets it apart from all others.
        vectors[degrees > 0] -= vectors[degrees > 0].mean(axis=0)
        left, _, right = np.linalg.svd(vectors.astype(float), full_matrices=False)
        return unit_rows(left @ right)

    return learn


def walks(graph: sparse.csr_array, starts: Ints, p: float, q: float, random: np.random.Generator) -> Ints:
    """A walk from each start. A step weighs 1/p if it goes back, 1 to a neighbour of the last node, else 1/q."""
    paths = np.empty((len(starts), WALK_LENGTH), np.int32)
    paths[:, 0] = starts
    for step in range(1, WALK_LENGTH):
        pending = np.arange(len(starts))
        # Rejection sampling, which needs no table for each pair of edges.
        while len(pending):
            here = paths[pending, step - 1]
            paths[pending, step] = drawn = graph.indices[random.integers(graph.indptr[here], graph.indptr[here + 1])]
            if step == 1 or p == q == 1:
                break
            last = paths[pending, step - 2]
            weights = np.where(drawn == last, 1 / p, np.where(graph[last, drawn], 1, 1 / q))
            pending = pending[random.random(len(pending)) * max(1, 1 / p, 1 / q) >= weights]
    return paths
