"""CSV, TSV, lists and SSSOM."""

import csv
from dataclasses import replace

import pytest

from reel_db.data import Link, Mention
from reel_db.documents import from_json, read_documents, write_documents
from reel_db.errors import InputError

ASPIRIN = Link("CHEBI:15365", "acetylsalicylic acid", "chebi", 0.5)
LINK_HEADINGS = [f"link_{name}" for name in ("id", "name", "ontology", "score", "status", "about", "match", "auto")]


def texts(documents):
    return [[mention.text for mention in document.mentions] for document in documents]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv", 'n,Mention\n1,NA\n2,"1,2-diol"\n3,1e5\n', {}),
        ("t.csv", "\ufeffMy list\r\n\r\nn;term\r\n1;NA\r\n;\r\n2;1,2-diol\r\n3; 1e5\r\n", {}),
        ("t.txt", "n\ttext\n1\tNA\n2\t1,2-diol\n3\t1e5", {}),
        ("t.csv", "Drug\nNA\n1,2-diol\n1e5\n", {}),
        ("t.tsv", "name\tagent\nx\tNA\ny\t1,2-diol\nz\t1e5\n", {"column": "agent"}),
        ("t.csv", 'Name,Jones lab\nYear,2025\n\nn,mention\n1,NA\n2,"1,2-diol"\n3,1e5\n', {}),
        ("t.csv", 'Name,Jones lab\nn,drug,dose\n1,NA,1\n2,"1,2-diol",2\n3,1e5,3\n', {}),
        ("t.csv", 'Agent,any\n\nn,agent\n1,NA\n2,"1,2-diol"\n3,1e5\n', {"column": "agent"}),
        ("t.csv", 'id,name\nLAB-1,NA\nX:2,"1,2-diol"\nP3,1e5\n', {}),
        ("t.csv", 'n,"given\n(1=oral)"\n1,NA\n2,"1,2-diol"\n3,1e5\n', {"column": "given (1=oral)"}),
        ("t.txt", "NA\n\n1,2-diol \r\n1e5", {}),
        ("t.csv", "NA\n1,2-diol\n1e5", {"format": "lines"}),
    ],
)
def test_each_row_is_a_document_of_text(read, name, content, options):
    assert texts(read(name, content, **options)) == [["NA"], ["1,2-diol"], ["1e5"]]


@pytest.mark.parametrize("first", ["[3H]dopamine", "{2-[x]}amine", "<5% saline", "[1,2-13C]glucose"])
def test_a_list_may_start_like_another_format_or_hold_a_heading(read, first):
    assert texts(read("t.txt", f"{first}\nname\n")) == [[first], ["name"]]


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("t.csv", "drug,disease\naspirin,Disease\n", "--column"),
        ("t.txt", "d1\taspirin\n", "several cells"),
        ("t.txt", "We gave aspirin to twelve patients, of whom three had a headache.\n", "annotate"),
        ("t.csv", "name,drug\nAda Jones,aspirin\n", '"name" or "drug".*--column'),
        ("t.csv", "Name,age,given\nAda Jones,40,aspirin\n", '"Name" or "given".*--column'),
        ("t.csv", "Drug,aspirin\nSite,Leeds\n\nsample,diagnosis\n1,asthma\n", "row 1.*row 4.*--column"),
        ("t.csv", "Name,Jones lab\n\nsample,dx\n1,asthma\n", "--column"),
    ],
)
def test_what_is_ambiguous_is_refused(read, name, content, remedy):
    with pytest.raises(InputError, match=remedy):
        read(name, content)


def test_optional_columns(read):
    (document,) = read("t.csv", "PMID,mention,start,end,type,gold\n7,a b,0.0,3,Disease,D003693|-1\n7,c,NA,,,\n")
    assert document.id == "7"
    assert [replace(mention, key="") for mention in document.mentions] == [
        Mention("a b", None, 0, 3, (), "Disease", ("MESH:D003693",)),
        Mention("c"),
    ]


def test_scattered_rows_make_one_document_and_go_back_to_their_places(read, tmp_path):
    documents = read("t.csv", "Title\ndoc;mention;x;x\nA;a1;1;2\nB;b1;;\nA;a2;;\nC;;;3\nB;b2;;\n")
    assert texts(documents) == [["a1", "a2"], ["b1", "b2"], [""]]
    documents[0].mentions[1].links = [ASPIRIN]
    write_documents(documents, tmp_path / "out.csv")
    none, aspirin = ";" * 8, ";CHEBI:15365;acetylsalicylic acid;chebi;0.5;;;exact;CHEBI:15365"
    expected = (
        f"Title\ndoc;mention;x;x;{';'.join(LINK_HEADINGS)}\nA;a1;1;2{none}\nB;b1;;{none}\n"
        f"A;a2;;{aspirin}\nC;;;3{none}\nB;b2;;{none}\n"
    )
    assert (tmp_path / "out.csv").read_text() == expected
    write_documents(read_documents([tmp_path / "out.csv"]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == expected.replace(aspirin, none)


def test_a_value_that_holds_a_heading_is_no_header(read):
    assert texts(read("t.csv", "mention\nasthma\nBurns, Chemical\ncough\n")) == [
        ["asthma"],
        ["Burns, Chemical"],
        ["cough"],
    ]
    assert texts(read("t.csv", "drug,type\naspirin,Chemical\n\nasthma,Disease\n")) == [["aspirin"], ["asthma"]]


def relinked(path, link=ASPIRIN, **options):
    """Give every mention a link, write the table over itself, and return its rows."""
    documents = list(read_documents([path], **options))
    for mention in (mention for document in documents for mention in document.mentions):
        mention.links = [link._replace(name=mention.text)]
    write_documents(documents, path)
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_users_own_link_columns_are_kept(save):
    path = save("t.csv", "mention,link_id,link_name\nASA,mine-1,a note\n")
    [row] = relinked(path)
    assert (row["link_id"], row["link_name"], row["mention_link_id"]) == ("mine-1", "a note", "CHEBI:15365")
    assert relinked(path, ASPIRIN._replace(id="X:1")) == [row | {"mention_link_id": "X:1", "mention_link_auto": "X:1"}]


def test_the_first_releases_output_is_linked_again_in_place(save):
    [row] = relinked(save("t.csv", "dx,link_id,link_name,link_ontology,link_score\nASA,X:1,x,o,1\n"), column="dx")
    assert (row["link_id"], list(row)) == ("CHEBI:15365", ["dx", *LINK_HEADINGS, "link_column"])


@pytest.mark.parametrize("document", ["", "P1"])
def test_several_columns_each_get_their_links_and_ontologies(save, document):
    path = save("t.csv", f"doc,drug,dx\n{document},MS,MS\n{document},a,b\n")
    columns = ["dx=medic, hp", "Drug"]
    mentions = [m for d in read_documents([path], column=columns) for m in d.mentions]
    assert [(m.text, m.extra["column"], m.ontologies) for m in mentions[:2]] == [
        ("MS", "drug", ()),
        ("MS", "dx", ("hp", "medic")),
    ]
    rows = relinked(path, column=columns)
    assert [(row["drug_link_name"], row["dx_link_name"]) for row in rows] == [("MS", "MS"), ("a", "b")]
    # The output says what was linked, and to what.
    assert [m.ontologies for d in read_documents([path]) for m in d.mentions] == [m.ontologies for m in mentions]
    assert relinked(path) == rows


def test_linking_a_second_column_later_leaves_the_firsts_links(save):
    path = save("t.csv", "given,dx\na,b\n")
    relinked(path, column="given")
    [row] = relinked(path, column="dx")
    assert (row["link_name"], row["dx_link_name"]) == ("a", "b")


def test_a_rows_key_outlasts_sorting_and_linking(save, read):
    def keys(documents):
        return {mention.id: mention.key for mention in documents[0].mentions}

    path = save("t.csv", "doc,mention_id,mention,day\nP1,a,fit,1\nP1,b,fit,2\n")
    before = keys([*read_documents([path])])
    relinked(path)
    assert before["a"] != before["b"]
    assert keys([*read_documents([path])]) == before
    assert keys(read("u.csv", "day,doc,mention_id,mention\n2,P1,b,fit\n1,P1,a,fit\n")) == before


def test_status_match_and_xrefs_have_columns(tmp_path):
    (document,) = from_json(["no ASA", "ASA 2"])
    denied, broader = document.mentions
    denied.status, denied.about = "negated", [ASPIRIN]
    broader.links = [ASPIRIN._replace(match="broader", xrefs=("CAS:50-78-2", "MESH:D001241", "CAS:1-1-1"))]
    write_documents([document], tmp_path / "out.csv")
    first, second = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (first["link_id"], first["link_status"], first["link_about"]) == ("", "negated", "CHEBI:15365")
    assert (second["link_match"], second["link_xref_MESH"]) == ("broader", "MESH:D001241")
    assert second["link_xref_CAS"] == "CAS:50-78-2|CAS:1-1-1"


def test_tables_with_other_columns_lose_none(save, tmp_path):
    paths = [save("1.csv", "term,x\na,1\n"), save("2.csv", "y,mention\n2,b\n")]
    write_documents(read_documents(paths), tmp_path / "out.csv")
    assert [line[:8] for line in (tmp_path / "out.csv").read_text().splitlines()] == [
        "term,x,y",
        "a,1,,,,,",
        "b,,2,,,,",
    ]


@pytest.mark.parametrize("row", [b"2,b,x", b"2,b,1,too many"])
def test_a_bad_row_is_reported_with_its_line(read, row):
    errors = []
    documents = read("t.csv", b"doc,mention,start\n1,a,0\n" + row + b"\n3,c,0\n", on_error=errors.append)
    assert texts(documents) == [["a"], ["c"]]
    assert ["t.csv, line 3" in str(error) for error in errors] == [True]


@pytest.mark.parametrize("format", ["csv", "tsv", "lines", "sssom"])
def test_formulas_stay_text(tmp_path, format):
    given = ["=1+1", "@SUM(A1)", "-2+3", "'=x", "(+)-carvone", "-1"]
    documents, out = from_json(given), tmp_path / "out"
    for mention in documents[0].mentions:
        mention.links = [ASPIRIN._replace(name="+cmd")]
    write_documents(documents, out, format)
    rows = list(csv.reader(out.read_text().splitlines(), delimiter="," if format == "csv" else "\t"))[-len(given) :]
    assert [row[0] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2+3", "''=x", "(+)-carvone", "-1"]
    assert "'+cmd" in rows[0]
    if format != "sssom":
        assert texts(read_documents([out], format)) == [[text] for text in given]


def test_sssom_lists_each_distinct_mapping_once(tmp_path):
    (document,) = from_json(["ASA", "ASA", "unknown", "A and B", "mine"])
    first, second, _, composite, curated = document.mentions
    first.links, second.links = [ASPIRIN], [ASPIRIN._replace(score=0.75)]
    composite.links = [Link("MESH:D1", "A", "medic", 1.0), Link("MESH:D2", "B", "medic", 1.0)]
    curated.links, curated.curated = [Link("L1", "Mine", "lab", 1.0)], True
    write_documents([document], tmp_path / "out.sssom.tsv")
    lines = (tmp_path / "out.sssom.tsv").read_text().splitlines()
    rows = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    assert [(row["subject_label"], row["predicate_id"], row["object_id"], row["confidence"]) for row in rows] == [
        ("ASA", "skos:exactMatch", "CHEBI:15365", "0.75"),
        ("A and B", "skos:narrowMatch", "MESH:D1", "1.0"),
        ("A and B", "skos:narrowMatch", "MESH:D2", "1.0"),
        ("mine", "skos:exactMatch", "local_lab:L1", "1.0"),
    ]
    assert rows[-1]["mapping_justification"] == "semapv:ManualMappingCuration"
    assert [line.split('"')[1] for line in lines[1:4]] == ["CHEBI", "MESH", "local_lab"]


def test_a_text_to_annotate_keeps_the_rest_of_its_row(read, tmp_path):
    (document,) = read("t.csv", "doc,id,ward,note\nP1,7,B,ASA helped.\n", column="note", raw_text=True)
    assert (document.id, document.text, document.extra) == ("P1", "ASA helped.", {"input_id": "7", "ward": "B"})
    document.mentions = [Mention("ASA", links=[ASPIRIN])]
    write_documents([document], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("P1,ASA,7,B,CHEBI:15365")


def test_start_and_end_may_be_dates_and_gold_a_drug(read):
    documents = read("t.csv", "drug,start,end\naspirin,2025-03-01,ongoing\nlithium,1.3.2025,\n")
    assert [document.mentions for document in documents] == [[Mention("aspirin")], [Mention("lithium")]]
    assert texts(read("t.csv", "drug,class\naspirin,Drug\ngold,Chemical\nx,y\n")) == [["aspirin"], ["gold"], ["x"]]
