"""Each figure, on cases small enough to work out on paper."""

import pytest

from reel_db import Document, Link, Mention
from reel_db.evaluation import Gold, score_links, score_spans


def links(*ids):
    return [Link(identifier, identifier, "diseases", 1.0) for identifier in ids]


def mention(text, gold, linked="", candidates=""):
    return Mention(text, gold=tuple(gold.split()), links=links(*linked.split()), candidates=links(*candidates.split()))


def score(db, *documents):
    documents = [Document(list(mentions)) for mentions in documents]
    return score_links(Gold(documents, [db.index("diseases")]), documents)


def test_each_figure_and_fault(db):
    scores, mistakes = score(
        db,
        [
            mention("right", "D:3", "D:3"),
            mention("half", "D:2 D:4", "D:4"),
            mention("second", "D:3", "D:2", "D:2 D:3"),
            mention("lost", "D:3", "D:5", "D:5"),
            mention("doubtful", "D:5", "", "D:5"),
            mention("unknown", "D:77", "D:5"),
            mention("no concept", "", "D:5"),
        ],
    )
    assert (scores.mentions, scores.top1, scores.exact, scores.precision, scores.candidate_recall) == (
        5,
        40,
        20,
        50,
        80,
    )
    # 2 true positives, 1 false positive, and 2 false negatives: the lost and the unlinked.
    assert (scores.reel_precision, scores.reel_recall, scores.reel_f1) == pytest.approx((200 / 3, 50, 400 / 7))
    assert [(m.mention, m.fault, m.gold_rank) for m in mistakes] == [
        ("half", "partly right", 1),
        ("second", "outranked", 2),
        ("lost", "not a candidate", None),
        ("doubtful", "unlinked", 1),
    ]


def test_the_papers_metric_counts_a_surface_form_once_in_each_document(db):
    right, wrong = mention("a", "D:3", "D:3"), mention("b", "D:3", "D:2", "D:2 D:3")
    scores, _ = score(db, [right, right, right, wrong], [right])
    assert (scores.mentions, scores.top1, scores.surface_forms) == (5, 80, 3)
    assert scores.reel_precision == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("gold", "linked", "top1", "exact"),
    [
        ("D:30", "D:3", 100, 100),
        ("D:99", "D:4", 100, 100),  # an alt id of two terms accepts either
        ("D:99", "D:5", 0, 0),
        ("D:3 D:77", "D:3", 100, 100),
        ("D:2 D:4", "D:4 D:2", 100, 100),
        ("D:2", "D:2 D:4", 100, 0),
        ("D:2", "D:4 D:2", 0, 0),
    ],
)
def test_alt_ids_and_composites(db, gold, linked, top1, exact):
    scores, _ = score(db, [mention("m", gold, linked)])
    assert (scores.top1, scores.exact) == (top1, exact)


def test_wang_similarity(db):
    w = 0.65
    child_to_parent = ((w + 1) + (w * w + w)) / ((1 + w + w * w) + (1 + w))
    siblings = 2 * w / (2 * (1 + w))
    assert score(db, [mention("m", "D:3", "D:2")])[0].wang == pytest.approx(100 * child_to_parent)
    assert score(db, [mention("m", "D:2 D:4", "D:2")])[0].wang == pytest.approx(100 * (2 + siblings) / 3)
    assert score(db, [mention("m", "D:3", "D:3"), mention("n", "D:3")])[0].wang == pytest.approx(50)
    assert score(db, [mention("m", "D:3")])[0].wang == 0


def test_the_same_id_in_another_ontology_is_wrong(db):
    scores, _ = score(db, [Mention("m", gold=("D:3",), links=[Link("D:3", "other", "other", 1.0)])])
    assert (scores.top1, scores.wang) == (0, 0)


def test_spans_need_both_the_place_and_the_concept(db):
    def at(start, gold=None, linked="", ontology="diseases"):
        found = [Link(linked, "", ontology, 1.0)] if linked else []
        return Mention("x", start=start, end=start + 1, type="Disease", gold=gold and (gold,), links=found)

    corpus = [Document([at(0, "D:30"), at(2, "D:2"), at(4, "D:4"), at(6, "D:77"), at(8, "D:5")], text="x " * 9)]
    found = [at(0, linked="D:3"), at(2, linked="D:3"), at(6, linked="D:5"), at(8), at(10, linked="D:5")]
    found += [at(0, linked="D:3"), at(12, linked="C:1", ontology="chemicals")]
    by_type, mistakes = score_spans(Gold(corpus, [db.index("diseases")]), [Document(found)])
    scores = by_type["Disease"]
    assert by_type == {"Disease": scores, "all": scores}
    assert (scores.gold, scores.found, scores.right, scores.f1, scores.span_f1) == (4, 4, 1, 25, 50)
    assert [(m.start, m.fault) for m in mistakes] == [
        (0, "spurious"),
        (2, "wrong concept"),
        (4, "missed"),
        (8, "missed"),
        (10, "spurious"),
    ]
