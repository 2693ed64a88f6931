"""The disambiguation graph, and each node's coherence in it by Personalized PageRank.

coherence(n) = sum of PPR(s -> n) over the nodes s of other mentions, where
PPR(s -> .) = (1 - DAMPING) * sum for k = 0..STEPS of DAMPING^k * e_s P^k, and P is the graph's transition matrix.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reel_db.arrays import Floats, Ints, matches, run_starts
from reel_db.linker.graph import EdgeKind, Edges, Graph
from reel_db.linker.method import Candidates

# The paper's teleport probability of 0.2, and its five steps.
DAMPING = 0.8
STEPS = 5
# Summation order differs between Python and GDS; rounding the noise away leaves equal nodes tied in both.
DECIMALS = 12


class Nodes(NamedTuple):
    """(mention, candidate) pairs. Mentions are numbered across the batch."""

    document: Ints
    mention: Ints
    concept: Ints


Coherence = Callable[[Nodes, Edges], Floats]
# Given undirected edges as an (n, 2) array and source nodes, the nodes reached and their PPR summed over the sources.
PageRank = Callable[[Ints, Ints], tuple[Ints, Floats]]


def nodes_of(candidates: Candidates, documents: Ints) -> Nodes:
    """Each part of a composite mention counts as a mention. `documents` holds each surface form's."""
    mention = candidates.surface * (candidates.part.max(initial=0) + 1) + candidates.part
    return Nodes(documents[candidates.surface], mention, candidates.concept)


def disambiguation_graph(nodes: Nodes, graph: Graph, kinds: EdgeKind) -> Edges:
    """The edges between candidates of different mentions in one document: each pair once, with all its kinds."""
    if not kinds or not len(nodes.concept):
        return Edges.join([])
    concepts, concept_of = np.unique(nodes.concept, return_inverse=True)
    loops = Edges.of(np.arange(len(concepts)), concepts, EdgeKind.SAME_CONCEPT)
    known = Edges.join([loops, graph.out_edges(concepts)])
    target = np.minimum(np.searchsorted(concepts, known.end), len(concepts) - 1)
    wanted = np.flatnonzero((concepts[target] == known.end) & (known.kind & kinds != 0))
    wanted = wanted[np.argsort(known.start[wanted], kind="stable")]

    start, edge = matches(known.start[wanted], concept_of)
    edge = wanted[edge]
    keys = nodes.document * len(concepts) + concept_of
    by_key = np.argsort(keys, kind="stable")
    hit, end = matches(keys[by_key], nodes.document[start] * len(concepts) + target[edge])
    start, end, kind = start[hit], by_key[end], known.kind[edge[hit]]

    apart = np.flatnonzero(nodes.mention[start] != nodes.mention[end])
    low, high = np.minimum(start, end)[apart], np.maximum(start, end)[apart]
    order = np.argsort(low * len(keys) + high)
    first = np.flatnonzero(run_starts(low[order], high[order]))
    return Edges(low[order][first], high[order][first], np.bitwise_or.reduceat(kind[apart][order], first))


def python_coherence(nodes: Nodes, edges: Edges) -> Floats:
    """The walks from all nodes, less the walks from a node's own mention."""
    coherence = np.zeros(len(nodes.mention))
    if not len(edges.start):
        return coherence
    linked, adjacency = _adjacency(edges)
    size, total = len(linked), np.ones(len(linked))
    adjacency.data /= np.diff(adjacency.indptr)[adjacency.indices]  # now the transpose of P
    mention = np.unique(nodes.mention[linked], return_inverse=True)[1]
    walks = sparse.csr_array((total, mention, np.arange(size + 1)))  # at each node, from each mention
    for step in range(1, STEPS + 1):
        total, walks = adjacency @ total, adjacency @ walks
        # On the bare arrays, since each of SciPy's operations costs one abstract a tenth of a millisecond.
        node = np.repeat(np.arange(size), np.diff(walks.indptr))
        returning = np.bincount(node, walks.data * (walks.indices == mention[node]), size)
        coherence[linked] += (1 - DAMPING) * DAMPING**step * (total - returning)
    return np.abs(coherence.round(DECIMALS))


def server_coherence(page_rank: PageRank, nodes: Nodes, edges: Edges) -> Floats:
    """One PageRank over a disjoint copy of each mention's components, whose sources are the other mentions' nodes."""
    from scipy.sparse.csgraph import connected_components

    coherence = np.zeros(len(nodes.mention))
    if not len(edges.start):
        return coherence
    linked, adjacency = _adjacency(edges)
    mention, size = nodes.mention[linked], len(linked)
    component = connected_components(adjacency, directed=False)[1]
    copy_mention, copy_component = np.unique(np.stack([mention, component]), axis=1)

    def copies(components: Ints) -> tuple[Ints, Ints]:
        order = np.argsort(components, kind="stable")
        copy, position = matches(components[order], copy_component)
        return copy_mention[copy], order[position]

    pairs = np.searchsorted(linked, np.stack([edges.start, edges.end], axis=1))
    edge_copy, edge = copies(component[pairs[:, 0]])
    node_copy, node = copies(component)
    sources = (node_copy * size + node)[mention[node] != node_copy]
    reached, scores = page_rank(edge_copy[:, None] * size + pairs[edge], sources)
    home = mention[reached % size] == reached // size
    coherence[linked[reached[home] % size]] = scores[home]
    return coherence.round(DECIMALS)


def _adjacency(edges: Edges) -> tuple[Ints, sparse.csr_array]:
    """The nodes that have an edge, and the symmetric adjacency matrix over just those."""
    linked, ends = np.unique(np.concatenate([edges.start, edges.end]), return_inverse=True)
    entries = (np.ones(len(ends)), (ends, np.roll(ends, len(edges.start))))
    return linked, sparse.csr_array(entries, shape=(len(linked), len(linked)))
