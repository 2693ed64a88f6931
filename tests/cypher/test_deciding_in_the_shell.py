"""`queue`, `decide`, and the example in docs/decisions.md."""

import doctest

import pytest
import typer
from cypher.graph_kit import document, links, mention, write
from support import ROOT
from typer.testing import CliRunner

from reel_db.cli import curation
from reel_db.errors import InputError

app = typer.Typer()
app.command()(curation.queue)
app.command()(curation.decide)


def shell(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).output


def test_a_curator_works_through_the_queue(store):
    write(store, document(mention("fever", "D:1", score=0.5), mention("headache", "D:2")))
    assert shell("queue").splitlines()[1].split() == ["1", "fever", "1", "D:1", "fever", "0.50"]
    assert shell("decide 1 FEVER --concept rash") == "'fever' is rash (D:5).\n"
    assert shell("queue") == "The queue has 0 rows.\n"
    shell("decide 1 aspirin --concept C:1")
    shell("decide 1 headache --remove")
    assert links(store) == [("Aspirin", "C:1"), ("fever", "D:5")]
    shell("decide 1 headache --withdraw")
    shell("decide 1 aspirin --withdraw")
    assert links(store) == [("fever", "D:5"), ("headache", "D:2")]


def test_equal_mentions_must_be_told_apart(store):
    write(store, document(mention("pain", "D:2", id="a"), mention("pain", "D:2", id="b"), text=""))
    with pytest.raises(InputError, match="--id a, --id b or --all"):
        shell("decide 1 pain --reject")
    shell("decide 1 pain --reject --id b")
    assert links(store) == [("pain", "D:2"), ("pain",)]
    shell("decide 1 pain --concept migraine --all")
    assert links(store) == [("pain", "D:3")] * 2


def test_the_manuals_example(clean_neo4j, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "decisions.md"), module_relative=False, encoding="utf-8")
    assert (failed, bool(attempted)) == (0, True)
