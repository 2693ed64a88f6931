"""The short forms that each document defines, and every use of them."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from reel_db.arrays import distinct
from reel_db.text import abbreviations
from reel_db.text.tokens import Spans, Text, places_in


class ShortForms(NamedTuple):
    short: Spans  # in order
    long: Spans  # where each is written out

    @staticmethod
    def of(text: Text) -> "ShortForms":
        """They are found once for a text, however many stages ask."""
        if text not in _FOUND:
            _FOUND[text] = ShortForms._find(text)
        return _FOUND[text]

    @staticmethod
    def _find(text: Text) -> "ShortForms":
        short, long = _definitions(text)
        # A document has one sense for each short form: the first that it gives.
        keys, earliest = np.unique(text.local_keys(short, typed=True), return_index=True)
        first = np.flatnonzero(places_in(distinct(text.typed_keys[short.first]), text.typed_keys) >= 0)
        spans = Spans.join([Spans(first, first + size - 1) for size in distinct(short.sizes).tolist()])
        spans = Spans.of(np.sort(spans.codes[spans.last + 1 < len(text)]))
        place = places_in(keys, text.local_keys(spans, typed=True))
        used = (place >= 0) & text.is_whole(spans)
        return ShortForms(spans.take(used), long.take(earliest[place[used]]))

    def written_out(self, spans: Spans) -> Spans:
        """The spans, with each short form's long form in its place."""
        long = self.short.values_at(spans, self.long.codes, -1)
        return Spans.of(np.where(long < 0, spans.codes, long))

    def with_short_forms(self, spans: Spans) -> Spans:
        """A defined short form is one of the spans exactly if another ends its long form and covers half of it."""
        spans = spans.take(~spans.among(self.short))
        order = np.lexsort((spans.first, spans.last))
        longest = np.append(spans.sizes[order], 0)[places_in(spans.last[order], self.long.last)]
        return Spans.join([spans, self.short.take(2 * longest >= self.long.sizes)])


_FOUND: WeakKeyDictionary[Text, ShortForms] = WeakKeyDictionary()


def _definitions(text: Text) -> tuple[Spans, Spans]:
    rows = []
    for n, content in enumerate(text.texts):
        for short, long, bracket in abbreviations.bracketed(content):
            if long:
                rows.append((n, *_range(content, short, bracket), *_range(content, long, bracket)))
    document, *bounds = np.array(rows, int).reshape(-1, 5).T
    shorts, longs = text.covering(document, *bounds[:2]), text.covering(document, *bounds[2:])
    worded = (shorts.sizes > 0) & (longs.sizes > 0)
    return shorts.take(worded), longs.take(worded)


def _range(content: str, form: str, bracket: int) -> tuple[int, int]:
    """Where a form stands: just inside the bracket, or else just before it, however its words are spaced."""
    inside = content[bracket + 1 : bracket + abbreviations.MAX_LONG]
    if inside.lstrip().startswith(form):
        start = content.index(form, bracket)
        return start, start + len(form)
    origin = max(0, bracket - abbreviations.MAX_LONG)
    before, words = content[origin:bracket], form.split()
    rest = before.rsplit(None, len(words) - 1)[0]
    return origin + len(rest) - len(words[0]), bracket
