"""A text's candidates and their probabilities, whatever document it stands in."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from reel_db.linker import hierarchy
from reel_db.linker.arrays import Bools, Floats, Ints, best_rows, blocks, distinct, group_max, matches, run_starts
from reel_db.linker.auto.comparison import Features, compare
from reel_db.linker.auto.lexicon import MAX_SYMBOL, Lexicon, Queries
from reel_db.linker.auto.memory import Memory
from reel_db.linker.auto.network import softmax
from reel_db.linker.auto.phrases import Phrases
from reel_db.linker.auto.vectors import Units, cosines, units
from reel_db.linker.auto.weights import Part, Weights
from reel_db.linker.index import NAME_KINDS, Index

# Names fetched for a text that has no exact match: by n-grams, by meaning, and from a model's seen texts.
BY_SPELLING, BY_MEANING, FROM_MEMORY = 6, 14, 5
# The parents of this many of the best are candidates too, as the ontology may lack the thing itself.
WITH_PARENTS = 3
# Candidates that go on to be ranked in their document.
KEPT = 5
# Texts matched at once, and remembered (at about 500 bytes each).
BLOCK, MEMO = 1024, 50_000

# The columns of a text's matches, whose rows are best first.
CONCEPT, NAME, SIMILARITY, PROBABILITY, NONE = range(5)

_NUMBER = re.compile(r"[\W\d_]*")
_REGISTRY_NUMBER = re.compile(r"\d+(?:[-.]\d+){2,}")  # CAS and EC numbers do name things
# Features that are also given as their distance from the text's best candidate.
_RELATIVE = (
    "projection.cosine",
    "meaning.cosine",
    "meaning.both",
    "meaning.concept",
    "words.both",
    "spelling.ratio",
    "prior.names",
)


class Listing(NamedTuple):
    """A row for each (text, candidate) pair, in that order."""

    text: Ints
    concept: Ints
    name: Ints
    features: Features


class Matcher:
    def __init__(
        self, index: Index, allowed: Bools | None, weights: Weights, memory: Memory | None, counts: Floats | None
    ) -> None:
        self._index = index
        self._weights = weights
        self._memory = memory
        self._counts = counts
        self._allowed = allowed
        self._usable = None if allowed is None else allowed[index.name_concept]
        self.lexicon = Lexicon.of(index, weights.vectors)
        self._first_names = np.searchsorted(index.name_concept, np.arange(len(index) + 1, dtype=np.int32))
        self._information = hierarchy.information_content(index)
        self._memo: dict[str, Floats] = {}

    def match(self, texts: Iterable[str]) -> dict[str, Floats]:
        """Each text's best candidates."""
        memo = self._memo = self._memo if len(self._memo) < MEMO else {}
        wanted = dict.fromkeys(texts)
        new = [text for text in wanted if text not in memo]
        for block in blocks(len(new), BLOCK) if new else ():
            memo.update(zip(new[block], self._best(new[block]), strict=True))
        return {text: memo[text] for text in wanted}

    def are_names(self, texts: Sequence[str]) -> Bools:
        text, name = self.lexicon.exact(Phrases(texts))
        return np.bincount(text if self._usable is None else text[self._usable[name]], minlength=len(texts)) > 0

    def _best(self, texts: Sequence[str]) -> list[Floats]:
        text, concept, name, features = self.listing(texts)
        probability, none = softmax(self._weights.matching.logits(features), text, len(texts))
        similarity = np.where(features["words.both"] == 1, 1, features["spelling.ratio"])
        rows = best_rows(text, probability.round(9), KEPT)
        table = np.stack([concept[rows], name[rows], similarity[rows], probability[rows], none[text[rows]]], axis=1)
        bounds = np.searchsorted(text[rows], np.arange(len(texts) + 1)).tolist()
        return [table[bounds[n] : bounds[n + 1]] for n in range(len(texts))]

    def listing(self, texts: Sequence[str]) -> Listing:
        """Every candidate of each text, with its features."""
        queries = Queries([text if _may_name(text) else "" for text in texts], self._weights.vectors)
        projected, familiar = self._weights.projection.apply(queries)
        aims, lengths = units(projected)
        text, name = self._names(queries, aims, seen := self._recall(queries))
        pairs = compare(queries, text, self.lexicon, name)
        kind = self._index.name_kind[name]
        pairs["keys.label"] = (kind == 0) * pairs["words.both"]
        pairs["keys.exact_synonym"] = (kind <= NAME_KINDS.index("EXACT")) * pairs["words.both"]
        merit = (pairs["meaning.both"] + pairs["spelling.ratio"] + pairs["keys.typed"]).astype(np.float32)
        keys = text << 32 | self._index.name_concept[name]
        starts = run_starts(keys)
        candidate, keys = np.cumsum(starts) - 1, keys[starts]
        features: Features = {key: _best_of(candidate, values, len(keys)) for key, values in pairs.items()}
        listing = Listing(keys >> 32, keys & 0xFFFFFFFF, name[best_rows(candidate, merit, 1)], features)
        self._add_memory(listing, queries, *seen)
        listing = _take(listing, _admissible(listing, queries))
        listing.features.update(self._of_concepts(listing, queries) | self._of_texts(listing, queries))
        moved = cosines(aims[listing.text], self.lexicon.concept_vectors[listing.concept])
        listing.features.update(
            {
                "projection.cosine": moved,
                "projection.gain": moved - listing.features["meaning.concept"],
                "projection.length": lengths[listing.text],
                "projection.familiar": familiar[listing.text],
                "projection.turn": cosines(aims, queries.vectors)[listing.text],
            }
        )
        listing.features.update(_relative(listing, len(texts)))
        return listing

    def _names(self, queries: Queries, aims: Units, seen: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        """The (text, name) pairs to compare. Only a text with no exact match pays for the inexact searches."""
        lexicon, parts, concept_of = self.lexicon, self._weights.parts, self._index.name_concept
        hits = [self._within_branch(*lexicon.exact(queries.phrases))]
        rows = _without(queries, hits[0][0])
        if len(rows):
            hits.append(self._within_branch(*lexicon.subphrases(queries, rows)))
            if Part.SPELLING in parts:
                spelt = [queries.phrases.joined[row] for row in rows.tolist()]
                row, name = lexicon.grams.search(spelt, BY_SPELLING, self._usable)
                hits.append((rows[row], name))
            if Part.MEANING in parts:
                row, name = lexicon.meanings.search(aims[rows], BY_MEANING, self._usable)
                hits.append((rows[row], name))
            if Part.HIERARCHY in parts:
                text, name = map(np.concatenate, zip(*hits[1:], strict=True))
                keys = distinct(text << 32 | concept_of[name])
                text, concept = keys >> 32, keys & 0xFFFFFFFF
                best = best_rows(text, 2 + cosines(aims[text], lexicon.concept_vectors[concept]), WITH_PARENTS)
                child, parent = self._index.parents.take(concept[best])
                hits.append(self._labels(text[best][child], parent))
        if self._memory:
            hits.append(self._labels(seen[0], self._memory.concepts[seen[1]]))
        keys = distinct(np.concatenate([text << 32 | name for text, name in hits]))
        return keys >> 32, keys & 0xFFFFFFFF

    def _labels(self, text: Ints, concept: Ints) -> tuple[Ints, Ints]:
        named = self._first_names[concept] < self._first_names[concept + 1]
        text, name = text[named], self._first_names[concept[named]]
        worded = self.lexicon.words.offsets[name] < self.lexicon.words.offsets[name + 1]
        return self._within_branch(text[worded], name[worded])

    def _within_branch(self, text: Ints, name: Ints) -> tuple[Ints, Ints]:
        return (text, name) if self._usable is None else (text[self._usable[name]], name[self._usable[name]])

    def _recall(self, queries: Queries) -> tuple[Ints, Ints]:
        """The seen texts that are like each text, as (text, name in the memory's lexicon)."""
        if not self._memory:
            return np.empty(0, int), np.empty(0, int)
        lexicon = self._memory.lexicon
        exact = lexicon.exact(queries.phrases)
        rows = _without(queries, exact[0])
        row, name = lexicon.meanings.search(queries.vectors[rows], FROM_MEMORY, None)
        hits = (exact, lexicon.subphrases(queries, rows), (rows[row], name))
        keys = distinct(np.concatenate([text << 32 | name for text, name in hits]))
        return keys >> 32, keys & 0xFFFFFFFF

    def _add_memory(self, listing: Listing, queries: Queries, text: Ints, name: Ints) -> None:
        """A seen text counts as a name of its concept, and has features of its own."""
        if not self._memory:
            return
        pair, candidate = matches(listing.text << 32 | listing.concept, text << 32 | self._memory.concepts[name])
        text, name, size = text[pair], name[pair], len(listing.text)
        pairs = compare(queries, text, self._memory.lexicon, name)
        for key, values in pairs.items():
            listing.features[key] = np.maximum(listing.features[key], _best_of(candidate, values, size))
        votes = np.bincount(candidate, self._memory.documents[name] * (pairs["words.both"] == 1), size)
        for key in ("meaning.cosine", "meaning.both", "meaning.name_covered", "meaning.heads", "spelling.ratio"):
            listing.features[f"{key}_seen"] = group_max(candidate, pairs[key].astype(np.float32), size)
        listing.features["seen.votes"] = np.log1p(votes)
        listing.features["seen.rival_votes"] = np.log1p(np.bincount(listing.text, votes)[listing.text] - votes)

    def _of_concepts(self, listing: Listing, queries: Queries) -> Features:
        text, concept, size = listing.text, listing.concept, len(listing.text)
        closeness = np.maximum(listing.features["meaning.both"], 0).astype(np.float32)
        row, parent = self._index.parents.take(concept)
        edge, above = matches(text << 32 | concept, text[row] << 32 | parent)
        below, label = row[edge], self._first_names[concept]
        features: Features = {
            "meaning.concept": cosines(queries.vectors[text], self.lexicon.concept_vectors[concept]),
            "prior.names": np.log(self._first_names[concept + 1] - self._first_names[concept]),
            "prior.label_words": np.log1p(self.lexicon.words.offsets[label + 1] - self.lexicon.words.offsets[label]),
            "hierarchy.information": self._information[concept],
            "hierarchy.leaf": self._information[concept] == 1,
            "hierarchy.parents": np.log1p(np.bincount(row, minlength=size)),
            "hierarchy.children_found": np.log1p(np.bincount(above, closeness[below], size)),
            "hierarchy.best_child": group_max(above, closeness[below], size),
            "hierarchy.best_parent": group_max(below, closeness[above], size),
        }
        if self._counts is not None:
            features["seen.count"] = np.log1p(self._counts[concept])
        return features

    def _of_texts(self, listing: Listing, queries: Queries) -> Features:
        phrases, (size, capitals) = queries.phrases, queries.shapes.T.astype(np.float32)
        number = self.lexicon.word_numbers(queries)
        counts = np.where(number < 0, 0, self.lexicon.word_counts[number])[phrases.words]
        features = {
            "text.words": np.log1p(phrases.sizes),
            "text.characters": np.log1p(size),
            "text.symbol": size <= MAX_SYMBOL,
            "text.capitals": capitals / np.maximum(size, 1),
            "text.unknown_words": np.bincount(phrases.owners, counts == 0, len(size)) / np.maximum(phrases.sizes, 1),
            "text.head_count": np.log1p(np.bincount(phrases.owners, counts * phrases.heads, len(size))),
            "text.weight": np.log1p(queries.lengths),
            "text.candidates": np.log1p(np.bincount(listing.text, minlength=len(size))),
        }
        return {key: values[listing.text] for key, values in features.items()}


def _may_name(text: str) -> bool:
    return not _NUMBER.fullmatch(text) or _REGISTRY_NUMBER.fullmatch(text) is not None


def _without(queries: Queries, matched: Ints) -> Ints:
    """The texts that have words, and are not among `matched`."""
    return np.flatnonzero((queries.phrases.sizes > 0) & (np.bincount(matched, minlength=len(queries.texts)) == 0))


def _best_of(candidate: Ints, values: Floats | Bools | Ints, size: int) -> Floats:
    return group_max(candidate, values.astype(np.float32), size, -np.inf)


def _admissible(listing: Listing, queries: Queries) -> Bools:
    """Hypo- is never hyper-, and a symbol that is a name as typed is not that name in another case."""
    typed = listing.features["keys.typed"] > 0
    symbol = (queries.shapes[:, 0] <= MAX_SYMBOL) & (np.bincount(listing.text, typed, len(queries.texts)) > 0)
    admissible: Bools = (listing.features["words.polarity"] > 0) & (typed | ~symbol[listing.text])
    return admissible


def _take(listing: Listing, rows: Bools) -> Listing:
    features: Features = {key: values[rows] for key, values in listing.features.items()}
    return Listing(listing.text[rows], listing.concept[rows], listing.name[rows], features)


def _relative(listing: Listing, texts: int) -> Features:
    features: Features = {}
    for key in (*_RELATIVE, "keys.label", "keys.typed"):
        best = _best_of(listing.text, listing.features[key], texts)[listing.text]
        features[f"{key}_gap"] = listing.features[key] - best
    return features
