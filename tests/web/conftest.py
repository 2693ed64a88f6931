"""The service over the toy ontology: in-process, on a port of loopback, and in a browser."""

import shutil
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright
from support import MINI

import reel_db
from reel_db.web import listening
from reel_db.web.app import create_app
from reel_db.web.service import Service


@pytest.fixture
def db(clean_neo4j):
    with reel_db.connect() as connected:
        connected.load(MINI)
        yield connected


@pytest.fixture(scope="session")
def on_file():
    """A service that needs no Neo4j."""
    return Service(reel_db.connect(ontology_file=MINI), {}, has_graph=False)


@pytest.fixture
def client_of():
    return lambda service, **settings: TestClient(create_app(service, **settings), base_url="http://127.0.0.1:8000")


@pytest.fixture
def client(db, client_of):
    return client_of(Service(db, {}))


@pytest.fixture
def host():
    """Serve an application on a free port of loopback until the test ends, and give its address."""

    def start(app):
        listener = stack.enter_context(listening.listen("127.0.0.1", 0, None))
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = listening.url(listener)
        thread.start()
        stack.callback(thread.join)
        stack.callback(vars(server).update, should_exit=True, force_exit=True)
        return address

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("put chromium on the PATH")
    with sync_playwright() as playwright:
        # No name resolves, so nothing can leave the machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[rules])


@pytest.fixture
def page(browser):
    """A tab in which no script may fail, break the page's policy, or ask for another host."""
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(sent.url))
        yield tab
    assert faults == []
