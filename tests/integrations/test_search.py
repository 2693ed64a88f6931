"""Concept search."""

import pytest
from support import write_obo

import reel_db

TERMS = {
    "MESH:D000001": ("liver failure", 'synonym: "hepatic failure" EXACT []', "alt_id: OMIM:100100"),
    "MESH:D000002": "acute liver failure",
    "MESH:D000003": ("liver neoplasm", 'synonym: "liver tumor" EXACT []'),
    "MESH:D000004": "gamma-aminobutyric acid",
    "MESH:D000005": ("fatty change", 'synonym: "liver fat" EXACT []'),
    "MESH:D000006": ("liver fluke", "is_obsolete: true"),
    "MESH:D000007": "+",
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return reel_db.connect(ontology_file=write_obo(tmp_path_factory.mktemp("search") / "terms.obo", TERMS))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (" d000002 ", [(2, "id")]),
        ("omim:100100", [(1, "id")]),
        ("LIVER  Failures", [(1, "exact"), (2, "words")]),
        ("liver f", [(1, "prefix"), (5, "prefix"), (2, "words")]),
        ("fail hep", [(1, "words")]),
        ("tumours of the liver", [(3, "words")]),
        ("γ-amino", [(4, "prefix")]),
        ("liver faliure", [(1, "fuzzy"), (2, "fuzzy")]),
        ("+", [(7, "exact")]),
        ("fluke", []),
        ("", []),
        ('"(*\\', []),
    ],
)
def test_matches_come_best_first(db, query, expected):
    assert [(int(hit.id[-1]), hit.match) for hit in db.search(query)] == expected


def test_a_hit_names_what_matched_and_limits_hold(db):
    assert db.search("hepatic") == [("MESH:D000001", "liver failure", "terms", "hepatic failure", "prefix", ())]
    assert db.search("liver", limit=2) == db.search("liver")[:2]
    with pytest.raises(reel_db.InputError, match="at most"):
        db.search("a" * 10_000)
