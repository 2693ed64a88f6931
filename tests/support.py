"""Small ontologies and a way to run the real command, for tests of several parts together."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
MINI = ROOT / "examples" / "mini.obo"
DOC = ROOT / "examples" / "doc.json"
COMMAND = [sys.executable, "-m", "reel_db"]


def write_obo(path, terms):
    """`terms` maps an id to its name, or to its name and any further lines of its stanza."""
    stanzas = [f"format-version: 1.2\nontology: {path.stem}\n"]
    for identifier, term in terms.items():
        name, *lines = [term] if isinstance(term, str) else term
        stanzas.append("\n".join(["[Term]", f"id: {identifier}", f"name: {name}", *lines, ""]))
    path.write_text("\n".join(stanzas), encoding="utf-8")
    return path


def write_jsonl(path, documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents), encoding="utf-8")
    return path


def run(*arguments, stdin="", status=0, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def first_links(document):
    return [mention.links[0].id if mention.links else None for mention in document.mentions]


def cypher(address, statement, **parameters):
    import neo4j

    with neo4j.GraphDatabase.driver(
        address.uri, auth=(address.username, address.password), notifications_min_severity="OFF"
    ) as driver:
        return [record.values() for record in driver.execute_query(statement, parameters).records]
