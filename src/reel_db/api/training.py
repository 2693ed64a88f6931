"""Fitting models, and scoring them against gold ids."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reel_db.api.corpus import Corpus, corpus_documents
from reel_db.api.curation import CurationMethods
from reel_db.api.sheets import SheetMethods
from reel_db.data import Document
from reel_db.files import check_writable
from reel_db.index.concepts import Indexes
from reel_db.learning.model import Model
from reel_db.learning.model_file import write_model
from reel_db.linker import selection
from reel_db.linker.contes.options import ContesOptions
from reel_db.options import FilePath, KeywordsButMethod, LinkKeywords, LinkOptions, several, takes_link_options

if TYPE_CHECKING:
    from reel_db.evaluation import Evaluation


class TrainingMethods(SheetMethods, CurationMethods):
    def train(
        self,
        corpus: Corpus,
        out: FilePath,
        ontology: str | None = None,
        method: str | None = None,
        curated: bool | None = None,
        contes: ContesOptions | None = None,
    ) -> Model:
        """Learn a model from gold ids or from curators' work, write it to a file, and return it.

        Args:
            corpus: Files or documents whose mentions have gold ids. It may be empty.
            out: The model file to write.
            ontology: The ontology that the model serves. By default it is the one that the gold ids belong to.
            method: The linking method to train. The default is auto.
            curated: Also learn from the stored decisions and corrections. The default is to, if there is no corpus.
            contes: The settings of the method contes.
        """
        from reel_db.running import training as fitting

        name = selection.method_name(LinkOptions(method=method).method, ())
        check_writable(Path(out))
        documents = list(corpus_documents(corpus))
        if curated or (curated is None and not documents and name != "contes"):
            documents += [*self.documents(curated_only=True), *self.correction_documents()]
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
        """Score linking against gold ids. Nothing is stored, no document is changed, and no decision is applied.

        Args:
            corpus: Files or documents whose mentions have gold ids.
            method: One method, or several to compare.
            annotate: Find the mentions in the raw text, and score their spans too.
        """
        from reel_db.evaluation import evaluate

        def run(documents: Corpus, **keywords: Unpack[LinkKeywords]) -> Iterator[Document]:
            return self._run(documents, None, LinkOptions(**keywords), annotate, curated=False)

        documents, names = list(corpus_documents(corpus)), several(method or ())
        return evaluate(
            documents, names, LinkOptions(**options), annotate, run, self.job, self._backend.relation_sets()
        )
