"""BioC's data model, held in the shape of BioC JSON, and the writer of that. `bioc_xml` converts to and from it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any, NamedTuple

import msgspec

from reel_db.data import Document, Mention, Relation
from reel_db.documents import annotated, limits
from reel_db.documents.annotated import INPUT_ID, Types
from reel_db.documents.mentions import offset, pair, place, relations_between, spans_of, split_ids
from reel_db.documents.reel_json import json_list
from reel_db.documents.source import Original
from reel_db.errors import InputError

Node = dict[str, Any]

# Infons that corpora keep concept ids in, in lower case.
_ID_INFONS = ("identifier", "mesh", "concept_id", "conceptid", "normalized_id", "ncbi gene", "cui", "chebi", "omim")
_END_INFONS = (("role1", "role2"), ("entity1", "entity2"), ("Chemical", "Disease"), ("Gene1", "Gene2"))
_LINK_INFONS = {"link_name": "name", "link_ontology": "ontology", "link_score": "score"}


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


def parse(node: Node, format: str, collection: Collection | None) -> Document:
    try:
        text, units = _lay_out(node)
        annotations = list(_annotations(units))
        relations = _relations(node, {str(mention.id): mention for mention, _ in annotations})
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field is of the wrong kind"
        raise InputError(f"The document is not valid BioC ({cause}): correct it.") from None
    identifier = str(node.get("id") or "").strip() or None
    mentions = [mention for mention, _ in annotations]
    return Document(mentions, identifier, text, relations, original=Tree(format, node, collection))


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
        own_text = passage.get("text") or not passage.get("sentences")
        for node in [passage] if own_text else passage["sentences"]:
            text, following = node.get("text") or "", length + bool(length)
            base = _base(node, text, (offset(node.get("offset") or 0), following, 0))
            start = base if base >= length else following
            units.append(_Unit(node, start, start - base if text else 0))
            if text:
                limits.check_length(start + len(text))
                parts += [separator.ljust(start - length) if start > length else "", text]
                length = start + len(text)
        if own_text:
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
    value = infons.get(_id_infon(infons))
    return "|".join(map(str, value)) if type(value) is list else str(value or "").strip()


def _relations(document: Node, mentions: dict[str, Mention]) -> list[Relation]:
    passages = _children(document, "passages")
    sentences = [sentence for passage in passages for sentence in _children(passage, "sentences")]
    relations = []
    for node in (node for owner in (*passages, *sentences, document) for node in _children(owner, "relations")):
        infons = node.get("infons") or {}
        if keys := next((keys for keys in _END_INFONS if all(key in infons for key in keys)), None):
            ends = [_end(key, infons[key]) for key in keys]
        else:
            members = (mentions.get(str(member.get("refid"))) for member in _children(node, "nodes"))
            ends = [mention.gold or () for mention in members if mention]
        if len(ends) == 2:
            relations += relations_between(ends[0], ends[1], str(infons.get("type") or infons.get("relation") or ""))
    return relations


def _end(key: str, value: Any) -> tuple[str, ...]:
    """PubTator 3 gives a role as infons in JSON, and as Type|id in XML."""
    if type(value) is dict:
        return split_ids(_held(value))
    return split_ids(str(value).split("|", 1)[-1] if key.startswith("role") else str(value))


def nodes(documents: Iterable[Document]) -> tuple[Collection | None, Iterator[Node]]:
    """The first document's collection, and each document as BioC with its links."""
    documents = iter(documents)
    first = list(islice(documents, 1))
    collection = first[0].original.collection if first and isinstance(first[0].original, Tree) else OUR_COLLECTION
    return collection, (_node(*each) for each in annotated.with_linked_types(chain(first, documents)))


def _node(document: Document, linked: Types) -> Node:
    if isinstance(document.original, Tree):
        node: Node = msgspec.json.decode(msgspec.json.encode(document.original.node))  # a quick deep copy
    else:
        document = annotated.anchored(document)
        node = _new_document(document)
    _, units = _lay_out(node)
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
        if annotated.is_decided(mention, linked):
            annotation["infons"] = _with_links(annotation.get("infons") or {}, mention)
    return node


def _new_document(document: Document) -> Node:
    passage = {"offset": 0, "infons": {}, "text": document.text, "sentences": [], "annotations": [], "relations": []}
    relations = [
        {"id": f"R{number}", "infons": {"type": r.type, "entity1": r.source, "entity2": r.target}, "nodes": []}
        for number, r in enumerate(document.relations, 1)
    ]
    return {"id": document.id, "infons": {}, "passages": [passage], "annotations": [], "relations": relations}


def _new_annotation(identifier: str, mention: Mention, shift: int) -> Node:
    infons = {"type": mention.type, "identifier": annotated.gold_text(mention)}
    return {
        "id": identifier,
        "infons": {key: value for key, value in infons.items() if value},
        "text": mention.text,
        "locations": [{"offset": start - shift, "length": end - start} for start, end in spans_of(mention)],
    }


def _with_links(infons: Node, mention: Mention) -> Node:
    held, ids = _held(infons), annotated.link_ids(mention)
    infons[_id_infon(infons)] = ids
    earlier = str(infons.get(INPUT_ID) or "")
    if held not in ("", ids) and f" {held} " not in f" {earlier} ":
        infons[INPUT_ID] = f"{earlier} {held}".strip()
    for key, field in _LINK_INFONS.items():
        infons.pop(key, None)
        if mention.links:
            infons[key] = "|".join(str(getattr(link, field)) for link in mention.links)
    infons.pop("link_curated", None)
    return infons | {"link_curated": "true"} if mention.curated else infons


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
