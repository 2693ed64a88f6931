"""Curators' decisions, and the queue of links to review."""

import json
from typing import NamedTuple

from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.documents import LOCK_DOCUMENTS, REFRESH_LOWEST_SCORE, not_stored, places, read_stored
from reel_db.cypher.schema import concept_key
from reel_db.data import ConceptKey, Link, Mention
from reel_db.errors import NotFoundError

# The first decision sets the automatic links aside on the mention, so that withdrawing it can give them back.
CLEAR_LINKS = """
MATCH (m) WHERE elementId(m) = $element
WITH m, coalesce(m.reel_displaced, $automatic) AS displaced
SET m.curated = CASE WHEN $curated THEN true END, m.reel_displaced = CASE WHEN $curated THEN displaced END
FOREACH (old IN [(m)-[l:LINKED_TO]->() WHERE l.reel_rank IS NOT NULL | l] | DELETE old)
RETURN displaced"""

DECIDE = """
MATCH (m) WHERE elementId(m) = $element
UNWIND range(0, size($keys) - 1) AS rank
MATCH (c:Concept {reel_key: $keys[rank]})
MATCH (o:Ontology {reel_key: c.ontology}) WHERE o.ready
CREATE (m)-[:LINKED_TO {score: 1.0, method: 'curator', curated: true, decided: datetime(), reel_rank: rank}]->(c)
RETURN collect(rank)"""

# An id that has lost its name since may mean another concept.
RESTORE = """
MATCH (m) WHERE elementId(m) = $element
UNWIND $rows AS row
MATCH (c:Concept {reel_key: row[0]}) WHERE c.name = row[1]
CREATE (m)-[:LINKED_TO {score: row[2], method: row[3], reel_rank: row[4]}]->(c)"""

REFRESH = f"""
MATCH (d:Document {{reel_key: $id}})
SET d.reel_curated = CASE WHEN EXISTS {{ (d)-[:HAS_MENTION]->(m) WHERE m.curated }} THEN true END
{REFRESH_LOWEST_SCORE}"""

# The n least certain links all lie in the n documents whose least certain link is lowest.
DOUBTFUL_DOCUMENTS = """
MATCH (d:Document) WHERE d.reel_lowest_score IS NOT NULL
WITH d ORDER BY d.reel_lowest_score LIMIT $limit
RETURN collect(d.id)"""


class UncertainLink(NamedTuple):
    document_id: str
    mention: Mention
    link: Link
    occurrence: int  # what `curate` needs to tell apart equal mentions that have no offsets


def curate(
    connection: Connection, document_id: str, mention: Mention, concepts: list[ConceptKey], occurrence: int = 0
) -> Mention:
    """Decide a mention's concepts; an empty list rejects it."""
    return _decide(connection, document_id, mention, occurrence, concepts)


def withdraw(connection: Connection, document_id: str, mention: Mention, occurrence: int = 0) -> Mention:
    """Take a decision back, and restore the automatic links that it displaced."""
    return _decide(connection, document_id, mention, occurrence, None)


def _decide(
    connection: Connection, document_id: str, mention: Mention, occurrence: int, concepts: list[ConceptKey] | None
) -> Mention:
    """Store a decision, or withdraw it where `concepts` is None, and return the mention as it now is."""
    place = next(places([mention]))
    if place[1] is None and place[3] is None:
        place = (*place[:4], occurrence)
    chosen = list(dict.fromkeys(concepts or ()))

    def work(run: Run) -> Mention:
        run(LOCK_DOCUMENTS, ids=[document_id])
        document = read_stored(run, [document_id]).get(document_id)
        if document is None:
            raise not_stored(document_id)
        if place not in document.mentions:
            raise NotFoundError(
                f"Document {document_id!r} has no mention {mention.text!r} at that place: "
                "give its text and offsets as they are stored."
            )
        stored = document.mentions[place]
        if concepts is None and not stored.mention.curated:
            return stored.mention
        automatic = json.dumps(
            [(concept_key(k.ontology, k.id), k.name, k.score, k.method, k.rank) for k in stored.links]
        )
        [[displaced]] = run(CLEAR_LINKS, element=stored.element, automatic=automatic, curated=concepts is not None)
        if concepts is None:
            run(RESTORE, element=stored.element, rows=json.loads(displaced))
        [[ranks]] = run(DECIDE, element=stored.element, keys=[concept_key(*concept) for concept in chosen])
        for rank, (ontology, concept_id) in enumerate(chosen):
            if rank not in ranks:
                raise NotFoundError(f"No concept {concept_id!r} is loaded in {ontology!r}: choose one that is.")
        run(REFRESH, id=document_id)
        return read_stored(run, [document_id])[document_id].mentions[place].mention

    return connection.transact(work)


def uncertain_links(connection: Connection, limit: int = 50) -> list[UncertainLink]:
    [[ids]] = connection.run(DOUBTFUL_DOCUMENTS, limit=limit)
    found = [
        UncertainLink(document.id, stored.mention, link, place[4])
        for document in read_stored(connection.run, ids).values()
        for place, stored in document.mentions.items()
        if not stored.mention.curated
        for link in stored.mention.links
    ]
    return sorted(found, key=lambda entry: (entry.link.score, entry.document_id))[:limit]
