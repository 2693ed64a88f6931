"""What the tagger knows of a word, and of a span. Changing any of it needs a new `tagger.VERSION`."""

import re
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Floats, Ints, group_max, hashes, spread
from reel_db.finder import english
from reel_db.finder.names import Hits, Names, Verdict
from reel_db.linker.auto import formulas
from reel_db.text.normalise import fold
from reel_db.text.short_forms import ShortForms
from reel_db.text.tokens import Keys, Spans, Text, chained

# A word's labels: it is in a mention, starts one, ends one, stands before one, stands after one.
INSIDE, FIRST, LAST, BEFORE, AFTER = range(5)
# The word network predicts the first three. The others are only tallied.
PREDICTED = 3
# The logit of what cannot be, such as a mention at the edge of a text.
NEVER = -10.0

_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "0" * 10)
_AFFIXES = (slice(-3, None), slice(-5, None), slice(4), slice(7))
_SPACES = re.compile(r"\s+")

Columns = list[NDArray[Any]]


class TaggerInput(NamedTuple):
    """A text, with all that is known of it without a model."""

    text: Text
    uses: ShortForms
    names: Names
    hits: Hits


def word_keys(text: Text) -> Keys:
    """For each distinct word: its stem, its shape and its affixes."""
    shapes = [word[:5].translate(_SHAPES) for word in text.words.distinct]
    affixes = [[stem[affix] for stem in text.stems] for affix in _AFFIXES]
    return _side_by_side([hashes(strings) for strings in (text.stems, shapes, *affixes)])


def word_rows(scene: TaggerInput) -> Ints:
    """Each word's row of `word_keys`. A name used as a verb gets the edge's: "lead to" says nothing of the metal."""
    rows, named = scene.text.words.numbers.copy(), scene.hits.spans
    rows[named.first[english.used_as_verb(scene.text, named)]] = rows[0]
    return rows


def word_features(scene: TaggerInput, evidence: Floats) -> Floats:
    """A row for each word of the text. `evidence` is the tally's for each word's keys."""
    text, uses, names, hits = scene
    worth = 1 + (hits.verdicts >= Verdict.SYNONYM) * np.minimum(hits.spans.sizes, 2)
    named = [group_max(ends, worth, len(text)) for ends in hits.spans] + [hits.spans.highest(worth, len(text))]
    gaps = [text.breaks, text.gap_lengths == 0, text.gaps.each(str.isspace)]
    own = _matrix([evidence[:, 0], *named, names.usage(text), hits.joined, *gaps])
    own[text.is_edge] = 0  # or the gap before an edge would show in the next text
    short = uses.short.highest(np.ones_like(uses.short.first), len(text))
    long_end = np.zeros(len(text))
    long_end[uses.short.first] = long_end[uses.short.last] = evidence[uses.long.last, 0, 1 + LAST]
    spelling = evidence[:, 1:, : 1 + PREDICTED].reshape(len(text), -1)
    formula = text.words.each(formulas.name_of)
    return _matrix([own, np.roll(own, 1, axis=0), np.roll(own, -1, axis=0), spelling, short, long_end, formula])


def span_keys(scene: TaggerInput, spans: Spans) -> Keys:
    """For each span: its phrase, its end words, its neighbours, and the concept it names with that one's ancestors."""
    text, uses, names, hits = scene
    meant, (first, last) = uses.written_out(spans), spans
    word, gap = text.word_keys, hashes(map(_plain_gap, text.gaps.distinct))[text.gaps.numbers]
    several = (spans.sizes > 1).astype(np.uint64)
    before, after = chained(word[first - 1], gap[first]), chained(word[last + 1], gap[last + 1])
    phrase = [text.keys(meant), text.keys(spans, typed=True), word[meant.last] + several, word[first] + several]
    around = [
        before,
        after,
        chained(before, word[first]),
        chained(after, word[last]),
        chained(gap[first], gap[last + 1]),
    ]
    concept = names.lineage(hits.spans.values_at(meant, hits.concepts, -1))
    return _side_by_side([*phrase, *around, *concept])


def span_features(scene: TaggerInput, spans: Spans, logits: Floats, word_evidence: Floats, evidence: Floats) -> Floats:
    """A row for each span. `logits` are the word network's, and `evidence` is the tally's for the span's keys."""
    text, (first, last), meant = scene.text, spans, scene.uses.written_out(spans)
    ends = [logits[place] for place in (first - 1, first, last, last + 1, meant.last)]
    words = [known[place] for known in (word_evidence[:, 0], scene.names.usage(text)) for place in (first, meant.last)]
    return _matrix(
        [
            *ends,
            *words,
            *_inner_logits(spans, logits),
            *_inner_logits(meant, logits),
            *_form(scene, spans, meant),
            *_naming(scene, spans, meant),
            *_repeats(text, spans, logits),
            evidence.reshape(len(first), evidence.shape[1] * evidence.shape[2]),
        ]
    )


def _inner_logits(spans: Spans, logits: Floats) -> Columns:
    """The weakest and the strongest word, and the strongest signs that the span is two mentions."""
    owner, word = spread(spans.first, spans.sizes)
    inner = word > spans.first[owner]
    splits = [np.where(inner, logit, NEVER) for logit in (logits[word, FIRST], logits[word - 1, LAST])]
    signs = [-logits[word, INSIDE], logits[word, INSIDE], *splits]
    return [group_max(owner, sign, len(spans.first), NEVER) for sign in signs]


def _form(scene: TaggerInput, spans: Spans, meant: Spans) -> Columns:
    text, (first, last), long = scene.text, spans, scene.uses.long
    size = [np.log(spans.sizes), spans.sizes == 1, np.log(spans.total(text.lengths)), text.inner_breaks(spans) > 0]
    gaps = [gap[place] for gap in (text.breaks, text.gap_lengths == 0) for place in (first, last + 1)]
    return [*size, *gaps, meant.first != first, np.isin(first, long.first), np.isin(last, long.last)]


def _naming(scene: TaggerInput, spans: Spans, meant: Spans) -> Columns:
    """How the span lies among the ontology's names."""
    text, _, names, hits = scene
    (first, last), good, joined = spans, hits.mentions, hits.joined
    covering = good.highest(good.sizes, len(text))
    starting, ending = (group_max(ends, good.sizes, len(text)) for ends in good)
    return [
        hits.spans.values_at(spans, hits.verdicts, Verdict.NONE)[:, None] == np.array(Verdict),
        meant.among(good),
        names.in_any_order(text, meant),
        covering[first] > spans.sizes,
        covering[last] > spans.sizes,
        np.minimum(starting[first] / spans.sizes, 2),
        np.minimum(ending[meant.last] / meant.sizes, 2),
        joined[first - 1],
        joined[last],
        (spans.total(joined) - joined[last] + 1) / spans.sizes,
    ]


def _repeats(text: Text, spans: Spans, logits: Floats) -> Columns:
    """How often the document has the phrase, and how much like a mention it looks on average and at best."""
    phrase = np.unique(text.local_keys(spans), return_inverse=True)[1]
    count, score = np.bincount(phrase), np.minimum(logits[spans.first, FIRST], logits[spans.last, LAST])
    columns = (np.log(count), np.bincount(phrase, score) / count, group_max(phrase, score, len(count), NEVER))
    return [column[phrase] for column in columns]


def _plain_gap(gap: str) -> str:
    return _SPACES.sub(" ", fold(gap)).encode("ascii", "replace").decode()


def _side_by_side(columns: list[Keys]) -> Keys:
    """As a matrix in which no two columns share a key."""
    return chained(np.stack(columns, axis=1), np.arange(len(columns), dtype=np.uint64))


def _matrix(columns: Columns) -> Floats:
    return np.concatenate([c if c.ndim == 2 else c[:, None] for c in columns], axis=1, dtype=np.float32)
