"""Rebuild the finder's shipped weights from the training splits. They do not depend on the linker's."""

import argparse
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import reel_db
from benchmarks import datasets
from reel_db.arrays import distinct
from reel_db.data import Concept, Document, Ontology, OntologyInfo, Synonym
from reel_db.finder import english, fitting, weights
from reel_db.finder.names import Names
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording, count_habits
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import NAME_KINDS, Index
from reel_db.text.tokens import Text


class Source(NamedTuple):
    """A training split, with its ontology or with one branch of it as an ontology of its own."""

    name: str
    weight: float = 1.0
    branch: str = ""
    vocabulary: str = ""  # in place of the set's own


# The general tagger must serve ontologies that are narrow, small, and not about diseases or chemicals.
_MEDIC_BRANCHES = ("Neoplasms", "Cardiovascular Diseases", "Signs and Symptoms", "Congenital Abnormalities")
_HABITAT_BRANCHES = ("part of living organism", "living organism", "food")
SOURCES = {
    "disease": [Source("cdr-disease"), Source("ncbi"), Source("biored-disease")],
    "chemical": [
        *(Source(name) for name in ("cdr-chemical", "nlm-chem", "craft")),
        Source("biored-chemical", 2),
        # CRAFT's articles are about mice, and alone would not teach how ChEBI's names fare in abstracts about drugs.
        Source("cdr-chemical", 0.3, vocabulary=datasets.SETS["craft"].vocabulary),
    ],
    "habitat": [Source("bb2016"), Source("bb2019-habitat"), Source("bb2019-phenotype")],
    weights.GENERAL: [
        *(Source(name, 0.5) for name in ("cdr-disease", "ncbi", "biored-disease")),
        *(Source(name, 1, branch) for name in ("cdr-disease", "ncbi") for branch in _MEDIC_BRANCHES),
        *(Source(name, 2) for name in ("bb2016", "bb2019-habitat", "bb2019-phenotype")),
        *(Source("bb2019-habitat", 2, branch) for branch in _HABITAT_BRANCHES),
        Source("cdr-chemical", 0.5, "Hydrocarbons"),
        Source("craft", 1, "lipid"),
    ],
}
# The kinds whose mentions are often a name in other words. The others' corpora are large enough to teach the words.
WITH_VARIANTS = ("habitat", weights.GENERAL)
# An everyday word is in this many of the training documents, where it is seldom a mention.
MIN_DOCUMENTS = 4

_PLAIN_WORD = re.compile(r"\b[a-z]{2,}\b")
_splits = cache(datasets.training_splits)


def everyday_words() -> list[str]:
    """Words that are common in the training sets, and that BC5CDR seldom marks as a chemical or a disease."""
    counts = {name: _word_counts(datasets.corpus(name, "train")) for name in ("cdr-disease", "ncbi", "craft")}
    common, marked = (sum(side, Counter[str]()) for side in zip(*counts.values(), strict=True))
    plain, named = counts["cdr-disease"]
    return [w for w in sorted(plain) if plain[w] > named[w] and common[w] >= max(MIN_DOCUMENTS, marked[w] + 1)]


def _word_counts(documents: list[Document]) -> tuple[Counter[str], Counter[str]]:
    """For each word in lower case: the documents in which it is outside the mentions, and those in which it is one."""
    plain, marked = Counter[str](), Counter[str]()
    for document in documents:
        spans = {(mention.start, mention.end) for mention in document.mentions}
        words = list(_PLAIN_WORD.finditer(document.text))
        named = {word[0] for word in words if word.span() in spans}
        inside = {place for start, end in spans for place in range(start or 0, end or 0)}
        plain.update({word[0] for word in words if word.start() not in inside} - named)
        marked.update(named)
    return plain, marked


def write_words() -> None:
    english.EVERYDAY_FILE.write_text("".join(f"{word}\n" for word in everyday_words()), encoding="utf-8")
    texts = {datasets.source(document): document.text for split in _splits().values() for document in split}
    weights.write("habits", count_habits(Text(list(texts.values()))).pack("habits"))


@cache
def _whole(path: Path) -> Index:
    with reel_db.connect(ontology_file=path) as db:
        return db.indexes()[0]


@cache
def _branch(whole: Index, label: str) -> Index:
    """One branch, as an ontology of its own."""
    inside = hierarchy.branch(whole, np.array([whole.labels.all().index(label)]))
    concepts = {n: Concept(whole.ids[n], whole.labels[n]) for n in np.flatnonzero(inside).tolist()}
    for name in np.flatnonzero(inside[whole.name_concept] & (whole.name_kind > 0)).tolist():
        concepts[whole.name_concept[name]].synonyms += (Synonym(whole.names[name], NAME_KINDS[whole.name_kind[name]]),)
    for n, concept in concepts.items():
        concept.parents = tuple(whole.ids.take(whole.parents.take(np.array([n]))[1]))
    ontology = Ontology(label, list(concepts.values()))
    return Index(OntologyInfo(label, "", (), len(concepts), ""), lambda _, build: build(), lambda: ontology)


@cache
def _wording(name: str) -> Wording:
    return Wording(Text([document.text for document in _splits()[name]]), weights.habits())


def marked_text(source: Source, kind: str) -> fitting.MarkedText:
    path = datasets.data_folder() / "vocab" / (source.vocabulary or datasets.SETS[source.name].vocabulary)
    index, documents = _whole(path), _splits()[source.name]
    if source.branch:
        resolved = index.resolve(i for document in documents for m in document.mentions for i in m.gold or ())
        whole, index = index, _branch(index, source.branch)
        served = {i for i, numbers in resolved.items() if index.resolve(whole.ids.take(np.array(numbers)))}
        documents = [replace(d, mentions=[m for m in d.mentions if served & {*(m.gold or ())}]) for d in documents]
    heads = routing.type_heads(index, datasets.SETS[source.name].type)
    names, wording = Names(index, hierarchy.branch(index, np.array(heads)) if heads else None), _wording(source.name)
    given = TaggerInput.of(wording, names, kind in WITH_VARIANTS)
    return fitting.MarkedText(given, fitting.gold_spans(documents, wording.text), source.weight)


def rebuild(kind: str) -> None:
    corpora, counting = [marked_text(source, kind) for source in SOURCES[kind]], kind != weights.GENERAL
    tagger = fitting.fit(corpora, counting=counting)
    documents = distinct(np.concatenate([fitting.document_keys(corpus.given.text) for corpus in corpora]))
    weights.write(kind, tagger.pack("tagger") | {"documents": documents if counting else documents[:0]})
    print(f"Fitted the {kind} tagger.", flush=True)


def main() -> None:
    write_words()
    for kind in SOURCES:
        rebuild(kind)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    main()
