import json
import shutil

import pytest
from support import DOC, MINI, cypher, run, write_jsonl

import reel_db
from reel_db.cli.output import print_links
from reel_db.linker.selection import DEFAULT_METHOD

LINKS = "MATCH (:Document)-[:HAS_MENTION]->(m:Mention)-[:LINKED_TO]->(c:Concept) RETURN m.name, c.id ORDER BY m.start"
IN_PROCESS = ("--ontology-file", MINI)


def test_load_link_list_export_and_drop(clean_neo4j, tmp_path):
    assert "reel-db load" in run("link", DOC, status=1).stderr
    assert run("load", MINI).stderr == "Loaded mini 1: 16 concepts.\n"
    assert "nothing changed" in run("load", MINI).stderr
    assert run("list").stdout.splitlines()[1].split() == ["mini", "1", "16"]

    printed = run("link", DOC).stdout
    stored = cypher(clean_neo4j, LINKS)
    assert stored == [[m["text"], m["links"][0]["id"]] for m in json.loads(printed)["mentions"]]
    assert stored[2] == ["GABA", "MINI:7"]
    # A second machine has no index, and builds the same one from Neo4j.
    assert run("link", DOC, "--method", "reel", "--no-write", REEL_DB_CACHE=str(tmp_path)).stdout == (
        run("link", DOC, "--method", "reel", *IN_PROCESS).stdout
    )
    assert run("link", DOC).stdout == run("link", DOC, *IN_PROCESS).stdout == printed
    assert cypher(clean_neo4j, LINKS) == stored
    assert json.loads(run("export").stdout) == json.loads(printed)

    assert "deletes 5 links" in run("drop", "mini", status=1).stderr
    run("drop", "mini", "--yes")
    assert cypher(clean_neo4j, "MATCH (c:Concept) RETURN count(c)") == [[0]]


def test_extra_synonyms_are_used_at_once(clean_neo4j, tmp_path):
    table = tmp_path / "lab.csv"
    table.write_text("id,synonyms\nMINI:10,compound 17\n")
    with reel_db.connect() as db:
        db.load(MINI)
        db.link(["compound 17"])
        with pytest.raises(reel_db.InputError, match="--extend"):
            db.load(table)
        db.add_synonyms(table, "mini")
        assert db.link(["compound 17"]).mentions[0].links[0].name == "caffeine"


def test_the_same_bytes_under_any_hash_seed(tmp_path):
    words = ["diazepan", "liver", "hepatic disorders", "seizures", "acid", "drugs", "Valium", ""]
    path = write_jsonl(tmp_path / "in.jsonl", [{"id": str(n), "mentions": words[n:]} for n in range(len(words))])
    for method in ("reel", DEFAULT_METHOD):
        arguments = ("link", path, *IN_PROCESS, "--method", method, "--candidates", 5)
        assert run(*arguments, PYTHONHASHSEED="1").stdout == run(*arguments, PYTHONHASHSEED="2").stdout


def test_a_bad_document_is_reported_and_the_rest_are_linked(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text('{"id": "a", "mentions": ["GABA"]}\n{"id": "b", "mentions": [7]}\n{"id": "c", "mentions": []}\n')
    done = run("link", path, *IN_PROCESS, status=1)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["a", "c"]
    assert "line 2" in done.stderr
    # Written over its input, the run would lose that document, so it stops instead.
    kept = shutil.copy(path, tmp_path / "kept")
    run("link", path, *IN_PROCESS, "-o", path, status=1)
    assert path.read_bytes() == kept.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("link", "absent.json", *IN_PROCESS), "absent.json"),
        (("link", DOC, "--ontology-file", "absent.obo"), "absent.obo"),
        (("link", DOC, *IN_PROCESS, "--method", "best"), "choose one of auto"),
        (("link", DOC, *IN_PROCESS, "--ontology", "chebi"), "choose from mini"),
        (("link", DOC, *IN_PROCESS, "--ppr", "gds"), "leave out --ppr gds"),
        (("link", DOC, *IN_PROCESS, "--model", DOC), "no reel-db model"),
        (("link", DOC, "--relations", DOC), "goes with --ontology-file"),
    ],
)
def test_a_failure_is_one_sentence(arguments, cause):
    done = run(*arguments, status=1)
    assert done.stdout == ""
    [sentence] = done.stderr.splitlines()
    assert cause in sentence


def test_the_table_shows_markup_and_escapes_as_text(capsys):
    with reel_db.connect(ontology_file=MINI) as db:
        print_links([db.link(["[bold]GABA[/bold]", "\x1b[2Jcaffeine :smile:"], method="string")])
    shown = capsys.readouterr().out
    assert "[bold]GABA[/bold]" in shown
    assert "\\x1b[2Jcaffeine :smile:" in shown


def test_the_original_tools_sample(shared_data):
    with reel_db.connect(ontology_file=shared_data / "vocab/chebi/chebi_2020.DERIVED.obo.gz") as db:
        for method in ("reel", None):
            documents = db.link_all(shared_data / "corpora/reel/sample_input.json", method=method)
            found = [link.id for document in documents for mention in document.mentions for link in mention.links]
            assert found == [f"CHEBI:{n}" for n in (49575, 16865, 46195, 27732, 33568)]
