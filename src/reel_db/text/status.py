"""Whether a text says that what it mentions is there, or denies it, doubts it or gives it to a relative."""

from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Ints, distinct, group_max, matches, spread
from reel_db.data import Document, Mention
from reel_db.text.scopes import FAMILY, NEGATED, UNCERTAIN, scopes
from reel_db.text.tokens import Spans, Text, chained, places_in
from reel_db.text.word_classes import coded, may_be_cue

# Of two that apply, the later wins: "no family history of gout" is negated.
_RANKED = (None, UNCERTAIN, FAMILY, NEGATED)
_NON = ("non", "non-", "non ", "non‐", "non‑")
# Only so many places of a mention with no offsets are read, which keeps the work linear where both are many.
_MAX_OCCURRENCES = 50


def mark(documents: Sequence[Document], text: Text | None = None) -> None:
    """Set the `status` of each mention that has none from the sentence around it. `text` is the documents' texts.

    A mention with no offsets, or wrong ones, gets a status only if it has the same wherever the text has its words.
    """
    placed: list[Mention] = []
    loose: list[tuple[int, Mention]] = []
    offsets: list[int | None] = []
    for n, document in enumerate(documents):
        content = document.text
        for mention in document.mentions if content else ():
            start = mention.start
            if start is not None and start >= 0 and content.startswith(mention.text, start):
                placed.append(mention)
                offsets += n, start, start + len(mention.text)
            elif mention.spans and 0 <= mention.spans[0][0] <= mention.spans[-1][1] <= len(content):
                placed.append(mention)
                offsets += n, mention.spans[0][0], mention.spans[-1][1]
            else:
                loose.append((n, mention))
    if not placed and not loose:
        return
    text = text or Text([document.text for document in documents])
    document_of, starts, ends = np.array(offsets, int).reshape(-1, 3).T
    origin = text.ends[text.edges[document_of]]
    spans = Spans(np.searchsorted(text.ends, origin + starts, "right"), np.searchsorted(text.starts, origin + ends) - 1)
    owners, occurrences = _occurrences(text, loose)
    ranks = _ranks(text, Spans.join([spans, occurrences]))

    for row in np.flatnonzero(text.starts[spans.first] < origin + starts).tolist():  # "diabetic" in "non-diabetic"
        prefix = text.texts[document_of[row]][text.starts[spans.first[row]] - origin[row] : starts[row]]
        ranks[row] = _RANKED.index(NEGATED) if prefix.lower() in _NON else ranks[row]
    highest = group_max(owners, ranks[len(placed) :], len(loose))
    agreed = highest * (highest == -group_max(owners, -ranks[len(placed) :], len(loose), -len(_RANKED)))
    ranks, mentions = np.append(ranks[: len(placed)], agreed), placed + [mention for _, mention in loose]
    for row in np.flatnonzero(ranks).tolist():
        mentions[row].status = mentions[row].status or _RANKED[ranks[row]]


def _ranks(text: Text, spans: Spans) -> Ints:
    """Each span's status, as its place in `_RANKED`. Only sentences with a mention and a cue are read."""
    ranks = np.zeros(len(spans.first), int)
    has_cue = np.zeros(len(text.sentences.first) + 1, bool)
    has_cue[text.sentence[text.words.each(may_be_cue) | text.gaps.each(_asks)]] = True
    rows = np.flatnonzero((spans.sizes > 0) & has_cue[text.sentence[spans.first]])
    if not len(rows):
        return ranks
    spans = spans.take(rows)
    sentences = text.sentences.take(distinct(text.sentence[spans.first]))
    words = spread(sentences.first, sentences.sizes)[1]
    first = np.searchsorted(words, spans.first)
    last = np.searchsorted(words, spans.last, "right") - 1
    codes, places = coded(text, words, Spans(first, last).highest(np.ones_like(first), len(words)) > 0)
    ranked = np.array([(_RANKED.index(status), *part) for status, scope in scopes(codes) for part in scope], int)
    rank, start, end = ranked.reshape(-1, 3).T
    ranks[rows] = Spans(start, end - 1).highest(rank, len(codes))[places[first]]
    return ranks


def _asks(gap: str) -> bool:
    return gap.endswith("?")


def _occurrences(text: Text, mentions: Sequence[tuple[int, Mention]]) -> tuple[Ints, Spans]:
    """Every place where a mention's document has its words, as (which mention, span)."""
    if not mentions:
        return np.empty(0, int), Spans.join([])
    sought = Text([mention.text for _, mention in mentions])
    documents = np.array([n for n, _ in mentions], np.uint64)
    wholes = sought.wholes
    first = np.flatnonzero(places_in(distinct(sought.word_keys[wholes.first]), text.word_keys) >= 0)
    spans = Spans.join([Spans(first, first + size - 1) for size in distinct(wholes.sizes).tolist() if size])
    spans = spans.take(spans.last + 1 < len(text))
    keys = text.local_keys(spans)
    order = np.argsort(keys)
    owners, found = matches(keys[order], chained(sought.keys(wholes), documents), _MAX_OCCURRENCES)
    return owners, spans.take(order[found])
