"""A DataFrame in, a DataFrame out."""

import pandas as pd
import pytest
from support import MINI

import reel_db
from reel_db.documents import write_documents


@pytest.fixture(scope="module")
def db():
    return reel_db.connect(ontology_file=MINI)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_rows_index_and_gaps_are_kept(db, dtype):
    drugs = pd.Series([" Valium", None, "GABA", "", "qqqq", "Valium"], dtype=dtype)
    frame = pd.DataFrame({"drug": drugs, "dose": range(6)}).set_axis(["z", "a", "a", "c", "b", "z"])
    before = frame.copy()
    linked = db.link_table(frame, column="drug")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(linked[["drug", "dose"]], before)
    assert linked["link_id"].fillna("-").tolist() == ["MINI:5", "-", "MINI:7", "-", "-", "MINI:5"]
    assert (linked["link_score"] > 0).tolist() == linked["link_id"].notna().tolist()
    pd.testing.assert_frame_equal(db.link_table(linked, column="drug"), linked)
    assert db.link_table(frame[:0], column="drug").dtypes.equals(linked.dtypes)


def test_it_agrees_with_the_csv_writer(db, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("pmid,mention,type\n1,diazepan,Drug\n2,GABA,\n1,benzodiazepine,\n,diazepan,\n")
    options = {"method": "reel", "candidates": 2}
    write_documents(db.link_all(source, **options), out)
    linked = db.link_table(pd.read_csv(source), "mention", "pmid", "type", **options)
    pd.testing.assert_frame_equal(linked, pd.read_csv(out), check_dtype=False)
    assert linked["link_score"][0] > linked["link_score"][3]  # only the first has a neighbour


def test_documents_are_stored_under_their_ids_and_decisions_show(clean_neo4j):
    frame = pd.DataFrame({"pmid": [8701013, None], "drug": ["Valium", "GABA"]})
    with reel_db.connect() as db:
        db.load(MINI)
        db.link_table(frame, "drug", document_column="pmid")
        db.curate("8701013", reel_db.Mention("Valium"), [("mini", "MINI:5"), ("mini", "MINI:6")])
        linked = db.link_table(frame, "drug", document_column="pmid")
    assert linked[["link_id", "link_curated"]].values.tolist() == [["MINI:5|MINI:6", True], ["MINI:7", False]]


def test_a_missing_or_doubled_column_is_named(db):
    with pytest.raises(reel_db.InputError, match=r"no columns named 'Drug'.*'drug'"):
        db.link_table(pd.DataFrame({"drug": ["GABA"]}), "Drug")
    with pytest.raises(reel_db.InputError, match="2 columns named 'drug'"):
        db.link_table(pd.DataFrame([["GABA", "GABA"]], columns=["drug", "drug"]), "drug")
