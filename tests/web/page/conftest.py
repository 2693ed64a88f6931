import shutil
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from web.loopback import Relay, hosting
from web.page.tabs import TOKEN, Tab

import reel_db
from reel_db.web.app import create_app
from reel_db.web.service import Service

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("put chromium on the PATH")
    # No name resolves, so nothing can leave the machine.
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[rules])


@pytest.fixture(scope="package")
def relay(neo4j_address):
    with closing(Relay(urlsplit(neo4j_address.uri).port)) as started:
        yield started


@pytest.fixture(scope="package")
def url(neo4j_address, relay):
    """The shared service. It knows Neo4j only as someone else's server, through NEO4J_URI and the relay."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{relay.port}")
        patch.setenv("NEO4J_PASSWORD", neo4j_address.password)
        connected = reel_db.connect()
    with connected, closing((app := create_app(Service(connected, {}), TOKEN)).state.uploads), hosting(app) as address:
        yield address


@pytest.fixture
def new_tab(browser, url):
    """Opens tabs in which no script may fail, break the page's policy, or ask for another host."""

    def opened(width=1440, height=900):
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.set_viewport_size({"width": width, "height": height})
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(allowed) or faults.append(sent.url))
        page.on("dialog", lambda dialog: dialog.accept())
        return Tab(page, url)

    faults, allowed = [], ("http://127.0.0.1:", "data:", "blob:")
    with browser.new_context() as context:
        yield opened
    assert faults == []


@pytest.fixture
def tab(db, new_tab):
    return new_tab()
