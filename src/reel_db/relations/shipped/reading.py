"""What one sentence says of a chemical and a disease, read from its outline.

The outline keeps the mentions, the punctuation and the class of each word in cues.txt. "Silymarin protects the kidney
against cisplatin-induced injury" becomes: chemical relieve against chemical cause disease. A list is one mention.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np

from reel_db.arrays import Bools, Ints, spread
from reel_db.learning.features import Features
from reel_db.relations.shipped.pairs import EntityPairs
from reel_db.text.normalise import normal

READINGS = ("NONE", "CAUSES", "TREATS", "ASSOCIATED", "DENIED")
# How many symbols are seen one by one: before the first mention, on each side between the two, and after the second.
BEFORE, BETWEEN, AFTER = 4, 4, 3
# Two mentions in a list have at most this many words between them: "(10 mg/kg, i.p.) and oral".
MAX_LIST_GAP = 10

_CLASS = re.compile(r"^(\w+):(.*(?:\n .*)*)", re.MULTILINE)
_CUES = dict(_CLASS.findall(files(__package__).joinpath("cues.txt").read_text("utf-8")))
SYMBOLS = ("", "chemical", "disease", "comma", "semicolon", *_CUES)
_NUMBER = {name: number for number, name in enumerate(SYMBOLS)}
_ONE_HOT = np.eye(len(SYMBOLS), dtype=bool)[:, 1:]
_THEMES = {
    "harm": "cause due develop worsen risk adverse withdraw",
    "cure": "treat relieve relief reduce resolve effective",
    "drugs": "therapy treat give adverse",
}
# A cue means nothing before these words: "not only", "control group".
_IDIOMS = {"not": ("only", "just"), "control": ("group", "rat", "mouse", "animal", "subject"), "as": ("well",)}


@cache
def _classes() -> dict[str, int]:
    """By a word's normal form. A word that is listed as it stands wins over a form made from another."""
    listed = [(word, _NUMBER[name]) for name, words in _CUES.items() for word in words.split()]
    made = {normal(form): number for word, number in listed if word[-1] == "*" for form in _forms(word[:-1])}
    return made | {normal(word.rstrip("*")): number for word, number in listed}


def _forms(verb: str) -> Iterator[str]:
    """More than the verb has, since one that is no word does no harm."""
    for stem in (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i"):
        yield from (stem + "ed", stem + "ing")
    yield from (verb + "s", verb + "es")


def _punctuation(gap: str) -> int:
    return _NUMBER["semicolon" if ";" in gap or ": " in gap else "comma" if ", " in gap else ""]


def _brackets(gap: str) -> int:
    return gap.count("(") - gap.count(")")


class Outline:
    """The symbols of all the batch's sentences in a row, and each occurrence's place among them."""

    def __init__(self, pairs: EntityPairs) -> None:
        self._pairs, text = pairs, pairs.text
        classes = _classes()
        words = np.fromiter((classes.get(stem, 0) for stem in text.stems), int, len(text.stems))[text.words.numbers]
        for cue, followers in _IDIOMS.items():
            places = np.flatnonzero(words == classes[cue])
            stems = zip(*(text.words.numbers[at].tolist() for at in (places, places + 1)), strict=True)
            words[places[[text.stems[a] == cue and text.stems[b] in followers for a, b in stems]]] = 0
        depth = np.cumsum(text.gaps.each(_brackets, int))
        opening = np.maximum.accumulate(np.where(text.sentence_starts, np.arange(len(text)), 0))
        aside = depth > depth[opening]
        # Column 0 is the punctuation before a word, and column 1 the word.
        grid = np.stack([text.gaps.each(_punctuation, int) * ~text.sentence_starts, words], axis=1)
        grid[aside] = 0
        first, last = pairs.spans
        grid = grid.ravel()
        grid[spread(2 * first + 1, 2 * (last - first) + 1)[1]] = 0
        joined = self._in_list(grid)
        grid[spread(2 * last[:-1][joined] + 2, 2 * np.maximum(first[1:] - last[:-1], 0)[joined])[1]] = 0
        heads = np.flatnonzero(np.append(True, ~joined))
        grid[2 * first[heads] + 1] = np.where(pairs.is_chemical[heads], _NUMBER["chemical"], _NUMBER["disease"])
        kept = np.flatnonzero(grid)
        self.symbols: Ints = grid[kept]
        self.sentence: Ints = text.sentence[kept // 2]
        self.place: Ints = np.searchsorted(kept, 2 * first[heads] + 1)[np.cumsum(np.append(False, ~joined))]

    def _in_list(self, grid: Ints) -> Bools:
        """For each occurrence but the last, whether only commas, "and" and plain words part it from the next."""
        pairs = self._pairs
        first, last = pairs.spans
        cues = np.cumsum((grid > 0) & (grid != _NUMBER["comma"]) & (grid != _NUMBER["and"]))
        joined = (pairs.is_chemical[1:] == pairs.is_chemical[:-1]) & (pairs.sentence[1:] == pairs.sentence[:-1])
        joined &= (cues[2 * first[1:]] <= cues[2 * last[:-1] + 1]) & (first[1:] - last[:-1] <= MAX_LIST_GAP)
        # In "caused fever, and pain was treated", the second disease opens a clause of its own.
        opens_clause = (grid[2 * last[1:] + 3] == _NUMBER["be"]) & (grid[2 * first[:-1] - 1] == _NUMBER["cause"])
        listed: Bools = joined & ~opens_clause
        return listed

    def near(self, places: Ints, steps: Ints) -> Ints:
        """A row for each place, with the symbols that many steps from it. Beyond its sentence there are none."""
        wanted = places[:, None] + steps
        inside = np.clip(wanted, 0, len(self.symbols) - 1)
        return np.where(
            (inside == wanted) & (self.sentence[inside] == self.sentence[places, None]), self.symbols[inside], 0
        )

    def features(self) -> Features:
        """Of each meeting within one sentence."""
        first, second = (self.place[end[self._pairs.in_sentence]] for end in (self._pairs.first, self._pairs.second))
        between = np.maximum(second - first - 1, 0)
        steps = np.arange(1, BETWEEN + 1)
        inside = steps <= between[:, None]
        opening = np.searchsorted(self.sentence, self.sentence[first])
        slots = {
            "before": self.near(first, -np.arange(1, BEFORE + 1)),
            "next": self.near(first, steps) * inside,
            "last": self.near(second, -steps) * inside,
            "after": self.near(second, np.arange(1, AFTER + 1)),
        }
        return {
            name: _ONE_HOT.take(symbols, axis=0).reshape(-1, symbols.shape[1] * _ONE_HOT.shape[1])
            for name, symbols in slots.items()
        } | {
            "all before": self._held(opening, first - opening),
            "all between": self._held(first + 1, between),
            "chemical first": self.symbols[first] == _NUMBER["chemical"],
            "distance": np.log1p(between),
        }

    def cues(self) -> Features:
        """Whether each pair's sentences have words of each theme, and how common those are in its passage."""
        pairs, features = self._pairs, Features()
        for name, classes in _THEMES.items():
            held = np.isin(self.symbols, [_NUMBER[each] for each in classes.split()])
            in_sentence = np.bincount(self.sentence, held, len(pairs.passage_of)) > 0
            share = np.bincount(pairs.passage_of, in_sentence) / np.bincount(pairs.passage_of)
            ends = in_sentence[pairs.sentence[pairs.first]] | in_sentence[pairs.sentence[pairs.second]]
            features[f"{name} in its sentences"] = np.bincount(pairs.pair, ends) > 0
            features[f"{name} in the passage"] = share[pairs.passage[pairs.first[pairs.nearest]]]
        return features

    def _held(self, starts: Ints, counts: Ints) -> Bools:
        held = np.zeros((len(starts), len(SYMBOLS)), bool)
        owners, places = spread(starts, counts)
        held[owners, self.symbols[places]] = True
        return held[:, 1:]
