"""All that is learned: word vectors, word swaps, the projection and three networks. Defaults ship in the package."""

from enum import Flag, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from reel_db.arrays import Arrays
from reel_db.learning.features import Features
from reel_db.learning.network import Network
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.swaps import Swaps, Usage
from reel_db.linker.auto.vectors import WordVectors

VECTORS_FILE = Path(__file__).with_name("vectors.npz")
USAGE_FILE = Path(__file__).with_name("usage.npz")
RANKER_FILE = Path(__file__).with_name("ranker.npz")


class Part(Flag):
    """What an ablation can leave out. A feature's name starts with its part's."""

    ABBREVIATIONS = auto()
    COMPOSITES = auto()
    FORMULAS = auto()
    SPELLING = auto()
    MEANING = auto()
    PROJECTION = auto()
    CONTRAST = auto()
    HIERARCHY = auto()
    CONTEXT = auto()
    GRAPH = auto()


ALL_PARTS = ~Part(0)


class Weights(NamedTuple):
    vectors: WordVectors
    usage: Usage
    projection: Projection
    matching: Network  # scores a text's candidates, whatever its document
    context: Network  # scores them again within the document
    breadth: Network  # says whether a concept is more general than the text
    parts: Part = ALL_PARTS

    @property
    def version(self) -> str:
        """Changes with every refit. What a model tuned from these weights is of no use with any others."""
        return xxh3_64_hexdigest(self.matching.hidden.tobytes() + self.context.hidden.tobytes())

    def visible(self, features: Features) -> Features:
        """The features, with zeros for those of the parts that are left out."""
        hidden = {str(part.name).lower() for part in ~self.parts}
        return features | {key: 0 * features[key] for key in features if hidden and key.partition(".")[0] in hidden}

    def tunable(self) -> Arrays:
        """What training on a corpus changes."""
        projection = {f"projection.{field}": values for field, values in self.projection._asdict().items()}
        return projection | self.matching.pack("matching") | self.context.pack("context")

    def with_tuned(self, arrays: Arrays) -> "Weights":
        return Weights(self.vectors, self.usage, *_tunable(arrays), self.breadth, self.parts)


def _tunable(arrays: Arrays) -> tuple[Projection, Network, Network]:
    projection = Projection(*(arrays[f"projection.{field}"] for field in Projection._fields))
    return projection, Network.unpack(arrays, "matching"), Network.unpack(arrays, "context")


@cache
def default_vectors() -> WordVectors:
    with np.load(VECTORS_FILE) as arrays:
        return WordVectors(dict(arrays))


@cache
def default_weights() -> Weights:
    with np.load(RANKER_FILE) as file:
        ranker = dict(file)
    return Weights(default_vectors(), default_usage(), *_tunable(ranker), Network.unpack(ranker, "breadth"))


@cache
def default_usage() -> Usage:
    with np.load(USAGE_FILE) as file:
        return Usage({name: file[name] for name in ("affixes", "digest")}, _default_swaps)


def _default_swaps() -> Swaps:
    with np.load(USAGE_FILE) as file:
        return Swaps(*(file[field] for field in Swaps._fields))


def default_documents() -> NDArray[np.uint64]:
    """Hashes of the documents that the defaults were fitted on."""
    with np.load(RANKER_FILE) as ranker:
        return np.asarray(ranker["documents"])
