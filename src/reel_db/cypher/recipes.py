"""Ready queries for Neo4j Browser. They are shown to people, so values are quoted in rather than passed."""

import json

from reel_db.cypher.schema import concept_key
from reel_db.data import ConceptKey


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


def neighbourhood(concept: ConceptKey) -> str:
    return (
        f"MATCH (c:Concept {{reel_key: {quote(concept_key(*concept))}}}) "
        "OPTIONAL MATCH path = (c)--(:Concept) RETURN c, path LIMIT 100"
    )


def documents_under(concept: ConceptKey) -> str:
    """The documents that mention the concept or any of its descendants."""
    return (
        f"MATCH (:Concept {{reel_key: {quote(concept_key(*concept))}}})<-[:IS_A*0..]-(c:Concept) WITH DISTINCT c "
        "MATCH path = (c)<-[:LINKED_TO]-(:Mention)<-[:HAS_MENTION]-(:Document) RETURN path LIMIT 100"
    )


def ready_queries(document_id: str, concept: ConceptKey) -> dict[str, str]:
    """The three queries, by title."""
    return {
        "A document's links": document_links(document_id),
        "A concept's neighbourhood": neighbourhood(concept),
        "The documents that mention a concept or any descendant": documents_under(concept),
    }
