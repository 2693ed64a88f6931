"""Getting in: the token, a proxy, other sites' pages, OpenRefine's frames, and another browser."""

import shutil

import pytest
from starlette.responses import HTMLResponse
from support import MINI, write_obo
from web.loopback import reverse_proxy
from web.page import firefox
from web.page.tabs import TOKEN, decided
from web.samples import medline

import reel_db
from reel_db.web.app import create_app
from reel_db.web.service import Service


def test_a_wrong_token_is_told_and_an_empty_service_says_what_it_needs(clean_neo4j, new_tab, url):
    tab = new_tab()
    tab.page.goto(url)
    for token, problem in (("wrong", "not this service's token"), ("tökén€", "plain letters")):
        tab.page.fill("#token", token)
        tab.page.keyboard.press("Enter")
        tab("#login-problem").to_contain_text(problem)
    tab.page.keyboard.press("Escape")
    tab.page.fill("#token", f"{url}/#token={TOKEN}")
    tab.page.keyboard.press("Enter")
    tab("#nothing-loaded").to_contain_text("reel-db load")
    with reel_db.connect() as db:
        db.load(MINI)
    tab("#compose").to_be_visible()


def test_the_token_works_behind_a_proxy_and_stays_out_of_its_log(db, tab, url, host):
    seen = []
    tab.url = host(reverse_proxy(url, "/lab/reel", seen)) + "/lab/reel"
    tab.visit()
    assert TOKEN not in tab.page.url
    tab.page.fill("#id-input", "d")
    tab.paste("Caffeine was given.")
    tab.press("a")
    assert decided(db, "d") == [["MINI:10"]]
    assert [address for address in seen if TOKEN in address or "/lab/reel/" not in address] == []
    assert tab.page.request.get(f"{tab.url}/documents").status == 401


def test_a_service_on_a_file_takes_no_decisions(on_file, host, new_tab):
    tab = new_tab()
    tab.url = host(create_app(on_file))
    tab.visit().paste("Caffeine was given.")
    tab("#candidates").to_contain_text("The stimulant in coffee")
    tab("#accept").to_be_disabled()
    tab.page.goto(f"{tab.url}/docs")
    tab(".opblock-summary-path >> nth=0").to_have_text("/link")


def test_another_page_can_reconcile_if_named_and_do_nothing_else(db, host, browser):
    named, stranger = (host(HTMLResponse("<title>Another site</title>")) for _ in range(2))
    url = host(create_app(Service(db, {}), origins=[named]))
    attempts = """async (url) => {
        const read = (path, options) => fetch(url + path, options).then((r) => r.ok, () => false);
        const post = { method: "POST", body: JSON.stringify({ mentions: ["GABA"] }) };
        await read("/link", { ...post, mode: "no-cors" });
        const script = await new Promise((done) => document.head.append(Object.assign(document.createElement("script"),
            { src: url + "/reconcile?callback=alert", onload: () => done(true), onerror: () => done(false) })));
        return [await read("/reconcile"), await read("/documents"), await read("/link", post), script];
    }"""
    with browser.new_page() as page:
        page.goto(stranger)
        assert page.evaluate(attempts, url) == [False, False, False, False]
        page.goto(named)
        assert page.evaluate(attempts, url) == [True, False, False, False]
        page.set_content(f'<iframe src="{url}/"></iframe>')
        assert page.frames[1].locator("#page").count() == 0
        # A text/plain form can spell JSON.
        field = """<input name='{"mentions": ["GABA"], "a": "' value='"}'>"""
        page.set_content(f'<form method=post enctype=text/plain action="{url}/link">{field}<button></button></form>')
        with page.expect_navigation() as submitted:
            page.click("button")
        assert submitted.value.status == 403
    assert db.document_summaries() == []


def test_previews_are_styled_in_openrefines_sandbox_whatever_the_id(host, browser, tmp_path):
    terms = {
        "LAB:1": "fever",
        "LAB:Na+&K+": "salts",
        "http://x.test/lab#Chill": "chill",
        "http://x.test/lab#Öd": "oedema",
    }
    service = Service(reel_db.connect(ontology_file=write_obo(tmp_path / "lab.obo", terms)), {}, has_graph=False)
    openrefine = host(HTMLResponse("<title>OpenRefine</title>"))
    url = host(create_app(service, origins=[openrefine]))
    with browser.new_page() as page:
        page.goto(openrefine)
        page.evaluate(
            """async ([url, ids]) => {
                const { preview } = await (await fetch(url + "/reconcile")).json();
                for (const id of ids) {
                    const src = encodeURI(preview.url.replace("{{id}}", id));
                    document.body.append(Object.assign(document.createElement("iframe"), { sandbox: "", src }));
                }
            }""",
            [url, list(terms)],
        )
        for number, name in enumerate(terms.values()):
            heading = page.frame_locator(f"iframe >> nth={number}").locator("h1:visible")
            assert heading.inner_text() == name
            assert heading.evaluate("(node) => getComputedStyle(node).fontSize") == "17px"


def test_firefox_can_upload_decide_and_explore(db, url, tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("put firefox on the PATH")
    (tmp_path / "pubmed.txt").write_bytes(medline())
    with firefox.launched(program, tmp_path / "profile") as browser:
        browser.visit(f"{url}/#token={TOKEN}")
        browser.choose_file(".drop input", tmp_path / "pubmed.txt")
        assert "5 documents" in browser.text(".progress.done")
        browser.visit(f"{url}/#document=104")
        assert browser.text("#mention-text") == "Diazepam"
        browser.press(f"ajcconvulsion{firefox.ENTER}")
        firefox.eventually(lambda: decided(db, "104") == [["MINI:5"], ["MINI:22"]])
        browser.visit(f"{url}/#view=explore&concept=seizure")
        browser.click(".partner .papers")
        assert (browser.text("#sentences mark"), browser.text(".centre text")) == ("Diazepam", "seizure")
