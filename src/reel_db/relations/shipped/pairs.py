"""A batch's chemicals and diseases, and the pairs of them that stand near each other, as arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Ints, distinct, hashes, places, run_starts, spread
from reel_db.data import Document, Link
from reel_db.index.concepts import Index
from reel_db.relations.kinds import CHEMICAL, NEITHER, concept_kinds, kind_number
from reel_db.text.tokens import Keys, Text, places_in

# The weights were fitted to abstracts, so a longer text is read as passages of this many sentences.
PASSAGE = 32
# Sentences apart. The evidence quotes all that lies between the two mentions, so it must stay short enough to read.
REACH = 4
# An occurrence meets at most this many after it, which keeps the work linear in a list of thousands.
NEIGHBOURS = 25
# Ancestors further up than this say little, and a hierarchy may be thousands deep.
MAX_DEPTH = 12


class Lineage(NamedTuple):
    """A row for each concept and each of its ancestors, itself included, in the order of the concepts."""

    concept: Ints
    ancestor: Ints  # its number among the batch's concepts, or -1
    label: Keys  # the ancestor's label, hashed: labels carry over from one ontology to another, and ids do not


class EntityPairs:
    """Four tables, as parallel arrays.

    An occurrence is one link of one mention, in the text's order. An entity is a concept within one passage. A meeting
    is an affirmed occurrence of a chemical near one of a disease. A pair is two entities that meet.
    """

    def __init__(self, documents: Sequence[Document], text: Text, indexes: Mapping[str, Index]) -> None:
        self.text = text
        self._find_occurrences(documents, indexes)
        first_words = text.sentences.first
        number = places(text.document[first_words])  # of each sentence, within its document
        self.passage_of: Ints = np.cumsum(number % PASSAGE == 0) - 1  # of each sentence
        self.sentence: Ints = text.sentence[self.spans.first]
        self.passage: Ints = self.passage_of[self.sentence]
        self.line: Ints = number[self.sentence]
        self.lines_left: Ints = np.searchsorted(self.passage_of, self.passage, "right") - 1 - self.sentence
        self.lines: Ints = self.line % PASSAGE + 1 + self.lines_left  # of its passage
        # Of each entity, its code and its first occurrence; and of each occurrence, its entity.
        self.entity_codes, self.opening, self.entity = np.unique(self.passage << 32 | self.concept, True, True)
        self._find_meetings()

    def _find_occurrences(self, documents: Sequence[Document], indexes: Mapping[str, Index]) -> None:
        numbers: dict[tuple[str, str], int] = {}
        links: list[Link] = []
        columns: list[int] = []
        types: list[str | None] = []
        for n, document in enumerate(documents):
            for mention in document.mentions:
                if mention.start is not None and mention.end is not None and mention.end <= len(document.text):
                    for link in mention.links:
                        links.append(link)
                        types.append(mention.type)
                        concept = numbers.setdefault((link.ontology, link.id), len(numbers))
                        columns += (n, mention.start, mention.end, concept, mention.status is None)
        document_number, start, end, concept_number, affirmed = np.array(columns, int).reshape(-1, 5).T
        # Concepts are numbered in the order of their keys, so that no tie depends on the other documents of the batch.
        keys = sorted(numbers)
        concept_number = np.argsort([numbers[key] for key in keys])[concept_number].astype(int)
        kinds, self.lineage = _describe(keys, indexes)
        kind = kinds[concept_number]
        untold = np.flatnonzero(kind == NEITHER)
        by_type = {name: kind_number(name) for name in set(types)}
        kind[untold] = [by_type[types[row]] for row in untold.tolist()]
        spans = self.text.covering(document_number, start, end)
        kept = np.flatnonzero((kind != NEITHER) & (spans.sizes > 0) & (start >= 0))
        kept = kept[np.lexsort((concept_number[kept], spans.codes[kept]))]
        self.links = [links[row] for row in kept.tolist()]
        self.spans = spans.take(kept)
        self.start, self.end, self.concept = start[kept], end[kept], concept_number[kept]
        self.is_chemical: Bools = kind[kept] == CHEMICAL
        self.affirmed: Bools = affirmed[kept] > 0

    def _find_meetings(self) -> None:
        rows = np.flatnonzero(self.affirmed)
        sentence, after = self.sentence[rows], np.arange(1, len(rows) + 1)
        ends = np.searchsorted(sentence, sentence + np.minimum(self.lines_left[rows], REACH), "right")
        first, second = (rows[each] for each in spread(after, np.minimum(ends - after, NEIGHBOURS)))
        gap = self.spans.first[second] - self.spans.last[first] - 1
        kept = (self.is_chemical[first] != self.is_chemical[second]) & (gap >= 0)
        kept &= self.concept[first] != self.concept[second]
        first, second, gap = first[kept], second[kept], gap[kept]
        apart, forward = self.sentence[second] - self.sentence[first], self.is_chemical[first]
        codes = self.entity[np.where(forward, first, second)] << 32 | self.entity[np.where(forward, second, first)]
        order = np.lexsort((apart << 32 | gap, codes))
        opens = run_starts(codes[order])
        # A pair keeps its nearest meeting, and any others within one sentence.
        kept = opens | (apart[order] == 0)
        order, opens = order[kept], opens[kept]
        self.first, self.second, self.gap, self.apart = first[order], second[order], gap[order], apart[order]
        self.pair: Ints = np.cumsum(opens) - 1
        self.nearest: Ints = np.flatnonzero(opens)  # of each pair, a meeting
        self.in_sentence: Ints = np.flatnonzero(self.apart == 0)  # the meetings that can be read
        self.codes: Ints = codes[order][opens]
        self.chemical, self.disease = self.codes >> 32, self.codes & 0xFFFFFFFF  # of each pair, its entities

    def __len__(self) -> int:
        return len(self.codes)

    def ancestors(self) -> tuple[Ints, Ints]:
        """Each entity that lies under another of its passage, and that other."""
        inside = self.lineage.ancestor >= 0
        inside &= self.lineage.ancestor != self.lineage.concept
        concept, ancestor = self.lineage.concept[inside], self.lineage.ancestor[inside]
        entity, row = rows_of(concept, self.entity_codes & 0xFFFFFFFF)
        above = places_in(self.entity_codes, self.entity_codes[entity] >> 32 << 32 | ancestor[row])
        return entity[above >= 0], above[above >= 0]


def rows_of(owners: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Given each row's owner in ascending order, the rows of each wanted one, as (which of `wanted`, row)."""
    counts = np.bincount(owners, minlength=wanted.max(initial=0) + 1)
    return spread((np.cumsum(counts) - counts)[wanted], counts[wanted])


def _describe(keys: list[tuple[str, str]], indexes: Mapping[str, Index]) -> tuple[Ints, Lineage]:
    """The kind and the ancestors of each (ontology, id). One that is in no ontology has neither."""
    kinds = np.full(len(keys), NEITHER)
    parts = [Lineage(np.empty(0, int), np.empty(0, int), np.empty(0, np.uint64))]
    for name, index in sorted(indexes.items()):
        rows = np.array([row for row, key in enumerate(keys) if key[0] == name], int)
        numbers = index.numbers([keys[row][1] for row in rows.tolist()])
        rows, numbers = rows[numbers >= 0], numbers[numbers >= 0]
        kinds[rows] = concept_kinds(index)[numbers]
        found = frontier = rows << 32 | numbers
        for _ in range(MAX_DEPTH):
            owners, parents = index.parents.take(frontier & 0xFFFFFFFF)
            if not len(frontier := distinct(frontier[owners] >> 32 << 32 | parents)):
                break
            found = np.append(found, frontier)
        found = distinct(found)
        ancestors, which = np.unique(found & 0xFFFFFFFF, return_inverse=True)
        labels = hashes(label.casefold().removesuffix("s") for label in index.labels.take(ancestors))
        order = np.argsort(numbers)
        among = np.append(rows[order], -1)[places_in(numbers[order], ancestors)]
        parts.append(Lineage(found >> 32, among[which], labels[which]))
    return kinds, Lineage(*map(np.concatenate, zip(*parts, strict=True)))
