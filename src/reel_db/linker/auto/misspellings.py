"""Misspelt words: those that are one slip of the hand from a word of the ontology.

A word's key is the sum of its letters' hashes, so their order does not count. Two words that are one edit apart then
share a key, once a letter is taken from either or both.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cpdist

from reel_db.arrays import Arrays, Bools, Ints, Strings, blocks, distinct, hashes, spread

# A slip in a shorter word makes another word, or an acronym.
MIN_LETTERS = 5
# Words read for one key, which bounds the work where a vocabulary is full of anagrams.
MAX_ALIKE = 64

_LETTERS = hashes(map(chr, range(256))).astype(np.uint32)


class Speller:
    def __init__(self, arrays: Arrays) -> None:
        self._words = Strings(arrays, "speller.words")
        self._entries = arrays["speller.entries"]

    @staticmethod
    def pack(words: Sequence[str]) -> Arrays:
        entries = [_entries(words[block]) + np.uint64(block.start) for block in blocks(len(words))]
        return Strings.pack("speller.words", words) | {"speller.entries": np.sort(np.concatenate(entries))}

    def mend(self, words: Sequence[str], real: Bools) -> tuple[Ints, Ints]:
        """The known words at one edit, or with one letter moved, as (which of `words`, known word).

        A `real` word is mended only by moving a letter.
        """
        entries = _entries(words)
        keys = entries >> 32 << 32
        starts, ends = np.searchsorted(self._entries, keys), np.searchsorted(self._entries, keys | 0xFFFFFFFF)
        entry, place = spread(starts, np.minimum(ends - starts, MAX_ALIKE))
        pairs = distinct(entries[entry] << 32 | self._entries[place] & 0xFFFFFFFF).astype(np.int64)
        word, known = pairs >> 32, pairs & 0xFFFFFFFF
        typed, meant = [words[n] for n in word.tolist()], self._words.take(known)
        moved = cpdist(typed, meant, scorer=Indel.distance) == 2
        moved[moved] = [sorted(typed[n]) == sorted(meant[n]) for n in np.flatnonzero(moved).tolist()]
        near = moved | (~real[word] & (cpdist(typed, meant, scorer=OSA.distance) == 1))
        return word[near], known[near]


def _entries(words: Sequence[str]) -> NDArray[np.uint64]:
    """Key << 32 | word, for each word that is long enough and is no number: whole, and less each of its letters."""
    rows = [n for n, word in enumerate(words) if len(word) >= MIN_LETTERS and not word.isdigit()]
    kept = [words[n] for n in rows]
    codes, sizes = np.frombuffer("".join(kept).encode("utf-32-le"), np.uint32), np.fromiter(map(len, kept), int)
    letters = _LETTERS[codes % len(_LETTERS)]
    whole, owners = np.add.reduceat(letters, np.cumsum(sizes) - sizes, dtype=np.uint32), np.array(rows, np.uint64)
    keys = np.concatenate([whole, np.repeat(whole, sizes) - letters]).astype(np.uint64)
    return distinct(keys << 32 | np.concatenate([owners, np.repeat(owners, sizes)]))
