"""The names that a text is compared with. Only a text with no exact match pays for the inexact searches."""

from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Bools, Ints, among, best_rows, distinct, matches, run_starts
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.linker.auto.contrast import Partners
from reel_db.linker.auto.lexicon import Lexicon, Queries
from reel_db.linker.auto.memory import Memory
from reel_db.linker.auto.vectors import Units, cosines
from reel_db.linker.auto.weights import Part
from reel_db.text.phrases import Phrases

# Names fetched by n-grams, by meaning, and from a model's seen texts. Half as many again find hardly more.
BY_SPELLING, BY_MEANING, FROM_MEMORY = 6, 8, 5
# The parents of this many of the best are candidates too, as the ontology may lack the thing itself.
WITH_PARENTS = 3
# A word's opposite is close to it in spelling and meaning, so the names that are found may all say the opposite.
# A text with such a word also gets this many of its best concept's siblings and children, in families up to this size.
RELATIVES, MAX_FAMILY = 3, 12
# A text is also looked up with one word swapped, if the swap is at least this sure to be harmless.
MIN_LIKENESS = 0.4

Hits = tuple[Ints, Ints]  # (text, name)


class Retriever:
    def __init__(self, index: Index, lexicon: Lexicon, allowed: Bools | None, parts: Part) -> None:
        self._index = index
        self._lexicon = lexicon
        self._children = hierarchy.children(index)
        self._usable = None if allowed is None else allowed[index.name_concept]
        self._parts = parts

    def are_names(self, texts: Sequence[str]) -> Bools:
        return np.bincount(self._within_branch(self._lexicon.exact(Phrases(texts)))[0], minlength=len(texts)) > 0

    def exact(self, queries: Queries) -> tuple[Hits, Ints]:
        """The names that are equal to a text, and the texts that have none."""
        exact = self._within_branch(self._lexicon.exact(queries.phrases))
        return exact, _unmatched(queries, exact)

    def names(self, exact: Hits, inexact: list[Hits], also: tuple[Ints, Ints]) -> Hits:
        """Sorted and distinct. `also` holds further (text, concept) pairs."""
        return _union([exact, self._labels(*also), *inexact])

    def inexact(self, queries: Queries, rows: Ints, aims: Units, partners: Partners) -> list[Hits]:
        """For those texts. `aims` are the projected vectors."""
        if not len(rows):
            return []
        lexicon = self._lexicon
        hits = [self._within_branch(lexicon.subphrases(queries, rows))]
        text, name = self._of_texts(rows, lexicon.marked_otherwise(queries))
        hits += [(text, name), self._labels(text, self._index.name_concept[name])]
        harmless = (partners.likeness >= MIN_LIKENESS) & (partners.likeness < 1) & (Part.CONTRAST in self._parts)
        word, stand_in = partners.word[harmless], lexicon.word_keys[partners.other[harmless]]
        hits.append(self._of_texts(rows, lexicon.swapped(queries, word, stand_in)))
        owner, place = queries.places(rows)
        if Part.SPELLING in self._parts:
            which, swap = matches(word, queries.words.values[place])
            row, name = lexicon.grams.search(
                queries.phrases, rows, (owner[which], stand_in[swap]), BY_SPELLING, self._usable
            )
            hits.append((rows[row], name))
            hits.append(self._of_texts(rows, lexicon.swapped(queries, *queries.misspellings)))
        if Part.MEANING in self._parts:
            row, name = lexicon.meanings.search(aims[rows], BY_MEANING, self._usable)
            hits.append((rows[row], name))
        if Part.HIERARCHY in self._parts:
            text, concept = _union([(text, self._index.name_concept[name]) for text, name in hits])
            best = best_rows(text, 2 + cosines(aims, text, lexicon.concept_vectors, concept), WITH_PARENTS)
            text, concept = text[best], concept[best]
            child, parent = self._index.parents.take(concept)
            hits.append(self._labels(text[child], parent))
            polar = rows[owner[among(queries.words.values[place], partners.word[partners.opposite])]]
            first = run_starts(text) & among(text, polar)
            heads = np.concatenate([text[first], text[child[first[child]]]])
            hits.append(self._closest_children(heads, np.concatenate([concept[first], parent[first[child]]]), aims))
        return hits

    def _closest_children(self, text: Ints, concept: Ints, aims: Units) -> Hits:
        small = self._children.offsets[concept + 1] - self._children.offsets[concept] <= MAX_FAMILY
        owner, child = self._children.take(concept[small])
        text = text[small][owner]
        best = best_rows(text, 2 + cosines(aims, text, self._lexicon.concept_vectors, child), RELATIVES)
        return self._labels(text[best], child[best])

    def _of_texts(self, rows: Ints, hits: Hits) -> Hits:
        text, name = self._within_branch(hits)
        return text[wanted := among(text, rows)], name[wanted]

    def _labels(self, text: Ints, concept: Ints) -> Hits:
        """Those concepts' first names. An obsolete concept has none, and one of punctuation is no use."""
        first, offsets = self._lexicon.first_names, self._lexicon.words.offsets
        named = first[concept] < first[concept + 1]
        text, name = text[named], first[concept[named]]
        worded = offsets[name] < offsets[name + 1]
        return self._within_branch((text[worded], name[worded]))

    def _within_branch(self, hits: Hits) -> Hits:
        text, name = hits
        return hits if self._usable is None else (text[self._usable[name]], name[self._usable[name]])


def recall(memory: Memory, queries: Queries) -> Hits:
    """The seen texts that are like each text, as names of the memory's lexicon."""
    exact = memory.lexicon.exact(queries.phrases)
    rows = _unmatched(queries, exact)
    row, name = memory.lexicon.meanings.search(queries.vectors[rows], FROM_MEMORY, None)
    return _union([exact, memory.lexicon.subphrases(queries, rows), (rows[row], name)])


def _unmatched(queries: Queries, hits: Hits) -> Ints:
    """The texts that have words, and no hit."""
    return np.flatnonzero((queries.phrases.sizes > 0) & (np.bincount(hits[0], minlength=len(queries.texts)) == 0))


def _union(hits: Sequence[Hits]) -> Hits:
    keys = distinct(np.concatenate([text << 32 | name for text, name in hits]))
    return keys >> 32, keys & 0xFFFFFFFF
