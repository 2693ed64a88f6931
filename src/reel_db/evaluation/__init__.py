"""Scoring links against gold ids. docs/evaluation.md defines each figure."""

from reel_db.evaluation.gold import Coverage, Gold
from reel_db.evaluation.links import LinkScores, score_links
from reel_db.evaluation.mistakes import Mistake, write_mistakes
from reel_db.evaluation.run import Evaluation, evaluate
from reel_db.evaluation.spans import SpanScores, score_spans

__all__ = [
    "Coverage",
    "Evaluation",
    "Gold",
    "LinkScores",
    "Mistake",
    "SpanScores",
    "evaluate",
    "score_links",
    "score_spans",
    "write_mistakes",
]
