import numpy as np
import pytest
from auto import vocabularies
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, Indel

import reel_db
from reel_db.linker.auto.misspellings import MIN_LETTERS, Speller

NEAR_NEIGHBOURS = [
    "renal cancer",
    "rectal cancer",
    "sodium chlorate",
    "tribromomethanol",
    "2-nitropropane",
    "(S)-gabaculine = gabaculine",
    "ginsenoside Rb2 = ginsenoside Rb",
]


@pytest.fixture(scope="module")
def near(tmp_path_factory):
    path = vocabularies.write(tmp_path_factory.mktemp("slips") / "near.obo", NEAR_NEIGHBOURS)
    with reel_db.connect(ontology_file=path) as db:
        yield db


@pytest.mark.parametrize(
    ("mention", "label"),
    [
        ("lung cnacer", "lung cancer"),
        ("cancer of the stomah", "stomach cancer"),
        ("severe kidnney failure", "kidney failure"),
        ("pulmonary embolsim", "pulmonary embolism"),
        ("tamoxyfen", "tamoxifen"),
    ],
)
def test_a_word_with_one_slip_is_read_as_the_word(link, mention, label):
    assert link([mention]) == [[label]]


def test_a_slip_that_could_be_either_of_two_words_is_not_sure_of_one(near):
    [mention] = near.link(["recal cancer"], candidates=2).mentions
    assert {candidate.name for candidate in mention.candidates} == {"renal cancer", "rectal cancer"}
    assert mention.candidates[1].score > 0.1


@pytest.mark.parametrize(
    ("mention", "other"),
    [
        ("sodium chlorite", "sodium chlorate"),
        ("tribromoethanol", "tribromomethanol"),
        ("2-nitropropene", "2-nitropropane"),
        ("(R)-gabaculine", "(S)-gabaculine"),
        ("ginsenoside Rb1", "ginsenoside Rb2"),
    ],
)
def test_a_letter_that_makes_another_compound_is_no_slip(near, mention, other):
    assert other not in [link.name for link in near.link([mention], min_score=0).mentions[0].links]


WORDS = st.lists(st.text("abé", min_size=MIN_LETTERS - 1, max_size=MIN_LETTERS + 2), max_size=30)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(WORDS, WORDS)
def test_the_speller_finds_every_word_at_one_edit_and_no_other(known, typed):
    found = set(zip(*Speller(Speller.pack(known)).mend(typed, np.zeros(len(typed), bool)), strict=True))
    assert found == {
        (n, m)
        for n, word in enumerate(typed)
        for m, other in enumerate(known)
        if min(len(word), len(other)) >= MIN_LETTERS
        and (OSA.distance(word, other) == 1 or (Indel.distance(word, other) == 2 and sorted(word) == sorted(other)))
    }
