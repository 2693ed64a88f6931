import pytest

from reel_db.errors import InputError
from reel_db.loaders import read_ontology, read_relations

pytestmark = pytest.mark.slow

FILES = {
    "medic/CTD_diseases_2017-06-06.tsv.gz": ("medic", 11_865),
    "medic/CTD_diseases_2026-04-30.csv.gz": ("medic", 13_321),
    "medic/CTD_diseases_2017-06-06.DERIVED.obo.gz": ("medic", 11_865),
    "ctd_chemicals/CTD_chemicals.DERIVED-mesh2024.tsv.gz": ("ctd-chemicals", 196_070),
    "ctd_chemicals/CTD_chemicals.DERIVED-9col-excerpt.tsv.gz": ("ctd-chemicals", 1_471),
    "chebi/chebi_rel105_2013-06-27.obo.gz": ("chebi", 41_136),
    "chebi/chebi_2020.DERIVED.obo.gz": ("chebi", 117_180),
    "chebi/chebi_2024.DERIVED.obo.gz": ("chebi", 197_618),
    "chebi/chebi_rel248_excerpt.obo": ("chebi", 5),
    "chebi/chebi_2025-11_module.obo.gz": ("chebi", 1_550),
    "ontobiotope/OntoBiotope_BioNLP-ST-2016.obo": ("ontobiotope", 2_320),
    "ontobiotope/OntoBiotope_BioNLP-OST-2019.obo": ("ontobiotope", 3_602),
    "other/hp.obo.gz": ("hp", 19_484),
    "other/doid_2016-09.obo.gz": ("doid", 9_344),
    "other/cl_craft.obo.gz": ("cl-basic", 2_164),
    **{f"other/DO_cancer_slim.{kind}.gz": ("DO_cancer_slim", 730) for kind in ("obo", "json", "owl")},
}


@pytest.mark.parametrize("file", FILES)
def test_name_and_count(shared_data, caplog, file):
    ontology = read_ontology(shared_data / "vocab" / file)
    assert (ontology.name, len(ontology.concepts)) == FILES[file]
    assert "skipped" not in caplog.text


def test_three_forms_of_one_ontology(shared_data):
    obo, json, owl = (read_ontology(shared_data / "vocab" / file) for file in FILES if "DO_cancer_slim" in file)
    assert obo == json == owl


def test_medic_as_table_and_as_obo(shared_data):
    table, obo = (read_ontology(shared_data / "vocab" / file) for file in FILES if "2017" in file)
    assert table.concepts == obo.concepts


def test_the_original_reels_relations(shared_data):
    folder = shared_data / "corpora" / "reel"
    assert len(read_relations(folder / "chebi_relations.json")) == 90
    with pytest.raises(InputError, match="BO-LSTM"):
        read_relations(folder / "full_model_temp.chebicraftresults.txt")
