"""A decision stays with its row while a table is sorted and edited."""

import pytest
from cypher.graph_kit import curate, document, key, links, mention, write

from reel_db.cypher import writing
from reel_db.cypher.documents import stored_documents
from reel_db.data import Mention
from reel_db.identity import document_id, row_key


def table(rows, with_ids=False, origin="/a.csv", concept="D:2"):
    """Each row is its other cells, parted by spaces. With ids, the first of them is the mention's."""
    cells = [row.split() for row in rows.split(", ")]
    mentions = [mention("pain", concept, key=row_key(row), id=row[0] if with_ids else None) for row in cells]
    return document(*mentions, text="", origin=origin)


def decided(linked):
    return [n for n, found in enumerate(linked.mentions) if found.curated]


def decide_first(store, first):
    write(store, first)
    curate(store, "1", first.mentions[0], [key("D:3")])


@pytest.mark.parametrize(
    ("edited", "with_ids", "place"),
    [
        ("b m 40, a f 31", False, 1),
        ("c f 31, a f 31, b m 40", False, 1),
        ("a f 31", False, 0),
        ("b m 40, a f 32", False, 1),
        ("b m 40 x, a f 31 y", False, 1),
        ("b f 31, a m 40", True, 1),
    ],
    ids=["sorted", "row added", "other row deleted", "cell edited", "column added", "all but the id edited"],
)
def test_a_decision_follows_its_row(store, edited, with_ids, place):
    decide_first(store, table("a f 31, b m 40", with_ids))
    again = table(edited, with_ids)
    assert write(store, again) == []
    assert decided(again) == decided(next(stored_documents(store))) == [place]


@pytest.mark.parametrize(
    ("first", "edited", "with_ids"),
    [
        ("a f, b m", "b m", False),
        ("a f, b f", "b f, c f", True),
        ("a f, b f", "b f, c f", False),
        ("a f, a f", "a f", False),
        ("a f, b f", "c f, d f", False),
    ],
    ids=["deleted", "replaced by another id", "replaced by another row", "one of two equal rows deleted", "ambiguous"],
)
def test_a_decision_never_moves_to_another_row(store, first, edited, with_ids):
    decide_first(store, table(first, with_ids))
    for how in ({}, {"replace": True}):
        again = table(edited, with_ids)
        [refusal] = write(store, again, **how)
        assert (refusal.decisions, decided(again)) == (len(how), [])
    assert write(store, table(edited, with_ids), replace=True, discard_decisions=True) == []
    assert decided(next(stored_documents(store))) == []


def test_ids_that_only_count_the_rows_are_not_trusted(store):
    def listed(*texts):
        return document(*(mention(text, "D:2", id=n) for n, text in enumerate(texts)), text="")

    decide_first(store, listed("pain"))
    assert write(store, listed("sore", "pain")) == []
    assert links(store) == [("sore", "D:2"), ("pain", "D:3")]


@pytest.mark.parametrize("with_ids", [False, True])
def test_another_table_with_the_same_document_ids_inherits_nothing(store, with_ids):
    decide_first(store, table("a f, b m", with_ids))
    other, copy = table("a x, b y", with_ids, origin="/b.csv"), table("b m, a f", with_ids, origin="/copy.csv")
    assert write(store, other, copy) == []
    assert (decided(other), decided(copy)) == ([], [1])
    assert write(store, table("a f", with_ids)) == []
    assert [m.key for m in next(stored_documents(store)).mentions] == [
        row_key(row) for row in (["a", "f"], ["a", "x"], ["b", "y"])
    ]


def test_a_decision_finds_its_mention_by_id_or_by_the_mention_itself(store):
    bare, named = document(mention("pain"), mention("pain"), text=""), table("a, b", with_ids=True)
    named.id = "2"
    write(store, bare, named)
    curate(store, "1", bare.mentions[1], [key("D:3")])
    curate(store, "2", Mention("pain", id="b"), [key("D:3")])
    assert [decided(stored) for stored in stored_documents(store)] == [[1], [1]]


def test_a_new_row_linked_with_another_ontology_leaves_the_others_their_links(store):
    write(store, table("a, b"))
    write(store, table("a, b, c", concept="C:1"), ontologies=["chemicals"])
    assert [sorted(ids) for _, *ids in links(store)] == [["C:1", "D:2"], ["C:1", "D:2"], ["C:1"]]


def test_equal_rows_without_a_document_id_are_told_apart_by_their_mention_ids(store):
    def rows():
        return [document(mention("pain", "D:2", id=name), id=None, text="") for name in "ab"]

    write(store, *(first := rows()))
    curate(store, document_id(first[0]), first[0].mentions[0], [key("D:3")])
    write(store, *(again := rows()))
    assert [decided(row) for row in again] == [[0], []]


def test_equal_rows_without_a_document_id_are_written_once(store, monkeypatch):
    def rows():
        return [document(mention("pain", "D:2"), id=None, text="") for _ in range(50)]

    write(store, *rows())
    curate(store, next(stored_documents(store)).id, Mention("pain"), [key("D:3")])
    rounds, real = [], writing._write
    monkeypatch.setattr(writing, "_write", lambda *arguments: rounds.append(1) or real(*arguments))
    write(store, *(again := rows()))
    assert (len(rounds), [decided(row) for row in again]) == (1, [[0]] * 50)
