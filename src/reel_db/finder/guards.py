"""Spans that are no mention whatever a tagger makes of them, since the text means something else by them."""

import re
from collections.abc import Callable

import numpy as np

from reel_db.arrays import Bools, Ints, hashes
from reel_db.finder.wording import Wording
from reel_db.text.tokens import Spans, Text

# What stands in place of a hydrogen: "bromo", "methyl", "methoxy". Such a word makes another compound of the next.
_SUBSTITUENT = re.compile(
    r"[a-z]*(?:[a-z]{2}yl|oxy|ylidene|fluoro|chloro|bromo|iodo|nitro|nitroso|amino|imino|amido|azido|cyano|oxo|keto"
    r"|thio|seleno|sulfo|sulpho|phospho|phosphono|hydro|mercapto|aza|deaza|deoxy|nor|homo|iso|cyclo)",
    re.IGNORECASE,
)
_NON = hashes(["non"])[0]
_CALLED = frozenset({"gene", "genes", "cell", "cells"})
_LIGHT = frozenset("BCFHKNOPSV")  # the elements of one letter with no isotope of three digits
_LIGAND = re.compile(r"(?![IV]+$)[A-Z]")
_BOND = re.compile(r"['′]?[)\]]*[-‐‑–][(\[]*")


def denied(text: Text, spans: Spans) -> Bools:
    """Whether "non" stands before each span: "non-Q-wave infarction". Before a longer word it is part of that word."""
    after_non: Bools = (text.word_keys[spans.first - 1] == _NON) & ~text.breaks[spans.first]
    return after_non


def fragments(text: Text, spans: Spans) -> Bools:
    """Whether each span is part of a longer chemical name: "7-bromo-tryptophan", "tryptophan-5-sulfonate"."""
    first, last = spans
    bonded = text.gaps.each(_BOND.fullmatch) & ~text.is_edge
    after = np.minimum(last + 2, len(text) - 1)
    substituted = _where(bonded[first], text, first - 1, _SUBSTITUENT.fullmatch)
    substituting = _where(_where(bonded[last + 1], text, last, _SUBSTITUENT.fullmatch), text, last + 1, _is_part)
    placed = _where(bonded[last + 1] & text.words.each(str.isdigit)[last + 1] & bonded[after], text, after, _is_part)
    # "poly(ADP-ribose)" and "Cu(OTf)2". A plural's "(s)" and an oxidation state change nothing.
    opens = text.gaps.each("(".__eq__)
    bracketed = _where(opens[first], text, first - 1, _is_prefix)
    bracketing = _where(opens[last + 1] & (text.lengths[last] <= 2), text, last + 1, _LIGAND.match)
    parts: Bools = substituted | substituting | placed | bracketed | bracketing
    return parts


def ends_in_article(wording: Wording, spans: Spans) -> Bools:
    """Whether each span's last word is the article of the words after it: "one fraction a day"."""
    text, after = wording.text, spans.last + 1
    continued = wording.spaced[after] & ~wording.function_words[after] & ~text.is_edge[after]
    article: Bools = text.words.at(spans.last, "a".__eq__) & wording.spaced[spans.last] & continued
    return article


def measures(text: Text, spans: Spans) -> Bools:
    """Whether each span is a number and its unit that look like an isotope: "310K", "100V"."""
    measure = _where((spans.sizes == 2) & (text.gap_lengths[spans.last] == 0), text, spans.last, _LIGHT.__contains__)
    return _where(measure, text, spans.first, lambda word: word.isdigit() and len(word) > 2)


def gene_symbols(wording: Wording, spans: Spans) -> tuple[Bools, Bools]:
    """Whether each span is an undefined symbol that its document uses as a gene's, and whether it is called one."""
    text = wording.text
    symbol = wording.capitals[spans.first] & (spans.total(wording.spaced) == wording.spaced[spans.first])
    symbol &= ~spans.among(wording.short_forms.short)
    keys = text.local_keys(spans, typed=True)
    cued = symbol & wording.gene_cues[spans.last + 1]
    return symbol & np.isin(keys, keys[cued]), cued & text.words.at(spans.last + 1, _CALLED.__contains__)


def _is_prefix(word: str) -> bool:
    return word.lower() in ("poly", "bis", "tris", "di", "tri") or bool(_SUBSTITUENT.fullmatch(word))


def _where(wanted: Bools, text: Text, places: Ints, test: Callable[[str], object]) -> Bools:
    """The test of the words in those places. It is only made, and can only be true, where wanted."""
    passed = wanted.copy()
    passed[wanted] = text.words.at(places[wanted], test)
    return passed


def _is_part(word: str) -> bool:
    """Whether a word after a hyphen may be part of a name, and does not say what it does: "fentanyl-induced"."""
    return not word.endswith(("ed", "ing", "ent", "ive", "ic", "like", "free", "rich"))
