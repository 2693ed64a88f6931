"""Counts as percentages."""

from typing import NamedTuple


class Rates(NamedTuple):
    precision: float
    recall: float
    f1: float


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def rates(true_positives: int, false_positives: int, false_negatives: int) -> Rates:
    return Rates(
        percent(true_positives, true_positives + false_positives),
        percent(true_positives, true_positives + false_negatives),
        percent(2 * true_positives, 2 * true_positives + false_positives + false_negatives),
    )
