"""In the formats with one place for a concept, reel-db's answers and a corpus's gold ids are never confused."""

import json
import stat
from dataclasses import replace

import pytest
from support import MINI

import reel_db
from reel_db.data import Document, Evidence, Link, Mention, Relation
from reel_db.documents import from_json, read_documents, to_json, write_documents
from reel_db.errors import InputError

FORMATS = ["pubtator", "bioc-xml", "bioc-json", "brat", "bionlp"]
GOLD = """\
1|t|Diazepam for qqqq zzzz.
1|a|A seizure followed.
1\t0\t8\tDiazepam\tChemical\tMINI:10
1\t13\t22\tqqqq zzzz\tDisease\tMINI:23
1\t26\t33\tseizure\tDisease\tMINI:22
1\tCID\tMINI:10\tMINI:22

"""
DRUG, FIT = (
    Link("MINI:5", "diazepam", "mini", 0.9, xrefs=("CAS:1",)),
    Link("MINI:22", "seizure", "mini", 0.8, "broader"),
)


@pytest.fixture(scope="module")
def db():
    with reel_db.connect(ontology_file=MINI) as db:
        yield db


def written(documents, path, format):
    """What was written, without the files that hold the input's lines."""
    write_documents(documents, path, format)
    files = [file for file in sorted(path.iterdir()) if file.suffix != ".input"] if path.is_dir() else [path]
    return "".join(file.read_text() for file in files)


@pytest.fixture(params=FORMATS)
def corpus(request, read, tmp_path):
    write_documents(read("gold.pubtator", GOLD), tmp_path / "gold", request.param)
    return tmp_path / "gold", request.param


def test_a_type_that_gets_no_link_at_all_still_gives_up_its_gold_id(db, corpus, tmp_path):
    path, format = corpus
    output = written(db.link_all(path, min_score=2), tmp_path / "out", format)
    assert output.count("MINI:23") == output.count("input_id=MINI:23") + output.count(
        'input_id">MINI:23'
    ) + output.count('input_id":"MINI:23')


def test_linked_output_scores_as_the_corpus_does_however_often_it_is_linked(db, corpus, tmp_path):
    path, format = corpus
    expected = db.evaluate(path).rows()
    assert expected[0]["top1"] == 33.3
    for name in ("once", "twice"):
        write_documents(db.link_all(path), path := tmp_path / name, format)
        assert db.evaluate(path).rows() == expected


def test_annotate_writes_only_what_it_found(db, corpus, tmp_path):
    path, format = corpus
    output = written(db.annotate_all(path, finder="dictionary"), tmp_path / "out", format)
    assert "MINI:5" in output
    assert not any(gold in output for gold in ("MINI:23", "MINI:10", "CID"))
    assert [m.text for d in read_documents([tmp_path / "out"]) for m in d.mentions] == ["Diazepam", "seizure"]
    with pytest.raises(InputError, match="No mention has a gold id"):
        db.evaluate(tmp_path / "out")


def test_annotating_brat_in_place_keeps_the_input_aside(db, save, tmp_path):
    save("b/1.txt", "Diazepam for qqqq.")
    save("b/1.ann", line := "T1\tDisease 13 17\tqqqq\n")
    for _ in range(2):
        write_documents(db.annotate_all(tmp_path / "b", finder="dictionary"), tmp_path / "b")
        assert (tmp_path / "b/1.ann.input").read_text().split("\n", 1)[1] == line


def answered():
    mentions = [
        Mention("Valium", start=0, end=6, links=[DRUG]),
        Mention("fits", start=13, end=17, links=[FIT], status="uncertain", incomplete=True),
        Mention("no fits", start=19, end=26, about=[FIT], status="negated"),
    ]
    evidence = [Evidence(DRUG, FIT, "TREATS", 0.7, (0, 18), (0, 6), (13, 17))]
    return Document(
        mentions, "d", "Valium stops fits; no fits.", evidence=evidence, annotated=True, pmid="7", year=2020
    )


@pytest.mark.parametrize("format", FORMATS)
def test_status_match_xrefs_and_relations_are_written(format, tmp_path):
    output = written([answered()], tmp_path / "out", format)
    assert all(word in output for word in ("uncertain", "negated", "about", "broader", "CAS:1", "TREATS"))
    [document] = read_documents([tmp_path / "out"])
    for mention in document.mentions:
        mention.attempted = True
    assert not any(word in written([document], tmp_path / "again", format) for word in ("negated", "broader", "CAS:1"))


def test_a_list_gets_a_cell_of_notes_and_can_be_linked_again(tmp_path):
    assert written([answered()], tmp_path / "out", "lines").endswith("no fits\t\t\t\t\tstatus=negated; about=MINI:22\n")
    assert [d.mentions[0].text for d in read_documents([tmp_path / "out"])] == ["Valium", "fits", "no fits"]


def test_json_holds_every_answer():
    [document] = from_json(to_json(answered()))
    assert replace(document, original=None) == answered()


def test_a_callers_fields_of_the_same_names_are_kept():
    value = {"text": "a", "year": "n.d.", "title": 5, "sections": ["x"], "evidence": "weak"}
    [document] = from_json(value | {"mentions": [{"text": "a", "status": "checked", "about": "me"}]})
    document.mentions[0].status = "negated"
    mention = {"text": "a", "status": "negated", "input_status": "checked", "about": "me", "links": []}
    assert to_json(document) == value | {"mentions": [mention]}


def test_sssom_predicates_and_addresses(tmp_path):
    ids = {
        "EFO:0000270": "http://www.ebi.ac.uk/efo/EFO_0000270",
        "Orphanet:558": "http://www.orpha.net/ORDO/Orphanet_558",
        "HP:0001250": "http://purl.obolibrary.org/obo/HP_0001250",
        "http://example.org/a#Milk": "http://example.org/a#Milk",
        "https://example.org/b/Milk": "https://example.org/b/Milk",
    }
    mentions = [Mention("x", links=[Link(id, "", "lab", 1)]) for id in ids]
    lines = written([Document(mentions), answered()], tmp_path / "out", "sssom").splitlines()
    prefixes = dict(json.loads(f"[{line[1:].replace(': ', ',', 1)}]") for line in lines if line.startswith("#  "))
    rows = [line.split("\t") for line in lines if not line.startswith("#")][1:]
    assert [prefixes[row[2].split(":")[0]] + row[2].split(":")[1] for row in rows[:5]] == list(ids.values())
    assert [(row[0], row[1], row[-1]) for row in rows[5:]] == [
        ("Valium", "skos:exactMatch", "xref=CAS:1"),
        ("fits", "skos:broadMatch", ""),
    ]


def test_brat_gives_a_bare_id_a_database_and_reads_it_back(tmp_path):
    mention = Mention("milk", gold=("H 2",), links=[Link("H1", "milk", "my lab", 1)])
    assert "Reference T1 local_my_lab:H1\tmilk" in written([Document([mention], "d")], tmp_path / "out", "brat")
    assert next(read_documents([tmp_path / "out"])).mentions[0].gold == ("H 2",)


@pytest.mark.parametrize("target", ["in", "copy"])
def test_private_brat_files_stay_private(db, save, tmp_path, target):
    for file in (save("in/1.txt", "Valium"), save("in/1.ann", "T1\tChemical 0 6\tValium\n")):
        file.chmod(0o600)
    write_documents(db.link_all(tmp_path / "in"), tmp_path / target)
    assert [stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / target).iterdir()] == [0o600] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize("format", ["bioc-json", "pubtator"])
def test_offsets_in_bytes_or_utf16_units_become_characters(read, caplog, format, encoding):
    title, abstract, width = "𝛽-carotene", "α and β: caffeine", len("a".encode(encoding))

    def size(text):
        return len(text.encode(encoding)) // width

    places = [(title, 0, size(title)), ("caffeine", size(f"{title} α and β: "), 8)]
    if format == "pubtator":
        content = f"1|t|{title}\n1|a|{abstract}\n" + "".join(f"1\t{at}\t{at + n}\t{w}\tC\n" for w, at, n in places)
    else:
        marks = [[{"text": words, "locations": [{"offset": at, "length": length}]}] for words, at, length in places]
        texts = zip((0, size(title) + 1), (title, abstract), marks, strict=True)
        content = json.dumps({"passages": [{"offset": at, "text": text, "annotations": a} for at, text, a in texts]})
    [document] = read("in.txt", content)
    assert [document.text[m.start : m.end] for m in document.mentions] == [title, "caffeine"]
    assert not caplog.records


@pytest.mark.parametrize(("number", "expected"), [("900", ("PMC900", True)), ("12", ("12", False))])
def test_pubtator3_numbers_a_full_text_by_its_pmcid(read, number, expected):
    infons = {"type": "front", "year": "2012", "article-id_pmc": "900", "article-id_pmid": "12"}
    value = {"id": number, "passages": [{"offset": 0, "text": "A title", "infons": infons}]}
    [document] = read("in.json", json.dumps({"PubTator3": [value]}))
    assert (document.id, document.full_text) == expected
    assert (document.pmid, document.pmcid, document.title, document.year) == ("12", "PMC900", "A title", 2012)


def test_a_relations_typed_ends_are_one_relation(read):
    lines = [
        "treat\tChemical|MESH:D000001\tDisease|MESH:D000002",
        "cause\tDNAMutation|tmVar:c|SUB|A|1|G\tD000002|D000003",
    ]
    [document] = read("in.txt", "1|t|a\n" + "".join(f"1\t{line}\n" for line in lines))
    assert document.relations == [
        Relation("MESH:D000001", "MESH:D000002", "treat"),
        Relation("tmVar:c|SUB|A|1|G", "MESH:D000002", "cause"),
        Relation("tmVar:c|SUB|A|1|G", "MESH:D000003", "cause"),
    ]
