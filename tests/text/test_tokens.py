import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reel_db.text.normalise import words
from reel_db.text.tokens import Spans, Text

PIECES = ["non", "hypo", "-", "\n", " ", "CD4", "+", "/", "'s", "<i>", "(R)", "type ", "X", "IIb", "ß", "²", "\u00ad"]
ANY_TEXT = st.lists(st.sampled_from([*PIECES, "\0", "\ud800", "sugar"]) | st.characters(), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("non-Hodgkin's lymphoma", "nonhodgkin lymphoma"),
        ("NON HODGKIN'S LYMPHOMA", "nonhodgkin lymphoma"),
        ("hyper-thyroid, osteo- porosis", "hyperthyroid osteoporosis"),
        ("hypo- and hypertension", "hypo and hypertension"),
        ("pneu-\r\n  monia, ampi\u00ad\ncillin", "pneumonia ampicillin"),
        ("heparin-\ninduced, beta-\nblocker, Guillain-\nBarre", "heparin induced beta blocker guillain barre"),
        ("CD8- T cell", "cd 8 negative t cell"),
        ("CD8+CD28- cell", "cd 8 positive cd 28 negative cell"),
        ("CD3-CD56+", "cd 3 negative cd 56 positive"),
        ("ER−/PR− and CD4(-)", "er negative pr negative and cd 4 negative"),
        ("HBsAg +ve", "hbsag positive"),
        ("CD4- and CD8-positive", "cd 4 and cd 8 positive"),
        ("Cd2+ and Cl- ions", "cd 2 + and cl - ion"),
        ("Prozac®, Prozac™, Prozac(R), (R)-baclofen", "prozac prozac prozac r baclofen"),
        ("type X, type V, fragile X", "type 10 type 5 fragile x"),
    ],
)
def test_normal_forms(text, normal):
    assert words(text) == normal.split()


def test_a_word_in_two_pieces_has_the_offsets_of_both():
    content = "Her pneu-\nmonia was non-fatal."
    text = Text(["first", content])
    every = np.flatnonzero(~text.is_edge)[1:]
    _, starts, ends = text.ranges(Spans(every, every))
    assert [content[a:b] for a, b in zip(starts, ends, strict=True)] == ["Her", "pneu-\nmonia", "was", "non-fatal"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(ANY_TEXT, max_size=4))
def test_a_batch_has_the_words_of_each_text_alone_and_keeps_their_offsets(texts):
    text = Text(texts)
    for content, first, last in zip(texts, *text.wholes, strict=True):
        assert [text.stems[n] for n in text.words.numbers[first : last + 1]] == words(content)
    assert (text.starts[text.edges[1:]] - text.ends[text.edges[:-1]]).tolist() == list(map(len, texts))
    assert text.sentences.sizes.sum() == (~text.is_edge).sum()
