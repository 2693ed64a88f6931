"""The one object through which the rest of reel-db uses Neo4j."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self

from reel_db.cypher import concepts, curation, documents, gds, ontologies, relations, schema, writing
from reel_db.cypher.concepts import OutEdges
from reel_db.cypher.connection import PATIENCE, Connection
from reel_db.cypher.curation import UncertainLink
from reel_db.cypher.documents import DocumentSummary
from reel_db.cypher.ontologies import LinkCount, LoadReport, SynonymReport
from reel_db.cypher.writing import Refusal
from reel_db.model import (
    Catalog,
    Concept,
    ConceptKey,
    Document,
    Mention,
    Ontology,
    OntologyInfo,
    RelatedEdge,
    RelationSet,
)

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Store:
    """reel-db's graph in one Neo4j database. Thread-safe.

    Opening fails at once where the server is down. Later calls wait `patience` seconds for it to come back.
    """

    def __init__(
        self, uri: str, username: str, password: str, database: str | None = None, patience: float = PATIENCE
    ) -> None:
        self._connection = Connection(uri, username, password, database)
        self._has_gds: bool | None = None
        try:
            schema.prepare(self._connection)
        except BaseException:
            self.close()
            raise
        self._connection.patience = patience

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def catalog(self) -> Catalog:
        return concepts.catalog(self._connection)

    def load(
        self,
        ontology: Ontology,
        info: OntologyInfo,
        replace: bool = False,
        before_ready: Callable[[], object] = lambda: None,
    ) -> LoadReport:
        """Store an ontology, or a new release of one. `info` is `identity.describe(ontology)`.

        `before_ready` runs once the concepts are written, and before any linker may use them.
        """
        return ontologies.load(self._connection, ontology, info, replace, before_ready)

    def read_ontology(self, name: str) -> Ontology:
        """The current release as it was loaded, with any added synonyms. Its digest is the catalog's."""
        return concepts.read_ontology(self._connection, name)

    def add_synonyms(self, name: str, extra: list[Concept]) -> SynonymReport:
        """Add the names and synonyms of `extra` to the concepts with those ids, for this release and later ones."""
        return ontologies.add_synonyms(self._connection, name, extra)

    def concepts(self, ontology: str, ids: list[str]) -> list[Concept]:
        """Those of the ids that are stored, obsolete ones included, in order."""
        return concepts.concepts(self._connection, ontology, ids)

    def out_edges(self, ontology: str, ids: list[str]) -> OutEdges:
        """The ontology's edges and the extracted relations that start at these concepts, in one round trip."""
        return concepts.out_edges(self._connection, ontology, ids)

    def link_count(self, name: str) -> LinkCount:
        return ontologies.link_count(self._connection, name)

    def drop(self, name: str) -> None:
        """Delete an ontology and every link into it. Documents, mentions and raw relation pairs stay."""
        ontologies.drop(self._connection, name)

    def save_relations(self, pairs: RelationSet) -> None:
        """Keep raw pairs, in place of those from the same source. The ontologies they are for accumulate."""
        relations.save_relations(self._connection, pairs)

    def relation_sets(self) -> list[RelationSet]:
        return relations.relation_sets(self._connection)

    def set_related(self, edges: Iterable[RelatedEdge]) -> None:
        """Make reel-db's RELATED_TO edges equal to these, leaving out any whose ends are not stored."""
        relations.set_related(self._connection, edges)

    def related_evidence(self, keys: list[ConceptKey]) -> list[RelatedEdge]:
        """The RELATED_TO edges with both ends among these concepts."""
        return relations.related_evidence(self._connection, keys)

    def has_gds(self) -> bool:
        if self._has_gds is None:
            self._has_gds = gds.has_gds(self._connection)
        return self._has_gds

    def page_rank(
        self, edges: "NDArray[np.integer]", sources: "NDArray[np.integer]"
    ) -> tuple["NDArray[np.int64]", "NDArray[np.float64]"]:
        """Every node of the (n, 2) undirected edges or of `sources`, sorted, and its PPR summed over the sources."""
        return gds.page_rank(self._connection, edges, sources)

    def write(
        self, documents: list[Document], ontologies: list[str], method: str, replace: bool = False
    ) -> list[Refusal]:
        """Store a run's documents and links, bar those refused. Stored decisions are put onto the mentions passed."""
        return writing.write(self._connection, documents, ontologies, method, replace)

    def documents(self, ids: list[str] | None = None, curated_only: bool = False) -> Iterator[Document]:
        """These documents, which must be stored, or else all by id; optionally only those with a decision."""
        return documents.documents(self._connection, ids, curated_only)

    def document_summaries(self, after: str = "", limit: int = 50, offset: int = 0) -> list[DocumentSummary]:
        """A page of documents by id. `after`, the last id of the page before, costs less than an offset."""
        return documents.summaries(self._connection, after, offset, limit)

    def examples(self) -> tuple[str, ConceptKey] | None:
        """A stored document's id and a concept that it links to."""
        return documents.examples(self._connection)

    def curate(self, document_id: str, mention: Mention, concepts: list[ConceptKey], occurrence: int = 0) -> Mention:
        """Decide a mention's concepts; none rejects it. `occurrence` picks among equal mentions with no offsets."""
        return curation.decide(self._connection, document_id, mention, occurrence, concepts)

    def withdraw(self, document_id: str, mention: Mention, occurrence: int = 0) -> Mention:
        """Take a decision back, and restore the automatic links that it displaced."""
        return curation.decide(self._connection, document_id, mention, occurrence, None)

    def uncertain_links(self, limit: int = 50) -> list[UncertainLink]:
        """The automatic links with the lowest scores, lowest first."""
        return curation.uncertain_links(self._connection, limit)
