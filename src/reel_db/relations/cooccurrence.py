"""Pairs that share sentences more often than chance. This serves ontologies that give no chemical and disease."""

from collections import Counter
from collections.abc import Iterable
from math import log

from reel_db.relations.found import Found
from reel_db.relations.passages import Entity, Passage

TYPE = "CO_OCCURS"
# Any two rare concepts that meet once are far above chance, so once proves nothing.
MIN_SENTENCES = 2
# Dunning's (1993) G statistic at p = 0.05.
MIN_G = 3.84

Pair = tuple[Entity, Entity]


def extract(passages: Iterable[Passage]) -> list[Found]:
    """Each pair once, the strongest first, with the first sentence that it shares."""
    total, alone, shared = 0, Counter[Entity](), Counter[Pair]()
    first: dict[Pair, Found] = {}
    for passage in passages:
        total += len(passage.sentences)
        alone.update(entity for _, entity in {(each.sentence, each.entity) for each in passage.occurrences})
        ordered = ((a, b) if a.entity < b.entity else (b, a) for a, b in passage.meetings(0))
        for a, b in {(a.sentence, a.entity, b.entity): (a, b) for a, b in ordered}.values():
            shared[pair := (a.entity, b.entity)] += 1
            if pair not in first:
                first[pair] = Found.of(passage.document, passage.evidence(a, b, TYPE, 0.0))
    found = [
        first[a, b]._replace(score=g)
        for (a, b), both in shared.items()
        if both >= MIN_SENTENCES and (g := association(both, alone[a], alone[b], total)) >= MIN_G
    ]
    return sorted(found, key=lambda each: (-each.score, each.relation))


def association(both: int, first: int, second: int, total: int) -> float:
    """G = 2 * sum of O ln(O / E) over the 2-by-2 table of sentences; 0 for a pair that meets no more than expected."""
    if both * total <= first * second:
        return 0.0
    table = [
        (both, first * second),
        (first - both, first * (total - second)),
        (second - both, (total - first) * second),
        (total - first - second + both, (total - first) * (total - second)),
    ]
    return 2 * sum(observed * log(observed * total / margins) for observed, margins in table if observed)
