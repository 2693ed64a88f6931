"""The figures for linking mentions that are given."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from reel_db.data import ConceptKey, Document
from reel_db.evaluation.gold import Accepted, Gold, keys
from reel_db.evaluation.mistakes import Mistake, mistake
from reel_db.evaluation.rates import percent, rates
from reel_db.index import wang


@dataclass(frozen=True)
class LinkScores:
    """Percentages of `mentions`, but for the REEL paper's three, which count `surface_forms`."""

    mentions: int
    top1: float
    exact: float
    precision: float
    candidate_recall: float
    wang: float
    surface_forms: int
    reel_precision: float
    reel_recall: float
    reel_f1: float


def score_links(gold: Gold, linked: Iterable[Document]) -> tuple[LinkScores, list[Mistake]]:
    """Score the links and candidates of `gold`'s documents, or of copies of them in the same order."""
    counts, paper = Counter[str](), Counter[str]()
    compared, mistakes = [], []
    for document, answer in zip(gold.documents, linked, strict=True):
        forms: dict[tuple[str, str | None], str] = {}
        for expected, found in zip(document.mentions, answer.mentions, strict=True):
            if not (parts := gold.of(expected)):
                continue
            accepted, links = frozenset().union(*parts), keys(found.links)
            ranked = keys(found.candidates or found.links)
            rank = next((n for n, key in enumerate(ranked, 1) if key in accepted), None)
            top1, exact = bool(links) and links[0] in accepted, is_exact(links, parts)
            counts.update(mentions=1, linked=int(bool(links)), top1=int(top1), exact=int(exact), listed=int(bool(rank)))
            # The paper's false negative is a mention that could not be got right, or that got no answer.
            forms.setdefault((expected.text, expected.type), "tp" if top1 else "fp" if links and rank else "fn")
            if links:
                compared.append((links, accepted))
            if not exact:
                mistakes.append(mistake(_fault(top1, links, rank), gold, document, expected, found, rank))
        paper.update(forms.values())
    total = counts["mentions"]
    scores = LinkScores(
        total,
        percent(counts["top1"], total),
        percent(counts["exact"], total),
        percent(counts["top1"], counts["linked"]),
        percent(counts["listed"], total),
        percent(sum(wang.similarities(compared, gold.indexes)), total),
        paper.total(),
        *rates(paper["tp"], paper["fp"], paper["fn"]),
    )
    return scores, mistakes


def is_exact(links: list[ConceptKey], parts: list[Accepted]) -> bool:
    """Every link is a gold concept, and every gold id has a link."""
    return frozenset().union(*parts).issuperset(links) and not any(part.isdisjoint(links) for part in parts)


def _fault(top1: bool, links: list[ConceptKey], rank: int | None) -> str:
    if top1:
        return "partly right"
    if not links:
        return "unlinked"
    return "outranked" if rank else "not a candidate"
