"""Which stored mention is which, after a text or a table has changed.

A decision must never land on another mention, so what is ambiguous stays unmatched.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from reel_db.cypher.documents import StoredMention
from reel_db.data import Mention, Span
from reel_db.identity import row_cells

CONTEXT_WORDS = 6  # on each side: enough to tell a paper's sentences apart, and short enough to survive an edit nearby
CONTEXT_CHARACTERS = 40 * CONTEXT_WORDS  # in which to look for them
MOST_COMPARISONS = 250_000  # among equal mentions whose surroundings all changed. More would take seconds
_WORD = re.compile(r"\w+")

Features = frozenset[Hashable]
Pairs = dict[int, int]  # from a place among the old to a place among the new


def _grouped(places: Iterable[int], key: Callable[[int], Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for place in places:
        groups[key(place)].append(place)
    return groups


def _most_alike(old: Mapping[int, Features], new: Mapping[int, Features]) -> Pairs:
    """The pairs in which each shares more with the other than with any third, and at least half of what it could."""
    if len(old) * len(new) > MOST_COMPARISONS:
        return {}

    def favourite(features: Features, others: Mapping[int, Features]) -> int | None:
        best = Counter({place: len(features & theirs) for place, theirs in others.items()}).most_common(2)
        if not best or not best[0][1] or (len(best) == 2 and best[0][1] == best[1][1]):
            return None
        place, shared = best[0]
        return place if 2 * shared >= min(len(features), len(others[place])) else None

    chosen = {place: favourite(features, new) for place, features in old.items()}
    return {i: j for i, j in chosen.items() if j is not None and favourite(new[j], old) == i}


def span_mover(old_text: str, new_text: str, related: bool) -> Callable[[Span], Span | None]:
    """Where a span of the old text is in the new one, judged by the words around it.

    In `related` texts, words that occur once in each are the same mention whatever surrounds them.
    """

    @cache
    def moves(words: str, joined: tuple[bool, bool]) -> Pairs:
        old, new = dict(_contexts(old_text, words, joined)), dict(_contexts(new_text, words, joined))
        if related and len(old) == len(new) == 1:
            return dict(zip(old, new, strict=True))
        pairs: Pairs = {}
        now = _grouped(new, new.__getitem__)
        for context, starts in _grouped(old, old.__getitem__).items():
            if len(starts) == len(now[context]):
                pairs.update(zip(starts, now[context], strict=True))
        for before, after in pairs.items():
            del old[before], new[after]
        return pairs | _most_alike(old, new)

    def move(span: Span) -> Span | None:
        start, end = span
        if not start < end <= len(old_text):
            return None
        moved = moves(old_text[start:end], _joined(old_text, start, end)).get(start)
        return None if moved is None else (moved, moved + end - start)

    return move


def _joined(text: str, start: int, end: int) -> tuple[bool, bool]:
    """Whether a letter or digit touches each end of the span: the "pain" in "Spain" is another mention."""
    return text[max(0, start - 1) : start].isalnum(), text[end : end + 1].isalnum()


def _contexts(text: str, words: str, joined: tuple[bool, bool]) -> Iterator[tuple[int, Features]]:
    """Each place where the words occur, with the words on either side by their distance."""
    start = text.find(words)
    while start >= 0:
        end = start + len(words)
        if _joined(text, start, end) == joined:
            before = _WORD.findall(text, max(0, start - CONTEXT_CHARACTERS), start)[: -CONTEXT_WORDS - 1 : -1]
            after = _WORD.findall(text, end, end + CONTEXT_CHARACTERS)[:CONTEXT_WORDS]
            yield start, frozenset([*((-n, word) for n, word in enumerate(before, 1)), *enumerate(after)])
        start = text.find(words, start + 1)


class RowMatcher:
    """Matches mentions that have no offsets, such as a table's rows: by id, then by the rest of their row.

    `editable` holds the places of the old ones that came from the input's own source, and so may have been edited.
    With `same_order`, the input lists the same texts in the same order as before.
    """

    def __init__(self, old: Sequence[StoredMention], new: Sequence[Mention], editable: set[int], same_order: bool):
        self._stored, self._old, self._new = old, [stored.mention for stored in old], new
        self._editable, self._same_order = editable, same_order
        # An id that now belongs to another text only counts the rows.
        texts = {(str(mention.id), mention.text) for mention in new if mention.id is not None}
        ids = {identifier for identifier, _ in texts}
        self._ids_hold = not any(str(m.id) in ids and (str(m.id), m.text) not in texts for m in self._old)
        self._pairs: Pairs = {}
        self._taken: set[int] = set()

    def pairs(self) -> Pairs:
        listed = _grouped(range(len(self._new)), lambda j: self._new[j].text)
        for text, old in _grouped(range(len(self._old)), lambda i: self._old[i].text).items():
            self._match_equal_texts(old, listed[text])
        return self._pairs

    def _match_equal_texts(self, old: list[int], new: list[int]) -> None:
        self._match_by(old, new, lambda mention: (self._id(mention), mention.key))
        old_left, new_left = self._left(old, new)
        if not (old_left and new_left):
            return
        # A side that has no keys came from JSON, or was stored before rows had them.
        keyless = not any(self._old[i].key for i in old_left) or not any(self._new[j].key for j in new_left)
        edited = old if keyless else [i for i in old if i in self._editable]
        self._match_by(edited, new, self._id)
        old_left, new_left = self._left(edited, new)
        # What all these rows have, such as their document's id, says nothing about which is which.
        keys = [*(self._old[i].key for i in edited), *(self._new[j].key for j in new)]
        common = frozenset.intersection(*map(row_cells, keys))
        before = {i: row_cells(self._old[i].key) - common for i in old_left}
        after = {j: row_cells(self._new[j].key) - common for j in new_left}
        self._accept(_most_alike(before, after).items())
        unknown = not any(before.values()) or not any(after.values())
        if len(edited) == len(new) == 1 or (unknown and self._same_order and len(before) == len(after)):
            self._accept(zip(*self._left(edited, new), strict=False))
        # Equal texts get equal automatic links, so which undecided mention is which does not matter.
        undecided = [i for i in edited if not self._stored[i].decided]
        self._add(zip(*self._left(undecided, new), strict=False))

    def _match_by(self, old: list[int], new: list[int], key: Callable[[Mention], Hashable]) -> None:
        """Match those with equal keys, in order. Where some of them were deleted, nothing says which."""
        old, new = self._left(old, new)
        listed = _grouped(new, lambda j: key(self._new[j]))
        for value, equal in _grouped(old, lambda i: key(self._old[i])).items():
            if value is not None and (len(equal) <= len(listed[value]) or self._decided_alike(equal)):
                self._add(zip(equal, listed[value], strict=False))

    def _decided_alike(self, old: list[int]) -> bool:
        return len({(self._stored[i].decided, self._stored[i].removed, *self._old[i].links) for i in old}) == 1

    def _id(self, mention: Mention) -> str | None:
        return str(mention.id) if self._ids_hold and mention.id is not None else None

    def _left(self, old: list[int], new: list[int]) -> tuple[list[int], list[int]]:
        return [i for i in old if i not in self._pairs], [j for j in new if j not in self._taken]

    def _accept(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Add the pairs whose ids do not say that they differ."""
        self._add((i, j) for i, j in pairs if len({self._id(self._old[i]), self._id(self._new[j])} - {None}) < 2)

    def _add(self, pairs: Iterable[tuple[int, int]]) -> None:
        for i, j in pairs:
            self._pairs[i] = j
            self._taken.add(j)
