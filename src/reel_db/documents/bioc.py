"""BioC's data model, held in the shape of BioC JSON, and the writer of that. `bioc_xml` converts to and from it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, groupby, islice
from typing import Any, NamedTuple

import msgspec

from reel_db.data import PAPER_FIELDS, Document, Evidence, Mention, Relation, Section
from reel_db.documents import annotated, limits
from reel_db.documents.annotated import INPUT_ID
from reel_db.documents.mentions import (
    in_characters,
    offset,
    pair,
    place,
    relation_end,
    relations_between,
    spans_of,
    split_ids,
)
from reel_db.documents.papers import citations
from reel_db.documents.reel_json import json_list
from reel_db.documents.source import Original
from reel_db.errors import InputError

Node = dict[str, Any]

# Infons that corpora keep concept ids in, in lower case.
_ID_INFONS = ("identifier", "mesh", "concept_id", "conceptid", "normalized_id", "ncbi gene", "cui", "chebi", "omim")
_END_INFONS = (("role1", "role2"), ("entity1", "entity2"), ("Chemical", "Disease"), ("Gene1", "Gene2"))
_LINK_FIELDS = ("name", "ontology", "score", "match")
_OUR_INFONS = frozenset(f"link_{name}" for name in (*_LINK_FIELDS, *annotated.NOTES, "curated"))


class Collection(NamedTuple):
    header: Node  # all but the documents
    key: str = "documents"


OUR_COLLECTION = Collection({"source": "reel-db", "date": "", "key": "", "infons": {}})


@dataclass(slots=True)
class Tree(Original):
    node: Node
    collection: Collection | None  # None for JSON that holds bare documents


class _Unit(NamedTuple):
    """A passage or a sentence."""

    node: Node
    start: int  # in the document's text
    shift: int  # what to add to its annotations' offsets to count in that text
    text: str  # its own, or that of the passage that it is a sentence of


def parse(node: Node, format: str, collection: Collection | None) -> Document:
    try:
        text, units = _lay_out(node)
        for unit in units:
            _recount(unit)
        annotations = list(_annotations(units))
        relations = _relations(node, {str(mention.id): mention for mention, _ in annotations})
        identifier = str(node.get("id") or "").strip() or None
        mentions = [mention for mention, _ in annotations]
        document = Document(mentions, identifier, text, relations, original=Tree(format, node, collection))
        _read_paper(document, node, units)
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field is of the wrong kind"
        raise InputError(f"The document is not valid BioC ({cause}): correct it.") from None
    return document


def _read_paper(document: Document, node: Node, units: list[_Unit]) -> None:
    """A paper's fields, as PubTator 3 and PMC give them. They number a full text by its PMCID, without the "PMC"."""
    given = node.get("infons") or {}  # as `_new_document` writes them
    document.pmid, document.pmcid, document.doi, document.title, document.journal = (
        str(given[name]) if given.get(name) else None for name in ("pmid", "pmcid", "doi", "title", "journal")
    )
    document.year = citations.year(str(given.get("year", "")))
    document.full_text = bool(document.pmcid) and document.id == document.pmcid
    passages = _children(node, "passages")
    infons = (passages[0].get("infons") or {}) if passages else {}
    if not ("pmid" in node or "year" in infons or "article-id_pmc" in infons):
        return
    document.pmcid = citations.pmcid(f"PMC{node.get('pmcid') or infons.get('article-id_pmc')}")
    document.full_text = bool(document.pmcid) and document.pmcid == citations.pmcid(f"PMC{document.id}")
    if document.full_text:
        document.id = node["id"] = document.pmcid
    document.pmid = citations.pmid(str(node.get("pmid") or infons.get("article-id_pmid") or "")) or (
        citations.pmid(document.id or "") if "journal" in infons else None
    )
    citation = str(infons.get("journal") or "")
    document.doi = citations.doi(str(infons.get("article-id_doi") or citation))
    document.year = citations.year(str(infons.get("year") or node.get("date") or ""))
    document.journal = str(node.get("journal") or "") or citations.cited(citation)[0]
    if infons.get("type") in ("title", "front"):
        document.title = passages[0].get("text") or None
    named = (((unit.node.get("infons") or {}), unit) for unit in units if unit.node.get("text"))
    for name, group in groupby(named, lambda each: str(each[0].get("section_type") or each[0].get("type") or "")):
        members = [unit for _, unit in group]
        if name:
            document.sections.append(
                Section(name.capitalize(), members[0].start, members[-1].start + len(members[-1].text))
            )


def _recount(unit: _Unit) -> None:
    """Put a unit's annotations in characters, where they count bytes, as bconv's do."""
    if unit.text.isascii():
        return
    base = unit.start - unit.shift
    places = [
        (a.get("text") or "", at) for a in _children(unit.node, "annotations") for at in _children(a, "locations")
    ]
    spans = [(start := offset(at["offset"]) - base, start + offset(at["length"])) for _, at in places]
    if convert := in_characters(unit.text, [(words, span) for (words, _), span in zip(places, spans, strict=True)]):
        for (_, at), (start, end) in zip(places, spans, strict=True):
            at["offset"], at["length"] = base + convert(start), convert(end) - convert(start)


def _children(node: Node, key: str) -> list[Node]:
    return node.get(key) or []


def _lay_out(document: Node) -> tuple[str, list[_Unit]]:
    """Join the passages into one text, each where its annotations say that it is.

    Passage offsets are less reliable than annotations' (BC5CDR counts an apostrophe as `&apos;`), and some tools count
    annotations from their passage's start.
    """
    passages = _children(document, "passages")
    separator = " " if len(passages) <= 2 else "\n"  # as PubTator joins a title and an abstract
    parts: list[str] = []
    units = []
    length = 0
    for passage in passages:
        has_text = passage.get("text") or not passage.get("sentences")
        for node in [passage] if has_text else passage["sentences"]:
            text, following = node.get("text") or "", length + bool(length)
            base = _base(node, text, (offset(node.get("offset") or 0), following, 0))
            start = base if base >= length else following
            units.append(_Unit(node, start, start - base if text else 0, text))
            if text:
                limits.check_length(start + len(text))
                parts += [separator.ljust(start - length) if start > length else "", text]
                length = start + len(text)
        if has_text:
            units += [units[-1]._replace(node=sentence) for sentence in _children(passage, "sentences")]
        else:
            units.append(units[-1]._replace(node=passage))
    return "".join(parts), units


def _base(node: Node, text: str, guesses: tuple[int, ...]) -> int:
    """The first guess at a passage's offset under which most of its annotations match their text."""
    found = [
        (a.get("text") or "", offset(a["locations"][0]["offset"]))
        for a in _children(node, "annotations")
        if a.get("locations")
    ]
    return max(guesses, key=lambda base: sum(at >= base and text.startswith(words, at - base) for words, at in found))


def _annotations(units: list[_Unit]) -> Iterator[tuple[Mention, Node]]:
    for unit in units:
        for node in _children(unit.node, "annotations"):
            infons = node.get("infons") or {}
            if infons.get("CompositeRole") == "IndividualMention":  # BC5CDR repeats a composite mention's parts
                continue
            identifier = node.get("id")
            mention = Mention(node["text"] + "", identifier if type(identifier) in (str, int) else None)
            mention.type = str(infons.get("type") or infons.get("Type") or "").strip() or None
            if held := _held(infons):
                mention.gold = split_ids(held)
            starts = [(offset(at["offset"]) + unit.shift, offset(at["length"])) for at in _children(node, "locations")]
            yield place(mention, [(start, start + length) for start, length in starts]), node


def _id_infon(infons: Node) -> str:
    keys = {key.lower(): key for key in infons}
    return next((keys[name] for name in _ID_INFONS if name in keys and infons[keys[name]] is not None), "identifier")


def _held(infons: Node) -> str:
    """The id that the corpus gave. Where we have linked, it has moved aside, unless only a curator gave one."""
    moved = infons.get(INPUT_ID) or (INPUT_ID in infons and "link_curated" not in infons)
    value = infons[INPUT_ID] if moved else infons.get(_id_infon(infons))
    return "|".join(map(str, value)) if type(value) is list else str(value or "").strip()


def _relations(document: Node, mentions: dict[str, Mention]) -> list[Relation]:
    passages = _children(document, "passages")
    sentences = [sentence for passage in passages for sentence in _children(passage, "sentences")]
    relations = []
    for node in (node for owner in (*passages, *sentences, document) for node in _children(owner, "relations")):
        infons = node.get("infons") or {}
        if keys := next((keys for keys in _END_INFONS if all(key in infons for key in keys)), None):
            ends = [_end(infons[key]) for key in keys]
        else:
            members = (mentions.get(str(member.get("refid"))) for member in _children(node, "nodes"))
            ends = [mention.gold or () for mention in members if mention]
        if len(ends) == 2:
            relations += relations_between(ends[0], ends[1], str(infons.get("type") or infons.get("relation") or ""))
    return relations


def _end(value: Any) -> tuple[str, ...]:
    """PubTator 3 gives a role as infons in JSON, and as Type|id in XML."""
    return relation_end(_held(value) if type(value) is dict else str(value))


def nodes(documents: Iterable[Document]) -> tuple[Collection | None, Iterator[Node]]:
    """The first document's collection, and each document as BioC with its links."""
    documents = iter(documents)
    first = list(islice(documents, 1))
    collection = first[0].original.collection if first and isinstance(first[0].original, Tree) else OUR_COLLECTION
    return collection, map(_node, chain(first, documents))


def _node(document: Document) -> Node:
    if isinstance(document.original, Tree):
        node: Node = msgspec.json.decode(msgspec.json.encode(document.original.node))  # a quick deep copy
    else:
        document = annotated.anchored(document)
        node = _new_document(document)
    _, units = _lay_out(node)
    if document.annotated:  # a reader would take the input's annotations for found ones
        for owner in (node, *(unit.node for unit in units)):
            owner |= {key: [] for key in ("annotations", "relations", "relations_display") if key in owner}
    ids: dict[tuple[int | None, int | None], str] = {}
    holders = [unit for unit in units if unit.node.get("text")] or units
    starts = [unit.start for unit in holders]
    taken = {str(annotation.get("id")) for unit in units for annotation in _children(unit.node, "annotations")}
    free_ids = (identifier for identifier in map(str, count(1)) if identifier not in taken)
    for mention, annotation in zip(document.mentions, pair(document.mentions, _annotations(units)), strict=True):
        if annotation is None:
            unit = holders[max(bisect_right(starts, mention.start or 0) - 1, 0)]
            identifier = next(free_ids) if mention.id is None or str(mention.id) in taken else str(mention.id)
            taken.add(identifier)
            annotation = _new_annotation(identifier, mention, unit.shift)
            unit.node["annotations"] = _children(unit.node, "annotations")
            unit.node["annotations"].append(annotation)
        if annotated.is_answered(mention):
            annotation["infons"] = _with_links(annotation.get("infons") or {}, mention)
        ids[mention.start, mention.end] = str(annotation.get("id"))
    if document.evidence:
        extracted = (_extracted(f"E{number}", found, ids) for number, found in enumerate(document.evidence, 1))
        node["relations"] = [*_children(node, "relations"), *extracted]
    return node


def _extracted(identifier: str, found: Evidence, ids: dict[tuple[int | None, int | None], str]) -> Node:
    infons = {"type": found.type, "entity1": found.source.id, "entity2": found.target.id, "score": str(found.score)}
    ends = {"source": found.source_span, "target": found.target_span}
    members = [{"refid": ids[span], "role": role} for role, span in ends.items() if span in ids]
    return {"id": identifier, "infons": infons, "nodes": members}


def _new_document(document: Document) -> Node:
    passage = {"offset": 0, "infons": {}, "text": document.text, "sentences": [], "annotations": [], "relations": []}
    relations = [
        {"id": f"R{number}", "infons": {"type": r.type, "entity1": r.source, "entity2": r.target}, "nodes": []}
        for number, r in enumerate(document.relations, 1)
    ]
    infons = {name: str(value) for name in PAPER_FIELDS if (value := getattr(document, name))}
    return {"id": document.id, "infons": infons, "passages": [passage], "annotations": [], "relations": relations}


def _new_annotation(identifier: str, mention: Mention, shift: int) -> Node:
    infons = {"type": mention.type, "identifier": annotated.gold_text(mention)}
    return {
        "id": identifier,
        "infons": {key: value for key, value in infons.items() if value},
        "text": mention.text,
        "locations": [{"offset": start - shift, "length": end - start} for start, end in spans_of(mention)],
    }


def _with_links(infons: Node, mention: Mention) -> Node:
    """The input's id is written even when it is empty: it marks the id infon as ours, and no gold id."""
    infons |= {_id_infon(infons): annotated.link_ids(mention), INPUT_ID: _held(infons)}
    ours = {name: [str(getattr(link, name)) for link in mention.links] for name in _LINK_FIELDS}
    ours |= annotated.notes(mention) | {"curated": ["true"] * mention.curated}
    kept = {key: value for key, value in infons.items() if key not in _OUR_INFONS}
    return kept | {f"link_{name}": "|".join(values) for name, values in ours.items() if values}


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    collection, found = nodes(documents)
    if collection is None:
        first = list(islice(found, 2))
        yield from [msgspec.json.encode(first[0])] if len(first) == 1 else json_list(chain(first, found))
    else:
        yield msgspec.json.encode(collection.header | {collection.key: []}).removesuffix(b"[]}")
        yield from json_list(found)
        yield b"}"
    yield b"\n"
