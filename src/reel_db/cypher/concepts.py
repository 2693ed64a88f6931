"""Reading the catalog, concepts and their edges."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from reel_db.cypher.connection import BATCH, Connection
from reel_db.cypher.schema import key_prefix
from reel_db.data import Catalog, Concept, Ontology, OntologyInfo, Synonym
from reel_db.errors import ConflictError, NotFoundError

CATALOG = """
OPTIONAL MATCH (g:ReelDB {reel_key: 'graph'})
RETURN g.revision, COLLECT {
  MATCH (o:Ontology) WHERE o.reel_key IS NOT NULL
  RETURN [o.ready, o.revision, o.name, o.version, o.types, o.concepts, o.digest]
}"""

_ROW = """[c.id, c.name, c.synonyms, c.synonym_scopes, c.definition, c.alt_ids, c.xrefs, c.parents, c.relation_types,
  c.relation_targets, c.obsolete, c.replaced_by, c.vanished, c.added_synonyms, c.added_scopes]"""

# One record for a page: the driver spends more time on a record than on the values in it.
CONCEPT_PAGE = f"""
MATCH (c:Concept) WHERE $after < c.reel_key < $end
WITH c ORDER BY c.reel_key LIMIT $limit
RETURN collect({_ROW})"""

CONCEPTS = f"UNWIND $ids AS id MATCH (c:Concept {{reel_key: $prefix + id}}) RETURN collect({_ROW})"

# Neo4j groups a busy node's relationships by type and direction, so this never walks its links or evidence.
OUT_EDGES = """
UNWIND range(0, size($ids) - 1) AS position
MATCH (:Concept {reel_key: $prefix + $ids[position]})-[edge:RELATED_TO]->(target)
WHERE edge.reel_edge <> 0
RETURN collect(position), collect(target.ontology), collect(target.id)"""

COUNT_RELATED = "MATCH ()-[edge:RELATED_TO]->() RETURN count(edge)"  # which Neo4j has ready


class OutEdges(NamedTuple):
    """Parallel columns with an entry per edge. Two concepts that several edges join appear once for each."""

    positions: list[int]  # of the edge's start among the ids asked for
    ontologies: list[str]  # of its end
    ids: list[str]  # of its end


class StoredConcept(NamedTuple):
    concept: Concept  # as its release had it
    vanished: bool  # the current release no longer has it
    added: tuple[Synonym, ...]  # a lab's own synonyms

    def with_added(self) -> Concept:
        if not self.added:
            return self.concept
        return replace(self.concept, synonyms=tuple(dict.fromkeys(self.concept.synonyms + self.added)))


def read_catalog(connection: Connection) -> Catalog:
    [[revision, rows]] = connection.run(CATALOG)
    rows.sort(key=lambda row: row[2])
    return Catalog(
        [OntologyInfo(name, v, tuple(types), n, digest) for ready, _, name, v, types, n, digest in rows if ready],
        " ".join([revision or "", *(row[1] for row in rows if row[0])]),
        [row[2] for row in rows if not row[0]],
    )


def find(known: Catalog, name: str) -> OntologyInfo:
    """The complete ontology of that name."""
    for info in known.ontologies:
        if info.name == name:
            return info
    if name in known.unfinished:
        raise ConflictError(
            f"The ontology {name!r} is being loaded or dropped, or that was interrupted: "
            "wait for that command, or run it again."
        )
    raise NotFoundError(f"No ontology named {name!r} is loaded: see reel-db list, or add it with reel-db load.")


def read_ontology(connection: Connection, name: str) -> Ontology:
    while True:
        info = find(read_catalog(connection), name)
        current = current_concepts(connection, name)
        if find(read_catalog(connection), name) == info:  # else a load came between two pages
            return Ontology(name, current, info.version, info.types)


def current_concepts(connection: Connection, name: str) -> list[Concept]:
    found = [stored.with_added() for stored in stored_concepts(connection, name) if not stored.vanished]
    return sorted(found, key=lambda concept: concept.id)  # Java and Python order some characters differently


def key_range(name: str) -> dict[str, str]:
    """The bounds between which all of an ontology's keys lie."""
    prefix = key_prefix(name)
    return {"after": prefix, "end": prefix[:-1] + chr(ord(prefix[-1]) + 1)}


def stored_concepts(connection: Connection, name: str) -> Iterator[StoredConcept]:
    bounds = key_range(name)
    while rows := connection.run(CONCEPT_PAGE, limit=BATCH, **bounds)[0][0]:
        yield from map(_from_row, rows)
        bounds["after"] = key_prefix(name) + rows[-1][0]


def read_concepts(connection: Connection, ontology: str, ids: list[str]) -> list[Concept]:
    [[rows]] = connection.run(CONCEPTS, prefix=key_prefix(ontology), ids=ids)
    return [_from_row(row).with_added() for row in rows]


def out_edges(connection: Connection, ontology: str, ids: list[str]) -> OutEdges:
    """The edges of relation sets that start at these concepts, in one round trip."""
    return OutEdges(*connection.run(OUT_EDGES, prefix=key_prefix(ontology), ids=ids)[0])


def has_related(connection: Connection) -> bool:
    return bool(connection.run(COUNT_RELATED)[0][0])


def to_row(concept: Concept) -> list[Any]:
    """A concept's values in the order of `_ROW`. What is empty becomes null, which Neo4j does not store."""
    scopes = [synonym.scope for synonym in concept.synonyms]
    return [
        concept.id,
        concept.name,
        [synonym.text for synonym in concept.synonyms],
        scopes if any(scope != "EXACT" for scope in scopes) else None,
        concept.definition or None,
        concept.alt_ids or None,
        concept.xrefs or None,
        concept.parents or None,
        [kind for kind, _ in concept.relations] or None,
        [target for _, target in concept.relations] or None,
        concept.obsolete,
        concept.replaced_by or None,
    ]


def _from_row(row: list[Any]) -> StoredConcept:
    id_, name, texts, scopes, definition, alt_ids, xrefs, parents, kinds, targets, obsolete, replaced_by = row[:12]
    vanished, added_texts, added_scopes = row[12:]
    concept = Concept(
        id_,
        name,
        _synonyms(texts, scopes),
        definition or "",
        tuple(alt_ids or ()),
        tuple(xrefs or ()),
        tuple(parents or ()),
        tuple(zip(kinds, targets, strict=True)) if kinds else (),
        obsolete,
        tuple(replaced_by or ()),
    )
    return StoredConcept(concept, bool(vanished), _synonyms(added_texts, added_scopes))


def _synonyms(texts: list[str] | None, scopes: list[str] | None) -> tuple[Synonym, ...]:
    if not texts:
        return ()
    return tuple(map(Synonym, texts, scopes) if scopes else map(Synonym, texts))
