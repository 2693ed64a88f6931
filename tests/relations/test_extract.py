"""`relations extract` and `relations train`, from Python and the command line."""

import re
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from scipy.stats import chi2_contingency
from support import MINI, cypher, write_jsonl, write_obo

import reel_db
from reel_db import Document, InputError, Link, Mention
from reel_db.learning.model_file import read_model, write_model
from reel_db.loaders import read_relations
from reel_db.relations.cooccurrence import association
from reel_db.relations.features import candidates
from reel_db.relations.passages import NEIGHBOURS, passages
from reel_db.text.tokens import Text

DRUGS = {"diazepam": "MINI:5", "lorazepam": "MINI:6", "paracetamol": "MINI:9", "caffeine": "MINI:10"}
DISEASES = {"seizure": "MINI:22", "liver failure": "MINI:25", "status epilepticus": "MINI:23"}
IDS = DRUGS | DISEASES


def document(identifier, text, *relations):
    mentions = [
        {
            "text": match[0],
            "start": match.start(),
            "type": "Chemical" if match[0].lower() in DRUGS else "Disease",
            "gold": [IDS[match[0].lower()]],
        }
        for match in re.finditer("|".join(IDS), text, re.IGNORECASE)
    ]
    stated = [{"source": IDS[source], "type": kind, "target": IDS[target]} for source, kind, target in relations]
    return {"id": identifier, "text": text, "mentions": mentions, "relations": stated}


# Caffeine is in nearly every sentence, so it shares more than any other, and no more than chance.
UNLABELLED = [
    document("a", "Paracetamol and caffeine caused liver failure. Caffeine ended a seizure. We gave caffeine."),
    document("b", "Liver failure followed paracetamol with caffeine. Caffeine is cheap. Diazepam is not caffeine."),
    document("c", "A seizure needs no caffeine. Lorazepam ends status epilepticus, unlike caffeine."),
]
PLAIN = [document(name, "Paracetamol causes liver failure.") for name in "ab"]
LABELLED = [
    document(
        f"{drug}-{other}-{cause}-{cure}",
        f"A trial. Then {drug} induced {cause}. Also {cure} was relieved by {other}.",
        (drug, "CAUSES", cause),
        (cure, "TREATED_BY", other),
    )
    for drug, other in permutations(DRUGS, 2)
    for cause, cure in permutations(DISEASES, 2)
]


@pytest.fixture
def db():
    with reel_db.connect(ontology_file=MINI) as db:
        yield db


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("relations")
    reel_db.connect(ontology_file=MINI).train_relations(LABELLED, folder / "model")
    return folder / "model"


@pytest.fixture
def untyped(tmp_path):
    """An ontology in which nothing says what is a chemical or a disease."""
    return reel_db.connect(ontology_file=write_obo(tmp_path / "things.obo", {key: name for name, key in IDS.items()}))


def test_without_both_kinds_pairs_above_chance_are_kept(untyped):
    assert untyped.extract_relations(UNLABELLED, method="reel").relations == [
        ("MINI:9", "MINI:25", "CO_OCCURS", "a", "Paracetamol and caffeine caused liver failure.")
    ]


def test_association_is_the_g_statistic():
    expected = chi2_contingency([[6, 4], [14, 176]], correction=False, lambda_="log-likelihood").statistic
    assert association(6, 10, 20, 200) == pytest.approx(expected)
    assert association(2, 100, 100, 200) == 0


def test_gold_ids_are_read_only_when_asked_for(untyped):
    db = untyped
    relabelled = [
        d | {"mentions": [m | {"gold": [f"X:{m['gold'][0][5:]}"]} for m in d["mentions"]]} for d in UNLABELLED
    ]
    assert [r[:2] for r in db.extract_relations(relabelled, method="reel").relations] == [("MINI:9", "MINI:25")]
    assert [r[:2] for r in db.extract_relations(relabelled, gold=True).relations] == [("X:9", "X:25")]


def test_mentions_with_missing_or_wrong_offsets_are_found_in_the_text(db):
    expected = db.extract_relations(UNLABELLED, gold=True).relations
    for start in (None, 5000):
        moved = [d | {"mentions": [m | {"start": start} for m in d["mentions"]]} for d in UNLABELLED]
        assert db.extract_relations(moved, gold=True).relations == expected != []


def test_a_composite_mention_states_no_relation(untyped):
    composite = {"text": "Liver and brain harm. None. No.", "mentions": [{"text": "harm", "gold": ["X:1", "X:2"]}]}
    assert not untyped.extract_relations([composite] * 5, gold=True).relations


def test_a_corpus_without_sentences_is_refused(db):
    with pytest.raises(InputError, match="No document has a text"):
        db.extract_relations([{"mentions": ["diazepam", "seizure"]}], method="reel")


@pytest.mark.parametrize("released", [False, True], ids=["trained now", "trained by release 0.1.0"])
def test_a_model_reads_type_and_direction_from_the_words(db, model, released):
    model = Path(__file__).with_name("format-1.model") if released else model
    text = "A trial. Also liver failure was relieved by caffeine. Then diazepam induced seizure."
    assert sorted(db.extract_relations([document("new", text)], model=model, method="reel").relations) == [
        ("MINI:25", "MINI:10", "TREATED_BY", "new", "Also liver failure was relieved by caffeine."),
        ("MINI:5", "MINI:22", "CAUSES", "new", "Then diazepam induced seizure."),
    ]


def test_a_model_carries_over_to_an_unseen_concept_by_its_ancestors(db, tmp_path):
    def case(drug):
        related = [(drug, "CAUSES", "seizure")] * (drug in ("diazepam", "lorazepam"))
        return document(drug, f"We saw {drug} and seizure.", *related)

    db.train_relations([case(drug) for drug in ("diazepam", "paracetamol", "caffeine")] * 40, tmp_path / "model")
    model = read_model(tmp_path / "model")
    write_model(replace(model, settings=model.settings | {"threshold": 0.0}), tmp_path / "all")
    benzodiazepine, sibling_of_none = case("lorazepam"), case("caffeine")
    sibling_of_none["mentions"][0]["gold"] = ["MINI:8"]
    found = db.extract_relations([benzodiazepine, sibling_of_none], gold=True, model=tmp_path / "all").found
    assert found[0].score > found[1].score + 0.1


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        (UNLABELLED, "No annotated relation"),
        (LABELLED[:1], "One document is too few"),
        ([document("d", "Diazepam ends a seizure.", ("diazepam", "TREATS", "seizure"))], "Every pair"),
    ],
)
def test_a_corpus_that_teaches_nothing_is_refused(db, tmp_path, corpus, cause):
    with pytest.raises(InputError, match=cause):
        db.train_relations(corpus, tmp_path / "model")


def test_a_model_that_cannot_serve_is_refused(db, model, tmp_path):
    with pytest.raises(InputError, match="relates chemical with disease"):
        db.extract_relations([document("d", "Diazepam and caffeine.")], gold=True, model=model)
    good = read_model(model)
    newer = replace(good, settings=good.settings | {"features": 99})
    cut = replace(good, arrays=good.arrays | {"weights": good.arrays["weights"][1:]})
    for bad, cause in ((newer, "newer"), (cut, "damaged")):
        write_model(bad, tmp_path / "bad")
        with pytest.raises(InputError, match=cause):
            db.extract_relations(UNLABELLED, gold=True, model=tmp_path / "bad")


def test_candidate_pairs_grow_with_the_mentions_and_not_with_their_square():
    count = 400
    mentions = [Mention("x", start=2 * n, end=2 * n + 1, links=[Link(f"X:{n}", "", "", 1)]) for n in range(count)]
    [passage] = passages([Document(mentions, "list", "x," * count)], Text(["x," * count]), {})
    assert count < sum(1 for _ in candidates(passage, None)) <= 2 * NEIGHBOURS * count


def test_the_table_serves_linking_without_a_server(tmp_path, cli):
    corpus, table = write_jsonl(tmp_path / "corpus.jsonl", PLAIN), tmp_path / "pairs.tsv"
    command = ("relations", "extract", corpus, "--ontology-file", MINI, "--method", "reel")
    cli(*command, "-o", table)
    assert cli(*command).stdout == table.read_text()
    assert read_relations(table) == [("MINI:9", "MINI:25", "CAUSES", name, PLAIN[0]["text"]) for name in "ab"]
    with reel_db.connect(ontology_file=MINI, relations=table) as db:
        assert db.link(["paracetamol", "liver failure"], method="reel-corpus").mentions[0].links[0].score > 0


def test_edges_are_stored_with_evidence_and_replaced_by_the_same_corpus_only(clean_neo4j, model, tmp_path):
    edges = "MATCH (a)-[r:RELATED_TO]->(b) RETURN a.id, r.type, b.id, r.sentence ORDER BY a.id"
    first = write_jsonl(tmp_path / "first.jsonl", PLAIN)
    second = write_jsonl(tmp_path / "second.jsonl", [document("d", "A trial. Then caffeine induced seizure.")])
    with reel_db.connect() as db:
        db.load(MINI)
        db.extract_relations(first, method="reel", write=False)
        assert not cypher(clean_neo4j, edges)
        db.extract_relations(first, method="reel")
        db.extract_relations(second, method="reel", model=model)
        caused = ["MINI:10", "CAUSES", "MINI:22", "Then caffeine induced seizure."]
        met = ["MINI:9", "CAUSES", "MINI:25", "Paracetamol causes liver failure."]
        assert cypher(clean_neo4j, edges) == [caused, met]
        db.extract_relations(write_jsonl(first, [document("a", "Caffeine and diazepam.")]), method="reel")
        assert cypher(clean_neo4j, edges) == [caused]
        assert not list(db.documents())


@pytest.mark.slow
@pytest.mark.usefixtures("shared_data")
def test_the_shipped_extractor_keeps_its_accuracy_on_bc5cdr():
    from benchmarks.relations import measure

    assert next(measure())[1][0].f1 >= 55
