"""What the graph holds: concepts, documents, and curators' decisions."""

from fastapi import APIRouter, Response

from reel_db.data import Document, Mention
from reel_db.documents import to_json
from reel_db.documents.mentions import complete_offsets, place
from reel_db.identity import curie
from reel_db.web import schemas
from reel_db.web.bodies import json_response
from reel_db.web.schemas import Limit
from reel_db.web.service import Served

router = APIRouter()


@router.get("/documents", tags=["documents"], response_model=list[schemas.SummaryJson])
def documents(service: Served, after: str = "", limit: Limit = 50) -> object:
    """A page of the stored documents, by id. For the next, give the last id as `after`."""
    return [summary._asdict() for summary in service.db.document_summaries(after, limit)]


@router.get("/documents/{id:path}", tags=["documents"], response_model=schemas.DocumentJson)
def document(service: Served, id: str) -> Response:
    """A stored document, with its links and decisions."""
    return json_response(to_json(service.db.document(id)))


@router.get("/queue", tags=["curation"], response_model=list[schemas.DoubtJson])
def queue(service: Served, limit: Limit = 50) -> Response:
    """The automatic links that no curator has decided, least certain first."""
    doubts = [
        {"document": stored, "mention": _mention_json(mention), "occurrence": occurrence, "link": link._asdict()}
        for stored, mention, link, occurrence in service.db.uncertain_links(limit)
    ]
    return json_response(doubts)


@router.post("/decisions", tags=["curation"], response_model=schemas.MentionJson)
def decide(service: Served, decision: schemas.DecisionBody) -> Response:
    """Accept, correct or reject a stored mention's link. No later run changes it."""
    service.require_writes()
    concepts = [(key.ontology, curie(key.id)) for key in decision.concepts]
    decided = service.db.curate(decision.document, _mention(decision.mention), concepts, decision.occurrence)
    return json_response(_mention_json(decided))


@router.post("/decisions/withdraw", tags=["curation"], response_model=schemas.MentionJson)
def withdraw(service: Served, which: schemas.MentionAddress) -> Response:
    """Take a decision back."""
    service.require_writes()
    return json_response(_mention_json(service.db.withdraw(which.document, _mention(which.mention), which.occurrence)))


def _mention(given: schemas.PlaceJson) -> Mention:
    mention = place(Mention(given.text, given.id, start=given.start, end=given.end), given.spans)
    complete_offsets(mention)
    return mention


def _mention_json(mention: Mention) -> object:
    return to_json(Document([mention]))["mentions"][0]
