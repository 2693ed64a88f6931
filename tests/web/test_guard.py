"""Who is let in. Nothing here listens beyond loopback."""

import httpx
import pytest

from reel_db import InputError
from reel_db.web import guard, listening
from reel_db.web.app import create_app

TOKEN = "sixteen-or-more-characters"
OPENREFINE = {"origin": "http://127.0.0.1:3333", "sec-fetch-site": "same-site"}
LINK_CLICKED = {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/ontologies", {"host": "localhost:9000"}, 200),  # through a tunnel
        ("/ontologies", {"host": "[::1]:8000"}, 200),
        ("/ontologies", {"origin": "http://127.0.0.1:8000"}, 200),
        ("/ontologies", {"host": "rebound.example:8000", "origin": "http://rebound.example:8000"}, 403),
        ("/ontologies", {"host": "127.0.0.1.example"}, 403),
        ("/ontologies", {"origin": "https://other.example"}, 403),
        ("/ontologies", {"origin": "null"}, 403),
        ("/ontologies", {"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"}, 403),
        ("/ontologies", LINK_CLICKED, 403),
        ("/", LINK_CLICKED, 200),
        ("/ontologies", OPENREFINE, 403),
        ("/reconcile", OPENREFINE, 200),
        ("/reconcile", {"origin": "http://127.0.0.1:3334"}, 403),
    ],
    ids=str,
)
def test_only_our_own_page_and_openrefine_are_answered(on_file, client_of, path, headers, status):
    response = client_of(on_file).get(path, headers=headers)
    assert response.status_code == status
    readable = path == "/reconcile" and status == 200
    assert response.headers.get("access-control-allow-origin") == (OPENREFINE["origin"] if readable else None)


def test_a_token_opens_everything_and_openrefines_key_only_reconciliation(on_file, client_of):
    client, key = client_of(on_file, token=TOKEN), guard.reconciliation_prefix(TOKEN)
    for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", f"Bearer {key[1:]}"):
        assert client.post("/link", json=["GABA"], headers={"authorization": wrong}).status_code == 401
    right = {"authorization": f"Bearer {TOKEN}", "host": "lab.example"}
    assert client.post("/link", json=["GABA"], headers=right).status_code == 200
    paths = (
        "/",
        "/health",
        "/reconcile",
        f"{key}/reconcile",
        f"{key}/ontologies",
        f"{key}/reconcile/%2e%2e/ontologies",
    )
    assert [client.get(path).status_code for path in paths] == [200, 200, 401, 200, 401, 404]
    preview = client.get(f"{key}/reconcile").json()["preview"]["url"]
    assert "diazepam" in client.get(preview.replace("{{id}}", "MINI:5")).text


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_other_addresses_need_a_long_token(address, monkeypatch):
    listening.check_access(address, TOKEN)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it would have listened"))
    for token in (None, "", "short"):
        with pytest.raises(InputError, match="REEL_DB_TOKEN"):
            listening.listen(address, 0, token)


def test_a_busy_port_and_a_loose_origin_are_refused():
    with listening.listen("127.0.0.1", 0, None) as taken, pytest.raises(InputError, match="another --port"):
        listening.listen("127.0.0.1", taken.getsockname()[1], None)
    assert listening.origin("http://LocalHost:3334/") == "http://localhost:3334"
    with pytest.raises(InputError, match="origin"):
        listening.origin("*")


def test_bodies_are_limited_with_or_without_a_length(on_file, host, monkeypatch):
    monkeypatch.setattr(guard, "MAX_BODY", 1000)
    with httpx.Client(base_url=host(create_app(on_file)), trust_env=False) as client:
        for size, status in ((1000, 200), (1001, 413)):
            body = b'["GABA"]'.ljust(size)
            assert client.post("/link", content=body).status_code == status
            assert client.post("/link", content=iter([body[:600], body[600:]])).status_code == status
