"""What a CONTES model holds, written and read in one place.

Least squares needs only two sums over the examples, X'X and G'X. The model holds the corpus's share of both.
The ontology's share comes from its index at link time, which keeps the file small and fits any release exactly.
"""

from dataclasses import dataclass

import numpy as np

from reel_db.arrays import Floats, Strings
from reel_db.errors import InputError
from reel_db.learning.model import Model
from reel_db.linker.contes.words import EncodedWords, TabledWords, WordEmbedding

FORMAT_VERSION = 1
_SETTINGS = ("encoder", "head", "labels", "exact_names", "decay", "regularisation")


@dataclass(frozen=True)
class Fitted:
    encoder: str | None  # None when the word vectors are a table
    words: WordEmbedding
    head: bool
    labels: bool  # the ontology's names were among the examples
    exact_names: bool
    decay: float | None  # None for Node2Vec
    regularisation: float
    gram: Floats  # X'X over the corpus's mentions
    taught_ids: list[str]  # the corpus's concepts...
    taught: Floats  # ...and the sum of the vectors of each one's mentions
    space_ids: list[str]  # for Node2Vec or a reduction, the concepts...
    space: Floats  # ...and their vectors; both empty for plain ancestry

    def write(self, model: Model) -> None:
        model.settings |= {"contes_format": FORMAT_VERSION} | {name: getattr(self, name) for name in _SETTINGS}
        model.arrays |= self.words.arrays
        model.arrays |= Strings.pack("taught_ids", self.taught_ids) | Strings.pack("space_ids", self.space_ids)
        model.arrays |= {
            "gram": self.gram,
            "taught": self.taught.astype(np.float32),
            "space": self.space.astype(np.float16),
        }

    @staticmethod
    def read(model: Model) -> "Fitted":
        settings, arrays = model.settings, model.arrays
        try:
            if settings["contes_format"] > FORMAT_VERSION:
                raise InputError("This CONTES model is in a newer format than this reel-db reads: upgrade reel-db.")
            encoder = settings["encoder"]
            return Fitted(
                **{name: settings[name] for name in _SETTINGS},
                words=EncodedWords(encoder, arrays["probe"]) if encoder else TabledWords(arrays),
                gram=arrays["gram"],
                taught_ids=Strings(arrays, "taught_ids").all(),
                taught=arrays["taught"].astype(float),
                space_ids=Strings(arrays, "space_ids").all(),
                space=arrays["space"],
            )
        except KeyError as error:
            raise InputError(f"This CONTES model lacks {error}: make it again with `reel-db train`.") from error
