import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks import annotate, finder_weights
from reel_db.data import Document, Link, Mention
from reel_db.finder import english, weights
from reel_db.finder import training as annotation
from reel_db.finder.counts import LabelCounts
from reel_db.finder.finder import Finder
from reel_db.finder.wording import Wording
from reel_db.learning import corpus
from reel_db.learning.model import Model
from reel_db.learning.model_file import read_model, write_model
from reel_db.text.tokens import Text

SENTENCES = [
    "She had [{organ} damage] after the dose.",
    "The {organ} was of normal size.",
    "No [{name}] was seen.",
    "[{name}] and [{organ} damage] were common.",
    "The pain scale was filled in.",
    "Storm damage closed the ward.",
    "The staff noted [{organ} wobble] in some.",
    "He reported [pain] at night.",
]
ORGANS = ["liver", "renal", "brain", "lung", "nerve", "cardiac", "muscle", "skin", "tubular", "retinal", "bowel"]


def marked(text, **fields):
    """A document whose mentions are the phrases in square brackets."""
    found = enumerate(re.finditer(r"\[(.*?)\]", text))
    places = [(match[1], match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in found]
    fields = {"gold": ("D:13",)} | fields
    mentions = [Mention(phrase, None, start, end, **fields) for phrase, start, end in places]
    return Document(mentions, text=re.sub(r"[\[\]]", "", text))


def made_up_abstracts():
    choose = random.Random(0).choice

    def sentence():
        return choose(SENTENCES).format(organ=choose(ORGANS), name=choose(["anemia", "leukemia", "seizures"]))

    return [marked(" ".join(sentence() for _ in range(8))) for _ in range(60)]


def accepted(text):
    return marked(text, gold=None, curated=True, links=[Link("D:13", "Pain", "medic", 1)])


def rejected(text):
    return marked(text, gold=None, curated=True)


@pytest.fixture(scope="module")
def abstracts():
    return made_up_abstracts()


@pytest.fixture(scope="module")
def fit(db):
    def fitted(documents, ontology="medic"):
        model, index = Model("auto", ontology, {}, {}, []), db.index(ontology)
        annotation.fit(model, corpus.annotated(documents, index), index)
        return model

    return fitted


@pytest.fixture(scope="module")
def tagged(fit, abstracts):
    return fit(abstracts)


CONVENTIONS = "The staff noted spleen wobble in some. The pain scale was filled in. Storm damage closed the ward."


def test_a_tagger_learns_the_corpus_conventions(phrases, tagged):
    assert "spleen wobble" not in phrases(CONVENTIONS)
    assert phrases(CONVENTIONS, tagged) == ["spleen wobble"]


def test_a_tagger_starts_from_the_shipped_weights(phrases, tagged):
    assert phrases("He developed pancreatitis and nausea.", tagged) == ["pancreatitis", "nausea"]


def test_a_model_of_format_1_keeps_its_tagger_and_its_phrases(db, phrases):
    """Release 0.1.0 trained it on `made_up_abstracts`, with "brain fog" accepted and "leukemia" rejected.

    The linker's arrays were then taken out, for their size. That release gave these probabilities.
    """
    sentence = "Pain and heart failure came with a wobble of the spleen. Hail damage led to seizures, anemia or AIDS."
    sentence += " Leukemia scale."
    expected = {"Pain": 0.98, "heart failure came with a wobble": 1, "AIDS": 0.04}
    model = read_model(Path(__file__).with_name("format-1.model"))
    assert phrases(f"{CONVENTIONS} No leukemia was seen. Some brain fog.", model) == ["spleen wobble", "brain fog"]
    text = Text([sentence])
    finder = Finder(db.index("medic"), None, model)
    spans, probabilities = finder.tagger.find(finder.read(Wording(text, weights.habits())))
    found = {sentence[start:end]: p for _, start, end, p in zip(*text.ranges(spans), probabilities, strict=True)}
    assert {phrase: found[phrase] for phrase in expected} == pytest.approx(expected, abs=0.02)


def test_a_tagger_keeps_to_one_sentence(phrases, tagged):
    assert "liver. damage" not in phrases("She had liver. damage after the dose.", tagged)
    assert "liver\n\ndamage" not in phrases("She had liver\n\ndamage after the dose.", tagged)


def test_a_tagger_tells_a_verb_from_the_name_it_spells(fit, phrases):
    text = "Blood [lead] rose in {} men. Falls lead to harm. Both [cobalt] and [lead] were seen."
    model = fit([marked(text.format(n) * 3) for n in range(40)], "chebi")
    assert model.arrays
    assert phrases("Blood lead rose in men. Both lead to harm.", model) == ["lead"]


def test_training_again_gives_the_same_file_which_finds_the_same(fit, abstracts, tagged, find, tmp_path):
    write_model(tagged, tmp_path / "a")
    write_model(fit(abstracts), tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert find(abstracts[0].text, model=read_model(tmp_path / "a")) == find(abstracts[0].text, model=tagged)


def test_a_tagger_is_independent_of_the_batch(find, abstracts, tagged):
    texts = ["", "liver", "damage", "...", "of the", "\ud800 pain", *(d.text[n:] for n, d in enumerate(abstracts[:12]))]
    assert find(*texts, model=tagged) == [find(text, model=tagged)[0] for text in texts]


def test_counts_leave_a_rows_document_out():
    keys, labels = np.array([[7], [7], [7], [9]], np.uint64), np.array([[True], [True], [False], [True]])
    counted, evidence = LabelCounts.empty(1).extended(keys, labels, np.array([0, 0, 1, 1]))
    assert counted.counts.tolist() == [[2, 1], [1, 1]]
    assert np.sign(evidence[:, 0, 1]).tolist() == [-1, -1, 1, 0]
    # Nor does a document vouch for itself through the counts that it is in already.
    again, repeated = counted.extended(keys, labels, np.array([0, 0, 1, 1]), 2, np.array([True, True]))
    assert again.counts.tolist() == [[4, 2], [2, 2]]
    assert np.sign(repeated[:, 0, 1]).tolist() == [-1, -1, 1, 0]


@pytest.mark.parametrize("with_corpus", [False, True])
def test_a_curators_decisions_carry_over(fit, phrases, abstracts, with_corpus):
    decisions = [accepted("[Brain fog] came."), rejected("No [acute myeloid leukemia] or [anemia].")]
    model = fit([*abstracts * with_corpus, *decisions])
    text = "No anemia was seen. No acute myeloid leukemia was seen. No leukemia was seen. Some brain fog (BF). BF went."
    assert phrases(text, model) == ["leukemia", "brain fog", "BF", "BF"]


def test_an_accepted_symbol_keeps_its_case_and_yields_to_a_definition(fit, phrases):
    model = fit([accepted("[MI] and [AS].")])
    assert phrases("MI as in AS, 3 mi away", model) == ["MI", "AS"]
    assert phrases("Motor index (MI). MI fell.", model) == []


def test_a_decision_on_a_short_form_is_one_on_its_long_form(fit, phrases):
    assert phrases("Chest tightness.", fit([accepted("chest tightness ([CT])")])) == ["Chest tightness"]


def test_the_majority_of_decisions_wins(fit, phrases):
    assert phrases("pain", fit([accepted("[pain] a"), accepted("[pain] b"), rejected("[pain] c")])) == ["pain"]
    assert phrases("pain", fit([accepted("[pain] a"), rejected("[Pain] b"), rejected("[pain] c")])) == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda d: replace(d, text=""),
        lambda d: replace(d, text="Shifted. " + d.text),
        lambda d: replace(d, mentions=[replace(m, start=None, end=None) for m in d.mentions]),
        lambda d: replace(d, mentions=[*d.mentions, Mention("The", start=0, end=3)]),
        lambda d: replace(d, mentions=[replace(m, curated=True, links=[Link("D:13", "", "", 1)]) for m in d.mentions]),
    ],
    ids=["no text", "wrong offsets", "no offsets", "undecided", "curated"],
)
def test_a_corpus_that_is_not_fully_marked_only_adds_phrases(fit, phrases, abstracts, spoil):
    model = fit([spoil(document) for document in abstracts])
    assert not model.arrays
    assert phrases("The liver damage, heart failure.", model) == ["liver damage", "heart failure"]


@pytest.mark.parametrize(
    "documents", [[], [Document()], [Document([Mention("", gold=()), Mention("?", gold=("D:1",))])]]
)
def test_an_empty_corpus_changes_nothing(fit, phrases, documents):
    assert phrases("Pain? Yes.", fit(documents)) == ["Pain"]


def test_a_tagger_of_a_later_release_is_left_out(phrases, tagged, caplog):
    other = replace(tagged, settings={"annotation": {"accepted": ["fog"], "tagger": 99}}, arrays={})
    assert phrases("The pain scale and fog.", other) == ["pain", "fog"]
    assert "upgrade reel-db" in caplog.text


def test_train_then_annotate(db, abstracts, tmp_path):
    db.train([*abstracts, rejected("[anemia]")], tmp_path / "model", ontology="medic")
    found = db.annotate("No anemia was seen. She had liver damage after the dose.", model=tmp_path / "model")
    assert [(mention.text, mention.links[0].id) for mention in found.mentions] == [("liver damage", "D:13")]


def test_the_everyday_words_are_those_of_the_training_sets(shared_data):
    assert english.EVERYDAY_FILE.read_text("utf-8").split() == finder_weights.everyday_words()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("cdr-disease", 82), ("cdr-chemical", 91)])
def test_f1_on_bc5cdr(shared_data, name, least):
    assert annotate.measure(name, "shipped").f1 >= least
