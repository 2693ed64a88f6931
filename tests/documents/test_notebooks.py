"""Texts and DataFrames in, a DataFrame or marked text out."""

import pandas as pd
import pytest
from lxml import html
from support import MINI, ROOT

import reel_db
from reel_db import Document, Evidence, InputError, Link, Mention
from reel_db.api.corpus import corpus_documents
from reel_db.documents.marked_text import render

PAPERS = ROOT / "examples" / "pubmed-set.txt"


@pytest.fixture(scope="module")
def table():
    with reel_db.connect(ontology_file=MINI) as db:
        yield lambda corpus: db.annotate_table(corpus, finder="dictionary")


@pytest.fixture
def texts(save, tmp_path, monkeypatch):
    save("papers/a.txt", "A.")
    save("my notes/b.txt", "B.")
    monkeypatch.chdir(tmp_path)
    return lambda corpus: [document.text for document in corpus_documents(corpus, raw_text=True)]


@pytest.mark.parametrize(
    ("corpus", "expected"),
    [
        ("papers", ["A."]),
        (["papers", "my notes", "papers/a.txt"], ["A.", "B.", "A."]),
        (["She took 5 mg/kg.", "papers", "fever", ""], None),
        (["liver failure", "and/or gout"], None),
        (["Fever."], None),
        (["papers/a.txt", "She had a fever."], ["A.", "She had a fever."]),
        (pd.Series(["fever", None, float("nan")]), ["fever", "", ""]),
        (pd.Series(["papers/a.txt"]), ["A."]),
    ],
)
def test_a_string_is_a_path_or_a_text(texts, corpus, expected):
    assert texts(corpus) == (expected or corpus)


@pytest.mark.parametrize(
    "corpus",
    [
        *("paprs", "my ntoes", ["paprs"], ["papers", "paprs"], ["papers", "my ntoes"], ["papers/my new ones"]),
        *(["pubmed set (2).txt"], ["She had a fever.", "a.nbib"], ["papers/a.txt", "my ntoes"], ["C:\\My Papers"]),
    ],
)
def test_a_mistyped_path_is_never_annotated(texts, corpus):
    with pytest.raises(InputError, match=r"does not exist|no file"):
        texts(corpus)


def test_a_row_for_each_mention_with_its_papers_fields(table):
    frame = table(PAPERS)
    [row] = frame[(frame.pmid == "99000001") & (frame.mention == "liver failure")].to_dict("records")
    wanted = {"document": "99000001", "year": 2019, "section": "RESULTS", "link_status": "negated"}
    assert row | wanted | {"link_name": "liver failure", "sentence": "There was no liver failure."} == row
    assert frame.link_score.dtype == float
    assert list(table(["Nothing here."]).columns) == list(frame.columns)


def test_a_column_and_a_frame_keep_their_index(table):
    given = pd.DataFrame(
        {"PMID": [7, None, None], "Abstract": ["Valium and GABA.", None, "Caffeine."], "arm": ["a", "b", "c"]},
        index=["x", "y", "z"],
    )
    assert table(given.Abstract).mention.to_dict() == {"x": "GABA", "z": "Caffeine"}
    frame = table(given)
    assert (list(frame.index), list(frame.arm), frame.pmid.iloc[0]) == (["x", "x", "z"], ["a", "a", "c"], "7")
    with pytest.raises(InputError, match="pass its column"):
        table(given[["arm"]])


def test_marked_text_is_escaped_and_shows_overlapping_mentions():
    bad = '"><script>x</script>'
    link = Link(bad, bad, bad, 0.5)
    mentions = [
        Mention("b c", start=2, end=5, links=[link], status="negated", type=bad),
        Mention("c d", start=4, end=7),
        Mention(bad),
    ]
    evidence = [Evidence(link, link, bad, 1, (0, 1), (0, 1), (0, 1))]
    page = html.fromstring(render(Document(mentions, bad, f"a b c d {bad}", evidence=evidence, journal=bad)))
    assert {element.tag for element in page.iter()} == {"div", "mark", "span", "b"}
    assert [list(mark.itertext()) for mark in page.iter("mark")] == [
        ["b c d", f"negated {bad}", "no link"],
        [bad, "no link"],
    ]
