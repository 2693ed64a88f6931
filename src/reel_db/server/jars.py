"""Neo4j, OpenGDS and Browser: downloaded once into the cache, and checked against jars.txt before each use."""

import hashlib
import logging
import math
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from reel_db import folders
from reel_db.errors import ServerError
from reel_db.files import replacing
from reel_db.progress import progress

log = logging.getLogger(__name__)

DOWNLOADS_AT_ONCE = 8  # most jars are small, so latency is the cost
PAUSES = (1, 3, 9)  # seconds between attempts: among hundreds of requests, a passing fault is ordinary
MAX_WAIT_SECONDS = 30  # where the repository asks for longer, the user had better do something else
_BUSY = (408, 429, 500, 502, 503, 504)
TIMEOUT_SECONDS = 30


class Jar(NamedTuple):
    folder: str
    coordinate: str  # group:artifact:version[:classifier]
    sha256: str

    def path(self, root: Path) -> Path:
        return root / self.folder / f"{self.coordinate.replace(':', '-')}.jar"

    def matches(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def install() -> Path:
    """Return the folder that holds `lib` and `plugins`, complete and intact."""
    listing = Path(__file__).with_name("jars.txt").read_text().splitlines()
    # Named by content, so that two releases of reel-db never mix their jars.
    root = folders.cache() / "jars" / hashlib.sha256("".join(listing).encode()).hexdigest()[:12]
    fetch([Jar(*line.split()) for line in listing], root)
    return root


def fetch(jars: Sequence[Jar], root: Path) -> None:
    """Download those of `jars` that are missing from `root`, or damaged there."""
    missing = [jar for jar in jars if not jar.matches(jar.path(root))]
    if not missing:
        return
    log.warning("Downloading Neo4j, OpenGDS and Browser (GPL-3; %d files) to %s.", len(missing), root)
    root.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(root / "lock"),
        progress("Downloading Neo4j", len(missing)) as advance,
        ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool,
    ):
        for _ in pool.map(lambda jar: _fetch_one(jar, root), missing):
            advance(1)


class _Failed(Exception):
    """One attempt at a download. `wait` is the seconds that the repository asked for, if it did."""

    def __init__(self, cause: str, remedy: str, wait: float = 0, lasting: bool = False) -> None:
        self.cause, self.remedy, self.wait, self.lasting = cause, remedy, wait, lasting


def _fetch_one(jar: Jar, root: Path) -> None:
    target = jar.path(root)
    if jar.matches(target):  # another command got it while we waited for the lock
        return
    target.parent.mkdir(exist_ok=True)
    for pause in (*PAUSES, None):
        try:
            content = _download(jar)
            break
        except _Failed as failure:
            if pause is None or failure.lasting:
                raise ServerError(
                    f"Cannot download {jar.coordinate} ({failure.cause}): {failure.remedy}, "
                    "or set REEL_DB_MAVEN_MIRROR to another Maven repository."
                ) from failure
            seconds = max(pause, failure.wait)
            log.warning("Trying %s again in %.0f s, because %s.", jar.coordinate, seconds, failure.cause)
            time.sleep(seconds)
    with replacing(target, durable=False) as scratch:
        scratch.write_bytes(content)


def _download(jar: Jar) -> bytes:
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL

    repository = os.environ.get("REEL_DB_MAVEN_MIRROR", "").rstrip("/") or MAVEN_CENTRAL_URL
    group, artifact, version, *classifier = jar.coordinate.split(":")
    name = "-".join([artifact, version, *classifier])
    try:
        answer = requests.get(
            f"{repository}/{group.replace('.', '/')}/{artifact}/{version}/{name}.jar", timeout=TIMEOUT_SECONDS
        )
    except requests.RequestException as error:
        raise _Failed(f"the connection failed: {type(error).__name__}", "check the network and try again") from error
    if answer.status_code in _BUSY:
        cause, wait = (
            f"the repository is busy: HTTP {answer.status_code}",
            _seconds(answer.headers.get("Retry-After", "")),
        )
        remedy = f"try again in {math.ceil(wait / 60)} min" if wait else "try again later"
        raise _Failed(cause, remedy, wait, lasting=wait > MAX_WAIT_SECONDS)
    if not answer.ok:
        raise _Failed(f"the repository did not serve it: HTTP {answer.status_code}", "try again later", lasting=True)
    if hashlib.sha256(answer.content).hexdigest() != jar.sha256:
        raise _Failed("it arrived with the wrong SHA-256", "try again")
    return answer.content


def _seconds(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    try:
        return Retry().parse_retry_after(retry_after)
    except (InvalidHeader, OverflowError, ValueError):
        return 0
