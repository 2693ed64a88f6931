"""`train` and `link` from the command line, the write-back, and the score on real data."""

import json
import subprocess
import sys

import pytest
from contes.habitats import ID, annotated

import reel_db
from benchmarks import datasets
from reel_db import errors
from reel_db.evaluation import Gold, score_links
from reel_db.linker.contes.options import ContesOptions

# Runs the command as if the extra were not installed.
WITHOUT_EXTRA = "import sys; sys.modules.update(gensim=None, sklearn=None); from reel_db.cli import main; main()"


def run(*arguments):
    command = [sys.executable, "-c", WITHOUT_EXTRA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_train_then_link(tmp_path, ontology_file, glove):
    corpus, model = tmp_path / "corpus.json", tmp_path / "m.model"
    corpus.write_text(json.dumps(annotated(("blorp", "sea"))))
    source = "--ontology-file", ontology_file, "--method", "contes"
    trained = run("train", corpus, "-o", model, *source, "--word-vectors", glove, "--decay", 0.3)
    assert "from 1 mention and 14 names, with decay 0.3" in trained.stderr
    glove.unlink()
    linked = run("link", corpus, *source, "--model", model)
    assert json.loads(linked.stdout)["mentions"][0]["links"][0]["id"] == ID["sea"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--decay", "0.5"], "add --method contes"), (["--method", "contes", "--reduction", "pca"], '".[contes]"')],
)
def test_refusals_name_the_remedy(tmp_path, ontology_file, arguments, message):
    result = run("train", "-o", tmp_path / "m.model", "--ontology-file", ontology_file, *arguments)
    assert result.returncode == 1
    assert message in result.stderr


def test_a_library_with_no_build_for_this_python_names_the_python_to_use(monkeypatch):
    monkeypatch.setitem(errors.LAST_PYTHON, "unbuilt", (3, 9))
    with pytest.raises(reel_db.ReelError, match=r"needs unbuilt, which has no build for this Python: with Python 3\.9"):
        errors.require("unbuilt.models", "contes")


def test_links_are_written_back(clean_neo4j, tmp_path, ontology_file, glove):
    with reel_db.connect() as db:
        db.load(ontology_file)
        db.train([], tmp_path / "m.model", method="contes", contes=ContesOptions(word_vectors=glove))
        linked = db.link({"id": "d1", "mentions": ["raw cheddar"]}, model=tmp_path / "m.model")
        assert linked.mentions[0].links[0].id == ID["cheese"]
        assert db.document("d1").mentions[0].links == linked.mentions[0].links


def test_wang_on_bacteria_biotope(shared_data, tmp_path):
    with reel_db.connect(ontology_file=datasets.vocabulary("bb2016")) as db:
        db.train(datasets.documents("bb2016", "train"), tmp_path / "m.model", method="contes")
        linked = list(db.link_all(datasets.documents("bb2016", "dev"), model=tmp_path / "m.model"))
        assert score_links(Gold(linked, [db.index("ontobiotope")]), linked)[0].wang >= 70
