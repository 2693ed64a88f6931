"""The finder's part of a user's model: a tagger, and the phrases that were accepted or rejected."""

import logging

import numpy as np

from reel_db.arrays import Arrays
from reel_db.finder.counts import LabelCounts
from reel_db.finder.span_features import SPAN_KEYS
from reel_db.finder.tagger import Tagger
from reel_db.finder.wording import WORD_KEYS
from reel_db.learning.model import Model
from reel_db.learning.network import Network

log = logging.getLogger(__name__)

# The name of the finder's settings and arrays in a model, and the format of its tagger.
PART = "annotation"
VERSION = 2

# Format 1 did not name its networks' columns. These are their features, in order, with their widths.
_AROUND = {"stem": 6, "starts_name": 1, "ends_name": 1, "in_name": 1, "usage": 3, "joined": 1}
_AROUND |= {"after_break": 1, "glued": 1, "after_space": 1}
_WORD_COLUMNS_1 = (
    {f"{side}.{name}": width for side in ("word", "previous", "next") for name, width in _AROUND.items()}
    | {f"word.{key}": 4 for key in WORD_KEYS[1:]}
    | {"word.short_form": 1, "word.long_form_ends": 1, "word.formula": 1}
)
_FORM = "words one_word letters broken after_break before_break glued_before glued_after short_form starts_long_form"
_NAMING = "meant any_order covers_first covers_last at_start at_end joined_before joined_after joined_within"
_SPAN_COLUMNS_1 = (
    {f"{end}.logits": 3 for end in ("before", "first", "last", "after", "head")}
    | {"first.stem": 6, "head.stem": 6, "first.usage": 3, "head.usage": 3}
    | {"span.inner_logits": 4, "meant.inner_logits": 4}
    | {f"span.{name}": 1 for name in (*_FORM.split(), "ends_long_form")}
    | {"name.verdict": 7}
    | {f"name.{name}": 1 for name in _NAMING.split()}
    | {"repeats.count": 1, "repeats.mean": 1, "repeats.best": 1}
    | {f"counts.{key}": 2 for key in SPAN_KEYS[:13]}
)


def read_phrases(model: Model | None, side: str) -> list[str]:
    """Those that were "accepted", or "rejected"."""
    return list(model.settings.get(PART, {}).get(side, ())) if model else []


def read_tagger(model: Model | None) -> Tagger | None:
    version = model.settings.get(PART, {}).get("tagger") if model else None
    if model and version == VERSION:
        return Tagger.unpack(model.arrays, PART)
    if model and version == 1:
        return _migrated(model.arrays)
    if version:
        log.warning("A later release trained the model's tagger, which is left out: upgrade reel-db.")
    return None


def write(model: Model, accepted: list[str], rejected: list[str], tagger: Tagger | None) -> None:
    model.settings[PART] = {"accepted": accepted, "rejected": rejected}
    if tagger:
        model.settings[PART]["tagger"] = VERSION
        model.arrays |= tagger.pack(PART)


def _migrated(arrays: Arrays) -> Tagger:
    def network(name: str, widths: dict[str, int]) -> Network:
        columns = tuple(feature for feature, width in widths.items() for _ in range(width))
        hidden, bias, output, offset = (
            arrays[f"{PART}.{name}.{part}"] for part in ("hidden", "bias", "output", "offset")
        )
        mean, direct = np.zeros(len(columns), np.float32), np.zeros((len(columns), len(offset)), np.float32)
        return Network(columns, mean, mean + 1, hidden, bias, output, direct, offset)

    return Tagger(
        LabelCounts.unpack(arrays, f"{PART}.word_tally"),
        network("word_network", _WORD_COLUMNS_1),
        LabelCounts.unpack(arrays, f"{PART}.span_tally"),
        network("span_network", _SPAN_COLUMNS_1),
        nests=False,
    )
