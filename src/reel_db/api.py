"""The one entry object. The command line and the web service are thin layers over it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reel_db import loaders, methods, related
from reel_db.backends import Backend, select
from reel_db.documents import from_json, read_documents
from reel_db.errors import ConflictError, InputError, NotFoundError
from reel_db.identity import curie
from reel_db.linker.index import Index, Indexes
from reel_db.linker.method import Model
from reel_db.model import Concept, ConceptKey, Document, Mention, OntologyInfo, RelatedEdge, Relation, RelationSet
from reel_db.options import FilePath, LinkOptions, several
from reel_db.running import stream
from reel_db.running.job import Job, Recipe, Settings
from reel_db.running.stream import OnError
from reel_db.training.model_file import model_version, read_model, write_model

if TYPE_CHECKING:
    from reel_db.backends.stored import StoredBackend
    from reel_db.cypher import DocumentSummary, LinkCount, LoadReport, SynonymReport, UncertainLink
    from reel_db.evaluation import Evaluation

# Linkers kept ready, for a service whose callers vary their options.
KEPT_JOBS = 8

Corpus = FilePath | Iterable[FilePath | Document | dict[str, Any]]


class ReelDB:
    """Made by `reel_db.connect`. Methods that link take the fields of `LinkOptions` as keywords."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._job_for = lru_cache(KEPT_JOBS)(lambda recipe: Job(backend, recipe))
        self._model_at = lru_cache(KEPT_JOBS)(lambda version: read_model(Path(version[0])))

    def __enter__(self) -> "ReelDB":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._backend.close()

    # Ontologies

    def load(
        self, source: FilePath, name: str | None = None, types: str | Sequence[str] = (), replace: bool = False
    ) -> tuple[OntologyInfo, "LoadReport"]:
        """Store an ontology file, or a new release of a stored one. `source` may also name a vocabulary to download."""
        stored, path = self._stored, Path(source)
        if not path.is_file() and str(source).lower() in loaders.SOURCES:
            path = loaders.download(str(source).lower())
        ontology = loaders.read_ontology(path)
        if not any(concept.name for concept in ontology.concepts):
            raise InputError(f"{path} names no concept: to add its synonyms to a loaded ontology, give --extend NAME.")
        if name is not None and not name.strip():
            raise InputError("An ontology's name cannot be empty: give --name a word, or leave it out.")
        ontology.name, ontology.types = name or ontology.name, several(types) or ontology.types
        return stored.load(ontology, replace)

    def add_synonyms(self, path: FilePath, ontology: str) -> "SynonymReport":
        """Add a table's synonyms to a loaded ontology. They outlast its releases."""
        return self._stored.add_synonyms(ontology, loaders.read_ontology(Path(path)).concepts)

    def ontologies(self) -> list[OntologyInfo]:
        return self._backend.catalog().ontologies

    def index(self, ontology: str) -> Index:
        return self._indexes([ontology])[0]

    def concepts(self, ontology: str, ids: str | Sequence[str]) -> list[Concept]:
        """Those of the ids that the ontology has, with their synonyms, definitions and parents."""
        [info] = select(self._backend.catalog(), [ontology])
        return self._backend.concepts(info.name, [curie(identifier) for identifier in several(ids)])

    def link_count(self, ontology: str) -> "LinkCount":
        """How many automatic and how many curated links `drop` would delete."""
        return self._stored.store.link_count(ontology)

    def drop(self, ontology: str, delete_links: bool = False) -> None:
        """Delete an ontology. One that has links into it is refused without `delete_links`."""
        if not delete_links and (links := sum(self.link_count(ontology))):
            raise ConflictError(f"Dropping {ontology} deletes {links:,} links: pass delete_links=True to go ahead.")
        self._stored.drop(ontology)

    # Relations

    def load_relations(
        self, path: FilePath, ontology: str | Sequence[str] = (), entities: FilePath | None = None
    ) -> related.RelationReport:
        """Store a file's pairs as RELATED_TO edges, in place of what that file gave before."""
        relations = loaders.read_relations(Path(path), Path(entities) if entities else None)
        return self.add_relations(relations, str(Path(path).resolve()), ontology)

    def add_relations(
        self, relations: Iterable[Relation], source: str, ontology: str | Sequence[str] = ()
    ) -> related.RelationReport:
        """Store pairs under the name of their source, in place of what that source gave before."""
        indexes = self._indexes(several(ontology))
        pairs = RelationSet(source, several(ontology), tuple(relations))
        self._stored.store.save_relations(pairs)
        return related.report(pairs, indexes, self._stored.relate())

    def relation_sets(self) -> list[RelationSet]:
        return self._backend.relation_sets()

    def evidence(self, concepts: Iterable[tuple[str, str]]) -> list[RelatedEdge]:
        """The extracted relations among these (ontology, id) pairs, each with its source and sentence."""
        return self._backend.evidence([ConceptKey(*key) for key in concepts])

    # Linking

    def link(self, document: Document | dict[str, Any] | Sequence[str], **options: Any) -> Document:
        """Link one document: a `Document`, its JSON, or just a list of mentions."""
        documents = [document] if isinstance(document, Document) else from_json(_listed(document))
        if len(documents) != 1:
            raise InputError(f"`link` takes one document and was given {len(documents)}: use `link_all`.")
        [linked] = self.link_all(documents, **options)
        return linked

    def link_all(self, corpus: Corpus, on_error: OnError | None = None, **options: Any) -> Iterator[Document]:
        """Link files or documents as they stream by, in order. With `on_error`, a bad document stops nothing."""
        return self._run(corpus, on_error, LinkOptions(**options), annotate=False)

    def _run(self, corpus: Corpus, on_error: OnError | None, o: LinkOptions, annotate: bool) -> Iterator[Document]:
        settings = Settings(o.min_score, o.candidates, o.write, o.replace, o.jobs, o.cluster, annotate)
        return stream.run(self.job(o), settings, _documents(corpus, on_error, annotate), on_error)

    def job(self, options: LinkOptions) -> Job:
        """The linker for these options, as the graph stands now."""
        catalog = self._backend.catalog()
        versions = tuple(model_version(Path(path)) for path in several(options.model))
        models = tuple(map(self._model_at, versions))
        recipe = Recipe(
            tuple(select(catalog, several(options.ontology))),
            catalog.revision,
            methods.method_name(options.method, models),
            versions,
            several(options.branch),
            options.ppr,
            models,
        )
        return self._job_for(recipe)

    # Training and evaluation

    def train(
        self,
        corpus: Corpus,
        out: FilePath,
        ontology: str | None = None,
        method: str | None = None,
        curated: bool | None = None,
    ) -> Model:
        """Write a model learnt from gold ids and from the stored decisions, which by default stand in for no corpus."""
        from reel_db.training import fitting

        name = methods.method_name(LinkOptions(method=method).method, ())
        if not Path(out).absolute().parent.is_dir() or Path(out).is_dir():
            raise InputError(f"Cannot write the model {out}: name a file in a folder that exists.")
        documents = list(_documents(corpus))
        if curated or (curated is None and not documents and name != "contes"):
            documents += self.documents(curated_only=True)
        index = fitting.choose_ontology(documents, self._indexes(several(ontology or ())))
        model = fitting.fit(name, documents, index, self._backend.graph(Indexes([index])))
        write_model(model, Path(out))
        return model

    def evaluate(
        self, corpus: Corpus, method: str | Sequence[str] | None = None, annotate: bool = False, **options: Any
    ) -> "Evaluation":
        """Score one method or several against the corpus's gold ids. Nothing is stored, and no document is changed."""
        from reel_db.evaluation import evaluate

        documents, names, run = list(_documents(corpus)), several(method or ()), self.link_all
        return evaluate(documents, names, LinkOptions(**options), annotate, run, self.job, self.relation_sets())

    # Stored documents

    def documents(self, ids: str | Sequence[str] = (), curated_only: bool = False) -> Iterator[Document]:
        """Stored documents with their links: those named, or all."""
        return self._stored.store.documents(list(several(ids)) or None, curated_only)

    def document(self, document_id: str) -> Document:
        for document in self.documents(document_id):
            return document
        raise NotFoundError(f"No document {document_id!r} is stored: check the id, or link the document first.")

    def document_summaries(self, after: str = "", limit: int = 50) -> list["DocumentSummary"]:
        """A page of the stored documents, by id."""
        return self._stored.store.document_summaries(after, limit)

    # Curation

    def uncertain_links(self, limit: int = 50) -> list["UncertainLink"]:
        """The automatic links with the lowest scores, lowest first."""
        return self._stored.store.uncertain_links(limit)

    def curate(
        self, document_id: str, mention: Mention, concepts: Sequence[tuple[str, str]], occurrence: int = 0
    ) -> Mention:
        """Decide a stored mention's concepts, each an (ontology, id), for good. None rejects it.

        `occurrence` picks among equal mentions that have no offsets.
        """
        return self._stored.store.curate(document_id, mention, [ConceptKey(*key) for key in concepts], occurrence)

    def withdraw(self, document_id: str, mention: Mention, occurrence: int = 0) -> Mention:
        """Take a decision back. The mention is unlinked until the next run."""
        return self._stored.store.withdraw(document_id, mention, occurrence)

    def _indexes(self, names: Sequence[str]) -> list[Index]:
        return [self._backend.index(info) for info in select(self._backend.catalog(), names)]

    @property
    def _stored(self) -> "StoredBackend":
        return self._backend.stored()


def _listed(document: dict[str, Any] | Sequence[str]) -> dict[str, Any]:
    if isinstance(document, dict):
        return document
    return {"mentions": [document] if isinstance(document, str) else list(document)}


def _documents(corpus: Corpus, on_error: OnError | None = None, raw_text: bool = False) -> Iterator[Document]:
    """Each item is a path to read, a document, or a document's JSON."""
    items: Iterable[Any] = [corpus] if isinstance(corpus, str | PathLike) else corpus
    for item in items:
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str | PathLike):
            yield from read_documents([Path(item)], on_error=on_error, raw_text=raw_text)
        else:
            yield from from_json(item)
