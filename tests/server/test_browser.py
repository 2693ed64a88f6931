"""`reel-db browse`, followed in a real web browser."""

import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from support import DOC, MINI, run

from reel_db.cli import browse

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture
def opened(clean_neo4j, monkeypatch):
    """The pages that the user's web browser is asked to open."""
    pages = []
    monkeypatch.setenv("BROWSER", "recorded")
    monkeypatch.setattr("webbrowser.open", pages.append)
    return pages


def test_an_empty_graph_gets_queries_to_fill_in(opened, clean_neo4j, capsys):
    browse.browse()
    assert "Nothing is linked yet" in capsys.readouterr().out
    [page] = opened
    assert "DOCUMENT-ID" in parse_qs(urlsplit(page).query)["arg"][0]
    assert clean_neo4j.password not in page


def test_the_password_of_a_users_own_server_is_not_printed(opened, clean_neo4j, new_home, capsys):
    browse.browse(open_page=False)
    printed = capsys.readouterr().out
    assert f"http://127.0.0.1:7474/browser/?dbms=bolt://neo4j@{urlsplit(clean_neo4j.uri).netloc}" in printed
    assert clean_neo4j.password not in printed
    assert not opened


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
def test_the_ready_queries_draw_named_nodes_and_nothing_leaves_loopback(opened, capsys, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    run("load", MINI)
    run("link", DOC, "--method", "string")
    browse.browse()
    printed = capsys.readouterr().out
    queries = re.findall(r"^MATCH .*", printed, re.MULTILINE)[:3]  # the others give tables
    hosts, drawn = set(), []

    def admit(route):
        """Chromium routes only what the page's policy has let through."""
        hosts.add(host := urlsplit(route.request.url).hostname)
        route.continue_() if host == "127.0.0.1" else route.abort()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page = chromium.new_page(viewport={"width": 1280, "height": 760})
        page.set_default_timeout(90_000)
        page.route("**/*", admit)
        page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).hostname))
        page.goto(opened[0])
        page.get_by_test_id("password").fill(re.search(r"Password: (\S+)", printed)[1])
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").wait_for()
        for number, query in enumerate(queries):
            if number:  # the first came with the address
                page.locator("#monaco-main-editor").click()
                page.keyboard.insert_text(query)
            page.get_by_test_id("editor-Run").click()
            frame = page.get_by_test_id("frame").first
            expect(frame.get_by_test_id("frameCommand")).to_have_text(query)
            frame.locator("g.node text").first.wait_for()
            # The Browser cuts a caption to its circle, at a length that depends on the machine's fonts.
            drawn.append({caption.strip()[:5] for caption in frame.locator("g.node").all_text_contents()})
            page.screenshot(path=tmp_path / f"query-{number}.png")

    links, neighbours, documents = drawn
    assert links >= {"examp", "GABA", "gamma", "seizu", "Diaze", "diaze"}
    assert len(neighbours) > 1
    assert all(caption[0].isalpha() and "MINI" not in caption for caption in neighbours)
    assert "examp" in documents
    assert documents & neighbours
    assert hosts == {"127.0.0.1"}
