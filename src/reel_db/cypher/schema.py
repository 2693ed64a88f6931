"""Keys, constraints, and the graph's format version.

Other tools also write :Document and :Concept, so every node and relationship of ours is recognised by a property
whose name starts with `reel_`, and never by its label or type alone.
"""

import re

from reel_db.cypher.connection import PATIENCE, Connection
from reel_db.errors import ServerError

OLDEST_NEO4J = (5, 26)  # the first with relationship types as parameters
MAX_KEY_LENGTH = 2000  # characters of up to 4 bytes each; an index entry holds about 8 kB

# MIGRATIONS[n] takes a graph from format n to n + 1, and 0 is an empty database. Each statement must be safe to run
# twice. A change of format appends a step, and never edits one.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE CONSTRAINT reel_db IF NOT EXISTS FOR (n:ReelDB) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_ontology IF NOT EXISTS FOR (n:Ontology) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_concept IF NOT EXISTS FOR (n:Concept) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_document IF NOT EXISTS FOR (n:Document) REQUIRE n.reel_key IS UNIQUE",
        "CREATE CONSTRAINT reel_relation_set IF NOT EXISTS FOR (n:RelationSet) REQUIRE n.reel_key IS UNIQUE",
        "CREATE INDEX reel_lowest_score IF NOT EXISTS FOR (n:Document) ON n.reel_lowest_score",
        "CALL db.awaitIndex('reel_lowest_score')",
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
    uri: str, username: str, password: str, database: str | None = None, patience: float = PATIENCE
) -> Connection:
    """Connect, and fail at once where the server is down. Later calls wait `patience` seconds for it to come back."""
    connection = Connection(uri, username, password, database)
    try:
        prepare(connection)
    except BaseException:
        connection.close()
        raise
    connection.patience = patience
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
    for reached, statements in enumerate(MIGRATIONS[stored:], stored + 1):
        for statement in statements:
            _migrate(connection, statement)
        connection.run(SET_FORMAT, format=reached)


def _migrate(connection: Connection, statement: str) -> None:
    try:
        connection.run(statement)
    except ServerError:  # IF NOT EXISTS still fails when another process creates the same rule at the same moment
        connection.run(statement)
