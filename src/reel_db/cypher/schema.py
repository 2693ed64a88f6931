"""Keys, constraints, and the graph's format version.

Other tools also write :Document and :Concept, so every node and relationship of ours is recognised by a property
whose name starts with `reel_`, and never by its label or type alone.
"""

import json
import re
from collections.abc import Callable

from reel_db.cypher.connection import PATIENCE, Connection, batches
from reel_db.cypher.documents import REFRESH_DOCUMENT, RENAME_DOCUMENTS
from reel_db.data import Document, Mention
from reel_db.errors import ServerError
from reel_db.identity import document_id

OLDEST_NEO4J = (5, 26)  # the first with relationship types as parameters
MAX_KEY_LENGTH = 2000  # characters of up to 4 bytes each; an index entry holds about 8 kB

_DISPLACED_AS_JSON = """
MATCH (d:Document) WHERE d.reel_key IS NOT NULL AND d.reel_curated
MATCH (d)-[:HAS_MENTION]->(m) WHERE m.reel_displaced IS NOT NULL
RETURN elementId(m), m.reel_displaced"""

# Format 1 did not move these links with a release. An id that has lost the name since may mean another concept.
_DISPLACED_AS_EDGES = """
UNWIND $rows AS row
MATCH (m) WHERE elementId(m) = row[0]
SET m.curated = m.curated
WITH m, row WHERE m.reel_displaced IS NOT NULL
REMOVE m.reel_displaced
WITH m, row UNWIND row[1] AS link
MATCH (old:Concept {reel_key: link[0]}) WHERE link[1] IN [old.name] + old.synonyms OR old.obsolete
OPTIONAL MATCH (heir:Concept {reel_key: left(old.reel_key, size(old.reel_key) - size(old.id)) + old.replaced_by[0]})
WHERE size(old.replaced_by) = 1
WITH m, link, coalesce(heir, old) AS c
CREATE (m)-[:DISPLACED {score: link[2], method: link[3], reel_rank: link[4]}]->(c)"""


def _link_displaced(connection: Connection) -> None:
    """Format 1 kept the links that a decision displaced as JSON on the mention."""
    for rows in batches(connection.run(_DISPLACED_AS_JSON)):
        connection.run(_DISPLACED_AS_EDGES, rows=[(element, json.loads(links)) for element, links in rows])


_UNNAMED_ROWS = """
MATCH (d:Document) WHERE d.reel_key STARTS WITH 'doc-' AND d.reel_key = 'doc-' + left(d.reel_content, 16)
  AND d.text IS NULL AND EXISTS { (d)-[:HAS_MENTION]->(m) WHERE m.id IS NOT NULL }
RETURN d.reel_key, COLLECT {
  MATCH (d)-[:HAS_MENTION]->(m) WHERE m.reel_position IS NOT NULL RETURN [m.name, m.id] ORDER BY m.reel_position
}"""


def _rename_rows(connection: Connection) -> None:
    """Format 1 left the mentions' ids out of the id that it made for a document with no text."""
    for rows in batches(connection.run(_UNNAMED_ROWS)):
        renamed = [(key, document_id(Document([Mention(*row) for row in mentions]))) for key, mentions in rows]
        connection.run(RENAME_DOCUMENTS, rows=renamed)


Step = str | Callable[[Connection], None]

# MIGRATIONS[n] takes a graph from format n to n + 1, and 0 is an empty database. Each step must be safe to run
# twice. A change of format appends an entry, and never edits one.
MIGRATIONS: tuple[tuple[Step, ...], ...] = (
    (
        "CREATE CONSTRAINT reel_db IF NOT EXISTS FOR (n:ReelDB) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_ontology IF NOT EXISTS FOR (n:Ontology) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_concept IF NOT EXISTS FOR (n:Concept) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_document IF NOT EXISTS FOR (n:Document) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_relation_set IF NOT EXISTS FOR (n:RelationSet) REQUIRE n.reel_key IS UNIQUE",
        "CREATE INDEX reel_lowest_score IF NOT EXISTS FOR (n:Document) ON n.reel_lowest_score",
        "CALL db.awaitIndex('reel_lowest_score')",
    ),
    (
        "CREATE CONSTRAINT reel_correction IF NOT EXISTS FOR (n:Correction) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_doi IF NOT EXISTS FOR (n:Document) REQUIRE n.reel_doi IS UNIQUE",
        "CREATE CONSTRAINT reel_pmcid IF NOT EXISTS FOR (n:Document) REQUIRE n.reel_pmcid IS UNIQUE",
        "CREATE INDEX reel_year IF NOT EXISTS FOR (n:Document) ON (n.year, n.reel_key)",
        "CREATE INDEX reel_unlinked IF NOT EXISTS FOR (n:Document) ON n.reel_unlinked",
        "CREATE INDEX reel_causes IF NOT EXISTS FOR ()-[r:CAUSES]-() ON r.reel_document",
        "CREATE INDEX reel_treats IF NOT EXISTS FOR ()-[r:TREATS]-() ON r.reel_document",
        "CREATE INDEX reel_associated IF NOT EXISTS FOR ()-[r:ASSOCIATED]-() ON r.reel_document",
        "CREATE INDEX reel_rejected IF NOT EXISTS FOR ()-[r:REJECTED]-() ON r.reel_document",
        """UNWIND ['year', 'unlinked', 'causes', 'treats', 'associated', 'rejected'] AS name
        CALL db.awaitIndex('reel_' + name)""",
        _link_displaced,
        _rename_rows,
        f"MATCH (d:Document) WHERE d.reel_key IS NOT NULL CALL (d) {{ {REFRESH_DOCUMENT} }} IN TRANSACTIONS",
    ),
)
FORMAT = len(MIGRATIONS)

READ_FORMAT = "OPTIONAL MATCH (g:ReelDB {reel_key: 'graph'}) RETURN coalesce(g.format, 0)"
SET_FORMAT = "MERGE (g:ReelDB {reel_key: 'graph'}) SET g.format = $format"
# Catalog.revision is this token together with each ontology's own.
NEW_REVISION = "MERGE (g:ReelDB {reel_key: 'graph'}) SET g.revision = randomUUID()"


def key_prefix(ontology: str) -> str:
    """What a concept's `reel_key` holds before its id. No ontology's prefix starts another's."""
    return ontology.replace("%", "%25").replace("|", "%7C") + "|"


def concept_key(ontology: str, concept_id: str) -> str:
    return key_prefix(ontology) + concept_id


def open_graph(
    uri: str,
    username: str,
    password: str,
    database: str | None = None,
    patience: float = PATIENCE,
    relocate: Callable[[], str | None] | None = None,
) -> Connection:
    """Connect, and fail at once where the server is down.

    Later calls wait `patience` seconds for it to come back, and ask `relocate` whether it has a new address.
    """
    connection = Connection(uri, username, password, database)
    try:
        prepare(connection)
    except BaseException:
        connection.close()
        raise
    connection.patience, connection.relocate = patience, relocate
    return connection


def prepare(connection: Connection) -> None:
    """Check the server and the graph, and bring the graph up to this format. One round trip where it already is."""
    agent, [[stored]] = connection.greet(READ_FORMAT)
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if version and (int(version[1]), int(version[2])) < OLDEST_NEO4J:
        raise ServerError(
            f"The server at {connection.uri} is {agent}, and reel-db needs 5.26 or later: "
            "upgrade it, or unset NEO4J_URI to let reel-db run its own."
        )
    if stored > FORMAT:
        raise ServerError(
            f"The graph at {connection.uri} has format {stored}, and this reel-db reads up to format {FORMAT}: "
            "upgrade reel-db."
        )
    for reached, steps in enumerate(MIGRATIONS[stored:], stored + 1):
        for step in steps:
            _migrate(connection, step)
        connection.run(SET_FORMAT, format=reached)


def _migrate(connection: Connection, step: Step) -> None:
    if callable(step):
        return step(connection)
    try:
        connection.run(step)
    except ServerError:  # IF NOT EXISTS still fails when another process creates the same rule at the same moment
        connection.run(step)
