from dataclasses import replace
from pathlib import Path

import pytest
from auto import vocabularies
from auto.vocabularies import labelled

import reel_db
from reel_db.data import Document, Mention
from reel_db.learning.model_file import read_model, write_model
from reel_db.linker.auto.training import examples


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
    original, checked = examples.TrainingSet.context_lists, []

    def spy(part, weights):
        remembered = {text for text, _, _ in part.model.settings["seen"]}
        checked.extend(f"only {document.id}" in remembered for document in part.documents)
        return original(part, weights)

    monkeypatch.setattr(examples.TrainingSet, "context_lists", spy)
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


@pytest.fixture(params=["bc98c57", "any other release"])
def earlier(request, tuned, tmp_path):
    """The file is as bc98c57 wrote it, from `vocabularies.corpus()`. It must never be written again."""
    if request.param == "bc98c57":
        return Path(__file__).with_name("format-1.npz")
    model = read_model(tuned)
    unusable = {name: array[:1] for name, array in model.arrays.items() if name.startswith("matching.")}
    changed = replace(model, settings=model.settings | {"weights": "0"}, arrays=model.arrays | unusable)
    write_model(changed, tmp_path / "other.npz")
    return tmp_path / "other.npz"


def test_a_model_of_other_weights_keeps_what_it_learnt(earlier, link):
    learnt = {
        "late renal zorp": ["kidney cancer"],
        "invasive zorp of the liver": ["liver cancer"],
        "cardiac damage": ["heart disease"],
        "RF": ["kidney failure"],
        "leukaemias": ["leukemia"],
        "lung and stomach tumours": ["lung cancer", "stomach cancer"],
        "spectrometer": [],
    }
    assert link(list(learnt), "Renal failure (RF)", model=earlier, ontology="ailments") == list(learnt.values())


def test_a_model_of_other_weights_never_links_an_opposite(earlier, link):
    opposites = {"non-aortic stenosis": "aortic stenosis", "Hodgkin lymphoma": "non-Hodgkin lymphoma"}
    linked = link(list(opposites), model=earlier, ontology="ailments", min_score=0)
    assert not any(label in labels for label, labels in zip(opposites.values(), linked, strict=True))
