"""What the pipeline asks of a linking method, and what it hands over."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from reel_db.linker.arrays import Arrays, Bools, Floats, Ints
from reel_db.linker.graph import EdgeKind
from reel_db.linker.index import Index


class Surfaces(NamedTuple):
    """The distinct surface forms of each document in a batch. It holds no gold label, so no method can read one."""

    texts: list[str]
    document: Ints  # a place in `contexts`, ascending
    contexts: Sequence[str]  # the documents' texts


class Candidates(NamedTuple):
    """A row for each (surface form, concept) pair."""

    surface: Ints
    concept: Ints
    name: Ints  # the index's name that matched, or -1
    similarity: Floats  # of that name to the surface form, from 0 to 1
    part: Ints  # which part of a composite mention; each part gets a link

    def take(self, rows: Ints | Bools) -> "Candidates":
        return Candidates(*(column[rows] for column in self))  # type: ignore[arg-type]

    @staticmethod
    def join(parts: Sequence["Candidates"]) -> "Candidates":
        nothing = Candidates(np.empty(0, int), np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0, int))
        return Candidates(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class Proposal(Protocol):
    """A method's candidates for one batch, waiting for their coherence."""

    @property
    def nodes(self) -> Candidates:
        """The candidates that enter the disambiguation graph."""

    def rank(self, coherence: Floats) -> tuple[Candidates, Floats]:
        """The final candidates and their scores, given each node's coherence."""


@runtime_checkable
class Expanding(Protocol):
    """A proposal that matched some surface forms with their abbreviations written out."""

    long_forms: dict[int, str]


class Method(Protocol):
    """A way to link into one ontology, or one branch of it. One that is also a `Graph` adds its own edges."""

    edges: EdgeKind  # what joins its candidates in the disambiguation graph
    min_score: float  # the default threshold
    exact_stands_alone: bool  # a candidate of similarity 1, in any ontology, rules out the others

    def propose(self, surfaces: Surfaces) -> Proposal: ...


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
