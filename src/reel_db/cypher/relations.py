"""Extracted relations: the raw pairs as they were loaded, and the RELATED_TO edges made from them."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reel_db.cypher.connection import Connection, Run, batches
from reel_db.cypher.schema import NEW_REVISION, concept_key
from reel_db.data import ConceptKey, RelatedEdge, Relation, RelationSet
from reel_db.identity import digest

log = logging.getLogger(__name__)

# No ontologies means all of them, which absorbs any other scope.
SAVE_SET = """
MERGE (s:RelationSet {reel_key: $key})
ON CREATE SET s.ontologies = $ontologies
ON MATCH SET s.ontologies = CASE WHEN s.ontologies = [] OR $ontologies = [] THEN []
  ELSE s.ontologies + [name IN $ontologies WHERE NOT name IN s.ontologies] END
SET s.name = $source, s.sources = $columns[0], s.targets = $columns[1], s.types = $columns[2],
    s.documents = $columns[3], s.sentences = $columns[4], s.reel_meanings = null"""

DELETE_SET = "MATCH (s:RelationSet {reel_key: $key}) WHERE s.sources = [] DETACH DELETE s"

READ_SETS = """
MATCH (s:RelationSet) WHERE s.reel_key IS NOT NULL
RETURN s.name, s.ontologies, s.sources, s.targets, s.types, s.documents, s.sentences ORDER BY s.name"""

# The SET locks each set until its new ends are written.
ENDS = """
MATCH (s:RelationSet) WHERE s.reel_key IS NOT NULL
SET s.name = s.name
RETURN s.reel_key, s.name, s.sources, s.targets, COLLECT {
  MATCH (o:Ontology) WHERE o.reel_key <> $name AND (s.ontologies = [] OR o.name IN s.ontologies) RETURN o.name
}"""

SET_ENDS = "MATCH (s:RelationSet {reel_key: $key}) SET s.sources = $sources, s.targets = $targets"
SET_SCOPE = "MATCH (s:RelationSet {reel_key: $key}) WHERE s.ontologies <> $names SET s.ontologies = $names RETURN true"
ANY_STORED = "RETURN EXISTS { UNWIND $keys AS key MATCH (:Concept {reel_key: key}) }"

STORED_EDGES = """
MATCH (source)-[edge:RELATED_TO]->(target) WHERE edge.reel_edge <> 0
RETURN collect([source.reel_key, target.reel_key, edge.reel_edge, elementId(edge)])"""

# Neo4j reuses the ids of deleted relationships, so the hash is checked too.
DELETE_EDGES = """
UNWIND $rows AS row
MATCH ()-[edge]->() WHERE elementId(edge) = row[0] AND edge.reel_edge = row[1]
DELETE edge"""

CREATE_EDGES = """
UNWIND $rows AS row
MATCH (source:Concept {reel_key: row[0]})
MATCH (target:Concept {reel_key: row[1]})
CREATE (source)-[:RELATED_TO {
  reel_edge: row[2], source: row[3], type: row[4], via: row[5], document: row[6], sentence: row[7]
}]->(target)"""

EVIDENCE = """
UNWIND $keys AS key
MATCH (source:Concept {reel_key: key})-[edge:RELATED_TO]->(target)
WHERE edge.reel_edge <> 0 AND target.reel_key IN $keys
RETURN collect([
  source.ontology, source.id, target.ontology, target.id, edge.source, edge.type, edge.via, edge.document, edge.sentence
])"""


def save_relations(connection: Connection, pairs: RelationSet) -> None:
    columns = [[relation[index] for relation in pairs.relations] for index in range(len(Relation._fields))]
    connection.run(
        SAVE_SET, key=digest(pairs.source), source=pairs.source, ontologies=pairs.ontologies, columns=columns
    )


def delete_empty_set(connection: Connection, source: str) -> None:
    connection.run(DELETE_SET, key=digest(source))


def relation_sets(connection: Connection) -> list[RelationSet]:
    return [
        RelationSet(source, tuple(sorted(ontologies)), tuple(map(Relation, *columns)))
        for source, ontologies, *columns in connection.run(READ_SETS)
    ]


def follow(run: Run, ontology: str, moves: Mapping[str, str]) -> None:
    """Give the raw pairs the ids that this ontology's concepts have moved to."""
    for key, source, sources, targets, others in run(ENDS, name=ontology) if moves else ():
        if not (moved := moves.keys() & {*sources, *targets}):
            continue
        if not run(ANY_STORED, keys=[concept_key(other, end) for other in others for end in moved])[0][0]:
            sources, targets = ([moves.get(end, end) for end in ends] for ends in (sources, targets))
            run(SET_ENDS, key=key, sources=sources, targets=targets)
        elif run(SET_SCOPE, key=key, names=sorted(others)):
            log.warning(
                "The relations from %s no longer apply to %r, since another ontology keeps their ids' old meaning.",
                source,
                ontology,
            )


def set_related(connection: Connection, edges: Iterable[RelatedEdge]) -> None:
    wanted = {(concept_key(*edge.start), concept_key(*edge.end), _hash(edge)): edge for edge in edges}

    def write(statement: str, rows: Sequence[Any]) -> None:
        for batch in batches(rows):

            def work(run: Run, batch: Sequence[Any] = batch) -> None:
                run(statement, rows=batch)
                run(NEW_REVISION)

            connection.transact(work)

    def reconcile() -> None:
        missing, surplus = dict(wanted), []
        for start, end, hashed, element in connection.run(STORED_EDGES)[0][0]:
            if missing.pop((start, end, hashed), None) is None:
                surplus.append((element, hashed))
        write(DELETE_EDGES, surplus)
        write(
            CREATE_EDGES,
            [
                (*key, e.source, e.type, e.via or None, e.document or None, e.sentence or None)
                for key, e in missing.items()
            ],
        )

    connection.exclusively("the relations", reconcile)


def _hash(edge: RelatedEdge) -> int:
    """A positive 60-bit number for the edge's properties, so that comparing edges never fetches their sentences."""
    return int(digest(edge[2:])[:15], 16) + 1


def related_evidence(connection: Connection, keys: list[ConceptKey]) -> list[RelatedEdge]:
    [[rows]] = connection.run(EVIDENCE, keys=sorted({concept_key(*key) for key in keys}))
    return sorted(
        RelatedEdge(ConceptKey(*row[:2]), ConceptKey(*row[2:4]), *(value or "" for value in row[4:])) for row in rows
    )
