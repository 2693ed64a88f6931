"""The mentions of one ontology."""

import numpy as np

from reel_db.annotation.dictionary import places_in
from reel_db.annotation.names import Names, Verdict
from reel_db.annotation.shortened import Uses
from reel_db.annotation.text import Spans, Text
from reel_db.linker.arrays import Bools, Floats, Ints
from reel_db.linker.index import Index
from reel_db.linker.method import Model


class Finder:
    def __init__(self, index: Index, allowed: Bools | None, model: Model | None) -> None:
        self._names = Names(index, allowed)

    def find(self, text: Text, uses: Uses) -> tuple[Spans, Floats]:
        """Spans, which may overlap, and how sure each is."""
        hits = self._names.find(text)
        spans = with_short_forms(hits.spans.take(hits.verdicts >= Verdict.SYNONYM), uses)
        return spans, np.ones(len(spans.first))


def with_short_forms(spans: Spans, uses: Uses) -> Spans:
    """A defined short form is a mention exactly if one ends its long form and covers half of it."""
    spans = spans.take(places_in(uses.short.codes, spans.codes) < 0)
    order = np.lexsort((spans.first, spans.last))
    longest = places_in(spans.last[order], uses.long.last)
    named = 2 * np.append(spans.sizes[order], 0)[longest] >= uses.long.sizes
    return Spans.of(np.concatenate([spans.codes, uses.short.codes[named]]))


def disjoint(spans: Spans, order: Ints) -> Ints:
    """The rows, taken in that order, that overlap none taken before them."""
    taken, rows = bytearray(int(spans.last.max(initial=0)) + 1), []
    for row, first, end in zip(
        order.tolist(), spans.first[order].tolist(), (spans.last[order] + 1).tolist(), strict=True
    ):
        if taken.find(1, first, end) < 0:
            taken[first:end] = b"\1" * (end - first)
            rows.append(row)
    return np.array(rows, int)
