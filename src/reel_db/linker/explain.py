"""Why each mention of a document got its link: its candidates, and their neighbours in the disambiguation graph."""

from dataclasses import dataclass, field

import numpy as np

from reel_db.arrays import places
from reel_db.data import Document
from reel_db.linker.graph import EdgeKind
from reel_db.linker.pipeline import Linker, Solution

# The candidates shown for a mention: REEL's list length.
MAX_CANDIDATES = 10


@dataclass(frozen=True)
class Neighbour:
    """Another mention's candidate, joined to this one by an edge."""

    mention: str
    id: str
    name: str
    ontology: str
    kinds: tuple[str, ...]  # of "same_concept", "ontology" and "extracted"


@dataclass(frozen=True)
class Candidate:
    id: str
    name: str
    ontology: str
    score: float
    linked: bool  # it is one of the mention's links
    matched: str  # the concept's label or synonym that came closest; empty if no name led to it
    similarity: float  # of that name's spelling, from 0 to 1
    coherence: float
    part: int  # which part of a composite mention it is for
    neighbours: list[Neighbour]
    match: str = "exact"  # as a link's


@dataclass(frozen=True)
class Explanation:
    mention: str
    type: str | None
    long_form: str  # the mention with its abbreviations written out; empty if it was matched as it stands
    candidates: list[Candidate] = field(default_factory=list)  # best first


def explain(linker: Linker, document: Document, min_score: float | None = None) -> list[Explanation]:
    """One for each distinct mention, in order. The document is not changed."""
    solution = linker.solve([document])
    mentions = dict(zip(solution.surface_of, document.mentions, strict=True))
    found = {n: Explanation(m.text, m.type, solution.long_forms.get(n, "")) for n, m in mentions.items()}
    ranked, nodes = solution.ranked, solution.nodes
    described = linker.indexes.describe(np.concatenate([ranked.concept, nodes.concept]))
    keys = list(zip(nodes.surface.tolist(), nodes.concept.tolist(), strict=True))
    node_of, edges = {key: node for node, key in enumerate(keys)}, _edges_by_node(solution)
    linked = np.isin(np.arange(len(ranked.surface)), linker.chosen(solution, min_score))
    for row in np.flatnonzero(linked | (places(ranked.surface) < MAX_CANDIDATES)).tolist():
        surface, concept, name, similarity, part = (column[row].item() for column in ranked)
        node = node_of.get((surface, concept), -1)
        [(index, _, _)] = linker.indexes.split(ranked.concept[row : row + 1])
        found[surface].candidates.append(
            Candidate(
                *described[concept],
                score=float(solution.scores[row]),
                linked=bool(linked[row]),
                matched=index.names[name] if name >= 0 else "",
                similarity=round(similarity, 4),
                coherence=float(solution.coherence[node]) if node >= 0 else 0.0,
                part=part,
                match="broader" if solution.broader[row] else "exact",
                neighbours=[
                    Neighbour(mentions[keys[other][0]].text, *described[keys[other][1]], kinds)
                    for other, kinds in edges.get(node, ())
                ],
            )
        )
    return list(found.values())


def _edges_by_node(solution: Solution) -> dict[int, list[tuple[int, tuple[str, ...]]]]:
    edges: dict[int, list[tuple[int, tuple[str, ...]]]] = {}
    for start, end, kind in zip(*(column.tolist() for column in solution.edges), strict=True):
        kinds = tuple(str(flag.name).lower() for flag in EdgeKind(kind))
        edges.setdefault(start, []).append((end, kinds))
        edges.setdefault(end, []).append((start, kinds))
    return edges
