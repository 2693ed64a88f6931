"""An answer edited in a sheet holds in every later one."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from sheets.workbooks import edit, plain, rows
from support import MINI, first_links, write_obo

import reel_db
from reel_db.sheets.linked import Choice, StaleValues


@pytest.fixture
def sheet(db, tmp_path):
    """Link a workbook of these drugs in place."""

    def link(*drugs, name="march.xlsx"):
        path = plain(tmp_path / name, ["drug"], *([drug] for drug in drugs))
        db.link_sheet(path, write=False).save(path)
        return path

    return link


@pytest.fixture
def table(tmp_path):
    def save(text, name="t.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def stored(db):
    return {each.text: [link.id for link in each.links] for each in db.corrections()}


def test_from_this_months_sheet_to_the_next(db, command, sheet, tmp_path):
    march = sheet("happy pills", "Valium", "GABA", "caffeine", "happy pills", "qqqq")
    assert "nothing to store" in command("corrections", "load", march).stderr
    edit(march, "Visits", {2: "Lorazepam", 3: "mini_4 | caffeine [MINI:10]", 4: None})
    assert "Stored 3 corrections." in command("corrections", "load", march).stderr
    versions = db.corrections()
    assert "3 more stored already" in command("corrections", "load", march).stderr
    assert db.corrections() == versions

    april = plain(tmp_path / "april.xlsx", ["drug"], [" HAPPY  Pills"], ["gaba"], ["valium"], ["caffeine"])
    command("link", april, "-o", april)
    assert [(row["link_id"], row["link_curated"], row["link_review"]) for row in rows(april, "Visits")] == [
        ("MINI:6", "true", None),
        (None, "true", None),
        ("MINI:4|MINI:10", "true", None),
        ("MINI:10", None, None),
    ]
    # A corrected row is no new edit, so an old sheet does not bring a removed correction back.
    command("corrections", "remove", "happypills")
    command("corrections", "load", april)
    listed = [json.loads(line) for line in command("corrections", "list").stdout.splitlines()]
    assert [(row["mention"], row["link_id"]) for row in listed] == [("GABA", ""), ("Valium", "MINI:4|MINI:10")]
    command("link", april, "-o", april)
    assert rows(april, "Visits")[0]["link_curated"] is None
    with pytest.raises(reel_db.NotFoundError):
        command("corrections", "remove", "GABA", "never corrected")
    assert len(db.corrections()) == 2


@pytest.mark.parametrize("write", [True, False])
def test_they_hold_in_lists_and_frames_but_not_in_running_text(db, table, write):
    db.load_corrections(table("mention,link_id\nValium,MINI:6\n"))
    [mention] = db.link(["VALIUM"], write=write).mentions
    assert (mention.links[0].id, mention.curated) == ("MINI:6", True)
    linked = db.link_table(pd.DataFrame({"drug": ["valium"]}), "drug", write=write)
    assert linked[["link_id", "link_curated"]].values.tolist() == [["MINI:6", True]]
    assert first_links(db.link({"text": "Valium helped.", "mentions": ["Valium"]}, write=write)) == ["MINI:5"]
    db.remove_corrections("valium")
    [mention] = db.link(["VALIUM"], write=write).mentions
    assert (mention.links[0].id, mention.curated) == ("MINI:5", False)


def test_several_ids_may_be_parted_as_people_do_it(db, table):
    db.load_corrections(table('mention,link_id\na,"MINI:5, MINI:6"\nb,MINI:5;MINI:6\n'))
    assert stored(db) == {"a": ["MINI:5", "MINI:6"], "b": ["MINI:5", "MINI:6"]}


def test_a_decision_on_one_mention_wins(db, table):
    db.load_corrections(table("mention,link_id\nValium,MINI:6\n"))
    document = {"id": "P1", "mentions": ["Valium"]}
    db.curate("P1", db.link(document).mentions[0], [("mini", "MINI:4")])
    assert first_links(db.link(document)) == ["MINI:4"]


def test_unclear_rows_are_named_and_the_others_stored(db, command, sheet):
    path = sheet("a", "b", "B ", "c", "Valium", "d")
    edit(path, "Visits", {2: "MINI:999", 3: "MINI:5", 4: "MINI:6", 5: "diazepan", 7: "MINI:7"})
    edit(path, "Visits", {6: "lorazepam"}, "link_name")
    lines = command("corrections", "load", path, status=1).stderr.splitlines()
    for words in (["row 2", "MINI:999"], ["row 3", "row 4", "MINI:6"], ["row 5", "diazepam"], ["row 6", "link_name"]):
        assert any(all(word in line for word in words) for line in lines), (words, lines)
    assert stored(db) == {"d": ["MINI:7"]}


def test_the_summary_can_be_edited_and_must_agree_with_the_rows(db, sheet):
    path = edit(sheet("aaa", "bbb", "aaa"), "Summary of Visits", {2: "MINI:5", 3: "MINI:6"})
    [problem] = db.load_corrections(edit(path, "Visits", {3: "MINI:7"})).problems
    assert "'Summary of Visits', row 3" in problem
    assert stored(db) == {"aaa": ["MINI:5"]}


def test_linking_an_edited_sheet_again_before_and_after_loading_it(db, sheet, caplog):
    caplog.set_level("INFO", "reel_db")
    path = edit(sheet("Valium"), "Visits", {2: "epinephrine"})
    db.link_sheet(path).save(path)
    assert db.load_corrections(path).added == 1
    db.link_sheet(path).save(path)
    [row] = rows(path, "Visits")
    assert (row["link_id"], row["link_name"], row["link_auto"]) == ("MINI:8", "adrenaline", "MINI:8")
    assert "'epinephrine' was replaced by the stored correction, adrenaline" in caplog.text
    # Going back to the first answer is an edit too.
    assert db.load_corrections(edit(path, "Visits", {2: "MINI:5"})).changed == 1


def test_two_peoples_sheets(db, sheet, tmp_path):
    hers = sheet("Valium")
    his = shutil.copy(hers, tmp_path / "his.xlsx")
    db.load_corrections(edit(hers, "Visits", {2: "MINI:6"}))
    [problem] = db.load_corrections(edit(his, "Visits", {2: "MINI:4"})).problems
    assert all(word in problem for word in ("march.xlsx", "MINI:6", "MINI:4", "--replace"))
    db.link_sheet(his).save(his)
    assert rows(his, "Visits")[0]["link_id"] == "MINI:4"
    assert db.load_corrections(edit(hers, "Visits", {2: "MINI:2"})).changed == 1
    assert "keeps its correction" in db.load_corrections(edit(hers, "Visits", {2: "MINI:5"})).notes[0]
    db.load_corrections(his, replace=True)
    assert stored(db) == {"Valium": ["MINI:4"]}


def test_a_text_may_mean_one_thing_in_each_ontology(db, command, table, tmp_path):
    db.load(write_obo(tmp_path / "dx.obo", {"DX:1": "multiple sclerosis", "DX:2": "seizure"}))
    path = table("given,dx\nMS,MS\nfit,fit\n")
    command("link", path, "--column", "given=mini", "--column", "dx=dx", "-o", path)
    frame = pd.read_csv(path, dtype=str).assign(given_link_id=["MINI:5", "DX:2"])
    frame.assign(dx_link_id=["multiple sclerosis", "seizure"]).to_csv(path, index=False)
    [problem] = db.load_corrections(path).problems
    assert "belongs to dx" in problem
    assert [first_links(db.link(["ms", "fit"], ontology=name)) for name in ("mini", "dx")] == [
        ["MINI:5", "MINI:22"],
        ["DX:1", "DX:2"],
    ]
    before = db.corrections()
    for name in ("all.csv", "all.xlsx"):
        db.save_corrections(tmp_path / name)
        db.remove_corrections(["MS", "fit"])
        assert db.load_corrections(tmp_path / name).problems == []
        assert [each[:3] for each in db.corrections()] == [each[:3] for each in before]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mention,id\na,MINI:5\n", 'no "link_id"'),
        ("x,y,link_id\na,b,MINI:5\n", "--column"),
        ("mention,link_id,link_name,link_ontology,link_score\na,,,,\n", "no link_auto"),
    ],
)
def test_a_table_that_leaves_the_edits_open_is_refused(offline, table, text, cause):
    with pytest.raises(reel_db.InputError, match=cause):
        offline.load_corrections(table(text))


def test_they_follow_a_release_feed_training_and_export_as_sssom(db, command, table, tmp_path):
    db.load_corrections(table("mention;link_id\nblue tablets;lorazepam\nGABA;\n"))
    (release := tmp_path / "mini.obo").write_text(MINI.read_text().replace("id: MINI:6", "id: MINI:60\nalt_id: MINI:6"))
    db.load(release)
    assert first_links(db.link(["blue tablets"])) == ["MINI:60"]
    command("corrections", "list", "-o", tmp_path / "c.sssom.tsv")
    lines = [line for line in (tmp_path / "c.sssom.tsv").read_text().splitlines() if line[0] != "#"]
    [row] = (row for row in csv.DictReader(lines, delimiter="\t") if row["subject_label"] == "blue tablets")
    assert (row["object_id"], row["mapping_justification"]) == ("MINI:60", "semapv:ManualMappingCuration")
    db.train([], tmp_path / "model.npz")
    elsewhere = reel_db.connect(ontology_file=release)
    assert first_links(elsewhere.link(["blue tablets"], model=tmp_path / "model.npz")) == ["MINI:60"]


def test_reviewing_values_in_bulk(db, tmp_path):
    path = plain(tmp_path / "t.xlsx", ["drug"], ["Valium"], ["qqqq"], ["QQQQ"], ["zzzz"])
    done = []
    hers, his = db.link_sheet(path, {"drug": ["mini"]}, advance=done.append), db.link_sheet(path)
    assert sum(done) == pytest.approx(1)
    assert [(value.text, value.count, value.doubtful) for value in hers.values()] == [
        ("qqqq", 2, True),
        ("zzzz", 1, True),
        ("Valium", 1, False),
    ]
    first, second = hers.correct([Choice("drug", "qqqq", [("mini", "MINI:6")], ""), Choice("drug", "Valium", [], "")])
    assert (first.links[0].id, first.curated, second.links) == ("MINI:6", True, [])
    with pytest.raises(StaleValues) as stale:
        his.correct([Choice("drug", "zzzz", [], ""), Choice("drug", "qqqq", [("mini", "MINI:7")], "")])
    assert stale.value.values == [first]
    assert set(stored(db)) == {"qqqq", "Valium"}
    [undone] = his.correct([Choice("drug", "valium", None, second.version)])
    assert (undone.links[0].id, undone.curated) == ("MINI:5", False)
    hers.save(path)
    assert [row["link_id"] for row in rows(path, "Visits")] == ["MINI:5", "MINI:6", "MINI:6", None]


def test_of_two_answers_at_once_one_is_stale(db, table):
    sheets = [db.link_sheet(table("drug\nqqqq\n"), write=False) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        runs = [
            pool.submit(s.correct, [("drug", "qqqq", [("mini", f"MINI:{n}")], "")]) for n, s in enumerate(sheets, 5)
        ]
    assert sorted(isinstance(run.exception(), StaleValues) for run in runs) == [False, True]


@pytest.mark.parametrize("agreeing", ["--yes", "at the prompt"])
def test_replace_asks_before_it_deletes_decisions(db, command, table, monkeypatch, agreeing):
    command("link", table("doc,mention\nP1,Valium\n"))
    db.curate("P1", db.document("P1").mentions[0], [("mini", "MINI:6")])
    other = table("doc,mention\nP1,GABA\n", "other.csv")
    with pytest.raises(reel_db.ConflictError, match=r"deletes 1 decision.*--yes"):
        command("link", other, "--replace")
    assert first_links(db.document("P1")) == ["MINI:6"]
    monkeypatch.setattr("reel_db.cli.linking.confirm", (asked := []).append)
    command("link", other, "--replace", *[agreeing][: agreeing == "--yes"])
    assert len(asked) == (agreeing != "--yes")
    assert first_links(db.document("P1")) == ["MINI:7"]


@pytest.mark.parametrize("tells_apart", ["mention_id", "day"])
@pytest.mark.parametrize(
    ("later", "expected"), [("ba", [("b", "MINI:22"), ("a", "MINI:23")]), ("b", [("b", "MINI:22")])]
)
def test_a_decision_stays_with_its_row(db, command, table, tells_apart, later, expected):
    def link(names):
        path = table(f"document,{tells_apart},mention\n" + "".join(f"P1,{name},convulsion\n" for name in names))
        found = csv.DictReader(command("link", path, "--format", "csv", "--replace", "--yes").stdout.splitlines())
        return [(row[tells_apart], row["link_id"]) for row in found]

    link("ab")
    db.curate("P1", db.document("P1").mentions[0], [("mini", "MINI:23")])
    assert link(later) == expected


def test_an_accepted_broader_link_stays_broader(db, sheet, tmp_path):
    path = sheet("liver failure stage 3", "liver disease stage 2")
    assert {row["link_match"] for row in rows(path, "Visits")} == {"broader"}
    db.link_sheet(path).correct([Choice("drug", "liver failure stage 3", [("mini", "MINI:25")])])
    db.load_corrections(edit(path, "Visits", {3: "liver disease"}))
    db.save_corrections(tmp_path / "all.csv")
    db.remove_corrections([each.text for each in db.corrections()])
    db.load_corrections(tmp_path / "all.csv")
    assert [each.links[0].match for each in db.corrections()] == ["broader", "broader"]


def test_three_ways_to_accept_a_doubtful_row(db, sheet, caplog):
    path = edit(sheet("diazepan", "qqqq", "lorazepan"), "Visits", {2: "Valium", 3: "-"})
    edit(path, "Visits", {4: None}, "link_auto")
    db.link_sheet(path).save(path)
    assert db.load_corrections(path).added == 3
    caplog.clear()
    db.link_sheet(path).save(path)
    assert [(row["link_id"], row["link_auto"], row["link_curated"]) for row in rows(path, "Visits")] == [
        ("MINI:5", "MINI:5", "true"),
        (None, None, "true"),
        ("MINI:6", "MINI:6", "true"),
    ]
    assert "not loaded" not in caplog.text


def test_the_manuals_example(command, db, tmp_path):
    columns = ("--column", "drug", "--column", "diagnosis")
    march, april = tmp_path / "march.xlsx", tmp_path / "april.xlsx"
    command("link", MINI.with_name("march.xlsx"), *columns, "-o", march)
    line = 2 + [row["mention"] for row in rows(march, "Summary of Visits")].index("Ativan")
    command("corrections", "load", edit(march, "Summary of Visits", {line: "lorazepam"}))
    command("link", MINI.with_name("april.xlsx"), *columns, "-o", april)
    first = rows(april, "Visits", 3)[0]
    assert (first["patient"], first["drug_link_name"], first["drug_link_curated"]) == ("0012", "lorazepam", "true")
