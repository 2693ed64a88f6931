"""Corrections: one node for each text and ontology, with an edge to each concept that was chosen."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from reel_db.cypher.connection import Connection, Run, batches
from reel_db.cypher.schema import concept_key
from reel_db.data import Document, Link
from reel_db.documents.cells import folded
from reel_db.errors import NotFoundError
from reel_db.identity import digest
from reel_db.index.concepts import Index
from reel_db.sheets import corrections
from reel_db.sheets.corrections import Correction, Revision, Stored

# A correction whose concepts were all deleted is void: it must not read as "no link".
_RETURN = """
WITH n, COLLECT {
  MATCH (n)-[edge:CORRECTED_TO]->(c) WHERE edge.reel_rank IS NOT NULL
  RETURN [c.id, c.name, c.ontology, coalesce(edge.match, 'exact')] ORDER BY edge.reel_rank
} AS links
WHERE n.parts = 0 OR size(links) > 0
RETURN n.text, links, n.ontology, n.source, n.decided.epochMillis, n.version"""

READ_ALL = f"MATCH (n:Correction) WHERE n.reel_key IS NOT NULL {_RETURN}"

READ = f"""
WITH $texts AS texts WHERE EXISTS {{ (:Correction) }}
UNWIND texts AS text
MATCH (n:Correction) WHERE n.reel_key STARTS WITH text {_RETURN}"""

# The name is checked too, since a release loaded meanwhile may have given the id to another concept.
SAVE = """
UNWIND $rows AS row
MERGE (n:Correction {reel_key: row[0]})
SET n += {
  text: row[1], name: row[1], ontology: row[2], source: row[3], parts: size(row[4]), decided: datetime(),
  version: randomUUID()
}
FOREACH (old IN [(n)-[edge:CORRECTED_TO]->() WHERE edge.reel_rank IS NOT NULL | edge] | DELETE old)
WITH n, row
UNWIND range(0, size(row[4]) - 1) AS rank
MATCH (c:Concept {reel_key: row[4][rank][0]}) WHERE c.name = row[4][rank][1]
MATCH (o:Ontology {reel_key: c.ontology}) WHERE o.ready
CREATE (n)-[:CORRECTED_TO {reel_rank: rank, match: nullIf(row[4][rank][2], 'exact')}]->(c)
RETURN count(*)"""

REMOVE = "UNWIND $rows AS key MATCH (n:Correction {reel_key: key}) DETACH DELETE n"


def _key(correction: Correction) -> str:
    return f"{_text_key(correction.text)}|{correction.ontology}"


def _text_key(text: str) -> str:
    """A digest, since a mention may be longer than an index entry."""
    return digest(folded(text).encode(errors="replace").decode())


def read_corrections(run: Run, texts: Iterable[str] | None = None) -> Stored:
    """The corrections of these texts, or all."""
    rows = run(READ_ALL) if texts is None else run(READ, texts=list(set(map(_text_key, set(texts)))))
    stored = defaultdict(list)
    for text, concepts, ontology, source, milliseconds, version in rows:
        decided = datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")
        links = [Link(identifier, name, owner, 1.0, match) for identifier, name, owner, match in concepts]
        stored[folded(text)].append(Correction(text, links, ontology, source, decided, version))
    return dict(stored)


def apply_corrections(connection: Connection, documents: Sequence[Document], indexes: Sequence[Index]) -> None:
    """Give the mentions of documents without text the answers that are stored for their words."""
    if mentions := corrections.correctable(documents):
        corrections.apply(read_corrections(connection.run, (m.text for m in mentions)), mentions, indexes)


def revise(connection: Connection, texts: Iterable[str], plan: Callable[[Stored], Revision]) -> None:
    """Make all the changes that `plan` derives from these texts' corrections, or none, while nobody else makes any."""
    wanted = list(texts)

    def work(run: Run) -> None:
        saved, removed = plan(read_corrections(run, wanted))
        for keys in batches([_key(correction) for correction in removed]):
            run(REMOVE, rows=keys)
        for batch in batches(list({_key(correction): correction for correction in saved}.values())):
            rows = [
                (
                    _key(c),
                    c.text,
                    c.ontology,
                    c.source,
                    [(concept_key(k.ontology, k.id), k.name, k.match) for k in c.links],
                )
                for c in batch
            ]
            if run(SAVE, rows=rows) != [[sum(len(correction.links) for correction in batch)]]:
                raise NotFoundError("An ontology was reloaded or dropped meanwhile: when that has finished, try again.")

    connection.exclusively("the corrections", lambda: connection.transact(work))
