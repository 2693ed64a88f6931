"""One evaluation: each method links copies of the corpus that hold no label, and is scored."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Protocol

from reel_db.data import Document, Mention, RelationSet
from reel_db.evaluation import leaks
from reel_db.evaluation.gold import Coverage, Gold
from reel_db.evaluation.links import LinkScores, score_links
from reel_db.evaluation.mistakes import Mistake
from reel_db.evaluation.spans import SpanScores, check_offsets, score_spans
from reel_db.options import LinkOptions

log = logging.getLogger(__name__)

# Candidate recall looks this far down: past the end of the REEL methods' lists, which hold ten near names at most.
CANDIDATES = 50
_WITHOUT_RELATIONS = frozenset({"string", "ppr-ic", "contes"})
_EXAMPLE_IDS = 3


class Evaluated(Protocol):
    """A linker, as `running` builds it from a set of options."""

    @property
    def recipe(self) -> Any:
        """Its `method`, `ontologies` and `models`."""

    @property
    def backend(self) -> Any:
        """Gives the `index` of each ontology."""


@dataclass
class Evaluation:
    """Each method's figures: `scores` for linking given mentions, or `spans`, by type, for annotating raw text."""

    coverage: Coverage
    warnings: list[str]
    scores: dict[str, LinkScores] = field(default_factory=dict)
    spans: dict[str, dict[str, SpanScores]] = field(default_factory=dict)
    mistakes: dict[str, list[Mistake]] = field(default_factory=dict, repr=False)

    def rows(self) -> list[dict[str, Any]]:
        """The figures, to one decimal: a row for each method, or for each method and type."""
        rows = [{"method": method, **asdict(scores)} for method, scores in self.scores.items()]
        for method, by_type in self.spans.items():
            rows += [{"method": method, "type": kind, **asdict(scores)} for kind, scores in by_type.items()]
        return [{name: round(v, 1) if isinstance(v, float) else v for name, v in row.items()} for row in rows]

    def to_json(self) -> dict[str, Any]:
        return {"results": self.rows(), "coverage": asdict(self.coverage), "warnings": self.warnings}


def evaluate(
    documents: Sequence[Document],
    methods: Sequence[str],
    options: LinkOptions,
    annotate: bool,
    run: Callable[..., Iterable[Document]],
    job_for: Callable[[LinkOptions], Evaluated],
    relation_sets: Sequence[RelationSet],
) -> Evaluation:
    """`run` is `link_all` or, with `annotate`, `annotate_all`. With no `methods`, the default one is scored."""
    options = replace(
        options, write=False, relations=False, candidates=0 if annotate else options.candidates or CANDIDATES
    )
    jobs = [job_for(replace(options, method=name)) for name in methods] or [job_for(options)]
    job, names = jobs[0], [job.recipe.method for job in jobs]
    gold = Gold(documents, [job.backend.index(info) for info in job.recipe.ontologies])
    gold.check()
    if annotate:
        check_offsets(gold)
    evaluation = Evaluation(gold.coverage(), [])
    if set(names) != {"string"}:
        evaluation.warnings += leaks.model_leaks(documents, job.recipe.models)
    if set(names) - _WITHOUT_RELATIONS:
        in_use = [s for s in relation_sets if not s.ontologies or gold.indexes.keys() & s.ontologies]
        evaluation.warnings += leaks.relation_leaks(documents, in_use)
    for note in _notes(evaluation.coverage):
        log.info("%s", note)
    for warning in evaluation.warnings:
        log.warning("%s", warning)
    for name in names:
        answers = run((_unlabelled(document, annotate) for document in documents), **vars(options) | {"method": name})
        if annotate:
            evaluation.spans[name], evaluation.mistakes[name] = score_spans(gold, answers)
        else:
            evaluation.scores[name], evaluation.mistakes[name] = score_links(gold, answers)
    return evaluation


def _unlabelled(document: Document, text_only: bool) -> Document:
    mentions = [] if text_only else [Mention(m.text, m.id, m.start, m.end, m.spans, m.type) for m in document.mentions]
    return Document(mentions, document.id, document.text)


def _notes(coverage: Coverage) -> Iterator[str]:
    if coverage.unserved:
        types = ", ".join(f"{count:,} {kind}" for kind, count in coverage.unserved.items())
        yield f"Mentions left out, since no ontology in use serves their type: {types}."
    if coverage.without_gold:
        yield f"Mentions left out, since they have no gold id: {coverage.without_gold:,}."
    lacking = f"The vocabulary lacks {len(coverage.unknown_ids):,} of the {coverage.gold_ids:,} gold ids"
    if coverage.unknown_ids:
        examples = ", ".join(coverage.unknown_ids[:_EXAMPLE_IDS])
        lacking += f", such as {examples}. Mentions left out for that: {coverage.unknown:,}"
    yield f"{lacking}."
