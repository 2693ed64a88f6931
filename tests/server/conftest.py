import pytest

from reel_db import folders
from reel_db.server import lifecycle
from reel_db.server.home import Home


@pytest.fixture
def new_home(tmp_path, monkeypatch):
    """An unused REEL_DB_HOME, with a space and an accent in its path as users' have."""
    monkeypatch.setenv("REEL_DB_HOME", str(tmp_path / "José's data"))
    home = Home(folders.home())
    yield home
    lifecycle.stop(home)
