"""The four models of the REEL paper (Ruas, Lamurias and Couto 2020)."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz, process

from reel_db.linker import hierarchy
from reel_db.linker.arrays import Arrays, Bools, Floats, Ints, Strings, Table, matches, run_starts
from reel_db.linker.graph import EdgeKind
from reel_db.linker.index import Index
from reel_db.linker.method import Candidates, Model, Surfaces

LINK_MODES = {
    "string": EdgeKind(0),
    "ppr-ic": EdgeKind.SAME_CONCEPT | EdgeKind.ONTOLOGY,
    "reel-corpus": EdgeKind.SAME_CONCEPT | EdgeKind.EXTRACTED,
    "reel": EdgeKind.SAME_CONCEPT | EdgeKind.ONTOLOGY | EdgeKind.EXTRACTED,
}
# The paper's list length, and its implementation's cut-off on a scale of 100.
NEAREST = 10
MIN_RATIO = 50
# Mention-by-name ratios held at once: 32 MB.
BLOCK_CELLS = 8_000_000

_WORD = re.compile(r"[^\W_]+")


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
        self._arrays = index.part("reel-1", _pack)
        self._usable = np.ones(len(index.names), bool) if allowed is None else allowed[index.name_concept]
        self._information = _information_content(index, model) if self.edges else None

    def propose(self, surfaces: Surfaces) -> _Proposal:
        number = {text: n for n, text in enumerate(dict.fromkeys(surfaces.texts))}
        found = self._candidates(list(number))
        surface, rows = matches(found.surface, np.array([number[text] for text in surfaces.texts]))
        return _Proposal(found.take(rows)._replace(surface=surface), self._information)

    def _candidates(self, texts: list[str]) -> Candidates:
        exact = self._exact(texts)
        rest = np.setdiff1d(np.arange(len(texts)), exact.surface)
        near = self._nearest([_sorted_words(texts[n]) for n in rest.tolist()])
        found = Candidates.join([exact, near._replace(surface=rest[near.surface])])
        found = found.take(np.lexsort((found.name, -found.similarity, found.concept, found.surface)))
        return found.take(run_starts(found.surface, found.concept))

    def _exact(self, texts: list[str]) -> Candidates:
        """Names equal but for case. A label beats a synonym, and then the same case beats another."""
        text, name = Table(self._arrays, "folded").find(map(_folded, texts))
        text, name = text[self._usable[name]], name[self._usable[name]]
        recased = [texts[n] != spelling for n, spelling in zip(text, self._index.names.take(name), strict=True)]
        tier = 2 * (self._index.name_kind[name] > 0) + np.array(recased, int)
        best = np.full(len(texts), 3)
        np.minimum.at(best, text, tier)
        return self._rows(text, name, np.ones(len(name))).take(tier == best[text])

    def _nearest(self, keys: list[str]) -> Candidates:
        """The nearest labels, and the nearest synonyms that come closer than any label."""
        if not keys:
            return Candidates.join([])
        labels, synonyms = (self._search(keys, *choices) for choices in self._choices)
        to_beat = np.zeros(len(keys))
        np.maximum.at(to_beat, labels.surface, labels.similarity)
        return Candidates.join([labels, synonyms.take(synonyms.similarity >= to_beat[synonyms.surface])])

    def _search(self, keys: list[str], names: Ints, choices: list[str]) -> Candidates:
        found = []
        step = max(1, BLOCK_CELLS // max(1, len(choices)))
        for start in range(0, len(keys), step):
            ratios = process.cdist(keys[start : start + step], choices, scorer=fuzz.ratio, workers=-1)
            for n, row in enumerate(ratios, start):
                close = np.flatnonzero(row > MIN_RATIO)
                close = close[np.argsort(-row[close], kind="stable")[:NEAREST]]
                # Equal words in another order, or with other punctuation, are still no exact match.
                similarity = np.minimum(row[close].astype(float) / 100, 0.999).round(4)
                found.append(self._rows(np.full(len(close), n), names[close], similarity))
        return Candidates.join(found)

    @cached_property
    def _choices(self) -> list[tuple[Ints, list[str]]]:
        is_label = self._index.name_kind == 0
        groups = (np.flatnonzero(self._usable & group) for group in (is_label, ~is_label))
        return [(names, Strings(self._arrays, "sorted").take(names)) for names in groups]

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
    return Table.pack("folded", map(_folded, names)) | Strings.pack("sorted", map(_sorted_words, names))
