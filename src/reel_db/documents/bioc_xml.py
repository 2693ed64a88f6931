"""BioC XML, converted to and from the shape that `bioc` works on."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import msgspec
from lxml.etree import _Element as Element

from reel_db.data import Document
from reel_db.documents import bioc, xml_input
from reel_db.documents.bioc import Node
from reel_db.documents.source import Record, Source

# Each element's attributes, and its content in the order of BioC.dtd. JSON lists children under their plural.
_ATTRIBUTES = {"annotation": ("id",), "relation": ("id",), "location": ("offset", "length"), "node": ("refid", "role")}
_CONTENT = {
    "collection": ("source", "date", "key", "infon"),
    "document": ("id", "infon", "passage", "annotation", "relation"),
    "passage": ("infon", "offset", "text", "sentence", "annotation", "relation"),
    "sentence": ("infon", "offset", "text", "annotation", "relation"),
    "annotation": ("infon", "location", "text"),
    "relation": ("infon", "node"),
    "location": (),
    "node": (),
}
_NUMBER = re.compile(r"\s*\d{1,10}\s*")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
_FORBIDDEN = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"  # XML 1.0 cannot hold these, so they become spaces
_IN_TEXT = re.compile(rf"[&<>\r{_FORBIDDEN}]")
_IN_ATTRIBUTE = re.compile(rf'[&<>\r\n\t"{_FORBIDDEN}]')


def read(source: Source) -> Iterator[Record]:
    collection = None
    for line, element in xml_input.elements(source, "document"):
        if collection is None:
            collection = bioc.Collection({"infons": {}})
            for above in reversed(list(element.itersiblings(preceding=True))):
                _add(collection.header, above)
        yield line, partial(bioc.parse, _node(element), "bioc-xml", collection)


def _node(element: Element) -> Node:
    node: Node = {key: _typed(key, value) for key, value in element.items()}
    for tag in _CONTENT[str(element.tag)]:
        if tag == "infon" or tag in _CONTENT:
            node[f"{tag}s"] = {} if tag == "infon" else []
    for child in element:
        _add(node, child)
    return node


def _add(node: Node, child: Element) -> None:
    if child.tag in _CONTENT:
        if isinstance(siblings := node.setdefault(f"{child.tag}s", []), list):
            siblings.append(_node(child))
        return
    text = "".join(child.itertext()) if len(child) else child.text or ""
    if child.tag != "infon":
        node.setdefault(str(child.tag), _typed(str(child.tag), text))
    elif isinstance(infons := node.setdefault("infons", {}), dict):
        key = child.get("key", "")
        infons[key] = f"{infons[key]}|{text}" if key in infons else text


def _typed(key: str, text: str) -> str | int:
    return int(text) if key in ("offset", "length") and _NUMBER.fullmatch(text) else text


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    collection, nodes = bioc.nodes(documents)
    header = bioc.OUR_COLLECTION.header | (collection.header if collection else {})
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n'
    yield "".join(_content("collection", header)).encode()
    for node in nodes:
        yield "".join(_element("document", node)).encode()
    yield b"</collection>\n"


def _element(tag: str, node: Node) -> Iterator[str]:
    keys = (key for key in _ATTRIBUTES.get(tag, ()) if node.get(key) is not None)
    attributes = "".join([f' {key}="{_escaped(node[key], _IN_ATTRIBUTE)}"' for key in keys])
    if _CONTENT[tag]:
        yield f"<{tag}{attributes}>\n"
        yield from _content(tag, node)
        yield f"</{tag}>\n"
    else:
        yield f"<{tag}{attributes}/>\n"


def _content(tag: str, node: Node) -> Iterator[str]:
    for child in _CONTENT[tag]:
        if child == "infon":
            for key, value in (node.get("infons") or {}).items():
                if isinstance(value, dict) and key.startswith("role"):  # as PubTator 3's own XML gives a relation's end
                    value = f"{value.get('type')}|{value.get('identifier')}"
                if value is not None:
                    yield f'<infon key="{_escaped(key, _IN_ATTRIBUTE)}">{_escaped(value, _IN_TEXT)}</infon>\n'
        elif child in _CONTENT:
            for each in node.get(f"{child}s") or ():
                yield from _element(child, each)
        elif node.get(child) is not None and (node[child] != "" or not node.get("sentences")):
            yield f"<{child}>{_escaped(node[child], _IN_TEXT)}</{child}>\n"


def _escaped(value: Any, special: re.Pattern[str]) -> str:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return special.sub(lambda match: _ESCAPES.get(match[0], " "), text)
