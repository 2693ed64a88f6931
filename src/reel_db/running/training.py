"""From a corpus to a model of any method."""

from collections.abc import Sequence

from reel_db.data import Document
from reel_db.errors import InputError
from reel_db.finder import training as finder
from reel_db.index.concepts import Index
from reel_db.learning import corpus
from reel_db.learning.model import Model
from reel_db.linker.auto.training import fitting as auto
from reel_db.linker.contes import training as contes
from reel_db.linker.contes.options import ContesOptions
from reel_db.linker.graph import Graph


def choose_ontology(documents: Sequence[Document], indexes: Sequence[Index]) -> Index:
    """The one ontology that there is, or else the only one that the corpus's gold ids belong to."""
    fitting = [i for i in indexes if len(indexes) == 1 or i.resolve(corpus.gold_counts(corpus.annotated(documents, i)))]
    if len(fitting) != 1:
        names = ", ".join(index.info.name for index in fitting or indexes)
        raise InputError(f"A model serves one ontology: name one of {names} with --ontology.")
    return fitting[0]


def fit(method: str, documents: Sequence[Document], index: Index, graph: Graph, options: ContesOptions) -> Model:
    # That a column's text has no concept in its own ontologies says nothing of this one.
    documents = [
        d for d in documents if not any(m.ontologies and index.info.name not in m.ontologies for m in d.mentions)
    ]
    labelled = corpus.annotated(documents, index)
    model = corpus.base_model(method, labelled, index)
    if method == "contes":  # which can also learn from the ontology's labels alone
        contes.fit(model, labelled, index, options)
    elif not model.counts and not any(mention.curated for document in labelled for mention in document.mentions):
        raise InputError(f"No mention has a gold id of {index.info.name}: give an annotated corpus for this ontology.")
    elif method == "auto":
        auto.fit(model, labelled, index, graph)
        finder.fit(model, labelled, index)
    return model
