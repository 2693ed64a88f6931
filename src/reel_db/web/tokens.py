"""The token that `serve` makes when it is given none."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from reel_db import folders
from reel_db.errors import InputError
from reel_db.files import replacing


def token_file() -> Path:
    return folders.home() / "token"


def kept_token() -> str:
    """The token in `token_file`. A new one takes its place if it is missing, or if other users could have read it."""
    path = token_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # two services that start together must agree
            if not (path.exists() and _is_private(path) and path.read_bytes().strip()):
                path.unlink(missing_ok=True)  # or `replacing` would keep its mode
                with replacing(path) as scratch:
                    scratch.touch(mode=0o600)
                    scratch.write_text(secrets.token_hex(24) + "\n")
            return path.read_text("ascii", "replace").strip()
    except OSError as error:
        raise InputError(f"Cannot keep a token in {path} ({error.strerror}): set REEL_DB_TOKEN instead.") from None


def _is_private(path: Path) -> bool:
    """Windows has no modes, and keeps each user's data folder private."""
    return os.name == "nt" or not path.stat().st_mode & 0o077
