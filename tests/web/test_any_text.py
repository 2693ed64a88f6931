"""No text makes a route fail: each answers, or refuses with a sentence."""

import json
import time
from urllib.parse import quote

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from web.samples import medline
from web.test_uploads import finish, upload

AWKWARD = [
    "\ud800",
    "a\udfff",
    "\0",
    "",
    " ",
    "s",
    "(",
    "'",
    '"',
    "\\",
    "%",
    "../",
    "*",
    "\n",
    "𝛼",
    "ß",
    "İ",
    "=1",
    "9" * 30,
]
PLAUSIBLE = ["d", "101", "mini", "MINI:5", "seizure", "drug", "CAUSES", "PMID:", "liver failure"]
TEXT = st.lists(st.sampled_from(AWKWARD + PLAUSIBLE) | st.text(st.characters(), max_size=4), max_size=3).map("".join)


def bodies(text, mixed):
    """For each route that takes JSON, a body with the text wherever `mixed` puts it in place of a good value."""
    key = {"ontology": mixed("mini"), "id": mixed("MINI:5")}
    address = {"document": mixed("d"), "mention": {"text": mixed("seizure"), "id": mixed(None), "type": mixed(None)}}
    document = {"id": mixed(None), "text": text, "mentions": [text, {"text": text, "type": mixed(None)}]}
    added = {"document": mixed("101"), "action": "add", "mention": {"text": mixed(""), "start": 0, "end": 4}}
    verdict = {"document": mixed("101"), "source": key, "relation": mixed("CAUSES"), "target": key}
    correction = {"column": mixed("drug"), "text": mixed("Valium"), "concepts": [key], "based_on": mixed(None)}
    return {
        "/link": document,
        "/annotate": document,
        "/explain": document,
        "/decisions": address | {"concepts": [key], "based_on": mixed(None)},
        "/decisions/withdraw": address,
        "/decisions/batch": {"decisions": [address | {"concepts": [key]}, added]},
        "/evidence": {"decisions": [verdict]},
        "/uploads/{id}/decisions": {"decisions": [correction]},
        "/uploads/{id}/link": {"sheet": mixed(None), "columns": {mixed("drug"): [mixed("mini")]}},
        "/reconcile": {"q": {"query": text, "type": mixed("mini")}},
    }


def test_every_route_takes_any_text(client, db, caplog):
    db.link({"id": "d", "mentions": ["seizure"]})
    finish(client, upload(client, "pubmed.txt", medline()), "annotate")
    sheet = upload(client, "drugs.csv", b"drug\nValium\n")
    routes = [(path, *each) for path, known in client.app.openapi()["paths"].items() for each in known.items()]
    good = {"concept": "seizure", "partner": "diazepam", "q": "seizure", "id": "MINI:5", "name": "a.csv"}

    @settings(max_examples=8, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(TEXT, st.randoms(use_true_random=True))
    @example("\ud800", None)
    @example("x" * 20_000, None)
    def check(text, random):
        def mixed(value, chance=0.3):
            return text if random is None or random.random() < chance else value

        def escaped(value):
            return quote(value, safe="", errors="surrogatepass")

        for path, method, route in routes:
            if method == "delete":
                continue
            if path.endswith(("/values", "/{id}/decisions")):
                finish(client, sheet, "link", json={"columns": {"drug": []}})
            parameters = [p for p in route.get("parameters", ()) if p["in"] == "query"]
            query = {p["name"]: mixed(good.get(p["name"])) for p in parameters if p["required"]}
            query |= {p["name"]: mixed(None, 0.15) for p in parameters if random and not p["required"]}
            address = path.replace("/uploads/{id}", sheet).replace("{id}", escaped(text))
            address += "?" + "&".join(f"{name}={escaped(value)}" for name, value in query.items() if value is not None)
            body = json.dumps(bodies(text, mixed).get(path, text))
            body = f"queries={escaped(body)}" if path == "/reconcile" else body
            answer = client.request(method, address, content=body, headers={"content-type": "application/json"})
            assert answer.status_code < 400 or (answer.status_code < 500 and answer.json()["detail"]), (address, body)
            while client.get(sheet).json()["state"] == "running":
                time.sleep(0.01)

    check()
    assert [record.message for record in caplog.records if record.exc_info] == []
