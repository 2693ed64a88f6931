"""The extractor that needs no training."""

import random

import pytest
from relations.kit import annotate, claims

import reel_db
from reel_db import Document, Link, Mention
from reel_db.data import Evidence
from reel_db.relations import Extractor
from reel_db.relations.extractor import quoted
from reel_db.relations.shipped import fitting, grammar
from reel_db.relations.shipped.pairs import NEIGHBOURS, EntityPairs
from reel_db.relations.shipped.scoring import WEIGHTS_FILE, find_evidence, shipped_weights
from reel_db.text.tokens import Text

SENTENCES = {
    "Isoniazid causes hepatitis.": "isoniazid CAUSES hepatitis",
    "Aspirin did not cause asthma.": "",
    "Diazepam failed to control the seizures.": "",
    "There was no association between caffeine and hypertension.": "",
    "We investigated whether caffeine causes hypertension.": "",
    "Caffeine and morphine were measured in patients with epilepsy.": "",
    "Seizures were successfully treated with diazepam.": "diazepam TREATS seizure",
    "Aspirin reduces the risk of stroke.": "aspirin TREATS stroke",
    "Caffeine levels were associated with stroke.": "caffeine ASSOCIATED stroke",
    "The nausea resolved after morphine was discontinued.": "morphine CAUSES nausea",
    "Ibuprofen, but not aspirin, provoked asthma.": "ibuprofen CAUSES asthma",
    "Caffeine did not prevent haloperidol-induced catalepsy.": "haloperidol CAUSES catalepsy",
    "Silymarin protects against cisplatin-induced nephrotoxicity.": (
        "silymarin TREATS nephrotoxicity, cisplatin CAUSES nephrotoxicity"
    ),
    "Morphine eased the pain but caused nausea and vomiting.": (
        "morphine TREATS pain, morphine CAUSES nausea, morphine CAUSES vomiting"
    ),
    "She developed pancreatitis after taking valproate for epilepsy.": (
        "valproate CAUSES pancreatitis, valproate TREATS epilepsy"
    ),
    "Cisplatin causes vomiting. Diazepam treats seizures.": "cisplatin CAUSES vomiting, diazepam TREATS seizure",
}
ABSTRACT = (
    "Clozapine and the pancreas: a case report. A man of 40 had been treated with clozapine for three months. "
    "He was admitted with severe pancreatitis. He drank no alcohol. Clozapine was withdrawn. The pancreatitis "
    "resolved within a week. It recurred on rechallenge with clozapine. Clinicians should know of this reaction."
)


@pytest.fixture(scope="module")
def db(ontology_files):
    return reel_db.connect(ontology_file=ontology_files)


def found(db, *texts):
    return annotate(db, [(str(n), None, text) for n, text in enumerate(texts)])


@pytest.mark.parametrize(("text", "expected"), SENTENCES.items())
def test_plain_sentences(db, text, expected):
    assert claims(found(db, text)[0]) == set(filter(None, expected.split(", ")))


def test_an_abstract_relates_concepts_that_share_no_sentence(db):
    [evidence] = found(db, ABSTRACT)[0].evidence
    sentence, marks = quoted(ABSTRACT, evidence)
    assert evidence.type == "CAUSES"
    assert [sentence[start:end].lower() for start, end in marks] == ["clozapine", "pancreatitis"]
    assert sentence.count(".") == 2


def test_a_long_text_gives_each_pair_once_wherever_it_stands(db):
    filler = "The samples were stored. " * 40
    [document] = found(
        db, (filler + "Isoniazid causes hepatitis. ") * 3 + filler + "Diazepam relieves seizures. " + filler
    )
    assert [(e.source.name, e.type) for e in document.evidence] == [("isoniazid", "CAUSES"), ("diazepam", "TREATS")]


def test_evidence_does_not_depend_on_the_batch(db):
    draw = random.Random(0)
    texts = [" ".join(draw.choices([*SENTENCES, ABSTRACT, "(", ""], k=draw.randrange(12))) for _ in range(30)]
    documents = found(db, *texts)
    together = [document.evidence for document in documents]
    for document in documents:
        Extractor(db.indexes()).extract([document])
    assert [document.evidence for document in documents] == together
    assert sum(map(len, together)) > 30


def test_any_mentions_are_taken(db):
    draw, links = random.Random(1), [Link("C:aspirin", "", "drugs", 1), Link("D:pain", "", "ills", 1)]
    for _ in range(60):
        text = "".join(draw.choices(["aspirin", "pain", " caused ", ". ", "(", ", and ", "\n", "β", "\0", "not"], k=9))
        spans = [sorted(draw.choices(range(-1, len(text) + 3), k=2)) for _ in range(draw.randrange(6))]
        document = Document([Mention("", start=a, end=b, links=[draw.choice(links)]) for a, b in spans], text=text)
        Extractor(db.indexes()).extract([Document(), document, Document([Mention("pain", links=links)])])
        for each in document.evidence:
            assert each.sentence[0] <= min(*each.source_span, *each.target_span)
            assert max(*each.source_span, *each.target_span) <= each.sentence[1] <= len(text)


def test_meetings_grow_with_the_mentions_and_not_with_their_square():
    count = 600
    mentions = [
        Mention("x", start=2 * n, end=2 * n + 1, type=("Chemical", "Disease")[n % 2], links=[Link(str(n), "", "", 1)])
        for n in range(count)
    ]
    assert (
        count
        < len(EntityPairs([Document(mentions, text="x " * count)], Text(["x " * count]), {}))
        <= NEIGHBOURS * count
    )


def test_a_far_meeting_is_quoted_without_its_middle():
    text, link = "Aspirin " + "and so on " * 500 + "pain.", Link("", "", "", 1)
    evidence = Evidence(link, link, "CAUSES", 1, (0, len(text)), (len(text) - 5, len(text) - 1), (0, 7))
    sentence, marks = quoted(text, evidence)
    assert len(sentence) < 500
    assert [sentence[start:end] for start, end in marks] == ["pain", "Aspirin"]


def test_the_weights_are_small_and_can_be_fitted_again():
    assert WEIGHTS_FILE.stat().st_size < 2e6
    documents = list(grammar.sentences(400, seed=1))
    for document in documents:
        document.relations = [relation for relation in document.relations if relation.type != "DENIED"]
    examples = [fitting.LabelledPaper(document, (), 1.0, n) for n, document in enumerate(documents[:300])]
    weights, held = fitting.fit(examples, {}, shipped_weights().reader), documents[300:]
    pairs = EntityPairs(held, Text([document.text for document in held]), {})
    claimed = {(e.source.id, e.target.id, e.type) for _, e in find_evidence(pairs, weights)}
    stated = {relation[:3] for document in held for relation in document.relations}
    assert len(claimed ^ stated) < len(stated) / 10
