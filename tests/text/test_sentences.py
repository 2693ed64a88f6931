from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reel_db.text.sentences import MAX_SENTENCE, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Rats got 0.5 mg i.p. Saline did nothing. ", "5-FU did."],
        ["See Smith et al. (2003) and Fig. 2. ", "mRNA rose (as E. coli did.) ", "Why?"],
        ["Results\n\n", "A line that is\nwrapped. ", "beta-Carotene fell."],
    ],
)
def test_boundaries(expected):
    text = "".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["a", "B", ". ", "\n", " ", "x" * 700, "y " * 400]), max_size=12).map("".join))
def test_sentences_cover_the_text_and_are_short(text):
    spans = sentences(text)
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(0 < end - start <= MAX_SENTENCE for start, end in spans)
    assert all(a[1] == b[0] for a, b in pairwise(spans))
