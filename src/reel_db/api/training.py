"""Fitting models, and scoring them against gold ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reel_db.api.corpus import Corpus, corpus_documents
from reel_db.api.curation import CurationMethods
from reel_db.api.linking import LinkMethods
from reel_db.files import check_writable
from reel_db.index.concepts import Indexes
from reel_db.learning.model import Model
from reel_db.learning.model_file import write_model
from reel_db.linker import selection
from reel_db.linker.contes.options import ContesOptions
from reel_db.options import FilePath, KeywordsButMethod, LinkOptions, several, takes_link_options

if TYPE_CHECKING:
    from reel_db.evaluation import Evaluation


class TrainingMethods(LinkMethods, CurationMethods):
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
        from reel_db.running import training as fitting

        name = selection.method_name(LinkOptions(method=method).method, ())
        check_writable(Path(out))
        documents = list(corpus_documents(corpus))
        if curated or (curated is None and not documents and name != "contes"):
            documents += self.documents(curated_only=True)
        index = fitting.choose_ontology(documents, self.indexes(ontology or ()))
        model = fitting.fit(name, documents, index, self._backend.graph(Indexes([index])), contes or ContesOptions())
        write_model(model, Path(out))
        return model

    @takes_link_options
    def evaluate(
        self,
        corpus: Corpus,
        method: str | Sequence[str] | None = None,
        annotate: bool = False,
        **options: Unpack[KeywordsButMethod],
    ) -> "Evaluation":
        """Score one method or several against the corpus's gold ids. Nothing is stored, and no document is changed."""
        from reel_db.evaluation import evaluate

        documents, names, run = (
            list(corpus_documents(corpus)),
            several(method or ()),
            self.annotate_all if annotate else self.link_all,
        )
        return evaluate(
            documents, names, LinkOptions(**options), annotate, run, self.job, self._backend.relation_sets()
        )
