"""Rebuild the finder's shipped weights from the training splits. The judges need the linker's weights to be final."""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

import reel_db
from benchmarks import datasets
from reel_db.arrays import Floats, distinct
from reel_db.data import Document
from reel_db.finder import annotator, english, fitting, weights
from reel_db.finder.annotator import Annotator
from reel_db.finder.judge import judge_features
from reel_db.finder.variants import Variants
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording, count_habits
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import Index, Indexes
from reel_db.learning.features import Features, joined
from reel_db.learning.network import Network
from reel_db.learning.optimiser import Schedule, new_network
from reel_db.learning.targets import BinaryTargets
from reel_db.text.tokens import Spans, Text


class Source(NamedTuple):
    """A training split, as one ontology sees it."""

    name: str
    weight: float = 1.0
    seen_by: str = ""  # another set, whose ontology takes the place of this one's own


SOURCES = {
    "disease": [Source("cdr-disease"), Source("ncbi"), Source("biored-disease")],
    "chemical": [Source("cdr-chemical"), Source("biored-chemical"), Source("nlm-chem"), Source("craft")],
    "habitat": [Source("bb2016"), Source("bb2019-habitat"), Source("bb2019-phenotype")],
    weights.GENERAL: [
        Source("cdr-disease"),
        Source("ncbi"),
        Source("cdr-chemical", 0.5),
        Source("bb2016", 2),
        Source("bb2019-habitat", 2),
        Source("bb2019-phenotype", 2),
    ],
}
# The kinds whose mentions are often a name in other words. The others' corpora are large enough to teach the words.
WITH_VARIANTS = ("habitat", weights.GENERAL)
JUDGE_UNITS, JUDGE_SCHEDULE = 16, Schedule(epochs=20, rate=0.01, decay=2e-3, batch=256, min_steps=600)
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
def _session(path: str) -> reel_db.ReelDB:
    return reel_db.connect(ontology_file=path)


def _branch(name: str, index: Index) -> list[str]:
    return index.ids.take(np.array(routing.type_heads(index, datasets.SETS[name].type), int))


def _annotator(source: Source) -> Annotator:
    [index] = _session(str(datasets.vocabulary(source.seen_by or source.name))).indexes()
    heads = index.numbers(_branch(source.name, index))
    return Annotator(Indexes([index]), {}, {index: hierarchy.branch(index, heads) if len(heads) else None})


def marked_text(source: Source, kind: str) -> fitting.MarkedText:
    documents, [finder] = _splits()[source.name], _annotator(source).finders
    text = Text([document.text for document in documents])
    variants = Variants(finder.index) if kind in WITH_VARIANTS else None
    given = TaggerInput.of(Wording(text, weights.habits()), finder.names, variants)
    return fitting.MarkedText(given, fitting.gold_spans(documents, text), source.weight)


def judged_examples(
    source: Source, corpus: fitting.MarkedText, spans: Spans, logits: Floats
) -> tuple[Features, BinaryTargets]:
    """What the judge sees of each linked span, and whether the span and the link are both right."""
    finding, marked = _annotator(source), _splits()[source.name]
    [finder], text = finding.finders, corpus.given.text
    db = _session(str(datasets.vocabulary(source.name)))

    def link(documents: Sequence[Document], floor: float | None) -> None:
        answers = db.link_all(documents, min_score=floor, branch=_branch(source.name, finder.index))
        for document, answer in zip(documents, answers, strict=True):
            for mention, linked in zip(document.mentions, answer.mentions, strict=True):
                mention.links = linked.links

    documents = [Document(text=document.text) for document in marked]
    claimed = [finder.claims(corpus.given, spans, logits)]
    [(claims, mentions)] = finding.linked(documents, text, claimed, link, annotator.MIN_SCORE)
    resolved = finder.index.resolve(i for document in marked for m in document.mentions for i in m.gold or ())
    gold: dict[tuple[int, int | None, int | None], set[str]] = {}
    for n, document in enumerate(marked):
        for m in document.mentions:
            ids = (finder.index.ids[number] for i in m.gold or () for number in resolved.get(i, ()))
            gold.setdefault((n, m.start, m.end), set()).update(ids)
    wanted = [gold.get((n, m.start, m.end)) for n, m in zip(text.document[claims.spans.first], mentions, strict=True)]
    right = np.array([m.links[0].id in (ids or ()) for m, ids in zip(mentions, wanted, strict=True)])
    # A mention whose concept the vocabulary lacks is left out, as it is in scoring.
    weight = fitting.span_weights(corpus, claims.spans, counting=True) * np.array([ids != set() for ids in wanted])
    return judge_features(corpus.given.wording, claims, mentions), BinaryTargets(right[:, None], weight)


def fit_judge(examples: Sequence[tuple[Features, BinaryTargets]]) -> Network:
    features, targets = zip(*examples, strict=True)
    labels, weight = (np.concatenate(parts) for parts in zip(*((t.labels, t.weight) for t in targets), strict=True))
    return new_network(joined(features), BinaryTargets(labels, weight), JUDGE_UNITS, JUDGE_SCHEDULE)


def rebuild(kind: str) -> list[tuple[Features, BinaryTargets]]:
    """Write the kind's tagger. Returns the examples for its judge, each scored as if its document were new."""
    corpora = [marked_text(source, kind) for source in SOURCES[kind]]
    counting = kind != weights.GENERAL
    tagger, found = fitting.fit(corpora, counting=counting)
    documents = distinct(np.concatenate([fitting.document_keys(corpus.given.text) for corpus in corpora]))
    weights.write(kind, tagger.pack("tagger") | {"documents": documents if counting else documents[:0]})
    return [
        judged_examples(source, corpus, *scored)
        for source, corpus, scored in zip(SOURCES[kind], corpora, found, strict=True)
        if not source.seen_by
    ]


def main() -> None:
    write_words()
    judges = {}
    for kind in SOURCES:
        judges |= fit_judge(rebuild(kind)).pack(kind)
        print(f"Fitted the {kind} finder.", flush=True)
    weights.write("judges", judges)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    main()
