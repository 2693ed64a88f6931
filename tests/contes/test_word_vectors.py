"""Word vectors from files and from text, checked against gensim's own."""

import gzip
import json

import numpy as np
import pytest
from contes.habitats import HABITATS, NEAR

from reel_db import InputError
from reel_db.linker.contes.training import word_vectors
from reel_db.linker.contes.words import TabledWords


@pytest.fixture
def keyed(word_table):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(48)
    vectors.add_vectors(list(word_table), np.array(list(word_table.values())))
    return vectors


def vectors_of(lab, words, **options):
    return TabledWords(lab.train(**options).arrays).encode(words)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin", "v.bin.gz", "v.txt.gz", "binary"])
@pytest.mark.gensim
def test_word2vec_files_are_read(lab, keyed, tmp_path, name):
    keyed.save_word2vec_format(str(tmp_path / name), binary="bin" in name)
    assert vectors_of(lab, list(NEAR), word_vectors=tmp_path / name) == pytest.approx(unit(keyed[NEAR]), abs=1e-3)


def test_glove_as_it_is_published_or_saved(lab, word_table, glove):
    first, *rest = glove.read_text().replace("cheddar", "Cheddars").splitlines()
    spaced = ". . ." + first[first.index(" ") :]
    glove.write_bytes(("\ufeff" + "\r\n".join([first, spaced, "", *rest, "", ""])).encode())
    assert vectors_of(lab, list(NEAR)) == pytest.approx(unit(np.array([word_table[w] for w in NEAR])), abs=1e-3)


def test_a_large_file_is_cut_to_the_commonest_words_and_those_in_use(lab, monkeypatch):
    monkeypatch.setattr(word_vectors, "MAX_KEPT", 2)
    assert vectors_of(lab, ["mouse", "ocean", "murine"]).any(axis=1).tolist() == [True, True, False]


@pytest.mark.gensim
def test_fasttext_covers_unseen_words_as_gensim_does(lab, tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    network = FastText([["cheese", "cheddar", "meat", "heat", "seam"]] * 20, vector_size=16, min_count=1, bucket=500)
    network.wv.max_n = network.wv.min_n = 3
    network.wv.recalc_char_ngram_buckets()
    network.wv.adjust_vectors()
    save_facebook_model(network, str(tmp_path / "ft.bin"))
    words = ["cheddar", "patient", "cheat"]  # in the file; only in the ontology; in neither, but its trigrams are
    found = vectors_of(lab, words, word_vectors=tmp_path / "ft.bin")
    assert found == pytest.approx(unit(network.wv[words]), abs=2e-3)


@pytest.mark.parametrize("word_model", ["cbow", "skip-gram", "fasttext"])
@pytest.mark.gensim
def test_vectors_are_learnt_from_the_users_text(lab, tmp_path, word_model):
    themes = [label for label in HABITATS if " " not in label]
    lines = [
        f"{theme[::-1]}x {theme[::-1]}y {word} {theme[::-1]}z\n"
        for theme in themes
        for word in [theme, *(word for word, near in NEAR.items() if near == theme)]
    ]
    plain, documents = tmp_path / "text.txt.gz", tmp_path / "more.jsonl"
    plain.write_bytes(gzip.compress("".join(line for line in lines if "murine" not in line).encode() * 30))
    documents.write_text("".join(json.dumps({"text": line, "mentions": []}) + "\n" for line in lines[-1:]) * 30)
    lab.train(word_model=word_model, word_corpus=[plain, documents], word_dimensions=32)
    assert lab.names("cheddar", "murine") == ["cheese", "mouse"]
    assert lab.names("cheesy") == ["cheese" if word_model == "fasttext" else None]


@pytest.mark.gensim
def test_gensims_pickles_are_refused(lab, keyed, tmp_path):
    keyed.save(str(tmp_path / "v.kv"))
    with pytest.raises(InputError, match=r"pickle.*save_word2vec_format"):
        lab.train(word_vectors=tmp_path / "v.kv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "hold no single word"),
        (b"These are not vectors.\n", "line 1 is not a word and its vector"),
        (b"cheese\nmilk\n", "line 1 is not"),
        (b"cheese 1 2 3\nmilk 1\n", "line 2 is not"),
        (b"cheese 1 nan\n", "line 1 is not"),
        (b"3 2\ncheese 1 2\n", "cut short"),
        pytest.param(b"3 2\ncheese \0\0\x80?\0\0", "get a whole copy", marks=pytest.mark.gensim),
        (b"PK\x03\x04\0\0", "holds no word vectors"),
        ("kæse 1 2\n".encode(), "No word of the examples has a vector"),
    ],
)
def test_bad_files_are_refused(lab, glove, content, message):
    glove.write_bytes(content)
    with pytest.raises(InputError, match=message):
        lab.train()
