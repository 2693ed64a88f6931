import os
import subprocess
import sys

import neo4j
import pytest

from reel_db import folders
from reel_db.server import lifecycle
from reel_db.server.home import Home


@pytest.fixture
def command():
    """Run reel-db in a process of its own, as a user does. It returns only once nothing holds its pipes."""

    def run(*arguments, **settings):
        return subprocess.run(
            [sys.executable, "-c", "from reel_db.cli import main; main()", *map(str, arguments)],
            env=os.environ | settings,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )

    return run


@pytest.fixture
def new_home(tmp_path, monkeypatch):
    """An unused REEL_DB_HOME, with a space and an accent in its path as users' have."""
    monkeypatch.setenv("REEL_DB_HOME", str(tmp_path / "José's data"))
    home = Home(folders.home())
    yield home
    lifecycle.stop(home)


@pytest.fixture
def query():
    def run(address, statement):
        with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
            return [record.values() for record in driver.execute_query(statement).records]

    return run
