"""What the graph holds: concepts, documents, and curators' decisions."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from reel_db.data import Document, Mention
from reel_db.documents import to_json
from reel_db.documents.mentions import complete_offsets, place
from reel_db.errors import NotFoundError
from reel_db.identity import curie
from reel_db.index.search import identified, search
from reel_db.web import schemas
from reel_db.web.linking import json_response
from reel_db.web.service import Served, Service

router = APIRouter()

Limit = Annotated[int, Query(ge=1, le=schemas.MAX_RESULTS)]
Ontologies = Annotated[list[str] | None, Query(description="Look only in these ontologies.")]


@router.get("/ontologies", tags=["concepts"])
def ontologies(service: Served) -> list[dict[str, Any]]:
    """The loaded ontologies."""
    return [asdict(info) for info in service.db.ontologies()]


@router.get("/concepts", tags=["concepts"], response_model=list[schemas.Hit])
def find_concepts(service: Served, q: str, ontology: Ontologies = None, limit: Limit = 10) -> object:
    """Search by id, by name, by the beginnings of words in any order, or despite a typo."""
    return service.defined(search(service.indexes(ontology), q, limit))


@router.get("/concepts/{id:path}", tags=["concepts"])
def concept(service: Served, id: str, ontology: Ontologies = None) -> dict[str, Any]:
    """One concept, with its synonyms, definition and parents. A merged id gives the concept that took it over."""
    return look_up(service, id, ontology)[0]


def look_up(service: Service, identifier: str, ontologies: list[str] | None = None) -> list[dict[str, Any]]:
    """The concepts with this id: several where ontologies share it."""
    hits = identified(service.indexes(ontologies), identifier)
    if not hits:
        raise NotFoundError(f"No ontology in use has the id {identifier!r:.80}: search for it with /concepts?q=.")
    return [
        {"ontology": ontology} | asdict(found) | {"synonyms": [synonym._asdict() for synonym in found.synonyms]}
        for (ontology, _), found in service.concepts(hits).items()
    ]


@router.get("/documents", tags=["documents"], response_model=list[schemas.Summary])
def documents(service: Served, after: str = "", limit: Limit = 50) -> object:
    """A page of the stored documents, by id. For the next, give the last id as `after`."""
    return [summary._asdict() for summary in service.db.document_summaries(after, limit)]


@router.get("/documents/{id:path}", tags=["documents"], response_model=schemas.Document)
def document(service: Served, id: str) -> Response:
    """A stored document, with its links and decisions."""
    return json_response(to_json(service.db.document(id)))


@router.get("/queue", tags=["curation"], response_model=list[schemas.Doubt])
def queue(service: Served, limit: Limit = 50) -> Response:
    """The automatic links that no curator has decided, least certain first."""
    doubts = [
        {"document": stored, "mention": _mention_json(mention), "occurrence": occurrence, "link": link._asdict()}
        for stored, mention, link, occurrence in service.db.uncertain_links(limit)
    ]
    return json_response(doubts)


@router.post("/decisions", tags=["curation"], response_model=schemas.Mention)
def decide(service: Served, decision: schemas.Decision) -> Response:
    """Accept, correct or reject a stored mention's link. No later run changes it."""
    service.require_writes()
    concepts = [(key.ontology, curie(key.id)) for key in decision.concepts]
    decided = service.db.curate(decision.document, _mention(decision.mention), concepts, decision.occurrence)
    return json_response(_mention_json(decided))


@router.post("/decisions/withdraw", tags=["curation"], response_model=schemas.Mention)
def withdraw(service: Served, which: schemas.StoredMention) -> Response:
    """Take a decision back."""
    service.require_writes()
    return json_response(_mention_json(service.db.withdraw(which.document, _mention(which.mention), which.occurrence)))


def _mention(given: schemas.Place) -> Mention:
    mention = place(Mention(given.text, start=given.start, end=given.end), given.spans)
    complete_offsets(mention)
    return mention


def _mention_json(mention: Mention) -> object:
    return to_json(Document([mention]))["mentions"][0]
