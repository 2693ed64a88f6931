"""Phrases, and every place where a text has one of them."""

import numpy as np

from reel_db.arrays import Arrays, Bools, HashTable, Ints, distinct, spread
from reel_db.text.tokens import Spans, Text, places_in

# Few chemical names that anyone writes out are longer, and it bounds the spans that start at one word.
MAX_WORDS = 24


class Dictionary:
    def __init__(self, arrays: Arrays) -> None:
        self._phrases = HashTable(arrays, "phrases")
        self._pairs = arrays["pairs"]
        self._breaks = arrays["breaks"]

    @staticmethod
    def pack(phrases: Text) -> Arrays:
        """Each of the texts is a phrase, known by its place."""
        spans = phrases.wholes
        return HashTable.pack_hashes("phrases", phrases.keys(spans)) | {
            "pairs": distinct(phrases.pair_keys[~phrases.is_edge & ~np.roll(phrases.is_edge, -1)]),
            "breaks": phrases.inner_breaks(spans).astype(np.int16),
        }

    def find(self, text: Text) -> tuple[Spans, Ints, Bools]:
        """Every run of whole words with a phrase's normal form, in the text's order, and that phrase.

        Also, for each word, whether it stands before the next in some phrase. No other runs are tried.
        """
        joined = places_in(self._pairs, text.pair_keys) >= 0
        words, stops = np.flatnonzero(~text.is_edge), np.flatnonzero(~joined)
        reach = stops[np.searchsorted(stops, words)] - words + 1
        owner, last = spread(words, np.minimum(reach, MAX_WORDS))
        spans = Spans(words[owner], last)
        spans = spans.take(text.is_whole(spans))
        row, phrase = self._phrases.find_hashes(text.keys(spans))
        spans = spans.take(row)
        unbroken = text.inner_breaks(spans) <= self._breaks[phrase]
        return spans.take(unbroken), phrase[unbroken], joined
