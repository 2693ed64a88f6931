"""What the map is fitted on: annotated mentions, the ontology's names, or both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reel_db.arrays import Floats, Ints
from reel_db.data import Document
from reel_db.index.concepts import Index
from reel_db.linker.contes import concepts
from reel_db.linker.contes.method import written_out
from reel_db.linker.contes.terms import NameTerms, Terms, embed
from reel_db.linker.contes.words import WordEmbedding
from reel_db.text.normalise import normal_forms


@dataclass(frozen=True)
class Annotations:
    """The mentions that have a gold concept in the ontology."""

    forms: list[list[str]]
    document: Ints
    targets: sparse.csr_array  # concepts by mentions

    @staticmethod
    def of(documents: Sequence[Document], index: Index) -> "Annotations":
        found = [(n, mention) for n, document in enumerate(documents) for mention in document.mentions]
        targets = concepts.id_targets(index, [mention.gold or () for _, mention in found])
        usable = np.unique(targets.indices)
        owners, texts = [found[n][0] for n in usable], [found[n][1].text for n in usable]
        forms = normal_forms(written_out(texts, owners, [document.text for document in documents]))
        return Annotations(forms, np.array(owners, int), targets[:, usable])


@dataclass(frozen=True)
class Examples:
    annotations: Annotations
    mentions: Terms
    names: NameTerms
    concept_names: Terms | None  # the names summed by concept; None when they are not trained on
    taught_ids: list[str]  # the corpus's concepts
    taught: Floats  # the mentions summed by those
    taught_targets: sparse.csr_array  # all concepts by those
    gram: Floats  # X'X over all that is trained on

    @staticmethod
    def of(annotations: Annotations, index: Index, words: WordEmbedding, head: bool, labels: bool) -> "Examples":
        mentions = embed(annotations.forms, words, head)
        names = NameTerms(index, words, head)
        used = np.flatnonzero(np.diff(annotations.targets.indptr))
        ids = index.ids.take(used)
        return Examples(
            annotations=annotations,
            mentions=mentions,
            names=names,
            concept_names=names.terms.summed(concepts.name_targets(index)) if labels else None,
            taught_ids=ids,
            taught=mentions.summed(annotations.targets[used]).dense(),
            taught_targets=concepts.id_targets(index, [[identifier] for identifier in ids]),
            gram=mentions.gram() + (names.gram() if labels else 0),
        )
