"""Each paper's evidence: one CAUSES, TREATS or ASSOCIATED edge from a chemical to a disease for each pair it relates.

A paper's evidence is what the extractor finds in its stored text and mentions, less what curators have rejected.
The functions that take `run` work inside the caller's transaction, which has locked the documents.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.documents import LOCK_DOCUMENTS, read_stored
from reel_db.cypher.schema import concept_key
from reel_db.data import RELATION_TYPES, ConceptKey, Document, Evidence, OntologyInfo, Relation
from reel_db.errors import NotFoundError
from reel_db.identity import document_id
from reel_db.index.concepts import Index
from reel_db.learning.model_file import read_model
from reel_db.relations.extractor import Extractor, quoted
from reel_db.relations.passages import EVIDENCE_GAP

log = logging.getLogger(__name__)

REJECTED = "REJECTED"
EDGE_TYPES = (*RELATION_TYPES, REJECTED)


def _of_document(edge_type: str) -> str:
    """The edges of that type that belong to the document `id`. An index finds them, however busy their concepts are."""
    return (
        f"MATCH (source)-[edge:{edge_type} {{reel_document: id}}]->(target) USING INDEX edge:{edge_type}(reel_document)"
    )


def _delete(edge_types: Iterable[str], condition: str = "true") -> str:
    calls = (f"CALL (id) {{ {_of_document(kind)} WHERE {condition} DELETE edge }}" for kind in edge_types)
    return "\n".join(["UNWIND $ids AS id", *calls])


# Each concept of the batch is looked up once. One that a load has just removed gets no edge.
CREATE = """
WITH [key IN $concepts | COLLECT { MATCH (c:Concept {reel_key: key}) RETURN c }[0]] AS concepts
CALL () {
  UNWIND $extractors AS row
  MATCH (d:Document {reel_key: row[0]})
  SET d.reel_extractor = row[1]
}
UNWIND $rows AS row
WITH row, concepts[row[0]] AS source, concepts[row[1]] AS target WHERE source IS NOT NULL AND target IS NOT NULL
CREATE (source)-[:$(row[2]) {
  document: row[3], reel_document: row[3], year: row[4], score: row[5], sentence: row[6], spans: row[7]
}]->(target)"""

DELETE_STATED = _delete(RELATION_TYPES)
DELETE_ALL = _delete(EDGE_TYPES)
# The edges whose sentence, or one of whose concepts, the document no longer has.
DELETE_UNSUPPORTED = _delete(
    RELATION_TYPES,
    f"""NOT EXISTS {{
  MATCH (d:Document {{reel_key: id}}) WHERE d.text CONTAINS split(edge.sentence, '{EVIDENCE_GAP}')[0]
  WITH [(d)-[:HAS_MENTION]->()-[:LINKED_TO]->(c) | c] AS linked WHERE source IN linked AND target IN linked
  RETURN true
}}""",
)

EXTRACTORS = """
UNWIND $ids AS id
MATCH (d:Document {reel_key: id}) WHERE d.reel_extractor IS NOT NULL
RETURN collect([id, d.reel_extractor])"""

ONTOLOGIES = """
UNWIND $names AS name
MATCH (o:Ontology {reel_key: name}) WHERE o.ready
RETURN o.name, o.version, o.types, o.concepts, o.digest"""

REJECTIONS = f"""
UNWIND $ids AS id
{_of_document(REJECTED)}
RETURN id, source.reel_key, edge.type, target.reel_key"""

# Each pair once, with its best evidence, so that a set made of these does not grow with the papers.
STATED_PAIRS = f"""
MATCH (source)-[edge:{"|".join(RELATION_TYPES)}]->(target) WHERE edge.reel_document IS NOT NULL
WITH source.id AS source, target.id AS target, type(edge) AS type, edge ORDER BY edge.score DESC, edge.reel_document
WITH source, target, type, collect(edge)[0] AS best ORDER BY source, target, type
RETURN collect([source, target, type, best.document, best.sentence])"""

_THAT_PAIR = "WHERE source.reel_key = $source AND target.reel_key = $target"

REJECT = {
    kind: f"""
WITH $id AS id
{_of_document(kind)} {_THAT_PAIR}
WITH id, source, target, collect(edge) AS edges
MATCH (d:Document {{reel_key: id}})
SET d.reel_rejected = true
CREATE (source)-[:{REJECTED} {{
  document: id, reel_document: id, type: $type, sentence: edges[0].sentence, spans: edges[0].spans,
  score: edges[0].score, year: edges[0].year, decided: datetime()
}}]->(target)
FOREACH (edge IN edges | DELETE edge)
RETURN true"""
    for kind in RELATION_TYPES
}

RESTORE = f"""
WITH $id AS id
{_of_document(REJECTED)} {_THAT_PAIR} AND edge.type = $type
DELETE edge
RETURN true"""

_Claim = tuple[str, str, str, str]  # a document's id, the source's key, the type, and the target's key


class EvidenceWriter:
    """Keeps the evidence in step with the documents. `model` is the path of the run's relation model, if it has one."""

    def __init__(self, index: Callable[[OntologyInfo], Index], model: str = "") -> None:
        self._index, self._model = index, model

    def create(self, run: Run, documents: Iterable[Document]) -> None:
        """Store the evidence that new documents carry."""
        searched = [document for document in documents if document.evidence is not None]
        _create(run, searched, {document_id(document): self._model for document in searched})

    def update(self, run: Run, documents: Sequence[Document]) -> None:
        """After stored documents were written again. Those that carry evidence are given what is now stored."""
        searched = [document for document in documents if document.evidence is not None]
        models = {document_id(document): self._model for document in searched}
        stored = self._extract_again(run, list(map(document_id, documents)), models)
        for document in searched:
            document.evidence = stored[document_id(document)].evidence or []

    def refresh(self, run: Run, ids: Iterable[str]) -> None:
        """After the documents' mentions or links changed."""
        self._extract_again(run, list(ids), {})

    def delete(self, run: Run, ids: Iterable[str]) -> None:
        run(DELETE_ALL, ids=list(ids))

    def _extract_again(self, run: Run, ids: list[str], models: dict[str, str]) -> dict[str, Document]:
        """A document that this run did not search keeps its extractor, and one that was never searched is left out."""
        earlier = {key: path for key, path in run(EXTRACTORS, ids=ids)[0][0] if key not in models}
        if lost := {path for path in set(earlier.values()) if path and not Path(path).is_file()}:
            log.warning("The relation model %s is gone, so these papers can only lose relations.", min(lost))
            run(DELETE_UNSUPPORTED, ids=[key for key, path in earlier.items() if path in lost])
        models = {key: path for key, path in earlier.items() if path not in lost} | models
        if not models:
            return {}
        documents = {key: stored.to_document() for key, stored in read_stored(run, models).items()}
        names = {link.ontology for document in documents.values() for m in document.mentions for link in m.links}
        indexes = [
            self._index(OntologyInfo(name, version, tuple(types), size, digest))
            for name, version, types, size, digest in run(ONTOLOGIES, names=sorted(names))
        ]
        for path in set(models.values()):
            extractor = Extractor(indexes, read_model(Path(path)) if path else None)
            extractor.extract([document for key, document in documents.items() if models[key] == path])
        leave_out_rejected(run, documents.values())
        run(DELETE_STATED, ids=list(models))
        _create(run, documents.values(), models)
        return documents


def leave_out_rejected(run: Run, documents: Iterable[Document]) -> None:
    """Take what curators have rejected out of the documents' `evidence`."""
    searched = [(document_id(document), document) for document in documents if document.evidence]
    rejected = set(map(tuple, run(REJECTIONS, ids=[key for key, _ in searched]))) if searched else ()
    for key, document in searched if rejected else ():
        document.evidence = [found for found in document.evidence or () if _claim(key, found) not in rejected]


def _claim(key: str, found: Evidence) -> _Claim:
    source, target = found.source, found.target
    return key, concept_key(source.ontology, source.id), found.type, concept_key(target.ontology, target.id)


def _create(run: Run, documents: Iterable[Document], models: dict[str, str]) -> None:
    concepts: dict[str, int] = {}
    rows: list[tuple[Any, ...]] = []
    for document in documents:
        for found in document.evidence or ():
            key, source, kind, target = _claim(document_id(document), found)
            ends = concepts.setdefault(source, len(concepts)), concepts.setdefault(target, len(concepts))
            sentence, spans = quoted(document.text, found)
            rows.append((*ends, kind, key, document.year, found.score, sentence, [*spans[0], *spans[1]]))
    if models:
        run(CREATE, concepts=list(concepts), extractors=list(models.items()), rows=rows)


def stated_pairs(connection: Connection) -> list[Relation]:
    return [Relation(*row) for row in connection.run(STATED_PAIRS)[0][0]]


def reject(connection: Connection, document: str, source: ConceptKey, relation: str, target: ConceptKey) -> None:
    """Turn one paper's edge into a REJECTED one, which no later run undoes. Rejecting it again changes nothing."""
    claim = [document, concept_key(*source), relation, concept_key(*target)]

    def work(run: Run) -> None:
        run(LOCK_DOCUMENTS, ids=[document])
        if claim not in run(REJECTIONS, ids=[document]) and not _change(run, REJECT[relation], claim):
            raise NotFoundError(
                f"Document {document!r} does not state {source.id} {relation} {target.id}: "
                "give a paper and a pair that `sentences` lists."
            )

    connection.transact(work)


def restore(
    connection: Connection, writer: EvidenceWriter, document: str, source: ConceptKey, relation: str, target: ConceptKey
) -> None:
    """Take a rejection back. The edge returns if the paper still states it."""

    def work(run: Run) -> None:
        run(LOCK_DOCUMENTS, ids=[document])
        if not _change(run, RESTORE, [document, concept_key(*source), relation, concept_key(*target)]):
            raise NotFoundError(
                f"Nobody has rejected {source.id} {relation} {target.id} in document {document!r}: "
                "give a paper and a pair that `sentences` lists as rejected."
            )
        writer.refresh(run, [document])

    connection.transact(work)


def _change(run: Run, statement: str, claim: list[str]) -> bool:
    return bool(run(statement, **dict(zip(("id", "source", "type", "target"), claim, strict=True))))
