"""Where Neo4j is: the user's own server, or one that reel-db manages."""

import os
from contextlib import suppress

from reel_db import folders
from reel_db.errors import ServerError
from reel_db.server.home import Address, Home

__all__ = ["Address", "locate", "moved_to"]


def locate(start: bool = True) -> Address:
    """The server that NEO4J_URI names, else the managed one, started if it is down and `start` allows."""
    if address := own_server():
        return address
    home = Home(folders.home())
    if home.is_serving():
        return home.login().address
    if not start:
        raise ServerError("Neo4j is not running: start it with `reel-db db start`.")
    from reel_db.server import lifecycle

    return lifecycle.start(home).address


def moved_to(address: Address) -> str | None:
    """Where the managed server listens now, if `address` was its. It takes another port when its last one is taken."""
    home = Home(folders.home())
    with suppress(ServerError):
        if home.is_at(address) and home.is_serving():
            return home.login().address.uri
    return None


def own_server() -> Address | None:
    """The server that the NEO4J_* settings name, if they name one."""
    if not (uri := os.environ.get("NEO4J_URI", "").strip()):
        return None
    return Address(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
    )
