"""What `train` learns from a corpus, whatever the method."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reel_db.arrays import Arrays, Floats
from reel_db.index.concepts import Index


@dataclass
class Model:
    """What `train` learns from a corpus."""

    method: str
    ontology: str
    sample: dict[str, str]  # some of that ontology's ids and labels, by which its other releases are recognised
    counts: dict[str, int]  # how often the corpus uses each concept
    documents: list[str]  # content digests of the corpus, by which `evaluate` notices a leak
    branch: str = ""  # the concept that heads all of those, if there is one near the top
    settings: dict[str, Any] = field(default_factory=dict)  # the method's own, as JSON
    arrays: Arrays = field(default_factory=dict)

    def fits(self, index: Index) -> bool:
        """Whether most of the ids that the two ontologies share mean the same in both."""
        numbers = index.numbers(list(self.sample))
        same = [
            index.labels[number].casefold() == label.casefold()
            for number, label in zip(numbers.tolist(), self.sample.values(), strict=True)
            if number >= 0
        ]
        return 2 * sum(same) > len(same)

    def concept_counts(self, index: Index) -> Floats:
        """The corpus's count for each of the index's concepts."""
        counts = np.zeros(len(index))
        for identifier, numbers in index.resolve(self.counts).items():
            counts[numbers] += self.counts[identifier]
        return counts
