import json

import pytest
import threadpoolctl
from auto import vocabularies
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run, write_jsonl

import reel_db
from reel_db.linker.auto import matching, ranking

SPELLINGS = {
    "Sjogren's syndrome": "Sjögren syndrome",
    "Guillain–Barré syndrome": "Guillain-Barre syndrome",
    "α-thalassaemia": "alpha-thalassemia",
    "leukaemias": "leukemia",
    "DIARRHOEA": "diarrhea",
    "tumours of the brain": "brain tumor",
    "lymphoma, non Hodgkin's": "non-Hodgkin lymphoma",
    "type II neurofibromatosis": "neurofibromatosis type 2",
    "neurofibromatosis I": "neurofibromatosis type 1",
    "glycogen storage disease type Ib": "glycogen storage disease 1b",
    "Hepatitis A": "hepatitis A",
    "hepatitis E": "hepatitis E",
    "migraine without aura": "migraine without aura",
    "hypo-thyroidism": "hypothyroidism",
    "NO": "nitric oxide",
    "Co": "cobalt",
    "CO": "carbon monoxide",
    "Cu+": "copper(1+)",
    "Cu²⁺": "copper(2+)",
    "H₂SO₄": "sulfuric acid",
    "d-serine": "D-serine",
    "L-Serine": "L-serine",
    "(+)-limonene": "(+)-limonene",
    "(−)-limonene": "(-)-limonene",
    "4-nitro-2-chloro-phenol": "2-chloro-4-nitrophenol",
    "acetyl choline": "acetylcholine",
    "15687-27-1": "ibuprofen",
    "K": "potassium",
    "MgCl2": "magnesium chloride",
    "K+": "potassium",
    "Et3N": "triethylamine",
    "CD2Cl2": "dichloromethane",
    "chron's disease": "Crohn disease",
    "cyclophosphamid": "cyclophosphamide",
    "renal failure": "kidney failure",
    "gastric carcinoma": "stomach cancer",
    "nephrotoxicity": "kidney disease",
    "severe aortic stenosis": "aortic stenosis",
}
NO_CONCEPT = [
    *("hypokalemia", "neurofibromatosis type 3", "D-proline", "(+)-menthol", "4-chloro-2-nitrophenol", "Cu3+"),
    *("206.28", "0", "", " ", "?", "spectrometer", "zzqkx", 'a AND (b~ "c'),
]


@pytest.mark.parametrize(("mention", "label"), SPELLINGS.items())
def test_a_mention_finds_its_concept(link, mention, label):
    assert link([mention]) == [[label]]


@pytest.mark.parametrize("mention", NO_CONCEPT)
def test_a_mention_with_no_concept_stays_unlinked(link, mention):
    assert link([mention]) == [[]]


def test_every_label_of_a_small_vocabulary_is_linked(link):
    labels = [entry.split(" < ")[0].split(" = ")[0] for entry in vocabularies.DISEASES + vocabularies.CHEMICALS]
    assert link(labels) == [[label] for label in labels]


def test_a_doubtful_mention_is_linked_only_on_request(db):
    [mention] = db.link(["cold"], candidates=5).mentions
    assert not mention.links
    assert {candidate.name for candidate in mention.candidates[:2]} == {"common cold", "cold injury"}
    assert 0.5 < sum(each.score for each in mention.candidates if each.ontology == "ailments") <= 1
    assert db.link(["cold"], min_score=0).mentions[0].links == mention.candidates[:1]


@pytest.mark.parametrize(
    ("text", "mentions", "label"),
    [
        ("", ["AS"], "ankylosing spondylitis"),
        ("Aortic stenosis (AS) is common.", ["Aortic stenosis", "AS"], "aortic stenosis"),
        ("Aortic stenosis (AS) is common.", ["AS"], "aortic stenosis"),
        ("AS (aortic stenosis) is common.", ["AS"], "aortic stenosis"),
        ("In heart failure (HF), chronic HF is worst.", ["chronic HF"], "heart failure"),
        ("Tamoxifen was given. TAM was stopped.", ["Tamoxifen", "TAM"], "tamoxifen"),
        ("Cyclophosphamide (CTX) was given.", ["Cyclophosphamide", "CTX"], "cyclophosphamide"),
    ],
)
def test_an_abbreviation_means_what_its_document_says(link, text, mentions, label):
    assert link(mentions, text)[-1] == [label]


def test_a_definition_stays_in_its_document(db):
    documents = [{"text": "Aortic stenosis (AS)", "mentions": ["AS"]}, {"text": "AS again", "mentions": ["AS"]}]
    names = [document.mentions[0].links[0].name for document in db.link_all(documents, min_score=0)]
    assert names == ["aortic stenosis", "ankylosing spondylitis"]


@pytest.mark.parametrize(
    ("mention", "labels"),
    [
        ("liver and stomach cancers", ["liver cancer", "stomach cancer"]),
        ("cancer of the lung, liver or kidney", ["lung cancer", "liver cancer", "kidney cancer"]),
        ("hepatitis A and E", ["hepatitis A", "hepatitis E"]),
        ("hypo- and hyperthyroidism", ["hypothyroidism", "hyperthyroidism"]),
        ("neurofibromatosis types 1 and 2", ["neurofibromatosis type 1", "neurofibromatosis type 2"]),
        ("type 1 and type 2 neurofibromatosis", ["neurofibromatosis type 1", "neurofibromatosis type 2"]),
        ("D- and L-serine", ["D-serine", "L-serine"]),
        ("cough/diarrhea", ["cough", "diarrhea"]),
        ("nausea and vomiting", ["nausea and vomiting"]),
    ],
)
def test_a_composite_gets_a_link_for_each_part(link, mention, labels):
    assert link([mention]) == [labels]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("A case of isoniazid-induced hepatitis.", "drug-induced hepatitis"),
        ("A case of virus-induced hepatitis.", "hepatitis"),
        ("Side effects were rash and hepatitis, in a trial against a virus.", "hepatitis"),
        ("The drug cured the hepatitis.", "hepatitis"),
    ],
)
def test_a_stated_cause_chooses_the_drug_induced_concept(link, text, label):
    assert link(["hepatitis"], text) == [[label]]


@pytest.mark.parametrize(("other", "label"), [("infection", "common cold"), ("injury", "cold injury")])
def test_the_hierarchy_decides_between_equal_names(link, other, label):
    assert link(["cold", other], min_score=0)[0] == [label]


@pytest.mark.parametrize(("other", "label"), [("measles", "common cold"), ("burn", "cold injury")])
def test_a_sibling_decides_between_equal_names(tmp_path, other, label):
    path = vocabularies.write(tmp_path / "more.obo", [*vocabularies.DISEASES, "measles < infection", "burn < injury"])
    with reel_db.connect(ontology_file=path) as db:
        assert db.link(["cold", other], min_score=0).mentions[0].links[0].name == label


@pytest.mark.parametrize("label", ["common cold", "cold injury"])
def test_an_extracted_relation_decides_between_equal_names(disease_file, tmp_path, label):
    relations = tmp_path / "relations.tsv"
    relations.write_text(f"source\ttarget\n{vocabularies.id_of(label)}\tT:cough\n")
    with reel_db.connect(ontology_file=disease_file, relations=relations) as db:
        assert db.link(["cold", "cough"], min_score=0).mentions[0].links[0].name == label
        neighbours = db.explain(["cold", "cough"])[0].candidates[0].neighbours
    assert [(each.mention, each.kinds) for each in neighbours] == [("cough", ("extracted",))]


def test_a_branch_holds_every_candidate(db):
    [mention] = db.link(["cancer"], branch="T:liver_disease", ontology="ailments", candidates=9).mentions
    assert {candidate.name for candidate in mention.candidates} == {"liver cancer", "liver disease"}


def test_explain_gives_the_long_form_the_name_and_the_neighbours(db):
    document = {"text": "Renal failure (RF) is a kidney disease.", "mentions": ["RF", "kidney disease", "RF"]}
    short, general = db.explain(document)
    best = short.candidates[0]
    assert (short.long_form, general.long_form) == ("Renal failure", "")
    assert (best.name, best.matched, best.linked) == ("kidney failure", "kidney failure", True)
    assert best.score == db.link(document).mentions[0].links[0].score
    assert best.coherence > 0
    assert ("kidney disease", ("ontology",)) in [(each.mention, each.kinds) for each in best.neighbours]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(max_size=20) | st.text("aND or/,-()[]\\+1 ", max_size=12), max_size=4))
def test_any_text_gets_probabilities(db, texts):
    document = {"text": " (".join(texts) + ")", "mentions": [text for text in texts if text.strip()]}
    scores = [each.score for mention in db.link(document, candidates=5).mentions for each in mention.candidates]
    assert all(0 <= score <= 1 for score in scores)


def test_scores_depend_on_neither_batch_nor_memo_nor_hash_seed(disease_file, tmp_path, monkeypatch):
    texts = [*SPELLINGS, "cold", "liver and stomach cancers", "zzqkx"]
    documents = [{"id": str(n), "mentions": texts[n : n + 4]} for n in range(len(texts))]
    arguments = ("link", write_jsonl(tmp_path / "in.jsonl", documents), "--ontology-file", disease_file)
    first, second = (run(*arguments, "--min-score", 0, PYTHONHASHSEED=seed).stdout for seed in "12")
    assert first == second
    monkeypatch.setattr(matching, "MEMO", 1)
    with reel_db.connect(ontology_file=disease_file) as db:
        alone = [[(x.id, x.score) for x in m.links] for d in documents for m in db.link(d, min_score=0).mentions]
    mentions = [mention for line in first.splitlines() for mention in json.loads(line)["mentions"]]
    assert alone == [[(x["id"], x["score"]) for x in mention["links"]] for mention in mentions]


def test_a_name_of_punctuation_matches_nothing(tmp_path):
    path = vocabularies.write(tmp_path / "odd.obo", ["???", "cough = !!"])
    with reel_db.connect(ontology_file=path) as db:
        mentions = db.link(["???", "coughing"], candidates=5).mentions
    assert [[each.name for each in mention.candidates] for mention in mentions] == [[], ["cough"]]


def test_a_long_list_of_like_mentions_gets_a_small_graph_and_all_its_links(db):
    texts = ["kidney" + " " * n + "cancer" for n in range(1, 300)]
    assert {mention.links[0].name for mention in db.link(texts).mentions} == {"kidney cancer"}
    assert 0 < len(db.explain(texts)[0].candidates[0].neighbours) < ranking.MAX_ALIKE


def test_the_caller_s_blas_threads_are_left_as_they_were(link):
    with threadpoolctl.threadpool_limits(2, "blas"):
        before = threadpoolctl.threadpool_info()
        link(["renal trouble"])
        assert threadpoolctl.threadpool_info() == before
