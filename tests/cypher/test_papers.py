"""A paper is stored once, and its decisions outlast its revisions."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from cypher.graph_kit import curate, key, links, mention, write

from reel_db.cypher.documents import document_summaries, stored_documents
from reel_db.data import Document, Link, Mention, Section

TITLE = "A trial of aspirin."
ABSTRACT = "Most adults had fever on the first day. One child was sent home with fever and a cough."
DOI = "10.1000/Trial"


def paper(text=ABSTRACT, origin="/a.xml", **ids):
    """With a mention at each "fever" and "cough"."""
    ids = ids or {"pmid": "7", "doi": DOI}
    text = f"{TITLE} {text}".strip()
    mentions = [
        replace(mention(word, concept), start=start, end=start + len(word))
        for start in range(len(text))
        for word, concept in (("fever", "D:1"), ("cough", "D:4"))
        if text.startswith(word, start)
    ]
    return Document(mentions, next(iter(ids.values())), text, origin=origin, title=TITLE, **ids)


def ids(store):
    return [stored.id for stored in stored_documents(store)]


def test_every_field_comes_back(store):
    given = paper()
    given.year, given.journal, given.sections = 2020, "Trials", [Section("TITLE", 0, 19), Section("RESULTS", 20, 50)]
    given.extra = {"cohort": {"sites": [1, None]}, "name": "hers"}
    first, second, third = given.mentions
    first.status, first.extra = "negated", {"rater": 2}
    second.status, second.about, second.links = "family", second.links, []
    third.links = [Link("D:0", "disease", "diseases", 0.5, "broader")]
    write(store, given)
    assert list(stored_documents(store)) == [replace(given, origin="")]


@pytest.mark.parametrize("known_by", [{"doi": DOI.lower()}, {"pmcid": "PMC9"}])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("together", [False, True])
def test_a_paper_is_stored_once_whichever_id_an_export_knows(store, known_by, order, together):
    other = paper(origin="/b.ris", **known_by)
    other.text = other.text.replace("A trial", "1 trial")
    records = [paper(pmid="7", doi=DOI, pmcid="PMC9"), other][::order]
    for batch in [records] if together else [records[:1], records[1:]]:
        assert write(store, *batch) == []
    [stored] = stored_documents(store)
    assert (stored.id, stored.pmid, stored.pmcid, len(stored.mentions)) == ("7", "7", "PMC9", 3)


def test_two_people_store_one_paper_under_two_ids_at_once(store):
    def export(with_pmid):
        for n in range(1, 6):
            assert write(store, paper(**({"pmid": str(n)} if with_pmid else {}), doi=f"{DOI}{n}")) == []

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(export, [True, False]))
    assert ids(store) == list("12345")


def test_what_only_shares_a_doi_stays_apart(store):
    full_text = replace(paper("More.", pmcid="PMC9", pmid="7", doi=DOI), full_text=True)
    paragraph = replace(paper("A part."), id="mine")
    assert write(store, paper(), paper("An erratum.", pmid="8", doi=DOI), full_text, paragraph) == []
    assert ids(store) == ["7", "8", "PMC9", "mine"]


@pytest.mark.parametrize(("order", "second"), [(1, "#full"), (-1, "#abstract")])
def test_a_full_text_is_stored_beside_an_abstract_with_the_same_id(store, order, second):
    for _ in range(2):
        assert write(store, *[paper(doi=DOI), replace(paper("More.", doi=DOI), full_text=True)][::order]) == []
    assert ids(store) == [DOI, DOI + second]
    write(store, paper())
    assert [stored.id for stored in stored_documents(store) if not stored.full_text] == ["7"]


def test_a_revised_record_keeps_the_decisions_on_what_is_still_there(store, query, caplog):
    first = paper()
    write(store, first)
    curate(store, "7", first.mentions[1], [key("D:3")])
    curate(store, "7", first.mentions[2], [key("D:5")])
    revised = paper("RESULTS: One child was sent home with fever. Most adults had fever on the first day.", "/b.xml")
    assert write(store, revised) == []
    assert links(store, "7") == [("fever", "D:3"), ("fever", "D:1")]
    assert [m.curated for m in revised.mentions] == [True, False]
    assert "'cough'" in caplog.text
    assert query("MATCH (:Document)-[:HAD_MENTION]->(m)-[:LINKED_TO]->(c) RETURN m.name, c.id") == [["cough", "D:5"]]


def test_a_decision_does_not_jump_to_the_same_word_in_another_sentence(store):
    first = paper()
    write(store, first)
    curate(store, "7", first.mentions[0], [key("D:3")])
    write(store, paper("One child was sent home with fever and a cough."))
    assert links(store, "7") == [("fever", "D:1"), ("cough", "D:4")]


def test_a_decision_does_not_move_into_a_longer_word(store):
    first = paper("She had fever.")
    write(store, first)
    curate(store, "7", first.mentions[0], [key("D:3")])
    write(store, replace(paper("She had feverfew."), mentions=[]))
    assert links(store, "7") == []


def test_a_record_without_the_abstract_only_adds_its_fields(store):
    write(store, paper())
    assert write(store, replace(paper("", "/b.csv"), year=2020)) == []
    [stored] = stored_documents(store)
    assert (stored.text, stored.year, len(stored.mentions)) == (paper().text, 2020, 3)


def test_a_document_whose_id_only_looks_like_a_pmid_is_kept(store):
    write(store, Document([], "7", "Her own note.", origin="/notes.json"))
    assert len(write(store, paper(), Document(id="7", deleted=True))) == 1
    assert next(stored_documents(store)).text == "Her own note."


def test_a_withdrawn_paper_is_deleted_unless_it_holds_a_decision(store, query):
    write(store, paper(), paper(pmid="8"))
    curate(store, "8", Mention("cough", start=101, end=106), [])
    withdrawn = [Document(id=pmid, deleted=True) for pmid in "789"]
    assert [(r.position, r.decisions) for r in write(store, *withdrawn)] == [(1, 0)]
    assert [(r.position, r.decisions) for r in write(store, *withdrawn, replace=True)] == [(1, 1)]
    assert ids(store) == ["8"]
    assert write(store, *withdrawn, replace=True, discard_decisions=True) == []
    assert query("RETURN COUNT { (:Document) } + COUNT { (:Mention) }") == [[0]]


def test_finding_documents(store):
    rows = Document([mention("Migraine")], "P1")
    write(store, paper(pmid="7", doi=DOI, pmcid="PMC9"), paper("Cough in 7 adults.", pmid="8"), rows)
    expected = {
        "7": ["7"],
        "PMID: 7": ["7"],
        "https://pubmed.ncbi.nlm.nih.gov/7/?from=search": ["7"],
        "https://pmc.ncbi.nlm.nih.gov/articles/pmc9/": ["7"],
        "https://doi.org/10.1000%2Ftrial": ["7"],
        "ADULTS cough": ["7", "8"],
        "migraine": ["P1"],
        "adults gout": [],
        "": ["7", "8", "P1"],
    }
    assert {query: [found.id for found in document_summaries(store, query=query)] for query in expected} == expected
    assert [found.id for found in document_summaries(store, after="7", query="cough")] == ["8"]
