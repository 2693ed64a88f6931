"""The statements behind `mentions`, `related` and their like. Each starts from a concept and its descendants."""

from collections.abc import Sequence
from typing import Any

from reel_db.cypher.connection import Connection, batches
from reel_db.cypher.documents import PAGE
from reel_db.cypher.evidence import REJECTED
from reel_db.cypher.schema import concept_key, key_prefix
from reel_db.data import RELATION_TYPES, ConceptKey
from reel_db.index.search import Hit
from reel_db.relations import answers
from reel_db.relations.answers import LAST_YEAR, MAX_ROWS, EvidenceRow, MentionRow, Question, RelatedRow

# About what an abstract has. Looking into one document costs as much as following this many links from their concepts.
MENTIONS_PER_DOCUMENT = 20
# Partners that are read for each row of a page, and how many times more if that does not settle the page.
SHORTLIST, SHORTLIST_GROWTH = 4, 30

_BRANCH = """
MATCH (head:Concept {reel_key: $key})
CALL (head) {
  RETURN head AS c
  UNION
  WITH head WHERE NOT $exact
  MATCH (head)<-[:IS_A*]-(c) RETURN DISTINCT c
}"""

# A cell such as "cough (not asthma)" has no status, since it affirms the cough. What it is ABOUT is still not affirmed.
_STATUS = "coalesce(m.status, CASE WHEN link:ABOUT THEN 'not affirmed' END)"
_COUNTED = """link.reel_rank IS NOT NULL AND CASE WHEN m.status IS NULL AND link:LINKED_TO THEN true
  ELSE $include <> [] AND coalesce(m.status IN $include, true) AND m.removed IS NULL END"""
_FROM_CONCEPTS = f"""
UNWIND $keys AS key
MATCH (:Concept {{reel_key: key}})<-[link:LINKED_TO|ABOUT]-(m) WHERE {_COUNTED}
MATCH (m)<-[:HAS_MENTION]-(d)
WITH DISTINCT d WHERE NOT $dated OR $since <= d.year <= $until"""

# Neo4j keeps each busy node's number of relationships, so this follows no link.
MENTIONED = f"""{_BRANCH}
WITH c, COUNT {{ (c)<-[:LINKED_TO]-() }} + COUNT {{ (c)<-[:ABOUT]-() }} AS links WHERE links > 0
RETURN collect(c.reel_key), sum(links)"""

BY_LINKS = f"""{_FROM_CONCEPTS}
WITH d.reel_key AS id, coalesce(d.year, -1) AS year ORDER BY year DESC, id DESC SKIP $offset LIMIT $limit
RETURN collect(id)"""

# The same order, read from the indexes, so that it stops at the end of the page. This runtime keeps a union's order.
BY_DOCUMENTS = f"""CYPHER runtime=slotted
CALL () {{
  MATCH (d:Document) USING INDEX d:Document(year, reel_key) WHERE $since <= d.year <= $until AND d.reel_key IS NOT NULL
  RETURN d ORDER BY d.year DESC, d.reel_key DESC
  UNION ALL
  WITH $dated AS dated WHERE NOT dated
  CALL () {{ MATCH (d:Document) WHERE d.reel_key >= '' RETURN d ORDER BY d.reel_key DESC }}
  WITH d WHERE d.year IS NULL
  RETURN d
}}
WITH d LIMIT $budget
WITH d WHERE EXISTS {{ (d)-[:HAS_MENTION]->(m)-[link:LINKED_TO|ABOUT]->(c) WHERE c.reel_key IN $keys AND {_COUNTED} }}
WITH d SKIP $offset LIMIT $limit
RETURN collect(d.reel_key)"""

PAPERS = f"""
UNWIND $ids AS id
MATCH (d:Document {{reel_key: id}})
RETURN collect([id, d.title, d.year, [d.pmid, d.pmcid, d.doi], d.text, COLLECT {{
  MATCH (d)-[:HAS_MENTION]->(m)-[link:LINKED_TO|ABOUT]->(c) WHERE c.reel_key IN $keys AND {_COUNTED}
  RETURN [m.name, m.start, m.end, {_STATUS}, c.id, c.name] ORDER BY m.start, m.reel_position, link.reel_rank
}}])"""

BY_YEAR = f"{_FROM_CONCEPTS} RETURN d.year AS year, count(*) ORDER BY year"

_IN_YEARS = "(NOT $dated OR $since <= edge.year <= $until)"

# Reading an edge's properties costs several times as much as following it, so only the $shortlist partners with most
# edges have theirs read. Beside the rows it gives how many partners that was, and the fewest edges among them.
RELATED = f"""{_BRANCH}
MATCH (c)-[edge:%s]-(partner) WHERE {_IN_YEARS}
WITH partner, type(edge) AS relation, startNode(edge) = partner AS is_source, collect(edge) AS edges
WHERE $ontologies = [] OR partner.ontology IN $ontologies
WITH * ORDER BY size(edges) DESC LIMIT $shortlist
CALL (edges) {{
  UNWIND edges AS edge
  WITH edge, edge.reel_document AS document, edge.score AS score WHERE document IS NOT NULL
  WITH * ORDER BY score DESC, document
  RETURN collect(DISTINCT document) AS documents, collect(edge)[0] AS best
}}
WITH size(edges) AS edges, CASE WHEN best IS NOT NULL THEN [
  partner.id, partner.name, relation, documents, best.score, best.sentence, partner.ontology,
  CASE WHEN is_source THEN 'source' ELSE 'target' END
] END AS row ORDER BY size(documents) DESC, best.score DESC, partner.reel_key, relation
RETURN collect(row)[$offset..$offset + $limit], count(*), min(edges)"""

SENTENCES = f"""{_BRANCH}
MATCH (partner:Concept {{reel_key: $partner}})
MATCH (c)-[edge:%s]-(partner)
WHERE edge.reel_document IS NOT NULL AND {_IN_YEARS} AND coalesce(edge.type, type(edge)) IN $types
WITH edge, c ORDER BY edge.score DESC, edge.reel_document, c.reel_key, type(edge) SKIP $offset LIMIT $limit
MATCH (d:Document {{reel_key: edge.reel_document}})
WITH edge, d, startNode(edge) AS source, endNode(edge) AS target
RETURN collect([
  d.id, d.title, d.year, [d.pmid, d.pmcid, d.doi], coalesce(edge.type, type(edge)), [source.ontology, source.id],
  source.name, [target.ontology, target.id], target.name, edge.score, edge.sentence, edge.spans
])"""

CHILDREN = """
MATCH (:Concept {reel_key: $key})<-[:IS_A]-(child) WHERE child.reel_key IS NOT NULL
CALL (child) {
  MATCH (child)<-[:IS_A*0..]-(c) WITH DISTINCT c
  RETURN sum(COUNT { (c)<-[:LINKED_TO]-() }) AS links
}
RETURN child.id, child.name ORDER BY links DESC, child.name LIMIT $limit"""

ANY_DOCUMENTS = "RETURN EXISTS { MATCH (d:Document) WHERE d.reel_key >= '' }"
ANY_EVIDENCE = "RETURN " + " OR ".join(
    f"EXISTS {{ MATCH ()-[edge:{kind}]->() WHERE edge.reel_document >= '' }}" for kind in RELATION_TYPES
)
ANY_LINKS = "RETURN EXISTS { MATCH (c:Concept) WHERE c.reel_key STARTS WITH $prefix AND (c)<-[:LINKED_TO]-() }"


class Questions:
    def __init__(self, connection: Connection) -> None:
        self._run = connection.run

    def mentions(self, question: Question) -> list[MentionRow]:
        """Newest first. A concept in many papers fills a page from the newest few, without following all its links."""
        asked = _parameters(question)
        [[asked["keys"], links]] = self._run(MENTIONED, **asked)
        ids, budget = [], links // MENTIONS_PER_DOCUMENT
        if budget >= asked["offset"] + asked["limit"]:
            [[ids]] = self._run(BY_DOCUMENTS, budget=budget, **asked)
        if len(ids) < asked["limit"]:
            [[ids]] = self._run(BY_LINKS, **asked)
        pages = (self._run(PAPERS, ids=page, **asked)[0][0] for page in batches(ids, PAGE))
        # A paper may have lost its mentions between the two statements.
        return [row for page in pages for row in answers.mention_rows([paper for paper in page if paper[-1]])]

    def papers_by_year(self, question: Question) -> dict[int | None, int]:
        asked = _parameters(question)
        [[keys, _]] = self._run(MENTIONED, **asked)
        return {row[0]: row[1] for row in self._run(BY_YEAR, keys=keys, **asked)}

    def related(self, question: Question) -> list[RelatedRow]:
        """Most papers first. No partner has more papers than edges, which tells when the shortlist was long enough."""
        asked = _parameters(question)
        shortlist = SHORTLIST * (asked["offset"] + asked["limit"])
        while True:
            [[found, read, fewest]] = self._run(RELATED % _either(question.types), shortlist=shortlist, **asked)
            rows = [RelatedRow(*row) for row in found]
            if (
                read < shortlist
                or not asked["limit"]
                or (len(rows) == asked["limit"] and len(rows[-1].documents) > fewest)
            ):
                return rows
            shortlist *= SHORTLIST_GROWTH

    def sentences(self, question: Question, partner: ConceptKey, rejected: bool) -> list[EvidenceRow]:
        statement = SENTENCES % (REJECTED if rejected else _either(question.types))
        [[rows]] = self._run(statement, partner=concept_key(*partner), **_parameters(question))
        return [answers.evidence_row(*row) for row in rows]

    def children(self, concept: Hit, limit: int) -> list[tuple[str, str]]:
        """The id and name of each child, those whose branch is mentioned most first."""
        return [(row[0], row[1]) for row in self._run(CHILDREN, key=concept_key(*concept.key), limit=limit)]

    def any_documents(self) -> bool:
        return bool(self._run(ANY_DOCUMENTS)[0][0])

    def any_evidence(self) -> bool:
        return bool(self._run(ANY_EVIDENCE)[0][0])

    def any_links(self, ontology: str) -> bool:
        return bool(self._run(ANY_LINKS, prefix=key_prefix(ontology))[0][0])


def _parameters(question: Question) -> dict[str, Any]:
    return {
        "key": concept_key(*question.concept.key),
        "exact": question.exact,
        "dated": question.since is not None or question.until is not None,
        "since": question.since or 0,
        "until": LAST_YEAR if question.until is None else question.until,
        "include": question.include or (),
        "types": question.types,
        "ontologies": question.ontologies,
        "limit": MAX_ROWS if question.limit is None else question.limit,
        "offset": question.offset,
    }


def _either(types: Sequence[str]) -> str:
    """Types are written into the statement, since one given as a parameter would have every edge of a node read."""
    return "|".join(kind for kind in RELATION_TYPES if kind in types)
