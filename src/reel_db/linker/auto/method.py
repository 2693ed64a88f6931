"""From surface forms to their readings, and from readings to candidates."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest

from reel_db.arrays import Arrays, Bools, Floats, Ints, matches
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.linker import composites
from reel_db.linker.auto import one_word
from reel_db.linker.auto.matching import CONCEPT, MEMO, PROBABILITY, SIBLING, Matcher
from reel_db.linker.auto.memory import Memory, Seen
from reel_db.linker.auto.ranking import Matches, Ranking
from reel_db.linker.auto.readings import Kind, Reading, read_all
from reel_db.linker.auto.weights import Part, Weights, default_weights
from reel_db.linker.graph import EdgeKind, Edges
from reel_db.linker.method import Candidates, Surfaces

# The least round score from which 95% of the links to BC5CDR's development diseases are right.
MIN_SCORE = 0.7
# A composite mention is split if two of its parts are each this likely to have a concept of their own.
LIKELY_PART = 0.3

_parts_of, _one_word = lru_cache(MEMO)(composites.parts), lru_cache(MEMO)(one_word.spellings)


class _Split(NamedTuple):
    parts: list[str]
    whole: float  # the probability of the whole's best concept, unless a part has that too


class Auto:
    min_score = MIN_SCORE
    exact_stands_alone = False

    def __init__(
        self, index: Index, allowed: Bools | None, model: Model | None, weights: Weights | None = None
    ) -> None:
        self._weights = weights = weights or _weights_of(model, index)
        self.edges = ~EdgeKind(0) if Part.GRAPH in weights.parts else EdgeKind(0)
        settings = model.settings if model and model.method == "auto" else {}
        seen = [Seen(*entry) for entry in settings.get("seen", ())]
        self._memory = Memory(index, allowed, seen, weights.vectors) if seen else None
        self.matcher = Matcher(index, allowed, weights, self._memory, model.concept_counts(index) if model else None)
        pairs = index.numbers([end for pair in settings.get("related", ()) for end in pair]).reshape(-1, 2)
        self._related = pairs[(pairs >= 0).all(axis=1)]

    def out_edges(self, concepts: Ints) -> Edges:
        """The relations that the model learned, which the pipeline adds to the graph's."""
        owner, pair = matches(self._related[:, 0], concepts)
        return Edges.of(owner, self._related[pair, 1], EdgeKind.EXTRACTED)

    def are_names(self, texts: Sequence[str]) -> Bools:
        """A text that the model has seen counts as one."""
        named = self.matcher.retriever.are_names(texts)
        return named | self._memory.has(texts) if self._memory else named

    def contradict(self, texts: Sequence[str], concepts: Ints) -> Bools:
        return self.matcher.contradict(texts, concepts)

    def propose(self, surfaces: Surfaces) -> Ranking:
        readings = read_all(surfaces, self._weights.parts, self.matcher.lexicon.caused)
        self._drop_idle(readings)
        self._add_one_word(readings)
        parts = self._composites([each[0][1] for each in readings])
        texts = [text for each in readings for _, text in each]
        found = self.matcher.match([*texts, *(part for each in parts.values() for part in each)])
        splits = {text: split for text, each in parts.items() if (split := _split(text, each, found))}
        tables: list[Floats] = []
        about: list[float] = []  # four numbers for each table
        for surface, each in enumerate(readings):
            if split := splits.get(each[0][1]):
                for place, text in enumerate(split.parts):
                    tables.append(found[text])
                    about += surface, place, Kind.PART, split.whole
            else:
                for kind, text in each:
                    tables.append(found[text])
                    about += surface, 0, kind, 0
        long_forms = {surface: each[0][1] for surface, each in enumerate(readings) if each[0][0] is Kind.DEFINED}
        return Ranking(surfaces, long_forms, _matches(tables, about), self.matcher)

    def _drop_idle(self, readings: list[list[Reading]]) -> None:
        """A defined short form competes with its long form only if it is a name itself, which spares a search.

        An ion or isotope is read as its element only if the ontology has no name for it.
        """
        defined = [each for each in readings if each[0][0] is Kind.DEFINED and not self._memory]
        ions = [each for each in readings if each[-1][0] is Kind.ELEMENT]
        if texts := [each[1][1] for each in defined] + [each[n][1] for each in ions for n in (0, -2)]:
            named = self.matcher.retriever.are_names(texts)
            for each in compress(defined, ~named):
                del each[1]
            for each in compress(ions, named[len(defined) :: 2] | named[len(defined) + 1 :: 2]):
                del each[-1]

    def _add_one_word(self, readings: list[list[Reading]]) -> None:
        """A one-word name is made up by rule, so it counts only where the ontology has it."""
        if found := [(each, word) for each in readings for word in _one_word(each[0][1])]:
            for each, word in compress(found, self.matcher.retriever.are_names([word for _, word in found])):
                each.append((Kind.KNOWN, word))

    def _composites(self, texts: list[str]) -> dict[str, list[str]]:
        """The parts of each text that is no name as a whole. Each is the longest of its completions that is one."""
        options = {text: parts for text in dict.fromkeys(texts) if (parts := _parts_of(text))}
        if not options or Part.COMPOSITES not in self._weights.parts:
            return {}
        tried = [*options, *(way for parts in options.values() for ways in parts for way in ways)]
        names = {text for text, is_name in zip(tried, self.matcher.retriever.are_names(tried), strict=True) if is_name}
        return {
            text: [max((way for way in ways if way in names), key=len, default=ways[0]) for ways in parts]
            for text, parts in options.items()
            if text not in names
        }


def _weights_of(model: Model | None, index: Index) -> Weights:
    """A model that was tuned from other default weights is tuned again, once, from the labels that it remembers."""
    default = default_weights()
    if model is None or model.method != "auto" or "matching.hidden" not in model.arrays:
        return default
    if model.settings["weights"] == default.version:
        return default.with_tuned(model.arrays)

    def retune(_: Index) -> Arrays:
        from reel_db.linker.auto.training.fitting import retuned

        return retuned(model, index, default).tunable()

    labels = xxh3_64_hexdigest(msgspec.json.encode([model.settings["seen"], model.branch, len(model.documents)]))
    return default.with_tuned(index.part(f"auto-tuned-{default.version}-{labels}", retune))


def _split(text: str, parts: list[str], found: dict[str, Floats]) -> _Split | None:
    """The parts that have a concept each, unless the mention reads better as a whole."""
    best = {part: found[part][0] for part in parts if len(found[part])}
    likely = {row[CONCEPT]: part for part, row in best.items() if row[PROBABILITY] >= LIKELY_PART}
    if len(likely) < 2:
        return None
    whole = next((row[PROBABILITY] for row in found[text][:1] if row[CONCEPT] not in likely), 0.0)
    mean = sum(best[part][PROBABILITY] for part in likely.values()) / len(likely)
    return _Split(list(likely.values()), whole) if whole < mean else None


def _matches(tables: list[Floats], about: list[float]) -> Matches:
    concept, name, similarity, sure, probability, none, broader, sibling = np.concatenate(
        [np.empty((0, SIBLING + 1)), *tables]
    ).T
    spread = np.repeat(np.array(about, float).reshape(-1, 4), np.fromiter(map(len, tables), int), axis=0).T
    surface, part, kind = spread[:3].astype(int)
    rows = Candidates(surface, concept.astype(int), name.astype(int), similarity, part)
    return Matches(rows, kind, sure > 0, probability, none, broader > 0, sibling > 0, spread[3])
