"""Questions to the graph: which papers mention a concept, what they relate it to, and in which sentences."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from reel_db.data import ConceptKey
from reel_db.relations.answers import Answer
from reel_db.web import schemas
from reel_db.web.bodies import file_response, json_response
from reel_db.web.service import Served, Service

router = APIRouter(tags=["questions"])

PAGE = 50  # rows of an answer in JSON, unless `limit` says otherwise


class _Question(schemas.Closed):
    concept: str = Field(description="An id or a name.")
    ontology: list[str] = Field([], description="Look for the concept only in these.")
    exact: bool = Field(False, description="Leave its descendants out.")
    since: int | None = Field(None, description="The first year to count.")
    until: int | None = Field(None, description="The last year to count.")


class _Papers(_Question):
    include: list[str] = Field([], description="Also count mentions that are negated, uncertain or family; or all.")


class _Rows(_Question):
    limit: int | None = Field(None, ge=1, le=schemas.MAX_RESULTS, description=f"Default: {PAGE}, and all in a file.")
    offset: schemas.Offset = 0
    format: Literal["csv", "tsv", "xlsx", "jsonl"] | None = Field(None, description="Give the rows as a file.")


class _Mentions(_Rows, _Papers):
    xref: list[str] = Field([], description="Add the cross-references that have these prefixes.")


class _Relations(_Rows):
    relation: list[str] = Field([], description="causes, treats or associated. Default: all.")


class _Related(_Relations):
    xref: list[str] = Field([], description="Add the cross-references that have these prefixes.")


class _Sentences(_Relations):
    partner: str = Field(description="The id or name of a row of /related.")
    partner_ontology: str | None = Field(None, description="That row's ontology, where ontologies share the id.")
    rejected: bool = Field(False, description="List the evidence that curators have rejected instead.")


@router.get("/mentions", response_model=schemas.AnswerJson)
def mentions(service: Served, asked: Annotated[_Mentions, Query()]) -> Response:
    """The stored documents that mention a concept or any of its descendants, newest first."""
    return _rows(service.db.mentions(**_keywords(service, asked)), asked, "mentions")


@router.get("/related", response_model=schemas.AnswerJson)
def related(service: Served, asked: Annotated[_Related, Query()]) -> Response:
    """The chemicals that papers relate to a disease, or the diseases to a chemical; most papers first."""
    return _rows(service.db.related(**_keywords(service, asked)), asked, "related")


@router.get("/sentences", response_model=schemas.AnswerJson)
def sentences(service: Served, asked: Annotated[_Sentences, Query()]) -> Response:
    """The evidence behind a row of /related: each paper with its sentence, best score first."""
    keywords = _keywords(service, asked)
    keywords["partner"] = service.db.find_concept(asked.partner, keywords.pop("partner_ontology") or ()).key
    return _rows(service.db.sentences(**keywords), asked, "sentences")


@router.get("/years", response_model=list[schemas.YearJson])
def years(service: Served, asked: Annotated[_Papers, Query()]) -> object:
    """The rows of /mentions, counted by year."""
    counts = service.db.papers_by_year(**_keywords(service, asked))
    return [{"year": year, "papers": papers} for year, papers in counts.items()]


@router.get("/neighbourhood")
def neighbourhood(service: Served, asked: Annotated[_Question, Query()]) -> Response:
    """A concept's parents, its most mentioned children, and the partners that most papers relate it to."""
    return json_response(_plain(service.db.neighbourhood(**_keywords(service, asked))))


@router.post("/evidence", tags=["curation"], response_model=schemas.EvidenceUndoJson)
def judge(service: Served, body: schemas.EvidenceBody) -> object:
    """Reject a paper's evidence for a relation, or restore it. A rejection lasts through later runs."""
    service.require_writes()
    [given] = body.decisions
    source, target = (ConceptKey(end.ontology, end.id) for end in (given.source, given.target))
    change = service.db.reject_evidence if given.rejected else service.db.restore_evidence
    change(given.document, source, given.relation, target)
    return {"undo": [given.model_copy(update={"rejected": not given.rejected})]}


def _keywords(service: Service, asked: _Question) -> dict[str, Any]:
    """A request's parameters are named as those of `ReelDB`'s methods."""
    keywords = asked.model_dump(exclude={"format"})
    keywords["ontology"] = service.ontologies(asked.ontology)
    if isinstance(asked, _Rows) and not asked.format:
        keywords["limit"] = asked.limit or PAGE
    return keywords


def _rows(answer: Answer[Any], asked: _Rows, name: str) -> Response:
    if asked.format:
        return file_response(f"{name}.{asked.format}", answer.write)
    rows = _plain(list(answer))
    return json_response({"concept": _plain(answer.concept), "rows": rows, "more": answer.more, "note": answer.note})


def _plain(value: Any) -> Any:
    """Named tuples as objects, which JSON would otherwise show as lists."""
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    return [*map(_plain, value)] if isinstance(value, list) and value and isinstance(value[0], tuple) else value
