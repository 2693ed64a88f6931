import pytest

from benchmarks.status import labelled_sentences
from reel_db.data import Document, Mention
from reel_db.text import status
from reel_db.text.tokens import Text

SENTENCES = list(labelled_sentences("train"))
# The last item of a list with no "or" can be read either way.
AMBIGUOUS = {"dry mucous membranes"}


def statuses(text, *mentions):
    document = Document(list(mentions), text=text)
    status.mark([document])
    return [mention.status for mention in document.mentions]


def test_the_labelled_sentences():
    status.mark([document for document, _ in SENTENCES])
    pairs = [pair for document, wanted in SENTENCES for pair in zip(document.mentions, wanted, strict=True)]
    assert {mention.text for mention, right in pairs if mention.status != right} == AMBIGUOUS


def test_reading_only_the_passages_with_a_cue_gives_the_same_as_reading_all():
    whole, in_part = ([document for document, _ in labelled_sentences("train")] for _ in range(2))
    status.mark(whole, Text([document.text for document in whole]))
    status.mark(in_part)
    assert in_part == whole


def test_a_status_depends_on_no_other_document():
    together, alone = ([document for document, _ in labelled_sentences("train")][::4] for _ in range(2))
    status.mark(together)
    for document in alone:
        status.mark([document])
    assert together == alone


@pytest.mark.parametrize("offsets", [(None, None), (2, 6), (900, 904), (-4, 0)])
def test_a_mention_with_no_true_offsets_is_looked_for(offsets):
    assert statuses("He has no Gout.", Mention("gout", None, *offsets), Mention("acne")) == ["negated", None]


def test_a_mention_with_no_offsets_has_no_status_where_the_text_says_both():
    assert statuses("No gout in May. Gout in June.", Mention("gout")) == [None]


def test_a_discontinuous_mention_has_the_status_of_its_start():
    mention = Mention("knee pain", None, 3, 19, spans=((3, 7), (15, 19)))
    assert statuses("No knee or hip pain.", mention) == ["negated"]


def test_a_status_from_the_mentions_own_words_stays():
    assert statuses("No possible gout.", Mention("possible gout", None, 3, 16, status="uncertain")) == ["uncertain"]
