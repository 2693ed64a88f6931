"""`evaluate` from Python and the command line: what it leaves out, warns of and refuses."""

import csv
import json

import pytest
from support import cypher, run, write_jsonl, write_obo

import reel_db
from reel_db import Document, InputError, Mention

CORPUS = [
    {
        "id": "a",
        "text": "=Fever and liver failure.",
        "mentions": [
            {"text": "=Fever", "start": 0, "end": 6, "gold": ["D:4"]},
            {"text": "liver failure", "start": 11, "end": 24, "gold": ["D:30"]},
        ],
        "relations": [{"source": "D:4", "target": "D:3"}],
    },
    {"id": "b", "text": "Gout, fever.", "mentions": [{"text": "Gout", "gold": ["D:77"]}, {"text": "fever"}]},
]


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "corpus.jsonl", CORPUS)


def test_several_methods_in_one_table(corpus, diseases):
    done = run("evaluate", corpus, "--ontology-file", diseases, "--method", "string", "--method", "ppr-ic,reel")
    header, *rows = (line.split() for line in done.stdout.splitlines())
    assert header[:3] == ["method", "top-1", "exact"]
    assert [row[:2] for row in rows] == [["string", "50.0"], ["ppr-ic", "50.0"], ["reel", "50.0"]]
    assert "lacks 1 of the 3 gold ids, such as D:77" in done.stderr


def test_json_and_the_table_of_mistakes(corpus, diseases, tmp_path):
    errors = tmp_path / "errors.csv"
    done = run("evaluate", corpus, "--ontology-file", diseases, "--method", "reel", "--json", "--errors", errors)
    report = json.loads(done.stdout)
    assert [(row["method"], row["mentions"], row["top1"]) for row in report["results"]] == [("reel", 2, 50)]
    assert [report["coverage"][count] for count in ("scored", "without_gold", "unknown")] == [2, 1, 1]
    [row] = csv.DictReader(errors.read_text().splitlines())
    assert (row["mention"], row["gold_name"], row["link_name"]) == ("'=Fever", "kidney disease", "fever")
    assert row["context"] == "[=Fever] and liver failure."


def test_the_mistakes_never_overwrite_the_corpus(corpus, diseases):
    before = corpus.read_bytes()
    assert "inputs" in run("evaluate", corpus, "--ontology-file", diseases, "--errors", corpus, status=1).stderr
    assert corpus.read_bytes() == before


def test_types_that_no_ontology_serves_are_left_out(medic):
    mentions = [
        {"text": "fever", "type": "Disease", "gold": ["D000005"]},
        {"text": "aspirin", "type": "Chemical", "gold": ["D000003"]},
    ]
    with reel_db.connect(ontology_file=medic) as db:
        evaluation = db.evaluate([{"mentions": mentions}], "string")
    assert (evaluation.scores["string"].top1, evaluation.coverage.unserved) == (100, {"Chemical": 1})


def test_the_callers_documents_are_not_changed_and_their_links_not_read(db):
    right = [reel_db.Link("D:4", "kidney disease", "diseases", 1.0)]
    document = Document([Mention("fever", gold=("D:4",), links=[*right], curated=True)])
    assert db.evaluate([document], "string").scores["string"].top1 == 0
    assert document.mentions[0].links == right


@pytest.mark.parametrize(
    ("mention", "annotate", "cause"),
    [
        ({"text": "fever"}, False, "No mention has a gold id"),
        ({"text": "fever", "gold": ["X:1"]}, False, "No gold id of the corpus is in diseases"),
        ({"text": "fever", "gold": ["D:5"]}, True, "text and offsets"),
    ],
)
def test_a_corpus_that_cannot_be_scored_is_refused(db, mention, annotate, cause):
    with pytest.raises(InputError, match=cause):
        db.evaluate([{"mentions": [mention]}], "string", annotate)


def test_ids_that_mean_other_concepts_in_two_ontologies_are_refused(diseases, corpus, tmp_path):
    renumbered = write_obo(tmp_path / "later.obo", {"D:4": "fever", "D:30": "gout"})
    with reel_db.connect(ontology_file=[diseases, renumbered]) as db:
        with pytest.raises(InputError, match="diseases and later"):
            db.evaluate(corpus, "string")
        assert db.evaluate(corpus, "string", ontology="diseases").scores["string"].top1 == 50


def test_a_model_from_the_evaluated_documents_is_warned_of(db, corpus, tmp_path, caplog):
    model = tmp_path / "model"
    db.train(CORPUS[:1], model, method="reel")
    [warning] = db.evaluate(corpus, "reel", model=model).warnings
    assert "1 of the 2 evaluated documents" in warning
    assert warning in caplog.text
    assert not db.evaluate([CORPUS[0] | {"text": "=Fever and liver failure!"}], "reel", model=model).warnings


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("D:2,D:5,,a,Fever and liver failure. … More.", "came from 1 of the evaluated documents"),
        ("D:3,D:4,,,", "hold 1 of the corpus's own 1 pairs"),
        ("D:2,D:5,,a,Another corpus has an a too.", None),
        ("D:2,D:5,,c,", None),
    ],
)
def test_relations_from_the_evaluated_documents_are_warned_of(diseases, corpus, tmp_path, row, warning):
    pairs = tmp_path / "pairs.csv"
    pairs.write_text(f"source,target,type,document,sentence\n{row}\n", encoding="utf-8")
    with reel_db.connect(ontology_file=diseases, relations=pairs) as db:
        assert [warning in each for each in db.evaluate(corpus, "reel").warnings] == ([True] if warning else [])
        assert not db.evaluate(corpus, "ppr-ic").warnings  # it reads no relations


def test_nothing_is_stored_and_decisions_play_no_part(clean_neo4j, diseases, corpus):
    with reel_db.connect() as db:
        db.load(diseases)
        [stored] = db.link_all(CORPUS[:1], method="string")
        db.curate("a", stored.mentions[0], [("diseases", "D:4")])
        graph = "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN [n{.*}, r{.*}] ORDER BY elementId(n), elementId(r)"
        before = cypher(clean_neo4j, graph)
        assert db.evaluate(corpus, "string").scores["string"].top1 == 50
        assert cypher(clean_neo4j, graph) == before
