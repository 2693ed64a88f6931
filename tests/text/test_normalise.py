import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reel_db.linker.auto.formulas import name_of
from reel_db.linker.composites import parts
from reel_db.text.abbreviations import definitions, expand
from reel_db.text.normalise import STOP_WORDS, words
from reel_db.text.phrases import Phrases


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Behçet’s disease", "Behcet disease"),
        ("Behc\u0327et disease", "BEHÇET DISEASE"),
        ("TNF-α", "TNF alpha"),
        ("ß-blockers", "beta blocker"),
        ("Charcot–Marie–Tooth", "Charcot Marie-Tooth"),
        ("haemorrhagic tumours", "hemorrhagic tumor"),
        ("neuropathies", "neuropathy"),
        ("thromboses", "thrombosis"),
        ("type IIb", "type 2B"),
        ("Mg²⁺", "Mg(2+)"),
        ("Mg++", "Mg<sup>2+</sup>"),
        ("CO₃²⁻", "CO3(2-)"),
        ("Mg+2", "Mg2+"),
        ("(±)-ibuprofen", "(+/-)-ibuprofen"),
        ("non-small", "nonsmall"),
    ],
)
def test_spellings_of_one_name_are_equal(one, other):
    assert words(one) == words(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("D-serine", "L-serine"),
        ("(+)-menthol", "(−)-menthol"),
        ("Cu+", "Cu2+"),
        ("Br", "Br-"),
        ("type I", "type II"),
        ("fragile X", "fragile 10"),
        ("hypotonia", "hypertonia"),
        ("hypoergy", "hypergy"),
        ("1,2-diol", "12-diol"),
        ("ALS", "AL"),
    ],
)
def test_different_names_stay_different(one, other):
    assert words(one) != words(other)
    assert len(set(Phrases([one, other]).joined)) == 2


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("aeiIvs of-2(ßβ'\n<>é", max_size=12), max_size=5))
def test_a_batch_is_normalised_as_each_text_alone(texts):
    phrases = Phrases(texts)
    for n, text in enumerate(texts):
        found = [phrases.vocabulary[word] for word in phrases.words[phrases.owners == n]]
        assert found == ([word for word in words(text) if word not in STOP_WORDS] or words(text))


def test_the_head_word_is_the_last_before_a_preposition():
    phrases = Phrases(["raw milk cheese", "patients with chronic gastritis", "cells grown in broth", "hepatitis B"])
    assert [phrases.vocabulary[w] for w in phrases.words[phrases.heads]] == ["cheese", "patient", "cell", "hepatitis"]


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("We saw acute renal failure (ARF) twice.", {"ARF": "acute renal failure"}),
        ("ARF (acute renal failure) was rare.", {"ARF": "acute renal failure"}),
        ("They got 6-mercaptopurine (6-MP; 50 mg).", {"6-MP": "6-mercaptopurine"}),
        ("Congestive heart\nfailure (CHF)", {"CHF": "Congestive heart failure"}),
        ("In diabetes mellitus [DM], unlike myotonic dystrophy (DM)", {"DM": "diabetes mellitus"}),
        ("Both rose (Brown et al., 1999) (B) (n = 12) (P < 0.05).", {}),
        ("It ended in renal. Failure (RF) is another matter.", {}),
    ],
)
def test_definitions(text, defined):
    assert definitions(text) == defined


def test_short_forms_are_written_out_inside_a_mention():
    defined = {"HF": "heart failure", "PE": "pulmonary embolism"}
    assert expand("acute HF", defined) == "acute heart failure"
    assert expand("PEs", defined) == "pulmonary embolism"
    assert expand("heart failure (HF)", defined).strip() == "heart failure"
    assert expand("PEG", defined) == "PEG"


@pytest.mark.parametrize(
    ("mention", "likeliest"),
    [
        ("skin, bone and joint infections", ["skin infections", "bone infections", "joint infections"]),
        ("tumors of the colon or rectum", ["tumors of the colon", "tumors of the rectum"]),
        ("vitamins B and D", ["vitamins B", "vitamins D"]),
        ("renal/hepatic failure", ["renal failure", "hepatic failure"]),
        ("1,2-dichloroethane", []),
        ("leukemia, acute", []),
    ],
)
def test_composite_parts(mention, likeliest):
    assert [ways[0] for ways in parts(mention)] == likeliest


def test_formulas():
    names = ["zinc", "zinc 2+", "zinc sulfate", "barium chloride", "iodine 131", "", ""]
    assert list(map(name_of, ["Zn", "Zn²⁺", "ZnSO4", "BaCl(2)", "131I", "zn", "Cancer"])) == names
