"""OBO Graphs JSON."""

from collections import defaultdict
from typing import TextIO

import msgspec

from reel_db.errors import InputError
from reel_db.loaders import annotations
from reel_db.loaders.draft import Draft, Tags, is_structure, new_tags
from reel_db.loaders.reading import whole


class _Value(msgspec.Struct, rename="camel"):
    val: str | bool | float | None = None
    pred: str = ""
    synonym_type: str | None = None


class _Meta(msgspec.Struct, rename="camel"):
    definition: _Value | None = None
    synonyms: list[_Value] | None = None
    xrefs: list[_Value] | None = None
    basic_property_values: list[_Value] | None = None
    deprecated: bool | None = None
    version: str | None = None


class _Node(msgspec.Struct):
    id: str
    lbl: str | None = None
    type: str | None = None
    meta: _Meta | None = None


class _Edge(msgspec.Struct):
    sub: str
    pred: str
    obj: str


class _Graph(msgspec.Struct):
    id: str | None = None
    meta: _Meta | None = None
    nodes: list[msgspec.Raw] = []  # decoded one at a time, to keep memory near the file's size
    edges: list[_Edge] = []


class _File(msgspec.Struct):
    graphs: list[_Graph]


def read_obographs(head: str, stream: TextIO, draft: Draft) -> None:
    try:
        graphs = msgspec.json.decode(whole(head, stream, draft.path), type=_File).graphs
        for graph in graphs:
            _read_graph(graph, draft)
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{draft.path} is JSON but not OBO Graphs ({error}): give an ontology file.") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{draft.path} is cut short or is not valid JSON ({error}): get a whole copy.") from error
    if graphs:  # any others are its imports
        meta = graphs[0].meta or _Meta()
        stated = (str(value.val) for value in meta.basic_property_values or () if value.pred.endswith("versionInfo"))
        draft.title, draft.version = graphs[0].id or "", meta.version or next(stated, "")


def _read_graph(graph: _Graph, draft: Draft) -> None:
    edges = defaultdict(list)
    for edge in graph.edges:
        edges[edge.sub].append(edge)
    for node in map(msgspec.json.Decoder(_Node).decode, graph.nodes):
        identifier = annotations.contract(node.id)
        kind = (node.type or "").strip().upper()
        if kind == "PROPERTY":
            draft.relation_names[identifier] = node.lbl or ""
        elif kind != "INDIVIDUAL" and (kind or node.lbl):
            annotations.add_class(draft, node.id, _tags(node, edges.get(node.id, [])))


def _tags(node: _Node, edges: list[_Edge]) -> Tags:
    tags, meta = new_tags(), node.meta or _Meta()
    values = [
        _Value(node.lbl, "label"),
        _Value(meta.deprecated, "deprecated"),
        _Value(meta.definition.val if meta.definition else None, "definition"),
        *(_Value(xref.val, "hasDbXref") for xref in meta.xrefs or ()),
        *(meta.synonyms or ()),
        *(meta.basic_property_values or ()),
    ]
    for value in values:
        if value.val and not (value.synonym_type and is_structure(annotations.local_name(value.synonym_type))):
            annotations.annotate(tags, value.pred, str(value.val))
    for edge in edges:
        annotations.relate(tags, edge.pred, edge.obj)
    return tags
