import contextlib
import gzip
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reel_db.data import Concept, Ontology, Synonym
from reel_db.errors import InputError
from reel_db.loaders import draft, ontologies, read_ontology, reading

FORMATS = ["obo", "json", "owl"]
SAMPLES = {kind: (Path(__file__).parent / "samples" / f"toy.{kind}").read_text("utf-8") for kind in FORMATS}
TOY = Ontology(
    "toy",
    [
        Concept("TOY:1", "drug"),
        Concept(
            "TOY:2",
            "β-blocker {slow}",
            (Synonym("NA", "RELATED"), Synonym("beta blocker"), Synonym("sympatholytic", "BROAD")),
            'A "calming" drug.',
            alt_ids=("TOY:20",),
            xrefs=("KEGG DRUG:D1",),
            parents=("TOY:1",),
            relations=(("HAS_ROLE", "TOY:1"), ("ONTOLOGY_RELATED_TO", "TOY:1")),
        ),
        Concept("TOY:3", obsolete=True, replaced_by=("TOY:2",)),
    ],
    "2024-03-01",
)
MEDIC = """# Report created: Tue Jun 06 11:31:46 EDT 2017
# Fields:
# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tSynonyms
#
Diseases\tMESH:C\t\t\t\t
Itch\tMESH:D000001\tDO:DOID:7|OMIM:1\t"Scratchy" skin.\tMESH:C\tItch, Mild|Pruritus
"""
properties = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


def term(identifier, name, *lines):
    return "\n".join(["[Term]", f"id: {identifier}", f"name: {name}", *lines, "", ""])


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "  \n").rstrip(),
    ],
)
def test_every_format_gives_the_same_ontology(save, caplog, kind, saved):
    assert read_ontology(save(saved(SAMPLES[kind]))) == TOY
    assert not caplog.messages


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("block", [7, 64])
def test_block_boundaries_change_nothing(save, monkeypatch, kind, block):
    monkeypatch.setattr(reading, "BLOCK", block)
    monkeypatch.setattr(ontologies, "BLOCK", 120)
    assert read_ontology(save(SAMPLES[kind].replace("\n", "\r\n"))) == TOY


def test_a_bad_line_costs_a_warning_with_its_number(save, caplog):
    text = term("A:1", "a", 'synonym: "open', "nonsense") + "[Term\nid: A:2\nname: b\n\n[Term]\nname: lost\n"
    assert read_ontology(save(text)).concepts == [Concept("A:1", "a"), Concept("A:2", "b")]
    assert [message.split("line ")[1].split(",")[0] for message in caplog.messages] == ["4", "5", "7", "11"]


def test_warnings_are_capped(save, caplog):
    read_ontology(save(term("A:1", "a", *["nonsense"] * 500)))
    assert len(caplog.messages) == reading.MAX_WARNINGS + 1
    assert "490 more" in caplog.messages[-1]


def test_stanzas_with_one_id_merge(save):
    text = term("A:1", "a", 'synonym: "x" RELATED []') + term("A:1", "b", 'exact_synonym: "x" []', "is_a: A:1")
    assert read_ontology(save(text)).concepts == [Concept("A:1", "a", (Synonym("b"), Synonym("x")))]


def test_structures_are_not_names(save):
    synonyms = ['"CCO" RELATED SMILES', '"InChI=1S/H2O/h1H2" RELATED', '"XLYOFNOQVPJJNP-UHFFFAOYSA-N" EXACT', '"H2O"']
    text = term("CHEBI:1", "water", *(f"synonym: {synonym} []" for synonym in synonyms))
    assert read_ontology(save(text)).concepts[0].synonyms == (Synonym("H2O", "RELATED"),)


@pytest.mark.parametrize(
    ("text", "name", "types", "version"),
    [
        ("ontology: x/imports/y\ndata-version: 9\n" + term("CHEBI:1", "a"), "chebi", ("Chemical",), "9"),
        ('property_value: owl:versionInfo "248" xsd:decimal\n' + term("CHEBI:1", "a"), "chebi", ("Chemical",), "248"),
        (term("OBT:2", "living organism"), "ontobiotope", ("Habitat",), ""),
        (
            "date: 27:05:2019 17:03\n" + term("OBT:2", "microbial phenotype"),
            *("ontobiotope", ("Habitat", "Phenotype"), "2019-05-27"),
        ),
        (term("MESH:C", "Diseases"), "medic", ("Disease",), ""),
        (MEDIC, "medic", ("Disease",), "2017-06-06"),
        ("ChemicalName,ChemicalID,ParentIDs\nx,MESH:C000001,\n", "ctd-chemicals", ("Chemical",), ""),
        (
            "ontology: doid\n" + term("DOID:1", "a") + term("CHEBI:1", "b") + term("CHEBI:2", "c"),
            *("doid", ("Disease",), ""),
        ),
        (term("X:1", "a"), "my.vocabulary", (), ""),
        ("id,name\nCHEBI:1,a\n", "my.vocabulary", ("Chemical",), ""),
    ],
)
def test_recognition(save, text, name, types, version):
    ontology = read_ontology(save(text, "my.vocabulary.txt"))
    assert (ontology.name, ontology.types, ontology.version) == (name, types, version)


def test_ctd_diseases(save):
    synonyms = (Synonym("Itch, Mild"), Synonym("Pruritus"))
    itch = Concept("MESH:D000001", "Itch", synonyms, '"Scratchy" skin.', ("DOID:7", "OMIM:1"), parents=("MESH:C",))
    assert read_ontology(save(MEDIC)).concepts == [Concept("MESH:C", "Diseases"), itch]


def test_ctd_chemicals_by_column_name(save):
    text = '# CasRN,ChemicalID,ChemicalName,ParentIDs,MESHSynonyms,CTDCuratedSynonyms\n7-1,MESH:D1,"1,2-x",,a,b\n'
    assert read_ontology(save(text)).concepts == [
        Concept("MESH:D1", "1,2-x", (Synonym("a"), Synonym("b")), xrefs=("CAS:7-1",))
    ]


def test_a_labs_table(save, caplog):
    text = (
        "Our terms\nID,Label,Synonym 1,Synonym 2,Parent,Owner\nC000001,NA,a; t(9;22),null,7,me\n7,top\n,lost\nThe end"
    )
    synonyms = (Synonym("a"), Synonym("null"), Synonym("t(9;22)"))
    assert read_ontology(save(text)).concepts == [
        Concept("7", "top"),
        Concept("C000001", "NA", synonyms, alt_ids=("MESH:C000001",), parents=("7",)),
    ]
    assert all(cause in caplog.text for cause in ("not loaded: Owner", "line 5, which has no id", "line 6"))


def test_a_table_of_extra_synonyms(save):
    ontology = read_ontology(save("id\tsynonym\nD003693\ta|b;\xa0c\nmesh:D003693\td\n"))
    assert ontology.concepts == [Concept("MESH:D003693", synonyms=(Synonym("a"), Synonym("b; c"), Synonym("d")))]


def test_parents_outside_the_file_are_kept_and_reported(save, caplog):
    assert read_ontology(save(term("A:1", "a", "is_a: A:9"))).concepts[0].parents == ("A:9",)
    assert "'A:9'" in caplog.text


def owl(doctype, label):
    text = SAMPLES["owl"].replace("]>", doctype + "]>")
    return text.replace(">drug<", f">{label}<")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "is empty"),
        ("Dear reader,\nhello.\n", "not an ontology"),
        ("format-version: 1.2\n", "no concepts"),
        ('{"mentions": []}', "not OBO Graphs"),
        ("<html></html>", "not RDF/XML"),
        (gzip.compress(SAMPLES["obo"].encode(), mtime=0)[:-20], "cut short"),
        (SAMPLES["json"][:-20], "cut short"),
        (SAMPLES["owl"][:-20], "cut short"),
        (SAMPLES["obo"].partition(" blocker")[0], "cut short"),
        (term("A:1", "a") + "[Term]\nid: A:2", "cut short"),
        (
            "".join(term(f"A:{n}", "name", "is_a: A:999") for n in range(200)) + "[Term]\nid: A:500\nname: na",
            "cut short",
        ),
        (term("A:1", "a" * 2 * reading.MAX_LINE), "line of over"),
        (owl('<!ENTITY a "http://x/&obo;&obo;">', "&a;"), "XML entity"),
        (owl('<!ENTITY a "text">', "&a;"), "XML entity"),
        (owl("", "<a>" * 200), "not valid RDF/XML"),
        (owl(" " * 300_000 + '<!ENTITY a "http://x/&obo;&obo;">', "&a;"), "XML entity"),
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "not RDF/XML"),
        ("@prefix : <http://x/> .\n:a :b", "not valid Turtle"),
        ('{"graphs": [{"nodes": [' + "[" * 100_000 + "]" * 100_000 + "]}]}", "not OBO Graphs"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_refusals(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_ontology(save(content))


def test_an_external_entity_is_refused(save):
    other = save("private", "other.txt")
    with pytest.raises(InputError, match="XML entity"):
        read_ontology(save(owl(f'<!ENTITY a SYSTEM "{other.as_uri()}">', "&a;")))


def test_too_many_concepts(save, monkeypatch):
    monkeypatch.setattr(draft, "MAX_CONCEPTS", 2)
    with pytest.raises(InputError, match="over 2 concepts"):
        read_ontology(save(SAMPLES["obo"]))


def test_the_english_label_is_the_name(save):
    text = SAMPLES["owl"].replace("<rdfs:label>drug", '<rdfs:label xml:lang="fr">remède</rdfs:label><rdfs:label>drug')
    assert read_ontology(save(text)).concepts[0] == Concept("TOY:1", "drug", (Synonym("remède"),))


texts = st.text('ab β\\"!{}[]:=,', min_size=1, max_size=12).map(str.strip).filter(bool)


@properties
@given(texts, texts, st.sampled_from(draft.SCOPES), st.sampled_from(["", " ! note", ' {source="x"}']))
def test_obo_text_survives_escaping(save, name, synonym, scope, trailer):
    def escape(text, special):
        return "".join(f"\\{character}" if character in special else character for character in text)

    quoted = '"' + escape(synonym, '\\"') + '"'
    text = term("A:1", escape(name, "\\!{") + trailer, f"def: {quoted} []", f"synonym: {quoted} {scope} []{trailer}")
    assert read_ontology(save(text)).concepts == [Concept("A:1", name, (Synonym(synonym, scope),), synonym)]


@properties
@given(st.sampled_from([*SAMPLES.values(), MEDIC]), st.data())
def test_a_damaged_file_is_read_or_refused_clearly(save, text, data):
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start]
        + data.draw(st.text('"\\\n\t:[]{}<>&! x', max_size=4))
        + text[start + data.draw(st.integers(0, 40)) :]
    )
    with contextlib.suppress(InputError):
        ids = [concept.id for concept in read_ontology(save(damaged)).concepts]
        assert ids == sorted(set(ids))
        assert all(ids)
