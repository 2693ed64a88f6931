"""The linker's view of the concept graph, and the in-process graph that gives it without a server."""

from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from reel_db.arrays import Ints, matches
from reel_db.data import RelatedEdge
from reel_db.index.concepts import Indexes


class EdgeKind(IntFlag):
    SAME_CONCEPT = 1
    ONTOLOGY = 2
    EXTRACTED = 4


class Edges(NamedTuple):
    start: Ints
    end: Ints
    kind: Ints

    @staticmethod
    def of(start: Ints, end: Ints, kind: EdgeKind) -> "Edges":
        return Edges(start, end, np.full(len(start), kind, np.int8))

    @staticmethod
    def join(parts: Sequence["Edges"]) -> "Edges":
        nothing = Edges(np.empty(0, int), np.empty(0, int), np.empty(0, np.int8))
        return Edges(*map(np.concatenate, zip(nothing, *parts, strict=True)))


@runtime_checkable
class Graph(Protocol):
    def out_edges(self, concepts: Ints) -> Edges:
        """The edges that leave these distinct concepts: `start` is a place in `concepts`, `end` a concept's number."""


class JointGraph:
    """Several graphs as one. Each is given with the number, here, of its own concept 0."""

    def __init__(self, graphs: Sequence[tuple[Graph, int]]) -> None:
        self._graphs = graphs

    def out_edges(self, concepts: Ints) -> Edges:
        found = [(graph.out_edges(concepts - offset), offset) for graph, offset in self._graphs]
        return Edges.join([edges._replace(end=edges.end + offset) for edges, offset in found])


class LocalGraph:
    """The indexes' own edges, and extracted ones held in memory."""

    def __init__(self, indexes: Indexes, related: Sequence[RelatedEdge] = ()) -> None:
        self._indexes = indexes
        starts = indexes.numbers([edge.start.ontology for edge in related], [edge.start.id for edge in related])
        ends = indexes.numbers([edge.end.ontology for edge in related], [edge.end.id for edge in related])
        order = np.argsort(starts, kind="stable")
        order = order[ends[order] >= 0]
        self._starts, self._ends = starts[order], ends[order]

    def out_edges(self, concepts: Ints) -> Edges:
        owners, positions = matches(self._starts, concepts)
        parts = [Edges.of(owners, self._ends[positions], EdgeKind.EXTRACTED)]
        for index, rows, numbers in self._indexes.split(concepts):
            owners, targets = index.neighbours.take(numbers)
            parts.append(Edges.of(rows[owners], targets + self._indexes.offset(index), EdgeKind.ONTOLOGY))
        return Edges.join(parts)
