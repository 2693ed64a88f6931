"""Harmonising a spreadsheet."""

from web.samples import column_of, workbook


def linked(tab, path):
    tab.visit("view=sheet").upload(path.name, path.read_bytes())
    tab("#columns label:has(:checked) b").to_have_text(["diagnosis"])
    tab.click("#link")
    tab("#values").to_be_visible()


def test_a_workbook_is_reviewed_and_its_decisions_hold_next_month(db, tab, tmp_path):
    tab.visit("view=sheet").upload("broken.xlsx", b"PK\x03\x04 no workbook")
    tab("#error").to_contain_text("broken.xlsx")
    tab("#error").not_to_contain_text("reel-db-")

    linked(tab, workbook(tmp_path / "März.xlsx"))
    tab("#values tbody tr >> nth=0").to_contain_text("liver trouble3")
    tab.press("c", *"liver dis", "Enter")
    tab("#mention-text").to_have_text("wobbles")
    tab.press("r", "u", "c", *"convulsion", "Enter")
    tab.click("#values .tabs :text('Sure')")
    tab("#values .status").to_have_text("Negated: seizure")
    tab.click("#tick-all")
    tab.click("#accept-ticked")
    tab("#values .tabs .count").to_have_text(["0", "0", "5", "5"])
    tab.page.reload()

    file = tab.download("#workbook")
    assert file.name == "März.linked.xlsx"
    assert column_of(file, "sample")[:2] == ["000", "001"]
    assert column_of(file, "link_id") == ["MINI:22", "MINI:24", "MINI:24", "MINI:22", None, "MINI:24", "MINI:25"]

    linked(tab, workbook(tmp_path / "April.xlsx", ["WOBBLES", "liver trouble", "seizure"]))
    tab("#reviewed").to_contain_text("Nothing is left to review")
    tab.visit("view=sheet&upload=0")
    tab("#error").to_contain_text("upload it again")
    tab(".drop").to_be_visible()
