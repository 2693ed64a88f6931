"""The two statements that create documents, mentions and links, and their parameters. A run spends its time here."""

from typing import Any

from reel_db.cypher.connection import Run
from reel_db.cypher.documents import DOUBTFUL, Properties, document_fields, rare_properties
from reel_db.cypher.rewriting import Incoming, NewLink, Writing, distinct_mentions, new_links
from reel_db.cypher.schema import concept_key
from reel_db.data import Link, Mention
from reel_db.errors import ConflictError
from reel_db.identity import digest

# Finds each concept of the batch once. No row comes out if an ontology is not ready, or if an id has lost the name
# under which it was linked: a load may have given it to another concept since.
# The plan only seeks by key, so it need not be made again as the graph grows, which takes a new server a second.
_WITH_CONCEPTS = """CYPHER replan=skip
WITH COLLECT {
  UNWIND $ontologies AS name MATCH (o:Ontology {reel_key: name}) WHERE o.ready RETURN o.revision ORDER BY name
} AS revisions, COLLECT {
  UNWIND range(0, size($concepts) - 1) AS i
  MATCH (c:Concept {reel_key: $concepts[i][0]}) WHERE c.name IN [$concepts[i][1], '']
  RETURN c ORDER BY i
} AS concepts
WHERE size(revisions) = size($ontologies) AND size(concepts) = size($concepts)
WITH concepts, reduce(joined = '', revision IN revisions | joined + left(revision, 8)) AS revision"""


def _create_links(links: str) -> str:
    return f"""FOREACH (link IN {links} | FOREACH (c IN [concepts[link[0]]] |
    CREATE (m)-[:$(link[1]) {{score: link[2], method: link[3], reel_rank: link[4], match: link[5]}}]->(c)))"""


_CREATE_MENTION = """CREATE (d)-[:HAS_MENTION]->(m:Mention {
    reel_position: row[0], name: row[1], start: row[2], end: row[3], type: row[4], id: row[5]
  })"""

# Nearly every mention in running text is plain: it has one exact link, and none of the rare properties.
# That halves the Python that it costs.
_CREATE_MENTIONS = f"""
FOREACH (row IN document.plain | FOREACH (c IN [concepts[row[6]]] |
  {_CREATE_MENTION}-[:LINKED_TO {{score: row[7], method: $method, reel_rank: 0}}]->(c)))
FOREACH (row IN document.others |
  {_CREATE_MENTION} SET m += row[6]
  {_create_links("row[7]")})"""

CREATE_NEW = f"""{_WITH_CONCEPTS}
CALL (concepts, revision) {{
  UNWIND $documents AS document
  MERGE (d:Document {{reel_key: document.id}})
  WITH d, document, d.reel_content IS NULL AS new
  FOREACH (_ IN CASE WHEN new THEN [1] ELSE [] END |
    SET d += document.properties, d.reel_written = document.written + revision
    {_CREATE_MENTIONS})
  WITH d, document WHERE NOT new
  RETURN collect([document.id, d.reel_curated IS NOT NULL OR d.reel_rejected IS NOT NULL
    OR coalesce(d.reel_written, '') <> document.written + revision
    OR COUNT {{ (d)-[:HAS_MENTION]->()-[:LINKED_TO]->() }} < document.links]) AS stored
}}
RETURN stored"""

EXTEND_STORED = f"""{_WITH_CONCEPTS}
CALL (concepts) {{
  UNWIND $links AS row
  MATCH (m) WHERE elementId(m) = row[0]
  {_create_links("row[1]")}
}}
CALL (concepts, revision) {{
  UNWIND $documents AS document
  MATCH (d:Document {{reel_key: document.id}})
  SET d += document.properties, d.reel_written = document.written + revision
  {_CREATE_MENTIONS}
}}
RETURN true"""


Row = list[Any]  # not a tuple, which the driver would look at twice


class Creation:
    """Builds the parameters of CREATE_NEW or EXTEND_STORED, and runs it."""

    def __init__(self, how: Writing) -> None:
        self._how, self._ontologies = how, sorted(set(how.ontologies))
        self._concepts: dict[tuple[str, str, str], int] = {}

    def links(self, links: list[NewLink]) -> list[Row]:
        return [
            [self._number(link), edge_type, float(link.score), method, rank, _match(link)]
            for edge_type, rank, link, method in links
        ]

    def mention(self, position: int, mention: Mention, more: Properties) -> Row:
        properties = _present(rare_properties(mention) | more)
        links = self.links(new_links(mention, self._how.method))
        return [position, mention.text, mention.start, mention.end, mention.type, mention.id, properties, links]

    def new_document(self, new: Incoming) -> Properties:
        document, mentions = new.document, distinct_mentions(new.document)
        plain, others = [], []
        for position, m in enumerate(mentions):
            rare = m.status or m.spans or m.key or m.extra or m.corrected or m.about
            if not rare and len(m.links) == 1 and (link := m.links[0]).match == "exact":
                plain.append([position, m.text, m.start, m.end, m.type, m.id, self._number(link), float(link.score)])
            else:
                others.append(self.mention(position, m, {}))
        properties = {
            "id": new.id,
            "name": new.id,
            "text": document.text or None,
            "files": [document.origin],
            "reel_content": new.content,
            "reel_annotated": [document.origin] if self._how.annotate else None,
        }
        return {
            "id": new.id,
            "properties": _present(properties | document_fields(document) | new.aliases | _queue_figures(mentions)),
            "written": write_digest(new, self._how),
            "links": len(plain) + sum(len(mentions[row[0]].links) for row in others),
            "plain": plain,
            "others": others,
        }

    def run(self, run: Run, statement: str, **parameters: Any) -> Any:
        concepts = [[concept_key(ontology, concept_id), name] for concept_id, name, ontology in self._concepts]
        rows = run(statement, ontologies=self._ontologies, method=self._how.method, concepts=concepts, **parameters)
        if not rows:
            raise ConflictError(
                f"An ontology ({', '.join(self._ontologies)}) was reloaded or dropped during this run: "
                "when that has finished, link again."
            )
        return rows[0][0]

    def _number(self, link: Link) -> int:
        return self._concepts.setdefault(link[:3], len(self._concepts))


def _match(link: Link) -> str | None:
    return None if link.match == "exact" else link.match


def _present(properties: Properties) -> Properties:
    return {name: value for name, value in properties.items() if value is not None}


def _queue_figures(mentions: list[Mention]) -> Properties:
    """What REFRESH_DOCUMENT would set, without reading each mention back."""
    undecided = [m for m in mentions if not m.corrected]
    scores = [(link.score, m) for m in undecided for link in m.links]
    doubtful = {(m.text.lower(), *(link.id for link in m.links)) for score, m in scores if score < DOUBTFUL}
    unlinked = {m.text.lower() for m in undecided if not (m.links or (m.status and m.about))}
    return {
        "reel_lowest_score": min([float(score) for score, _ in scores], default=None),
        "reel_doubtful": len(doubtful) or None,
        "reel_unlinked": len(unlinked) or None,
    }


def write_digest(new: Incoming, how: Writing) -> str:
    """A digest of all that a write stores, so that the same write can be skipped."""
    d = new.document
    return digest((new.content, d.origin, how.method, how.annotate, document_fields(d), d.mentions, d.evidence))
