"""The managed server's folder, and what it tells of the server. Every command reads it, so imports stay light."""

import json
import os
import socket
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from reel_db.errors import ServerError

LOOPBACK = "127.0.0.1"
DATABASE = "neo4j"  # the Community edition has just this one


@dataclass(frozen=True)
class Address:
    """How to log in to a Neo4j server. With no `database`, the server's default is used."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None


@dataclass(frozen=True)
class Login:
    """The managed server's password and ports, kept from one start to the next."""

    password: str = field(repr=False)
    bolt_port: int = 7687
    http_port: int = 7474

    @property
    def address(self) -> Address:
        return Address(f"bolt://{LOOPBACK}:{self.bolt_port}", "neo4j", self.password, DATABASE)

    @property
    def http(self) -> str:
        return f"http://{LOOPBACK}:{self.http_port}"


class Home:
    """Neo4j's home: the `neo4j` folder in reel-db's."""

    def __init__(self, parent: Path) -> None:
        self.path = parent / "neo4j"
        self.login_file = self.path / "login.json"
        self.log = self.path / "logs" / "console.log"
        self.conf = self.path / "conf"
        self.data = self.path / "data"

    def login(self) -> Login:
        try:
            return Login(**json.loads(self.login_file.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise ServerError(
                f"Cannot read {self.login_file} ({error}): delete it and run `reel-db db stop`, "
                "and the next start will set a new password."
            ) from error

    def save(self, login: Login) -> None:
        from reel_db.files import replacing

        with replacing(self.login_file) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(json.dumps(asdict(login)))

    def output(self) -> str:
        """What the server has printed since its last launch."""
        return self.log.read_text("utf-8", "replace")

    def is_at(self, address: Address) -> bool:
        """Whether `address` is this server's. The generated password tells, however the host is spelled."""
        return self.login_file.exists() and self.login().password == address.password

    def has_graph(self) -> bool:
        return (self.data / "databases" / DATABASE).is_dir()

    def torn_logs(self) -> set[Path]:
        """The unreadable ends of transaction logs, which Neo4j set aside as it recovered."""
        return set(self.data.glob("*/*/corrupted-*/*.zip"))

    def is_locked(self) -> bool:
        """Whether a live Neo4j has this store open. Unlike a pid file, the lock cannot outlast its process."""
        try:
            with (self.data / "databases" / "store_lock").open("rb", buffering=0) as lock:
                if sys.platform == "win32":
                    lock.read(1)  # locks are mandatory there
                else:
                    os.lockf(lock.fileno(), os.F_TEST, 0)
        except (BlockingIOError, PermissionError):
            return True
        except OSError:
            return False
        return False

    def is_serving(self) -> bool:
        """HTTP is the last part of Neo4j to come up, and the first to go down."""
        return self.is_locked() and is_listening(self.login().http_port)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0
