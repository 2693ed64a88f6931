"""The short forms that each document defines, and every use of them."""

from typing import NamedTuple

import numpy as np

from reel_db.annotation.dictionary import places_in
from reel_db.annotation.text import Spans, Text
from reel_db.linker import abbreviations
from reel_db.linker.arrays import distinct


class Uses(NamedTuple):
    short: Spans  # in order
    long: Spans  # where each is written out


def uses(text: Text) -> Uses:
    short, long = _definitions(text)
    found = [Uses(short.take(short.sizes < 0), long.take(short.sizes < 0))]
    for size in distinct(short.sizes).tolist():
        own = np.flatnonzero(short.sizes == size)
        first = np.flatnonzero(np.isin(text.typed_keys, text.typed_keys[short.first[own]]))
        first = first[first + size < len(text)]
        spans = Spans(first, first + size - 1)
        # A short form has a sense in its own document only.
        defined, keys = (
            text.keys(s, typed=True) + text.document[s.first].astype(np.uint64) for s in (short.take(own), spans)
        )
        defined, earliest = np.unique(defined, return_index=True)
        place = places_in(defined, keys)
        used = (place >= 0) & text.is_whole(spans)
        found.append(Uses(spans.take(used), long.take(own[earliest[place[used]]])))
    shorts, longs = (np.concatenate([spans.codes for spans in side]) for side in zip(*found, strict=True))
    order = np.argsort(shorts)
    return Uses(Spans.of(shorts[order]), Spans.of(longs[order]))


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
