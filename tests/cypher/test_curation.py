import pytest
from cypher.graph_kit import curate, document, key, links, mention, withdraw, write

from reel_db.cypher.documents import stored_documents
from reel_db.cypher.ontologies import link_count
from reel_db.cypher.review import uncertain_links
from reel_db.data import Link
from reel_db.errors import NotFoundError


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


def test_the_queue_has_the_least_certain_links_first(store):
    def queue(limit):
        return [(entry.document_id, entry.mention.text, entry.link.score) for entry in uncertain_links(store, limit)]

    first = document(mention("fever", "D:1", score=0.1), mention("headache", "D:2", score=0.8))
    write(store, first, document(mention("fever", "D:1", score=0.5), id="2"), document(mention("eased"), id="3"))
    assert queue(9) == [("1", "fever", 0.1), ("2", "fever", 0.5), ("1", "headache", 0.8)]
    curate(store, "1", mention("fever"), [key("D:1")])
    assert queue(1) == [("2", "fever", 0.5)]
    write(store, document(mention("fever", "D:1", score=0.95), id="2"))
    assert queue(1) == [("1", "headache", 0.8)]
