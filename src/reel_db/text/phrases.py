"""Many names or mentions in normal form, as arrays over their distinct words."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import Bools, Ints, blocks, group_max, hashes, run_starts
from reel_db.text.normalise import END, STOP_WORDS, normal
from reel_db.text.spelling import EDGE, split_words

# What follows these only qualifies the head word: "cancer of the lung", "patients with gastritis".
_AFTER_HEAD = (STOP_WORDS - {"and", "or", "the", "type"}) | frozenset(
    {"at", "without", "within", "under", "after", "during", "due", "who", "that", "which"}
)
_PARTICIPLES = ("ed", "ing", "grown", "taken", "found", "born", "made", "kept", "caught")
_SPELT_MARKS = frozenset({"alpha", "beta", "gamma", "delta", "dl", "cis", "tran", "+-"})  # "trans", stemmed
# Here one letter makes another compound: methyl and ethyl, sulfate and sulfite, amine and amide.
# The normal form has dropped the o of "chloroethyl", so that of "chloromethyl" goes too.
_AFFIX = re.compile(r"(?:o?m){0,2}eth(?=[aeoy])|(?<=..)(?:[aeiyo]ne|[aoy]l|[ai]te|ide|[ao]se)$")


class _Numbering(dict[str, int]):
    """From a token to its word's number. Each distinct token is stemmed once."""

    def __init__(self) -> None:
        self[EDGE] = 0
        self.words = {END: 0}

    def __missing__(self, token: str) -> int:
        self[token] = self.words.setdefault(normal(token), len(self.words))
        return self[token]

    def with_charges(self, numbers: Ints) -> Ints:
        """With a 1 before the lone plus that ends an ion's name, so that Cu+ is as unlike Cu3+ as Cu2+ is."""
        last = np.flatnonzero((numbers[:-1] == self.words.get("+", -1)) & (numbers[1:] == 0))
        if len(last):
            last = last[np.fromiter(map(str.isalpha, self.words), bool)[numbers[last - 1]]]
        return np.insert(numbers, last, self["1"]) if len(last) else numbers


class Phrases:
    """The words of each text, without the stop words of any text that has others."""

    def __init__(self, texts: Sequence[str]) -> None:
        numbering = _Numbering()
        tokens = chain.from_iterable(split_words(texts[block]) for block in blocks(len(texts)))
        self._tokens: Ints = numbering.with_charges(np.fromiter(map(numbering.__getitem__, tokens), np.int32))
        self.vocabulary = list(numbering.words)
        ends = self._tokens == 0
        self._owners = np.cumsum(ends, dtype=np.int32) - ends
        content = ~self._among(STOP_WORDS) & ~ends
        self._kept: Bools = content | (np.bincount(self._owners, content, len(texts)) == 0)[self._owners] & ~ends
        self.words: Ints = self._tokens[self._kept]  # places in `vocabulary`
        self.owners: Ints = self._owners[self._kept]  # the text of each of `words`
        self.sizes: Ints = np.bincount(self.owners, minlength=len(texts))
        self.offsets: Ints = np.concatenate([[0], np.cumsum(self.sizes)])

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def word_keys(self) -> NDArray[np.uint64]:
        return hashes(self.vocabulary)

    @cached_property
    def root_keys(self) -> NDArray[np.uint64]:
        """Equal for words that differ only in a chemical affix."""
        return hashes([_AFFIX.sub("*", word) for word in self.vocabulary])

    @cached_property
    def running_keys(self) -> NDArray[np.uint64]:
        """The difference of two of these is the bag key of the words between them."""
        return np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.word_keys[self.words])])

    @cached_property
    def bags(self) -> NDArray[np.uint64]:
        """A key that is equal for the same words in any order."""
        return np.diff(self.running_keys[self.offsets])

    @cached_property
    def marks(self) -> Bools:
        """True for the vocabulary's numbers, signs, single letters and their like, which tell siblings apart."""
        return np.array([len(word) == 1 or word.isdigit() or word in _SPELT_MARKS for word in self.vocabulary], bool)

    @cached_property
    def locants(self) -> Ints:
        """The places of the numbers that stand before a real word, and say where it is: 2-chloro-4-nitro."""
        numbers = np.fromiter(map(str.isdigit, self.vocabulary), bool)[self.words[:-1]]
        return np.flatnonzero(numbers & ~self.marks[self.words[1:]] & (self.owners[:-1] == self.owners[1:]))

    @cached_property
    def bound_bags(self) -> NDArray[np.uint64]:
        """As `bags`, but where a text has several locants, each must stay with its word."""
        places = self.locants[np.bincount(self.owners[self.locants])[self.owners[self.locants]] > 1]
        keys, bags = self.word_keys, self.bags.copy()
        np.add.at(bags, self.owners[places], (keys[self.words[places]] >> np.uint64(1)) * keys[self.words[places + 1]])
        return bags

    @cached_property
    def joined(self) -> list[str]:
        """Each text's words run together, since "keto acid" is "ketoacid". Numbers stay apart: 1,2 is not 12."""
        pieces = np.array([word + "," if word.isdigit() else word for word in self.vocabulary], object)
        return "".join(pieces[self._tokens[self._kept | (self._tokens == 0)]].tolist()).split(END)[:-1]

    @cached_property
    def heads(self) -> Bools:
        """True for each text's head word: its last real word before any preposition."""
        turns = self._among(_AFTER_HEAD)
        participle = np.array([word.endswith(_PARTICIPLES) for word in self.vocabulary])[self._tokens]
        turns[:-1] |= participle[:-1] & turns[1:]  # "cells grown in", "children treated with"
        passed = np.cumsum(turns, dtype=np.int32)
        early = (passed == passed[run_starts(self._owners)][self._owners])[self._kept]
        # Two bits of merit above the word's place, so that the last of the best has the highest rank.
        rank = (2 * early.astype(np.uint32) + ~self.marks[self.words]) << 30 | np.arange(len(early), dtype=np.uint32)
        heads: Bools = rank == group_max(self.owners, rank, len(self))[self.owners]
        return heads

    @property
    def head_words(self) -> list[str]:
        """Each text's head word in normal form. It is empty for a text with no words."""
        found = dict(zip(self.owners[self.heads].tolist(), self.words[self.heads].tolist(), strict=True))
        return [self.vocabulary[found[n]] if n in found else "" for n in range(len(self))]

    def _among(self, words: frozenset[str]) -> Bools:
        return np.fromiter(map(words.__contains__, self.vocabulary), bool)[self._tokens]
