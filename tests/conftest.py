"""Fixtures for every test: a real Neo4j of the tests' own, and the optional real data."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from reel_db import folders
from reel_db.errors import LAST_PYTHON
from reel_db.server import lifecycle
from reel_db.server.home import Home


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One of the two processes runs all the tests that share a server, and the other runs the rest."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("neo4j" if "neo4j_address" in item.fixturenames else "rest"))


def pytest_runtest_setup(item):
    for library, last in LAST_PYTHON.items():
        if item.get_closest_marker(library) and sys.version_info[:2] > last and not find_spec(library):
            pytest.skip(f"{library} has no build for this Python")


@pytest.fixture(scope="session", autouse=True)
def test_home(tmp_path_factory):
    """Keep the whole run away from the user's server and data. The cache is shared, so jars download once."""
    kept = os.environ.get("REEL_DB_TEST_HOME")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        # No test runs long enough to repay Java's optimising compiler, which would take a third of their time.
        patch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
        patch.setenv("REEL_DB_HOME", kept or str(tmp_path_factory.mktemp("home")))
        home = Home(folders.home())
        yield home
        if not kept:
            lifecycle.stop(home)


@pytest.fixture(scope="session")
def neo4j_address(test_home):
    """A managed server. With REEL_DB_TEST_HOME it lives in that folder and stays up between runs."""
    return lifecycle.start(test_home).address


@pytest.fixture
def clean_neo4j(neo4j_address, monkeypatch):
    """The same server with no nodes, named by the NEO4J_* settings. Constraints and indexes stay."""
    import neo4j

    with (
        neo4j.GraphDatabase.driver(neo4j_address.uri, auth=(neo4j_address.username, neo4j_address.password)) as driver,
        driver.session(database=neo4j_address.database) as session,
    ):
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    for field in ("uri", "username", "password", "database"):
        monkeypatch.setenv(f"NEO4J_{field.upper()}", getattr(neo4j_address, field))
    return neo4j_address


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real vocabularies and corpora."""
    if not (folder := os.environ.get("REEL_DB_DATA")):
        pytest.skip("set REEL_DB_DATA to the folder of real vocabularies and corpora")
    return Path(folder)
