"""Personalised PageRank in the Graph Data Science library."""

import uuid
from typing import TYPE_CHECKING

from reel_db.cypher.connection import Connection

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

HAS_GDS = "SHOW PROCEDURES YIELD name WHERE name = 'gds.pageRank.stream' RETURN name"

PROJECT = """
UNWIND range(0, size($starts) - 1) AS i
WITH gds.graph.project($graph, $starts[i], $ends[i], {}, {undirectedRelationshipTypes: ['*']}) AS graph
RETURN graph.nodeCount"""

# These settings give the sum over the sources s of 0.2 * sum for k = 0..5 of 0.8^k * e_s P^k.
PAGE_RANK = """
CALL gds.pageRank.stream($graph, {sourceNodes: $sources, maxIterations: 6, dampingFactor: 0.8, tolerance: 0.0})
YIELD nodeId, score
RETURN collect(nodeId), collect(score)"""

DROP = "CALL gds.graph.drop($graph, false) YIELD graphName RETURN graphName"

RESTART = 0.2  # 1 - dampingFactor: all that a source with no edge keeps


def has_gds(connection: Connection) -> bool:
    return bool(connection.run(HAS_GDS))


def page_rank(
    connection: Connection, edges: "NDArray[np.integer]", sources: "NDArray[np.integer]"
) -> tuple["NDArray[np.int64]", "NDArray[np.float64]"]:
    import numpy as np

    nodes = np.union1d(edges, sources).astype(np.int64)
    scores = np.zeros(len(nodes))
    scores[np.searchsorted(nodes, sources)] = RESTART
    # GDS rejects a source that has no edge, and takes an empty list of sources to mean every node.
    connected = np.intersect1d(edges, sources).tolist()

    def attempt() -> list[list[float]]:
        graph = f"reel-db-{uuid.uuid4().hex}"  # a projection is not transactional, so each attempt has its own
        try:
            connection.run(PROJECT, graph=graph, starts=edges[:, 0].tolist(), ends=edges[:, 1].tolist())
            return connection.run(PAGE_RANK, graph=graph, sources=connected)[0]
        finally:
            connection.run(DROP, graph=graph)

    if connected:
        ranked, values = connection.retrying(attempt)
        scores[np.searchsorted(nodes, ranked)] = values
    return nodes, scores
