"""A document as the extractors see it: sentences, and the concepts that occur in them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from reel_db.data import Document, Mention, Span
from reel_db.documents.annotated import anchored
from reel_db.documents.mentions import misplaced
from reel_db.identity import document_id
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import Index
from reel_db.running.stream import batches
from reel_db.text.sentences import sentences

# An occurrence is paired with at most this many after it, which keeps the work linear in a list of thousands.
NEIGHBOURS = 25
# Stands between the two sentences of a pair that shares none.
EVIDENCE_GAP = " … "


@dataclass(frozen=True, order=True, slots=True)
class Entity:
    """A concept that a text mentions. One that no ontology in use has is known by its gold id alone."""

    kind: str  # "chemical", "disease"...; empty if nothing says
    id: str
    name: str = field(default="", compare=False)
    ancestors: frozenset[str] = field(default=frozenset(), compare=False)  # their ids, with its own


class Occurrence(NamedTuple):
    start: int
    end: int
    sentence: int
    entity: Entity


Meeting = tuple[Occurrence, Occurrence]  # of two concepts, in the text's order


@dataclass
class Passage:
    document: Document
    sentences: list[Span]
    occurrences: list[Occurrence]  # in the text's order

    def meetings(self, reach: int) -> Iterator[Meeting]:
        """Occurrences that lie at most `reach` sentences apart."""
        for n, first in enumerate(self.occurrences, 1):
            for second in self.occurrences[n : n + NEIGHBOURS]:
                if second.sentence - first.sentence > reach:
                    break
                if distinct(first, second):
                    yield first, second

    def evidence(self, meeting: Meeting) -> tuple[str, str]:
        """The document's id, and the one or two sentences of the meeting."""
        spans = (self.sentences[n] for n in sorted({occurrence.sentence for occurrence in meeting}))
        quoted = (" ".join(self.document.text[start:end].split()) for start, end in spans)
        return document_id(self.document), EVIDENCE_GAP.join(quoted)


def distinct(first: Occurrence, second: Occurrence) -> bool:
    """The parts of a composite mention, or a mention inside another, state no relation."""
    return first.end <= second.start and first.entity.id != second.entity.id


def passages(documents: Iterable[Document], indexes: Sequence[Index], gold: bool) -> Iterator[Passage]:
    """From the mentions' links or, with `gold`, from their gold ids."""
    for batch in batches(documents):
        placed = [_placed(document) for document in batch]
        wanted = {(m.type, *concept) for mentions in placed for m in mentions for concept in _concepts(m, gold)}
        entities = _entities(wanted, indexes)
        for document, mentions in zip(batch, placed, strict=True):
            spans = sentences(document.text)
            starts = [start for start, _ in spans]
            occurrences = {
                Occurrence(m.start, m.end, bisect_right(starts, m.start) - 1, entities[m.type, *concept])
                for m in mentions
                for concept in _concepts(m, gold)
                if m.start is not None and m.end is not None
            }
            yield Passage(document, spans, sorted(occurrences))


def _concepts(mention: Mention, gold: bool) -> list[tuple[str, str]]:
    """(ontology, id), the ontology being empty for a gold id."""
    if gold:
        return [("", identifier) for identifier in mention.gold or ()]
    return [(link.ontology, link.id) for link in mention.links]


def _placed(document: Document) -> list[Mention]:
    """The mentions that stand in the text. One whose offsets are missing or wrong is looked for there."""
    if not document.text:
        return []
    wrong = set(map(id, misplaced(document)))
    mentions = [replace(m, start=None, end=None, spans=()) if id(m) in wrong else m for m in document.mentions]
    found = anchored(replace(document, mentions=mentions)).mentions
    return [mention for mention in found if mention.text and (mention.end or 0) <= len(document.text)]


_Wanted = tuple[str | None, str, str]  # a mention's type, then what `_concepts` gives


def _entities(wanted: set[_Wanted], indexes: Sequence[Index]) -> dict[_Wanted, Entity]:
    serving = {mention_type: routing.serving(indexes, mention_type) for mention_type in {key[0] for key in wanted}}
    entities = {key: Entity(routing.kind_of(key[0] or ""), key[2]) for key in wanted}
    for index in reversed(indexes):  # so that the first to have a gold id keeps it
        own = [key for key in wanted if (key[1] == index.info.name if key[1] else index in serving[key[0]])]
        number = {identifier: found[0] for identifier, found in index.resolve(key[2] for key in own).items()}
        own = [key for key in own if key[2] in number]
        rows = hierarchy.ancestry(index, np.array([number[key[2]] for key in own], int), 1.0)
        # Corpora spell a type in many ways, so the ontology's stands where it has only one.
        kind = routing.kind_of(index.info.types[0]) if len(index.info.types) == 1 else ""
        for n, key in enumerate(own):
            ancestors = frozenset(index.ids.take(rows.indices[rows.indptr[n] : rows.indptr[n + 1]]))
            entities[key] = Entity(kind or entities[key].kind, key[2], index.labels[number[key[2]]], ancestors)
    return entities
