"""What a document's other mentions say for each candidate: by naming it, or its relatives, or things of its kind."""

from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, best_rows, distinct, group_max, matches
from reel_db.index.concepts import Index
from reel_db.learning.features import Features
from reel_db.linker.auto.matching import Matcher
from reel_db.linker.auto.vectors import cosines

# More mentions than this in support of a concept say nothing further, and the ranker never met more.
MAX_SUPPORT = 5.0
# Concepts that meet only higher up than this are hardly related.
GENERATIONS = 4
# A contested candidate is set against this many of its document's surest concepts, which bounds a book's cost.
MAX_ANCHORS = 24
# A concept is one of those if its mentions together make it this likely.
SURE = 0.7


class Mentioned(NamedTuple):
    """A row for each candidate of a batch."""

    document: Ints
    mention: Ints
    concept: Ints
    belief: Floats  # the probability by the mention's text alone
    exact: Bools


def context_features(rows: Mentioned, contested: Bools, matcher: Matcher) -> Features:
    """Distant relatives and likeness of meaning are worked out only for the `contested` rows, where they can decide."""
    index, vectors = matcher.index, matcher.lexicon.concept_vectors
    keys, place = np.unique(rows.document << 32 | rows.concept, return_inverse=True)
    itself = np.unique(rows.mention << 32 | rows.concept, return_inverse=True)[1]
    sure = rows.belief * rows.exact
    named, exact = np.bincount(place, rows.belief), np.bincount(place, sure)
    child, parent = index.parents.take(keys & 0xFFFFFFFF)
    edge, above = matches(keys, keys[child] >> 32 << 32 | parent)
    below = child[edge]
    support = {
        "context.same": named[place] - np.bincount(itself, rows.belief)[itself],
        "context.same_exact": exact[place] - np.bincount(itself, sure)[itself],
        "graph.parent": np.bincount(below, exact[above], len(keys))[place],
        "graph.child": np.bincount(above, exact[below], len(keys))[place],
    }
    features: Features = {key: np.log1p(np.minimum(values, MAX_SUPPORT)) for key, values in support.items()}

    wanted, size = np.flatnonzero(contested), len(place)
    anchors = np.flatnonzero(named >= SURE)
    anchors = anchors[np.sort(best_rows(keys[anchors] >> 32, named[anchors].astype(float).round(6), MAX_ANCHORS))]
    which, anchor = matches(keys[anchors] >> 32, rows.document[wanted])
    row, anchor = wanted[which], anchors[anchor]
    # A concept that only this mention makes likely is no evidence about it.
    shares = np.bincount(itself, rows.belief)
    pair, share = matches(
        distinct(rows.mention << 32 | rows.concept), rows.mention[row] << 32 | keys[anchor] & 0xFFFFFFFF
    )
    apart = (named[anchor] - np.bincount(pair, shares[share], len(row))).round(6) >= SURE
    row, other = row[apart], keys[anchor[apart]] & 0xFFFFFFFF
    pairs, cell = np.unique(rows.concept[row] << 32 | other, return_inverse=True)
    closeness = {
        "graph.kinship": _kinship(index, matcher.information, pairs >> 32, pairs & 0xFFFFFFFF)[cell],
        "context.likeness": cosines(vectors, pairs >> 32, vectors, pairs & 0xFFFFFFFF)[cell],
    }
    for key, values in closeness.items():
        mean = np.bincount(row, values, size) / (np.bincount(row, minlength=size) + 1)
        for name, each in ((f"{key}_best", group_max(row, values, size)), (f"{key}_mean", mean)):
            rivals = np.bincount(rows.mention, each) / np.maximum(np.bincount(rows.mention, contested), 1)
            features |= {name: each, f"{name}_lead": (each - rivals[rows.mention]) * contested}
    return features


def _kinship(index: Index, information: Floats, concepts: Ints, others: Ints) -> Floats:
    """The information content of each pair's most specific common ancestor (Resnik), within a few generations."""
    known, place = np.unique(np.concatenate([concepts, others]), return_inverse=True)
    owner, ancestor = np.arange(len(known)), known
    lines = [owner << 32 | ancestor]
    for _ in range(GENERATIONS):
        child, ancestor = index.parents.take(ancestor)
        lines.append(distinct(owner[child] << 32 | ancestor))
        owner, ancestor = lines[-1] >> 32, lines[-1] & 0xFFFFFFFF
    lineage = distinct(np.concatenate(lines))
    pair, row = matches(lineage >> 32, place[: len(concepts)])
    ancestor = lineage[row] & 0xFFFFFFFF
    shared = matches(lineage, place[len(concepts) :][pair] << 32 | ancestor)[0]
    return group_max(pair[shared], information[ancestor[shared]], len(concepts))
