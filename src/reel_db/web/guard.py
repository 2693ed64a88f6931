"""Who may call the service, and with how much.

A browser sends any page's requests to any port, so loopback alone protects nothing. Three headers that a page cannot
forge do: Host gives away a name that was rebound to this machine, Origin a script's call or a form, and
Sec-Fetch-Site a script tag, image or frame.
"""

import hmac
import re
from collections.abc import Sequence
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 16 * 2**20  # bytes: several thousand annotated abstracts
MAX_UPLOAD = 256 * 2**20  # bytes: five of PubMed's gzipped baseline files, or a workbook of a million rows
OPENREFINE = ("http://127.0.0.1:3333", "http://localhost:3333")  # where its page is, unless it was told otherwise

_RECONCILIATION = re.compile(r"/reconcile(/.*)?")
_PUBLIC = re.compile(r"/|/health|/docs|/openapi\.json|/(static|swagger)/.*")  # these show nothing that is stored
_LINKABLE = re.compile(r"/|/docs|/reconcile/preview")  # pages that a link on any site may open
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::\d+)?")

_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; img-src 'self' data:"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def reconciliation_prefix(token: str | None) -> str:
    """OpenRefine sends no header and keeps the address in projects that people share. So its key opens nothing else."""
    return "/" + hmac.new(token.encode(), b"reconcile", "sha256").hexdigest()[:32] if token else ""


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, origins: Sequence[str]) -> None:
        self._app, self._token, self._origins = app, token, origins
        self._prefix = reconciliation_prefix(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"]
        keyed = bool(self._prefix) and _same(path[: len(self._prefix)], self._prefix)
        if keyed:
            scope, path = {**scope, "root_path": self._prefix}, path.removeprefix(self._prefix)
        reconciling = bool(_RECONCILIATION.fullmatch(path))
        guest = headers["origin"] if reconciling and headers.get("origin") in self._origins else None

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers(path, guest))
            await send(message)

        app = self._app
        try:
            self._check_host(headers)
            if not guest:
                _check_site(scope["method"], path, headers)
            if not (_PUBLIC.fullmatch(path) or (keyed and reconciling)):
                self._check_token(headers)
            receive = _limited(receive, headers, MAX_UPLOAD if path == "/uploads" else MAX_BODY)
            if guest and scope["method"] == "OPTIONS":
                app = Response(status_code=204, headers={"access-control-allow-headers": "*"})
        except HTTPException as refusal:
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        return await app(scope, receive, send_with_headers)

    def _check_host(self, headers: Headers) -> None:
        """A rebound name's page does not have the token, so with one any name will do."""
        host = _HOST.fullmatch(headers.get("host", ""))
        if not self._token and not (host and is_loopback(host[1] or host[2] or "")):
            raise HTTPException(403, "With no token the service answers only as localhost: use that name, or set one.")

    def _check_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (scheme.lower() == "bearer" and _same(given.strip(), self._token)):
            sentence = (
                "The token is missing or wrong: send the header Authorization: Bearer TOKEN. "
                "`reel-db serve --print-token` prints it."
            )
            raise HTTPException(401, sentence, {"www-authenticate": "Bearer"})

    def _headers(self, path: str, guest: str | None) -> dict[str, str]:
        # Swagger UI starts from an inline script, on a page that shows nobody's text.
        code = "'self' 'unsafe-inline'" if path == "/docs" else "'self'"
        # A sandboxed preview may load no file, so its style is inline. It runs no script.
        style = "'unsafe-inline'" if path == "/reconcile/preview" else code
        framers = " ".join(self._origins) if path == "/reconcile/preview" and self._origins else "'none'"
        return {
            "content-security-policy": f"{_POLICY}; script-src {code}; style-src {style}; frame-ancestors {framers}",
            "x-content-type-options": "nosniff",
            "referrer-policy": "same-origin",
            "cache-control": "no-store",
        } | ({"access-control-allow-origin": guest} if guest else {"cross-origin-resource-policy": "same-origin"})


def _check_site(method: str, path: str, headers: Headers) -> None:
    site = headers.get("sec-fetch-site", "none")
    if site == "same-origin":
        allowed = True  # even behind a proxy that rewrites Host
    elif "origin" in headers:
        allowed = headers["origin"].partition("://")[2].lower() == headers.get("host", "").lower() != ""
    elif method == "GET" and headers.get("sec-fetch-mode") == "navigate" and _LINKABLE.fullmatch(path):
        allowed = True  # frame-ancestors decides who may embed these
    else:
        allowed = site == "none"
    if not allowed:
        raise HTTPException(
            403, "Another site's page may not use this service: to let one reconcile, name it with --allow-origin."
        )


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _limited(receive: Receive, headers: Headers, limit: int) -> Receive:
    """Count a body as it is read, since a chunked one does not declare its length."""
    too_large = HTTPException(413, f"This is larger than the limit of {limit >> 20} MB: send it in parts.")
    if int(headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    return counted
