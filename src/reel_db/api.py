"""The one entry object. The command line and the web service are thin layers over it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reel_db import loaders, methods, related
from reel_db.backends import Backend, Files, select
from reel_db.documents import from_json, read_documents
from reel_db.errors import ConflictError, InputError
from reel_db.files import check_writable
from reel_db.identity import curie
from reel_db.linker.index import Index, Indexes
from reel_db.linker.method import Model
from reel_db.model import Concept, ConceptKey, Document, Mention, OntologyInfo, RelatedEdge, Relation, RelationSet
from reel_db.options import FilePath, LinkOptions, several
from reel_db.running import stream
from reel_db.running.job import Job, Recipe, Settings
from reel_db.running.stream import OnError
from reel_db.training.contes_options import ContesOptions
from reel_db.training.model_file import model_version, read_model, write_model

if TYPE_CHECKING:
    from pandas import DataFrame

    from reel_db.backends.stored import StoredBackend
    from reel_db.cypher import DocumentSummary, LinkCount, LoadReport, SynonymReport, UncertainLink
    from reel_db.evaluation import Evaluation
    from reel_db.extraction import Extraction
    from reel_db.linker.explain import Explanation
    from reel_db.search import Hit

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
        return self.indexes(ontology)[0]

    def indexes(self, ontology: str | Sequence[str] = ()) -> list[Index]:
        """The name index of each ontology named, or of all."""
        return [self._backend.index(info) for info in select(self._backend.catalog(), several(ontology))]

    def search(self, query: str, ontology: str | Sequence[str] = (), limit: int = 10) -> list["Hit"]:
        """Concepts by id, by name, by the beginnings of words in any order, or despite a typo; best first."""
        from reel_db.search import search

        return search(self.indexes(ontology), query, limit)

    def concepts(self, ontology: str, ids: str | Sequence[str]) -> list[Concept]:
        """Those of the ids that the ontology has, with their synonyms, definitions and parents."""
        given = several(ids)
        as_typed = self.index(ontology).numbers(given) >= 0
        return self._backend.concepts(
            ontology, [i if known else curie(i) for i, known in zip(given, as_typed, strict=True)]
        )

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
        indexes = self.indexes(ontology)
        pairs = RelationSet(source, several(ontology), tuple(relations))
        self._stored.store.save_relations(pairs)
        return related.report(pairs, indexes, self._stored.relate())

    def extract_relations(
        self, corpus: Corpus, gold: bool = False, annotate: bool = False, **options: Any
    ) -> "Extraction":
        """Link the corpus, find the pairs that it relates, and store those in place of what it gave before."""
        from reel_db.extraction import extract

        chosen = LinkOptions(**options)
        link = None if gold else self.annotate_all if annotate else self.link_all
        found = extract(_documents(corpus, raw_text=annotate), self.indexes(chosen.ontology), chosen, link)
        if self._writes(chosen):
            found.stored = self.add_relations(found.relations, found.source, chosen.ontology)
        return found

    def train_relations(self, corpus: Corpus, out: FilePath, ontology: str | Sequence[str] = ()) -> Model:
        """Write a model for `extract_relations`, learnt from gold ids and annotated relations."""
        from reel_db.extraction import train

        check_writable(Path(out))
        model = train(_documents(corpus), self.indexes(ontology))
        write_model(model, Path(out))
        return model

    def relation_sets(self) -> list[RelationSet]:
        return self._backend.relation_sets()

    def evidence(self, concepts: Iterable[tuple[str, str]]) -> list[RelatedEdge]:
        """The extracted relations among these (ontology, id) pairs, each with its source and sentence."""
        return self._backend.evidence([ConceptKey(*key) for key in concepts])

    # Linking

    def link(self, document: Document | dict[str, Any] | Sequence[str], **options: Any) -> Document:
        """Link one document: a `Document`, its JSON, or just a list of mentions."""
        [linked] = self.link_all([_one(document)], **options)
        return linked

    def link_all(self, corpus: Corpus, on_error: OnError | None = None, **options: Any) -> Iterator[Document]:
        """Link files or documents as they stream by, in order. With `on_error`, a bad document stops nothing."""
        return self._run(corpus, on_error, LinkOptions(**options), annotate=False)

    def link_table(
        self,
        frame: "DataFrame",
        column: str,
        document_column: str | None = None,
        type_column: str | None = None,
        **options: Any,
    ) -> "DataFrame":
        """A copy of the frame with each row's link. Rows that share a document help to disambiguate each other."""
        from reel_db.frames import link_table

        return link_table(partial(self.link_all, **options), frame, column, document_column, type_column)

    def annotate(self, document: Document | dict[str, Any] | str, **options: Any) -> Document:
        """Find the mentions in one document, or just its text, and link them."""
        [found] = self.annotate_all([_one({"text": document} if isinstance(document, str) else document)], **options)
        return found

    def annotate_all(self, corpus: Corpus, on_error: OnError | None = None, **options: Any) -> Iterator[Document]:
        """Like `link_all`, but each document's mentions are those found in its text."""
        return self._run(corpus, on_error, LinkOptions(**options), annotate=True)

    def explain(self, document: Document | dict[str, Any] | Sequence[str], **options: Any) -> list["Explanation"]:
        """Each distinct mention's candidates, the names that matched, and their neighbours. Nothing is stored."""
        from reel_db.linker.explain import explain

        chosen = LinkOptions(**options)
        job = self.job(chosen)
        with job.lock:
            return explain(job.linker, _one(document), chosen.min_score)

    def _run(self, corpus: Corpus, on_error: OnError | None, o: LinkOptions, annotate: bool) -> Iterator[Document]:
        settings = Settings(o.min_score, o.candidates, self._writes(o), o.replace, o.jobs, o.cluster, annotate)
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
        contes: ContesOptions | None = None,
    ) -> Model:
        """Write a model learnt from gold ids and from the stored decisions, which by default stand in for no corpus."""
        from reel_db.training import fitting

        name = methods.method_name(LinkOptions(method=method).method, ())
        check_writable(Path(out))
        documents = list(_documents(corpus))
        if curated or (curated is None and not documents and name != "contes"):
            documents += self.documents(curated_only=True)
        index = fitting.choose_ontology(documents, self.indexes(ontology or ()))
        model = fitting.fit(name, documents, index, self._backend.graph(Indexes([index])), contes or ContesOptions())
        write_model(model, Path(out))
        return model

    def evaluate(
        self, corpus: Corpus, method: str | Sequence[str] | None = None, annotate: bool = False, **options: Any
    ) -> "Evaluation":
        """Score one method or several against the corpus's gold ids. Nothing is stored, and no document is changed."""
        from reel_db.evaluation import evaluate

        documents, names, run = (
            list(_documents(corpus)),
            several(method or ()),
            self.annotate_all if annotate else self.link_all,
        )
        return evaluate(documents, names, LinkOptions(**options), annotate, run, self.job, self.relation_sets())

    # Stored documents

    def documents(self, ids: str | Sequence[str] = (), curated_only: bool = False) -> Iterator[Document]:
        """Stored documents with their links: those named, or all."""
        return self._stored.store.documents(list(several(ids)) or None, curated_only)

    def document(self, document_id: str) -> Document:
        return next(self.documents([document_id]))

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

    def _writes(self, options: LinkOptions) -> bool:
        return options.write and not isinstance(self._backend.location, Files)

    @property
    def _stored(self) -> "StoredBackend":
        return self._backend.stored()


def _one(document: Document | dict[str, Any] | Sequence[str]) -> Document:
    if isinstance(document, Document):
        return document
    if not isinstance(document, dict):
        document = {"mentions": [document] if isinstance(document, str) else list(document)}
    found = from_json(document)
    if len(found) != 1:
        raise InputError(f"This takes one document and was given {len(found)}: use `link_all` or `annotate_all`.")
    return found[0]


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
