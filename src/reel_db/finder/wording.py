"""What is known of a text's words before any ontology is looked at. All the ontologies in use share it."""

import re
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, hashes
from reel_db.finder import english
from reel_db.finder.counts import LabelCounts, side_by_side
from reel_db.linker.auto import formulas
from reel_db.text.normalise import fold
from reel_db.text.short_forms import ShortForms
from reel_db.text.tokens import Keys, Spans, Text

# The keys that a word is counted under, after its stem and its shape. Models hold counts in this order.
_AFFIXES = {"ending": slice(-3, None), "long_ending": slice(-5, None), "start": slice(4), "long_start": slice(7)}
WORD_KEYS = ("stem", "shape", *_AFFIXES)
# A word in fewer documents than this has no habits to speak of, and goes by its ending.
MIN_DOCUMENTS = 4
# The log-odds of 1 in 7, and of 1 in 12. Nouns that mostly modify others, such as "blood", are above the first.
SELDOM, RARELY = -1.8, -2.4

_HABIT_KEYS = [WORD_KEYS.index("stem"), WORD_KEYS.index("ending")]
_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "0" * 10)
_SPACES = re.compile(r"\s+")


class Wording:
    def __init__(self, text: Text, habits: LabelCounts) -> None:
        """`habits` are those of `count_habits`."""
        self.text = text
        self._habits = habits

    @cached_property
    def short_forms(self) -> ShortForms:
        return ShortForms.of(self.text)

    @cached_property
    def keys(self) -> Keys:
        """A row of `WORD_KEYS` for each distinct word."""
        shapes = hashes([word[:5].translate(_SHAPES) for word in self.text.words.distinct])
        affixes = [hashes([stem[affix] for stem in self.text.stems]) for affix in _AFFIXES.values()]
        return side_by_side([self.text.stem_keys, shapes, *affixes])

    @cached_property
    def gap_keys(self) -> Keys:
        keys: Keys = hashes(map(_plain_gap, self.text.gaps.distinct))[self.text.gaps.numbers]
        return keys

    @cached_property
    def spaced(self) -> Bools:
        return self.text.gaps.each(str.isspace)

    @cached_property
    def formulas(self) -> Bools:
        return self.text.words.each(_is_formula)

    @cached_property
    def codes(self) -> Spans:
        """Each run of words with nothing between them that starts with a capital and has another or a digit: "T2DM"."""
        text = self.text
        starts = np.flatnonzero((text.gap_lengths > 0) | text.is_edge | np.roll(text.is_edge, 1))
        runs = Spans(starts[:-1], starts[1:] - 1)
        runs = runs.take(self.capitals[runs.first] | (runs.sizes > 1))
        return runs.take(~text.words.each(str.islower)[runs.first])

    @cached_property
    def formula_codes(self) -> Spans:
        """The codes of several words that are formulas: "CH2Cl2"."""
        codes, texts = self.codes.take(self.codes.sizes > 1), self.text.texts
        ranges = zip(*(column.tolist() for column in self.text.ranges(codes)), strict=True)
        return codes.take(np.array([bool(formulas.names_of(texts[n][start:end])) for n, start, end in ranges], bool))

    @cached_property
    def ends_phrase(self) -> Bools:
        return np.roll(self.text.breaks | self.function_words | self.text.is_edge, -1)

    @cached_property
    def function_words(self) -> Bools:
        return self.text.words.each(english.is_function_word)

    @cached_property
    def capitals(self) -> Bools:
        """Whether each word has a capital after its first letter."""
        return self.text.words.each(lambda word: not word.islower() and word[1:] != word[1:].lower())

    @cached_property
    def gene_cues(self) -> Bools:
        """Whether each word says that a symbol before it is a gene, a protein or a cell line."""
        cues: Bools = self.text.words.each(english.GENE_CUES.__contains__) & ~self.text.breaks
        return cues

    @cached_property
    def gene_share(self) -> Floats:
        """For each text, the log of how much of it is about genes, where amino acids and symbols are seldom meant."""
        wholes = self.text.wholes
        share: Floats = np.log((wholes.total(self.gene_cues) + 1) / (wholes.sizes + 200))
        return share

    def habits(self, places: Ints) -> Floats:
        """How common each of those words is in biomedical English, and the log-odds of each of `_habits_shown`."""
        return self._word_habits.take(self.text.words.numbers[places], axis=0)

    def are_common(self, places: Ints) -> Bools:
        return self.habits(places)[:, 0] > 0

    def are_adjectives(self, places: Ints) -> Bools:
        """Whether each of those words lacks a plural, and seldom ends a phrase or else follows "is" as a verb does."""
        _, ends_phrase, plural, _, verb, _ = self.habits(places).T
        adjectives: Bools = (plural < RARELY) & ((ends_phrase < SELDOM) | (verb > RARELY))
        return adjectives

    @cached_property
    def _word_habits(self) -> Floats:
        by_stem, by_ending = self._habits.evidence(self.keys[:, _HABIT_KEYS]).transpose(1, 0, 2)
        by_ending[:, 0] = 0
        habits: Floats = np.ascontiguousarray(np.where(by_stem[:, :1] > 0, by_stem, by_ending))
        return habits


def count_habits(text: Text) -> LabelCounts:
    """How each word is used. That needs no marked mention, and stands in for its part of speech."""
    wording = Wording(text, LabelCounts.empty(0))
    shown = _habits_shown(wording)
    keys = wording.keys[:, _HABIT_KEYS][text.words.numbers]
    counted = LabelCounts.empty(shown.shape[1]).extended(keys, shown, text.document)[0]
    common = counted.counts[:, 0] >= MIN_DOCUMENTS
    return LabelCounts(counted.keys[common], counted.counts[common])


def _habits_shown(wording: Wording) -> Bools:
    """Whether each word ends a phrase, is a plural, follows an article, stands as a verb does, or as a gene does."""
    text = wording.text
    plural = np.array([w[-1] == "s" != stem[-1:] for w, stem in zip(text.words.distinct, text.stems, strict=True)])
    shown = [
        wording.ends_phrase,
        plural[text.words.numbers],
        np.roll(text.words.each(lambda word: word.lower() in english.ARTICLES), 1),
        np.roll(text.words.each(english.comes_before_verb), 1),
        np.roll(wording.gene_cues, -1),
    ]
    return np.stack(shown, axis=1)


def _is_formula(word: str) -> bool:
    ordinary = word.islower() or (len(word) > len("Arg") and word.istitle())
    return not ordinary and bool(formulas.names_of(word))


def _plain_gap(gap: str) -> str:
    return _SPACES.sub(" ", fold(gap)).encode("ascii", "replace").decode()
