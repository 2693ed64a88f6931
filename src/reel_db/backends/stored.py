"""Neo4j as the record, with a local index of each of its ontologies."""

import logging
import threading
from collections.abc import Sequence
from functools import partial

import numpy as np

from reel_db import cache, methods
from reel_db.cypher import LoadReport, Store, SynonymReport
from reel_db.errors import ConflictError, ReelError, ServerError
from reel_db.identity import describe
from reel_db.linker.arrays import Ints, spread
from reel_db.linker.coherence import Coherence, python_coherence, server_coherence
from reel_db.linker.graph import EdgeKind, Edges, Graph
from reel_db.linker.index import Index, Indexes
from reel_db.model import Catalog, Concept, ConceptKey, Ontology, OntologyInfo, RelatedEdge, RelationSet
from reel_db.related import relate
from reel_db.server import Address

log = logging.getLogger(__name__)


class StoredBackend:
    def __init__(self, location: Address) -> None:
        self.location = location
        self.store = Store(location.uri, location.username, location.password, location.database)
        self._indexes: dict[str, Index] = {}

    def catalog(self) -> Catalog:
        return self.store.catalog()

    def index(self, info: OntologyInfo) -> Index:
        index = self._indexes.get(info.name)
        if index is None or index.info != info:
            index = self._indexes[info.name] = Index(info, cache.shelf(info.digest), partial(self._read, info))
        return index

    def _read(self, info: OntologyInfo) -> Ontology:
        log.info("Building this machine's index of %s from Neo4j.", info.name)
        ontology = self.store.read_ontology(info.name)
        if info not in self.catalog().ontologies:
            raise ConflictError(f"{info.name} was loaded again while it was being read: run this command again.")
        return ontology

    def concepts(self, ontology: str, ids: list[str]) -> list[Concept]:
        return self.store.concepts(ontology, ids)

    def graph(self, indexes: Indexes) -> Graph:
        return StoredGraph(self.store, indexes)

    def coherence(self, engine: str) -> Coherence:
        # `auto` means Python: GDS's three round trips alone take longer than NumPy does, at every size.
        if engine != "gds":
            return python_coherence
        if not self.store.has_gds():
            raise ServerError("This Neo4j has no Graph Data Science plugin: install it, or leave out --ppr gds.")
        return partial(server_coherence, self.store.page_rank)

    def relation_sets(self) -> list[RelationSet]:
        return self.store.relation_sets()

    def evidence(self, concepts: Sequence[ConceptKey]) -> list[RelatedEdge]:
        return self.store.related_evidence(list(concepts))

    def stored(self) -> "StoredBackend":
        return self

    def close(self) -> None:
        self.store.close()

    def load(self, ontology: Ontology, replace: bool) -> tuple[OntologyInfo, LoadReport]:
        """Neo4j writes the concepts while this process indexes them."""
        info = describe(ontology)
        # A daemon, so that a refused or interrupted load does not wait for it.
        indexing = threading.Thread(target=_prepare, args=(info, ontology), daemon=True)
        indexing.start()

        def relate_first() -> None:
            if self.store.relation_sets():
                indexing.join()
                self.relate(_index(info, ontology))

        report = self.store.load(ontology, info, replace, before_ready=relate_first)
        indexing.join()
        self.relate()  # another process may have left this ontology's edges out, while it was not ready
        return info, report

    def add_synonyms(self, name: str, concepts: list[Concept]) -> SynonymReport:
        report = self.store.add_synonyms(name, concepts)
        ontology = self.store.read_ontology(name)
        _prepare(describe(ontology), ontology)
        return report

    def drop(self, name: str) -> None:
        self.store.drop(name)
        self.relate()

    def relate(self, *loading: Index) -> list[RelatedEdge]:
        """Bring the RELATED_TO edges in line with the stored pairs and ontologies, which others may be changing."""
        edges: list[RelatedEdge] = []
        used = None
        while (sets := self.store.relation_sets()) and (now := (sets, self.catalog().ontologies)) != used:
            edges = relate(sets, [*map(self.index, now[1]), *loading])
            self.store.set_related(edges)
            used = now
        return edges


def _index(info: OntologyInfo, ontology: Ontology) -> Index:
    return Index(info, cache.shelf(info.digest), lambda: ontology)


def _prepare(info: OntologyInfo, ontology: Ontology) -> None:
    try:
        methods.prepare(_index(info, ontology))
    except ReelError as error:
        log.warning("%s is not indexed yet, so `link` will try again. %s", info.name, error)


class StoredGraph:
    """Subgraphs by Cypher. It serves one revision of the graph, so it asks for each concept's edges only once."""

    def __init__(self, store: Store, indexes: Indexes) -> None:
        self._store = store
        self._indexes = indexes
        self._first = np.zeros(len(indexes), np.int32)  # where a concept's edges begin in `_ends` and `_kinds`
        self._count = np.full(len(indexes), -1, np.int32)
        self._ends, self._kinds = np.empty(0, np.int32), np.empty(0, np.int8)

    def out_edges(self, concepts: Ints) -> Edges:
        unknown = concepts[self._count[concepts] < 0]
        for index, rows, own in self._indexes.split(unknown):
            self._fetch(index, own, unknown[rows])
        owners, positions = spread(self._first[concepts], self._count[concepts])
        return Edges(owners, self._ends[positions], self._kinds[positions])

    def _fetch(self, index: Index, own: Ints, concepts: Ints) -> None:
        found = self._store.out_edges(index.info.name, index.ids.take(own))
        starts, ends = np.array(found.positions, int), self._indexes.numbers(found.ontologies, found.ids)
        order = np.argsort(starts, kind="stable")
        order = order[ends[order] >= 0]  # the others end in an ontology that is not in use
        counts = np.bincount(starts[order], minlength=len(concepts))
        kinds = np.where(np.array(found.extracted, bool), EdgeKind.EXTRACTED, EdgeKind.ONTOLOGY)
        self._first[concepts], self._count[concepts] = len(self._ends) + np.cumsum(counts) - counts, counts
        self._ends = np.concatenate([self._ends, ends[order]], dtype=np.int32)
        self._kinds = np.concatenate([self._kinds, kinds[order]], dtype=np.int8)
