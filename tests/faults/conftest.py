import neo4j
import pytest
from faults.jobs import Job


@pytest.fixture
def query(clean_neo4j):
    """The one value that a statement returns, if any."""
    auth = (clean_neo4j.username, clean_neo4j.password)
    # The server may be killed between two calls, so a pooled connection is checked before it is used.
    options = {"notifications_min_severity": "OFF", "liveness_check_timeout": 0}
    with neo4j.GraphDatabase.driver(clean_neo4j.uri, auth=auth, **options) as driver:

        def run(statement):
            with driver.session(database=clean_neo4j.database) as session:
                return next(iter(session.run(statement).value()), None)

        yield run


@pytest.fixture
def job(query, tmp_path):
    return lambda kind, concepts=600, documents=100: Job(kind, tmp_path, query, concepts, documents)
