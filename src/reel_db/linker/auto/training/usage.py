"""Fitting the shipped `Usage`: the swaps that several ontologies agree on, and the rules for affixes behind them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from rapidfuzz.distance import Prefix

from reel_db.arrays import hashes
from reel_db.linker.auto.affixes import MAX_AFFIX, MIN_STEM, Affix
from reel_db.linker.auto.one_word import DIRECTIONS
from reel_db.linker.auto.swaps import ANYTHING, MIN_ODDS, WELL_ATTESTED, Swaps, Usage

# A pair that fewer concepts show is left to the ontology that has it.
MIN_CONCEPTS = 2
# A rule needs this many pairs of words. Endings need more, as chance makes many that look harmless.
MIN_PREFIX_PAIRS, MIN_SUFFIX_PAIRS = 4, 25
# An ending that is harmless less often than this says nothing.
MIN_LIKENESS = 0.7
# Greek and Latin opposites. They mostly tell one-word names apart, and those give no swap to count.
OPPOSED_PREFIXES = """macro/micro mega/micro megalo/micro brady/tachy inter/intra extra/intra over/under sub/supra
infra/supra ecto/endo endo/exo oligo/poly ante/retro dextro/levo dys/eu eu/hyper eu/hypo hyper/normo hypo/normo
contra/ipsi anti/pro"""


def fit_usage(tables: Sequence[Swaps], spellings: Mapping[int, str]) -> Usage:
    """`spellings` gives the word for each key."""
    directions, named = _directions()
    swaps, spellings = Swaps.merge(*tables, directions), {**spellings, **named}
    words = swaps.take(swaps.other > ANYTHING)
    harmless = (words.same > words.differ) & ~words.opposite
    keys = zip(words.word.tolist(), words.other.tolist(), strict=True)
    pairs = [(spellings[word], spellings[other]) for word, other in keys]
    backwards = _affixes([(word[::-1], other[::-1]) for word, other in pairs], harmless.tolist())
    prefixes = {
        Affix(one[::-1], other[::-1], -1)
        for (one, other), (same, differ) in backwards.items()
        if differ >= max(MIN_PREFIX_PAIRS, MIN_ODDS * same)
    }
    listed = [pair.split("/") for pair in OPPOSED_PREFIXES.split()]
    prefixes |= {rule for one, other in listed for rule in (Affix(one, other, -1), Affix(other, one, -1))}
    suffixes = [
        Affix(*endings, round(same / (same + differ + MIN_SUFFIX_PAIRS / 4), 2))
        for endings, (same, differ) in _affixes(pairs, harmless.tolist()).items()
        if same >= max(MIN_SUFFIX_PAIRS, MIN_LIKENESS * (same + differ))
    ]
    kept = swaps.opposite | (np.maximum(swaps.same, swaps.differ) >= MIN_CONCEPTS)
    return Usage.of(swaps.take(kept), sorted(prefixes), sorted(suffixes))


def _directions() -> tuple[Swaps, dict[int, str]]:
    """The words for a level that is up or down, which the fitted ontologies seldom swap; and each key's word."""
    side = {word: prefix for prefix, words in DIRECTIONS.items() for word in words.split("|")}
    words, others = zip(*permutations(side, 2), strict=True)
    opposite = np.array([side[word] != side[other] for word, other in zip(words, others, strict=True)])
    same, differ = WELL_ATTESTED * np.array([~opposite, opposite], np.float32)
    spellings = dict(zip(hashes(side).tolist(), side, strict=True))
    return Swaps(hashes(words), hashes(others), same, differ, opposite), spellings


def _affixes(pairs: Sequence[tuple[str, str]], harmless: Sequence[bool]) -> dict[tuple[str, str], tuple[int, int]]:
    """For each two endings of one stem, the harmless pairs of words and the others."""
    counts: Counter[tuple[tuple[str, str], bool]] = Counter()
    for (word, other), same in zip(pairs, harmless, strict=True):
        stem = Prefix.similarity(word, other)
        if stem >= MIN_STEM and max(len(word), len(other)) - stem <= MAX_AFFIX:
            counts[(word[stem:], other[stem:]), same] += 1
    return {endings: (counts[endings, True], counts[endings, False]) for endings, _ in counts}
