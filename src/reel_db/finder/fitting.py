"""Fitting a tagger to marked documents, from nothing or from another tagger."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, distinct, spread
from reel_db.data import Document
from reel_db.documents.mentions import spans_of
from reel_db.finder import tagger
from reel_db.finder.claims import inside
from reel_db.finder.counts import LabelCounts
from reel_db.finder.span_features import span_features, span_keys
from reel_db.finder.tagger import Tagger
from reel_db.finder.word_features import (
    AFTER,
    BEFORE,
    FIRST,
    INSIDE,
    LABELS,
    LAST,
    PREDICTED,
    TaggerInput,
    WordEvidence,
    key_rows,
    word_features,
)
from reel_db.learning.features import Features, joined
from reel_db.learning.network import Network
from reel_db.learning.optimiser import Schedule, new_network, tuned
from reel_db.learning.targets import BinaryTargets
from reel_db.text.tokens import Keys, Spans, Text, places_in

# Chosen by cross-validation on the training sets.
WORD_SHAPE, WORD_EPOCHS = (32, 1), 10
SPAN_SHAPE, SPAN_EPOCHS = (32, 2), 14
RATE, DROPOUT, ROWS_PER_STEP, MIN_STEPS = 0.004, 0.1, 256, 400
DECAY = 1.5e-4  # the least pull of the weights towards 0, or towards where they started
PRIOR = 10  # over the number of rows, the pull in a small corpus
# A tagger that reads counts already learns a new corpus mostly through them, and its networks should move little.
TUNING_RATE, TUNING_PRIOR, TUNING_STEPS = 0.001, 1000, 100
# What a user's document counts for, beside one that the shipped weights were fitted on.
USER_VOTES = 2
# A corpus marks only part of what its ontology names, and a user of another ontology may want any part. So for the
# general tagger, a name or a variant that was left unmarked counts for less than any other span.
UNMARKED_NAME, UNMARKED_VARIANT = 0.2, 0.2
# A corpus nests its mentions if this share of them lie within another. Below it they are slips of the pen.
MIN_NESTED = 0.05
# A document is known by this many of its first words, since corpora that share it differ in small ways.
_OPENING = 30


class MarkedText(NamedTuple):
    """A corpus as one ontology sees it."""

    given: TaggerInput
    gold: Spans
    weight: float = 1.0  # of each of its examples


class Start(NamedTuple):
    tagger: Tagger
    documents: Keys  # the `document_keys` that its counts hold, sorted


def gold_spans(documents: Sequence[Document], text: Text) -> Spans:
    """The mentions that have a concept and are in one piece, in order."""
    ranges = [(n, *spans_of(m)[0]) for n, d in enumerate(documents) for m in d.mentions if m.gold and not m.spans]
    spans = text.covering(*np.array(ranges, int).reshape(-1, 3).T)
    return Spans.of(distinct(spans.codes[spans.sizes > 0]))


def document_keys(text: Text) -> Keys:
    first, last = text.wholes
    return text.keys(Spans(first, np.minimum(last, first + _OPENING)))


def fit(corpora: Sequence[MarkedText], start: Start | None = None, counting: bool = True) -> Tagger:
    """Without `counting` the tagger learns no word or phrase, and so serves any ontology."""
    inputs = [corpus.given for corpus in corpora]
    counter = _Counter(inputs, start) if counting else None
    gentle = bool(start and len(start.documents))

    labels = [_word_labels(corpus.gold, len(corpus.given.text)) for corpus in corpora]
    word_counts = start.tagger.word_counts if start else LabelCounts.empty(len(LABELS))
    keys, every = [given.wording.keys[key_rows(given)] for given in inputs], [np.arange(len(x)) for x in labels]
    word_counts, tables = _counted(counter, word_counts, keys, labels, every)
    words = list(map(WordEvidence, tables, every))
    places = [tagger.scored_words(given, word if counting else None) for given, word in zip(inputs, words, strict=True)]
    features = list(map(word_features, inputs, words, places))
    targets = BinaryTargets(
        np.concatenate([label[at, :PREDICTED] for label, at in zip(labels, places, strict=True)]),
        np.repeat([corpus.weight for corpus in corpora], list(map(len, places))),
    )
    word_network = _network(
        start.tagger.word_network if start else WORD_SHAPE, joined(features), targets, WORD_EPOCHS, gentle
    )

    logits = list(map(tagger.word_logits, inputs, repeat(word_network), features, places))
    # The gold spans are counted too, though the span network learns only from those that are proposed.
    proposed = list(map(tagger.candidates, inputs, logits))
    spans = [Spans.of(distinct(Spans.join([some, c.gold]).codes)) for some, c in zip(proposed, corpora, strict=True)]
    labels = [some.among(corpus.gold)[:, None] for some, corpus in zip(spans, corpora, strict=True)]
    span_counts = start.tagger.span_counts if start else LabelCounts.empty(1)
    keys = list(map(span_keys, inputs, spans))
    span_counts, tables = _counted(counter, span_counts, keys, labels, [some.first for some in spans])
    features = list(map(span_features, inputs, spans, logits, words, tables))
    weights = np.concatenate(list(map(_span_weights, corpora, spans, repeat(counting))))
    targets = BinaryTargets(np.concatenate(labels), weights * np.concatenate(list(map(Spans.among, spans, proposed))))
    span_network = _network(
        start.tagger.span_network if start else SPAN_SHAPE, joined(features), targets, SPAN_EPOCHS, gentle
    )

    nested = np.concatenate([inside(corpus.gold, corpus.gold) for corpus in corpora]).mean()
    return Tagger(word_counts, word_network, span_counts, span_network, not counting or bool(nested >= MIN_NESTED))


class _Counter:
    """The document of each word, numbered so that corpora which share a document agree on it."""

    def __init__(self, inputs: Sequence[TaggerInput], start: Start | None) -> None:
        keys = [document_keys(given.text) for given in inputs]
        known = distinct(np.concatenate(keys))
        self.documents = [
            places_in(known, key)[given.text.document - given.text.is_edge]
            for key, given in zip(keys, inputs, strict=True)
        ]
        self.votes = USER_VOTES if start and len(start.documents) else 1
        self.counted = places_in(start.documents, known) >= 0 if start else np.zeros(len(known), bool)


def _counted(
    counter: _Counter | None, counts: LabelCounts, keys: list[Keys], labels: list[Bools], places: Sequence[Ints]
) -> tuple[LabelCounts, list[Floats]]:
    """The counts with every corpus's rows, and each row's evidence. That leaves its document out, as a new one is."""
    if not counter:
        return counts, list(map(counts.evidence, keys))
    documents = np.concatenate([numbers[at] for numbers, at in zip(counter.documents, places, strict=True)])
    counts, evidence = counts.extended(
        np.concatenate(keys), np.concatenate(labels), documents, counter.votes, counter.counted
    )
    return counts, np.split(evidence, np.cumsum(list(map(len, keys)))[:-1])


def _network(
    start: Network | tuple[int, int], features: Features, targets: BinaryTargets, epochs: int, gentle: bool
) -> Network:
    """`start` is a network to tune, or the units and the members of a new one."""
    rows = len(targets.weight)
    schedule = Schedule(epochs, RATE, max(DECAY, PRIOR / rows), ROWS_PER_STEP, DROPOUT, MIN_STEPS)
    if isinstance(start, Network):
        if gentle:
            schedule = schedule._replace(rate=TUNING_RATE, decay=TUNING_PRIOR / rows, min_steps=TUNING_STEPS)
        return tuned(start, features, targets, schedule)
    units, members = start
    network = new_network(features, targets, units, schedule, members)
    # The counts that this corpus left blank wait, with no weight and at their usual scale, for a user's training.
    blank = np.array([not features[name].any() for name in network.features])
    return network._replace(
        scale=np.where(blank, np.float32(0.5), network.scale),
        hidden=network.hidden * ~blank[:, None],
        direct=network.direct * ~blank[:, None],
    )


def _word_labels(gold: Spans, words: int) -> Bools:
    labels = np.zeros((words, len(LABELS)), bool)
    inside = spread(gold.first, gold.sizes)[1]
    places = {INSIDE: inside, FIRST: gold.first, LAST: gold.last, BEFORE: gold.first - 1, AFTER: gold.last + 1}
    for label, rows in places.items():
        labels[rows, label] = True
    return labels


def _span_weights(corpus: MarkedText, spans: Spans, counting: bool) -> Floats:
    """A document's repeats of a phrase are hardly further evidence."""
    _, phrase, repeats = np.unique(corpus.given.text.local_keys(spans), return_inverse=True, return_counts=True)
    weights: Floats = corpus.weight * repeats[phrase] ** -0.5
    if not counting:
        meant = corpus.given.wording.short_forms.written_out(spans)
        named, unmarked = meant.among(corpus.given.hits.mentions), ~spans.among(corpus.gold)
        varied = meant.among(corpus.given.variants.spans) if corpus.given.variants else named
        weights[unmarked] *= np.select([named, varied], [UNMARKED_NAME, UNMARKED_VARIANT], 1)[unmarked]
        # Whether a name within a longer mention is marked too is one corpus's habit, which says nothing of others.
        weights[(named | varied) & unmarked & inside(spans, corpus.gold)] = 0
    return weights
