"""What is believed of a span once it is linked. A small network weighs the tagger's odds with the linker's score."""

from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Ints, group_max, spread
from reel_db.data import Mention
from reel_db.finder.finder import Claims
from reel_db.finder.wording import Wording
from reel_db.learning.features import Features
from reel_db.learning.network import sigmoid

# Keeps the logit of a score of 0 or 1 finite.
_MARGIN = 0.01


def judge_features(wording: Wording, claims: Claims, mentions: Sequence[Mention]) -> Features:
    """A row for each claim, given as the mention that was linked for it."""
    text, spans = wording.text, claims.spans
    score = np.array([mention.links[0].score for mention in mentions]).clip(_MARGIN, 1 - _MARGIN)
    ids: dict[str, int] = {}
    concept = np.array([ids.setdefault(mention.links[0].id, len(ids)) for mention in mentions], int)
    joint = sigmoid(claims.logits) * score
    # In each document: the rows of one concept, and those of one phrase.
    same_concept = np.unique(text.document[spans.first] * len(ids) + concept, return_inverse=True)[1]
    same_phrase = np.unique(text.local_keys(spans), return_inverse=True)[1]
    row, rival = _overlaps(spans.first, spans.last)
    longer, agrees = spans.sizes[rival] > spans.sizes[row], concept[rival] == concept[row]
    rivals = {
        "longer": longer & ~agrees,
        "shorter": ~longer & ~agrees,
        "padded": longer & agrees,
        "core": ~longer & agrees,
    }
    size = len(joint)
    return {
        "span.logit": claims.logits.clip(max=6),
        "span.named": claims.named,
        "span.one_word": spans.sizes == 1,
        "span.short_form": spans.among(wording.short_forms.short),
        "link.logit": np.log(score / (1 - score)),
        "link.broader": np.array([mention.links[0].match == "broader" for mention in mentions], bool),
        "link.several": np.array([len(mention.links) > 1 for mention in mentions], bool),
        "both.logit": np.log(joint / (1 - joint)),
        "document.concept": group_max(same_concept, joint, size)[same_concept],
        "document.phrase": group_max(same_phrase, joint, size)[same_phrase],
        **{f"rival.{name}": group_max(row[pairs], joint[rival[pairs]], size) for name, pairs in rivals.items()},
    }


def _overlaps(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Every two rows whose spans overlap, both ways round. The spans are in order."""
    rows = np.arange(len(first))
    earlier, later = spread(rows + 1, np.searchsorted(first, last, "right") - rows - 1)
    return np.concatenate([earlier, later]), np.concatenate([later, earlier])
