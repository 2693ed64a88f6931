"""Training the default method on a corpus: its seen mentions and relations, and the ranker's weights."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reel_db import related
from reel_db.linker import hierarchy
from reel_db.linker.arrays import Bools, Floats, Ints, blocks, run_starts
from reel_db.linker.auto.matching import BLOCK
from reel_db.linker.auto.memory import Seen
from reel_db.linker.auto.method import RANKER_VERSION, Auto
from reel_db.linker.auto.readings import Kind, main_readings
from reel_db.linker.auto.weights import Weights, default_weights
from reel_db.linker.coherence import disambiguation_graph, nodes_of, python_coherence
from reel_db.linker.graph import Graph, JointGraph
from reel_db.linker.index import Index
from reel_db.linker.method import Model, Surfaces
from reel_db.model import Document, Mention, RelationSet
from reel_db.training import corpus
from reel_db.training.auto_network import Lists, Schedule, tuned

# The ranker is fitted on each fold's documents with a memory of only the other folds'.
FOLDS = 8
# Fewer labelled surface forms than this would only add noise to the default weights.
MIN_EXAMPLES = 200
# More documents than this teach the ranker nothing further. The memory holds them all.
MAX_DOCUMENTS = 4_000
TUNE_MATCHING = Schedule(epochs=12, rate=0.002, decay=0.003)
TUNE_CONTEXT = Schedule(epochs=8, rate=0.002, decay=0.003)
# The weight of a document's unannotated phrases, which teach "no link", beside a mention's.
DECOY_WEIGHT = 0.3

_PHRASE = re.compile(r"\b[a-z]{5,}(?: [a-z]{4,})?\b")


class Lesson(NamedTuple):
    """Documents to learn from, and a model that has not seen them."""

    ontology: Index
    graph: Graph
    allowed: Bools | None
    model: Model | None
    documents: Sequence[Document]
    weight: float = 1.0


class _Labelled(NamedTuple):
    """The surface forms of a lesson's documents, with their concepts."""

    surfaces: Surfaces
    gold: list[tuple[int, ...]]
    weight: Floats  # 0 where a form has no usable label


def fit(model: Model, documents: list[Document], index: Index, graph: Graph, start: Weights | None = None) -> None:
    """Fill the model's settings and arrays."""
    weights = start or default_weights()
    model.settings = remembered(documents, index) | {"ranker": [RANKER_VERSION, weights.vectors.digest]}
    if len(documents) < 2 or np.count_nonzero(_labelled(documents, index).weight) < MIN_EXAMPLES:
        return
    heads = index.resolve([model.branch]).get(model.branch)
    allowed = hierarchy.branch(index, np.array(heads)) if heads else None
    lessons = folds(Lesson(index, graph, allowed, model, documents))
    lessons += [decoys(lesson) for lesson in lessons]
    weights = weights._replace(matching=tuned(weights.matching, matching_lists(lessons, weights), TUNE_MATCHING))
    weights = weights._replace(context=tuned(weights.context, context_lists(lessons, weights), TUNE_CONTEXT))
    model.arrays = weights.ranker_arrays()


def remembered(documents: Sequence[Document], index: Index) -> dict[str, Any]:
    """The labels of each text as typed and with its abbreviations written out, and the related pairs of ids."""
    votes: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for document in documents:
        long = main_readings([mention.text for mention in document.mentions], document.text)
        labelled = (mention for mention in document.mentions if mention.gold is not None)
        votes.update({(text, tuple(m.gold or ())): 1 for m in labelled for text in (m.text, long[m.text])})
    pairs = RelationSet("", (), tuple(relation for document in documents for relation in document.relations))
    edges = related.relate([pairs], [index])
    return {
        "seen": [list(Seen(text, list(ids), count)) for (text, ids), count in sorted(votes.items())],
        "related": sorted({(edge.start.id, edge.end.id) for edge in edges}),
    }


def folds(lesson: Lesson, count: int = FOLDS) -> list[Lesson]:
    """Each part of the documents, with a model of all the others. Copies of a document stay together."""
    contents = [d.text or "\n".join(mention.text for mention in d.mentions) for d in lesson.documents]
    number = {content: n for n, content in enumerate(dict.fromkeys(contents))}
    fold_of = [number[content] % count for content in contents]
    lessons = []
    for fold in sorted(set(fold_of)):
        own = [d for d, n in zip(lesson.documents, fold_of, strict=True) if n == fold][: MAX_DOCUMENTS // count]
        rest = [d for d, n in zip(lesson.documents, fold_of, strict=True) if n != fold]
        model = Model("auto", "", {}, dict(corpus.gold_counts(rest)), [], settings=remembered(rest, lesson.ontology))
        lessons.append(lesson._replace(model=model, documents=own))
    return lessons


def decoys(lesson: Lesson, each: int = 2) -> Lesson:
    """The documents, with a few phrases that share no word with a mention in place of their mentions."""
    random, documents = np.random.default_rng(0), []
    for document in lesson.documents:
        mentioned = " ".join(mention.text for mention in document.mentions).lower()
        phrases = [p for p in _PHRASE.findall(document.text) if all(w[:5] not in mentioned for w in p.split())]
        chosen = [Mention(phrases[n], gold=()) for n in random.permutation(len(phrases))[:each]]
        documents.append(replace(document, mentions=chosen))
    return lesson._replace(documents=documents, weight=lesson.weight * DECOY_WEIGHT)


def matching_lists(lessons: Sequence[Lesson], weights: Weights) -> list[Lists]:
    """A list for each distinct (main reading, label)."""
    return [lists for lesson in lessons for lists in _matching_lists(lesson, weights)]


def _matching_lists(lesson: Lesson, weights: Weights) -> Iterator[Lists]:
    auto, labelled = (
        Auto(lesson.ontology, lesson.allowed, lesson.model, weights),
        _labelled(lesson.documents, lesson.ontology),
    )
    totals: dict[tuple[str, tuple[int, ...]], float] = {}
    for readings, gold, weight in zip(auto.readings(labelled.surfaces), labelled.gold, labelled.weight, strict=True):
        # Where the document's other mentions may explain a short form, its label says nothing of its own letters.
        if weight and not any(kind in (Kind.INITIALS, Kind.BESIDE, Kind.FORMULA) for kind, _ in readings):
            totals[readings[0].text, gold] = totals.get((readings[0].text, gold), 0) + weight
    examples = list(totals)
    for block in blocks(len(examples), BLOCK) if examples else ():
        texts, gold = [text for text, _ in examples[block]], [gold for _, gold in examples[block]]
        text, concept, _, features = auto.matcher.listing(texts)
        if lesson.weight < 1 and not any(gold):
            known = np.bincount(text, features["keys.normal"], len(texts)) > 0
        else:
            known = np.zeros(len(texts), bool)
        weight = lesson.weight * np.sqrt([totals[example] for example in examples[block]]) * ~known
        yield Lists(features, text, _right(gold, text, concept), weight, np.zeros(len(text)))


def context_lists(lessons: Sequence[Lesson], weights: Weights) -> list[Lists]:
    """A list for each surface form of each document, or for each of its parts."""
    found = []
    for lesson in lessons:
        auto = Auto(lesson.ontology, lesson.allowed, lesson.model, weights)
        surfaces, gold, weight = _labelled(lesson.documents, lesson.ontology)
        ranking = auto.propose(surfaces)
        nodes, rows = nodes_of(ranking.nodes, surfaces.document), ranking.rows
        edges = disambiguation_graph(nodes, JointGraph([(lesson.graph, 0), (auto, 0)]), auto.edges)
        features = ranking.with_coherence(python_coherence(nodes, edges))
        if lesson.weight < 1 and not any(gold):
            weight = weight * (np.bincount(rows.surface, rows.similarity == 1, len(weight)) == 0)
        weight = lesson.weight * weight[rows.surface[run_starts(ranking.group)]]
        right = _right(gold, rows.surface, rows.concept)
        found.append(Lists(features, ranking.group, right, weight, features["match.logit"].astype(float)))
    return found


def _labelled(documents: Sequence[Document], index: Index) -> _Labelled:
    """A form weighs the square root of its count, since a document's repeats are hardly further evidence."""
    resolved = index.resolve(corpus.gold_counts(documents))
    labels: dict[tuple[int, str], Counter[tuple[int, ...]]] = {}
    for n, document in enumerate(documents):
        for mention in document.mentions:
            own = labels.setdefault((n, mention.text), Counter())
            concepts = tuple(number for identifier in mention.gold or () for number in resolved.get(identifier, ()))
            if concepts or mention.gold == ():
                own[concepts] += 1
    usual = [own.most_common(1)[0] if own else ((), 0) for own in labels.values()]
    surfaces = Surfaces(
        [text for _, text in labels], np.array([n for n, _ in labels], int), [d.text for d in documents]
    )
    return _Labelled(surfaces, [gold for gold, _ in usual], np.sqrt([count for _, count in usual]))


def _right(gold: Sequence[tuple[int, ...]], example: Ints, concept: Ints) -> Bools:
    keys = np.array([n << 32 | number for n, own in enumerate(gold) for number in own], int)
    return np.isin(example << 32 | concept, keys)
