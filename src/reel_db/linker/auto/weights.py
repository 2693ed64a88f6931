"""All that is learned: word vectors, the projection and the ranker's two networks. The defaults ship in the package."""

from enum import Flag, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Arrays
from reel_db.learning.network import Network
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.vectors import WordVectors

VECTORS_FILE = Path(__file__).with_name("vectors.npz")
RANKER_FILE = Path(__file__).with_name("ranker.npz")
# The word vectors and the features' meanings are part of the model format: a change to either needs a migration.
FEATURES_VERSION = 1


class Part(Flag):
    """What an ablation can leave out. A feature's name starts with its part's."""

    ABBREVIATIONS = auto()
    COMPOSITES = auto()
    FORMULAS = auto()
    SPELLING = auto()
    MEANING = auto()
    PROJECTION = auto()
    HIERARCHY = auto()
    CONTEXT = auto()
    GRAPH = auto()


ALL_PARTS = ~Part(0)


class Weights(NamedTuple):
    vectors: WordVectors
    projection: Projection
    matching: Network  # scores a text's candidates, whatever its document
    context: Network  # scores them again within the document
    parts: Part = ALL_PARTS

    @property
    def version(self) -> str:
        """What a model's own weights were fitted to, and are useless without."""
        return f"{FEATURES_VERSION}-{self.vectors.digest}"

    def ranker_arrays(self) -> Arrays:
        return {
            f"{name}.{field}": np.asarray(values)
            for name in ("projection", "matching", "context")
            for field, values in getattr(self, name)._asdict().items()
        }

    @staticmethod
    def of(vectors: WordVectors, ranker: Arrays) -> "Weights":
        projection = Projection(*(ranker[f"projection.{field}"] for field in Projection._fields))
        for name in ("matching", "context"):
            single = {key: ranker[key].reshape(-1, 1) for key in (f"{name}.output", f"{name}.direct")}
            ranker = {f"{name}.offset": np.zeros(1, np.float32)} | ranker | single
        return Weights(vectors, projection, Network.unpack(ranker, "matching"), Network.unpack(ranker, "context"))


@cache
def default_weights() -> Weights:
    with np.load(VECTORS_FILE) as vectors, np.load(RANKER_FILE) as ranker:
        return Weights.of(WordVectors(dict(vectors)), dict(ranker))


def default_documents() -> NDArray[np.uint64]:
    """Hashes of the documents that the defaults were fitted on."""
    with np.load(RANKER_FILE) as ranker:
        return np.asarray(ranker["documents"])
