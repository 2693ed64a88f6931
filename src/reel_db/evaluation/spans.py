"""The figures for annotating raw text: a mention counts if its span and its concept are both right."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from reel_db.data import Document, Mention, Span
from reel_db.documents.mentions import spans_of
from reel_db.errors import InputError
from reel_db.evaluation.gold import Gold, keys
from reel_db.evaluation.mistakes import Mistake, mistake
from reel_db.evaluation.rates import rates

ALL = "all"


@dataclass(frozen=True)
class SpanScores:
    gold: int
    found: int
    right: int
    precision: float
    recall: float
    f1: float
    span_f1: float  # with any concept


def check_offsets(gold: Gold) -> None:
    for document in gold.documents:
        if any(gold.of(m) and not (document.text and spans_of(m)) for m in document.mentions):
            raise InputError(
                "Finding mentions is scored on documents with a text and offsets, which this corpus lacks: "
                "give those, or leave out --annotate."
            )


def score_spans(gold: Gold, annotated: Iterable[Document]) -> tuple[dict[str, SpanScores], list[Mistake]]:
    """Scores by type and for `ALL`. What is found in an ontology that the corpus never uses cannot be judged."""
    used = {key.ontology for key in gold.labels}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    mistakes = []
    for document, answer in zip(gold.documents, annotated, strict=True):
        judged = [m for m in answer.mentions if m.links and m.links[0].ontology in used]
        for expected, found in _paired(gold, document.mentions, judged):
            right = bool(expected and found and _agree(gold, expected, found))
            if expected:
                kind = _type(gold, min(gold.of(expected)[0]).ontology, expected)
                counts[kind].update(gold=1, right=int(right), placed=int(bool(found)))
            if found:
                counts[kind if expected else _type(gold, found.links[0].ontology, found)].update(found=1)
            if found and not right:
                mistakes.append(mistake("wrong concept" if expected else "spurious", gold, document, expected, found))
            elif expected and not found:
                mistakes.append(mistake("missed", gold, document, expected, replace(expected, links=[])))
    by_type = dict(sorted(counts.items())) | {ALL: sum(counts.values(), Counter[str]())}
    return {kind: _scores(count) for kind, count in by_type.items()}, mistakes


def _paired(
    gold: Gold, mentions: list[Mention], found: list[Mention]
) -> Iterator[tuple[Mention | None, Mention | None]]:
    """Gold and found mentions by span, in the text's order. A find on a gold mention that is not scored is dropped."""
    places: dict[tuple[Span, ...], tuple[list[Mention], list[Mention]]] = defaultdict(lambda: ([], []))
    for side, group in enumerate((mentions, found)):
        for mention in group:
            places[spans_of(mention)][side].append(mention)
    for _, (here, answers) in sorted(places.items()):
        scored = [mention for mention in here if gold.of(mention)]
        for expected in sorted(scored, key=lambda m: not any(_agree(gold, m, answer) for answer in answers)):
            answers.sort(key=lambda answer: _agree(gold, expected, answer))
            yield expected, answers.pop() if answers else None
        yield from ((None, answer) for answer in answers[len(here) - len(scored) :])


def _agree(gold: Gold, expected: Mention, found: Mention) -> bool:
    return any(keys(found.links)[0] in accepted for accepted in gold.of(expected))


def _type(gold: Gold, ontology: str, mention: Mention) -> str:
    """The ontology's type where it has just one, since corpora spell theirs in many ways."""
    types = gold.indexes[ontology].info.types
    return types[0] if len(types) == 1 else mention.type or ontology


def _scores(count: Counter[str]) -> SpanScores:
    gold, found, right, placed = count["gold"], count["found"], count["right"], count["placed"]
    span_f1 = rates(placed, found - placed, gold - placed).f1
    return SpanScores(gold, found, right, *rates(right, found - right, gold - right), span_f1)
