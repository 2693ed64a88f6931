import random
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from reel_db.data import Concept, Synonym
from reel_db.loaders import read_ontology

TOY = Path(__file__).parent / "samples" / "toy.owl"
LAB = "http://example.org/lab#"
PREFIXES = f"""# our terms
@prefix : <{LAB}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix efo: <http://www.ebi.ac.uk/efo/> .
@prefix ncit: <http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#> .
"""


@pytest.mark.parametrize("syntax", [RdfFormat.TURTLE, RdfFormat.N_TRIPLES, RdfFormat.JSON_LD], ids=str)
def test_every_syntax_gives_the_same_ontology_in_any_order(save, syntax):
    triples = list(parse(path=TOY, format=RdfFormat.RDF_XML))
    random.Random(0).shuffle(triples)
    assert read_ontology(save(serialize(triples, format=syntax))) == read_ontology(TOY)


def test_synonyms_under_an_ontologys_own_properties(save):
    text = """:a a owl:Class; rdfs:label "gout"; efo:alternative_term "podagra"; ncit:P90 "GT";
        :p1 "urate disease"; :p2 "arthritis"; :hasSynonymName "gouty joint"; :curator "Ann" .
        :p1 rdfs:label "Synonym (exact)" .
        :p2 rdfs:subPropertyOf <http://www.geneontology.org/formats/oboInOwl#hasBroadSynonym> ."""
    [concept] = read_ontology(save(PREFIXES + text)).concepts
    exact = map(Synonym, ["GT", "gouty joint", "podagra", "urate disease"])
    assert set(concept.synonyms) == {*exact, Synonym("arthritis", "BROAD")}


def test_a_class_with_no_label_is_named_by_its_iri(save):
    text = ":Illness a owl:Class . :LungCancer a owl:Class; rdfs:subClassOf :Illness . owl:Thing a owl:Class ."
    assert read_ontology(save(PREFIXES + text)).concepts == [
        Concept(f"{LAB}Illness", "Illness"),
        Concept(f"{LAB}LungCancer", "LungCancer", (Synonym("Lung Cancer"),), parents=(f"{LAB}Illness",)),
    ]


def test_skos(save):
    text = """:1 a skos:Concept; skos:prefLabel "Krankheit"@de, "illness"@en; skos:narrower :3 .
        :2 a skos:Concept; skos:prefLabel "gout"; skos:altLabel "podagra"; skos:broader :1; skos:exactMatch efo:EFO_1 .
        :3 a skos:Concept; xl:prefLabel :l3 . :l3 xl:literalForm "asthma" ."""
    assert read_ontology(save(PREFIXES + text)).concepts == [
        Concept(f"{LAB}1", "illness", (Synonym("Krankheit"),)),
        Concept(f"{LAB}2", "gout", (Synonym("podagra"),), xrefs=("EFO:1",), parents=(f"{LAB}1",)),
        Concept(f"{LAB}3", "asthma", parents=(f"{LAB}1",)),
    ]


def test_a_defined_class_has_the_parents_in_its_definition(save):
    text = """:a a owl:Class; rdfs:label "cancer" . :b a owl:Class; rdfs:label "lung cancer"; owl:equivalentClass
        [a owl:Class; owl:intersectionOf (:a [owl:onProperty :site; owl:someValuesFrom :lung])] ."""
    assert read_ontology(save(PREFIXES + text)).concepts[1].parents == (f"{LAB}a",)
