"""The least-squares map from terms to concepts, applied factor by factor.

With X the examples' term vectors, G their gold concepts and C the concept vectors, the map is

    W = (X'X + regularisation * I)^-1  X'G  C

Only X'X is dense, and its size depends on the word vectors alone. So nothing of size
concepts x concepts, or even dimensions x concepts, is ever made, and the result is still exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reel_db.arrays import Bools, Floats
from reel_db.linker.contes.concepts import Space
from reel_db.linker.contes.terms import Terms

# Concept-by-mention scores held at once: 32 MB.
BLOCK_CELLS = 4_000_000


class Ridge:
    """(X'X + regularisation * I)^-1, for any regularisation from one decomposition."""

    def __init__(self, gram: Floats) -> None:
        self._values, self._vectors = np.linalg.eigh(gram)

    def inverse(self, regularisation: float) -> Floats:
        # Directions that no example spans are dropped, which at 0 gives ordinary least squares of least norm.
        spanned = self._values > self._values.max() * len(self._values) * np.finfo(float).eps
        vectors = self._vectors[:, spanned]
        inverse: Floats = vectors / (self._values[spanned] + regularisation) @ vectors.T
        return inverse


@dataclass(frozen=True)
class TermMap:
    inverse: Floats
    # G'X, in two parts: the ontology's names, summed by concept, and further vectors with their concepts.
    names: Terms | None
    taught: Floats
    targets: sparse.csr_array  # concepts by rows of `taught`

    def mixtures(self, terms: Floats) -> Floats:
        """Concepts by terms: each term's image under the map, as weights on the concept vectors."""
        solved = self.inverse @ terms.T
        weights: Floats = self.targets @ (self.taught @ solved)
        return weights if self.names is None else weights + self.names.dot(solved)


def cosines(space: Space, mixtures: Floats, allowed: Bools) -> Floats:
    """Terms by concepts. -inf for a concept that is not allowed, and for a term that maps to nothing."""
    images = space.T @ mixtures
    lengths = np.sqrt(np.einsum("ij,ij->j", images, images))
    scores: Floats = space @ images
    scores /= np.where(lengths > 0, lengths, 1)
    scores[~allowed] = scores[:, lengths == 0] = -np.inf
    return scores.T


def blocks(terms: int, concepts: int) -> Iterator[slice]:
    step = max(1, BLOCK_CELLS // concepts)
    return (slice(start, start + step) for start in range(0, terms, step))
