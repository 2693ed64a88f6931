"""What an extraction gives, and its table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reel_db.data import Document, Evidence, Relation
from reel_db.identity import document_id
from reel_db.index.related import RelationReport
from reel_db.relations.extractor import quoted


class Found(NamedTuple):
    relation: Relation
    source_name: str
    target_name: str
    score: float  # a probability or, for CO_OCCURS, the G statistic

    @staticmethod
    def of(document: Document, evidence: Evidence) -> "Found":
        source, target, sentence = evidence.source, evidence.target, quoted(document.text, evidence)[0]
        relation = Relation(source.id, target.id, evidence.type, document_id(document), " ".join(sentence.split()))
        return Found(relation, source.name, target.name, evidence.score)


@dataclass
class Extraction:
    source: str  # the name that the relations are stored under
    documents: int
    found: list[Found]
    stored: RelationReport | None = None

    @property
    def relations(self) -> list[Relation]:
        return [found.relation for found in self.found]


COLUMNS = (*Relation._fields, "source_name", "target_name", "score")


def rows(found: Iterable[Found]) -> Iterator[tuple[str, ...]]:
    """The table that `relations load` reads, with its header."""
    yield COLUMNS
    for each in found:
        yield *each.relation, each.source_name, each.target_name, f"{each.score:.3f}"
