"""What the pipeline asks of a linking method, and what it hands over."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from reel_db.arrays import Bools, Floats, Ints
from reel_db.linker.graph import EdgeKind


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
class Detailed(Protocol):
    """A proposal that can say more of its candidates."""

    long_forms: dict[int, str]  # for the surface forms that were matched with their abbreviations written out
    broader: Bools  # for each row that `rank` gave: the concept is more general than the surface form


@runtime_checkable
class Naming(Protocol):
    """A method that can tell a name, or a concept's opposite, without ranking any candidate."""

    def are_names(self, texts: Sequence[str]) -> Bools: ...

    def contradict(self, texts: Sequence[str], concepts: Ints) -> Bools: ...


class Method(Protocol):
    """A way to link into one ontology, or one branch of it. One that is also a `Graph` adds its own edges."""

    edges: EdgeKind  # what joins its candidates in the disambiguation graph
    min_score: float  # the default threshold
    exact_stands_alone: bool  # a candidate of similarity 1, in any ontology, rules out the others

    def propose(self, surfaces: Surfaces) -> Proposal: ...
