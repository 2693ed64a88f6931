"""What the tagger knows of a span. Models hold networks over these names, so a changed meaning needs a new name."""

import numpy as np

from reel_db.arrays import Floats, Ints, group_max, spread
from reel_db.finder.counts import side_by_side
from reel_db.finder.names import GENERATIONS, Verdict
from reel_db.finder.word_features import FIRST, INSIDE, LAST, TaggerInput, WordEvidence
from reel_db.finder.wording import WORD_KEYS
from reel_db.learning.features import Features
from reel_db.text.tokens import Keys, Spans, chained

# The logit of what cannot be, such as a mention at the edge of a text.
NEVER = -10.0
# The keys that a span is counted under. Models hold counts in this order.
SPAN_KEYS = (
    *("phrase", "typed", "last_word", "first_word", "before", "after", "left_edge", "right_edge", "gaps"),
    *(f"ancestor_{generation}" for generation in range(GENERATIONS)),
    *("label_ending", "class", "subclass", "shape", "ending", "two_before", "two_after", "last_two", "modifier"),
)


def span_keys(given: TaggerInput, spans: Spans) -> Keys:
    """A row of `SPAN_KEYS` for each span. Ancestor 0 is the concept that it names."""
    text, hits, (first, last) = given.text, given.hits, spans
    meant, word, gap = given.wording.short_forms.written_out(spans), text.word_keys, given.wording.gap_keys
    several = (spans.sizes > 1).astype(np.uint64)
    before, after = chained(word[first - 1], gap[first]), chained(word[last + 1], gap[last + 1])
    phrase = [text.keys(meant), text.keys(spans, typed=True), word[meant.last] + several, word[first] + several]
    edges = [chained(before, word[first]), chained(after, word[last]), chained(gap[first], gap[last + 1])]
    concept = given.names.concept_keys(hits.spans.values_at(meant, hits.concepts, -1))
    spelling = given.wording.keys[:, [WORD_KEYS.index("shape"), WORD_KEYS.index("long_ending")]]
    shape, ending = spelling[text.words.numbers[last], 0], spelling[text.words.numbers[meant.last], 1]
    shape = chained(
        chained(spelling[text.words.numbers[first], 0], shape), np.minimum(spans.sizes, 3).astype(np.uint64)
    )
    # Beyond an edge lies whichever document is next in the batch.
    second_before, second_after = first - 2 + text.is_edge[first - 1], last + 2 - text.is_edge[last + 1]
    wider = [chained(word[second_before], before), chained(after, word[second_after])]
    last_two = chained(word[meant.last - 1] * (meant.sizes > 1), word[meant.last])
    # Whether a word before a name belongs to the mention: "acute" does, and "severe" does not.
    extends, named = Spans(first + 1, last).among(hits.mentions), spans.among(hits.mentions)
    modifier = chained(np.where(extends, word[first], before), (2 * extends + named).astype(np.uint64))
    return side_by_side([*phrase, before, after, *edges, *concept, shape, ending, *wider, last_two, modifier])


def span_features(given: TaggerInput, spans: Spans, logits: Floats, words: WordEvidence, evidence: Floats) -> Features:
    """A row for each span. `logits` are the word network's, and `evidence` is the counts' for the span's keys."""
    (first, last), meant = spans, given.wording.short_forms.written_out(spans)
    ends = {"before": first - 1, "first": first, "last": last, "after": last + 1, "head": meant.last}
    features: Features = {f"{end}.logits": logits.take(at, axis=0) for end, at in ends.items()}
    features |= {f"{end}.habits": given.wording.habits(ends[end]) for end in ("before", "first", "after", "head")}
    features |= {f"{end}.stem": words.of_stem(ends[end]) for end in ("first", "head")}
    features |= {f"{end}.usage": given.hits.usage(ends[end]) for end in ("first", "head")}
    features |= {f"counts.{key}": evidence[:, column] for column, key in enumerate(SPAN_KEYS)}
    features["meant.first_logits"] = logits.take(meant.first, axis=0)
    features["document.genes"] = given.wording.gene_share[given.text.document[first]]
    features |= {"span.inner_logits": _inner_logits(spans, logits), "meant.inner_logits": _inner_logits(meant, logits)}
    features |= _form(given, spans, meant) | _naming(given, spans, meant) | _variation(given, spans, meant)
    return features | _repeats(given, spans, logits, evidence)


def _inner_logits(spans: Spans, logits: Floats) -> Floats:
    """The weakest and the strongest word, and the strongest signs that the span is two mentions."""
    owner, word = spread(spans.first, spans.sizes)
    inner = word > spans.first[owner]
    splits = [np.where(inner, logit, NEVER) for logit in (logits[word, FIRST], logits[word - 1, LAST])]
    signs = [-logits[word, INSIDE], logits[word, INSIDE], *splits]
    return np.stack([group_max(owner, sign, len(spans.first), NEVER) for sign in signs], axis=1)


def _form(given: TaggerInput, spans: Spans, meant: Spans) -> Features:
    text, wording, (first, last), long = given.text, given.wording, spans, given.wording.short_forms.long
    return {
        "span.words": np.log(spans.sizes),
        "span.one_word": spans.sizes == 1,
        "span.letters": np.log(spans.total(text.lengths)),
        "span.broken": text.inner_breaks(spans) > 0,
        "span.after_break": text.breaks[first],
        "span.before_break": text.breaks[last + 1],
        "span.glued_before": text.gap_lengths[first] == 0,
        "span.glued_after": text.gap_lengths[last + 1] == 0,
        "span.short_form": meant.first != first,
        "span.starts_long_form": np.isin(first, long.first, kind="table"),
        "span.ends_long_form": np.isin(last, long.last, kind="table"),
        "span.after_space": wording.spaced[first],
        "span.before_space": wording.spaced[last + 1],
        "span.function_words": np.minimum(spans.total(wording.function_words), 3),
        "span.formula": spans.among(wording.formula_codes) | wording.formulas[first] & (spans.sizes == 1),
        "span.abbreviated": spans.among(given.hits.abbreviated),
        "meant.capitals": wording.capitals[meant.last],
        "meant.words": np.log(meant.sizes),
    }


def _naming(given: TaggerInput, spans: Spans, meant: Spans) -> Features:
    """How the span lies among the ontology's names."""
    text, names, hits, (first, last) = given.text, given.names, given.hits, spans
    good, joined = hits.mentions, hits.joined
    covering = good.highest(good.sizes, len(text))
    starting, ending = (group_max(ends, good.sizes, len(text)) for ends in good)
    return {
        "name.verdict": hits.spans.values_at(spans, hits.verdicts, Verdict.NONE)[:, None] == np.array(Verdict),
        "name.meant": meant.among(good),
        "name.any_order": names.in_any_order(text, meant),
        "name.covers_first": covering[first] > spans.sizes,
        "name.covers_last": covering[last] > spans.sizes,
        "name.at_start": np.minimum(starting[first] / spans.sizes, 2),
        "name.at_end": np.minimum(ending[meant.last] / meant.sizes, 2),
        "name.joined_before": joined[first - 1],
        "name.joined_after": joined[last],
        "name.joined_within": (spans.total(joined) - joined[last] + 1) / spans.sizes,
        "name.breadth": names.breadth(hits.spans.values_at(meant, hits.concepts, -1)),
    }


def _variation(given: TaggerInput, spans: Spans, meant: Spans) -> Features:
    if not given.variants:
        return {}
    found = given.variants
    covering = found.spans.highest(found.spans.sizes, len(given.text))
    ending = group_max(found.spans.last, found.spans.sizes, len(given.text))
    return {
        "variant.meant": meant.among(found.spans),
        "variant.coordinated": meant.among(found.coordinated),
        "variant.lacks_one_word": found.lack_one_word(meant),
        "variant.covers_first": covering[spans.first] > spans.sizes,
        "variant.covers_last": covering[spans.last] > spans.sizes,
        "variant.at_end": np.minimum(ending[meant.last] / meant.sizes, 2),
        "variant.headship": found.headship[meant.last],
        "variant.next_headship": found.headship[spans.last + 1] * ~given.text.breaks[spans.last + 1],
        "variant.unknown_words": np.minimum(meant.total(~found.known & (found.roots > 0)), 3),
    }


def _repeats(given: TaggerInput, spans: Spans, logits: Floats, evidence: Floats) -> Features:
    """How often the document has the phrase, and how much like a mention it looks over all those places."""
    phrase: Ints = np.unique(given.text.local_keys(spans), return_inverse=True)[1]
    count, score = np.bincount(phrase), np.minimum(logits[spans.first, FIRST], logits[spans.last, LAST])
    by_phrase = {
        "repeats.count": np.log(count),
        "repeats.mean": np.bincount(phrase, score) / count,
        "repeats.best": group_max(phrase, score, len(count), NEVER),
        "repeats.before": np.bincount(phrase, evidence[:, SPAN_KEYS.index("before"), 1]) / count,
        "repeats.after": np.bincount(phrase, evidence[:, SPAN_KEYS.index("after"), 1]) / count,
        "repeats.as_gene": np.bincount(phrase, given.wording.gene_cues[spans.last + 1]) > 0,
    }
    return {name: values[phrase] for name, values in by_phrase.items()}
