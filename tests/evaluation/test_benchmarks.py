"""The benchmark sets and the REEL paper's figures, on the real data."""

import pytest

import reel_db
from benchmarks import datasets, reel_table

pytestmark = pytest.mark.usefixtures("shared_data")


@pytest.mark.parametrize(
    ("name", "splits", "documents", "mentions"),
    [
        ("ncbi", ["train"], 593, 5145),
        ("craft", ["train", "dev"], 67, 4548),
        ("bb2016", ["dev"], 36, 454),
        ("bb2019-phenotype", ["train"], 132, 369),
    ],
)
def test_sets_have_their_published_sizes(name, splits, documents, mentions):
    read = datasets.documents(name, *splits)
    assert (len({d.id for d in read}), sum(len(d.mentions) for d in read)) == (documents, mentions)


@pytest.mark.slow
def test_the_original_tools_sample(shared_data):
    with reel_db.connect(ontology_file=datasets.vocabulary("craft")) as db:
        linked = db.link_all(shared_data / "corpora/reel/sample_input.json", method="reel")
        ids = [mention.links[0].id for document in linked for mention in document.mentions]
    assert ids == [f"CHEBI:{n}" for n in (49575, 16865, 46195, 27732, 33568)]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "split"), [("craft", "all"), ("cdr-disease", "dev"), ("cdr-chemical", "dev")])
def test_reel_reaches_the_papers_f1(name, split):
    scores = reel_table.measure(name, reel_table.papers_setting(name, split))
    best = max(scores["reel"].reel_f1, scores["reel-corpus"].reel_f1)
    assert best >= max(f1 for _, _, f1 in reel_table.PUBLISHED[name, split])
    assert name != "cdr-disease" or best > scores["string"].reel_f1
