"""A document as a user's model and the co-occurrence test see it: sentences, and concepts of any kind in them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reel_db.data import Document, Evidence, Link, Span
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import Index
from reel_db.relations.kinds import KINDS, concept_kinds
from reel_db.text.tokens import Text

# An occurrence is paired with at most this many after it, which keeps the work linear in a list of thousands.
NEIGHBOURS = 25
# Stands where a quotation leaves text out.
EVIDENCE_GAP = " … "
WORD_PREFIX = 6  # a crude stem: "induced" and "induces", "associated" and "association"

_MARKS = re.compile("[,;:()]")


@dataclass(frozen=True, order=True, slots=True)
class Entity:
    """A concept that a text mentions. One that no ontology in use has is known by its gold id alone."""

    kind: str  # "chemical", "disease"...; empty if nothing says
    id: str
    ancestors: frozenset[str] = field(default=frozenset(), compare=False)  # their ids, with its own


class Occurrence(NamedTuple):
    start: int
    end: int
    sentence: int
    entity: Entity
    link: Link


Meeting = tuple[Occurrence, Occurrence]  # of two concepts, in the text's order


@dataclass
class Passage:
    document: Document
    sentences: list[Span]
    occurrences: list[Occurrence]  # in the text's order
    text: Text  # of the whole batch
    number: int  # the document's place in it

    def meetings(self, reach: int) -> Iterator[Meeting]:
        """Occurrences that lie at most `reach` sentences apart."""
        for n, first in enumerate(self.occurrences, 1):
            for second in self.occurrences[n : n + NEIGHBOURS]:
                if second.sentence - first.sentence > reach:
                    break
                if distinct(first, second):
                    yield first, second

    def evidence(self, source: Occurrence, target: Occurrence, kind: str, score: float) -> Evidence:
        first, second = sorted((source, target))
        start = min(first.start, self.sentences[first.sentence][0])
        end = max(second.end, self.sentences[second.sentence][1])
        return Evidence(source.link, target.link, kind, score, (start, end), source[:2], target[:2])

    def words(self, start: int, end: int) -> list[str]:
        """The crude stems and the punctuation in that range of characters."""
        offsets, words = self._words
        return words[bisect_left(offsets, start) : bisect_left(offsets, end)]

    @cached_property
    def _words(self) -> tuple[list[int], list[str]]:
        text, offsets, words = self.text, list[int](), list[str]()
        edge, next_edge = text.edges[self.number : self.number + 2]
        rows = slice(edge + 1, next_edge)
        columns = text.starts[rows] - text.ends[edge], text.gaps.numbers[rows], text.words.numbers[rows]
        for start, gap_number, word_number in zip(*(column.tolist() for column in columns), strict=True):
            gap, word = text.gaps.distinct[gap_number], text.words.distinct[word_number]
            for mark in _MARKS.finditer(gap):
                offsets.append(start - len(gap) + mark.start())
                words.append(mark[0])
            offsets.append(start)
            words.append("0" if word.isdigit() else word[:WORD_PREFIX].lower())
        return offsets, words


def distinct(first: Occurrence, second: Occurrence) -> bool:
    """The parts of a composite mention, or a mention inside another, state no relation."""
    return first.end <= second.start and first.entity.id != second.entity.id


def passages(documents: Sequence[Document], text: Text, indexes: Mapping[str, Index]) -> Iterator[Passage]:
    """From the links of the mentions that have offsets and no status."""
    sentences: list[list[Span]] = [[] for _ in documents]
    ranges = text.sentence_ranges(np.arange(len(text.sentences.first)))
    for number, start, end in zip(*(column.tolist() for column in ranges), strict=True):
        sentences[number].append((start, end))
    wanted = {(m.type, link.ontology, link.id) for d in documents for m in d.mentions for link in m.links}
    entities = _entities(wanted, indexes)
    for number, (document, spans) in enumerate(zip(documents, sentences, strict=True)):
        starts = [start for start, _ in spans[1:]]
        occurrences = {
            Occurrence(m.start, m.end, bisect_right(starts, m.start), entities[m.type, link.ontology, link.id], link)
            for m in document.mentions
            for link in m.links
            if spans and m.start is not None and m.end is not None and not m.status
        }
        yield Passage(document, spans, sorted(occurrences), text, number)


_Wanted = tuple[str | None, str, str]  # a mention's type, and its link's ontology and id


def _entities(wanted: set[_Wanted], indexes: Mapping[str, Index]) -> dict[_Wanted, Entity]:
    entities = {key: Entity(routing.kind_of(key[0] or ""), key[2]) for key in wanted}
    for name, index in indexes.items():
        number = {key: found[0] for key, found in index.resolve(key[2] for key in wanted if key[1] == name).items()}
        keys = [key for key in wanted if key[1] == name and key[2] in number]
        concepts = np.array([number[key[2]] for key in keys], int)
        rows, kinds = hierarchy.ancestry(index, concepts, 1.0), concept_kinds(index)[concepts].tolist()
        # Corpora spell a type in many ways, so the ontology's stands where it has only one.
        only = routing.kind_of(index.info.types[0]) if len(index.info.types) == 1 else ""
        for n, key in enumerate(keys):
            ancestors = frozenset(index.ids.take(rows.indices[rows.indptr[n] : rows.indptr[n + 1]]))
            entities[key] = Entity(only or entities[key].kind or KINDS[kinds[n]], key[2], ancestors)
    return entities
