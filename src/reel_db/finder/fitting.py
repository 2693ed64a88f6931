"""Fitting a tagger to marked documents, from nothing or from another tagger."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, distinct, spread
from reel_db.data import Document
from reel_db.documents.mentions import spans_of
from reel_db.finder import tagger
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
WORD_UNITS, WORD_EPOCHS = 32, 6
SPAN_UNITS, SPAN_EPOCHS, SPAN_MEMBERS = 48, 12, 2
RATE, DROPOUT, ROWS_PER_STEP, MIN_STEPS = 0.004, 0.1, 256, 400
DECAY = 1.5e-4  # the least pull of the weights towards 0, or towards where they started
PRIOR = 10  # over the number of rows, the pull in a small corpus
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


def fit(
    corpora: Sequence[MarkedText], start: Start | None = None, counting: bool = True
) -> tuple[Tagger, list[tuple[Spans, Floats]]]:
    """The tagger, and what it finds in each corpus.

    Each document is scored with the counts of the other documents only, as any new document will be.

    Without `counting` the tagger learns no word or phrase, and so serves any ontology.
    """
    keys = [document_keys(corpus.given.text) for corpus in corpora]
    known = distinct(np.concatenate(keys))
    document = [
        places_in(known, key)[corpus.given.text.document - corpus.given.text.is_edge]
        for key, corpus in zip(keys, corpora, strict=True)
    ]

    def count(
        before: LabelCounts, keys: list[Keys], labels: list[Bools], owners: list[np.ndarray]
    ) -> tuple[LabelCounts, list[Floats]]:
        if not counting:
            return before, [before.evidence(part) for part in keys]
        votes = (USER_VOTES, places_in(start.documents, known) >= 0) if start else (1, None)
        counts, evidence = before.extended(np.concatenate(keys), np.concatenate(labels), np.concatenate(owners), *votes)
        return counts, np.split(evidence, np.cumsum([len(part) for part in keys])[:-1])

    inputs = [corpus.given for corpus in corpora]
    labels = [_word_labels(corpus.gold, len(corpus.given.text)) for corpus in corpora]
    word_counts, tables = count(
        start.tagger.word_counts if start else LabelCounts.empty(len(LABELS)),
        [given.wording.keys[key_rows(given)] for given in inputs],
        labels,
        document,
    )
    words = [WordEvidence(table, np.arange(len(table))) for table in tables]
    places = [tagger.scored_words(given, word if counting else None) for given, word in zip(inputs, words, strict=True)]
    features = list(map(word_features, inputs, words, places))
    targets = BinaryTargets(
        np.concatenate([label[at, :PREDICTED] for label, at in zip(labels, places, strict=True)]),
        np.repeat([corpus.weight for corpus in corpora], list(map(len, places))),
    )
    word_network = _network(start and start.tagger.word_network, joined(features), targets, WORD_UNITS, WORD_EPOCHS, 1)

    logits = list(map(tagger.word_logits, inputs, [word_network] * len(inputs), features, places))
    proposed = list(map(tagger.candidates, inputs, logits))
    proposed = [spans if len(spans.first) else corpus.gold for spans, corpus in zip(proposed, corpora, strict=True)]
    counted = [Spans.of(distinct(Spans.join([p, c.gold]).codes)) for p, c in zip(proposed, corpora, strict=True)]
    span_counts, evidence = count(
        start.tagger.span_counts if start else LabelCounts.empty(1),
        list(map(span_keys, inputs, counted)),
        [spans.among(corpus.gold)[:, None] for spans, corpus in zip(counted, corpora, strict=True)],
        [owner[spans.first] for owner, spans in zip(document, counted, strict=True)],
    )
    evidence = [table[spans.among(kept)] for table, spans, kept in zip(evidence, counted, proposed, strict=True)]
    targets = BinaryTargets(
        np.concatenate([spans.among(corpus.gold) for spans, corpus in zip(proposed, corpora, strict=True)])[:, None],
        np.concatenate([span_weights(c, spans, counting) for c, spans in zip(corpora, proposed, strict=True)]),
    )
    span_features_ = joined(list(map(span_features, inputs, proposed, logits, words, evidence)))
    span_network = _network(
        start and start.tagger.span_network, span_features_, targets, SPAN_UNITS, SPAN_EPOCHS, SPAN_MEMBERS
    )
    nested = np.concatenate([_inside(corpus.gold, corpus.gold) for corpus in corpora]).mean()
    fitted = Tagger(word_counts, word_network, span_counts, span_network, not counting or bool(nested >= MIN_NESTED))
    scores = np.split(
        span_network.logits(span_features_)[:, 0], np.cumsum([len(spans.first) for spans in proposed])[:-1]
    )
    return fitted, list(zip(proposed, scores, strict=True))


def _network(
    start: Network | None, features: Features, targets: BinaryTargets, units: int, epochs: int, members: int
) -> Network:
    schedule = Schedule(epochs, RATE, max(DECAY, PRIOR / len(targets.weight)), ROWS_PER_STEP, DROPOUT, MIN_STEPS)
    if start:
        return tuned(start, features, targets, schedule)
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


def span_weights(corpus: MarkedText, spans: Spans, counting: bool) -> Floats:
    """A document's repeats of a phrase are hardly further evidence."""
    _, phrase, repeats = np.unique(corpus.given.text.local_keys(spans), return_inverse=True, return_counts=True)
    weights: Floats = corpus.weight * repeats[phrase] ** -0.5
    if not counting:
        meant = corpus.given.wording.short_forms.written_out(spans)
        named, unmarked = meant.among(corpus.given.hits.mentions), ~spans.among(corpus.gold)
        varied = meant.among(corpus.given.variants.spans) if corpus.given.variants else named
        weights[unmarked] *= np.select([named, varied], [UNMARKED_NAME, UNMARKED_VARIANT], 1)[unmarked]
        # Whether a name within a longer mention is marked too is one corpus's habit, which says nothing of others.
        weights[(named | varied) & unmarked & _inside(spans, corpus.gold)] = 0
    return weights


def _inside(spans: Spans, others: Spans) -> Bools:
    """Whether each span lies within a longer one of the others."""
    words = int(max(spans.last.max(initial=0), others.last.max(initial=0))) + 1
    reach, size = others.highest(others.last, words)[spans.first], others.highest(others.sizes, words)[spans.first]
    inside: Bools = (reach >= spans.last) & (size > spans.sizes)
    return inside
