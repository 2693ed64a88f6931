"""Asking the graph."""

import csv

from web.samples import medline


def test_from_an_export_to_the_sentences_behind_an_answer(db, tab, new_tab):
    tab.visit("view=explore")
    tab("#welcome").to_contain_text("No paper is stored yet")
    tab.upload("pubmed.txt", medline())
    tab("#welcome").to_contain_text("5 stored documents")

    tab.press("c", *"hepatic dis", "Enter")
    tab("#concept").to_have_text("liver disease")
    tab(".partner .name").to_have_text(["paracetamol", "caffeine"])
    tab(".partner .papers").to_have_text(["2 papers", "1 paper"])
    tab("#years .bar title").to_have_text(["2001: 1 paper", "2003: 2 papers"])
    tab("#neighbourhood .node text").to_have_text(
        ["paracetamol", "caffeine", "disease", "liver failure", "liver disease"]
    )
    rows = list(csv.DictReader(tab.download("#related :text-is('CSV')").open(encoding="utf-8-sig")))
    assert [(row["name"], row["papers"]) for row in rows] == [("paracetamol", "2"), ("caffeine", "1")]

    tab.click("#years .bar >> nth=1")
    tab("#sentences li").to_have_count(2)
    tab.click(".partner .papers")
    shared = new_tab()
    shared.page.goto(tab.page.url)
    first = "#sentences li:has(a[href='https://pubmed.ncbi.nlm.nih.gov/101/'])"
    shared(f"{first} mark").to_have_text(["Paracetamol", "liver failure"])

    tab.click(f"{first} button")
    tab(".partner .papers").to_have_text(["1 paper", "1 paper"])
    assert [row.document for row in db.sentences("liver disease", "paracetamol", rejected=True)] == ["101"]
    tab.press("u")
    tab(".partner .papers").to_have_text(["2 papers", "1 paper"])

    tab.click("#all")
    tab("#papers").to_have_text("Mentioned in 4 papers")
    tab.click("#exact")
    tab(".partner .name").to_have_text(["caffeine"])
    tab.page.fill("#since", "2010")
    tab.press("Enter")
    tab("#related .empty").to_contain_text("outside those years")

    tab.visit("view=explore&concept=liver+failuer")
    tab.click("#choices a:has-text('liver failure')")
    tab("#concept").to_have_text("liver failure")
