import pytest
from support import MINI, first_links, write_obo

import reel_db

HABITATS = {
    "OBT:000000": "root for extraction",
    "OBT:000001": ("microbial habitat", "is_a: OBT:000000"),
    "OBT:000002": ("microbial phenotype", "is_a: OBT:000000"),
    "OBT:000003": ("acidic soil", "is_a: OBT:000001"),
    "OBT:000004": ("acidic", "is_a: OBT:000002"),
}


@pytest.fixture
def db(clean_neo4j, tmp_path):
    with reel_db.connect() as db:
        db.load(write_obo(tmp_path / "drugs.obo", {"C:1": "lithium", "C:2": "cold"}), types="Chemical")
        db.load(write_obo(tmp_path / "ills.obo", {"D:1": "lithium poisoning", "D:2": "cold"}), types="Disease")
        yield db


def linked(db, text, kind=None, **options):
    return first_links(db.link({"mentions": [{"text": text, "type": kind}]}, method="reel", write=False, **options))[0]


def test_a_type_routes_its_mention(db):
    assert [linked(db, "cold", kind) for kind in ("Chemical", "DISEASES", "SpecificDisease")] == ["C:2", "D:2", "D:2"]
    assert linked(db, "cold", "Gene") is None
    # With no known type it tries all: an exact match wins, and then the ontology's name.
    assert linked(db, "lithium poisoning") == linked(db, "lithium poisoning", "Thing") == "D:1"
    assert linked(db, "cold") == "C:2"
    assert linked(db, "cold", ontology="ills") == "D:2"


def test_a_name_in_one_ontology_rules_out_what_is_only_like_it_in_another(tmp_path):
    drugs = write_obo(tmp_path / "drugs.obo", {"C:1": "vitamin D", "C:2": "cold"})
    ills = write_obo(tmp_path / "ills.obo", {"D:1": "vitamin D deficiency", "D:2": "cold"})
    with reel_db.connect(ontology_file=[drugs, ills]) as db:
        named, shared = db.link(["vitamin D deficiency", "cold"], candidates=5).mentions
    assert [candidate.id for candidate in named.candidates] == ["D:1"]
    assert {candidate.id for candidate in shared.candidates} == {"C:2", "D:2"}


def test_an_ontology_with_no_type_takes_what_no_other_serves():
    with reel_db.connect(ontology_file=MINI) as db:
        assert linked(db, "seizure", "Disease") == "MINI:22"


def test_a_branch_is_asked_for_or_follows_from_the_type(clean_neo4j, tmp_path):
    with reel_db.connect() as db:
        db.load(write_obo(tmp_path / "biotope.obo", HABITATS), types=["Habitat", "Phenotype"])
        assert linked(db, "acidic") == linked(db, "acidic", "Phenotype") == "OBT:000004"
        assert linked(db, "acidic", "Habitat") == "OBT:000003"
        assert (
            linked(db, "acidic", branch="OBT:000001")
            == linked(db, "acidic", branch="Microbial habitat")
            == "OBT:000003"
        )
        with pytest.raises(reel_db.InputError, match="No ontology in use has the concept 'sea'"):
            linked(db, "acidic", branch="sea")
