from dataclasses import replace
from pathlib import Path

import pytest
from auto import vocabularies
from auto.vocabularies import labelled

import reel_db
from reel_db.data import Document, Mention
from reel_db.errors import InputError
from reel_db.learning.model_file import read_model, write_model
from reel_db.linker.auto.training import examples as auto_lessons


@pytest.fixture
def train(db, tmp_path):
    def model(documents):
        db.train(documents, tmp_path / "model.npz", ontology="ailments")
        return tmp_path / "model.npz"

    return model


@pytest.fixture(scope="module")
def tuned(db, tmp_path_factory):
    path = tmp_path_factory.mktemp("tuned") / "model.npz"
    db.train(vocabularies.corpus(), path, ontology="ailments")
    return path


def test_a_few_corrections_apply_to_new_documents(train, link):
    corrections = {"hepatitis": ["hepatitis E"], "the runs": ["diarrhea"], "injury": [], "N/V": ["nausea", "vomiting"]}
    model = train([labelled("1", corrections)])
    expected = [["hepatitis E"], ["diarrhea"], [], ["nausea", "vomiting"]]
    assert link(["Hepatitis", "the runs", "injuries", "N/V"], model=model) == expected


def test_a_few_corrections_change_no_other_link(train, link):
    model = train([labelled("1", {"the runs": ["diarrhea"], "injury": []})])
    others = ["renal failure", "leukaemias", "spectrometer", "liver and stomach cancers", "nephrotoxicity", "AS"]
    assert link(others, model=model) == link(others)


def test_a_definition_outranks_a_remembered_short_form(train, link):
    model = train([labelled("1", {"AS": ["cough"]})])
    assert link(["AS"], model=model) == [["cough"]]
    assert link(["AS"], "Aortic stenosis (AS)", model=model) == [["aortic stenosis"]]


def test_the_commoner_label_wins_and_an_unknown_id_counts_for_nothing(train, link):
    labels = ["cold injury"] * 4 + ["common cold"] + ["retired"] * 9
    model = train([labelled(str(n), {"cold": [label]}) for n, label in enumerate(labels)])
    assert link(["cold"], model=model) == [["cold injury"]]


@pytest.mark.parametrize("label", ["common cold", "cold injury"])
def test_a_corpus_s_relations_join_the_graph(train, link, label):
    relation = {"source": vocabularies.id_of(label), "target": "T:cough"}
    model = train([labelled("1", {"nausea": ["nausea"]}) | {"relations": [relation]}])
    assert link(["cold", "cough"], model=model, min_score=0)[0] == [label]


def test_a_convention_carries_over_to_unseen_mentions(tuned, link):
    assert "matching.hidden" in read_model(tuned).arrays
    assert link(["invasive zorp of the liver"]) != [["liver cancer"]]
    assert link(["invasive zorp of the liver", "spectrometer"], model=tuned) == [["liver cancer"], []]


def test_no_document_meets_its_own_labels_while_the_ranker_is_fitted(train, monkeypatch):
    documents = [
        d | {"mentions": [*d["mentions"], {"text": f"only {d['id']}", "gold": ["T:cough"]}]}
        for d in vocabularies.corpus()
    ]
    original, checked = auto_lessons.TrainingSet.context_lists, []

    def spy(lesson, weights):
        remembered = {text for text, _, _ in lesson.model.settings["seen"]}
        checked.extend(f"only {document.id}" in remembered for document in lesson.documents)
        return original(lesson, weights)

    monkeypatch.setattr(auto_lessons.TrainingSet, "context_lists", spy)
    train(documents + documents[:9])
    assert len(checked) >= len(documents)
    assert not any(checked)


def test_training_gives_the_same_bytes(tuned, train):
    assert train(vocabularies.corpus()).read_bytes() == tuned.read_bytes()


def test_a_model_applies_to_a_later_release(tuned, tmp_path):
    entries = ["acne", *(entry for entry in vocabularies.DISEASES if not entry.startswith("lung cancer"))]
    with reel_db.connect(ontology_file=vocabularies.write(tmp_path / "ailments.obo", entries)) as db:
        assert db.link(["late renal zorp"], model=tuned).mentions[0].links[0].name == "kidney cancer"


def test_a_remembered_concept_that_became_obsolete_is_not_linked(train, tmp_path):
    model = train([labelled("1", {"the runs": ["diarrhea"]})])
    path = vocabularies.write(tmp_path / "ailments.obo", vocabularies.DISEASES)
    path.write_text(path.read_text("utf-8").replace("name: diarrhea", "name: diarrhea\nis_obsolete: true"), "utf-8")
    with reel_db.connect(ontology_file=path) as db:
        assert not db.link(["the runs"], model=model).mentions[0].links


def test_rejections_alone_make_a_model(train, link):
    model = train([Document([Mention("injury", curated=True)])])
    assert link(["injury", "renal failure"], model=model) == [[], ["kidney failure"]]


def test_weights_for_other_vectors_are_refused(tuned, link, tmp_path):
    model = read_model(tuned)
    write_model(replace(model, settings=model.settings | {"weights": "9-0"}), tmp_path / "later.npz")
    with pytest.raises(InputError, match="other word vectors"):
        link(["cough"], model=tmp_path / "later.npz")


def test_a_model_of_format_1_gives_the_scores_that_it_gave_when_it_was_written(db):
    """If this fails, the word vectors or a feature changed: users' models need a migration, not this file a rewrite."""
    expected = {
        "late renal zorp": {"kidney cancer": 0.9998},
        "invasive zorp of the liver": {"liver cancer": 0.989},
        "RF": {"kidney failure": 0.9084},
        "hepatitis": {"hepatitis": 0.6638},
        "cardiac damage": {"heart disease": 0.988},
        "leukaemias": {"leukemia": 0.9853},
        "cold": {"common cold": 0.6561},
        "lung and stomach tumours": {"lung cancer": 0.9385, "stomach cancer": 0.9438},
    }
    document = {"text": "Renal failure (RF) and isoniazid-induced hepatitis.", "mentions": list(expected)}
    linked = db.link(document, model=Path(__file__).with_name("format-1.npz"), ontology="ailments", min_score=0)
    for mention in linked.mentions:
        assert {link.name: link.score for link in mention.links} == pytest.approx(expected[mention.text], abs=0.005)
