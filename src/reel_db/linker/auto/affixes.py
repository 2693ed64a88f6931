"""Words that differ in an affix alone: "diabetic" and "nondiabetic", "hexahydrate" and "heptahydrate".

Rules for affixes give partners to words that no table of swaps has.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Arrays, Floats, HashTable, Ints, hashes, matches

# An affix has at most this many letters, and leaves at least this many of its word.
MAX_AFFIX, MIN_STEM = 6, 4
# A longer word is a systematic name.
_WIDTH = 24
_FACTORS = hashes(map(str, range(_WIDTH)))  # a stem's key is the sum of its letters, each times its place's factor


class Affix(NamedTuple):
    affix: str
    other: str
    likeness: float  # how often the swap is harmless, or -1 where it gives an opposite


class AffixRules:
    """The rules for one end of words. Endings are handled as the beginnings of the words spelt backwards."""

    def __init__(self, rules: Sequence[Affix], end: str) -> None:
        self._end, self._step = end, 1 if end == "prefixes" else -1
        affixes = {affix for rule in rules for affix in rule[:2]}
        code = {affix: int.from_bytes(affix[:: self._step].encode()[:8], "little") for affix in affixes}
        self._codes = np.unique(np.array(list(code.values()), np.uint64))
        self._likeness = np.zeros((len(self._codes),) * 2, np.float32)
        ends = np.searchsorted(
            self._codes, np.array([(code[a], code[b]) for a, b, _ in rules], np.uint64).reshape(-1, 2)
        )
        self._likeness[ends[:, 0], ends[:, 1]] = [rule.likeness for rule in rules]

    def pack(self, words: Sequence[str]) -> Arrays:
        word, affix, stem = self._splits(words)
        return HashTable.pack_hashes(self._end, stem) | {
            f"{self._end}.splits": np.stack([word, affix], 1, dtype=np.int32)
        }

    def variants(self, words: Sequence[str], packed: Arrays) -> tuple[Ints, Ints, Floats]:
        """The packed words that a rule makes of these, as (which of `words`, packed word, the rule's likeness)."""
        word, affix, stem = self._splits(words)
        split, found = HashTable(packed, self._end).find_hashes(stem)
        other, other_affix = packed[f"{self._end}.splits"][found].T
        likeness = self._likeness[affix[split], other_affix]
        return word[split[ruled := likeness != 0]], other[ruled], likeness[ruled]

    def _splits(self, words: Sequence[str]) -> tuple[Ints, Ints, NDArray[np.uint64]]:
        """Each way to read a word as a known affix, which may be empty, and a stem: (word, affix, the stem's key)."""
        spelt = np.array([word[:: self._step].encode() for word in words], f"S{_WIDTH}")
        letters, front = spelt.view(np.uint8).reshape(-1, _WIDTH), spelt.view("<u8")[:: _WIDTH // 8]
        found = []
        for size in range(MAX_AFFIX + 1):
            fitting = np.flatnonzero((letters[:, size + MIN_STEM - 1] > 0) & (letters[:, -1] == 0))
            row, affix = matches(self._codes, front[fitting] & np.uint64((1 << 8 * size) - 1))
            found.append((fitting[row], affix, letters[fitting[row], size:] @ _FACTORS[: _WIDTH - size]))
        word, affix, stem = map(np.concatenate, zip(*found, strict=True))
        return word, affix, stem
