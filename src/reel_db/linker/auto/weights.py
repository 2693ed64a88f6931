"""All that is learned: the word vectors and the ranker's two networks. The defaults ship in the package."""

from enum import Flag, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reel_db.linker.arrays import Arrays
from reel_db.linker.auto.network import Network
from reel_db.linker.auto.vectors import WordVectors

VECTORS_FILE = Path(__file__).with_name("vectors.npz")
RANKER_FILE = Path(__file__).with_name("ranker.npz")


class Part(Flag):
    """What an ablation can leave out. A feature's name starts with its part's."""

    ABBREVIATIONS = auto()
    COMPOSITES = auto()
    FORMULAS = auto()
    SPELLING = auto()
    MEANING = auto()
    HIERARCHY = auto()
    CONTEXT = auto()
    GRAPH = auto()


ALL_PARTS = ~Part(0)


class Weights(NamedTuple):
    vectors: WordVectors
    matching: Network  # scores a text's candidates, whatever its document
    context: Network  # scores them again within the document
    parts: Part = ALL_PARTS

    def ranker_arrays(self) -> Arrays:
        return self.matching.pack("matching") | self.context.pack("context")

    @staticmethod
    def of(vectors: WordVectors, ranker: Arrays) -> "Weights":
        return Weights(vectors, Network.unpack(ranker, "matching"), Network.unpack(ranker, "context"))


@cache
def default_weights() -> Weights:
    with np.load(VECTORS_FILE) as vectors, np.load(RANKER_FILE) as ranker:
        return Weights.of(WordVectors(dict(vectors)), dict(ranker))
