"""Whether a text says that what it mentions is there, or denies it, doubts it or gives it to a relative."""

import re
from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Ints, distinct, group_max, matches, spread
from reel_db.data import Document, Mention
from reel_db.text.passages import cued_passages
from reel_db.text.scopes import FAMILY, NEGATED, UNCERTAIN, scopes
from reel_db.text.tokens import Spans, Text, chained, places_in
from reel_db.text.word_classes import coded, cue_places

# Of two that apply, the later wins: "no family history of gout" is negated.
_RANKED = (None, UNCERTAIN, FAMILY, NEGATED)
_NON = re.compile(r"\bnon[-‐‑ ]?$", re.IGNORECASE)
_NON_ENDINGS = ("on", "on-", "on ", "ON-", "ON ", "‐", "‑")
# Only so many places of a mention with no offsets are read, which keeps the work linear where both are many.
_MAX_OCCURRENCES = 50


def mark(documents: Sequence[Document], text: Text | None = None) -> None:
    """Set the `status` of each mention that has none from the sentence around it. `text` is the documents' texts.

    A mention with no offsets, or wrong ones, gets a status only if it has the same wherever the text has its words.
    """
    placed, ranges, loose = _located(documents)
    rows: Ints = np.arange(len(placed))
    if text is None:
        texts = [document.text for document in documents]
        if placed and not loose:
            texts, rows, ranges = cued_passages(texts, ranges)
        if not len(rows) and not loose:
            return
        text = Text(texts)
    origin = text.ends[text.edges[ranges[:, 0]]]
    first = np.searchsorted(text.ends, origin + ranges[:, 1], "right")
    last = np.searchsorted(text.starts, origin + ranges[:, 2]) - 1
    owners, occurrences = _occurrences(text, loose)
    of_placed, of_loose = np.split(_ranks(text, Spans.join([Spans(first, last), occurrences])), [len(rows)])
    highest, lowest = group_max(owners, of_loose, len(loose)), -group_max(owners, -of_loose, len(loose), -len(_RANKED))
    found = [(placed[rows[n]], of_placed[n]) for n in np.flatnonzero(of_placed).tolist()]
    found += [(loose[n][1], highest[n]) for n in np.flatnonzero((highest > 0) & (highest == lowest)).tolist()]
    for mention, rank in found:
        mention.status = mention.status or _RANKED[rank]


def _located(documents: Sequence[Document]) -> tuple[list[Mention], Ints, list[tuple[int, Mention]]]:
    """The mentions with true offsets, each one's document, start and end, and the others with their documents."""
    placed, offsets, loose = [], list[int](), []
    for n, document in enumerate(documents):
        content = document.text
        for mention in document.mentions if content else ():
            start = mention.start
            if start is not None and start >= 0 and content.startswith(mention.text, start):
                offsets += n, start, start + len(mention.text)
                if content.endswith(_NON_ENDINGS, 0, start) and _NON.search(content, max(0, start - 4), start):
                    mention.status = mention.status or NEGATED  # "diabetic" is only part of the word "non-diabetic"
            elif mention.spans and 0 <= mention.spans[0][0] <= mention.spans[-1][1] <= len(content):
                offsets += n, mention.spans[0][0], mention.spans[-1][1]
            else:
                loose.append((n, mention))
                continue
            placed.append(mention)
    return placed, np.array(offsets, int).reshape(-1, 3), loose


def _ranks(text: Text, spans: Spans) -> Ints:
    """Each span's status, as its place in `_RANKED`. Only sentences with a mention and a cue are read."""
    ranks = np.zeros(len(spans.first), int)
    has_cue = np.zeros(len(text.sentences.first) + 1, bool)
    has_cue[text.sentence[cue_places(text) | text.gaps.each(_asks)]] = True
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
