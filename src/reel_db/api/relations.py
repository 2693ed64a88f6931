"""Loading, extracting and removing the sets of relations that linking uses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reel_db import loaders
from reel_db.api.corpus import Corpus, corpus_documents
from reel_db.api.linking import LinkMethods
from reel_db.data import ConceptKey, RelatedEdge, Relation, RelationSet
from reel_db.errors import InputError, NotFoundError
from reel_db.files import check_writable
from reel_db.index import related
from reel_db.index.related import RelationReport
from reel_db.learning.model import Model
from reel_db.learning.model_file import read_model, write_model
from reel_db.options import FilePath, LinkKeywords, LinkOptions, several, takes_link_options

if TYPE_CHECKING:
    from reel_db.relations.found import Extraction

# The name of the set that `load_evidence` makes.
STORED_PAPERS = "stored papers"


class RelationMethods(LinkMethods):
    def load_relations(
        self, path: FilePath, ontology: str | Sequence[str] = (), entities: FilePath | None = None
    ) -> RelationReport:
        """Store a file's pairs as RELATED_TO edges, in place of what that file gave before.

        Args:
            path: A table of id pairs, REEL's JSON, BO-LSTM's TSV, or annotated documents.
            ontology: The ontologies that the pairs are for. Default: all, those loaded later too.
            entities: For BO-LSTM's TSV, a table from its entity ids to concepts.
        """
        relations = loaders.read_relations(Path(path), Path(entities) if entities else None)
        return self.add_relations(relations, str(Path(path).resolve()), ontology)

    def add_relations(
        self, relations: Iterable[Relation], source: str, ontology: str | Sequence[str] = ()
    ) -> RelationReport:
        """Store pairs as a set, in place of an earlier set of that name.

        Args:
            relations: The pairs of ids. Neither end need be loaded.
            source: The set's name.
            ontology: The ontologies that the pairs are for. Default: all, those loaded later too.
        """
        from reel_db.cypher.relations import save_relations

        indexes = self.indexes(ontology)
        pairs = RelationSet(source, several(ontology), tuple(relations))
        save_relations(self._stored.connection, pairs)
        return related.report(pairs, indexes, self._stored.relate())

    def load_evidence(self, ontology: str | Sequence[str] = ()) -> RelationReport:
        """Copy what `annotate` has found in the stored papers into the set "stored papers", for linking to use.

        Args:
            ontology: The ontologies that the pairs are for. Default: all.
        """
        from reel_db.cypher.evidence import stated_pairs

        if not (relations := stated_pairs(self._stored.connection)):
            raise NotFoundError("No stored paper has a relation: run `reel-db annotate` on some papers first.")
        return self.add_relations(relations, STORED_PAPERS, ontology)

    def remove_relations(self, name: FilePath) -> RelationSet:
        """Delete a set of relations and the edges that it gave, and return it.

        Args:
            name: Its `source`, or the path or the name of the file that it came from.
        """
        from reel_db.cypher.relations import delete_empty_set, save_relations

        removed, connection = _named(self._stored.relation_sets(), str(name)), self._stored.connection
        # The emptied set stays until its edges are gone, so that an interrupted removal can be run again.
        save_relations(connection, replace(removed, relations=()))
        self._stored.relate()
        delete_empty_set(connection, removed.source)
        return removed

    @takes_link_options
    def extract_relations(
        self, corpus: Corpus, gold: bool = False, annotate: bool = False, **options: Unpack[LinkKeywords]
    ) -> "Extraction":
        """Link a corpus, find what each document relates, and store the pairs in place of what it gave before.

        No document is stored. Among the models may be one from `train_relations`.

        Args:
            corpus: A file or folder, or an iterable of paths, `Document`s and dicts.
            gold: Take the mentions' gold ids, and link nothing.
            annotate: Find the mentions in the raw text first.
        """
        from reel_db.relations import classifier, run

        chosen = LinkOptions(**options)
        indexes, models = self.indexes(chosen.ontology), {p: read_model(Path(p)) for p in several(chosen.model)}
        trained = {path: model for path, model in models.items() if model.method == classifier.METHOD}
        if len(trained) > 1:
            raise InputError(f"{' and '.join(trained)} are all relation models: give one of them.")
        if gold:
            documents = run.with_gold_links(corpus_documents(corpus), indexes)
        else:
            linking = replace(chosen, model=[p for p in models if p not in trained], write=False, relations=False)
            documents = self._run(corpus, None, linking, annotate, relation_sets=False)
        found = run.extract(documents, indexes, next(iter(trained.values()), None), several(chosen.ontology))
        if self._writes(chosen):
            found.stored = self.add_relations(found.relations, found.source, chosen.ontology)
        return found

    def train_relations(self, corpus: Corpus, out: FilePath, ontology: str | Sequence[str] = ()) -> Model:
        """Write a model for `extract_relations` and `annotate`, learnt from gold ids and annotated relations.

        Args:
            corpus: A file or folder, or an iterable of paths, `Document`s and dicts.
            out: The model file to write.
            ontology: The ontologies that have the gold ids. Default: all.
        """
        from reel_db.relations.run import train

        check_writable(Path(out))
        model = train(corpus_documents(corpus), self.indexes(ontology))
        write_model(model, Path(out))
        return model

    def relation_sets(self) -> list[RelationSet]:
        """List the stored sets of relations, with their pairs as they were loaded."""
        return self._backend.relation_sets()

    def evidence(self, concepts: Iterable[tuple[str, str]]) -> list[RelatedEdge]:
        """List the RELATED_TO edges among some concepts, each with its set's name and its sentence.

        Args:
            concepts: Each as (ontology, id).
        """
        return self._backend.evidence([ConceptKey(*key) for key in concepts])


def _named(sets: list[RelationSet], name: str) -> RelationSet:
    """The set of that name or else of that file, which was loaded or extracted from."""
    resolved = str(Path(name).resolve()) if name and name.isprintable() else name
    files = [(pairs, pairs.source.removeprefix("extracted from ")) for pairs in sets]
    found = (
        [pairs for pairs in sets if pairs.source == name]
        or [pairs for pairs, file in files if file == resolved or file.startswith(f"{resolved} for ")]
        or [pairs for pairs, file in files if Path(file).name == name]
    )
    if len(found) > 1:
        raise InputError(f"{name!r} can mean {' or '.join(repr(pairs.source) for pairs in found)}: give one in full.")
    if not found:
        known = ", ".join(repr(pairs.source) for pairs in sets)
        raise NotFoundError(
            f"No set of relations is named {name!r}: " + (f"choose from {known}." if sets else "none is stored.")
        )
    return found[0]
