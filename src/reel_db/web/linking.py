"""Documents in, linked documents out."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from reel_db.data import Document
from reel_db.documents import from_json, to_json
from reel_db.identity import document_id
from reel_db.web import schemas
from reel_db.web.bodies import Body, decoded, json_response, text_of
from reel_db.web.service import Served, Service

router = APIRouter(tags=["linking"])

_DOCUMENT = {"$ref": "#/components/schemas/DocumentJson"}
_DOCUMENTS = schemas.DocumentJson | list[schemas.DocumentJson]
_SENTENCE = "Famotidine-associated delirium."
EXAMPLE = {"text": _SENTENCE, "mentions": [{"text": "delirium", "start": 22, "end": 30, "type": "Disease"}]}


def takes(example: object, other_types: dict[str, Any] | None = None) -> dict[str, Any]:
    """OpenAPI's account of a body that FastAPI does not parse."""
    json = {"schema": {"anyOf": [_DOCUMENT, {"type": "array", "items": _DOCUMENT}]}, "example": example}
    return {"requestBody": {"required": True, "content": {"application/json": json} | (other_types or {})}}


@router.post("/link", response_model=_DOCUMENTS, openapi_extra=takes(EXAMPLE))
def link(service: Served, body: Body, asked: Annotated[schemas.LinkQuery, Query()]) -> Response:
    """Link the mentions of one document or a list, store them, and give them back in the same shape."""
    return _answer(service, service.db.link_all, decoded(body), asked)


@router.post(
    "/annotate",
    response_model=_DOCUMENTS,
    openapi_extra=takes({"text": _SENTENCE}, {"text/plain": {"schema": {"type": "string"}, "example": _SENTENCE}}),
)
def annotate(
    service: Served, request: Request, body: Body, asked: Annotated[schemas.AnnotateQuery, Query()]
) -> Response:
    """Find the mentions in the text of one document or a list, then link and store them. A string is a text."""
    plain = request.headers.get("content-type", "").lower().startswith("text/plain")
    value = text_of(body) if plain else decoded(body)
    documents = [*map(_as_document, value)] if isinstance(value, list) else _as_document(value)
    return _answer(service, service.db.annotate_all, documents, asked)


def _as_document(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


def _answer(service: Service, run: Callable[..., Iterable[Document]], value: Any, asked: schemas.Closed) -> Response:
    options = service.options(**asked.model_dump())
    documents = list(run(from_json(value), **options))
    if len(documents) != 1 or not _is_one(value):
        return json_response([*map(to_json, documents)])
    response = json_response(to_json(documents[0]))
    if service.writes and options.get("write", True):
        response.headers["content-location"] = f"/documents/{quote(document_id(documents[0]), safe='')}"
    return response


def _is_one(value: Any) -> bool:
    """One document, or its bare mentions; the original REEL's map is a list however short it is."""
    if isinstance(value, dict):
        return bool(value.keys() & {"mentions", "text", "passages"})
    return all(isinstance(item, str) for item in value)
