"""Writing documents, their mentions and their links.

One statement creates the documents that are new, skips those whose last write was this very one, and names the rest.
Only those are locked, read and changed, in a second transaction, by the rules in `rewriting`.
"""

from collections import Counter
from typing import Any, NamedTuple

from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.documents import LOCK_DOCUMENTS, REFRESH_LOWEST_SCORE, Place, read_stored
from reel_db.cypher.rewriting import Changes, Incoming, conflict, distinct_mentions
from reel_db.cypher.schema import MAX_KEY_LENGTH, concept_key
from reel_db.data import Document, Link, Mention
from reel_db.errors import ConflictError
from reel_db.identity import content_digest, digest, document_id

# Finds each concept of the batch once. No row comes out if an ontology is not ready, or if an id has lost the name
# under which it was linked: a load may have given it to another concept since.
_WITH_CONCEPTS = """
WITH COLLECT {
  UNWIND $ontologies AS name MATCH (o:Ontology {reel_key: name}) WHERE o.ready RETURN o.revision ORDER BY name
} AS revisions, COLLECT {
  UNWIND range(0, size($concepts) - 1) AS i
  MATCH (c:Concept {reel_key: $concepts[i][0]}) WHERE c.name IN [$concepts[i][1], '']
  RETURN c ORDER BY i
} AS concepts
WHERE size(revisions) = size($ontologies) AND size(concepts) = size($concepts)
WITH concepts, reduce(joined = '', revision IN revisions | joined + left(revision, 8)) AS revision"""

_CREATE_LINKS = """FOREACH (link IN row[0] | FOREACH (c IN [concepts[link[0]]] |
    CREATE (m)-[:LINKED_TO {score: link[1], method: $method, reel_rank: link[2]}]->(c)))"""

_CREATE_MENTIONS = f"""FOREACH (row IN document.mentions |
  CREATE (d)-[:HAS_MENTION]->(m:Mention {{
    reel_position: row[1], name: row[2], start: row[3], end: row[4], spans: row[5], type: row[6], id: row[7],
    reel_files: row[8]
  }})
  {_CREATE_LINKS})"""

CREATE_NEW = f"""{_WITH_CONCEPTS}
CALL (concepts, revision) {{
  UNWIND $documents AS document
  MERGE (d:Document {{reel_key: document.id}})
  WITH d, document, d.reel_content IS NULL AS new
  FOREACH (_ IN CASE WHEN new THEN [1] ELSE [] END |
    SET d += {{
      id: document.id, name: document.id, text: document.text, files: [document.file], reel_content: document.content,
      reel_written: document.written + revision, reel_lowest_score: document.lowest
    }}
    {_CREATE_MENTIONS})
  WITH d, document WHERE NOT new AND (
    d.reel_curated IS NOT NULL OR coalesce(d.reel_written, '') <> document.written + revision
    OR COUNT {{ (d)-[:HAS_MENTION]->()-[:LINKED_TO]->() }} < document.links
  )
  RETURN collect(document.id) AS changed
}}
RETURN changed"""

DELETE_LINKS = "UNWIND $rows AS element MATCH ()-[link]->() WHERE elementId(link) = element DELETE link"

# A mention that the user's own relationships point to is only cut loose.
DELETE_MENTIONS = """
UNWIND $rows AS element
MATCH (m) WHERE elementId(m) = element
FOREACH (ours IN [(m)-[l:LINKED_TO]->() WHERE l.reel_rank IS NOT NULL | l] | DELETE ours)
FOREACH (ours IN [(d)-[h:HAS_MENTION]->(m) WHERE d.reel_key IS NOT NULL | h] | DELETE ours)
WITH m WHERE NOT (m)--()
DELETE m"""

UPDATE_MENTIONS = """
UNWIND $rows AS row
MATCH (m) WHERE elementId(m) = row[0]
SET m.reel_position = row[1], m.type = row[2], m.id = row[3], m.reel_files = row[4]"""

EXTEND_STORED = f"""{_WITH_CONCEPTS}
CALL (concepts) {{
  UNWIND $links AS row
  MATCH (m) WHERE elementId(m) = row[1]
  {_CREATE_LINKS}
}}
CALL (concepts, revision) {{
  UNWIND $documents AS document
  MATCH (d:Document {{reel_key: document.id}})
  SET d += {{
    text: document.text, files: document.files, reel_content: document.content,
    reel_written: document.written + revision
  }}
  {_CREATE_MENTIONS}
}}
RETURN true"""

REFRESH = f"UNWIND $ids AS id MATCH (d:Document {{reel_key: id}}) {REFRESH_LOWEST_SCORE}"


class Refusal(NamedTuple):
    position: int  # of the document in the batch
    reason: str


class _Rows:
    """Builds the parameters of a statement that starts with `_WITH_CONCEPTS`."""

    def __init__(self, ontologies: list[str], method: str) -> None:
        self._ontologies, self._method = ontologies, method
        self._concepts: dict[tuple[str, str, str], int] = {}

    def links(self, links: list[Link]) -> list[tuple[int, float, int]]:
        known = self._concepts
        return [(known.setdefault(link[:3], len(known)), float(link.score), rank) for rank, link in enumerate(links)]

    def mention(self, position: int, place: Place, mention: Mention, files: list[int] | None) -> tuple[Any, ...]:
        return self.links(mention.links), position, *place[:4], mention.type, mention.id, files

    def run(self, run: Run, statement: str, **parameters: Any) -> Any:
        concepts = [(concept_key(ontology, concept_id), name) for concept_id, name, ontology in self._concepts]
        rows = run(statement, ontologies=self._ontologies, method=self._method, concepts=concepts, **parameters)
        if not rows:
            raise ConflictError(
                f"An ontology ({', '.join(self._ontologies)}) was reloaded or dropped during this run: "
                "when that has finished, link again."
            )
        return rows[0][0]


def store_documents(
    connection: Connection, documents: list[Document], ontologies: list[str], method: str, replace: bool
) -> list[Refusal]:
    rounds, refusals = _rounds(documents)
    ontologies = sorted(set(ontologies))
    for batch in rounds:
        refusals += _write_distinct(connection, sorted(batch, key=lambda new: new.id), ontologies, method, replace)
    return sorted(refusals)


def _rounds(documents: list[Document]) -> tuple[list[list[Incoming]], list[Refusal]]:
    """Split a batch so that each round has an id once, and refuse what cannot be stored."""
    rounds: list[list[Incoming]] = []
    refusals = []
    seen: Counter[str] = Counter()
    for position, document in enumerate(documents):
        new = Incoming(position, document_id(document), content_digest(document), document)
        if len(new.id) > MAX_KEY_LENGTH:
            reason = f"The document id {new.id[:40]!r}... has over {MAX_KEY_LENGTH:,} characters: shorten it."
            refusals.append(Refusal(position, reason))
        else:
            if seen[new.id] == len(rounds):
                rounds.append([])
            rounds[seen[new.id]].append(new)
            seen[new.id] += 1
    return rounds, refusals


def _write_distinct(
    connection: Connection, batch: list[Incoming], ontologies: list[str], method: str, replace: bool
) -> list[Refusal]:
    rows = _Rows(ontologies, method)
    documents, written = [], {}
    for new in batch:
        document = new.document
        listed = distinct_mentions(document)
        found = [(place, mention.type, mention.id, mention.links) for place, mention in listed.items()]
        written[new.id] = digest((new.content, document.origin, method, found))
        mentions = [rows.mention(position, *entry, None) for position, entry in enumerate(listed.items())]
        scores = [link[1] for row in mentions for link in row[0]]
        documents.append(
            {
                "id": new.id,
                "text": document.text or None,
                "file": document.origin,
                "content": new.content,
                "written": written[new.id],
                "lowest": min(scores, default=None),
                "links": len(scores),
                "mentions": mentions,
            }
        )
    changed = set(rows.run(connection.run, CREATE_NEW, documents=documents))
    refusals: list[Refusal] = []
    decided: list[tuple[Mention, Mention]] = []
    if changed:
        again = [new for new in batch if new.id in changed]
        refusals, decided = connection.transact(lambda run: _rewrite(run, again, written, ontologies, method, replace))
    for new in batch:
        for mention in new.document.mentions:
            mention.curated = False  # a caller's flag is no decision
    for mention, stored in decided:
        mention.links, mention.curated = list(stored.links), True
    return refusals


def _rewrite(
    run: Run, batch: list[Incoming], written: dict[str, str], ontologies: list[str], method: str, replace: bool
) -> tuple[list[Refusal], list[tuple[Mention, Mention]]]:
    ids = [new.id for new in batch]
    run(LOCK_DOCUMENTS, ids=ids)
    stored = read_stored(run, ids)
    rows, changes, refusals = _Rows(ontologies, method), Changes(ontologies, method), []
    for new in batch:
        if not replace and (reason := conflict(new, stored[new.id])):
            refusals.append(Refusal(new.position, reason))
            continue
        mentions = [rows.mention(*created) for created in changes.add(new, stored[new.id])]
        changes.documents[-1] |= {"mentions": mentions, "written": written[new.id]}
    for statement, pending in (
        (DELETE_LINKS, changes.old_links),
        (DELETE_MENTIONS, changes.old_mentions),
        (UPDATE_MENTIONS, changes.updated_mentions),
    ):
        if pending:
            run(statement, rows=pending)
    links = [(rows.links(links), element) for element, links in changes.new_links]
    rows.run(run, EXTEND_STORED, links=links, documents=changes.documents)
    run(REFRESH, ids=ids)
    return refusals, changes.decided
