import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from support import MINI, write_obo

import reel_db
from reel_db.learning.model_file import read_model, write_model

CORPUS = [{"id": "1", "mentions": [{"text": "Valium", "gold": ["MINI:5"]}, {"text": "tea", "gold": ["GONE:1"]}]}]


@pytest.fixture
def path(tmp_path):
    with reel_db.connect(ontology_file=MINI) as db:
        db.train(CORPUS, tmp_path / "model", method="reel")
    return tmp_path / "model"


def test_a_model_comes_back_whole(path):
    model = read_model(path)
    assert (model.ontology, model.counts) == ("mini", {"MINI:5": 1})
    model.arrays["weights"] = np.eye(2)
    write_model(model, path)
    assert read_model(path).arrays["weights"].tolist() == [[1, 0], [0, 1]]


def test_a_reel_model_of_format_1_scores_as_its_release_did():
    """The file is as bc98c57 wrote it, from a corpus with three times diazepam. Without it the two candidates tie."""
    model = Path(__file__).with_name("format-1-reel.model")
    with reel_db.connect(ontology_file=MINI) as db:
        mention = db.link(["azepam", "benzodiazepine"], model=model, method="reel", candidates=2).mentions[0]
    assert {c.id: c.score for c in mention.candidates} == pytest.approx({"MINI:5": 0.3279, "MINI:6": 0.164}, abs=1e-4)


def test_a_newer_format_is_refused(path):
    with ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format_version": 99}))
    with pytest.raises(reel_db.InputError, match="upgrade reel-db"):
        read_model(path)


def test_a_cut_model_is_refused(path):
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(reel_db.InputError, match="damaged"):
        read_model(path)


def test_a_pickle_inside_is_never_opened(path):
    with ZipFile(path, "a") as archive, archive.open("objects.npy", "w") as member:
        np.save(member, np.array([{}], object))
    with pytest.raises(reel_db.InputError, match="damaged"):
        read_model(path)


def test_a_model_is_not_applied_where_its_ids_mean_other_concepts(path, tmp_path):
    renumbered = write_obo(tmp_path / "mini.obo", {"MINI:5": "cheese", "MINI:6": "soil"})
    with reel_db.connect(ontology_file=renumbered) as db, pytest.raises(reel_db.InputError, match="trained on mini"):
        db.link(["soil"], model=path)


def test_a_corpus_with_no_gold_id_is_refused(tmp_path):
    with reel_db.connect(ontology_file=MINI) as db, pytest.raises(reel_db.InputError, match="No mention has a gold id"):
        db.train([{"mentions": ["GABA"]}], tmp_path / "model")
    assert not (tmp_path / "model").exists()
