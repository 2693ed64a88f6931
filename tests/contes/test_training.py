"""Cross-validation, concept vectors, and what training refuses."""

import numpy as np
import pytest
from contes.habitats import HABITATS, NEAR, Lab, annotated, obo
from scipy import sparse

from reel_db import InputError
from reel_db.documents import from_json
from reel_db.evaluation import Gold, score_links
from reel_db.linker.contes.options import ContesOptions
from reel_db.linker.contes.training import node2vec, reduction

PAIRS = [(f"{first} {word}", label) for first in ("raw", "blorp", "marine", "food") for word, label in NEAR.items()]
PAIRS += [("raw blorp", "water"), ("yogurt", "dairy product"), ("raw yogurt", "milk"), ("blorp", "host")]


def test_cross_validation_equals_training_again_without_each_fold(lab):
    corpus = annotated(*PAIRS)
    table = lab.train(corpus, regularisation=0.1).settings["cross_validation"]
    for row in table[:2]:
        linked = []
        for fold in range(5):
            rest = [document for n, document in enumerate(corpus) if n % 5 != fold]
            lab.path = lab.path.with_name(f"{row['decay']}-{fold}.model")
            lab.train(rest, decay=row["decay"], regularisation=0.1)
            linked += lab.db.link_all(from_json(corpus[fold::5]), model=lab.path)
        assert row["wang"] == pytest.approx(score_links(Gold(linked, [lab.index]), linked)[0].wang, abs=0.01)
        assert 50 < row["wang"] < 100


def test_the_best_setting_is_the_one_kept(lab):
    settings = lab.train(annotated(*PAIRS)).settings
    scores = {(row["decay"], row["regularisation"]): row["wang"] for row in settings["cross_validation"]}
    assert scores[settings["decay"], settings["regularisation"]] == max(scores.values()) > min(scores.values())


def test_with_no_corpus_synonyms_are_held_out(tmp_path, glove):
    habitats = {label: (parents, [*synonyms]) for label, (parents, synonyms) in HABITATS.items()}
    for text, label in PAIRS:
        habitats[label][1].append(text)
    (path := tmp_path / "synonyms.obo").write_text(obo(habitats))
    scores = [row["wang"] for row in Lab(path, glove).train().settings["cross_validation"]]
    # "flesh" and "ocean" are like no other word, so a fit that had not seen them must miss them.
    assert 50 < max(scores) < 98


def test_too_few_examples_take_the_papers_decay(lab):
    settings = lab.train(annotated(*PAIRS[:3])).settings
    assert (settings["decay"], settings["cross_validation"]) == (0.65, [])


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"concept_vectors": "node2vec"}, marks=pytest.mark.gensim),
        pytest.param({"word_model": "cbow"}, marks=pytest.mark.gensim),
        {"reduction": "mds"},
    ],
)
def test_the_same_input_gives_the_same_file(lab, options):
    lab.train(annotated(*PAIRS), **options)
    first = lab.path.read_bytes()
    lab.train(annotated(*PAIRS), **options)
    assert lab.path.read_bytes() == first


@pytest.mark.parametrize(
    "options",
    [
        {"reduction": "PCA", "dimensions": 8},
        {"reduction": "MDS", "dimensions": 8},
        {"reduction": "t-SNE", "dimensions": 3},
        {"reduction": "t-SNE", "dimensions": 5},
        pytest.param(
            {"concept_vectors": "Node2Vec", "dimensions": 16, "walk_p": 2, "walk_q": 0.5}, marks=pytest.mark.gensim
        ),
    ],
)
def test_dense_concept_vectors_link(lab, options):
    model = lab.train(exact_names=False, regularisation=0.001, **options)
    assert model.arrays["space"].shape == (len(HABITATS), options["dimensions"])
    assert lab.names("cheese", "sea", "mouse") == ["cheese", "sea", "mouse"]


def test_pca_of_a_large_ontology_agrees_with_that_of_a_small_one(monkeypatch):
    space = sparse.random_array((60, 60), density=0.2, format="csr", rng=0)
    small = reduction.reducer("pca", 5, 60)(space)
    monkeypatch.setattr(reduction, "MAX_DENSE_CONCEPTS", 10)
    large = reduction.reducer("pca", 5, 60)(space)
    assert large @ large.T == pytest.approx(small @ small.T, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "dimensions", "concepts", "message"),
    [
        ("mds", 100, 197_618, "MDS cannot reduce 197,618 concepts.*leave out --reduction"),
        ("tsne", 2, 197_618, "t-SNE cannot reduce 197,618 concepts"),
        ("tsne", 100, 2_320, "give --dimensions 9 or fewer"),
        ("pca", 1_000, 197_618, "give --dimensions 323 or fewer"),
        ("pca", 12, 12, "do not reduce"),
    ],
)
def test_a_reduction_refuses_what_it_cannot_take(name, dimensions, concepts, message):
    with pytest.raises(InputError, match=message):
        reduction.reducer(name, dimensions, concepts)


def test_walks_follow_node2vecs_probabilities():
    # Having come from 0 to 1, node 0 is back, node 2 is a neighbour of 0, and node 3 is further out.
    edges = sparse.csr_array((np.ones(4, bool), ([0, 0, 1, 1], [1, 2, 2, 3])), (4, 4))
    paths = node2vec.walks(edges + edges.T, np.zeros(4000, int), 2, 0.25, np.random.default_rng(0))
    following = paths[:, 2:][(paths[:, :-2] == 0) & (paths[:, 1:-1] == 1)]
    assert np.bincount(following) / len(following) == pytest.approx(np.array([0.5, 0, 1, 4]) / 5.5, abs=0.015)


def test_node2vec_needs_a_hierarchy(tmp_path, glove):
    (path := tmp_path / "flat.obo").write_text(obo({"cheese": ([], []), "sea": ([], [])}))
    flat = Lab(path, glove)
    with pytest.raises(InputError, match="no is_a edges"):
        flat.train(concept_vectors="node2vec")
    flat.train()
    assert flat.names("marine") == ["sea"]


@pytest.mark.parametrize(("corpus", "options"), [([{"mentions": ["beef"]}], {}), ([], {"train_on": "mentions"})])
def test_a_corpus_without_gold_ids_is_refused(lab, corpus, options):
    with pytest.raises(InputError, match="No mention has a gold id"):
        lab.train(corpus, **options)
    assert not lab.path.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decay": 1.5}, "from 0 to 1"),
        ({"decay": float("nan")}, "from 0 to 1"),
        ({"regularisation": float("inf")}, "from 0 up"),
        ({"reduction": "umap"}, "pca, mds, tsne"),
        ({"encoder": "a", "word_model": "cbow"}, "one source"),
        ({"word_corpus": "a.txt"}, "add --word-model"),
        ({"concept_vectors": "node2vec", "decay": 0}, "leave them out"),
        ({"walk_p": 2}, "add --concept-vectors"),
        ({"dimensions": 5}, "needs --reduction"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        ContesOptions(**options)
