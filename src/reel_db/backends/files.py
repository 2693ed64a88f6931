"""Ontologies and relations straight from files: no server, and nothing stored but the index cache."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache as once
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import msgspec
import numpy as np
import xxhash

from reel_db import __version__, loaders
from reel_db.backends import Files
from reel_db.data import Catalog, Concept, ConceptKey, Ontology, OntologyInfo, RelatedEdge, RelationSet
from reel_db.errors import InputError
from reel_db.files import read_bytes
from reel_db.identity import describe, digest
from reel_db.index import cache
from reel_db.index.concepts import Index, Indexes
from reel_db.index.related import relate
from reel_db.linker.coherence import Coherence, python_coherence
from reel_db.linker.graph import Graph, LocalGraph


class FileBackend:
    def __init__(self, location: Files) -> None:
        self.location = location
        self._indexes: dict[str, Index] = {}
        self._paths: dict[str, Path] = {}
        self._concepts: dict[str, dict[str, Concept]] = {}
        for path in location.ontologies:
            index = _open(path)
            if (name := index.info.name) in self._indexes:
                raise InputError(f"Two of the ontology files are both {name}: give one of them.")
            self._indexes[name], self._paths[name] = index, path

    @cached_property
    def _related(self) -> list[RelatedEdge]:
        return relate(self.relation_sets(), list(self._indexes.values()))

    @cached_property
    def _revision(self) -> str:
        return digest(self._related)

    def catalog(self) -> Catalog:
        return Catalog([self._indexes[name].info for name in sorted(self._indexes)], self._revision)

    def index(self, info: OntologyInfo) -> Index:
        return self._indexes[info.name]

    def concepts(self, ontology: str, ids: list[str]) -> list[Concept]:
        if ontology not in self._concepts:
            self._concepts[ontology] = {c.id: c for c in loaders.read_ontology(self._paths[ontology]).concepts}
        return [self._concepts[ontology][identifier] for identifier in ids if identifier in self._concepts[ontology]]

    def graph(self, indexes: Indexes) -> Graph:
        return LocalGraph(indexes, self._related)

    def coherence(self, engine: str) -> Coherence:
        if engine == "gds":
            raise InputError("GDS runs in Neo4j, which --ontology-file does not use: leave out --ppr gds.")
        return python_coherence

    def relation_sets(self) -> list[RelationSet]:
        return [RelationSet(str(path), (), tuple(loaders.read_relations(path))) for path in self.location.relations]

    def evidence(self, concepts: Sequence[ConceptKey]) -> list[RelatedEdge]:
        among = set(concepts)
        return [edge for edge in self._related if edge.start in among and edge.end in among]

    def stored(self) -> NoReturn:
        raise InputError("This needs Neo4j, and --ontology-file stores nothing: leave that option out.")

    def close(self) -> None:
        pass


def _open(path: Path) -> Index:
    """The file's index. A file whose bytes and name were seen before is not parsed again."""
    read: Callable[[], Ontology] = once(lambda: loaders.read_ontology(path))
    if not path.is_file():
        with read_bytes(path):  # names the cause where the path cannot be opened at all
            raise InputError(f"{path} is a pipe or device, which cannot be read twice: give an ontology's file.")
    with path.open("rb") as file:
        content = hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
    remembered = cache.for_key("files")(
        digest([content, path.name, __version__]),
        lambda: {"info": np.frombuffer(msgspec.json.encode(describe(read())), np.uint8)},
    )
    info = msgspec.json.decode(remembered["info"].tobytes(), type=OntologyInfo)
    return Index(info, cache.for_key(info.digest), read)
