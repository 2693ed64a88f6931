"""The plain dictionary."""

import json
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import MINI, first_links, run, write_obo

import reel_db
from reel_db.data import Document, Mention


@pytest.fixture
def phrases(phrases):
    return partial(phrases, finder="dictionary")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Painful misleading pain2 and painα", []),
        ("Pain-related, levodopa+carbidopa and levodopa/carbidopa", ["Pain", *["levodopa", "carbidopa"] * 2]),
        ("Acute myeloid leukaemia, or any leukemia", ["Acute myeloid leukaemia", "leukemia"]),
        ("lead poisoning from lead", ["lead poisoning", "lead"]),
        ("a seizure, anaemias, type II diabetes mellitus", ["seizure", "anaemias", "type II diabetes mellitus"]),
        ("Sjögren syndrome, Sjo\u0308gren’s syndrome", ["Sjögren syndrome", "Sjo\u0308gren’s syndrome"]),
        ("😀 α-tocopherol, ane\u00admia", ["α-tocopherol", "ane\u00admia"]),
        ("heart\r\nfailure and HEART FAILURE", ["heart\r\nfailure", "HEART FAILURE"]),
        ("the heart. Failure of the heart, failure, heart\n\nFailure", []),
        ("(R)-carvone, iron(III), (-)-nicotine (pain)", ["(R)-carvone", "iron(III)", "(-)-nicotine", "pain"]),
        ("K+, K(+), Ca and A23187, but not K, K + 1 or a 23187", ["K+", "K(+)", "Ca", "A23187"]),
        ("", []),
        (" \0 ...", []),
    ],
)
def test_whole_words_and_the_longest_name(phrases, text, expected):
    assert phrases(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "As we saw, as many as that. AS was not defined.",
        "Falls lead to harm, which leads to more, and may lead elsewhere.",
        "Steps that lead directly to a 12-lead test with chest leads.",
        "Hearing aids for all. All were well.",
        "RESULTS IN ALL PATIENTS",
        "Balance and co-operation in CO.",
        "The disease",
    ],
)
def test_ordinary_english_is_no_mention(phrases, text):
    assert phrases(text) == []


def test_the_same_words_as_names(phrases):
    text = "Lead is toxic. Exposure to lead, and binding of lead to cells, in AIDS and ALL."
    assert phrases(text) == ["Lead", "lead", "lead", "AIDS", "ALL"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AS: Angelman syndrome (AS) is rare, as AS is.", ["AS", "Angelman syndrome", "AS", "AS"]),
        ("HF (heart failure) and other HFs", ["HF", "heart failure", "HFs"]),
        ("Congestive heart   failure (CHF). CHF!", ["heart   failure", "CHF", "CHF"]),
        ("Growth inhibiting hormone (GIH). GIH rose.", []),
        ("Nitric oxide synthase (NOS). NOS rose.", ["Nitric oxide"]),
        ("Brief inventory of daily pain (BIDP). BIDP rose.", ["pain"]),
    ],
)
def test_a_short_form_means_what_its_document_says(phrases, text, expected):
    assert phrases(text) == expected


def test_a_definition_stays_in_its_document(find):
    assert [
        len(mentions) for mentions in find("heart failure (HF)", "HF", "heart", "failure", finder="dictionary")
    ] == [2, 0, 0, 0]


def test_a_name_in_two_ontologies_is_one_mention_with_the_type_of_its_link(db):
    found = db.annotate("pain, levodopa, ricin", finder="dictionary").mentions
    assert [mention.type for mention in found[:2]] == ["Disease", "Chemical"]
    assert [(m.type, m.links[0].id) for m in found[2:]] in ([("Disease", "D:14")], [("Chemical", "CHEBI:13")])


PIECES = ["pain", "heart", "failure", "HF", "lead", "K", "+", "(", ")", "-", " ", " ", ". ", "\n", "'s", "\0", "ß", "İ"]


@pytest.mark.parametrize("finder", ["dictionary", "trained"])
@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join), max_size=4))
def test_mentions_are_in_order_apart_and_independent_of_the_batch(find, finder, texts):
    together = find(*texts, finder=finder)
    assert together == [find(text, finder=finder)[0] for text in texts]
    for mentions in together:
        bounds = [bound for mention in mentions for bound in (mention.start, mention.end)]
        assert bounds == sorted(bounds)


def test_found_mentions_replace_the_given_ones_and_are_linked(db):
    given = Document([Mention("cobalt")], text="Angelman syndrome (AS) may lead to seizures. AS is not from lead.")
    assert first_links(db.annotate(given)) == ["D:1", "D:1", "D:9", "D:1", "CHEBI:1"]


def test_a_branch_limits_the_names():
    with reel_db.connect(ontology_file=MINI) as db:
        found = db.annotate("Diazepam ends seizures.", branch="nervous system disease")
    assert [mention.text for mention in found.mentions] == ["seizures"]


def test_the_headings_of_a_large_ontology_are_no_mentions(tmp_path):
    terms = {"CHEBI:0": "role", "CHEBI:1": ("application", "is_a: CHEBI:0"), "CHEBI:2": ("buffer", "is_a: CHEBI:1")}
    terms |= {f"CHEBI:{n}": (f"compound {n}", "is_a: CHEBI:2") for n in range(3, 1_001)}
    with reel_db.connect(ontology_file=write_obo(tmp_path / "chebi.obo", terms)) as db:
        found = db.annotate("The role of the application of buffer.", method="string", finder="dictionary")
    assert [mention.text for mention in found.mentions] == ["buffer"]


@pytest.mark.parametrize("labels", [("Tin", "Asthma", "Hay Fever", "HIV"), ("tin", "ASTHMA", "HAY FEVER", "HIV")])
def test_an_ontologys_way_of_writing_makes_no_acronyms(tmp_path, labels):
    terms = {f"X:{n}": label for n, label in enumerate(labels)}
    with reel_db.connect(ontology_file=write_obo(tmp_path / "styled.obo", terms)) as db:
        found = db.annotate("Of tin, asthma, hay fever, hiv and HIV.", method="string", finder="dictionary")
    assert [mention.text for mention in found.mentions] == ["tin", "asthma", "hay fever", "HIV"]


def test_the_command_reads_a_text_file(tmp_path):
    (tmp_path / "note.txt").write_text("Valium for status epilepticus (SE).\nSE stopped.", encoding="utf-8")
    found = json.loads(run("annotate", tmp_path / "note.txt", "--ontology-file", MINI).stdout)
    names = [mention["links"][0]["name"] for mention in found["mentions"]]
    assert names == ["diazepam", *["status epilepticus"] * 3]
