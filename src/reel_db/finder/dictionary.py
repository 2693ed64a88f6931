"""Phrases, and every place where a text has one of them."""

import numpy as np

from reel_db.arrays import Arrays, Bools, HashTable, Ints, SortedKeys, distinct, spread
from reel_db.text.tokens import Spans, Text

# Few chemical names that anyone writes out are longer, and it bounds the spans that start at one word.
MAX_WORDS = 24


class Dictionary:
    def __init__(self, arrays: Arrays) -> None:
        self._phrases = HashTable(arrays, "phrases")
        self._keys, self._pairs = SortedKeys(arrays["phrases.keys"]), SortedKeys(arrays["pairs"])
        self._words = SortedKeys(arrays["single_words"])
        self._breaks = arrays["breaks"]

    @staticmethod
    def pack(phrases: Text) -> Arrays:
        """Each of the texts is a phrase, known by its place."""
        spans = phrases.wholes
        return HashTable.pack_hashes("phrases", phrases.keys(spans)) | {
            "pairs": distinct(phrases.pair_keys[~phrases.is_edge & ~np.roll(phrases.is_edge, -1)]),
            "single_words": distinct(phrases.word_keys[spans.first[spans.sizes == 1]]),
            "breaks": phrases.inner_breaks(spans).astype(np.int16),
        }

    def find(self, text: Text) -> tuple[Spans, Ints, Bools]:
        """Every run of whole words with a phrase's normal form, in the text's order, and that phrase.

        Also, for each word, whether it stands before the next in some phrase. No other runs are tried.
        """
        joined = self._pairs.places(text.pair_keys) >= 0
        alone = (self._words.places(text.stem_keys) >= 0)[text.words.numbers]
        words, stops = np.flatnonzero((joined | alone) & ~text.is_edge), np.flatnonzero(~joined)
        reach = stops[np.searchsorted(stops, words)] - words + 1
        owner, last = spread(words, np.minimum(reach, MAX_WORDS))
        spans = Spans(words[owner], last)
        spans = spans.take((alone[last] | (spans.sizes > 1)) & text.is_whole(spans))
        keys = text.keys(spans)
        known = self._keys.places(keys) >= 0
        row, phrase = self._phrases.find_hashes(keys[known])
        spans = spans.take(known).take(row)
        unbroken = text.inner_breaks(spans) <= self._breaks[phrase]
        return spans.take(unbroken), phrase[unbroken], joined
