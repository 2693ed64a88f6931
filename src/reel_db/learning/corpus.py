"""What every model holds of its corpus, whatever its method."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reel_db.data import Document, Mention
from reel_db.identity import content_digest
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import Index
from reel_db.learning.model import Model

log = logging.getLogger(__name__)

# Enough ids to tell another release of an ontology from another ontology.
SAMPLE_SIZE = 500
# A smaller corpus may keep to one branch by chance.
MIN_BRANCH_CONCEPTS = 100


def annotated(documents: Sequence[Document], index: Index) -> list[Document]:
    """The documents, with only the mentions whose type this ontology serves. A curator's decision becomes gold."""
    types = {mention.type for document in documents for mention in document.mentions}
    served = {mention_type for mention_type in types if routing.serving([index], mention_type)}
    return [replace(d, mentions=[_decided(m) for m in d.mentions if m.type in served]) for d in documents]


def _decided(mention: Mention) -> Mention:
    return replace(mention, gold=tuple(link.id for link in mention.links)) if mention.curated else mention


def gold_counts(documents: Sequence[Document]) -> Counter[str]:
    return Counter(identifier for d in documents for m in d.mentions for identifier in m.gold or ())


def base_model(method: str, documents: Sequence[Document], index: Index) -> Model:
    gold = gold_counts(documents)
    resolved = index.resolve(gold)
    if unknown := len(gold) - len(resolved):
        log.info("%s lacks %d of the corpus's %d gold ids; they are left out.", index.info.name, unknown, len(gold))
    sample = np.unique(np.linspace(0, len(index) - 1, SAMPLE_SIZE).astype(int))
    return Model(
        method=method,
        ontology=index.info.name,
        sample=dict(zip(index.ids.take(sample), index.labels.take(sample), strict=True)),
        counts={identifier: gold[identifier] for identifier in sorted(resolved)},
        documents=sorted({content_digest(document) for document in documents}),
        branch=_branch(index, sorted({number for numbers in resolved.values() for number in numbers})),
    )


def _branch(index: Index, concepts: list[int]) -> str:
    """The top concept, other than a root, that all of these lie under."""
    if len(concepts) < MIN_BRANCH_CONCEPTS:
        return ""
    under = np.bincount(hierarchy.ancestry(index, np.array(concepts), 1.0).indices, minlength=len(index))
    heads = [n for n in hierarchy.top_concepts(index).tolist() if under[n] == len(concepts)]
    return next((index.ids[n] for n in heads if len(index.parents.take(np.array([n]))[1])), "")
