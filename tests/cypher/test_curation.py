from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from cypher.graph_kit import curate, document, key, links, mention, withdraw, write

from reel_db.cypher.curation import decide
from reel_db.cypher.documents import REFRESH, stored_documents
from reel_db.cypher.ontologies import link_count
from reel_db.cypher.records import Decision
from reel_db.cypher.review import queue, uncertain_links
from reel_db.cypher.rewriting import Writing
from reel_db.cypher.writing import apply_decisions
from reel_db.data import Link, Mention
from reel_db.errors import InputError, NotFoundError, StaleDecisionError
from reel_db.identity import mention_version


def test_a_decision_wins_over_later_runs_and_shows_in_their_output(store):
    write(store, document(mention("fever", "D:1"), mention("headache", "D:2")), document(id="2"))
    decided = curate(store, "1", mention("headache"), [key("D:3")])
    curate(store, "1", mention("fever"), [])
    assert (decided.links, decided.curated) == ([Link("D:3", "migraine", "diseases", 1.0)], True)
    for _ in range(2):
        again = document(mention("fever", "D:1"), mention("headache", "D:2"))
        write(store, again, replace=True)
        assert [(m.links, m.curated) for m in again.mentions] == [([], True), (decided.links, True)]
        assert [stored.mentions for stored in stored_documents(store, curated_only=True)] == [again.mentions]


def test_a_decision_stays_when_its_file_stops_listing_the_mention(store):
    write(store, document(mention("fever", "D:1")))
    curate(store, "1", mention("fever"), [key("D:1")])
    write(store, document())
    assert links(store) == [("fever", "D:1")]


def test_a_decision_can_be_revised_and_withdrawn(store):
    write(store, document(mention("fever", "D:1")))
    assert withdraw(store, "1", mention("fever")).links == mention("fever", "D:1").links
    curate(store, "1", mention("fever"), [key("D:2")])
    curate(store, "1", mention("fever"), [key("D:4"), key("C:1")])
    assert links(store) == [("fever", "D:4", "C:1")]
    withdraw(store, "1", mention("fever"))
    assert [entry.link for entry in uncertain_links(store)] == mention("fever", "D:1").links
    write(store, document(mention("fever", "D:2")))
    assert links(store) == [("fever", "D:2")]


def test_an_accepted_link_keeps_its_match(store):
    write(store, document(Mention("mild fever", links=[Link("D:1", "fever", "diseases", 0.7, "broader")])))
    assert [link.match for link in curate(store, "1", Mention("mild fever"), [key("D:1"), key("D:4")]).links] == [
        "broader",
        "exact",
    ]


def test_a_callers_curated_flag_is_no_decision(store):
    claimed = mention("fever", "D:1", curated=True)
    write(store, document(claimed))
    assert not claimed.curated
    assert link_count(store, "diseases") == (1, 0)


@pytest.mark.parametrize(
    ("name", "text", "concept"), [("2", "fever", "D:1"), ("1", "the", "D:1"), ("1", "fever", "D:9")]
)
def test_a_decision_on_what_is_not_stored_changes_nothing(store, name, text, concept):
    write(store, document(mention("fever", "D:1")))
    with pytest.raises(NotFoundError):
        curate(store, name, mention(text), [key(concept)])
    assert link_count(store, "diseases") == (1, 0)


@pytest.mark.parametrize("odd", [Mention("\ud800"), Mention("fever", start=2**70)])
def test_what_neo4j_cannot_take_is_an_input_error(store, odd):
    write(store, document(mention("fever", "D:1")))
    with pytest.raises(InputError, match="cannot take"):
        curate(store, "1", odd, [])
    assert links(store) == [("fever", "D:1")]


def test_the_queue_has_the_least_certain_links_first(store):
    def lowest(limit):
        return [(entry.document_id, entry.mention.text, entry.link.score) for entry in uncertain_links(store, limit)]

    first = document(mention("fever", "D:1", score=0.1), mention("headache", "D:2", score=0.8))
    write(store, first, document(mention("fever", "D:1", score=0.5), id="2"), document(mention("eased"), id="3"))
    assert lowest(9) == [("1", "fever", 0.1), ("2", "fever", 0.5), ("1", "headache", 0.8)]
    curate(store, "1", mention("fever"), [key("D:1")])
    assert lowest(1) == [("2", "fever", 0.5)]
    write(store, document(mention("fever", "D:1", score=0.95), id="2"))
    assert lowest(1) == [("1", "headache", 0.8)]


def state(store):
    return [(m.text, m.type, m.curated, [link.id for link in m.links]) for m in next(stored_documents(store)).mentions]


def annotate(store, *mentions, **how):
    found = document(*mentions)
    assert write(store, found, annotate=True, **how) == []
    return [(m.text, *(link.id for link in m.links)) for m in found.mentions]


def test_a_stale_decision_saves_nothing_and_carries_the_newer(store):
    write(store, document(mention("fever", "D:1"), mention("headache", "D:2")))
    fever, headache = next(stored_documents(store)).mentions
    correction = Decision("1", headache, [key("D:3")], based_on=mention_version(headache))
    decide(store, [correction])
    assert decide(store, [correction]).undo == []  # a retry
    with pytest.raises(StaleDecisionError, match="now migraine") as stale:
        decide(store, [Decision("1", fever, []), correction._replace(concepts=[key("D:2")])])
    assert [link.id for link in stale.value.mention.links] == ["D:3"]
    assert links(store) == [("fever", "D:1"), ("headache", "D:3")]


def test_of_two_people_at_once_exactly_one_decides(store):
    write(store, document(mention("fever", "D:1")))
    [seen] = next(stored_documents(store)).mentions

    def choose(concept_id):
        with suppress(StaleDecisionError):
            return (
                decide(store, [Decision("1", seen, [key(concept_id)], based_on=mention_version(seen))]) and concept_id
            )

    with ThreadPoolExecutor(4) as pool:
        [winner] = filter(None, pool.map(choose, ["D:2", "D:3", "D:4", "D:5"]))
    assert links(store) == [("fever", winner)]


def test_undo_takes_back_exactly_one_step(store):
    write(store, document(mention("fever", "D:1"), mention("headache", "D:2")))
    fever, eased = mention("fever"), mention("eased", type="Effect")
    steps = [
        [Decision("1", fever, [key("D:2")]), Decision("1", mention("headache"))],
        [Decision("1", fever, [key("D:3"), key("D:4")])],
        [Decision("1", eased, [key("D:5")], "add")],
        [Decision("1", fever, action="remove"), Decision("1", mention("the fever"), [key("D:1")], "add")],
        [Decision("1", eased, action="remove")],
        [Decision("1", fever, action="withdraw")],
    ]
    history = [(state(store), decide(store, step).undo) for step in steps]
    with pytest.raises(StaleDecisionError):
        decide(store, history[1][1])
    for before, undo in reversed(history):
        assert state(store) != before
        decide(store, undo)
        assert state(store) == before


def test_added_removed_and_decided_mentions_last_through_annotating_again(store):
    annotate(store, mention("fever", "D:1"), mention("headache", "D:2"))
    added = Decision("1", Mention("", start=0, end=7), [key("C:1")], "add")
    decide(store, [added, Decision("1", mention("fever"), action="remove")])
    curate(store, "1", mention("headache"), [key("D:3")])
    both = ["chemicals", "diseases"]
    assert annotate(store, mention("fever", "D:1"), ontologies=both) == [("Aspirin", "C:1"), ("headache", "D:3")]
    assert annotate(store) == [("headache", "D:3")]
    unwritten = document(mention("fever", "D:1"), mention("headache", "D:4"))
    apply_decisions(store, [unwritten], Writing(both, "auto", annotate=True))
    assert unwritten.mentions == next(stored_documents(store)).mentions
    assert links(store) == [("Aspirin", "C:1"), ("headache", "D:3")]


@pytest.mark.parametrize(
    "added", [Mention("", start=40, end=99), Mention("", start=7, end=8), Mention("x", None, 0, 7)]
)
def test_an_added_mention_must_be_in_the_text(store, added):
    write(store, document())
    with pytest.raises(InputError):
        decide(store, [Decision("1", added, [key("D:1")], "add")])


def test_an_added_mention_gets_its_status_from_its_sentence(store):
    write(store, document(text="She had no fever."))
    [added] = decide(store, [Decision("1", Mention("", start=11, end=16), [key("D:1")], "add")]).mentions
    assert (added.text, added.status) == ("fever", "negated")


def test_annotating_with_another_ontology_keeps_the_firsts_work(store):
    annotate(store, mention("fever", "D:1"))
    annotate(store, mention("Aspirin", "C:1"), ontologies=["chemicals"])
    assert links(store) == [("Aspirin", "C:1"), ("fever", "D:1")]
    annotate(store)
    assert links(store) == [("Aspirin", "C:1")]


def test_a_corrections_link_is_no_decision(store):
    write(store, document(mention("pain", "D:3", score=1.0, corrected=True), mention("none", corrected=True), text=""))
    assert [m.curated for m in next(stored_documents(store)).mentions] == [True, True]
    assert (queue(store).total, list(stored_documents(store, curated_only=True))) == (0, [])
    assert write(store, document(mention("pain", "D:2"), text="")) == []
    assert state(store) == [("pain", None, False, ["D:2"])]


def test_the_queue_groups_counts_and_pages(store, query):
    def rows(document_id, *listed):
        mentions = [mention(text, *["D:1"] * bool(score), score=score, within="") for text, score in listed]
        return document(*mentions, id=document_id, text="")

    write(
        store,
        rows("1", ("ache", 0.6), ("Ache", 0.3), ("odd", 0), ("pain", 0.7), ("sure", 0.9), ("odd", 0), ("ache", 0.6)),
        rows("2", ("ache", 0.3), ("pain", 0.5), ("new", 0), ("odd", 0)),
        rows("3", ("pain", 0.5)),
    )
    expected = [("1", "Ache", 3), ("2", "ache", 1), ("2", "pain", 1), ("3", "pain", 1), ("1", "pain", 1)]
    expected += [("1", "odd", 2), ("2", "new", 1), ("2", "odd", 1)]
    for size in (1, 3):
        found, page = [], queue(store, limit=size)
        while page.rows:
            found += [(row.document, row.mention.text, row.times) for row in page.rows]
            page = queue(store, page.rows[-1].cursor, size)
        assert (found, page.total) == (expected, len(expected))

    figures = "MATCH (d:Document) RETURN d.reel_lowest_score, d.reel_doubtful, d.reel_unlinked ORDER BY d.id"
    as_written = query(figures)
    query(REFRESH, ids=list("123"))
    assert query(figures) == as_written
    curate(store, "3", Mention("pain"), [])
    assert queue(store).total == len(expected) - 1
