"""PubTator, BioC, standoff and Knowtator."""

import json
from xml.etree import ElementTree

import pytest

from reel_db.data import Link, Mention, Relation
from reel_db.documents import from_json, read_documents, write_documents
from reel_db.errors import InputError

TEXT = "Lithium's toll. Heart and lung disease, ataxia."
HEART = Link("MESH:D006331", "Heart Diseases", "medic", 0.9)
PUBTATOR = """\
7|t|Lithium's toll.
7|a|Heart and lung disease, ataxia.
7\t0\t7\tLithium\tChemical\tD008094
7\t16\t38\tHeart and lung disease\tDisease\tD006331|D008171\tHeart disease|lung disease
7\t40\t46\tataxia\tDisease\t-1
7\tCID\tD008094\tD006331

"""
BIOC = """<?xml version="1.0"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source>lab</source><date/><key/><document><id>7</id>
<passage><offset>0</offset><text>Lithium&apos;s toll.</text>
<annotation id="0"><infon key="type">Chemical</infon><infon key="MESH">D008094</infon>
<location offset="0" length="7"/><text>Lithium</text></annotation></passage>
<passage><offset>21</offset><text>Heart and lung disease, ataxia.</text>
<annotation id="1"><infon key="type">Disease</infon><infon key="MESH">D006331|D008171</infon>
<location offset="16" length="22"/><text>Heart and lung disease</text></annotation>
<annotation id="2"><infon key="CompositeRole">IndividualMention</infon>
<location offset="26" length="12"/><text>lung disease</text></annotation>
<annotation id="3"><infon key="type">Disease</infon><infon key="MESH">-1</infon>
<location offset="40" length="6"/><text>ataxia</text></annotation></passage>
<relation id="R0"><infon key="relation">CID</infon><infon key="Chemical">D008094</infon>
<infon key="Disease">D006331</infon></relation></document></collection>
"""
BRAT = """\
T1\tChemical 0 7\tLithium
T2\tDisease 16 21;31 38\tHeart disease
N1\tReference T1 MESH:D008094\tLithium
N2\tReference T2 MESH:D000001\tWrong
R1\tCID Arg1:T1 Arg2:T2
#1\tAnnotatorNotes T1\ta note
"""


@pytest.mark.parametrize(
    "content", [PUBTATOR, "\n" + PUBTATOR.replace("\n", "\r\n"), PUBTATOR.replace(".\n", ".  \n"), BIOC]
)
def test_pubtator_and_bioc_are_recognised_and_agree(read, caplog, content):
    (document,) = read("corpus", content)
    assert (document.id, document.text) == ("7", TEXT)
    assert [(m.start, m.end, m.type, m.gold) for m in document.mentions] == [
        (0, 7, "Chemical", ("MESH:D008094",)),
        (16, 38, "Disease", ("MESH:D006331", "MESH:D008171")),
        (40, 46, "Disease", ()),
    ]
    assert document.relations == [Relation("MESH:D008094", "MESH:D006331", "CID")]
    assert not caplog.records


def test_pubtator_links_take_the_id_column_and_the_ids_move_aside(read, tmp_path):
    documents = read("in.txt", PUBTATOR.replace("\t-1", "\tD001259"))
    documents[0].mentions[1].links, documents[0].mentions[1].curated = [HEART], True
    documents[0].mentions[2].attempted = True
    documents[0].mentions.append(Mention("toll", start=10, end=14, type="Disease"))
    write_documents(documents, tmp_path / "out.txt")
    assert [line.split("\t")[3:] for line in (tmp_path / "out.txt").read_text().splitlines()[2:7]] == [
        ["Lithium", "Chemical", "D008094"],  # no ontology served chemicals
        [
            "Heart and lung disease",
            "Disease",
            HEART.id,
            "Heart disease|lung disease; input_id=D006331,D008171; curated",
        ],
        ["ataxia", "Disease", "-1", "input_id=D001259"],  # or a scorer would take the gold id for a link
        ["toll", "Disease", "-1"],
        ["D006331"],
    ]


@pytest.mark.parametrize("line", [b"7\tsix\t9\tx\tDisease\tD1", b"8\t0\t1\tL\tDisease\tD1", b"7 0 1 L"])
def test_a_bad_pubtator_line_costs_its_document(read, line):
    errors = []
    documents = read("in.txt", b"7|t|L\n" + line + b"\n\n" + PUBTATOR.encode(), on_error=errors.append)
    assert [document.text for document in documents] == [TEXT]
    assert len(errors) == 1


def test_wrong_offsets_cost_a_capped_warning_with_document_and_line(read, caplog):
    assert len(read("in.txt", PUBTATOR.replace("40\t46", "39\t44") * 15)) == 15
    assert "in.txt, line 5: In document '7', offsets 39-44" in caplog.messages[0]
    assert caplog.messages[10:] == ["5 more mentions have offsets that don't match their text."]


def test_bioc_links_take_the_id_infon_and_added_mentions_join_their_passage(read, tmp_path):
    documents = read("in.xml", BIOC)
    documents[0].mentions[1].links = [HEART]
    documents[0].mentions.append(Mention("lung", start=26, end=30))
    write_documents(documents, tmp_path / "out.xml")
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    annotations = root.findall("document/passage")[1].findall("annotation")
    assert root.findtext("source") == "lab"
    assert [(a.get("id"), a.findtext("text")) for a in annotations[1:]] == [
        ("2", "lung disease"),
        ("3", "ataxia"),
        ("4", "lung"),
    ]
    assert {infon.get("key"): infon.text for infon in annotations[0].iter("infon")} == {
        **{"type": "Disease", "MESH": HEART.id, "input_id": "D006331|D008171"},
        **{"link_name": HEART.name, "link_ontology": "medic", "link_score": "0.9", "link_match": "exact"},
    }


def annotation(text, offset, **infons):
    return {"id": text, "infons": infons, "text": text, "locations": [{"offset": offset, "length": len(text)}]}


@pytest.mark.parametrize(
    "wrap", [lambda d: {"PubTator3": [d]}, lambda d: {"source": "x", "documents": [d]}, lambda d: d]
)
def test_bioc_json_keeps_its_envelope(read, tmp_path, wrap):
    roles = {"role1": {"identifier": "MESH:D1"}, "role2": {"identifier": "6611"}, "type": "Bind"}
    passage = {"offset": 0, "text": "a b", "annotations": [annotation("a", 0, identifier="-"), annotation("b", 2)]}
    value = wrap({"id": "1", "pmid": 1, "passages": [passage], "relations": [{"infons": roles}]})
    documents = read("in.json", json.dumps(value))
    assert [mention.gold for mention in documents[0].mentions] == [(), None]
    assert documents[0].relations == [Relation("MESH:D1", "6611", "Bind")]
    write_documents(documents, tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == value


def test_bioc_sentences_offsets_within_a_passage_and_relations_by_node(read, caplog):
    passages = [
        {
            "offset": 0,
            "sentences": [{"offset": 0, "text": "One.", "annotations": [annotation("One", 0, MESH="D000001")]}],
        },
        {"offset": 0, "text": "And two.", "annotations": [annotation("two", 4, identifier="CHEBI:2")]},
    ]
    relations = [{"infons": {"type": "R"}, "nodes": [{"refid": "One"}, {"refid": "two"}]}]
    (document,) = read("in.json", json.dumps([{"documents": [{"passages": passages, "relations": relations}]}]))
    assert (document.text, document.mentions[1].start) == ("One. And two.", 9)
    assert document.relations == [Relation("MESH:D000001", "CHEBI:2", "R")]
    assert not caplog.records


@pytest.mark.parametrize("declaration", ['"aaaa"', 'SYSTEM "secret.txt"'])
def test_xml_entities_are_refused(read, save, declaration):
    save("secret.txt", "secret")
    content = BIOC.replace('SYSTEM "BioC.dtd"', f"[<!ENTITY e {declaration}>]").replace("toll", "&e;")
    with pytest.raises(InputError, match="entity 'e' is not expanded"):
        read("in.xml", content)


def test_a_dtd_is_not_opened(read, save):
    save("BioC.dtd", '<!ENTITY e "secret">')
    with pytest.raises(InputError, match="line 3: The XML entity 'e'"):
        read("in.xml", BIOC.replace("toll", "&e;"))


def test_brat_is_read_by_any_of_its_files_and_written_with_links(save, tmp_path):
    text, annotations = save("in/7.txt", TEXT), save("in/7.ann", BRAT)
    save("in/annotation.conf", "[entities]")
    (document,) = read_documents([text, annotations])
    assert (document.id, document.text, document.mentions[1].spans) == ("7", TEXT, ((16, 21), (31, 38)))
    assert document.relations == [Relation("MESH:D008094", "MESH:D000001", "CID")]
    document.mentions[1].links = [HEART]
    write_documents([document], tmp_path / "out")
    wrong = "N2\tReference T2 MESH:D000001\tWrong\n"
    assert {file.name: file.read_text() for file in (tmp_path / "out").iterdir()} == {
        "7.txt": TEXT,
        "7.ann": BRAT.replace(wrong, "") + "N3\tReference T2 MESH:D006331\tHeart Diseases\n",
        "7.ann.input": "# Linked by reel-db: T2\n" + wrong,
        "annotation.conf": "[entities]",
    }


def test_bionlp_is_linked_in_place_twice_without_loss(save, tmp_path):
    save("bb/d.txt", "Listeria in milk")
    save("bb/d.a1", "T1\tTitle 0 16\tListeria in milk\nT2\tBacteria 0 8\tListeria\nT3\tHabitat 12 16\tmilk\n")
    taxon, habitat = "N1\tNCBI_Taxonomy Annotation:T2 Referent:1637\n", "N2\tOntoBiotope Annotation:T3 Referent:OBT:1\n"
    concepts = save("bb/d.a2", taxon + habitat)
    for _ in range(2):
        (document,) = read_documents([tmp_path / "bb"])
        assert document.mentions[0].gold == ("NCBITaxon:1637",)
        document.mentions[1].links = [Link("OBT:2", "milk", "ontobiotope", 1)]
        write_documents([document], tmp_path / "bb")
        assert concepts.read_text() == taxon + "N3\tOntoBiotope Annotation:T3 Referent:OBT:2\n"
        assert (tmp_path / "bb/d.a2.input").read_text() == "# Linked by reel-db: T3\n" + habitat


def test_ids_that_look_like_paths_stay_inside_the_folder(tmp_path):
    ids = ["../up", "/tmp/x", "..", "C:\\x", "NUL", "a", "A", "x" * 400]
    (tmp_path / "a").mkdir()
    write_documents(from_json([{"id": id, "mentions": ["m"]} for id in ids]), tmp_path / "a/out")
    assert {file.parent for file in tmp_path.rglob("*.ann")} == {tmp_path / "a/out"}
    assert {d.id for d in read_documents([tmp_path / "a/out"])} == {*ids[:6], "A.2", "x" * 200}


def test_standoff_output_spares_an_unrelated_text_file(save, tmp_path):
    notes = save("out.txt", "my notes")
    with pytest.raises(InputError, match="holds another text"):
        write_documents(from_json(["aspirin"]), tmp_path / "out.ann")
    assert (notes.read_text(), list(tmp_path.iterdir())) == ("my notes", [notes])


def test_knowtator_finds_its_article(read, save):
    save("craft/articles/txt/7.txt", TEXT)
    (document,) = read(
        "craft/concepts/knowtator/7.txt.knowtator.xml",
        """<annotations textSource="../7.txt"><annotation><mention id="i"/><span start="31" end="38"/>
        <span start="16" end="21"/><spannedText>Heart ... disease</spannedText></annotation>
        <classMention id="i"><mentionClass id="DOID:114">heart disease</mentionClass></classMention></annotations>""",
    )
    assert (document.id, document.text) == ("7", TEXT)
    assert document.mentions == [Mention("Heart disease", "i", 16, 38, ((16, 21), (31, 38)), gold=("DOID:114",))]
