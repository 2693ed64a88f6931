"""Starting and stopping the managed server."""

import logging
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock

from reel_db.errors import ServerError
from reel_db.progress import progress
from reel_db.server import config, jars, java
from reel_db.server.home import Home, Login

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 600  # recovering or flushing a large graph on a slow disk takes minutes
POLL_SECONDS = 0.2
LAUNCHES = 3  # a port that was free may be taken in the seconds before Neo4j binds it
ROOM_TO_STOP = 16 << 20  # bytes; with none, Neo4j tries for ever to flush, and recovering at the next start is safe


@contextmanager
def exclusively(home: Home) -> Iterator[None]:
    """Let one command at a time start, stop or copy the server. The holder may enter again."""
    try:
        home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home.path / "lock", is_singleton=True):
            yield
    except OSError as error:
        raise ServerError(
            f"Cannot use {error.filename or home.path} ({error.strerror or error}): check its free space and "
            "permissions; REEL_DB_HOME and REEL_DB_CACHE move reel-db's folders."
        ) from error


def start(home: Home) -> Login:
    """Start the server unless it is up, and say so."""
    with exclusively(home):
        if bring_up(home):
            log.warning(
                "Started Neo4j at %s, with its data in %s. It keeps running: stop it with `reel-db db stop`.",
                home.login().address.uri,
                home.path,
            )
        return home.login()


def bring_up(home: Home) -> bool:
    """Return once the server answers; False if it did already. The caller holds `exclusively`."""
    if home.is_serving():
        return False
    if (server := java.find(home)) and _comes_up(home, server):  # an interrupted command had launched it
        return True
    _refuse_if_locked(home)
    installed, torn = jars.install(), home.torn_logs()
    for _ in range(LAUNCHES):
        configure(home, installed)
        if _comes_up(home, java.launch(home, installed)):
            for path in home.torn_logs() - torn:
                log.warning(
                    "Neo4j's log of writes was torn, as by a full disk or a crash, and its end is set aside in %s. "
                    "Run the command that failed again; if the disk itself is faulty, restore a backup.",
                    path,
                )
            return True
        if "already in use" not in home.output():
            break
    raise ServerError(f"Neo4j did not start ({java.cause(home.output())}): see {home.log}.")


def configure(home: Home, installed: Path) -> None:
    """Write the stopped server's settings, and give it a password if it has none that we know."""
    known = home.login_file.exists()
    login = config.with_free_ports(home.login() if known else Login(secrets.token_hex(16)))
    config.write(home, login, installed)
    initial_password = home.data / "dbms" / "auth.ini"
    if not known or not initial_password.exists():
        # Neo4j takes an initial password only while it creates `system`, which holds the accounts and no graph.
        for folder in ("databases", "transactions"):
            with suppress(FileNotFoundError):
                shutil.rmtree(home.data / folder / "system")
        java.admin(home, installed, "dbms", "set-initial-password", login.password)
    home.save(login)


def stop(home: Home) -> bool:
    """Stop the server cleanly; False if it was not running."""
    if not home.path.exists():
        return False
    with exclusively(home):
        if not (server := java.find(home)):
            _refuse_if_locked(home)
            return False
        with suppress(psutil.NoSuchProcess):
            if shutil.disk_usage(home.path).free < ROOM_TO_STOP:
                server.kill()
            else:
                java.ask_to_exit(server)
        _wait(home, "Stopping Neo4j", lambda: java.has_exited(server) and not home.is_locked())
        return True


def _comes_up(home: Home, server: psutil.Process) -> bool:
    """Wait until the server's process has either started or died."""

    def started() -> bool:
        return home.is_serving() and "Started." in home.output()

    _wait(home, "Starting Neo4j", lambda: started() or java.has_exited(server))
    return started()


def _wait(home: Home, doing: str, done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    with progress(doing):
        while not done():
            if time.monotonic() > deadline:
                raise ServerError(f"{doing} has taken over {PATIENCE_SECONDS // 60} minutes: see {home.log}.")
            time.sleep(POLL_SECONDS)


def _refuse_if_locked(home: Home) -> None:
    if home.is_locked():
        raise ServerError(
            f"A Neo4j on another machine or of another user has {home.path} open: "
            "stop it there, or set REEL_DB_HOME to another folder."
        )
