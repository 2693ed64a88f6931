"""Reviewing documents."""

import json
import re
import zipfile

from support import DOC
from web.page.tabs import decided
from web.samples import medline

from reel_db import Relation


def marked(text, *words):
    return [{"text": word, "start": text.index(word), "end": text.index(word) + len(word)} for word in words]


def test_a_pasted_text_is_corrected_and_downloaded(db, tab):
    tab.visit()
    held = []
    tab.page.route("**/annotate", lambda route: held.append(route), times=1)
    tab.page.fill("#id-input", "case-1")
    tab.page.fill("#text-input", "Lorazepam ended the convulsion. There was no liver failure.")
    tab.page.keyboard.press("Control+Enter")
    tab("#compose progress").to_be_visible()
    held[0].continue_()
    tab.click("#text mark.has-status")
    tab("#mention .status").to_have_text("Negated")
    tab.click("#text mark:text('convulsion')")
    tab.press("c", *"status epi", "Enter")
    tab("#current.curated").to_contain_text("status epilepticus")
    assert decided(db, "case-1") == [None, ["MINI:23"], None]

    tab.click("#download")
    exported = json.loads(tab.download("[aria-label='Documents with decisions'] :text-is('JSON Lines')").read_bytes())
    assert [m["text"] for m in exported["mentions"] if m.get("curated")] == ["convulsion"]
    tab.click("#download")
    assert "case-1.ann" in zipfile.ZipFile(tab.download("[aria-label='This document'] :text-is('brat')")).namelist()

    tab.press("t")
    tab.page.fill("#id-input", "case-1")
    tab.paste("Another text.")
    tab("#taken").to_contain_text("already stored as case-1")
    tab("#text-input").to_have_value("Another text.")


def test_deciding_and_undoing_by_keyboard(db, tab):
    db.link({"id": "d", "mentions": ["GABA", "lorazepam", "caffeine", "no seizures"]})
    tab.visit("document=d")
    tab.press("c", *"adrenalin", "Shift+Enter", "j", "r", "j", "a", "k", "1")
    assert decided(db, "d") == [["MINI:7", "MINI:8"], ["MINI:6"], ["MINI:10"], None]
    tab.press("k", "k")
    tab("#current .about").to_contain_text("seizure")
    tab.press("u")
    assert decided(db, "d")[1] == []
    tab("#mention-text").to_have_text("lorazepam")
    tab.press("u", "u", "u")
    assert decided(db, "d") == [None] * 4
    tab("#undo").to_be_disabled()


def test_two_people_do_not_overwrite_each_other(db, tab, new_tab):
    db.link({"id": "d", "mentions": ["seizures", "caffeine"]})
    other = new_tab().visit("document=d")
    tab.visit("document=d").press("c", *"status epi", "Enter")
    other.press("a")
    other(".refused").to_contain_text(re.compile("Accepted “seizures”.*is now status epilepticus"))
    other("#current.curated").to_contain_text("status epilepticus")
    other.press("u")
    assert decided(db, "d") == [["MINI:23"], None]

    other.press("r")  # having seen the correction, she may overrule it
    other(".refused").to_have_count(0)
    tab.press("u")
    tab(".refused").to_contain_text("Undid")
    assert decided(db, "d") == [[], None]


def test_an_outage_is_told_and_loses_no_decision(db, tab, relay, monkeypatch, tmp_path):
    monkeypatch.setenv("REEL_DB_HOME", str(tmp_path))  # or the service would find its way round the relay
    db.link({"id": "d", "mentions": ["diazepan", "caffeine"]})
    db.link({"id": "e", "mentions": ["qqqq"]})
    tab.visit("document=d")
    with relay.cut():
        tab.press("r", "j", "a", "n", "r")
        tab("#outage").to_contain_text("Neo4j")
        tab("#unsaved").to_have_text("Not saved yet: Rejected “diazepan” in d; Accepted “caffeine” in d.")
        tab("#error").to_contain_text("decided nothing")
        tab.page.reload()
        tab("#unsaved").to_contain_text("caffeine")
    tab("#counts").to_have_text("2 mentions, 2 decided")
    tab("#messages p").to_have_count(0)
    assert (decided(db, "d"), decided(db, "e")) == ([[], ["MINI:10"]], [None])


def test_letters_for_a_field_that_is_not_there_yet_wait_for_it(db, tab):
    db.link({"id": "d", "mentions": ["qqqq"]})
    tab.visit()
    held = []
    tab.page.route(re.compile("/documents/d"), lambda route: held.append(route), times=1)
    with tab.page.expect_request(re.compile("/documents/d")):
        tab.page.keyboard.press("n")
    tab.page.keyboard.type("car")
    held[0].continue_()
    tab("#search").to_have_value("ar")
    assert decided(db, "d") == [None]


def test_slips_are_not_stored(db, tab):
    db.link({"id": "d", "mentions": ["seizure", "seizure", "SEIZURE"]})
    db.link({"id": "e", "mentions": ["caffeine", "caffeine"]})
    tab.visit("list=documents&document=d")
    tab.page.fill("#search", "status epi")
    tab.page.dblclick("#hits .concept")
    tab.press("j", "s", "a")
    assert decided(db, "d") == [["MINI:23"], ["MINI:22"], ["MINI:22"]]
    tab.click("#list a:has(b:text-is('e'))")
    tab("#alike").not_to_be_checked()
    tab.press("u")
    assert decided(db, "d") == [["MINI:23"], None, None]


def test_mentions_are_added_resized_and_removed(db, tab):
    text = "An infant had acute liver failure after 🙂 caffeine."
    db.link({"id": "d", "text": text, "mentions": marked(text, "acute liver")})

    def stored():
        return [(m.text, text[m.start : m.end], [link.id for link in m.links]) for m in db.document("d").mentions]

    tab.visit("document=d").press("r", "m", *"CAFF", *"eine", "Enter")
    assert stored()[1] == ("caffeine", "caffeine", ["MINI:10"])
    tab.press("u")
    assert decided(db, "d") == [[]]  # the decision before it stands

    tab.press("w")
    tab.select("liver failure")
    tab.click("#resize")
    assert stored() == [("liver failure", "liver failure", ["MINI:25"])]
    tab.press("e")
    tab.page.fill("#words", "acute liver failure")
    tab.press("Enter")
    assert stored() == [("acute liver failure", "acute liver failure", ["MINI:25"])]

    tab.select("infant")
    tab.press("m")
    tab("#mention-text").to_have_text("infant")
    for _ in range(2):
        tab.page.keyboard.down("d")  # held down, it acts once
    tab.page.keyboard.up("d")
    tab("#text mark").to_have_text(["acute liver failure"])
    tab.press("d")
    assert stored() == []
    tab.press("u")
    tab("#text mark").to_have_text(["acute liver failure"])


def test_she_keeps_her_place(db, tab, new_tab):
    db.link({"id": "a", "mentions": ["qqqq", "GABA", "QQQQ", "zzzz"]})
    db.link({"id": "b", "mentions": [f"qx{number}" for number in range(60)]})
    tab.visit()
    tab("#waiting").to_have_text("62")
    tab.click("#more")
    tab("#list li").to_have_count(62)

    tab.press("n")
    tab("#list [aria-current=true] b").to_have_text("qqqq ×2")
    tab.press("r", "n")
    assert decided(db, "a") == [[], None, [], None]
    tab("#waiting").to_have_text("61")
    tab.click("#list a:has(b:text-is('qx54'))")
    tab.press("n")
    tab("#list [aria-current=true] b").to_have_text("qx55")

    shared = new_tab()
    shared.page.goto(tab.page.url)
    shared("#mention-text").to_have_text("qx55")
    tab.page.go_back()
    tab.page.go_back()
    tab("#mention-text").to_have_text("zzzz")


def test_each_device_is_enough_and_a_narrow_screen_shows_the_controls(db, new_tab):
    text = "Seizures. " + "Nothing more happened. " * 200
    db.link({"id": "d", "text": text, "mentions": [*marked(text, "Seizures"), *(f"qx{n}" for n in range(30))]})
    tab = new_tab(390, 700).visit("document=d")
    tab.press(*["Tab"] * 5)
    stops = next(n for n in range(99) if tab.press("Tab") or tab.page.evaluate("document.activeElement.id") == "accept")
    assert stops < 8
    tab("#accept").to_be_in_viewport()
    tab.page.fill("#search", "liver failure")
    tab.click("#hits [aria-label='Add liver failure']")
    assert decided(db, "d")[0] == ["MINI:22", "MINI:25"]
    tab.click("[aria-label='Take out seizure']")
    assert decided(db, "d")[0] == ["MINI:25"]
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
    tab.visit("document=gone")
    tab("#error").to_be_in_viewport()


def test_papers_are_uploaded_and_found_again(db, tab):
    tab.visit()
    tab("#list").to_contain_text("No document is stored yet")
    tab.upload("pubmed.txt", medline())
    tab(".progress.done").to_contain_text("Annotated 5 documents of pubmed.txt")
    for query, found in (("overdose", "102"), ("PMID:104", "104"), ("https://pubmed.ncbi.nlm.nih.gov/101/", "101")):
        tab.press("f")
        tab.page.fill("#find", query)
        tab.press("Enter")
        tab("#title").to_have_text(found)

    tab.visit("list=documents&document=gone")
    tab("#error").to_contain_text("gone")
    tab("#error").not_to_contain_text(re.compile("`|--"))
    tab.click("#list a")
    tab("#error").to_have_count(0)


def test_nested_discontinuous_and_misplaced_mentions_in_text_that_looks_like_markup(db, tab):
    text = "𝛼🙂 <img src=x onerror=alert(1)> liver and kidney failure\r\nafter 🙂 caffeine"
    liver, failure, kidney, caffeine = marked(text, "liver", "failure", "kidney failure", "caffeine")
    split = {"text": "liver failure", "spans": [[part["start"], part["end"]] for part in (liver, failure)]}
    db.link(
        {"id": "<i>a/b</i>", "text": text, "mentions": [split, kidney, {"text": "<b>GABA</b>", "start": 0, "end": 4}]}
    )
    tab.visit("list=documents").click("#list a")
    tab("#title").to_have_text("<i>a/b</i>")
    assert tab.page.locator("#text").text_content() == text
    assert tab.page.locator("#text mark").all_text_contents() == ["liver", "kidney ", "failure"]
    tab("#unplaced mark").to_have_text(["<b>GABA</b>"])
    tab("img, #document i, #document b, #list i").to_have_count(0)
    for pieces in (["liver", "failure"], ["kidney ", "failure"]):
        tab.click("#text mark.nested")
        tab("mark.selected").to_have_text(pieces)
    tab.select(" caffeine")
    tab.press("m")
    added = db.document("<i>a/b</i>").mentions[-1]
    assert (added.start, added.end, added.links[0].id) == (caffeine["start"], caffeine["end"], "MINI:10")


def test_the_graph_shows_edges_and_their_sentences(db, tab):
    db.add_relations([Relation("MINI:5", "MINI:22", "TREATS", "p1", "Diazepam <b>ends</b> seizures.")], "papers")
    db.link(json.loads(DOC.read_bytes()))
    tab.visit("document=example-1")
    tab("#candidates li >> nth=0").to_contain_text("A long-acting benzodiazepine")
    tab("#graph .node.chosen > title").to_contain_text(["diazepam (MINI:5)", "benzodiazepine (MINI:4)", "seizure"])
    tab(".edge.strong.ontology").not_to_have_count(0)
    tab(".edge.strong.extracted").not_to_have_count(0)
    tab("#evidence").to_contain_text("Diazepam <b>ends</b> seizures.")
