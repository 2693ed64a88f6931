import pytest
from support import write_obo

import reel_db

TERMS = {
    "D:1": "disease",
    "D:2": ("liver disease", "is_a: D:1"),
    "D:3": ("liver failure", "is_a: D:2", "alt_id: D:30", "alt_id: D:99"),
    "D:4": ("kidney disease", "is_a: D:1", "alt_id: D:99"),
    "D:5": ("fever", "is_a: D:1"),
}


@pytest.fixture
def diseases(tmp_path):
    return write_obo(tmp_path / "diseases.obo", TERMS)


@pytest.fixture
def db(diseases):
    with reel_db.connect(ontology_file=diseases) as db:
        yield db


@pytest.fixture
def medic(tmp_path):
    """The same names in a file that is recognised as serving diseases."""
    path = tmp_path / "CTD_diseases.tsv"
    path.write_text(
        "# Fields:\n# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tTreeNumbers\tParentTreeNumbers"
        "\tSynonyms\tSlimMappings\n#\n"
        "Liver Failure\tMESH:D000003\t\t\t\t\t\t\t\nFever\tMESH:D000005\t\t\t\t\t\t\t\n"
    )
    return path
