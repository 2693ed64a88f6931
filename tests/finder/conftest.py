import pytest
from support import write_obo

import reel_db
from reel_db.data import Document, Link
from reel_db.finder import Annotator
from reel_db.index.concepts import Indexes
from reel_db.text.tokens import Text

DISEASES = {
    "D:1": ("Angelman Syndrome", 'synonym: "AS" EXACT []'),
    "D:2": "Heart Failure",
    "D:3": "Leukemia, Myeloid, Acute",
    "D:4": "Leukemia",
    "D:5": "Lead Poisoning",
    "D:6": ("Acquired Immunodeficiency Syndrome", 'synonym: "AIDS" EXACT []'),
    "D:7": "Sjogren's Syndrome",
    "D:8": "Anemia",
    "D:9": ("Seizures", 'synonym: "epileptic fit" RELATED []'),
    "D:10": ("Acute Lymphoblastic Leukemia", 'synonym: "ALL" EXACT []'),
    "D:11": "Diabetes Mellitus, Type 2",
    "D:12": "Disease",
    "D:13": "Pain",
    "D:14": "Ricin",
    "D:15": ("Gastrointestinal Hemorrhage", 'synonym: "GIH" EXACT []'),
    "D:16": "Hypertension",
    "D:17": ("Aicardi-Goutieres Syndrome", 'synonym: "AGS" EXACT []'),
    "D:18": "ST Elevation Infarction",
}
CHEMICALS = {
    "CHEBI:1": "lead",
    "CHEBI:2": ("potassium", 'synonym: "K" EXACT []'),
    "CHEBI:3": ("potassium(1+)", 'synonym: "K(+)" EXACT []'),
    "CHEBI:4": ("cobalt", 'synonym: "Co" EXACT []'),
    "CHEBI:5": ("arsenic", 'synonym: "As" EXACT []'),
    "CHEBI:6": ("isoxaflutole", 'synonym: "Balance" EXACT []'),
    "CHEBI:7": "alpha-tocopherol",
    "CHEBI:8": "(R)-carvone",
    "CHEBI:9": "iron(III)",
    "CHEBI:10": "nitric oxide",
    "CHEBI:11": "levodopa",
    "CHEBI:12": "carbidopa",
    "CHEBI:13": "ricin",
    "CHEBI:14": "(-)-nicotine",
    "CHEBI:15": ("calcimycin", 'synonym: "A23187" EXACT []'),
    "CHEBI:16": ("calcium", 'synonym: "Ca" EXACT []'),
    "CHEBI:17": "dopamine",
    "CHEBI:18": "fentanyl",
    "CHEBI:19": "dichloromethane",
}


@pytest.fixture(scope="package")
def db(tmp_path_factory):
    """MEDIC and ChEBI in small, which are known by their headers and so have their types."""
    folder = tmp_path_factory.mktemp("annotation")
    medic = folder / "medic.tsv"
    rows = [(i, t, "") if isinstance(t, str) else (i, t[0], t[1].split('"')[1]) for i, t in DISEASES.items()]
    header = "# Fields:\n# DiseaseName\tDiseaseID\tParentIDs\tSynonyms\n#\n"
    medic.write_text(header + "".join(f"{name}\t{i}\t\t{synonym}\n" for i, name, synonym in rows), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REEL_DB_CACHE", str(folder / "cache"))
        with reel_db.connect(ontology_file=[medic, write_obo(folder / "chebi.obo", CHEMICALS)]) as connected:
            yield connected


@pytest.fixture(scope="package")
def find(db):
    """From texts to the mentions of each, with a linker that is sure of every span."""

    def link(documents, _):
        for mention in (mention for document in documents for mention in document.mentions):
            mention.links = [Link("X:1", "", "", 1.0)]

    def mentions(*texts, model=None, finder="trained"):
        documents = [Document(text=text) for text in texts]
        annotator = Annotator(Indexes(db.indexes()), {db.index(model.ontology): model} if model else {}, {})
        annotator.annotate(documents, Text(texts), link, finder)
        for document in documents:
            assert [document.text[m.start : m.end] for m in document.mentions] == [m.text for m in document.mentions]
        return [document.mentions for document in documents]

    return mentions


@pytest.fixture(scope="package")
def phrases(find):
    return lambda text, model=None, finder="trained": [m.text for m in find(text, model=model, finder=finder)[0]]
