"""Stored documents: finding them, reading them, and downloading them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from reel_db.documents import registry, to_json, write_documents
from reel_db.web import schemas
from reel_db.web.bodies import file_response, json_response
from reel_db.web.decisions import versioned
from reel_db.web.schemas import Limit
from reel_db.web.service import Served

router = APIRouter(tags=["documents"])

_WRITTEN = tuple(name for name, entry in registry.REGISTRY.items() if entry.writer)


@router.get("/documents", response_model=list[schemas.SummaryJson])
def documents(
    service: Served,
    q: Annotated[str, Query(description="An id, a PMID, a paper's address, or words of its text.")] = "",
    after: str = "",
    limit: Limit = 50,
) -> object:
    """A page of the stored documents, by id. For the next, give the last id as `after`."""
    return [summary._asdict() for summary in service.db.document_summaries(after, limit, q)]


@router.get("/documents/{id:path}", response_model=schemas.DocumentJson)
def document(
    service: Served,
    id: str,
    versions: Annotated[bool, Query(description="Give each mention's `version` and `occurrence`.")] = False,
) -> Response:
    """A stored document, with its links and decisions."""
    stored = service.db.document(id)
    return json_response(to_json(stored) | ({"mentions": [*map(versioned, stored.mentions)]} if versions else {}))


@router.get("/export", response_class=Response)
def export(
    service: Served,
    format: Literal[_WRITTEN] = "jsonl",  # type: ignore[valid-type]
    id: Annotated[list[str] | None, Query(description="Only these documents.")] = None,
    curated: Annotated[bool, Query(description="Only the documents that hold a decision.")] = False,
) -> Response:
    """The stored documents as a file. A format that has several files for each document comes zipped."""
    name = ("decided" if curated else "documents") + registry.REGISTRY[format].extensions[0]
    return file_response(name, lambda path: write_documents(service.db.documents(id or (), curated), path, format))
