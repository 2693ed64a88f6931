"""A DataFrame in, a DataFrame out."""

import pandas as pd
import pytest

import reel_db
from reel_db.documents import write_documents


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_rows_index_and_gaps_are_kept(offline, dtype):
    drugs = pd.Series([" Valium", None, "GABA", "", "qqqq", "Valium"], dtype=dtype)
    frame = pd.DataFrame({"drug": drugs, "dose": range(6)}).set_axis(["z", "a", "a", "c", "b", "z"])
    before = frame.copy()
    linked = offline.link_table(frame, column="drug")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(linked[["drug", "dose"]], before)
    assert linked["link_id"].fillna("-").tolist() == ["MINI:5", "-", "MINI:7", "-", "-", "MINI:5"]
    assert (linked["link_score"] > 0).tolist() == linked["link_id"].notna().tolist()
    pd.testing.assert_frame_equal(offline.link_table(linked, column="drug"), linked)
    assert offline.link_table(frame[:0], column="drug").dtypes.equals(linked.dtypes)


def test_it_agrees_with_the_csv_writer(offline, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("pmid,mention,type\n1,diazepan,Drug\n2,GABA,\n1,benzodiazepine,\n,diazepan,\n")
    options = {"method": "reel", "candidates": 2}
    write_documents(offline.link_all(source, **options), out)
    linked = offline.link_table(pd.read_csv(source), "mention", "pmid", "type", **options)
    pd.testing.assert_frame_equal(linked, pd.read_csv(out, dtype=dict(linked.dtypes)))
    assert linked["link_score"][0] > linked["link_score"][3]  # only the first has a neighbour


def test_documents_are_stored_under_their_ids_and_decisions_show(db):
    frame = pd.DataFrame({"pmid": [8701013, None], "drug": ["Valium", "GABA"]})
    db.link_table(frame, "drug", document_column="pmid")
    db.curate("8701013", reel_db.Mention("Valium"), [("mini", "MINI:5"), ("mini", "MINI:6")])
    linked = db.link_table(frame, "drug", document_column="pmid")
    assert linked[["link_id", "link_curated"]].values.tolist() == [["MINI:5|MINI:6", True], ["MINI:7", False]]


def test_a_missing_or_doubled_column_is_named(offline):
    with pytest.raises(reel_db.InputError, match=r"no columns named 'Drug'.*'drug'"):
        offline.link_table(pd.DataFrame({"drug": ["GABA"]}), "Drug")
    with pytest.raises(reel_db.InputError, match="2 columns named 'drug'"):
        offline.link_table(pd.DataFrame([["GABA", "GABA"]], columns=["drug", "drug"]), "drug")


def test_several_columns_and_the_users_own_link_id(offline):
    frame = pd.DataFrame({"drug": ["Valium"], 7: ["convulsion"], "link_id": ["mine"]})
    linked = offline.link_table(frame, {"drug": "mini", 7: []})
    assert linked[["drug_link_id", "7_link_id", "link_id"]].values.tolist() == [["MINI:5", "MINI:22", "mine"]]
    pd.testing.assert_frame_equal(offline.link_table(linked, {"drug": "mini", 7: []}), linked)
    assert offline.link_table(frame, "drug")[["link_id", "drug_link_id"]].values.tolist() == [["mine", "MINI:5"]]


def test_a_decision_follows_its_row_when_the_frame_is_sorted(db):
    frame = pd.DataFrame({"patient": "P1", "day": [1, 2], "event": "convulsion"})
    db.link_table(frame, "event", "patient")
    db.curate("P1", db.document("P1").mentions[0], [("mini", "MINI:23")])
    linked = db.link_table(frame[::-1], "event", "patient")
    assert linked[["day", "link_id"]].values.tolist() == [[2, "MINI:22"], [1, "MINI:23"]]
