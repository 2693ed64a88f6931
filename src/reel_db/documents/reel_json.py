"""reel-db's own document JSON.

A value that a `Document` holds in another spelling (a numeric id, a gold id with no prefix) is also kept in `extra`,
beside the unknown fields, so that it goes out as it came in.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import msgspec

from reel_db.data import PAPER_FIELDS, STATUSES, Document, Evidence, Link, Mention, Relation, Section
from reel_db.documents import limits
from reel_db.documents.mentions import complete_offsets, curie, gold_ids, offset, place, split_ids
from reel_db.documents.source import Original
from reel_db.errors import InputError

_DOCUMENT_FIELDS = frozenset({"id", "text", "mentions", "relations"})
_OUR_FIELDS = _DOCUMENT_FIELDS | {*PAPER_FIELDS, "sections", "evidence"}
_EVIDENCE_SPANS = ("sentence", "source_span", "target_span")
_YEAR = re.compile(r"[0-9]{4}")


@dataclass(slots=True)
class Alone(Original):
    """The document was a whole file, not an item of a list."""


def parse(value: Any, original: Original | None = None) -> Document:
    if type(value) is not dict or not ("mentions" in value or "text" in value):
        raise InputError('A document needs "mentions" or "text": write it as {"mentions": ["diazepam"]}.')
    identifier, text, mentions = value.get("id"), value.get("text"), value.get("mentions")
    document = Document(original=original)
    extra = {key: item for key, item in value.items() if key not in _DOCUMENT_FIELDS}
    if identifier is not None:
        document.id = str(_expect(identifier, "id", "text or a number", str, int, float))
        if type(identifier) is not str:
            extra["id"] = identifier
    if text is not None:
        document.text = _expect(text, "text", "text", str)
        if not text:
            extra["text"] = text
    if mentions is not None:
        limits.check_count(len(_expect(mentions, "mentions", "a list", list)))
        document.mentions = [_mention(mention) for mention in mentions]
    if (relations := value.get("relations")) is not None:
        document.relations = [_relation(item) for item in _expect(relations, "relations", "a list", list)]
        if not relations or relations != [_relation_json(relation) for relation in document.relations]:
            extra["relations"] = relations
    if extra:
        _read_paper(document, extra)
    if extra:
        limits.check_nesting(extra)
        document.extra = extra
    return document


def _read_paper(document: Document, extra: dict[str, Any]) -> None:
    """Take a paper's fields out of `extra`. A field of the same name and another shape stays the caller's."""
    for name in PAPER_FIELDS:
        value = extra.get(name)
        if name == "year":
            document.year = int(str(value)) if type(value) in (int, str) and _YEAR.fullmatch(str(value)) else None
        elif type(value) is str or (type(value) is int and name == "pmid"):
            setattr(document, name, str(value))
        if value is not None and getattr(document, name) == value:
            del extra[name]
    with suppress(KeyError, TypeError, ValueError, OverflowError, InputError):
        sections = [
            Section(each["name"] + "", offset(each["start"]), offset(each["end"])) for each in extra["sections"]
        ]
        document.sections = sections
        if sections and extra["sections"] == [section._asdict() for section in sections]:
            del extra["sections"]
    with suppress(KeyError, TypeError, ValueError, OverflowError, InputError):
        if type(extra["evidence"]) is list:
            document.evidence = [_evidence(item) for item in extra["evidence"]]
            del extra["evidence"]


def _evidence(item: dict[str, Any]) -> Evidence:
    source, target = _links([item["source"], item["target"]])
    spans = [(offset(start), offset(end)) for start, end in (item[key] for key in _EVIDENCE_SPANS)]
    return Evidence(source, target, item["type"] + "", float(item["score"]), *spans)


def _expect(value: Any, field: str, wanted: str, *types: type) -> Any:
    if type(value) not in types:
        raise InputError(f'"{field}" is {msgspec.json.encode(value).decode():.40}: make it {wanted}.')
    return value


def _mention(value: Any) -> Mention:
    if type(value) is str:
        return Mention(value)
    if type(value) is not dict or type(value.get("text")) is not str:
        shown = msgspec.json.encode(value).decode()
        raise InputError(f'The mention {shown:.60} has no text: write it as "diazepam" or {{"text": "diazepam"}}.')
    mention = Mention(value["text"])
    for key, item in value.items():  # the hot path: the usual spellings cost one test each
        if key == "text":
            continue
        if key == "start" and type(item) is int and 0 <= item < limits.MAX_OFFSET:
            mention.start = item
        elif key == "end" and type(item) is int and 0 <= item < limits.MAX_OFFSET:
            mention.end = item
        elif key == "id" and type(item) is str:
            mention.id = item
        elif key == "type" and type(item) is str:
            mention.type = item
        elif not _read_field(mention, key, item):
            if mention.extra is None:
                mention.extra = {}
            mention.extra[key] = item
    if mention.start is None or mention.end is None:
        complete_offsets(mention)
    if mention.extra:
        limits.check_nesting(mention.extra)
    return mention


def _read_field(mention: Mention, key: str, item: Any) -> bool:
    """Read one of a mention's rarer fields. Return whether the `Mention` now holds all that it said."""
    if key in ("links", "candidates"):
        setattr(mention, key, _links(item) or ([] if key == "links" else None))
        return True
    if key == "curated":
        mention.curated = item is True
        return True
    if key == "status" and item in STATUSES:
        mention.status = item
        return True
    if key == "incomplete" and item is True:
        mention.incomplete = True
        return True
    if key == "about":
        mention.about = _links(item)
        return bool(mention.about)
    if item is None:
        return False
    if key == "gold":
        ids = item if type(item) is list else split_ids(str(_expect(item, key, "a list of ids", str, int)))
        mention.gold = gold_ids([str(_expect(one, key, "a list of ids", str, int)) for one in ids])
        return bool(list(mention.gold) == item)
    if key == "spans":
        if type(item) is not list or any(type(span) is not list or len(span) != 2 for span in item):
            _expect(item, key, "a list of [start, end] pairs")
        place(mention, [(offset(start), offset(end)) for start, end in item])
    elif key in ("start", "end"):
        setattr(mention, key, offset(item))
    elif key == "id":
        mention.id = item if type(item) is int else str(_expect(item, key, "text or a number", float))
        return type(item) is int
    elif key == "type":
        _expect(item, key, "text, such as Disease", str)
    return False


def _links(items: Any) -> list[Link]:
    """The links of an earlier run. Another tool's are passed over, since linking replaces them."""
    try:
        return [
            Link(
                *(str(item["id"]), str(item["name"]), str(item["ontology"]), float(item["score"])),
                *(str(item.get("match", "exact")), tuple(map(str, item.get("xrefs", ())))),
            )
            for item in items
        ]
    except (KeyError, TypeError, ValueError, OverflowError):
        return []


def _relation(item: Any) -> Relation:
    if type(item) is not dict or not all(type(item.get(end)) in (str, int) for end in ("source", "target")):
        raise InputError('A relation lacks an end: write it as {"source": "MESH:D015738", "target": "MESH:D003693"}.')
    rest = (str(item.get(key) or "") for key in ("type", "document", "sentence"))
    return Relation(curie(str(item["source"])), curie(str(item["target"])), *rest)


def _relation_json(relation: Relation) -> dict[str, str]:
    return {key: value for key, value in relation._asdict().items() if value}


def links_json(links: Iterable[Link]) -> list[dict[str, Any]]:
    values = []
    for id, name, ontology, score, match, xrefs in links:
        values.append({"id": id, "name": name, "ontology": ontology, "score": score, "match": match})
        if xrefs:
            values[-1]["xrefs"] = list(xrefs)
    return values


def evidence_json(evidence: Evidence) -> dict[str, Any]:
    source, target = links_json((evidence.source, evidence.target))
    spans = {key: list(getattr(evidence, key)) for key in _EVIDENCE_SPANS}
    return {"source": source, "target": target, "type": evidence.type, "score": evidence.score} | spans


def callers_fields(cells: dict[str, str]) -> dict[str, str]:
    """A row's cells as `Document.extra`. One that is named like a field of ours gets the prefix "input_"."""
    return {f"input_{name}" if name in _OUR_FIELDS else name: cell for name, cell in cells.items()}


def _put(value: dict[str, Any], key: str, answer: Any) -> None:
    """Add one of our answers. A caller's field of the same name moves aside."""
    if value.get(key):
        value[f"input_{key}"] = value[key]
    value[key] = answer


def mention_json(mention: Mention) -> dict[str, Any]:
    value: dict[str, Any] = {"text": mention.text} if mention.id is None else {"id": mention.id, "text": mention.text}
    if mention.start is not None:
        value["start"], value["end"] = mention.start, mention.end
    if mention.spans:
        value["spans"] = [list(span) for span in mention.spans]
    if mention.type is not None:
        value["type"] = mention.type
    if mention.gold is not None:
        value["gold"] = list(mention.gold)
    if mention.extra:
        value |= mention.extra
    value["links"] = links_json(mention.links)
    if mention.status:
        _put(value, "status", mention.status)
    if mention.about:
        _put(value, "about", links_json(mention.about))
    if mention.incomplete:
        _put(value, "incomplete", True)
    if mention.candidates is not None:
        value["candidates"] = links_json(mention.candidates)
    if mention.curated:
        value["curated"] = True
    return value


def to_json(document: Document) -> dict[str, Any]:
    """The document as plain JSON data, with `links` on every mention."""
    value: dict[str, Any] = {} if document.id is None else {"id": document.id}
    for name in PAPER_FIELDS:
        if (known := getattr(document, name)) is not None:
            value[name] = known
    if document.text:
        value["text"] = document.text
    if document.sections:
        value["sections"] = [{"name": name, "start": start, "end": end} for name, start, end in document.sections]
    value["mentions"] = [mention_json(mention) for mention in document.mentions]
    if document.relations:
        value["relations"] = [_relation_json(relation) for relation in document.relations]
    if document.extra:
        value |= document.extra
    if document.evidence is not None:
        _put(value, "evidence", [evidence_json(evidence) for evidence in document.evidence])
    return value


def write_lines(documents: Iterable[Document]) -> Iterator[bytes]:
    for document in documents:
        yield msgspec.json.encode(to_json(document)) + b"\n"


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    documents = iter(documents)
    first = list(islice(documents, 2))
    if len(first) == 1 and isinstance(first[0].original, Alone):
        yield msgspec.json.format(msgspec.json.encode(to_json(first[0]))) + b"\n"
    else:
        yield from json_list(map(to_json, chain(first, documents)))
        yield b"\n"


def json_list(values: Iterable[object]) -> Iterator[bytes]:
    """A JSON list, streamed, with one item a line."""
    yield b"["
    for number, value in enumerate(values):
        yield (b",\n" if number else b"\n") + msgspec.json.encode(value)
    yield b"\n]"
