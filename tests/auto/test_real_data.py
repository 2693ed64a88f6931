"""Floors a little under the figures in docs/auto.md, on the real corpus."""

import pytest

import reel_db


@pytest.mark.slow
def test_bc5cdr_diseases(shared_data, tmp_path):
    corpus = shared_data / "corpora" / "bc5cdr"
    dev, model = corpus / "CDR_DevelopmentSet.PubTator.txt", tmp_path / "model"
    with reel_db.connect(ontology_file=shared_data / "vocab/medic/CTD_diseases_2017-06-06.tsv.gz") as db:
        db.train(corpus / "CDR_TrainingSet.PubTator.txt", model)
        assert db.evaluate(dev, ["auto"], min_score=0).scores["auto"].top1 > 90.5
        assert db.evaluate(dev, ["auto"], min_score=0, model=model).scores["auto"].top1 > 91.8
        assert db.evaluate(dev, ["auto"]).scores["auto"].precision > 94.5
