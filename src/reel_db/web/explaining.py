"""Why a mention got its link, with all that the page shows of it."""

from collections import defaultdict
from dataclasses import asdict
from functools import lru_cache
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from reel_db.api import ReelDB
from reel_db.data import ConceptKey, RelatedEdge, Relation
from reel_db.documents import from_json
from reel_db.errors import InputError
from reel_db.index.concepts import Index
from reel_db.index.search import identified
from reel_db.options import LinkOptions
from reel_db.web import schemas
from reel_db.web.bodies import Body, decoded, json_response
from reel_db.web.linking import EXAMPLE, takes
from reel_db.web.service import Served

router = APIRouter(tags=["linking"])


class _Asked(schemas.RankingQuery):
    mention: int = Field(0, ge=0, description="The mention's place in the document's list.")


@router.post("/explain", openapi_extra=takes(EXAMPLE))
def explain(service: Served, body: Body, asked: Annotated[_Asked, Query()]) -> Response:
    """One mention's candidates, their neighbours in the disambiguation graph, and the relations behind each edge."""
    documents = from_json(decoded(body))
    if len(documents) != 1 or asked.mention >= len(documents[0].mentions):
        raise InputError("There is no such mention: send one document, and ?mention= with a place in it, from 0.")
    db, mention = service.db, documents[0].mentions[asked.mention]
    options = service.options(**asked.model_dump(exclude={"mention"}))
    alike = [found for found in db.explain(documents[0], **options) if found.mention == mention.text]
    explanation = next((found for found in alike if found.type == mention.type), alike[0])
    candidates = [ConceptKey(c.ontology, c.id) for c in explanation.candidates]
    neighbours = {(n.ontology, n.id) for c in explanation.candidates for n in c.neighbours if "extracted" in n.kinds}
    edges = defaultdict(list)
    for edge in db.evidence({*candidates, *neighbours}) if neighbours else ():
        edges[frozenset((edge.start, edge.end))].append(edge)
    revision, indexes = db.job(LinkOptions(**options)).recipe.revision, service.indexes(asked.ontology)
    concepts, answer = service.concepts(candidates), asdict(explanation)
    for key, candidate in zip(candidates, answer["candidates"], strict=True):
        candidate["definition"] = concepts[key].definition if key in concepts else ""
        for neighbour in candidate["neighbours"]:
            between = edges[frozenset((key, ConceptKey(neighbour["ontology"], neighbour["id"])))]
            neighbour["evidence"] = [row for edge in between for row in _evidence(db, revision, indexes, edge)]
    return json_response(answer)


def _evidence(db: ReelDB, revision: str, indexes: list[Index], edge: RelatedEdge) -> list[dict[str, Any]]:
    """An edge between two concepts that share a partner stands on two relations, one for each."""
    stated: list[RelatedEdge | Relation] = [edge]
    if edge.via:
        partners = _partners(db, revision)[edge.via]
        ids = _ids(next(index for index in indexes if index.info.name == edge.start.ontology), partners)
        stated = [partners[ids[end.id]] for end in (edge.start, edge.end) if end.id in ids] or stated
    via_name = next((hit.name for hit in identified(indexes, edge.via)), "")
    shared = {"source": PurePath(edge.source).name, "via": edge.via, "via_name": via_name}
    return [shared | {"type": one.type, "document": one.document, "sentence": one.sentence} for one in stated]


def _ids(index: Index, partners: dict[str, Relation]) -> dict[str, str]:
    """Each concept's id, and the id by which a relation names it."""
    return {index.ids[number]: given for given, numbers in index.resolve(partners).items() for number in numbers}


@lru_cache(1)
def _partners(db: ReelDB, revision: str) -> dict[str, dict[str, Relation]]:
    """For each id, a relation to each of its partners: one with a sentence, if there is one."""
    partners: dict[str, dict[str, Relation]] = defaultdict(dict)
    relations = (relation for pairs in db.relation_sets() for relation in pairs.relations)
    for relation in sorted(relations, key=lambda relation: bool(relation.sentence)):
        partners[relation.source][relation.target] = partners[relation.target][relation.source] = relation
    return partners
