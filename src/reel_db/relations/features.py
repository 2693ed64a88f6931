"""A document's candidate pairs, and what a model from `relations train` sees of each.

BO-LSTM's channels are here as sparse features: the words between and around the two mentions, and both concepts'
ancestors. Corpora such as BC5CDR annotate a relation for the whole document, so a pair also has features of that.
A model's weights mean these features: a change to any of them needs a new `VERSION`, with the old one kept readable.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from heapq import nsmallest
from itertools import chain, pairwise, product
from typing import NamedTuple

from reel_db.relations.passages import NEIGHBOURS, Entity, Meeting, Occurrence, Passage, distinct

VERSION = 1
# Sentences apart. With the title's concepts, which meet all others, this reaches 99.9% of BC5CDR train's pairs.
REACH = 4
# Of a pair's meetings, the nearest few say all that the rest do.
MEETINGS = 4
# Between mentions further apart than this many words, only those next to each are read.
MAX_BETWEEN = 12
AROUND = 3


class CandidatePair(NamedTuple):
    first: Entity  # the first by kind or, in one kind, in the text
    second: Entity
    nearest: Meeting
    features: set[str]


def candidates(passage: Passage, kinds: Collection[tuple[str, str]] | None) -> Iterator[CandidatePair]:
    """Each pair of concepts once, if its kinds are among those given."""
    reader = _Reader(passage)
    met: dict[tuple[Entity, Entity], list[Meeting]] = defaultdict(list)
    for meeting in chain(passage.meetings(REACH), reader.title_meetings()):
        a, b = sorted((each.entity for each in meeting), key=lambda e: (e.kind, reader.occurrences[e][0]))
        if kinds is None or (a.kind, b.kind) in kinds:
            met[a, b].append(meeting)
    for (a, b), meetings in met.items():
        nearest = nsmallest(MEETINGS, set(meetings), key=_distance)
        yield CandidatePair(a, b, nearest[0], set(reader.features(a, b, nearest)))


def _distance(meeting: Meeting) -> tuple[int, int, int]:
    first, second = meeting
    return second.sentence - first.sentence, second.start - first.end, first.start


def _bucket(count: int) -> int:
    """0, 1, 2 to 3, 4 to 7, 8 and over."""
    return min(count.bit_length(), 4)


class _Reader:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.occurrences: dict[Entity, list[Occurrence]] = defaultdict(list)
        self.in_sentence: dict[int, list[Occurrence]] = defaultdict(list)
        for occurrence in passage.occurrences:
            self.occurrences[occurrence.entity].append(occurrence)
            self.in_sentence[occurrence.sentence].append(occurrence)
        self.kinds = Counter(entity.kind for entity in self.occurrences)
        self.title = self.in_sentence[0][:NEIGHBOURS]
        self.most: dict[str, int] = defaultdict(int)
        for entity, found in self.occurrences.items():
            self.most[entity.kind] = max(self.most[entity.kind], len(found))
        # Annotators relate the most specific concept that the document names.
        self.general = {ancestor for e in self.occurrences for ancestor in e.ancestors if ancestor != e.id}

    def title_meetings(self) -> Iterator[Meeting]:
        firsts = (found[0] for found in self.occurrences.values())
        return ((a, b) for a, b in product(self.title, firsts) if distinct(a, b))

    def features(self, a: Entity, b: Entity, meetings: list[Meeting]) -> Iterator[str]:
        shared = [meeting for meeting in meetings if meeting[0].sentence == meeting[1].sentence]
        apart = f"apart {_bucket(_distance(meetings[0])[0])}"
        yield from (f"kinds {a.kind} {b.kind}", f"pair {a.id} {b.id}", apart, f"shared {len(shared)}")
        (standing_a, around_a), (standing_b, around_b) = self.described[a], self.described[b]
        yield from (f"1 {feature}" for feature in chain(standing_a, around_a))
        yield from (f"2 {feature}" for feature in chain(standing_b, around_b))
        yield from (f"{bool(shared)} {n} {x}" for n, each in enumerate((standing_a, standing_b)) for x in each)
        for meeting in shared:
            yield from self.in_one_sentence(*meeting, forward=meeting[0].entity == a)

    def in_one_sentence(self, first: Occurrence, second: Occurrence, forward: bool) -> Iterator[str]:
        between = self.passage.words(first.end, second.start)
        yield f"{forward} gap {_bucket(len(between) // 2)}"
        if len(between) <= AROUND:
            yield f"{forward} is {' '.join(between)}"
        if len(between) <= MAX_BETWEEN:
            yield from (f"{forward} between {word}" for word in between)
            yield from (f"between {word}" for word in between)
            yield from (f"{forward} between {x} {y}" for x, y in pairwise(between))
        yield from (f"{forward} next {word}" for word in between[:AROUND])
        yield from (f"{forward} last {word}" for word in between[-AROUND:])
        yield from (f"{forward} before {word}" for word in self.before(first))
        yield from (f"{forward} after {word}" for word in self.after(second))

    @cached_property
    def described(self) -> dict[Entity, tuple[list[str], set[str]]]:
        """Each concept's standing in the document, and its ancestors and neighbouring words."""
        return {e: (self.standing(e, found), set(self.surroundings(e, found))) for e, found in self.occurrences.items()}

    def standing(self, entity: Entity, found: list[Occurrence]) -> list[str]:
        rival_in_title = any(each.entity.kind == entity.kind and each.entity != entity for each in self.title)
        return [
            f"title {found[0].sentence == 0} {rival_in_title}",
            f"closing {found[-1].sentence >= len(self.passage.sentences) - 2}",
            f"count {_bucket(len(found))}",
            f"share {3 * len(found) // self.most[entity.kind]}",
            f"rivals {_bucket(self.kinds[entity.kind])}",
            f"general {entity.id in self.general}",
        ]

    def surroundings(self, entity: Entity, found: list[Occurrence]) -> Iterator[str]:
        yield from (f"under {ancestor}" for ancestor in entity.ancestors | {entity.id})
        for occurrence in found[: 2 * MEETINGS]:
            before, after = self.before(occurrence), self.after(occurrence)
            yield from (f"left {' '.join(before[-n:])}" for n in (1, 2))
            yield from (f"right {' '.join(after[:n])}" for n in (1, 2))

    def before(self, occurrence: Occurrence) -> list[str]:
        return self.passage.words(self.passage.sentences[occurrence.sentence][0], occurrence.start)[-AROUND:]

    def after(self, occurrence: Occurrence) -> list[str]:
        return self.passage.words(occurrence.end, self.passage.sentences[occurrence.sentence][1])[:AROUND]
