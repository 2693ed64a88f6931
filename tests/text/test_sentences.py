import numpy as np
import pytest

from reel_db.text.sentences import MAX_SENTENCE_WORDS
from reel_db.text.tokens import Text


def sentences(*texts):
    text = Text(texts)
    ranges = text.sentence_ranges(np.arange(len(text.sentences.first)))
    return [texts[n][start:end] for n, start, end in zip(*ranges, strict=True)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Rats got 0.5 mg i.p. Saline did nothing. ", "5-FU did."],
        ["See Smith et al. (2003) and Fig. 2. ", "mRNA rose (as E. coli did.) ", "(Why?)"],
        ["Results\n\n", "A line that is\nwrapped. ", "beta-Carotene fell."],
        ["He took 5 mg. ", "Seizures followed."],
        ["no fever. ", "has cough\n", "Men with\nParkinson disease were\t", "next"],
        ["They lacked vitamin D. ", "St. John's wort was case no. 4."],
    ],
)
def test_boundaries(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


def test_no_sentence_runs_from_one_text_into_the_next():
    assert sentences("One", "", "...", "and two") == ["One", "and two"]


def test_text_with_no_full_stop_is_cut():
    assert [len(sentence.split()) for sentence in sentences("y " * (MAX_SENTENCE_WORDS + 5))] == [MAX_SENTENCE_WORDS, 5]
