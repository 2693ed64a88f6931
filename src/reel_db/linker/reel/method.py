"""The four models of the REEL paper (Ruas, Lamurias and Couto 2020)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process

from reel_db.arrays import Arrays, Bools, Floats, HashTable, Ints, Strings, matches, run_starts
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.linker.graph import EdgeKind
from reel_db.linker.method import Candidates, Surfaces

LINK_MODES = {
    "string": EdgeKind(0),
    "ppr-ic": EdgeKind.SAME_CONCEPT | EdgeKind.ONTOLOGY,
    "reel-corpus": EdgeKind.SAME_CONCEPT | EdgeKind.EXTRACTED,
    "reel": EdgeKind.SAME_CONCEPT | EdgeKind.ONTOLOGY | EdgeKind.EXTRACTED,
}
# The paper's list length, and its implementation's cut-off on a scale of 100.
NEAREST = 10
MIN_RATIO = 50
# Below 1, so that a true exact match in another ontology wins.
NEARLY_EXACT = 0.999
# Mention-by-name ratios held at once: 32 MB.
BLOCK_CELLS = 8_000_000

# The paper's figures rest on FuzzyWuzzy's token_sort_ratio, which splits words in this way and stems nothing.
_WORD = re.compile(r"[^\W_]+")
_PLURAL = re.compile(r"(?<=\w\w)s$")  # not the s of "Cs" or "As"


@dataclass
class _Proposal:
    nodes: Candidates
    information: Floats | None  # None ranks by the string alone

    def rank(self, coherence: Floats) -> tuple[Candidates, Floats]:
        if self.information is None:
            return self.nodes, self.nodes.similarity
        return self.nodes, coherence * self.information[self.nodes.concept]


class Reel:
    """Candidates by edit distance, scored by coherence times information content."""

    min_score = 0.0
    exact_stands_alone = True

    def __init__(self, name: str, index: Index, allowed: Bools | None, model: Model | None) -> None:
        self.edges = LINK_MODES[name]
        self._index = index
        self._arrays = index.part("reel-2", _pack)
        self._usable = np.ones(len(index.names), bool) if allowed is None else allowed[index.name_concept]
        self._information = _information_content(index, model) if self.edges else None

    def propose(self, surfaces: Surfaces) -> _Proposal:
        number = {text: n for n, text in enumerate(dict.fromkeys(surfaces.texts))}
        found = self._candidates(list(number))
        surface, rows = matches(found.surface, np.array([number[text] for text in surfaces.texts]))
        return _Proposal(found.take(rows)._replace(surface=surface), self._information)

    def _candidates(self, texts: list[str]) -> Candidates:
        """Each step sees only the texts that the steps before it found nothing for."""
        steps, rest = [], np.arange(len(texts))
        for step in (self._exact, self._same_words, self._singular, self._nearest):
            if len(rest):
                found = step([texts[n] for n in rest.tolist()])
                steps.append(found._replace(surface=rest[found.surface]))
                rest = np.delete(rest, found.surface)
        found = Candidates.join(steps)
        found = found.take(np.lexsort((found.name, -found.similarity, found.concept, found.surface)))
        return found.take(run_starts(found.surface, found.concept))

    def _exact(self, texts: list[str]) -> Candidates:
        return self._look_up(texts, "folded", map(_folded, texts), 1.0)

    def _same_words(self, texts: list[str]) -> Candidates:
        """A token_sort_ratio of 100, which the original takes for an exact match."""
        return self._look_up(texts, "words", map(_sorted_words, texts), NEARLY_EXACT)

    def _singular(self, texts: list[str]) -> Candidates:
        """The original drops a final s too. Without that, "benzodiazepines" beside "diazepam" goes to diazepam."""
        return self._same_words([_PLURAL.sub("", text) for text in texts])

    def _look_up(self, texts: list[str], table: str, keys: Iterable[str], similarity: float) -> Candidates:
        """Names with the same key. A label beats a synonym, and then the same spelling beats another."""
        text, name = HashTable(self._arrays, table).find(keys)
        text, name = text[self._usable[name]], name[self._usable[name]]
        respelled = [texts[n] != spelling for n, spelling in zip(text, self._index.names.take(name), strict=True)]
        tier = 2 * (self._index.name_kind[name] > 0) + np.array(respelled, int)
        best = np.full(len(texts), 3)
        np.minimum.at(best, text, tier)
        return self._rows(text, name, np.full(len(name), similarity)).take(tier == best[text])

    def _nearest(self, texts: list[str]) -> Candidates:
        """The nearest names. Labels and synonyms compete for the places, so a near concept crowds out remote ones."""
        keys, (names, choices) = list(map(_sorted_words, texts)), self._choices
        found = []
        step = max(1, BLOCK_CELLS // max(1, len(choices)))
        for start in range(0, len(keys), step):
            block = keys[start : start + step]
            ratios = process.cdist(block, choices, scorer=fuzz.ratio, score_cutoff=MIN_RATIO, workers=-1)
            for n, row in enumerate(ratios, start):
                close = np.flatnonzero(row > MIN_RATIO)
                close = close[np.argsort(-row[close], kind="stable")[:NEAREST]]
                similarity = np.minimum(row[close].astype(float) / 100, NEARLY_EXACT).round(4)
                found.append(self._rows(np.full(len(close), n), names[close], similarity))
        return Candidates.join(found)

    @cached_property
    def _choices(self) -> tuple[Ints, list[str]]:
        """Labels first, so that they win a tie for the last place."""
        names = np.flatnonzero(self._usable)
        names = names[np.argsort(self._index.name_kind[names] > 0, kind="stable")]
        return names, Strings(self._arrays, "sorted").take(names)

    def _rows(self, text: Ints, name: Ints, similarity: Floats) -> Candidates:
        return Candidates(text, self._index.name_concept[name], name, similarity, np.zeros(len(name), int))


def _information_content(index: Index, model: Model | None) -> Floats:
    if model is None:
        return hierarchy.information_content(index)
    # The original implementation's formula: a concept that the corpus uses at all outweighs any that it does not.
    counts = model.concept_counts(index)
    return np.where(counts > 0, 2 - np.log((counts + 1) / (counts.max() + 1)), 1.0)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _sorted_words(text: str) -> str:
    """The form whose plain ratio is the original's token_sort_ratio. A text with no word is its own."""
    return " ".join(sorted(_WORD.findall(text.casefold()))) or text


def _pack(index: Index) -> Arrays:
    names = index.names.all()
    words = list(map(_sorted_words, names))
    return (
        HashTable.pack("folded", map(_folded, names)) | HashTable.pack("words", words) | Strings.pack("sorted", words)
    )
