"""The weights that ship in the package, and which of them serve an ontology."""

from functools import cache
from pathlib import Path

import numpy as np

from reel_db.arrays import Arrays
from reel_db.finder.counts import LabelCounts
from reel_db.finder.tagger import Tagger
from reel_db.index import routing
from reel_db.index.concepts import Index
from reel_db.text.tokens import Keys

FOLDER = Path(__file__).with_name("weights")
GENERAL = "general"
# The kinds of ontology that have a tagger of their own.
KINDS = ("disease", "chemical", "habitat")


def kind_of(index: Index) -> str:
    """An ontology of phenotypes has more than a corpus of diseases marks, and so goes with the unknown kinds."""
    kinds = set(map(routing.kind_of, index.info.types))
    if "habitat" in kinds:
        return "habitat"
    return kinds.pop() if len(kinds) == 1 and kinds <= set(KINDS) else GENERAL


@cache
def tagger(kind: str) -> Tagger:
    return Tagger.unpack(read(kind), "tagger")


def documents(kind: str) -> Keys:
    """The `document_keys` of the documents that the tagger's counts hold."""
    return read(kind)["documents"]


@cache
def habits() -> LabelCounts:
    return LabelCounts.unpack(read("habits"), "habits")


@cache
def read(name: str) -> Arrays:
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return dict(arrays)


def write(name: str, arrays: Arrays) -> None:
    """Counts are stored in half precision, which is ample for their logarithms."""
    small = {key: array.astype(np.float16) if key.endswith(".counts") else array for key, array in arrays.items()}
    FOLDER.mkdir(exist_ok=True)
    np.savez_compressed(FOLDER / f"{name}.npz", allow_pickle=False, **small)
    for cached in (read, tagger, habits):
        cached.cache_clear()
