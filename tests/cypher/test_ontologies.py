"""Loading, new releases, added synonyms and dropping."""

from dataclasses import replace

import pytest
from cypher.graph_kit import CHEMICALS, DISEASES, curate, document, key, links, load, mention, write

from reel_db.cypher.concepts import out_edges, read_catalog, read_concepts, read_ontology
from reel_db.cypher.documents import stored_documents
from reel_db.cypher.ontologies import LoadReport, add_synonyms, drop_ontology, link_count, load_ontology
from reel_db.data import Concept, Ontology, Synonym
from reel_db.errors import ConflictError, NotFoundError
from reel_db.identity import describe

EDGES = "MATCH (a:Concept {ontology: $name})-[r]->(b:Concept) RETURN a.id, type(r), b.id ORDER BY a.id, type(r), b.id"
# The same names under one another's ids, as between two releases of OntoBiotope. Cough is gone.
RENUMBERED = [Concept(f"D:{n}", name) for n, name in enumerate(["disease", "headache", "rash", "fever", "gout"])]


def without(*ids):
    return [concept for concept in DISEASES if concept.id not in ids]


def test_an_ontology_comes_back_exactly(empty_store, query):
    hostile = "X`]->() DETACH DELETE (n) //"
    concepts = [
        Concept("A", "α", (Synonym("a"), Synonym("b", "BROAD")), "Def.", ("A0",), ("X:1 2",), ("B", "outside")),
        Concept("B", "", relations=((hostile, "A"), ("HAS_PART", "outside")), parents=("A", "A")),
        Concept("\uff21", obsolete=True, replaced_by=("A",)),
        Concept("\U0001d400", "bold"),
    ]
    ontology = Ontology("a|b", concepts, "v1", ("Disease",))
    assert load_ontology(empty_store, ontology, describe(ontology)) == LoadReport(added=4)
    load(empty_store, "a", [Concept("b|A", "neighbour")])
    assert read_ontology(empty_store, "a|b") == ontology
    assert read_catalog(empty_store).ontologies[1] == describe(ontology)
    assert read_concepts(empty_store, "a|b", ["B", "missing", "A"]) == [concepts[1], concepts[0]]
    assert query(EDGES, name="a|b") == [["A", "IS_A", "B"], ["B", "IS_A", "A"], ["B", hostile, "A"]]
    assert query("MATCH (c:Concept {id: 'A'}) RETURN c.name, c.synonyms") == [["α", ["a", "b"]]]


def test_loading_twice_changes_nothing(store):
    before = read_catalog(store)
    assert load(store, "diseases", DISEASES) == LoadReport(unchanged=True)
    assert read_catalog(store) == before
    assert [info.name for info in before.ontologies] == ["chemicals", "diseases"]


def test_a_release_keeps_links_and_follows_merged_and_replaced_ids(store, query):
    mentions = [mention("fever", "D:1"), mention("headache", "D:2", "D:3"), mention("c", "D:4"), mention("z", "D:5")]
    load(store, "diseases", [*DISEASES, *(padding := [Concept(f"P:{n}", f"p{n}") for n in range(4)])])
    write(store, document(*mentions))
    curate(store, "1", mentions[2], [key("D:4")])
    revision = read_catalog(store).revision
    release = [
        DISEASES[0],
        Concept("D:1", "pyrexia", parents=("D:2",)),
        Concept("D:2", "headache", alt_ids=("D:3",)),
        Concept("D:4", obsolete=True, replaced_by=("D:6",)),
        Concept("D:6", obsolete=True, replaced_by=("D:7", "D:4")),
        Concept("D:7", "tussis"),
        *padding,
    ]
    report = load(store, "diseases", release, version="2")
    assert report == LoadReport(added=2, changed=3, made_obsolete=3, links_moved=3, links_on_obsolete=1)
    assert sorted(links(store)) == [("c", "D:7"), ("fever", "D:1"), ("headache", "D:2"), ("z", "D:5")]
    assert link_count(store, "diseases") == (4, 1)  # with the link that the decision displaced
    assert read_ontology(store, "diseases") == Ontology("diseases", release, "2")
    assert read_concepts(store, "diseases", ["D:5"])[0].obsolete
    assert query(EDGES, name="diseases") == [["D:1", "IS_A", "D:2"]]
    assert read_catalog(store).revision != revision


def test_a_vanished_concept_can_return(store, query):
    edges = query(EDGES, name="diseases")
    load(store, "diseases", without("D:2"))
    load(store, "diseases", DISEASES)
    assert read_ontology(store, "diseases").concepts == DISEASES
    assert query(EDGES, name="diseases") == edges


@pytest.mark.parametrize("concepts", [DISEASES[:2], RENUMBERED])
def test_an_excerpt_or_a_renumbering_is_refused(store, concepts):
    before = read_catalog(store)
    with pytest.raises(ConflictError, match=r"--name.*--replace"):
        load(store, "diseases", concepts)
    assert read_catalog(store) == before


def test_with_replace_links_follow_the_meaning_not_the_id(store, query):
    mentions = [mention("fever", "D:1"), mention("headache", "D:2"), mention("cough", "D:4")]
    write(store, document(*mentions))
    curate(store, "1", mentions[2], [key("D:4")])
    report = load(store, "diseases", RENUMBERED, replace=True)
    assert (report.links_moved, report.links_on_obsolete) == (2, 1)
    assert query(
        "MATCH (m:Mention)-[:LINKED_TO]->(c) RETURN m.name, c.name, c.obsolete, m.curated ORDER BY m.name"
    ) == [
        ["cough", "cough", True, True],
        ["fever", "fever", False, None],
        ["headache", "headache", False, None],
    ]
    assert read_ontology(store, "diseases").concepts == RENUMBERED
    assert query("RETURN COUNT { (:Concept {ontology: 'diseases'}) }") == [[len(RENUMBERED) + 1]]


def test_added_synonyms_survive_releases_and_follow_merges(store):
    extra = [Concept("D:3", synonyms=(Synonym("hemicrania"),)), Concept("D:1", "fever"), Concept("D:99", "nothing")]
    assert add_synonyms(store, "diseases", extra) == (1, ["D:99"])
    assert add_synonyms(store, "diseases", extra).added == 0
    assert load(store, "diseases", DISEASES).unchanged
    extended = read_ontology(store, "diseases")
    assert extended.concepts[3].synonyms == (Synonym("hemicrania"),)
    assert read_catalog(store).ontologies[1] == describe(extended)
    load(store, "diseases", [*without("D:2", "D:3"), replace(DISEASES[2], alt_ids=("D:3",))])
    merged = read_ontology(store, "diseases")
    assert merged.concepts[2].synonyms == (Synonym("hemicrania"),)
    assert read_catalog(store).ontologies[1] == describe(merged)


def test_drop_removes_an_ontology_and_its_links_only(store, query):
    mentions = [mention("Aspirin", "C:1"), mention("fever", "D:1", score=0.1), mention("headache", "D:2")]
    write(store, document(*mentions), ontologies=["chemicals", "diseases"])
    curate(store, "1", mentions[2], [key("D:3")])
    assert link_count(store, "diseases") == (2, 1)
    drop_ontology(store, "diseases")
    assert links(store) == [("Aspirin", "C:1"), ("fever",), ("headache",)]
    assert list(stored_documents(store, curated_only=True)) == []
    assert read_ontology(store, "chemicals").concepts == CHEMICALS
    assert query("RETURN COUNT { (:Concept) }, COUNT { (:Ontology) }") == [[2, 1]]
    with pytest.raises(NotFoundError):
        drop_ontology(store, "diseases")


def test_the_users_own_nodes_and_relationships_survive(store, query):
    query("CREATE (:Concept {ontology: 'diseases', id: 'D:1', name: 'theirs'}), (:Ontology {name: 'diseases'})")
    query("MATCH (a:Concept {name: 'cough'}), (b:Concept {name: 'rash'}) CREATE (a)-[:IS_A {by: 'me'}]->(b)")
    query("MATCH (a:Concept {name: 'fever'}), (b:Concept {name: 'rash'}) CREATE (a)-[:RELATED_TO]->(b)")
    assert out_edges(store, "diseases", ["D:1"]).ids == []
    query("MATCH ()-[mine:RELATED_TO]->() DELETE mine")
    load(store, "diseases", without("D:3"))
    drop_ontology(store, "diseases")
    assert query("MATCH (c:Concept {ontology: 'diseases'}) RETURN c.name ORDER BY c.name") == [
        ["cough"],
        ["rash"],
        ["theirs"],
    ]
    load(store, "diseases", DISEASES)
    assert read_ontology(store, "diseases").concepts == DISEASES
    assert query("MATCH (a)-[{by: 'me'}]->(b) RETURN a.id, b.id, a.obsolete") == [["D:4", "D:5", False]]
    assert query("RETURN COUNT { (:Ontology) }") == [[3]]


def test_synonyms_find_their_concept_by_a_bare_mesh_id(empty_store):
    load(empty_store, "medic", [Concept("MESH:D003693", "Delirium")])
    assert add_synonyms(empty_store, "medic", [Concept("D003693", "confusion"), Concept("D000001")]) == (1, ["D000001"])
    assert read_ontology(empty_store, "medic").concepts[0].synonyms == (Synonym("confusion"),)
