"""What the tagger knows of a word. Models hold networks over these names, so a changed meaning needs a new name."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Floats, Ints, group_max
from reel_db.finder import english
from reel_db.finder.names import Hits, Names, Verdict
from reel_db.finder.variants import Variants
from reel_db.finder.wording import WORD_KEYS, Wording
from reel_db.learning.features import Features
from reel_db.text.tokens import Spans, Text

# A word's labels: it is in a mention, starts one, ends one, stands before one, stands after one.
INSIDE, FIRST, LAST, BEFORE, AFTER = LABELS = range(5)
# The word network predicts the first three. The others are only counted.
PREDICTED = 3


class TaggerInput(NamedTuple):
    """A text, with all that one ontology says of it."""

    wording: Wording
    names: Names
    hits: Hits
    variants: Variants | None

    @property
    def text(self) -> Text:
        return self.wording.text

    @staticmethod
    def of(wording: Wording, names: Names, with_variants: bool) -> "TaggerInput":
        text = wording.text
        return TaggerInput(
            wording, names, names.find(wording), Variants.find(names.index, text) if with_variants else None
        )


class WordEvidence(NamedTuple):
    """What the counts say of each word of a text."""

    table: Floats  # (row, one of WORD_KEYS, measure)
    rows: Ints

    def of_stem(self, places: Ints) -> Floats:
        return self.table[:, 0].take(self.rows[places], axis=0)

    def odds(self, label: int) -> Floats:
        odds: Floats = self.table[:, 0, 1 + label][self.rows]
        return odds


def key_rows(given: TaggerInput) -> Ints:
    """Each word's row of `Wording.keys`. A name used as a verb gets the edge's: "lead to" says nothing of the metal."""
    rows, named = given.text.words.numbers.copy(), given.hits.spans
    rows[named.first[english.used_as_verb(given.text, named)]] = rows[0]
    return rows


def word_features(given: TaggerInput, evidence: WordEvidence, places: Ints) -> Features:
    """A row for each of those words."""
    text, wording, hits, short_forms = given.text, given.wording, given.hits, given.wording.short_forms
    size = len(text)
    worth = (1 + (hits.verdicts >= Verdict.SYNONYM) * np.minimum(hits.spans.sizes, 2)).astype(np.int8)
    flags = {
        "starts_name": group_max(hits.spans.first, worth, size),
        "ends_name": group_max(hits.spans.last, worth, size),
        "in_name": hits.spans.highest(worth, size),
        "joined": hits.joined,
        "after_break": text.breaks,
        "glued": text.gap_lengths == 0,
        "after_space": wording.spaced,
    }
    if given.variants:
        variants = given.variants.spans
        worth = np.minimum(variants.sizes, 2).astype(np.int8)
        flags["starts_variant"] = group_max(variants.first, worth, size)
        flags["ends_variant"] = group_max(variants.last, worth, size)
        flags |= {"known_root": given.variants.known, "headship": given.variants.headship}
    # An edge shows nothing, or the gap before it would show in the next text.
    flags = {name: values * ~text.is_edge for name, values in flags.items()}
    features: Features = {}
    for side, at in {"word": places, "previous": places - 1, "next": places + 1}.items():
        features |= {f"{side}.{name}": values[at] for name, values in flags.items()}
        features[f"{side}.stem"] = stems = evidence.of_stem(at)
        stems[text.is_edge[at]] = 0
        features[f"{side}.usage"] = hits.usage(at)
        features[f"{side}.habits"] = wording.habits(at)
    table = evidence.table.take(evidence.rows[places], axis=0)
    features |= {f"word.{key}": table[:, column, : 1 + PREDICTED] for column, key in enumerate(WORD_KEYS) if column}
    long_end = np.zeros(size, np.float32)
    long_end[short_forms.short.first] = evidence.of_stem(short_forms.long.last)[:, 1 + LAST]
    long_end[short_forms.short.last] = long_end[short_forms.short.first]
    return features | {
        "word.short_form": _covered(short_forms.short, size)[places],
        "word.long_form_ends": long_end[places],
        "word.formula": wording.formulas[places],
        "word.in_formula": _covered(wording.formula_codes, size)[places],
        "word.abbreviated": _covered(hits.abbreviated, size)[places],
        "word.capitals": wording.capitals[places],
        "word.length": np.log(text.lengths[places]),
    }


def _covered(spans: Spans, words: int) -> Ints:
    return spans.highest(np.ones(len(spans.first), np.int8), words)
