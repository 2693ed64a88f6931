import numpy as np

from reel_db.linker.auto import search
from reel_db.linker.auto.vectors import DIMENSIONS, units
from reel_db.text.phrases import Phrases


def test_the_vector_search_finds_near_copies_among_many_leaves():
    random = np.random.default_rng(0)
    topics = random.normal(size=(40, DIMENSIONS))
    vectors = topics[random.integers(40, size=4000)] + 0.5 * random.normal(size=(4000, DIMENSIONS))
    arrays = search.VectorSearch.pack(units(vectors)[0], np.arange(4000))
    assert len(arrays["leaves.centres"]) > 3 * search.PROBES
    queries = units(vectors[:100] + 0.2 * random.normal(size=(100, DIMENSIONS)))[0]
    assert search.VectorSearch(arrays).search(queries, 1, None)[1].tolist() == list(range(100))
    usable = np.arange(4000) >= 3990
    query, name = search.VectorSearch(arrays).search(queries, 3, usable)
    assert len(query)
    assert usable[name].all()


def test_identical_vectors_still_fall_into_leaves():
    arrays = search.VectorSearch.pack(np.ones((1000, DIMENSIONS), np.int8), np.arange(1000))
    assert sorted(arrays["leaves.values"]) == list(range(1000))
    assert np.diff(arrays["leaves.offsets"]).max() <= search.LEAF


def test_rare_grams_find_a_misspelt_name_among_many_with_common_ones():
    names = [f"methyl{n}benzoate" for n in range(3 * search.POSTINGS)] + ["methylsirolimusbenzoate"]
    grams = search.GramSearch(search.GramSearch.pack(Phrases(names), np.arange(len(names))))
    text, name = grams.search(
        Phrases(["qq", "methylsirolmusbenzoate"]), np.arange(2), (np.empty(0, int), np.empty(0, np.uint64)), 1, None
    )
    assert dict(zip(text, name, strict=True))[1] == len(names) - 1
