"""The driver: round trips, transactions, retries, locks, and its errors as sentences."""

import logging
import random
import sys
import threading
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired, TransientError

from reel_db.errors import InputError, ServerError

T = TypeVar("T")
Rows = list[list[Any]]
Run = Callable[..., Rows]  # run(statement, **parameters)

PATIENCE = 60.0  # seconds to ride out a restart; Neo4j needs about 20 after kill -9
CONNECT_TIMEOUT = 5.0  # a server that is up answers at once
LOCK_TIMEOUT = 300.0  # the longest that a machine which vanished without closing its socket blocks the others
QUIET_WAIT = 2.0  # a longer wait is explained to the user
LONGEST_PAUSE = 0.5  # seconds between attempts, so that a short patience is not overrun by much
BATCH = 10_000  # rows in a transaction: large enough to amortise the commit, and far below the smallest heap

# A uniqueness constraint makes a second CREATE of the key wait for the first transaction, which never commits.
LOCK = "CREATE (:ReelDB {reel_key: 'lock ' + $name})"

log = logging.getLogger(__name__)
# The driver logs each lost connection, which Python would print beside our own sentence.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def batches[T](rows: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


class Connection:
    """A thread-safe pool of connections to one database. Whatever it is asked to run must be safe to run twice."""

    def __init__(self, uri: str, username: str, password: str, database: str | None) -> None:
        self.uri, self._username, self._password, self._database = uri, username, password, database or None
        self.patience = 0.0  # until the server has answered once, a failure is a wrong address, not a restart
        self.relocate: Callable[[], str | None] | None = None  # tells where a restarted server listens now
        self._in_attempt = threading.local()
        self._moving = threading.Lock()
        self._driver = self._open(uri)

    def _open(self, uri: str) -> neo4j.Driver:
        try:
            return neo4j.GraphDatabase.driver(
                uri,
                auth=(self._username, self._password),
                connection_timeout=CONNECT_TIMEOUT,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            raise ServerError(f"{uri!r} is not a Neo4j address: set NEO4J_URI like bolt://localhost:7687.") from error

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._driver.close()

    def greet(self, statement: str) -> tuple[str, Rows]:
        """Run a first statement, and return the server's name ("Neo4j/5.26.30") with its rows."""

        def attempt() -> tuple[str, Rows]:
            with self._session() as session:
                result = session.run(statement)
                rows = result.values()
                return result.consume().server.agent, rows

        return self.retrying(attempt)

    def run(self, statement: str, /, **parameters: Any) -> Rows:
        """Run one statement as its own transaction, in one round trip."""

        def attempt() -> Rows:
            with self._session() as session:
                return session.run(statement, parameters).values()

        return self.retrying(attempt)

    def transact(self, work: Callable[[Run], T]) -> T:
        """Commit all the statements that `work` runs, or none."""

        def attempt() -> T:
            with self._session() as session:  # which rolls back what is not committed
                transaction = session.begin_transaction()
                result = work(lambda statement, **parameters: transaction.run(statement, parameters).values())
                transaction.commit()
                return result

        return self.retrying(attempt)

    def exclusively(self, name: str, work: Callable[[], T]) -> T:
        """Do a job of many transactions while no other process does one of that name. The lock dies with its holder."""

        def attempt() -> T:
            with self._lock(name):
                return work()

        return self.retrying(attempt)

    def retrying(self, work: Callable[[], T]) -> T:
        """Repeat `work` after a deadlock or a lost connection. Where calls nest, the outermost starts over."""
        if getattr(self._in_attempt, "active", False):
            return work()
        self._in_attempt.active = True
        try:
            return self._repeat(work)
        finally:
            self._in_attempt.active = False

    def _repeat(self, work: Callable[[], T]) -> T:
        failed_at, pause, explained = None, 0.01, False
        while True:
            tried = self.uri
            try:
                return work()
            except (UnicodeEncodeError, OverflowError) as error:
                raise InputError(f"Neo4j cannot take one of these values ({error}): correct it.") from error
            except (Neo4jError, DriverError) as error:
                collided = _is_collision(error)
                if not collided and self._follow_server() != tried:
                    continue
                failed_at = failed_at or time.monotonic()
                waited = time.monotonic() - failed_at
                if not _is_passing(error) or waited >= (PATIENCE if collided else self.patience):
                    raise ServerError(self._sentence(error)) from error
                if waited > QUIET_WAIT and not explained and not collided:
                    log.warning("Neo4j at %s stopped answering: waiting up to %.0f s for it.", self.uri, self.patience)
                    explained = True
            time.sleep(pause * random.uniform(0.5, 1.5))  # jitter parts two writers that collided
            pause = min(2 * pause, LONGEST_PAUSE)

    def _follow_server(self) -> str:
        """Connect to the server's new address, if it has moved. Return the address now in use."""
        with self._moving:
            if self.relocate and (uri := self.relocate()) and uri != self.uri:
                old, self._driver, self.uri = self._driver, self._open(uri), uri
                old.close()
            return self.uri

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        bookmarks = self._driver.execute_query_bookmark_manager  # on a cluster, each session sees the earlier writes
        session = self._driver.session(database=self._database, fetch_size=-1, bookmark_manager=bookmarks)
        try:
            yield session
        except BaseException as error:
            if not (interruption := _interruption(error)):
                raise
            # Stopped in mid-message, the connection is of no further use. The driver drops it only for a cancellation.
            session.__exit__(CancelledError, None, None)  # type: ignore[no-untyped-call]
            raise interruption from None
        finally:
            session.close()

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        notice = threading.Timer(QUIET_WAIT, log.warning, ["Waiting for another process to finish with %s.", name])
        notice.daemon = True
        held = ExitStack()
        try:
            notice.start()
            session = held.enter_context(self._session())
            session.begin_transaction(timeout=LOCK_TIMEOUT).run(LOCK, name=name).consume()
            notice.cancel()
            yield
        finally:
            notice.cancel()
            with suppress(Neo4jError, DriverError):  # a lock that timed out is released already
                held.__exit__(*sys.exc_info())

    def _sentence(self, error: Neo4jError | DriverError) -> str:
        code, server = _code(error), f"Neo4j at {self.uri}"
        detail = str(getattr(error, "message", None) or error).strip().partition("\n")[0].rstrip(".")
        if isinstance(error, AuthError) or code.endswith("AuthenticationRateLimit"):
            return f"{server} refused the login of {self._username!r}: check NEO4J_USERNAME and NEO4J_PASSWORD."
        if isinstance(error, DriverError):
            return f"{server} does not answer: start it, or correct NEO4J_URI, and run the command again."
        if code.endswith("DatabaseNotFound"):
            return f"{server} has no database named {self._database!r}: correct NEO4J_DATABASE."
        if "OutOfMemory" in code or "MemoryLimit" in code:
            return f"{server} ran out of memory: give it a larger heap and run the command again."
        halted = "No space left" in detail or "needs to be restarted" in detail  # it then refuses reads too
        if halted or code.endswith(("TransactionLogError", "TransactionCommitFailed")):
            return (
                f"{server} cannot write, as when its disk is full: free some space, restart it "
                "(for reel-db's own, `reel-db db stop` is enough) and run this again."
            )
        if code.endswith("DatabaseUnavailable"):
            return f"{server} has not opened its database: wait if it is starting, else see its logs/debug.log."
        return f"{server} failed ({detail}): see its log, and run the command again."


def _interruption(error: BaseException | None) -> BaseException | None:
    """The Ctrl-C or SIGTERM that this is, or that made the driver's own tidying fail with this."""
    while error and not isinstance(error, KeyboardInterrupt | SystemExit):
        error = error.__context__
    return error


def _code(error: Exception) -> str:
    return str(getattr(error, "code", ""))


def _is_collision(error: Exception) -> bool:
    """Whether another transaction got in the way.

    It may do so by a lock, by deleting what this one had found, or by storing a paper under another id.
    """
    if _code(error).endswith("ConstraintValidationFailed"):
        return "`reel_doi`" in str(error) or "`reel_pmcid`" in str(error)
    return _code(error).endswith(("DeadlockDetected", "EntityNotFound", "Outdated"))


def _is_passing(error: Exception) -> bool:
    if "Memory" in _code(error):
        return False
    stopping = _code(error).endswith(("Terminated", "LockClientStopped", "DatabaseUnavailable"))
    return stopping or _is_collision(error) or isinstance(error, ServiceUnavailable | SessionExpired | TransientError)
