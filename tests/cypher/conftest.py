import neo4j
import pytest
from cypher.graph_kit import CHEMICALS, DISEASES, load

from reel_db.cypher.schema import open_graph


@pytest.fixture
def empty_store(clean_neo4j):
    with open_graph(clean_neo4j.uri, clean_neo4j.username, clean_neo4j.password, clean_neo4j.database) as store:
        yield store


@pytest.fixture
def store(empty_store):
    load(empty_store, "diseases", DISEASES)
    load(empty_store, "chemicals", CHEMICALS)
    return empty_store


@pytest.fixture
def query(clean_neo4j):
    """Run Cypher as a user would, beside reel-db."""
    auth = (clean_neo4j.username, clean_neo4j.password)
    with neo4j.GraphDatabase.driver(clean_neo4j.uri, auth=auth, notifications_min_severity="OFF") as driver:
        yield lambda statement, **values: [row.values() for row in driver.execute_query(statement, values).records]
