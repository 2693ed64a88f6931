"""A text's candidates and their probabilities, whatever document it stands in."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reel_db.arrays import (
    Bools,
    Floats,
    Ints,
    best_rows,
    blocks,
    group_max,
    matches,
    run_starts,
)
from reel_db.index import hierarchy
from reel_db.index.concepts import NAME_KINDS, Index
from reel_db.learning.features import Features
from reel_db.learning.network import list_softmax
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto.comparison import compare
from reel_db.linker.auto.contrast import MIN_HARMLESS, Contrast, QueryWords
from reel_db.linker.auto.lexicon import MAX_SYMBOL, Lexicon, Queries
from reel_db.linker.auto.memory import Memory
from reel_db.linker.auto.retrieval import Hits, Retriever, recall
from reel_db.linker.auto.vectors import cosines, units
from reel_db.linker.auto.weights import Part, Weights

# Candidates that go on to be ranked in their document.
KEPT = 5
# Words whose vectors are this close are forms of one word: "hypertensive" says no more than "hypertension".
MIN_VARIANT = 0.75
# A concept accounts for a whole text from this share of its words up, and two are alike in that within this much.
WHOLLY, ALIKE = 0.85, 0.05
# A longer text in capitals is only typed that way.
MAX_ACRONYM = 7
# A name in capitals was merged in from a catalogue, as MEDIC's are from OMIM, which lists all that an entry touches on.
# Against the same name in ordinary letters it loses odds of about three to one.
CAPITALS = 1.2
# Texts matched at once, and texts remembered (at about 400 bytes each).
BLOCK, MEMO = 1024, 50_000
# glibc returns freed memory to the system, to be faulted in again for the next array, until it has seen a block
# this large freed. Freeing one untouched costs nothing, and saves a tenth of the matching time.
_WORKING_BYTES = 30 << 20

# The columns of a text's matches, whose rows are best first. SURE is 1 for a name that differs in nothing that matters.
CONCEPT, NAME, SIMILARITY, SURE, PROBABILITY, NONE, BROADER, SIBLING = range(8)

_NUMBER = re.compile(r"[\W\d_]*")
_REGISTRY_NUMBER = re.compile(r"\d+(?:[-.]\d+){2,}")  # CAS and EC numbers do name things
# Features that are also given as their distance from the text's best candidate.
_RELATIVE = (
    *("projection.cosine", "meaning.cosine", "meaning.both", "meaning.concept", "words.both", "spelling.ratio"),
    *("prior.names", "keys.label", "keys.typed", "spelling.mended", "contrast.both", "contrast.stems_both"),
    *("projection.target", "contrast.text_in_names", "contrast.text_in_family", "contrast.label_in_text"),
    *("contrast.text_stems", "contrast.label_stems", "meaning.text_covered", "prior.label_weight"),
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

    def take(self, rows: Bools | Ints) -> "Listing":
        features: Features = {key: values[rows] for key, values in self.features.items()}
        return Listing(self.text[rows], self.concept[rows], self.name[rows], features)


class Matcher:
    def __init__(
        self, index: Index, allowed: Bools | None, weights: Weights, memory: Memory | None, counts: Floats | None
    ) -> None:
        self.index = index
        self.weights = weights
        self.memory = memory
        self._counts = counts
        self.lexicon = Lexicon.of(index, weights.vectors)
        self._contrast = Contrast(index, self.lexicon, weights.usage)
        self.information = hierarchy.information_content(index)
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

    def contradict(self, texts: Sequence[str], concepts: Ints) -> Bools:
        """Whether each text has the opposite of a word of its concept."""
        queries, rows = Queries(texts, self.weights.vectors, self.lexicon), np.arange(len(texts))
        return self._contrast.judge(queries, self._contrast.wording(queries), rows, concepts)[1]

    @one_blas_thread()
    def _best(self, texts: Sequence[str]) -> list[Floats]:
        listing, weights = self.listing(texts), self.weights
        logits = weights.matching.logits(weights.visible(listing.features))[:, 0]
        logits -= CAPITALS * _outshouted(listing, len(texts))
        probability, none = list_softmax(logits, listing.text, len(texts))
        rows = best_rows(listing.text, probability.round(9), KEPT)
        text, concept, name, features = listing.take(rows)
        same, narrow = features["keys.same_words"] > 0, self.index.name_kind[name] == NAME_KINDS.index("NARROW")
        unmatched = (features["meaning.text_weakest"] < MIN_VARIANT - 1) | (features["words.text_marks"] < 0)
        says_more = unmatched & (features["contrast.weakest_in_names"] < MIN_HARMLESS)
        broader = np.where(same, narrow, says_more & (weights.breadth.logits(weights.visible(features))[:, 0] > 0))
        renumbered = (features["words.label_marks"] > 0) & (features["contrast.marks_left"] > 0)
        sibling = ~same & (renumbered | (features["contrast.near_label"] > 1 - MIN_HARMLESS))
        similarity = np.maximum(same, features["spelling.ratio"])
        columns = [concept, name, similarity, features["keys.sure"], probability[rows], none[text], broader, sibling]
        table: Floats = np.stack(columns, axis=1).astype(float)
        return [table[start:end] for start, end in pairwise(np.searchsorted(text, np.arange(len(texts) + 1)).tolist())]

    def listing(self, texts: Sequence[str]) -> Listing:
        """Every candidate of each text, with its features."""
        queries = Queries([text if _may_name(text) else "" for text in texts], self.weights.vectors, self.lexicon)
        projected, familiar = self.weights.projection.apply(queries)
        aims, lengths = units(projected)
        seen = remembered = (np.empty(0, int), np.empty(0, int))
        if self.memory:
            seen = recall(self.memory, queries)
            remembered = seen[0], self.memory.concepts[seen[1]]
        exact, unmatched = self.retriever.exact(queries)
        wording = self._contrast.wording(queries)
        inexact = self.retriever.inexact(queries, unmatched, aims, wording.partners)
        listing = self._compared(queries, self.retriever.names(exact, inexact, remembered), wording)
        listing.features.update(dict.fromkeys(_FROM_MEMORY, np.zeros(len(listing.text), np.float32)))
        if self.memory:
            _add_seen(listing, queries, self.memory, seen)
        judged, opposed = self._contrast.judge(queries, wording, listing.text, listing.concept)
        listing.features.update(judged)
        # A word that another of the concept's names has is no miss.
        for key in [key for key in listing.features if key.startswith("contrast.near")]:
            listing.features[key] *= judged["contrast.weakest_in_names"] < 1
        listing = listing.take(_admissible(listing, queries, opposed & (Part.CONTRAST in self.weights.parts)))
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
        features |= self._of_families(listing, len(texts))
        for key in _RELATIVE:
            values = features[key].astype(np.float32)
            features[f"{key}_gap"] = values - group_max(text, values, len(texts), -np.inf)[text]
        return listing

    def _compared(self, queries: Queries, hits: Hits, wording: QueryWords) -> Listing:
        """Each concept gets the best value of each feature among its names."""
        text, name = hits
        pairs, kind = compare(queries, text, self.lexicon, name, wording), self.index.name_kind[name]
        pairs["keys.label"] = (kind == 0) * pairs["words.both"]
        pairs["contrast.label_stems"] = (kind == 0) * pairs["contrast.stems_both"]
        pairs["keys.exact_synonym"] = (kind <= NAME_KINDS.index("EXACT")) * pairs["words.both"]
        pairs["contrast.near_label"] = (kind == 0) * pairs["contrast.near_modifier_miss"]
        pairs["contrast.near_label_contrast"] = (kind == 0) * pairs["contrast.near_contrast"]
        pairs["words.label_marks"] = (kind == 0) & (pairs["words.marks_agree"] == 0)
        pairs["words.label_clashes"] = (kind == 0) & (pairs["words.compatible"] == 0)
        concept = self.index.name_concept[name]
        starts = run_starts(text, concept)
        best = _run_maxima(np.array(list(pairs.values()), np.float32).T.copy(), starts).T.copy()
        merit = pairs["meaning.both"] + pairs["spelling.ratio"] + pairs["keys.typed"] - kind / 100
        closest = name[best_rows(np.cumsum(starts), merit.astype(np.float32), 1)]
        return Listing(text[starts], concept[starts], closest, dict(zip(pairs, best, strict=True)))

    def _of_concepts(self, concept: Ints) -> Features:
        first, words, parents = self.lexicon.first_names, self.lexicon.words.offsets, self.index.parents.offsets
        label, information = first[concept], self.information[concept]
        features: Features = {
            "prior.names": np.log(first[concept + 1] - label),  # much-discussed concepts gather synonyms
            "prior.label_words": np.log1p(words[label + 1] - words[label]),
            "prior.label_weight": np.log1p(self.lexicon.lengths[label]),  # low for a label of common words
            "projection.target": np.log1p(self.weights.projection.times_aimed(self.lexicon.label_keys(concept))),
            "hierarchy.information": information,
            "hierarchy.leaf": information == 1,
            "hierarchy.parents": np.log1p(parents[concept + 1] - parents[concept]),
        }
        features["seen.count"] = np.zeros(len(concept)) if self._counts is None else np.log1p(self._counts[concept])
        return features

    def _of_families(self, listing: Listing, texts: int) -> Features:
        """A parent is better than its children unless one of them, alone, accounts for more of the text."""
        text, concept, _, features = listing
        size, covered = len(text), features["contrast.text_stems"].astype(np.float32)
        child, parent = self.index.parents.take(concept)
        edge, parent = matches(text << 32 | concept, text[child] << 32 | parent)
        child, whole = child[edge], covered >= WHOLLY
        alike = covered[child] >= group_max(parent, covered[child], size)[parent] - ALIKE
        return {
            "hierarchy.under_child": group_max(parent, covered[child] - covered[parent], size),
            "hierarchy.children_alike": np.log1p(np.bincount(parent, alike, size)),
            "hierarchy.children_whole": np.log1p(np.bincount(parent, whole[child], size)),
            "hierarchy.rivals_whole": np.log1p(np.bincount(text, whole, texts)[text] - whole),
        }

    def _of_texts(self, queries: Queries) -> Features:
        phrases, (size, capitals) = queries.phrases, queries.shapes.T.astype(np.float32)
        counts = self.lexicon.frequencies(queries.word_keys)[phrases.words]
        return {
            "text.words": np.log1p(phrases.sizes),
            "text.characters": np.log1p(size),
            "text.symbol": size <= MAX_SYMBOL,
            "text.capitals": capitals / np.maximum(size, 1) * ((size <= MAX_ACRONYM) | (capitals < size / 2)),
            "text.unknown_words": np.bincount(phrases.owners, counts == 0, len(size)) / np.maximum(phrases.sizes, 1),
            "text.head_frequency": np.log1p(np.bincount(phrases.owners, counts * phrases.heads, len(size))),
            "text.weight": np.log1p(queries.lengths),
        }


def _run_maxima(values: Floats, starts: Bools) -> Floats:
    """Of each run of rows, as `np.maximum.reduceat`, which is slow for short runs. Most concepts have one name here."""
    first = np.flatnonzero(starts)
    best, sizes = values[first], np.diff(first, append=len(starts))
    runs, place = np.flatnonzero(sizes > 1), 1
    while len(runs):
        best[runs] = np.maximum(best[runs], values[first[runs] + place])
        runs = runs[sizes[runs] > (place := place + 1)]
    return best


def _may_name(text: str) -> bool:
    return not _NUMBER.fullmatch(text) or bool(_REGISTRY_NUMBER.fullmatch(text))


def _outshouted(listing: Listing, texts: int) -> Bools:
    """The concepts that have the text as a name in capitals only, where another has it in ordinary letters."""
    named, ordinary = (listing.features[key] > 0 for key in ("keys.same_words", "keys.ordinary"))
    rivalled = (np.bincount(listing.text, ordinary, texts) > 0)[listing.text]
    beaten: Bools = named & ~ordinary & rivalled & (listing.features["keys.typed"] == 0)
    return beaten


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


def _admissible(listing: Listing, queries: Queries, opposed: Bools) -> Bools:
    """No concept whose label or every name contradicts the text, unless the text is its name too.

    And a symbol that is a name as typed is not that name in another case.
    """
    features = listing.features
    typed = features["keys.typed"] > 0
    clash = (opposed | (features.pop("words.label_clashes") > 0)) & (features["keys.same_words"] == 0)
    symbol = (queries.shapes[:, 0] <= MAX_SYMBOL) & (np.bincount(listing.text, typed, len(queries.texts)) > 0)
    admissible: Bools = (features["words.compatible"] > 0) & ~clash & (typed | ~symbol[listing.text])
    return admissible
