"""The extractor that needs no training: pairs that share sentences more often than chance."""

from collections import Counter
from collections.abc import Iterable
from math import log

from reel_db.data import Relation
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
    evidence: dict[Pair, tuple[str, str]] = {}
    for passage in passages:
        total += len(passage.sentences)
        alone.update(entity for _, entity in {(each.sentence, each.entity) for each in passage.occurrences})
        quoted: dict[int, tuple[str, str]] = {}  # so that a sentence's pairs share one copy of it
        met = {(a.sentence, (min(a.entity, b.entity), max(a.entity, b.entity))): (a, b) for a, b in passage.meetings(0)}
        for (sentence, pair), meeting in met.items():
            if sentence not in quoted:
                quoted[sentence] = passage.evidence(meeting)
            shared[pair] += 1
            evidence.setdefault(pair, quoted[sentence])
    found = [
        Found(Relation(a.id, b.id, TYPE, *evidence[a, b]), a.name, b.name, g)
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
