"""Which concepts are chemicals and which are diseases, whatever the ontology."""

from collections.abc import Iterable

import numpy as np

from reel_db.arrays import Arrays, Ints
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import Index

KINDS = ("", "chemical", "disease")
NEITHER, CHEMICAL, DISEASE = range(3)
# What a top concept's label may hold beside its kind: "chemical entity", "disease or disorder".
_FILLERS = frozenset({"and", "or", "entity", "entities", "substance", "substances", "human"})


def kind_number(mention_type: str | None) -> int:
    kind = routing.kind_of(mention_type or "")
    return KINDS.index(kind) if kind in KINDS else NEITHER


def concept_kinds(index: Index) -> Ints:
    """Each concept's kind. The ontology's types say it or, where they do not, the labels of its top concepts."""
    kinds = set(map(kind_number, index.info.types)) - {NEITHER}
    if index.info.types and len(kinds) < 2:
        return np.broadcast_to(np.int8(max(kinds, default=NEITHER)), len(index))
    return index.part("kinds-1", _by_top_concepts)["kinds"]


def missing_kinds(indexes: Iterable[Index]) -> list[str]:
    """Of "chemical" and "disease", those that none of the ontologies has."""
    kinds = list(map(concept_kinds, indexes))
    return [KINDS[kind] for kind in (CHEMICAL, DISEASE) if not any((each == kind).any() for each in kinds)]


def _by_top_concepts(index: Index) -> Arrays:
    kinds, top = np.zeros(len(index), np.int8), hierarchy.top_concepts(index)
    named = [set(map(kind_number, set(label.lower().split()) - _FILLERS)) for label in index.labels.take(top)]
    for kind in (CHEMICAL, DISEASE):
        kinds[hierarchy.branch(index, top[np.array([words == {kind} for words in named], bool)])] = kind
    return {"kinds": kinds}
