"""`mentions`, `related` and their like, from Python and the command line."""

import csv
import json
import random
import re
import shlex
import shutil

import openpyxl
import pytest
from relations.kit import annotate
from support import ROOT, cypher

import reel_db
from reel_db import InputError, NotFoundError
from reel_db.cli import questions as commands
from reel_db.cypher import questions, recipes
from reel_db.data import ConceptKey


@pytest.fixture
def db(graph):
    annotate(graph)
    return graph


def ids(rows):
    return [row.id for row in rows]


def test_mentions_are_found_by_descendant_year_and_status(db):
    found = db.mentions("Liver Diseases")
    assert ids(found) == ["3", "2", "1", "4"]
    assert found[1][:5] == (
        "2",
        "On 2",
        2010,
        ["D:cirrhosis", "D:hepatitis"],
        "Cirrhosis and hepatitis were caused by isoniazid.",
    )
    assert [found[1].sentence[start:end] for start, end in found[1].marks] == ["Cirrhosis", "hepatitis"]
    assert found[1].url == "https://pubmed.ncbi.nlm.nih.gov/2/"
    assert ids(db.mentions("D:liver", since=2010, until=2019)) == ["2"]
    assert [(row.id, row.status) for row in db.mentions("hepatitis", include="negated", limit=1)] == [("5", "negated")]
    assert db.mentions("D:liver", xref="mesh")[0].xrefs == ("MESH:D006505",)
    assert db.papers_by_year("D:liver") == {2001: 1, 2010: 1, 2020: 1, None: 1}

    db.link({"id": "sheet", "mentions": ["asthma (not epilepsy)", "no stroke"]})
    assert [(row.id, row.sentence) for row in db.mentions("asthma")] == [("sheet", "asthma (not epilepsy)")]
    for denied, status in (("stroke", "negated"), ("epilepsy", "not affirmed")):
        assert (db.mentions(denied), [row.status for row in db.mentions(denied, include="all")]) == ([], [status])


def test_pages_agree_whichever_way_they_are_found(graph, monkeypatch):
    draw = random.Random(0)
    texts = ["Hepatitis, hepatitis and cirrhosis.", "Asthma.", "There was no hepatitis."]
    annotate(graph, [(f"p{n}", draw.choice([None, 1999, 2000, 2001]), draw.choice(texts)) for n in range(60)])
    for conditions in ({}, {"since": 2000}, {"include": "all"}):
        whole = graph.mentions("D:liver", **conditions)
        assert len(whole) > 4
        for cost in (1, 3):  # the newest documents then fill some pages, and not others
            monkeypatch.setattr(questions, "MENTIONS_PER_DOCUMENT", cost)
            pages = [graph.mentions("D:liver", limit=4, offset=n, **conditions) for n in range(0, len(whole), 4)]
            assert [row for page in pages for row in page] == whole
            assert [page.more for page in pages] == [True] * (len(pages) - 1) + [False]


def test_related_counts_each_paper_once_from_either_end(db, clean_neo4j):
    found = db.related("liver disease", "causes", xref="CAS")
    assert [(row.name, sorted(row.documents), row.role, row.xrefs) for row in found] == [
        ("isoniazid", ["1", "2"], "source", ("CAS:54-85-3",)),
        ("valproate", ["3"], "source", ()),
    ]
    assert [(row.name, row.relation) for row in db.related("D:liver", "TREATS")] == [("silymarin", "TREATS")]
    assert [(row.name, len(row.documents), row.role) for row in db.related("isoniazid")] == [
        ("hepatitis", 2, "target"),
        ("cirrhosis", 1, "target"),
    ]
    assert [row.documents for row in db.related("D:liver", until=2005)] == [["1"]]
    assert db.related("D:liver", limit=1, offset=1) == db.related("D:liver")[1:2]
    by_hand = cypher(clean_neo4j, recipes.related(ConceptKey("ills", "D:liver")))
    assert {(row[0], row[2], row[3]) for row in by_hand} == {
        (row.id, row.relation, len(row.documents)) for row in db.related("D:liver")
    }

    stated = db.sentences("D:liver", "isoniazid", since=2002)
    assert sorted([row.sentence[start:end] for start, end in row.marks] for row in stated) == [
        ["isoniazid", "Cirrhosis"],
        ["isoniazid", "hepatitis"],
    ]
    around = db.neighbourhood("D:liver", limit=2)
    assert (ids(around.parents), ids(around.children)) == (["D:0"], ["D:hepatitis", "D:cirrhosis"])
    assert around.partners == db.related("D:liver", limit=2)


def test_the_partner_with_most_papers_comes_first_though_others_have_more_edges(graph, monkeypatch):
    busy = [(drug, None, f"{drug} causes pain, nausea and stroke.") for drug in ("Aspirin", "Morphine", "Caffeine")]
    annotate(graph, [*busy, ("1", None, "Isoniazid causes pain."), ("2", None, "Isoniazid causes nausea.")])
    monkeypatch.setattr(questions, "SHORTLIST", 1)
    assert ids(graph.related("disease", limit=1)) == ["C:isoniazid"]


def test_an_empty_answer_says_why(clean_neo4j, ontology_files):
    with reel_db.connect() as db:
        db.load(ontology_files[1])
        assert "Nothing is annotated" in db.mentions("hepatitis").note
        annotate(db)
        assert "No chemical ontology" in db.related("hepatitis").note
        db.load(ontology_files[0])
        assert "linked to drugs" in db.mentions("isoniazid").note
        assert "No stored paper has a relation" in db.related("hepatitis").note
        annotate(db, ontology="drugs")  # which relates them to the diseases that are stored already
        assert db.related("hepatitis").note == ""
        assert "outside those years" in db.related("hepatitis", since=2030).note
        assert "--exact" in db.mentions("D:liver", exact=True).note
        assert "--relation" in db.related("seizure", "causes").note
        assert db.mentions("asthma").note == "No stored document mentions asthma."
        annotate(db, [("7", None, "There was no asthma.")])
        assert "--include" in db.mentions("asthma").note


def test_a_doubtful_question_is_refused_with_the_choices(graph):
    with pytest.raises(InputError, match=r"multiple sclerosis \(D:sclerosis in ills\) or mitral stenosis"):
        graph.mentions("MS")
    for name in ("hepatitus", "fulminant hepatitis", "hepatit\udcffs hepatitis"):
        with pytest.raises(NotFoundError, match=r"did you mean hepatitis \(D:hepatitis"):
            graph.related(name)
    for wrong, cause in (({"relation": "cures"}, "choose causes"), ({"since": 2001, "until": 2000}, "No year")):
        with pytest.raises(InputError, match=cause):
            graph.related("pain", **wrong)


def test_the_commands_print_and_write_every_row(db, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "PAGE", 1)
    piped = list(map(json.loads, cli("mentions", "liver disease").stdout.splitlines()))
    assert [row["id"] for row in piped] == ["3", "2", "1", "4"]
    assert {"id", "title", "year", "concepts", "sentence"} <= piped[0].keys()
    [row] = map(json.loads, cli("related", "D:liver", "--relation", "treats").stdout.splitlines())
    assert (row["id"], row["name"], row["relation"], row["documents"]) == ("C:silymarin", "silymarin", "TREATS", ["3"])
    assert json.loads(cli("search", "hepat", "--xref", "MeSH").stdout)["xrefs"] == ["MESH:D006505"]

    for name in ("out.csv", "out.xlsx"):
        cli("related", "D:liver", "--xref", "CAS", "-o", tmp_path / name)
    first = next(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (first["name"], first["papers"], first["xref_CAS"]) == ("isoniazid", "2", "CAS:54-85-3")
    assert [row[3] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.values] == ["papers", 2, 1, 1]
    assert db.mentions("D:liver").to_frame()["year"].tolist()[:3] == [2020, 2010, 2001]
    assert "sentence" in db.mentions("asthma").to_frame()
    with pytest.raises(InputError, match="cannot be written"):
        cli("mentions", "D:liver", "-o", tmp_path / "out.pdf")


def test_a_terminal_says_that_more_rows_follow(db, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    commands.related("D:liver", limit=1)
    printed = capsys.readouterr()
    assert re.search(r"C:isoniazid +isoniazid +CAUSES +2 ", printed.out)
    assert "give --limit for more" in printed.err


def test_the_manuals_examples_run(clean_neo4j, cli, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    manual = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("questions.md", "relations.md"))
    lines = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)).splitlines()
    results = {line: cli(*shlex.split(line)[1:]) for line in lines if "CDR" not in line}
    assert {result.exit_code for result in results.values()} == {0}
    row = json.loads(results['reel-db related "liver disease" --relation causes'].stdout)
    assert re.search(rf"{row['id']} +{row['name']} +CAUSES +{len(row['documents'])} ", manual)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("paracetamol ['99000002', '99000004']")
    assert all(cypher(clean_neo4j, block) for block in re.findall(r"```cypher\n(.*?)```", manual, re.DOTALL))
