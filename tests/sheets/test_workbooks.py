"""A workbook comes back with its links, and with all else as it was."""

import random
import re
import zipfile

import openpyxl
import pytest
from sheets.workbooks import edit, messy, pack, parts, plain, rows
from support import DOC, MINI

from reel_db import InputError, Mention
from reel_db.documents import read_documents, write_documents
from reel_db.documents.tables.rows import write_rows

IN_PROCESS = ("--ontology-file", MINI)
SHEET = "xl/worksheets/sheet1.xml"


def texts(path, **options):
    return [mention.text for document in read_documents([path], **options) for mention in document.mentions]


@pytest.fixture(scope="module")
def linked(offline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    offline.link_sheet(messy(folder / "in.xlsx")).save(folder / "out.xlsx")
    return folder / "in.xlsx", folder / "out.xlsx"


def test_only_the_parts_that_must_change_do(linked):
    before, after = map(parts, linked)
    assert {name for name in before if before[name] != after[name]} == {
        *("[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"),
        *("xl/worksheets/sheet2.xml", "xl/tables/table1.xml"),
    }
    cells = re.findall(rb'<c r="[A-E]\d+"[^>]*(?<!/)>.*?</c>', before["xl/worksheets/sheet2.xml"])
    assert len(cells) == 40
    assert all(cell in after["xl/worksheets/sheet2.xml"] for cell in cells)


def test_rows_keep_their_values_and_gain_links(linked):
    before, after = (rows(path, "Visits", 3) for path in linked)
    assert [{key: row[key] for key in list(row)[:5]} for row in after] == [dict(list(r.items())[:5]) for r in before]
    assert (after[0]["code"], after[0]["twice"], after[4]["drug"]) == ("004", 8, "=Valium")
    assert [row["link_id"] for row in after[:4]] == ["MINI:5", None, None, "MINI:5"]
    assert [row["link_review"] for row in after[:3]] == [None, "doubtful", None]
    assert 0 < after[0]["link_score"] <= 1


def test_new_columns_show_and_sort_with_the_table(linked):
    sheet = openpyxl.load_workbook(linked[1])["Visits"]
    headings = [cell.value for cell in sheet[3]]
    assert [column.name for column in sheet.tables["Visits"].tableColumns] == headings
    assert sheet.tables["Visits"].ref == f"A3:{sheet.cell(10, len(headings)).coordinate}"
    assert not sheet.column_dimensions["F"].hidden
    assert sheet["F3"].font.color.rgb == "FF1F4E79"
    assert [sheet[f"F{line}"].fill.fgColor.rgb for line in (4, 5)] == ["00000000", "FFFFE699"]


def test_the_summary_has_each_value_once_and_the_doubtful_first(linked):
    assert openpyxl.load_workbook(linked[1]).sheetnames == ["Cover", "Visits", "Summary of Visits"]
    summary = [(row["mention"], row["count"], row["link_review"]) for row in rows(linked[1], "Summary of Visits")]
    assert summary[0] == ("qqqq", 2, "doubtful")
    assert ("Valium", 2, None) in summary
    assert len(summary) == 4


def test_a_doubtful_row_has_its_runners_up(offline, tmp_path):
    offline.link_sheet(plain(tmp_path / "in.xlsx", ["drug"], ["azepam"]), min_score=2).save(tmp_path / "out.xlsx")
    assert "diazepam [MINI:5]" in rows(tmp_path / "out.xlsx", "Visits")[0]["link_runners_up"]


def test_linking_the_output_again_changes_nothing(offline, linked, tmp_path):
    offline.link_sheet(linked[1]).save(tmp_path / "again.xlsx")
    assert parts(tmp_path / "again.xlsx") == parts(linked[1])


def test_edits_and_notes_outlast_linking_again(offline, tmp_path, caplog):
    path = plain(tmp_path / "t.xlsx", ["drug"], ["Valium"], ["GABA"], ["caffeine"])
    offline.link_sheet(path).save(path)
    edit(path, "Visits", {2: "lorazepam", 3: "=B4"})
    edit(path, "Visits", {4: "epinephrine"}, "drug")
    workbook = openpyxl.load_workbook(path)
    summary = workbook["Summary of Visits"]
    summary["Z1"], summary["Z2"], summary["D2"] = "note", "ask", "MINI:3"
    workbook.save(path)
    offline.link_sheet(path).save(path)
    assert [cell.value for cell in openpyxl.load_workbook(path)["Visits"]["B"][1:]] == ["lorazepam", "=B4", "MINI:8"]
    assert [(row["mention"], row["count"], row["link_id"], row["note"]) for row in rows(path, "Summary of Visits")] == [
        ("GABA", 1, "MINI:3", "ask"),
        ("Valium", 1, "MINI:5", None),
        ("caffeine", 0, "MINI:10", None),
        ("epinephrine", 1, "MINI:8", None),
    ]
    assert "corrections load" in caplog.text


def test_a_filter_takes_in_the_new_columns(offline, tmp_path):
    workbook = openpyxl.load_workbook(path := plain(tmp_path / "t.xlsx", ["n", "drug"], [1, "GABA"]))
    workbook.active.auto_filter.ref = "A1:B2"
    workbook.save(path)
    offline.link_sheet(path).save(path)
    sheet = openpyxl.load_workbook(path)["Visits"]
    assert sheet.auto_filter.ref == sheet.dimensions


def test_a_table_away_from_the_corner_with_merged_cells(offline, tmp_path):
    table = [[], [None, "day", "drug"], [None, "(of March)"], [None, 1, "GABA"], [None, 2], [None, 3, "#REF!"]]
    workbook = openpyxl.load_workbook(path := plain(tmp_path / "t.xlsx", *table))
    for cells in ("C2:C3", "C4:C5"):
        workbook.active.merge_cells(cells)
    workbook.save(path)
    assert texts(path) == ["", "GABA", "GABA", "#REF!"]
    offline.link_sheet(path).save(path)
    assert [cell.value for cell in openpyxl.load_workbook(path).active["D"][1:5]] == [
        "link_id",
        None,
        "MINI:7",
        "MINI:7",
    ]


def test_sheets_are_chosen_by_name_or_by_their_columns(command, tmp_path, caplog):
    path = plain(tmp_path / "t.xlsx", ["n", "note"], [1, "x"], March=[["drug"], ["GABA"]], April=[["drug"], ["Valium"]])
    assert texts(path) == ["GABA"]
    assert "'April' too" in caplog.text
    for sheet in ("april", "March"):
        command("link", path, "--sheet", sheet, "-o", path, *IN_PROCESS)
    assert [rows(path, sheet)[0]["link_id"] for sheet in ("March", "Summary of April")] == ["MINI:7", "MINI:5"]
    with pytest.raises(InputError, match="'Visits', 'March', 'April'"):
        texts(path, sheet="May")


def test_a_first_look_finds_the_header_below_a_title(offline, linked, tmp_path):
    cover, visits = offline.sheets(linked[1])
    assert (cover.name, visits.rows, [column.name for column in visits.columns if column.suggested]) == (
        "Cover",
        7,
        ["drug"],
    )
    (tmp_path / "t.csv").write_text("Site;Leeds\n\nnr;given\n1;a\n2;a\n3;b\n")
    assert offline.sheets(tmp_path / "t.csv")[0].columns[1] == ("given", ["a", "b"], 2, False)


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: xml.replace(b"><", b">\n <").replace(b'"', b"'"),
    ],
    ids=["no addresses", "a prefix", "indented"],
)
def test_other_programs_xml(offline, tmp_path, respell):
    contents = parts(path := plain(tmp_path / "t.xlsx", ["drug", "n"], ["GABA", 1], ["Valium", 2]))
    offline.link_sheet(pack(path, contents | {SHEET: respell(contents[SHEET])})).save(path)
    assert [(row["n"], row["link_id"]) for row in rows(path, "Visits")] == [(1, "MINI:7"), (2, "MINI:5")]


def test_other_formats_become_a_workbook_and_back(command, tmp_path):
    (tmp_path / "t.csv").write_text("My list\ncode,drug\n007,Valium\n008,'=1+1\n")
    command("link", tmp_path / "t.csv", "-o", tmp_path / "t.xlsx", *IN_PROCESS)
    found = rows(tmp_path / "t.xlsx", "Linked", 2)
    assert [(row["code"], row["drug"]) for row in found] == [("007", "Valium"), ("008", "=1+1")]
    printed = command("link", tmp_path / "t.xlsx", "--format", "csv", *IN_PROCESS).stdout
    assert [line[:12] for line in printed.splitlines()[1:]] == ["007,Valium,M", "008,'=1+1,,,"]
    command("link", DOC, "-o", tmp_path / "doc.xlsx", *IN_PROCESS)
    assert "MINI:7" in [row["link_id"] for row in rows(tmp_path / "doc.xlsx", "Summary")]


def test_any_text_stays_text(tmp_path):
    given = ["=1+1", "a\x01\r\nb", "_x0041_", "<&>", "1e5", "00", "#N/A", "β\U0001f9ea"]
    write_rows(tmp_path / "t.xlsx", ["mention", "n"], [(text, 1.5) for text in given])
    assert texts(tmp_path / "t.xlsx") == given
    assert {row["n"] for row in rows(tmp_path / "t.xlsx", "Results")} == {1.5}


def test_no_other_output_takes_a_workbooks_place(command, tmp_path):
    before = (path := plain(tmp_path / "t.xlsx", ["text"], ["GABA"])).read_bytes()
    for arguments in (["annotate", path], ["link", path, DOC], ["link", path, "--format", "csv"]):
        with pytest.raises(InputError, match="another file"):
            command(*arguments, "-o", path, *IN_PROCESS)
    with pytest.raises(InputError, match=r"end the name in \.xlsx"):
        command("link", path, "-o", tmp_path / "t.xlsm", *IN_PROCESS)
    assert path.read_bytes() == before


def expanding(path):
    pack(path, parts(path) | {"xl/sharedStrings.xml": b" " * 2**26})


def understated(path):
    contents = parts(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content + b" " * 10_000)
            archive.getinfo(name).file_size = len(content)


def repeated(path):
    row = b"<row>%s</row>" % (b'<c t="s"><v>0</v></c>' * 200)
    strings = b"<sst><si><t>%s</t></si></sst>" % (b"x" * 30_000)
    sheet = parts(path)[SHEET].replace(b"</sheetData>", row * 200 + b"</sheetData>")
    pack(path, parts(path) | {SHEET: sheet, "xl/sharedStrings.xml": strings})


def far_cell(path):
    stray = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    pack(path, parts(path) | {SHEET: parts(path)[SHEET].replace(b"</sheetData>", stray)})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (expanding, "expands to 64 MB"),
        (understated, "damaged"),
        (repeated, "MB of text"),
        (far_cell, "stray cell"),
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "damaged"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600)), "password"),
        (lambda path: pack(path, {"content.xml": b"<a/>"}), "no Excel workbook"),
        (lambda path: plain(path, ["drug"], ["=A9"]), "formulas whose results were not saved"),
    ],
)
def test_refusals(tmp_path, spoil, cause):
    spoil(path := plain(tmp_path / "t.xlsx", ["drug"], ["GABA"]))
    with pytest.raises(InputError, match=cause):
        texts(path)


def test_a_damaged_part_is_read_or_refused(offline, linked, tmp_path):
    contents, chance, refused = parts(linked[0]), random.Random(1), 0
    names = [name for name in contents if re.search("sheet2|workbook|styles|table|Types", name)]
    for _ in range(60):
        part = contents[name := chance.choice(names)]
        start = chance.randrange(len(part))
        path = pack(tmp_path / "t.xlsx", contents | {name: part[:start] + part[start + chance.choice([1, 5, 40]) :]})
        try:
            offline.link_sheet(path).save(path)
        except InputError:
            refused += 1
    assert 0 < refused < 60


def test_a_list_with_a_lost_part_is_doubtful_and_a_placeholder_is_not(offline, tmp_path):
    path = plain(tmp_path / "t.xlsx", ["Given\ndrug"], ["caffeine; qqqq"], ["N/A"], ["caffeine; GABA"])
    values = offline.link_sheet(path, "given drug").values()
    assert [(value.column, value.text) for value in values if value.doubtful] == [("Given drug", "caffeine; qqqq")]


def test_a_workbook_without_rows_is_not_replaced_by_an_empty_one(command, tmp_path):
    before = (path := plain(tmp_path / "t.xlsx", ["drug"], Notes=[["keep me"]])).read_bytes()
    with pytest.raises(InputError, match="no rows"):
        command("link", path, "-o", path, *IN_PROCESS)
    assert path.read_bytes() == before


def test_an_added_mention_does_not_cost_the_other_sheets(tmp_path):
    path = plain(tmp_path / "t.xlsx", ["doc", "drug"], ["P1", "GABA"], Notes=[["keep me"]])
    [document] = read_documents([path])
    document.mentions.insert(0, Mention("added"))
    write_documents([document], path)
    assert openpyxl.load_workbook(path).sheetnames == ["Visits", "Notes", "Summary of Visits"]
    assert {row["mention"] for row in rows(path, "Summary of Visits")} == {"GABA", "added"}
