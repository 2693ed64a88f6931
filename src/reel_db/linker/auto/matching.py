"""A text's candidates and their probabilities, whatever document it stands in."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, best_rows, blocks, group_max, matches, run_starts
from reel_db.index import hierarchy
from reel_db.index.concepts import NAME_KINDS, Index
from reel_db.learning.features import Features
from reel_db.learning.network import list_softmax
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.comparison import compare
from reel_db.linker.auto.lexicon import MAX_SYMBOL, Lexicon, Queries
from reel_db.linker.auto.memory import Memory
from reel_db.linker.auto.retrieval import Hits, Retriever, recall
from reel_db.linker.auto.vectors import cosines, units
from reel_db.linker.auto.weights import Weights

# Candidates that go on to be ranked in their document.
KEPT = 5
# Texts matched at once, and texts remembered (at about 400 bytes each).
BLOCK, MEMO = 1024, 50_000
# glibc returns freed memory to the system, to be faulted in again for the next array, until it has seen a block
# this large freed. Freeing one untouched costs nothing, and saves a tenth of the matching time.
_WORKING_BYTES = 30 << 20

# The columns of a text's matches, whose rows are best first. SURE is 1 for a name that differs in nothing that matters.
CONCEPT, NAME, SIMILARITY, SURE, PROBABILITY, NONE = range(6)

_NUMBER = re.compile(r"[\W\d_]*")
_REGISTRY_NUMBER = re.compile(r"\d+(?:[-.]\d+){2,}")  # CAS and EC numbers do name things
# Features that are also given as their distance from the text's best candidate.
_RELATIVE = (
    *("projection.cosine", "meaning.cosine", "meaning.both", "meaning.concept", "words.both", "spelling.ratio"),
    *("prior.names", "keys.label", "keys.typed", "spelling.mended"),
)
# Features that are also given for the seen texts alone.
_OF_SEEN = ("meaning.cosine", "meaning.both", "meaning.name_covered", "meaning.heads", "spelling.ratio")
_FROM_MEMORY = (*(f"{key}_seen" for key in _OF_SEEN), "seen.votes", "seen.rival_votes")


class Listing(NamedTuple):
    """A row for each (text, candidate) pair, in that order."""

    text: Ints
    concept: Ints
    name: Ints  # the candidate's closest
    features: Features

    def take(self, rows: Bools) -> "Listing":
        features: Features = {key: values[rows] for key, values in self.features.items()}
        return Listing(self.text[rows], self.concept[rows], self.name[rows], features)


class Matcher:
    def __init__(
        self, index: Index, allowed: Bools | None, weights: Weights, memory: Memory | None, counts: Floats | None
    ) -> None:
        self._index = index
        self._weights = weights
        self._memory = memory
        self._counts = counts
        self.lexicon = Lexicon.of(index, weights.vectors)
        self._information = hierarchy.information_content(index)
        self._memo: dict[str, Floats] = {}
        np.empty(_WORKING_BYTES, np.uint8)
        self.retriever = Retriever(index, self.lexicon, allowed, weights.parts)

    def match(self, texts: Iterable[str]) -> dict[str, Floats]:
        """Each text's best candidates."""
        # A full memo is replaced and not cleared, since another thread may be reading it.
        memo = self._memo = self._memo if len(self._memo) < MEMO else {}
        wanted = dict.fromkeys(texts)
        new = [text for text in wanted if text not in memo]
        for block in blocks(len(new), BLOCK) if new else ():
            memo.update(zip(new[block], self._best(new[block]), strict=True))
        return {text: memo[text] for text in wanted}

    @one_blas_thread()
    def _best(self, texts: Sequence[str]) -> list[Floats]:
        text, concept, name, features = self.listing(texts)
        probability, none = list_softmax(self._weights.matching.logits(features)[:, 0], text, len(texts))
        similarity = np.maximum(features["keys.same_words"], features["spelling.ratio"])
        table: Floats = np.stack(
            [concept, name, similarity, features["keys.sure"], probability, none[text]], axis=1
        ).astype(float)
        rows = best_rows(text, probability.round(9), KEPT)
        table, bounds = table[rows], np.searchsorted(text[rows], np.arange(len(texts) + 1))
        return [table[start:end] for start, end in pairwise(bounds.tolist())]

    def listing(self, texts: Sequence[str]) -> Listing:
        """Every candidate of each text, with its features."""
        queries = Queries([text if _may_name(text) else "" for text in texts], self._weights.vectors, self.lexicon)
        projected, familiar = self._weights.projection.apply(queries)
        aims, lengths = units(projected)
        seen = remembered = (np.empty(0, int), np.empty(0, int))
        if self._memory:
            seen = recall(self._memory, queries)
            remembered = seen[0], self._memory.concepts[seen[1]]
        listing = self._compared(queries, self.retriever.names(queries, aims, remembered))
        listing.features.update(dict.fromkeys(_FROM_MEMORY, np.zeros(len(listing.text), np.float32)))
        if self._memory:
            _add_seen(listing, queries, self._memory, seen)
        listing = listing.take(_admissible(listing, queries))
        (text, concept, _, features), everyone = listing, np.arange(len(texts))
        of_texts = self._of_texts(queries) | {
            "projection.length": lengths,
            "projection.familiar": familiar,
            "projection.turn": cosines(aims, everyone, queries.vectors, everyone),
            "text.candidates": np.log1p(np.bincount(text, minlength=len(texts))),
        }
        features |= {key: values[text] for key, values in of_texts.items()} | self._of_concepts(concept)
        features["meaning.concept"] = cosines(queries.vectors, text, self.lexicon.concept_vectors, concept)
        features["projection.cosine"] = cosines(aims, text, self.lexicon.concept_vectors, concept)
        for key in _RELATIVE:
            values = features[key].astype(np.float32)
            features[f"{key}_gap"] = values - group_max(text, values, len(texts), -np.inf)[text]
        return listing

    def _compared(self, queries: Queries, hits: Hits) -> Listing:
        """Each concept gets the best value of each feature among its names."""
        text, name = hits
        pairs, kind = compare(queries, text, self.lexicon, name), self._index.name_kind[name]
        pairs["keys.label"] = (kind == 0) * pairs["words.both"]
        pairs["keys.exact_synonym"] = (kind <= NAME_KINDS.index("EXACT")) * pairs["words.both"]
        pairs["words.label_clashes"] = (kind == 0) & (pairs["words.compatible"] == 0)
        concept = self._index.name_concept[name]
        starts = run_starts(text, concept)
        best = np.maximum.reduceat(np.array(list(pairs.values()), np.float32), np.flatnonzero(starts), axis=1)
        merit = pairs["meaning.both"] + pairs["spelling.ratio"] + pairs["keys.typed"]
        closest = name[best_rows(np.cumsum(starts), merit.astype(np.float32), 1)]
        return Listing(text[starts], concept[starts], closest, dict(zip(pairs, best, strict=True)))

    def _of_concepts(self, concept: Ints) -> Features:
        first, words, parents = self.lexicon.first_names, self.lexicon.words.offsets, self._index.parents.offsets
        label, information = first[concept], self._information[concept]
        features: Features = {
            "prior.names": np.log(first[concept + 1] - label),  # much-discussed concepts gather synonyms
            "prior.label_words": np.log1p(words[label + 1] - words[label]),
            "hierarchy.information": information,
            "hierarchy.leaf": information == 1,
            "hierarchy.parents": np.log1p(parents[concept + 1] - parents[concept]),
        }
        features["seen.count"] = np.zeros(len(concept)) if self._counts is None else np.log1p(self._counts[concept])
        return features

    def _of_texts(self, queries: Queries) -> Features:
        phrases, (size, capitals) = queries.phrases, queries.shapes.T.astype(np.float32)
        uses = self.lexicon.uses(queries.word_keys)[phrases.words]
        return {
            "text.words": np.log1p(phrases.sizes),
            "text.characters": np.log1p(size),
            "text.symbol": size <= MAX_SYMBOL,
            "text.capitals": capitals / np.maximum(size, 1),
            "text.unknown_words": np.bincount(phrases.owners, uses == 0, len(size)) / np.maximum(phrases.sizes, 1),
            "text.head_uses": np.log1p(np.bincount(phrases.owners, uses * phrases.heads, len(size))),
            "text.weight": np.log1p(queries.lengths),
        }


def _may_name(text: str) -> bool:
    return not _NUMBER.fullmatch(text) or bool(_REGISTRY_NUMBER.fullmatch(text))


def _add_seen(listing: Listing, queries: Queries, memory: Memory, seen: Hits) -> None:
    """A seen text counts as a name of its concept, and has features of its own."""
    pair, candidate = matches(listing.text << 32 | listing.concept, seen[0] << 32 | memory.concepts[seen[1]])
    text, name, size, features = seen[0][pair], seen[1][pair], len(listing.text), listing.features
    pairs = compare(queries, text, memory.lexicon, name)
    for key, values in pairs.items():
        np.maximum.at(features[key], candidate, values.astype(np.float32))
    for key in _OF_SEEN:
        features[f"{key}_seen"] = group_max(candidate, pairs[key].astype(np.float32), size)
    votes = np.bincount(candidate, memory.documents[name] * pairs["keys.same_words"], size)
    features["seen.votes"] = np.log1p(votes)
    features["seen.rival_votes"] = np.log1p(np.bincount(listing.text, votes)[listing.text] - votes)


def _admissible(listing: Listing, queries: Queries) -> Bools:
    """No concept whose label or every name contradicts the text, unless the text is its name too.

    And a symbol that is a name as typed is not that name in another case.
    """
    features = listing.features
    typed = features["keys.typed"] > 0
    clash = (features.pop("words.label_clashes") > 0) & (features["keys.same_words"] == 0)
    symbol = (queries.shapes[:, 0] <= MAX_SYMBOL) & (np.bincount(listing.text, typed, len(queries.texts)) > 0)
    admissible: Bools = (features["words.compatible"] > 0) & ~clash & (typed | ~symbol[listing.text])
    return admissible
