"""The habitats as a file, and word vectors in which the words of one theme are close."""

import numpy as np
import pytest
from contes.habitats import HABITATS, NEAR, OTHER_WORDS, Lab, obo


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch, request):
    if "clean_neo4j" not in request.fixturenames:
        monkeypatch.setenv("REEL_DB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def word_table():
    random = np.random.default_rng(0)
    table = {word: random.normal(size=48) for word in [*(w for w in HABITATS if " " not in w), *OTHER_WORDS]}
    table |= {word: table[near] + 0.2 * random.normal(size=48) for word, near in NEAR.items()}
    return {word: vector.astype(np.float32) for word, vector in table.items()}


@pytest.fixture
def glove(tmp_path, word_table):
    path = tmp_path / "glove.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in word_table.items()))
    return path


@pytest.fixture
def ontology_file(tmp_path):
    path = tmp_path / "hab.obo"
    path.write_text(obo())
    return path


@pytest.fixture
def lab(ontology_file, glove):
    return Lab(ontology_file, glove)
