"""Neo4j as the record, with a local index of each of its ontologies."""

import logging
import threading
from collections.abc import Sequence
from functools import partial

import numpy as np

from reel_db.arrays import Ints, spread
from reel_db.cypher import concepts as stored_concepts
from reel_db.cypher import gds, ontologies, relations
from reel_db.cypher.connection import Connection
from reel_db.cypher.ontologies import LoadReport, SynonymReport
from reel_db.cypher.schema import open_graph
from reel_db.data import Catalog, Concept, ConceptKey, Ontology, OntologyInfo, RelatedEdge, RelationSet
from reel_db.errors import ConflictError, ReelError, ServerError
from reel_db.identity import describe
from reel_db.index import cache
from reel_db.index.concepts import Index, Indexes
from reel_db.index.related import relate
from reel_db.linker import selection
from reel_db.linker.coherence import Coherence, python_coherence, server_coherence
from reel_db.linker.graph import EdgeKind, Edges, Graph, JointGraph, LocalGraph
from reel_db.server import Address, moved_to

log = logging.getLogger(__name__)


class StoredBackend:
    def __init__(self, location: Address) -> None:
        self.location = location
        self.connection = open_graph(
            location.uri, location.username, location.password, location.database, relocate=partial(moved_to, location)
        )
        self._indexes: dict[str, Index] = {}

    def catalog(self) -> Catalog:
        return stored_concepts.read_catalog(self.connection)

    def index(self, info: OntologyInfo) -> Index:
        index = self._indexes.get(info.name)
        if index is None or index.info != info:
            index = self._indexes[info.name] = Index(info, cache.for_key(info.digest), partial(self._read, info))
        return index

    def _read(self, info: OntologyInfo) -> Ontology:
        log.info("Building this machine's index of %s from Neo4j.", info.name)
        ontology = stored_concepts.read_ontology(self.connection, info.name)
        if info not in self.catalog().ontologies:
            raise ConflictError(f"{info.name} was loaded again while it was being read: run this command again.")
        return ontology

    def concepts(self, ontology: str, ids: list[str]) -> list[Concept]:
        return stored_concepts.read_concepts(self.connection, ontology, ids)

    def graph(self, indexes: Indexes) -> Graph:
        """The ontologies' own edges are in their indexes, so only those of relation sets take a round trip."""
        if not stored_concepts.has_related(self.connection):
            return LocalGraph(indexes)
        return JointGraph([(StoredGraph(self.connection, indexes), 0), (LocalGraph(indexes), 0)])

    def coherence(self, engine: str) -> Coherence:
        # `auto` means Python: GDS's three round trips alone take longer than NumPy does, at every size.
        if engine != "gds":
            return python_coherence
        if not gds.has_gds(self.connection):
            raise ServerError("This Neo4j has no Graph Data Science plugin: install it, or leave out --ppr gds.")
        return partial(server_coherence, partial(gds.page_rank, self.connection))

    def relation_sets(self) -> list[RelationSet]:
        return relations.relation_sets(self.connection)

    def evidence(self, concepts: Sequence[ConceptKey]) -> list[RelatedEdge]:
        return relations.related_evidence(self.connection, list(concepts))

    def stored(self) -> "StoredBackend":
        return self

    def close(self) -> None:
        self.connection.close()

    def load(self, ontology: Ontology, replace: bool) -> tuple[OntologyInfo, LoadReport]:
        """Neo4j writes the concepts while this process indexes them."""
        info = describe(ontology)
        # A daemon, so that a refused or interrupted load does not wait for it.
        indexing = threading.Thread(target=_prepare, args=(info, ontology), daemon=True)
        indexing.start()

        def relate_first() -> None:
            if relations.relation_sets(self.connection):
                indexing.join()
                self.relate(_index(info, ontology))

        report = ontologies.load_ontology(self.connection, ontology, info, replace, before_ready=relate_first)
        indexing.join()
        self.relate()  # another process may have left this ontology's edges out, while it was not ready
        return info, report

    def add_synonyms(self, name: str, concepts: list[Concept]) -> SynonymReport:
        report = ontologies.add_synonyms(self.connection, name, concepts)
        ontology = stored_concepts.read_ontology(self.connection, name)
        _prepare(describe(ontology), ontology)
        return report

    def drop(self, name: str) -> None:
        ontologies.drop_ontology(self.connection, name)
        self.relate()

    def relate(self, *loading: Index) -> list[RelatedEdge]:
        """Bring the RELATED_TO edges in line with the stored pairs and ontologies, which others may be changing."""
        edges: list[RelatedEdge] = []
        used = None
        while (sets := relations.relation_sets(self.connection)) and (now := (sets, self.catalog().ontologies)) != used:
            edges = relate(sets, [*map(self.index, now[1]), *loading])
            relations.set_related(self.connection, edges)
            used = now
        return edges


def _index(info: OntologyInfo, ontology: Ontology) -> Index:
    return Index(info, cache.for_key(info.digest), lambda: ontology)


def _prepare(info: OntologyInfo, ontology: Ontology) -> None:
    """Build now what the first `link` or `annotate` would wait for."""
    from reel_db import finder

    try:
        index = _index(info, ontology)
        selection.prepare(index)
        finder.prepare(index)
    except ReelError as error:
        log.warning("%s is not indexed yet, so `link` will try again. %s", info.name, error)


class StoredGraph:
    """RELATED_TO edges by Cypher. It serves one revision of the graph, so it asks for each concept's only once."""

    def __init__(self, connection: Connection, indexes: Indexes) -> None:
        self._connection = connection
        self._indexes = indexes
        self._first = np.zeros(len(indexes), np.int32)  # where a concept's edges begin in `_ends`
        self._count = np.full(len(indexes), -1, np.int32)
        self._ends = np.empty(0, np.int32)

    def out_edges(self, concepts: Ints) -> Edges:
        unknown = concepts[self._count[concepts] < 0]
        for index, rows, local in self._indexes.split(unknown):
            self._fetch(index, local, unknown[rows])
        owners, positions = spread(self._first[concepts], self._count[concepts])
        return Edges.of(owners, self._ends[positions], EdgeKind.EXTRACTED)

    def _fetch(self, index: Index, local: Ints, concepts: Ints) -> None:
        found = stored_concepts.out_edges(self._connection, index.info.name, index.ids.take(local))
        starts, ends = np.array(found.positions, int), self._indexes.numbers(found.ontologies, found.ids)
        order = np.argsort(starts, kind="stable")
        order = order[ends[order] >= 0]  # the others end in an ontology that is not in use
        counts = np.bincount(starts[order], minlength=len(concepts))
        self._first[concepts], self._count[concepts] = len(self._ends) + np.cumsum(counts) - counts, counts
        self._ends = np.concatenate([self._ends, ends[order]], dtype=np.int32)
