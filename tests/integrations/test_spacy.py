"""The spaCy component, found through its entry point."""

import pytest
import spacy
from spacy.tokens import DocBin
from support import MINI

import reel_db
from reel_db.api import ReelDB

TEXTS = ["Valium in Paris 🙂 ends a seizure.", "Nothing.", "Take qqqq or GABA."]
LABELS = {"Valium": "CHEMICAL", "GABA": "CHEMICAL", "qqqq": "CHEMICAL", "seizure": "DISEASE", "Paris": "GPE"}
IDS = [["MINI:5", "", "MINI:22"], [], ["", "MINI:7"]]


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": word} for word, label in LABELS.items()])
    nlp.add_pipe("reel_db", config=config)
    return nlp


def ids(docs):
    return [[ent.kb_id_ for ent in doc.ents] for doc in docs]


def test_pipe_links_a_batch_in_one_call(monkeypatch):
    nlp, calls, link_all = pipeline(ontology_file=str(MINI), candidates=1), [], ReelDB.link_all
    monkeypatch.setattr(ReelDB, "link_all", lambda db, batch, **o: calls.append(len(batch)) or link_all(db, batch, **o))
    docs = list(nlp.pipe(TEXTS, batch_size=2))
    assert (ids(docs), calls) == (IDS, [2, 1])
    assert ids(map(nlp, TEXTS)) == IDS
    [kept] = DocBin().from_bytes(DocBin(store_user_data=True, docs=docs[:1]).to_bytes()).get_docs(nlp.vocab)
    assert kept.ents[0]._.links[0]["name"] == kept.ents[0]._.candidates[0]["name"] == "diazepam"


def test_a_saved_pipeline_keeps_its_settings(tmp_path):
    pipeline(ontology_file=str(MINI), labels=["DISEASE"]).to_disk(tmp_path)
    assert ids(spacy.load(tmp_path).pipe(TEXTS)) == [["", "", "MINI:22"], [], ["", ""]]
    with pytest.raises(reel_db.InputError, match="no method"):
        pipeline(method="magic")


def test_it_stores_only_when_asked_and_works_in_worker_processes(clean_neo4j):
    with reel_db.connect() as db:
        db.load(MINI)
        nlp = pipeline()
        assert ids(nlp.pipe(TEXTS)) == ids(nlp.pipe(TEXTS, n_process=2, batch_size=2)) == IDS
        assert db.document_summaries() == []
        pipeline(write=True)(TEXTS[0])
        assert [(summary.opening, summary.linked) for summary in db.document_summaries()] == [(TEXTS[0], 2)]


def test_a_blank_pipeline_finds_mentions_in_batches(monkeypatch):
    nlp, calls, annotate_all = spacy.blank("en"), [], ReelDB.annotate_all
    nlp.add_pipe("reel_db", config={"ontology_file": str(MINI), "finder": "dictionary", "relations": False})
    monkeypatch.setattr(
        ReelDB, "annotate_all", lambda db, batch, **o: calls.append(len(batch)) or annotate_all(db, batch, **o)
    )
    docs = list(nlp.pipe([*TEXTS, "There was no liver failure."], batch_size=3))
    assert (ids(docs[:3]), calls) == ([["MINI:5", "MINI:22"], [], ["MINI:7"]], [3, 1])
    assert [(ent.text, ent._.status) for ent in docs[3].ents] == [("liver failure", "negated")]
    assert list(docs[0].spans["reel_db"]) == list(docs[0].ents)


def test_finding_can_be_added_to_another_components_entities():
    nlp = pipeline(ontology_file=str(MINI), find=True, finder="dictionary")
    assert [(ent.text, ent.kb_id_) for ent in nlp("Paris has caffeine.").ents] == [
        ("Paris", ""),
        ("caffeine", "MINI:10"),
    ]
    with pytest.raises(Exception, match="min_scor"):
        pipeline(min_scor=1)
