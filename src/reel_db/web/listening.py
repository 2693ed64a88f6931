"""Where the service listens."""

import re
import socket

import uvicorn
from starlette.types import ASGIApp

from reel_db.errors import InputError
from reel_db.web.guard import is_loopback

MIN_TOKEN = 16  # characters; nothing slows a guesser down, so the token must be out of reach
STOP_SECONDS = 5  # for requests under way, once told to stop
_ORIGIN = re.compile(r"https?://[a-z0-9.\-]+(:\d+)?")


def check_access(address: str, token: str | None) -> None:
    """Refuse to be reachable from other machines without a token that is hard to guess."""
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("The token holds a space or a character that a header cannot: use ASCII letters and digits.")
    if not is_loopback(address) and len(token or "") < MIN_TOKEN:
        raise InputError(
            f"Other machines can reach {address}: set REEL_DB_TOKEN to a secret token of at least {MIN_TOKEN} "
            "characters, or leave out --host."
        )


def origin(given: str) -> str:
    """A page's address as a browser spells it in the Origin header."""
    if not _ORIGIN.fullmatch(spelt := given.lower().removesuffix("/")):
        raise InputError(f"{given!r} is not one page's origin: write it as http://127.0.0.1:3333.")
    return spelt


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """The address that is checked is the one that is bound, whatever the name."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
        check_access(str(address[0]), token)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"Cannot listen on {host!r}, port {port} ({cause}): give another --port or --host.") from None
    # Connections inherit this. Without it, a response's body waits 40 ms for the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until interrupted. No request is logged, since an address can hold users' text or OpenRefine's key."""
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=STOP_SECONDS)
    uvicorn.Server(config).run([listener])
