"""What awaits a curator, and curators' decisions on stored mentions."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from reel_db.cypher.documents import DOUBTFUL
from reel_db.cypher.records import Decision
from reel_db.data import Document, Mention
from reel_db.documents.mentions import complete_offsets, place
from reel_db.documents.reel_json import links_json, mention_json
from reel_db.identity import ABSENT, curie, mention_version
from reel_db.web import schemas
from reel_db.web.bodies import json_response
from reel_db.web.schemas import Limit
from reel_db.web.service import Served, Service

router = APIRouter(tags=["curation"])


@router.get("/review", response_model=schemas.ReviewJson)
def review(
    service: Served, after: Annotated[str, Query(description="A row's `cursor`.")] = "", limit: Limit = 50
) -> Response:
    """The doubtful links, least certain first, and then the mentions with no link. Equal mentions share a row."""
    total, rows = service.db.queue(after, limit)
    listed = [row._asdict() | {"mention": versioned(row.mention)} for row in rows]
    return json_response({"total": total, "documents": service.db.document_count(), "rows": listed})


@router.get("/queue", response_model=list[schemas.DoubtJson])
def queue(service: Served, limit: Limit = 50) -> Response:
    """Every automatic link that no curator has decided, least certain first."""
    doubts = [
        {"document": stored, "mention": mention_json(mention), "occurrence": occurrence, "link": links_json([link])[0]}
        for stored, mention, link, occurrence in service.db.uncertain_links(limit)
    ]
    return json_response(doubts)


@router.post("/decisions", response_model=schemas.MentionJson)
def decide(service: Served, body: schemas.DecisionBody) -> Response:
    """Accept, correct or reject a stored mention's link. No later run changes it."""
    service.require_writes()
    decided = service.db.curate(body.document, _mention(body), concept_keys(body.concepts), based_on=body.based_on)
    return json_response(versioned(decided))


@router.post("/decisions/withdraw", response_model=schemas.MentionJson)
def withdraw(service: Served, body: schemas.MentionAddress) -> Response:
    """Take a decision back."""
    service.require_writes()
    return json_response(versioned(service.db.withdraw(body.document, _mention(body), based_on=body.based_on)))


@router.post("/decisions/batch", response_model=schemas.DecidedJson)
def decide_all(service: Served, body: schemas.BatchBody) -> Response:
    """Link, add and remove mentions, or withdraw decisions: all of them, or none. Send `undo` to take them back."""
    service.require_writes()
    mentions, undo = service.db.decide([_decision(service, given) for given in body.decisions])
    return json_response({"mentions": [m and versioned(m) for m in mentions], "undo": [*map(_decision_json, undo)]})


def versioned(mention: Mention) -> dict[str, Any]:
    """A stored mention as JSON, with all that a decision on it needs."""
    return mention_json(mention) | {"occurrence": mention.occurrence, "version": mention_version(mention)}


def concept_keys(concepts: list[schemas.KeyJson]) -> list[tuple[str, str]]:
    return [(key.ontology, curie(key.id)) for key in concepts]


def _mention(address: schemas.MentionAddress) -> Mention:
    given = address.mention
    occurrence = address.occurrence if "occurrence" in address.model_fields_set else given.occurrence
    mention = Mention(given.text, given.id, given.start, given.end, type=given.type, occurrence=occurrence)
    complete_offsets(place(mention, given.spans))
    return mention


def _decision(service: Service, given: schemas.ActionBody) -> Decision:
    mention, concepts = _mention(given), concept_keys(given.concepts or [])
    if given.action == "add" and given.concepts is None:
        mention, concepts = _linked(service, given.document, mention)
    based_on = given.based_on or (ABSENT if given.action == "add" else None)  # adding overwrites nobody's mention
    return Decision(given.document, mention, concepts, given.action, based_on)


def _linked(service: Service, document_id: str, mention: Mention) -> tuple[Mention, list[tuple[str, str]]]:
    """A new mention with its type, and its concepts if the linker is sure of them: they count as the curator's."""
    document = Document([replace(mention)], text=service.db.document(document_id).text)
    [linked] = service.db.link(document, **service.options(write=False, candidates=1, min_score=DOUBTFUL)).mentions
    nearest = service.indexes([link.ontology for link in linked.links or linked.candidates or ()])
    types = {index.info.types[0] for index in nearest if index.info.types}
    typed = replace(mention, type=mention.type or (types.pop() if len(types) == 1 else None))
    return typed, [(link.ontology, link.id) for link in linked.links]


def _decision_json(decision: Decision) -> dict[str, Any]:
    mention = decision.mention
    known = {name: value for name, value in mention_json(mention).items() if name in schemas.PlaceJson.model_fields}
    concepts = [{"ontology": ontology, "id": identifier} for ontology, identifier in decision.concepts]
    return decision._asdict() | {"mention": known, "occurrence": mention.occurrence, "concepts": concepts}
