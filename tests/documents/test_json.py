import json
import pickle

import numpy as np
import pytest

from reel_db.data import Link, Relation
from reel_db.documents import from_json, read_documents, to_json, write_documents
from reel_db.documents.reel_json import links_json
from reel_db.errors import InputError

DELIRIUM = Link("MESH:D003693", "Delirium", "medic", 0.99)
DOCUMENT = {
    "id": 8701013,
    "text": "Famotidine-associated delirium.",
    "journal": {"year": 1996},
    "mentions": [{"id": 1, "text": "delirium", "start": 22, "end": 30, "gold": ["D003693"], "by": None}],
    "relations": [{"source": "D015738", "target": "D003693", "type": "CID", "novel": True}],
}


def texts(documents):
    return [[mention.text for mention in document.mentions] for document in documents]


def test_output_is_the_input_with_links():
    (document,) = from_json(DOCUMENT)
    assert (document.id, document.mentions[0].gold) == ("8701013", ("MESH:D003693",))
    assert document.relations == [Relation("MESH:D015738", "MESH:D003693", "CID")]
    document.mentions[0].links = [DELIRIUM]
    assert to_json(document) == DOCUMENT | {
        "mentions": [DOCUMENT["mentions"][0] | {"links": [links_json([DELIRIUM])[0]]}]
    }
    assert pickle.loads(pickle.dumps(document)) == document


def test_candidates_and_curated_decisions_are_written_and_read():
    (document,) = from_json(["delirium"])
    document.mentions[0].candidates, document.mentions[0].curated = [DELIRIUM], True
    value = to_json(document)
    assert value["mentions"] == [
        {"text": "delirium", "links": [], "candidates": [links_json([DELIRIUM])[0]], "curated": True}
    ]
    assert from_json(value)[0].mentions == document.mentions


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.json", '[{"mentions": ["a", {"text": "b"}]},\n {"mentions": ["c"]}]'),
        ("reel.json", '{"doc_1": ["a", "b"], "text": ["c"]}'),
        ("lines.jsonl", '\ufeff{"mentions": ["a", "b"]}\r\n\r\n{"mentions": ["c"]}'),
        ("lines.json", '{"mentions": ["a", "b"]}\n{"mentions": ["c"]}\n'),
        ("list.jsonl", '[\n{"mentions": ["a", "b"]},\n{"mentions": ["c"]}\n]'),
        ("nameless", '[["a", "b"], ["c"]]'),
        ("pandas.json", '[{"mentions": ["a", {"text": "b", "start": NaN}]}, {"mentions": ["c"], "x": -Infinity}]'),
    ],
)
def test_shapes(read, name, content):
    assert texts(read(name, content)) == [["a", "b"], ["c"]]


def test_nan_in_a_string_stays_text(read):
    assert texts(read("d.json", r'["NaN", "\" NaN"]')) == [["NaN", '" NaN']]


@pytest.mark.parametrize("value", [DOCUMENT, [DOCUMENT]])
def test_an_object_stays_an_object_and_a_list_a_list(read, tmp_path, value):
    write_documents(read("in.json", json.dumps(value)), tmp_path / "out.json")
    assert type(json.loads((tmp_path / "out.json").read_text())) is type(value)


def test_numbers_as_pandas_and_spreadsheets_give_them():
    (document,) = from_json({"mentions": ({"text": np.str_("ab"), "start": np.int64(3)}, {"text": "c", "end": "7.0"})})
    assert [(mention.start, mention.end) for mention in document.mentions] == [(3, 5), (6, 7)]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (3, 'needs "mentions"'),
        ({"id": "1", "keywords": ["a"]}, 'needs "mentions"'),
        ({"mentions": "aspirin"}, "make it a list"),
        ({"mentions": [{"name": "a"}]}, "has no text"),
        ({"mentions": [{"text": "a", "start": 1.5}]}, "no offset"),
        ({"mentions": [{"text": "a", "start": 10**30}]}, "no offset"),
        ({"mentions": [{"text": "a", "spans": [1, 2]}]}, "pairs"),
        ({"mentions": [{"text": "a", "gold": [{}]}]}, "list of ids"),
        ({"mentions": [], "id": []}, "text or a number"),
        ({"mentions": [], "relations": [{"source": "a"}]}, "lacks an end"),
        ({"mentions": [object()]}, "not JSON data"),
        ({"doc_1": [1]}, "no list of mentions"),
    ],
)
def test_bad_values_are_refused_with_their_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        from_json(value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.jsonl", b'["a"]\n\n{"mentions": [\n["b"]\n'),
        ("d.json", b'[{"mentions":\n["a"]},\n{"mentions": 3},\n{"mentions": ["b"]}]'),
    ],
)
def test_a_bad_document_is_reported_with_its_line_and_the_rest_are_read(save, name, content):
    path, errors = save(name, content), []
    assert texts(read_documents([path], on_error=errors.append)) == [["a"], ["b"]]
    assert [str(error).split(": ")[0] for error in errors] == [f"{path}, line 3"]
    with pytest.raises(InputError, match="line 3"):
        list(read_documents([path]))


def test_a_syntax_error_names_its_line(read):
    with pytest.raises(InputError, match=r"line 2: .*trailing comma"):
        read("d.json", '{"id": 1,\n"mentions": ["a",]}')


def test_a_lone_surrogate_is_replaced_and_offsets_stay():
    [document] = from_json({"text": "\udce9 gout", "mentions": [{"text": "gout", "start": 2, "note": float("nan")}]})
    assert (document.text, document.mentions[0].end) == ("\ufffd gout", 6)
