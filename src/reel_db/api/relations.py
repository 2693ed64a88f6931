"""Loading, extracting and removing relations between concepts."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reel_db import loaders
from reel_db.api.corpus import Corpus, corpus_documents
from reel_db.api.linking import LinkMethods
from reel_db.data import ConceptKey, RelatedEdge, Relation, RelationSet
from reel_db.files import check_writable
from reel_db.index import related
from reel_db.learning.model import Model
from reel_db.learning.model_file import write_model
from reel_db.options import FilePath, LinkKeywords, LinkOptions, several, takes_link_options

if TYPE_CHECKING:
    from reel_db.relations import Extraction


class RelationMethods(LinkMethods):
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
        from reel_db.cypher.relations import save_relations

        save_relations(self._stored.connection, pairs)
        return related.report(pairs, indexes, self._stored.relate())

    @takes_link_options
    def extract_relations(
        self, corpus: Corpus, gold: bool = False, annotate: bool = False, **options: Unpack[LinkKeywords]
    ) -> "Extraction":
        """Link the corpus, find the pairs that it relates, and store those in place of what it gave before."""
        from reel_db.relations import extract

        chosen = LinkOptions(**options)
        link = None if gold else self.annotate_all if annotate else self.link_all
        found = extract(corpus_documents(corpus, raw_text=annotate), self.indexes(chosen.ontology), chosen, link)
        if self._writes(chosen):
            found.stored = self.add_relations(found.relations, found.source, chosen.ontology)
        return found

    def train_relations(self, corpus: Corpus, out: FilePath, ontology: str | Sequence[str] = ()) -> Model:
        """Write a model for `extract_relations`, learnt from gold ids and annotated relations."""
        from reel_db.relations import train

        check_writable(Path(out))
        model = train(corpus_documents(corpus), self.indexes(ontology))
        write_model(model, Path(out))
        return model

    def relation_sets(self) -> list[RelationSet]:
        return self._backend.relation_sets()

    def evidence(self, concepts: Iterable[tuple[str, str]]) -> list[RelatedEdge]:
        """The extracted relations among these (ontology, id) pairs, each with its source and sentence."""
        return self._backend.evidence([ConceptKey(*key) for key in concepts])
