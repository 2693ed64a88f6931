"""The application: its routes, its page, and its failures as one sentence of JSON."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from reel_db import __version__
from reel_db.errors import ConflictError, InputError, NotFoundError, ReelError, ServerError, StaleDecisionError
from reel_db.index.search import AmbiguousConcept, UnknownConcept
from reel_db.web import (
    concepts,
    decisions,
    documents,
    explaining,
    linking,
    questions,
    reconciliation,
    schemas,
    sheets,
    uploads,
)
from reel_db.web.guard import MAX_UPLOAD, OPENREFINE, Guard
from reel_db.web.service import Service

STATIC = Path(__file__).parent / "static"
HEALTH_SECONDS = 2.0  # Neo4j answers in milliseconds, while a request waits a minute for one that is down

_STATUS = {InputError: 400, NotFoundError: 404, ConflictError: 409, ServerError: 503}
_REMEDY = {404: "see /docs for the routes", 405: "see /docs for this route's method"}


def create_app(service: Service, token: str | None = None, origins: Sequence[str] = OPENREFINE) -> FastAPI:
    """`origins` are the pages, besides our own, that may reconcile."""
    app = FastAPIOffline(
        title="reel-db",
        version=__version__,
        summary="Link chemicals, diseases and microbial habitats to ontology concepts, and curate the links.",
        redoc_url=None,
        lifespan=_lifespan,
        static_url="/swagger",
        responses={"4XX": {"model": schemas.Problem}, 503: {"model": schemas.Problem}},
        # Only so that /docs offers to send the token; the guard checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
    )
    app.state.service, app.state.uploads = service, uploads.Uploads()
    app.add_middleware(Guard, token=token, origins=origins)
    for kind in (ReelError, RequestValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _failure)
    for module in (linking, explaining, concepts, documents, decisions, questions, uploads, sheets, reconciliation):
        app.include_router(module.router)
    app.get("/health", tags=["service"])(_Health(service).health)
    app.get("/", include_in_schema=False)(lambda: FileResponse(STATIC / "index.html"))
    # Windows' registry may call a script plain text, which no browser runs as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.uploads):
        yield


class _Health:
    """One probe at a time, on a thread of its own, so that it answers while requests wait for Neo4j."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._thread = ThreadPoolExecutor(1)
        self._probe: Future[bool] | None = None

    def _answers(self) -> bool:
        try:
            self._service.db.ontologies()
        except ServerError:
            return False
        return True

    async def health(self) -> dict[str, object]:
        """Whether the service can reach its graph, and what it stores there."""
        service = self._service
        if self._probe is None or self._probe.done():
            self._probe = self._thread.submit(self._answers)
        probe = asyncio.wrap_future(self._probe)
        await asyncio.wait([probe], timeout=HEALTH_SECONDS)
        if not (probe.done() and probe.result()):
            raise ServerError("Neo4j does not answer: start it, and the service will carry on.")
        abilities = {"graph": service.has_graph, "writes": service.writes, "max_upload": MAX_UPLOAD}
        return {"status": "ok", "version": __version__, **abilities}


async def _failure(request: Request, error: Exception) -> JSONResponse:
    status, sentence, headers = 500, "The service failed on this request: its log has the cause.", None
    if isinstance(error, ReelError):
        status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)
        sentence = str(error).replace("use --replace", "add ?replace=true")
    elif isinstance(error, RequestValidationError):
        where, *field = error.errors()[0]["loc"]
        name = ".".join(map(str, field)) if field and isinstance(field[0], str) else ""
        what = f"The {where}'s {name!r:.80}" if name else f"The {where}, which must be application/json,"
        status, sentence = 400, f"{what} cannot be used ({error.errors()[0]['msg']}): see /docs."
    elif isinstance(error, ClientDisconnect):
        status, sentence = 400, "The request broke off: send it again."
    elif isinstance(error, HTTPException):
        status, sentence, headers = error.status_code, error.detail, error.headers
        if status in _REMEDY:
            sentence = f"There is no {request.method} {request.url.path:.80}: {_REMEDY[status]}."
    return JSONResponse({"detail": sentence} | _particulars(error), status, headers)


def _particulars(error: Exception) -> dict[str, object]:
    """What a caller needs in order to try again."""
    if isinstance(error, StaleDecisionError):
        return {"document": error.document, "mention": error.mention and decisions.versioned(error.mention)}
    if isinstance(error, AmbiguousConcept | UnknownConcept):
        return {"choices": [hit._asdict() for hit in error.choices]}
    return {}
