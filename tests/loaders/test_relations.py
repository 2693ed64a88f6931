import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reel_db.data import Relation
from reel_db.documents import cells
from reel_db.errors import InputError
from reel_db.loaders import read_relations

PAIRS = [Relation("MESH:D015738", "MESH:D003693"), Relation("CHEBI:1", "CHEBI:2")]
BO_LSTM = """entity1\tentity2\tpred_class
15.s1.e1\t15.s1.e2\teffect
15.s1.e1\t15.s1.e3\tnorelation
15.s2.e1\t15.s2.e2\tint
"""


@pytest.mark.parametrize(
    "text",
    [
        "D015738\tD003693\nCHEBI_1\tCHEBI_2\nCHEBI:1\tCHEBI:2\n",
        "D015738 D003693\nCHEBI_1   CHEBI_2",
        "Our pairs\n# by hand\nD015738;D003693\n;\nchebi:1;chebi:2\n",
        "Target,Source\nD003693,D015738\nCHEBI_2,CHEBI_1\n",
        "subject,object,source\nD015738,D003693,CTD\nCHEBI_1,CHEBI_2,CTD\n",
        "drug,condition,score\nD015738,D003693,0.9\nCHEBI_1,CHEBI_2,0.1\n",
    ],
)
def test_tables_of_pairs(save, caplog, text):
    assert read_relations(save(text)) == PAIRS
    assert not caplog.messages


@pytest.mark.parametrize("header", ["", "source,target,relation,PMID,evidence\n"])
def test_details(save, header):
    assert read_relations(save(header + 'A:1,A:2,CID,007,"x, y"\n')) == [Relation("A:1", "A:2", "CID", "007", "x, y")]


def test_bad_rows_are_reported(save, caplog):
    assert read_relations(save("aspirin,A:2\nA:1,A:2\nA:3\n")) == [Relation("A:1", "A:2")]
    assert ["line 1" in caplog.messages[0], "line 3" in caplog.messages[1]] == [True, True]


def test_reel_json_gives_each_pair_once_without_self_loops(save):
    text = '{"CHEBI_2": ["CHEBI_1", "CHEBI_2"], "CHEBI_1": ["CHEBI_2"]}'
    assert read_relations(save(text)) == [Relation("CHEBI:1", "CHEBI:2")]


def test_bo_lstm(save, caplog):
    entities = save("entity,concept\n15.s1.e1,CHEBI_1\n15.s1.e2,CHEBI_2\n15.s1.e3,CHEBI_3\n", "entities.csv")
    assert read_relations(save(BO_LSTM), entities) == [Relation("CHEBI:1", "CHEBI:2", "effect", "15")]
    assert "1 of 2 pairs" in caplog.text


def test_bo_lstm_with_another_files_entities(save):
    with pytest.raises(InputError, match="entities of no pair"):
        read_relations(save(BO_LSTM), save("9.s1.e1\tCHEBI:1\n", "entities.tsv"))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(
            {"mentions": [], "id": "87", "relations": [{"source": "D015738", "target": "D003693", "type": "CID"}]}
        ),
        "87|t|Famotidine delirium.\n87|a|x\n87\t0\t10\tFamotidine\tChemical\tD015738\n87\tCID\tD015738\tD003693\n",
    ],
)
def test_documents(save, text):
    assert read_relations(save(text)) == [Relation("MESH:D015738", "MESH:D003693", "CID", "87")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BO_LSTM, "--entities"),
        ("aspirin,headache\nwater,thirst\n", "no table of id pairs|no relations"),
        ("source,target\n", "no relations"),
        ('{"doc_1": ["diazepam", "GABA"]}', "no relations"),
        ('{"CHEBI_1": ["CHEBI_2"', "not whole JSON"),
    ],
)
def test_refusals(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_relations(save(text))


ids = st.integers(1, 99).map("CHEBI:{}".format)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(ids, ids), min_size=1, unique=True), st.sampled_from("\t,;"), st.booleans())
def test_any_table_of_pairs_comes_back(save, pairs, delimiter, headed):
    text = "\n".join(map(delimiter.join, [("a", "b")] * headed + pairs))
    assert read_relations(save(text)) == [Relation(*pair) for pair in pairs]


def test_the_spreadsheet_guard_of_an_extracted_table_is_removed(save):
    relation = Relation("A:1", "A:2", "CID", "-7a", "= a sentence, 'quoted'")
    table = b"".join(cells.row(row, "\t") for row in (Relation._fields, relation)).decode()
    assert "'= a" in table
    assert read_relations(save(table)) == [relation]
