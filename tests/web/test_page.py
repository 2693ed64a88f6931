"""The page, in headless Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect
from support import DOC, MINI, run

from benchmarks.service import serving
from reel_db import Relation
from reel_db.web.app import create_app
from reel_db.web.service import Service

expect.set_options(timeout=30_000)


@pytest.fixture
def url(db, host):
    return host(create_app(Service(db, {})))


def press(page, *keys):
    """In a rush, without waiting between the keys."""
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def settle(page):
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def visit(page, address):
    page.goto(address)
    settle(page)


def paste(page, text):
    page.fill("#text-input", text)
    press(page, "Control+Enter")


def links(document):
    return {m["text"]: ([link["id"] for link in m["links"]], m.get("curated", False)) for m in document["mentions"]}


def standing(db, document_id):
    return [([link.id for link in m.links], m.curated) for m in db.document(document_id).mentions]


def test_a_correction_lasts_and_teaches(db, page, tmp_path):
    """From pasted text to a retrained model, through the real commands."""
    corrected = (["MINI:23"], True)
    with serving() as address:
        visit(page, address)
        page.fill("#id-input", "case-1")
        paste(page, "Lorazepam ended the convulsion within minutes.")
        page.click("#text mark:text('convulsion')")
        expect(page.locator("#current")).to_contain_text("MINI:22")
        press(page, "c", *"status epi", "Enter")
        expect(page.locator("#current.curated")).to_contain_text("status epilepticus")

    exported = run("export", "--curated").stdout
    assert links(json.loads(exported)) == {"Lorazepam": (["MINI:6"], False), "convulsion": corrected}
    uncurated = json.dumps({"id": "case-1", "text": "Lorazepam ended the convulsion within minutes."})
    assert links(json.loads(run("annotate", "-", stdin=uncurated).stdout))["convulsion"] == corrected
    assert links(json.loads(run("link", "-", stdin=exported).stdout))["convulsion"] == corrected
    release = tmp_path / "mini.obo"
    release.write_text(MINI.read_text(encoding="utf-8").replace("does not stop", "will not stop"), encoding="utf-8")
    db.load(release)
    assert standing(db, "case-1")[1] == corrected

    new = "A convulsion followed too much caffeine."
    assert db.annotate(new, write=False).mentions[0].links[0].id == "MINI:22"
    run("train", "-o", tmp_path / "curated.model")
    with serving("--model", tmp_path / "curated.model") as address:
        visit(page, address)
        paste(page, new)
        expect(page.locator("#mention-text")).to_have_text("convulsion")
        expect(page.locator("#current:not(.curated)")).to_contain_text("MINI:23")


def test_deciding_and_undoing_by_keyboard(db, url, page):
    db.link({"id": "d", "mentions": ["GABA", "diazepan", "caffeine", "diazepan"]}, method="string")
    automatic = standing(db, "d")
    visit(page, url)
    expect(page.locator("#list b")).to_have_text(["diazepan ×2", "GABA", "caffeine"])

    press(page, "n", "s", "r", "s", "j", "a", "k", "k", "c", *"adrenalin", "Shift+Enter")
    expect(page.locator("#counts")).to_have_text("4 mentions, 4 decided")
    assert standing(db, "d") == [(["MINI:7", "MINI:8"], True), ([], True), (["MINI:10"], True), ([], True)]
    expect(page.locator("#list")).to_have_text("No link awaits a decision.")

    press(page, "j", "1")
    assert standing(db, "d")[1] == (["MINI:5"], True)
    press(page, "u")
    assert standing(db, "d")[1] == ([], True)
    press(page, "u", "u", "u")
    assert standing(db, "d") == automatic
    expect(page.locator("#undo")).to_be_disabled()


def test_a_slow_or_failing_service_makes_no_decision_by_accident(db, url, page):
    db.link({"id": "d", "mentions": ["GABA", "caffeine"]})
    visit(page, url)
    held = []
    page.route(re.compile("/documents/d"), lambda route: held.append(route), times=1)
    with page.expect_request(re.compile("/documents/d")):
        page.keyboard.press("n")
    page.keyboard.type("car")  # "ar" is meant for the search, which is not there yet
    held[0].continue_()
    expect(page.locator("#search")).to_be_focused()

    page.route("**/decisions", lambda route: route.abort(), times=1)
    press(page, "Escape", "a", "j")
    expect(page.locator("#error")).to_be_visible()
    assert not any(curated for _, curated in standing(db, "d"))


def test_nested_discontinuous_and_misplaced_mentions_in_text_that_looks_like_markup(db, url, page):
    text = "𝛼🙂 <img src=x onerror=alert(1)> liver and kidney failure\r\nafter 🙂 caffeine"

    def span(words):
        return [text.index(words), text.index(words) + len(words)]

    mentions = [
        {"text": "liver failure", "spans": [span("liver"), span("failure")]},
        {"text": "kidney failure", "spans": [span("kidney failure")]},
        {"text": "<b>GABA</b>", "start": 0, "end": 4},
    ]
    db.link({"id": "<i>a/b</i>", "text": text, "mentions": mentions})
    visit(page, url)
    page.click("[data-tab=documents]")
    page.click("#list button")
    expect(page.locator("#title")).to_have_text("<i>a/b</i>")
    assert page.locator("#text").text_content() == text
    assert page.locator("#text mark").all_text_contents() == ["liver", "kidney ", "failure"]
    expect(page.locator("#unplaced mark")).to_have_text(["<b>GABA</b>"])
    expect(page.locator("img, #document i, #document b, #list i")).to_have_count(0)
    for pieces in (["liver", "failure"], ["kidney ", "failure"]):
        page.click("#text mark.nested")
        expect(page.locator("mark.selected")).to_have_text(pieces)

    page.evaluate("""() => {
        const tail = document.getElementById("text").lastChild;
        getSelection().setBaseAndExtent(tail, tail.length - " caffeine".length, tail, tail.length);
    }""")
    press(page, "m")
    added = db.document("<i>a/b</i>").mentions[-1]
    assert ([added.start, added.end], added.links[0].id) == (span("caffeine"), "MINI:10")
    page.reload()
    expect(page.locator("#counts")).to_have_text("4 mentions, 0 decided")


def test_the_graph_shows_edges_and_their_sentences(db, url, page):
    db.add_relations([Relation("MINI:5", "MINI:22", "TREATS", "p1", "Diazepam <b>ends</b> seizures.")], "papers")
    db.link(json.loads(DOC.read_bytes()))
    visit(page, f"{url}/#example-1")
    expect(page.locator("#candidates li").first).to_contain_text("A long-acting benzodiazepine")
    expect(page.locator("#graph .node.chosen > title")).to_have_text(
        ["diazepam (MINI:5)", "benzodiazepine (MINI:4)", "seizure (MINI:22)"]
    )
    expect(page.locator(".edge.strong.ontology")).to_have_count(1)
    expect(page.locator(".edge.strong.extracted")).to_have_count(1)
    expect(page.locator("#evidence blockquote")).to_contain_text("Diazepam <b>ends</b> seizures.")

    press(page, "t")
    page.fill("#id-input", "example-1")
    paste(page, "Another text.")
    expect(page.locator("#error")).to_contain_text("already stored")
    expect(page.locator("#text-input")).to_have_value("Another text.")


def test_a_service_on_a_file_asks_for_its_token_and_takes_no_decisions(on_file, host, page):
    address = host(create_app(on_file, token="secret"))
    page.goto(address)
    page.fill("#token", "secret")
    page.keyboard.press("Enter")
    expect(page.locator("#ontologies")).to_have_text("mini")
    paste(page, "Caffeine.")
    expect(page.locator("#candidates")).to_contain_text("The stimulant in coffee")
    expect(page.locator("#accept")).to_be_disabled()

    page.goto(f"{address}/docs")
    expect(page.locator(".opblock-summary-path").first).to_have_text("/link")
