"""The rules for writing again."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from cypher.graph_kit import DISEASES, TEXT, curate, document, key, links, load, mention, write

from reel_db.cypher.documents import document_summaries, examples, stored_documents
from reel_db.cypher.ontologies import drop_ontology
from reel_db.data import Concept, Mention
from reel_db.errors import ConflictError, NotFoundError
from reel_db.identity import document_id

EDITED = TEXT + " No cough."
BOTH = ["chemicals", "diseases"]
COUNTS = "RETURN COUNT { (:Document) }, COUNT { (:Mention) }, COUNT { ()-[:LINKED_TO]->() }"


def test_the_public_graph(store, query):
    assert write(store, document(mention("fever", "D:1"))) == []
    assert query(
        "MATCH (d:Document)-[:HAS_MENTION]->(m:Mention)-[l:LINKED_TO]->(c:Concept) "
        "RETURN d.id, d.text, m.name, m.start, m.end, l.score, l.method, c.ontology, c.id"
    ) == [["1", TEXT, "fever", 18, 23, 0.9, "reel", "diseases", "D:1"]]


def test_documents_come_back_in_text_order(store):
    composite = Mention("fever headache", "T9", 18, 40, ((18, 23), (32, 40)), "Disease")
    composite.links = mention("", "D:2", "D:1").links
    mentions = [mention("Aspirin", id=7), composite, mention("NA", "D:4"), mention("1e5")]
    write(store, document(*mentions[1:], mentions[0]))
    assert [stored.mentions for stored in stored_documents(store)] == [mentions]


def test_a_mention_is_known_by_its_place_not_the_callers_id(store, query):
    write(store, document(mention("fever", "D:1", id="T1"), mention("headache", "D:2", id="T2")))
    query("MATCH (m:Mention {name: 'fever'}) SET m.note = 'mine'")
    write(store, document(mention("headache", "D:3", id="T1"), mention("fever", "D:1", id="T2")))
    assert links(store) == [("fever", "D:1"), ("headache", "D:3")]
    assert query("MATCH (m:Mention {note: 'mine'}) RETURN m.name, m.id") == [["fever", "T2"]]
    assert query(COUNTS) == [[1, 2, 2]]


def test_without_offsets_a_mention_is_known_by_its_occurrence(store):
    def listed(*ids):
        return document(*(mention("pain", concept_id) for concept_id in ids), text="")

    write(store, listed("D:2", "D:2"))
    curate(store, "1", Mention("pain", occurrence=1), [key("D:3")])
    write(store, listed("D:1", "D:1"))
    assert links(store) == [("pain", "D:1"), ("pain", "D:3")]


def test_two_mentions_of_one_span_are_one(store):
    write(store, document(mention("fever", "D:1"), mention("fever", "D:1", "D:2")))
    assert links(store) == [("fever", "D:1", "D:2")]


def test_an_unchanged_run_keeps_the_very_same_links(store, query):
    elements = "MATCH ()-[l:LINKED_TO]->() SET l.runs = coalesce(l.runs, 0) + 1 RETURN l.runs"
    for run, origin in enumerate(["/a.json", "/a.json", "/b.json"], 1):
        write(store, document(mention("fever", "D:1"), origin=origin))
        assert query(elements) == [[run]]


def test_a_run_restores_a_link_deleted_by_hand(store, query):
    write(store, document(mention("fever", "D:1")))
    query("MATCH ()-[l:LINKED_TO]->() DELETE l")
    write(store, document(mention("fever", "D:1")))
    assert links(store) == [("fever", "D:1")]


def test_a_run_replaces_links_only_into_its_ontologies(store):
    write(store, document(mention("fever", "D:1")))
    write(store, document(mention("fever", "C:1", score=0.5)), ontologies=["chemicals"])
    assert links(store) == [("fever", "D:1", "C:1")]
    write(store, document(mention("fever")))
    assert links(store) == [("fever", "C:1")]


@pytest.mark.parametrize(("first", "second"), [("/a.json", "/b.json"), ("", ""), ("/a.json", ""), ("", "/a.json")])
def test_diseases_then_chemicals_keeps_both(store, first, second):
    write(store, document(mention("fever", "D:1"), origin=first))
    write(store, document(mention("Aspirin", "C:1"), origin=second), ontologies=["chemicals", "diseases"])
    assert links(store) == [("Aspirin", "C:1"), ("fever", "D:1")]


def test_a_mention_goes_when_no_file_lists_it_any_more(store, query):
    write(store, document(mention("fever", "D:1"), mention("headache", "D:2")))
    write(store, document(mention("fever", "D:1"), origin="/b.json"))
    write(store, document())
    assert links(store) == [("fever", "D:1")]
    write(store, document(origin="/b.json"))
    assert query(COUNTS) == [[1, 0, 0]]


def test_an_edit_from_the_same_file_replaces_the_old(store, query):
    write(store, document(mention("fever", "D:1"), mention("Aspirin", "C:1")), ontologies=BOTH)
    assert write(store, document(mention("cough", "D:4", within=EDITED), text=EDITED), ontologies=BOTH) == []
    assert links(store) == [("cough", "D:4")]
    assert next(stored_documents(store)).text == EDITED
    assert query(COUNTS) == [[1, 1, 1]]


@pytest.mark.parametrize(("first", "second"), [("/a.json", "/b.json"), ("", "")])
def test_other_content_from_elsewhere_is_refused_and_the_rest_written(store, first, second):
    write(store, document(mention("pain", "D:2"), text="", origin=first))
    other = document(mention("cough", "D:4"), text="", origin=second)
    [refusal] = write(store, document(mention("fever", "D:1"), id="2"), other)
    assert refusal.position == 1
    assert "--replace" in refusal.reason
    assert (links(store), links(store, "2")) == ([("pain", "D:2")], [("fever", "D:1")])
    assert write(store, other, replace=True) == []
    assert links(store) == [("cough", "D:4")]


def test_an_edit_keeps_decisions_or_is_refused(store):
    write(store, document(mention("pain", "D:2"), text=""))
    curate(store, "1", Mention("pain"), [key("D:3")])
    assert write(store, document(mention("cough", "D:4"), mention("pain", "D:2"), text="")) == []
    assert links(store) == [("cough", "D:4"), ("pain", "D:3")]
    [refusal] = write(store, document(mention("cough", "D:4"), text=""))
    assert "at 'pain' would delete a curator's decision" in refusal.reason
    assert (refusal.decisions, "--replace" in refusal.reason) == (0, True)
    [refusal] = write(store, document(mention("cough", "D:4"), text=""), replace=True)
    assert (refusal.decisions, links(store)) == (1, [("cough", "D:4"), ("pain", "D:3")])
    assert write(store, document(mention("cough", "D:4"), text=""), replace=True, discard_decisions=True) == []
    assert links(store) == [("cough", "D:4")]


def test_a_document_without_id_gets_one_from_its_content(store):
    first, second = document(mention("fever", "D:1"), id=None), document(id=None, text="Other.")
    write(store, first, second, replace(first))
    assert {stored.id for stored in stored_documents(store)} == {document_id(first), document_id(second)}


def test_the_same_document_twice_in_a_batch(store, query):
    assert write(store, document(mention("fever", "D:1")), document(mention("fever", "D:2"))) == []
    assert links(store) == [("fever", "D:2")]
    assert query(COUNTS) == [[1, 1, 1]]


def test_an_id_too_long_for_the_index_is_refused_alone(store):
    assert [refusal.position for refusal in write(store, document(id="x" * 9000), document())] == [0]
    assert [stored.id for stored in stored_documents(store)] == ["1"]


@pytest.mark.parametrize("stored_before", [False, True])
def test_links_found_before_a_reload_never_land_on_another_concept(store, query, stored_before):
    if stored_before:
        write(store, document(mention("headache", "D:2")))
    before = query(COUNTS)
    load(store, "diseases", [Concept("D:1", "gout"), *DISEASES[2:]], replace=True)
    with pytest.raises(ConflictError, match="link again"):
        write(store, document(mention("fever", "D:1"), mention("headache", "D:3")))
    assert query(COUNTS) == before


def test_linking_again_after_a_drop_and_load_restores_the_links(store):
    write(store, document(mention("fever", "D:1")))
    drop_ontology(store, "diseases")
    load(store, "diseases", DISEASES)
    write(store, document(mention("fever", "D:1")))
    assert links(store) == [("fever", "D:1")]


def test_other_tools_data_is_left_alone(store, query):
    query("CREATE (:Document {id: '1', text: 'theirs'})-[:HAS_MENTION]->(:Mention {name: 'fever'})")
    write(store, document(mention("fever", "D:1")))
    query("MATCH (m:Mention {start: 18}) CREATE (:Note)-[:ABOUT]->(m)")
    write(store, document(text="Other."))
    assert links(store) == []
    assert query("MATCH (d:Document {text: 'theirs'})-->(m) RETURN m.name") == [["fever"]]
    assert query("MATCH (:Note)-[:ABOUT]->(m) RETURN m.name, COUNT { (m)--() }") == [["fever", 1]]


def test_concurrent_writers_neither_deadlock_nor_duplicate(store, query):
    def writer(number):
        ids = ["D:1", "D:2", "D:3", "D:4"][:: 1 if number % 2 else -1]
        for batch in range(4):
            names = [f"shared {batch} {n}" for n in range(20)] + [f"own {number} {batch} {n}" for n in range(20)]
            mentions = [mention(f"m{n}", concept_id, score=number / 10) for n, concept_id in enumerate(ids)]
            assert write(store, *(document(*mentions, id=name) for name in names[:: 1 if number % 2 else -1])) == []

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(writer, range(4)))
    assert query(COUNTS) == [[400, 1600, 1600]]


def test_paging(store):
    ids = [f"{n:03}" for n in range(260)]
    write(store, *(document(mention("fever", "D:1"), mention("eased"), id=name) for name in ids))
    assert [stored.id for stored in stored_documents(store)] == ids
    assert [stored.id for stored in stored_documents(store, ["007", "003"])] == ["007", "003"]
    with pytest.raises(NotFoundError, match="missing"):
        list(stored_documents(store, ["007", "missing"]))
    assert document_summaries(store, after="004", limit=1) == [("005", TEXT, 2, 1, 0, None, None)]
    assert examples(store) == ("000", key("D:1"))
