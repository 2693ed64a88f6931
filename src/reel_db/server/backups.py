"""Backup and restore of the managed server, in Neo4j's own dump format."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reel_db.errors import ConflictError, InputError, NotFoundError
from reel_db.server import jars, java, lifecycle
from reel_db.server.home import DATABASE, Home


def backup(home: Home, path: Path, replace: bool = False) -> Path:
    """Write the whole graph to `path`, or to a dated file in it if it is a folder. Return the file."""
    if path.is_dir():
        path /= f"reel-db-{_now()}.dump"
    if not home.has_graph():
        raise NotFoundError(f"There is no graph in {home.path} to back up: check REEL_DB_HOME.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}: create it, or back up to another.")
    if path.exists() and not (replace and path.is_file()):
        raise ConflictError(f"{path} exists: choose another name, or add --replace.")
    # The scratch folder is beside `path`, so an unwritable place fails before the server is stopped.
    with lifecycle.exclusively(home), tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        installed = jars.install()
        dump = ("database", "dump", DATABASE, f"--to-path={Path(scratch).resolve()}", "--overwrite-destination")
        with _paused(home):
            try:
                java.admin(home, installed, *dump)
            except java.AdminError as error:
                if "recover" not in error.output:
                    raise
                lifecycle.bring_up(home)  # the server had been killed, and only a start replays its log
                lifecycle.stop(home)
                java.admin(home, installed, *dump)
            Path(scratch, f"{DATABASE}.dump").replace(path)
    return path


def restore(home: Home, path: Path) -> Path | None:
    """Put the graph in `path` in place of the present one, which is set aside, not deleted. Return where."""
    if not path.is_file():
        raise InputError(f"There is no file {path}: give one that `reel-db db backup` wrote.")
    with lifecycle.exclusively(home), tempfile.TemporaryDirectory(dir=home.path) as scratch:
        # Unpacked apart first, so that a damaged backup leaves the present graph as it is.
        staging = Home(Path(scratch))
        staging.conf.mkdir(parents=True)
        (staging.conf / "neo4j.conf").touch()
        installed = jars.install()
        try:
            with path.open("rb") as dump:
                java.admin(staging, installed, "database", "load", DATABASE, "--from-stdin", stdin=dump)
        except java.AdminError as error:
            raise InputError(
                f"Cannot restore {path} ({java.cause(error.output)}), so the graph is unchanged: "
                "give a whole file that `reel-db db backup` wrote."
            ) from error
        with _paused(home):
            aside = home.data.rename(home.path / f"data-before-{_now()}") if home.data.exists() else None
            staging.data.rename(home.data)
    return aside


@contextmanager
def _paused(home: Home) -> Iterator[None]:
    """The Community edition copies only a stopped database."""
    was_running = lifecycle.stop(home)
    try:
        yield
    finally:
        if was_running:
            lifecycle.bring_up(home)


def _now() -> str:
    return time.strftime("%Y%m%d-%H%M%S")
