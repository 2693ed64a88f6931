"""The near-exact matches that stand alone under the REEL methods."""

import pytest
from support import MINI, write_obo

import reel_db


@pytest.mark.parametrize(
    ("text", "only"), [("benzodiazepines", "MINI:4"), ("Failure, Liver", "MINI:25"), ("convulsions", "MINI:22")]
)
def test_a_plural_or_another_word_order_stands_alone(text, only):
    with reel_db.connect(ontology_file=MINI) as db:
        mention = db.link([text, "diazepam"], method="reel", candidates=10).mentions[0]
    assert [candidate.id for candidate in mention.candidates] == [only]


def test_an_exact_match_beats_a_singular_in_any_ontology(tmp_path):
    first = write_obo(tmp_path / "a.obo", {"A:1": "acid", "A:2": "acids", "A:3": "shingle", "A:4": "C"})
    second = write_obo(tmp_path / "b.obo", {"B:1": "shingles", "B:2": "Cs+"})
    with reel_db.connect(ontology_file=[first, second]) as db:
        linked = [db.link([text], method="reel").mentions[0] for text in ("acids", "shingles", "Cs")]
    assert [mention.links[0].id for mention in linked] == ["A:2", "B:1", "B:2"]
