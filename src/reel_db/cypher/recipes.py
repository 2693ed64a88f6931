"""Ready queries for Neo4j Browser. They are shown to people, so values are quoted in rather than passed."""

import json

from reel_db.cypher.schema import concept_key
from reel_db.data import RELATION_TYPES, ConceptKey


def quote(text: str) -> str:
    """A Cypher string literal, in printable ASCII.

    Cypher resolves \\uXXXX before it reads a literal, so a backslash of the text itself is written as two of those.
    """
    return '"' + "\\u005C\\u005C".join(json.dumps(part)[1:-1] for part in text.split("\\")) + '"'


def document_links(document_id: str) -> str:
    return (
        f"MATCH path = (:Document {{reel_key: {quote(document_id)}}})-[:HAS_MENTION]->(:Mention)-[:LINKED_TO*0..1]->() "
        "RETURN path"
    )


def _concept(variable: str, concept: ConceptKey) -> str:
    return f"({variable}:Concept {{reel_key: {quote(concept_key(*concept))}}})"


def _branch(concept: ConceptKey) -> str:
    return f"MATCH {_concept('', concept)}<-[:IS_A*0..]-(c:Concept) WITH DISTINCT c"


def _mentions(concept: ConceptKey) -> str:
    path = "(c)<-[:LINKED_TO]-(m:Mention)<-[:HAS_MENTION]-(d:Document)"
    return f"{_branch(concept)} MATCH path = {path} WHERE m.status IS NULL"


def neighbourhood(concept: ConceptKey) -> str:
    """Each neighbour once for each type of edge, however many papers join the two."""
    return (
        f"MATCH {_concept('c', concept)} OPTIONAL MATCH (c)-[edge]-(other:Concept) WHERE NOT edge:REJECTED "
        "WITH c, other, type(edge) AS type, collect(edge)[0] AS edge RETURN c, edge, other"
    )


def documents_under(concept: ConceptKey) -> str:
    """One path for each document that mentions the concept or any of its descendants."""
    return f"{_mentions(concept)} WITH d, collect(path)[0] AS path RETURN path"


def papers_by_year(concept: ConceptKey) -> str:
    return f"{_mentions(concept)} RETURN d.year AS year, count(DISTINCT d) AS papers ORDER BY year"


def related(concept: ConceptKey) -> str:
    return (
        f"{_branch(concept)} MATCH (c)-[e:{'|'.join(RELATION_TYPES)}]-(partner) WHERE e.document IS NOT NULL "
        "WITH partner, e ORDER BY e.score DESC "
        "RETURN partner.id AS id, partner.name AS name, type(e) AS relation, count(DISTINCT e.document) AS papers, "
        "collect(DISTINCT e.document) AS documents, collect(e.sentence)[0] AS sentence ORDER BY papers DESC, name"
    )


def ready_queries(document_id: str, concept: ConceptKey) -> dict[str, str]:
    """By title. None has a LIMIT: where Browser draws only part of a result, it says so itself."""
    return {
        "A document's links": document_links(document_id),
        "A concept's neighbourhood": neighbourhood(concept),
        "The documents that mention a concept or any descendant": documents_under(concept),
        "How many do so in each year": papers_by_year(concept),
        "What papers relate to the concept or any descendant, most papers first": related(concept),
    }
