"""The ready queries, and the examples in docs/graph.md."""

import re
from pathlib import Path

import pytest
from cypher.graph_kit import DISEASES, curate, document, key, load, mention, write

from reel_db.cypher import recipes
from reel_db.cypher.documents import examples
from reel_db.data import Concept

PAGE = (Path(__file__).parents[2] / "docs" / "graph.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def linked(store):
    write(store, document(mention("fever", "D:1"), mention("headache", "D:2")))
    curate(store, "1", mention("headache"), [key("D:3")])


def test_the_pages_queries_find_something(linked, query):
    assert [len(query(block)) for block in blocks("cypher")] == [2, 2, 1, 1]


@pytest.mark.parametrize("block", blocks("python"), ids=["neo4j", "py2neo"])
def test_the_pages_programs_print_the_links(linked, block, capsys):
    exec(block, {})
    assert capsys.readouterr().out == "fever D:1\nheadache D:3\n"


@pytest.mark.parametrize("name", ["1", "it's \"}) //\n`", "a\\b\\", "\\u0022 \\\\u0041", "α\U0001d400\x1b"])
def test_ready_queries_keep_any_id_as_text(store, query, name):
    assert examples(store) is None
    write(store, document(mention("fever", "D:1"), id=name))
    *others, related = recipes.ready_queries(*examples(store)).values()
    assert all(map(query, others))
    assert query(related) == []
    assert query(recipes.documents_under(key("D:0")))[0][0].end_node["id"] == name


def test_ready_queries_leave_nothing_out(store, query):
    load(store, "diseases", [*DISEASES, *(Concept(f"D:1.{n}", f"fever {n}", parents=("D:1",)) for n in range(150))])
    write(store, *(document(mention("fever", "D:1"), mention("headache", "D:2"), id=str(n)) for n in range(250)))
    assert len({path.end_node["id"] for [path] in query(recipes.documents_under(key("D:0")))}) == 250
    assert len(query(recipes.neighbourhood(key("D:1")))) == 151
