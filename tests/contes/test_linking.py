"""The map against a dense least-squares fit, and what linking does around it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from contes.habitats import HABITATS, ID, NEAR, Lab, annotated, obo
from huggingface_hub import hf_hub_download

from reel_db import InputError
from reel_db.learning.encoder import DEFAULT_ENCODER
from reel_db.learning.model_file import read_model, write_model
from reel_db.text.phrases import Phrases

CORPUS = [("blorp", "water"), ("raw beef", "meat"), ("cheddar with marine", "cheese")]


def unit(vector):
    return vector / np.linalg.norm(vector, axis=-1, keepdims=True)


def concept_vector(label, decay):
    vector = np.eye(len(HABITATS))[list(HABITATS).index(label)]
    return np.max([vector, *(decay * concept_vector(parent, decay) for parent in HABITATS[label][0])], axis=0)


@pytest.mark.parametrize("head_word", [False, True])
@pytest.mark.parametrize("train_on", ["both", "labels", "mentions"])
@pytest.mark.parametrize(("decay", "regularisation"), [(0, 0.1), (0.6, 0), (1, 1)])
def test_scores_are_those_of_a_dense_fit(lab, word_table, head_word, train_on, decay, regularisation):
    def term(text):
        words = [unit(word_table[word].astype(float)) for word in text.split()]
        head = words[0] if " with " in text else words[-1]
        return np.concatenate([unit(sum(words)), head] if head_word else [unit(sum(words))])

    names = [(name, label) for label, (_, synonyms) in HABITATS.items() for name in (label, *synonyms)]
    examples = {"both": names + CORPUS, "labels": names, "mentions": CORPUS}[train_on]
    space = {label: unit(concept_vector(label, decay)) for label in HABITATS}
    x, y = np.array([term(text) for text, _ in examples]), np.array([space[label] for _, label in examples])
    penalty = np.sqrt(regularisation) * np.eye(x.shape[1])
    weights = np.linalg.lstsq(np.vstack([x, penalty]), np.vstack([y, np.zeros((len(penalty), y.shape[1]))]))[0]

    lab.train(annotated(*CORPUS), train_on=train_on, decay=decay, regularisation=regularisation, head_word=head_word)
    for mention in lab.link("raw cheddar", "murine blorp", candidates=len(HABITATS)):
        image = unit(term(mention.text) @ weights)
        expected = {label: max(0, image @ vector) for label, vector in space.items()}
        assert {link.name: link.score for link in mention.candidates} == pytest.approx(expected, abs=0.005)


def test_labels_alone_link_words_that_no_label_has(lab):
    lab.train()
    assert lab.names(*NEAR) == list(NEAR.values())


def test_a_corpus_teaches_its_own_words(lab):
    lab.train(annotated(("blorp", "mouse")))
    assert lab.names("blorp") == ["mouse"]
    lab.train(annotated(("blorp", "sea")))
    assert lab.names("blorp") == ["sea"]


@pytest.mark.parametrize(
    ("term", "head"),
    [("raw milk cheese", "cheese"), ("patient with gastritis", "patient"), ("in vitro culture b 12", "culture")],
)
def test_head_word(term, head):
    assert Phrases([term]).head_words == [head]


def test_an_exact_name_wins_unless_that_is_turned_off(lab):
    misleading = annotated(*[("ocean", "mouse")] * 9)
    lab.train(misleading)
    assert lab.link("Oceans")[0].links[0][1:4:2] == ("sea", 1)
    lab.train(misleading, exact_names=False)
    assert lab.names("Oceans") == ["mouse"]


def test_a_mention_with_no_known_word_stays_unlinked(lab):
    lab.train()
    assert lab.names("zzz", "?!", "zzz cheddar") == [None, None, "cheese"]


def test_an_abbreviation_is_read_as_its_document_defines_it(lab):
    lab.train()
    document = {"text": "We sampled raw cheddar (RC).", "mentions": ["RC"]}
    assert lab.db.link(document, model=lab.path).mentions[0].links[0].name == "cheese"


def test_a_branch_confines_the_candidates(lab):
    lab.train()
    for mention in lab.link("cheese", "murine", branch="water", candidates=9):
        assert {link.name for link in mention.candidates} == {"water", "sea"}


@pytest.mark.parametrize(
    "options",
    [{}, pytest.param({"encoder": None}, marks=pytest.mark.onnxruntime), {"reduction": "pca", "dimensions": 6}],
)
def test_scores_do_not_depend_on_the_batch(lab, options):
    lab.train(**options)
    texts = [f"{first} {second}" for first in NEAR for second in ("raw", "yogurt with beef", "blorp")]
    together = [mention.candidates for mention in lab.link(*texts, candidates=12)]
    assert together == [lab.link(text, candidates=12)[0].candidates for text in texts]


@pytest.mark.onnxruntime
def test_the_default_encoder_needs_no_vectors(lab):
    lab.train(encoder=None)
    assert lab.names("camembert cheeses", "seawater of the Atlantic", "laboratory mice") == ["cheese", "sea", "mouse"]


@pytest.mark.onnxruntime
def test_another_encoder_under_the_same_name_is_refused(lab):
    model = lab.train(encoder=None)
    model.arrays["probe"] = model.arrays["probe"][::-1]
    write_model(model, lab.path)
    with pytest.raises(InputError, match="has changed since the model was trained"):
        lab.link("cheddar")


@pytest.fixture
def later(tmp_path, glove):
    """A release that adds yogurt and merges the mouse into a rodent."""
    habitats = {label: value for label, value in HABITATS.items() if label != "mouse"}
    more = (
        f"\n[Term]\nid: HAB:90\nname: rodent\nis_a: {ID['host']}\n"
        f"\n[Term]\nid: {ID['mouse']}\nname: mouse\nis_obsolete: true\nreplaced_by: HAB:90\n"
    )
    (path := tmp_path / "later.obo").write_text(obo(habitats | {"yogurt": (["dairy product"], [])}, more))
    return Lab(path, glove)


def test_a_model_serves_a_later_release(lab, later):
    corpus = annotated(("blorp", "mouse"))
    lab.train(corpus, exact_names=False)
    assert later.names("yogurt", "blorp", "cheddar") == ["yogurt", "rodent", "cheese"]
    served = later.link("raw mouse", candidates=20)
    assert "mouse" not in {link.name for link in served[0].candidates}
    later.train(corpus, exact_names=False)
    assert later.link("raw mouse", candidates=20) == served


def test_reduced_vectors_say_what_a_later_release_lacks(lab, later, caplog):
    lab.train(reduction="pca", dimensions=10)
    assert later.names("cheddar", "yogurt") == ["cheese", "yogurt"]
    assert "no vector for 2 new concepts" in caplog.text


def test_linking_needs_a_contes_model(lab):
    with pytest.raises(InputError, match="train --method contes"):
        lab.db.link(["cheddar"], method="contes")
    lab.db.train(annotated(*CORPUS), lab.path, method="reel")
    with pytest.raises(InputError, match="train --method contes"):
        lab.link("cheddar")


def test_a_newer_format_is_refused(lab):
    lab.train()
    model = read_model(lab.path)
    model.settings["contes_format"] += 1
    write_model(model, lab.path)
    with pytest.raises(InputError, match="upgrade reel-db"):
        lab.link("cheddar")


@pytest.mark.onnxruntime
def test_an_encoder_is_taken_from_a_folder(lab, tmp_path, monkeypatch):
    lab.train(encoder=None)
    expected = lab.link("camembert", candidates=3)
    shutil.copytree(
        Path(hf_hub_download(DEFAULT_ENCODER, "tokenizer.json", local_files_only=True)).parent, tmp_path / "mine"
    )
    monkeypatch.chdir(tmp_path)
    lab.train(encoder="mine")
    monkeypatch.chdir(tmp_path.parent)
    assert lab.link("camembert", candidates=3) == expected
