"""Version 0.2 of the W3C Reconciliation Service API, which OpenRefine speaks. Its types are our ontologies.

It stores nothing and shows no document. It has no JSONP, through which any site could call it.
"""

from bisect import bisect_left
from collections import defaultdict
from html import escape
from typing import Any
from urllib.parse import parse_qs, unquote

import msgspec
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from reel_db import __version__
from reel_db.data import ConceptKey, Link, Mention
from reel_db.documents import from_json
from reel_db.errors import InputError
from reel_db.index.concepts import Index
from reel_db.index.search import identified, search
from reel_db.web.bodies import Body
from reel_db.web.concepts import unknown_id
from reel_db.web.schemas import MAX_RESULTS
from reel_db.web.service import Served, Service

router = APIRouter(prefix="/reconcile", tags=["reconciliation"])

CANDIDATES = 5  # when a query sets no limit
MAX_CANDIDATES = 100  # more than anyone reads under a cell
SUGGESTIONS = 10
# OpenRefine matches such a cell without asking. `auto`'s score is the probability that the link is right.
CERTAIN = 0.9
# Below this a candidate is noise, which "match each cell to its best candidate" would take.
PLAUSIBLE = 0.01
MAX_FRAGMENTS = 10_000  # concepts in one preview: about 2 MB, which a browser still shows at once

_STYLE = """
body { margin: 10px 14px; font: 14px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff }
h1 { margin: 0; font-size: 17px }
p { margin: 4px 0 0 }
.quiet { color: #5d6878; font-size: 12.5px }
section:not(:target) { display: none }
"""


class _Query(msgspec.Struct):
    """Other fields, such as `properties`, may be passed over."""

    query: str = ""
    type: str | list[str] | None = None
    limit: float = CANDIDATES


_FORM = {
    "schema": {"type": "object", "properties": {"queries": {"type": "string", "example": '{"q0":{"query":"GABA"}}'}}}
}


@router.get("")
@router.get("/", include_in_schema=False)
def manifest_or_batch(service: Served, request: Request, queries: str | None = None) -> dict[str, Any]:
    """The service's manifest or, given `queries`, their candidates."""
    return _manifest(service, str(request.base_url)) if queries is None else _reconcile(service, queries)


@router.post("", openapi_extra={"requestBody": {"content": {"application/x-www-form-urlencoded": _FORM}}})
@router.post("/", include_in_schema=False)
def batch(service: Served, request: Request, body: Body) -> dict[str, Any]:
    """The candidates for a batch of queries."""
    form = parse_qs(body.decode(errors="replace"))
    return _reconcile(service, form.get("queries", [request.query_params.get("queries", "")])[0])


@router.get("/suggest/entity")
def suggest_entity(
    service: Served, prefix: str = "", type: str = "", cursor: int = Query(0, ge=0, le=MAX_RESULTS)
) -> dict[str, Any]:
    """Concepts for what has been typed so far."""
    indexes = service.indexes()
    hits = search([index for index in indexes if index.info.name == type] or indexes, prefix, cursor + SUGGESTIONS)
    return {"result": [_entity(hit) | {"notable": [_type(hit["ontology"])]} for hit in service.defined(hits[cursor:])]}


@router.get("/suggest/type")
def suggest_type(service: Served, prefix: str = "") -> dict[str, Any]:
    """The ontologies whose name holds what has been typed."""
    names = [index.info.name for index in service.indexes()]
    return {"result": [_type(name) for name in names if prefix.casefold() in name.casefold()]}


@router.get("/preview", response_class=HTMLResponse)
def preview(service: Served, request: Request, id: str) -> str:
    """A concept as a small page."""
    # OpenRefine puts an id in the address without escaping + or &.
    indexes, unescaped = service.indexes(), unquote(request.url.query.removeprefix("id="))
    hits = identified(indexes, unescaped) or identified(indexes, id)
    cards = [_card(concept) for concept in service.described(hits)] or _cards_by_fragment(service, unescaped)
    if not cards:
        raise unknown_id(id)
    return f"<!doctype html><meta charset=utf-8><title>{escape(id)}</title><style>{_STYLE}</style>{''.join(cards)}"


def _cards_by_fragment(service: Service, namespace: str) -> list[str]:
    """OpenRefine does not escape # either, so the browser keeps the rest of such an id to itself.

    The page then holds every concept that the id could be, and the browser shows the one that the fragment names.
    """
    keys: list[ConceptKey] = []
    for index in service.indexes():
        rows = range(len(index))
        first, last = (bisect_left(rows, namespace + end, key=index.ids.__getitem__) for end in "#$")  # $ follows #
        keys += [ConceptKey(index.info.name, index.ids[row]) for row in rows[first:last][: MAX_FRAGMENTS + 1]]
    if len(keys) > MAX_FRAGMENTS:
        return [f"<p>There is no preview, since over {MAX_FRAGMENTS:,} ids are the same up to their #."]
    return [
        f'<section id="{escape(concept["id"].partition("#")[2])}">{_card(concept)}</section>'
        for concept in service.described(keys)
    ]


def _card(concept: dict[str, Any]) -> str:
    return (
        f"<h1>{escape(concept['name'])}</h1><p class=quiet>{escape(concept['id'])} in {escape(concept['ontology'])}"
        f"<p>{escape(concept['definition'])}"
        f"<p class=quiet>{escape('; '.join(synonym['text'] for synonym in concept['synonyms']))}"
    )


def _manifest(service: Service, base: str) -> dict[str, Any]:
    url = f"{base}reconcile"
    return {
        "versions": ["0.2"],
        "name": "reel-db",
        "serviceVersion": __version__,
        "identifierSpace": "https://bioregistry.io/",  # an id after this is the address of its concept
        "schemaSpace": "http://www.w3.org/2004/02/skos/core#",
        "defaultTypes": [_type(index.info.name) for index in service.indexes()],
        "view": {"url": url + "/preview?id={{id}}"},
        "preview": {"url": url + "/preview?id={{id}}", "width": 420, "height": 180},
        "suggest": {kind: {"service_url": url, "service_path": f"/suggest/{kind}"} for kind in ("entity", "type")},
    }


def _reconcile(service: Service, text: str) -> dict[str, Any]:
    try:
        queries = msgspec.json.decode(text, type=dict[str, _Query])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f'The queries cannot be read ({error}): send queries={{"q0":{{"query":"GABA"}}}}.') from None
    if len(queries) > MAX_RESULTS:
        raise InputError(f"The batch has more than {MAX_RESULTS:,} queries: send it in parts.")
    by_types: defaultdict[tuple[str, ...], dict[str, _Query]] = defaultdict(dict)
    for key, query in queries.items():
        by_types[tuple(filter(None, query.type if isinstance(query.type, list) else [query.type]))][key] = query
    results: dict[str, object] = {}
    for types, group in by_types.items():
        results |= dict(zip(group, _results(service, _ontologies(service, types), list(group.values())), strict=True))
    return {key: {"result": results[key]} for key in queries}


def _ontologies(service: Service, types: tuple[str, ...]) -> list[str]:
    """A type is an ontology's name, or a type of mention that ontologies serve, such as Disease."""
    infos, names = service.db.ontologies(), []
    for given in types:
        serving = [info.name for info in infos if given.casefold() in map(str.casefold, info.types)]
        names += serving if serving and given not in (info.name for info in infos) else [given]
    return names


def _results(service: Service, ontologies: list[str], queries: list[_Query]) -> list[list[dict[str, Any]]]:
    """Each query is a document of its own, since a batch's cells have nothing to do with each other."""
    sizes = [int(min(max(query.limit, 0), MAX_CANDIDATES)) for query in queries]
    options = service.options(ontology=ontologies or None, write=False, candidates=max(1, *sizes))
    documents = service.db.link_all(from_json([{"mentions": [query.query.strip()]} for query in queries]), **options)
    indexes, calibrated = service.indexes(ontologies), options.get("method", "auto") == "auto"
    ranked = [_candidates(document.mentions[0], indexes, calibrated) for document in documents]
    described = iter(service.defined([link for (links, _), n in zip(ranked, sizes, strict=True) for link in links[:n]]))
    return [
        [_candidate(next(described), certain and not rank) for rank in range(min(size, len(links)))]
        for (links, certain), size in zip(ranked, sizes, strict=True)
    ]


def _candidates(mention: Mention, indexes: list[Index], calibrated: bool) -> tuple[list[Link], bool]:
    """The concepts for a cell, and whether the first is certain."""
    if by_id := identified(indexes, mention.text):
        return [Link(hit.id, hit.name, hit.ontology, 1.0) for hit in by_id], len(by_id) == 1
    candidates = [link for link in mention.candidates or () if link.score >= PLAUSIBLE or not calibrated]
    if len(mention.links) != 1:
        return candidates, False
    [link] = mention.links
    if calibrated:
        return candidates, link.score >= CERTAIN
    # The other methods' scores are no probabilities, so only a name that no other concept has is certain.
    named = [(hit.ontology, hit.id) for hit in search(indexes, mention.text, 2) if hit.match == "exact"]
    return candidates, named == [(link.ontology, link.id)]


def _candidate(link: dict[str, Any], match: bool) -> dict[str, Any]:
    return _entity(link) | {"score": round(100 * link["score"], 1), "match": match, "type": [_type(link["ontology"])]}


def _entity(concept: dict[str, Any]) -> dict[str, Any]:
    return {"id": concept["id"], "name": concept["name"], "description": concept["definition"]}


def _type(ontology: str) -> dict[str, str]:
    return {"id": ontology, "name": ontology}
