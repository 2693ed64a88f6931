"""The graph in Neo4j: every Cypher statement, the schema, and the only use of the driver."""

from reel_db.cypher.concepts import OutEdges
from reel_db.cypher.curation import UncertainLink
from reel_db.cypher.documents import DocumentSummary
from reel_db.cypher.ontologies import LinkCount, LoadReport, SynonymReport
from reel_db.cypher.store import Store
from reel_db.cypher.writing import Refusal

__all__ = [
    "DocumentSummary",
    "LinkCount",
    "LoadReport",
    "OutEdges",
    "Refusal",
    "Store",
    "SynonymReport",
    "UncertainLink",
]
