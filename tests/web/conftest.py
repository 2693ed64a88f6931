"""The service over the toy ontology."""

from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient
from support import MINI
from web.loopback import hosting

import reel_db
from reel_db.web.app import create_app
from reel_db.web.service import Service


@pytest.fixture
def db(clean_neo4j):
    with reel_db.connect() as connected:
        connected.load(MINI)
        yield connected


@pytest.fixture(scope="session")
def on_file():
    """A service that needs no Neo4j."""
    return Service(reel_db.connect(ontology_file=MINI), {}, has_graph=False)


@pytest.fixture
def client_of():
    with ExitStack() as stack:
        yield lambda service, **settings: stack.enter_context(
            TestClient(create_app(service, **settings), base_url="http://127.0.0.1:8000")
        )


@pytest.fixture
def client(db, client_of):
    return client_of(Service(db, {}))


@pytest.fixture
def host():
    """Serve an application on a free port of loopback until the test ends, and give its address."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(hosting(app))
