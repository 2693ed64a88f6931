"""The words that a name itself denies: the aura in "migraine without aura", the CD4 in "CD4-negative T cell"."""

from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Bools, Ints, Keys, hashes, run_starts
from reel_db.text.phrases import Phrases

# The words after these are denied.
_WITHOUT, _NOT, _NON = hashes(["without", "not", "non"])
# And so is the marker before this.
[_NEGATIVE] = hashes(["negative"])


def denied(keys: Keys, owner: Ints) -> Bools:
    """For the words of some texts, in order. `owner` holds each word's text."""
    denial = (keys == _WITHOUT) | (keys == _NOT) | (keys == _NON)
    before: Ints = np.cumsum(denial) - denial
    found: Bools = before > np.maximum.accumulate(before * (first := run_starts(owner)))
    found[:-1] |= (keys[1:] == _NEGATIVE) & ~first[1:]
    return found


def affirmed_words(texts: Sequence[str]) -> dict[str, set[int]]:
    """The keys of the words that each text has and does not deny."""
    phrases = Phrases(texts)
    keys = phrases.word_keys[phrases.words]
    kept = ~denied(keys, phrases.owners)
    words: dict[str, set[int]] = {text: set() for text in texts}
    for owner, key in zip(phrases.owners[kept].tolist(), keys[kept].tolist(), strict=True):
        words[texts[owner]].add(key)
    return words
