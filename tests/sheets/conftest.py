import pytest
from support import MINI, cypher
from typer.testing import CliRunner

import reel_db
from reel_db.cli import app


@pytest.fixture(scope="session")
def offline():
    return reel_db.connect(ontology_file=MINI)


@pytest.fixture
def db(neo4j_address, offline, request):
    """A graph that holds the toy ontology alone, which is loaded only if the last test did not leave it so."""
    with reel_db.connect() as db:
        if db.ontologies() == offline.ontologies():
            cypher(neo4j_address, "MATCH (n:Document|Mention|Correction|RelationSet) DETACH DELETE n")
        else:
            request.getfixturevalue("clean_neo4j")
            db.load(MINI)
        yield db


@pytest.fixture
def command():
    """Run reel-db in this process. An error that it would print is raised."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(app, [*map(str, arguments)], input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
