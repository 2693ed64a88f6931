"""Where reel-db keeps things."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The managed server's data: the only folder whose loss loses work."""
    return _folder("REEL_DB_HOME", platformdirs.user_data_path("reel-db", appauthor=False))


def cache() -> Path:
    """Jars, downloads and name indexes: all can be fetched or built again."""
    return _folder("REEL_DB_CACHE", platformdirs.user_cache_path("reel-db", appauthor=False))


def _folder(setting: str, default: Path) -> Path:
    return Path(os.environ.get(setting) or default).expanduser().resolve()
