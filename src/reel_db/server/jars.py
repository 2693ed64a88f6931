"""Neo4j, OpenGDS and Browser: downloaded once into the cache, and checked against jars.txt before each use."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from reel_db import folders
from reel_db.errors import ServerError
from reel_db.progress import progress

log = logging.getLogger(__name__)

DOWNLOADS_AT_ONCE = 8  # most jars are small, so latency is the cost
ATTEMPTS = 3  # among hundreds of requests, one dropped connection is ordinary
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


def _fetch_one(jar: Jar, root: Path) -> None:
    target = jar.path(root)
    if jar.matches(target):  # another command got it while we waited for the lock
        return
    target.parent.mkdir(exist_ok=True)
    for _ in range(ATTEMPTS):
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            try:
                download = _download(jar, Path(scratch))
            except OSError as error:  # requests' errors are among these, and have no errno
                if error.errno:
                    raise
                cause = f"the connection failed: {type(error).__name__}"
            except RuntimeError:
                cause = "the repository did not serve it"
            else:
                if jar.matches(download):
                    download.replace(target)
                    return
                cause = "it arrived with the wrong SHA-256"
    raise ServerError(
        f"Cannot download {jar.coordinate} ({cause}): check the network and run the command again, "
        "or set REEL_DB_MAVEN_MIRROR to a Maven repository that you can reach."
    )


def _download(jar: Jar, scratch: Path) -> Path:
    from jgo.maven import MavenContext

    logging.getLogger("jgo").setLevel(logging.ERROR)  # its SHA-1 warning would only repeat our own check
    mirror = os.environ.get("REEL_DB_MAVEN_MIRROR", "").rstrip("/")
    maven = MavenContext(
        repo_cache=scratch, local_repos=[], remote_repos={"mirror": mirror} if mirror else None, timeout=TIMEOUT_SECONDS
    )
    group, artifact, version, *classifier = jar.coordinate.split(":")
    return Path(maven.project(group, artifact).at_version(version).artifact(classifier="".join(classifier)).resolve())
