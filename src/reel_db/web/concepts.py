"""Ontologies and their concepts."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query

from reel_db.errors import NotFoundError
from reel_db.index.search import identified
from reel_db.web import schemas
from reel_db.web.schemas import Limit, Ontologies
from reel_db.web.service import Served

router = APIRouter(tags=["concepts"])


@router.get("/ontologies")
def ontologies(service: Served) -> list[dict[str, Any]]:
    """The loaded ontologies."""
    return [asdict(info) for info in service.db.ontologies()]


@router.get("/search", response_model=list[schemas.HitJson])
@router.get("/concepts", response_model=list[schemas.HitJson])
def search(
    service: Served,
    q: str,
    ontology: Ontologies = None,
    limit: Limit = 10,
    xref: Annotated[list[str] | None, Query(description="Add the cross-references that have these prefixes.")] = None,
) -> object:
    """Search by id, by name, by the beginnings of words in any order, or despite a typo."""
    return service.defined(service.db.search(q, service.ontologies(ontology), limit, xref or ()))


@router.get("/concepts/{id:path}")
def concept(service: Served, id: str, ontology: Ontologies = None) -> dict[str, Any]:
    """One concept, with its synonyms, definition and parents. A merged id gives the concept that took it over."""
    if not (hits := identified(service.indexes(ontology), id)):
        raise unknown_id(id)
    return service.described(hits)[0]


def unknown_id(identifier: str) -> NotFoundError:
    return NotFoundError(f"No ontology in use has the id {identifier!r:.80}: search for the concept by name.")
