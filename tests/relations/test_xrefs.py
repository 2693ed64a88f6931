"""Ids in other vocabularies."""

import pytest
from support import write_obo

import reel_db
from reel_db import Document, Link, Mention
from reel_db.data import ConceptKey, Evidence
from reel_db.index.xrefs import CrossReferences

TERMS = {
    "T:1": ("gout", "xref: MSH:D1", "xref: MeSH:D1", "xref: UMLS_CUI:C1", "xref: SNOMEDCT_US_2016_03_01:9"),
    "T:2": ("urea", 'xref: ChemIDplus:57-13-6 "CAS Registry Number"', "xref: KEGG COMPOUND:C2", "xref: kegg.drug:D2"),
    "T:3": ("rash", "xref: ICD-10:R21", "xref: ICD10CM:R21.0", "xref: DO:DOID:3", "xref: https://example.org/3"),
    "OMIM:4": "rare rash",
}


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    return reel_db.connect(ontology_file=write_obo(tmp_path_factory.mktemp("xrefs") / "t.obo", TERMS)).indexes()


@pytest.mark.parametrize(
    ("prefix", "concept", "expected"),
    [
        ("mesh", "T:1", ("MESH:D1",)),
        ("MSH:", "T:1", ("MESH:D1",)),
        ("UMLS", "T:1", ("UMLS:C1",)),
        ("snomed", "T:1", ("SNOMEDCT:9",)),
        ("CAS", "T:2", ("CAS:57-13-6",)),
        ("CAS", "T:1", ()),
        ("CAS", "T:99", ()),
        ("KEGG", "T:2", ("KEGG.COMPOUND:C2", "KEGG.DRUG:D2")),
        ("KEGG DRUG", "T:2", ("KEGG.DRUG:D2",)),
        ("ICD10", "T:3", ("ICD10:R21", "ICD10CM:R21.0")),
        ("DOID", "T:3", ("DOID:3",)),
        ("MIM", "OMIM:4", ("OMIM:4",)),
    ],
)
def test_a_prefix_matches_in_any_usual_spelling(indexes, prefix, concept, expected):
    key = ConceptKey("t", concept)
    assert CrossReferences(indexes, [prefix]).of([key]) == {key: expected}


def test_an_unknown_prefix_lists_those_that_exist(indexes):
    with pytest.raises(reel_db.InputError, match=r"'https': choose from CAS, DOID, ICD10, .*, UMLS\."):
        CrossReferences(indexes, ["https"])


def test_every_link_of_a_document_is_filled(indexes):
    gout, urea = Link("T:1", "gout", "t", 1.0), Link("T:2", "urea", "t", 1.0)
    found = Evidence(urea, gout, "CAUSES", 0.9, (0, 9), (0, 4), (5, 9))
    document = Document([Mention("urea", links=[urea], about=[gout], candidates=[urea])], evidence=[found])
    CrossReferences(indexes, ["cas", "umls"]).fill([document])
    [mention], [found] = document.mentions, document.evidence
    assert mention.links[0].xrefs == mention.candidates[0].xrefs == found.source.xrefs == ("CAS:57-13-6",)
    assert mention.about[0].xrefs == found.target.xrefs == ("UMLS:C1",)
