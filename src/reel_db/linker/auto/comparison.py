"""How alike a text and a name are. Every feature is higher for a better match, so a concept takes its names' best."""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Prefix
from rapidfuzz.process import cpdist

from reel_db.arrays import Bools, Floats, Ints, among, group_max, spread
from reel_db.learning.features import Features
from reel_db.linker.auto.contrast import QueryWords, Roles
from reel_db.linker.auto.lexicon import MAX_SYMBOL, Lexicon, Queries, Texts
from reel_db.linker.auto.vectors import cosines

# A shorter name is proof only as typed; and never if it is one letter or two capitals, which can stand for anything.
MIN_SURE = 3
# Two words in different places are alternatives only if their vectors are this close.
MIN_ALTERNATIVE = 0.4
# Two words may be forms of one ("bridging", "bridged") if the shorter has at most this many letters after their stem,
# and the longer at most twice as many.
MAX_ENDING = 3


class _Side(NamedTuple):
    """The words of one side of many pairs."""

    pair: Ints
    word: Ints
    position: Ints  # from 0
    weight: Floats
    head: Bools
    mark: Bools
    polarity: Ints

    @staticmethod
    def of(texts: Texts, rows: Ints) -> "_Side":
        pair, place = texts.places(rows)
        word = texts.words.values[place]
        traits = (texts.word_lengths[word], texts.heads[place], texts.word_marks[word], texts.word_polarities[word])
        return _Side(pair, word, place - texts.words.offsets[rows][pair], *traits)


def compare(queries: Queries, text: Ints, lexicon: Lexicon, name: Ints, wording: QueryWords | None = None) -> Features:
    """A value of each feature for each (text, name) pair. Those of swaps need the `wording`."""
    features = _spelling(queries, text, lexicon, name) | _words(queries, text, lexicon, name, wording)
    same, shuffled = features["keys.same_words"] > 0, features["words.both"] == 1
    # With the same words, and numbers that belong to other ones, it is an isomer.
    isomer = shuffled & (queries.locants[text] > 1) & (lexicon.locants[name] > 1)
    features["words.compatible"] = same | ((features["words.compatible"] > 0) & ~isomer)
    return features


def _spelling(queries: Queries, text: Ints, lexicon: Lexicon, name: Ints) -> Features:
    joined = queries.phrases.joined
    names, place = np.unique(name, return_inverse=True)
    spelt = lexicon.joined.take(names)
    left, right = np.array(joined, object)[text].tolist(), np.array(spelt, object)[place].tolist()
    length = np.fromiter(map(len, joined), np.float32, len(joined))[text]
    other = np.fromiter(map(len, spelt), np.float32, len(spelt))[place]
    common = cpdist(left, right, scorer=LCSseq.similarity, dtype=np.float32)
    edits = length + other - 2 * common
    typed, lowered, punctuated, bound = (queries.keys[text] == lexicon.keys[name]).T
    (size, capitals), (name_size, name_capitals) = queries.shapes[text].T, lexicon.shapes[name].T
    same, acronym = (edits == 0) | bound, (name_capitals > 0) & (name_size <= 2 * MAX_SYMBOL)
    mended_text, mended_name = lexicon.swapped(queries, *queries.misspellings)
    plain = (size > MAX_SYMBOL) | (capitals == 0)
    return {
        "keys.normal": edits == 0,
        "keys.same_words": same,
        "keys.typed": typed,
        "keys.lowered": lowered,
        "keys.punctuated": punctuated,
        "keys.sure": (typed & (size - (capitals > 0) > 1)) | (same & (size >= MIN_SURE) & ~acronym & plain),
        "keys.same_shape": same & (typed | (size > MAX_SYMBOL) | ((capitals > 0) == (name_capitals > 0))),
        "keys.word_name": ~acronym,
        "keys.ordinary": same & (name_capitals < name_size / 2),
        "spelling.ratio": 2 * common / (length + other),
        "spelling.text_share": common / length,
        "spelling.name_share": common / other,
        "spelling.edits": 1 / (1 + edits),
        "spelling.mended": same | among(text << 32 | name, mended_text << 32 | mended_name),
    }


def _words(queries: Queries, text: Ints, lexicon: Lexicon, name: Ints, wording: QueryWords | None) -> Features:
    """Each word is set against every word of the other side, and keeps its closest."""
    pairs, left, right = len(text), _Side.of(queries, text), _Side.of(lexicon, name)
    sizes = np.bincount(right.pair, minlength=pairs)
    row, column = spread((np.cumsum(sizes) - sizes)[left.pair], sizes[left.pair])
    keys, cell = np.unique(left.word[row].astype(np.int64) << 32 | right.word[column], return_inverse=True)
    words, name_words = keys >> 32, keys & 0xFFFFFFFF
    cosine = cosines(queries.word_vectors, words, lexicon.word_vectors, name_words)
    same = queries.word_keys[words] == lexicon.word_keys[name_words]
    # One number is not like another, however close their vectors; and only the same word scores a full 1.
    marked = queries.word_marks[words] | lexicon.word_marks[name_words]
    likeness = np.where(same, np.float32(1), np.minimum(cosine, np.float32(0.99)) * ~marked)[cell]
    found, name_found = group_max(row, likeness, len(left.pair)), group_max(column, likeness, len(right.pair))
    products = np.bincount(left.pair[row], cosine[cell] * left.weight[row] * right.weight[column], pairs)
    ours, theirs = _coverage(left, found, pairs), _coverage(right, name_found, pairs)
    heads = np.flatnonzero(left.head[row] & right.head[column])
    # Hypo- is never hyper-; and a name that differs only in a number, letter, sign or affix is a sibling's.
    opposed = _polarity(left, found, pairs) * _polarity(right, name_found, pairs) < 0
    clash = np.maximum(ours["words.marks"], theirs["words.marks"]) < 0
    rivals = np.flatnonzero(((queries.word_roots[words] == lexicon.word_roots[name_words]) & ~same)[cell])
    telling = left.mark.copy(), right.mark.copy()
    telling[0][row[rivals]] = telling[1][column[rivals]] = True
    sibling = _lacks_only(left, found, telling[0], pairs) & _lacks_only(right, name_found, telling[1], pairs)
    swaps: Features = {}
    if wording:
        harmless, contrast = wording.partners.between(words, name_words)
        akin = np.maximum(harmless, _one_stem(queries, words, lexicon, name_words, ~same & (contrast == 0)))[cell]
        for side, place, roles, coverage in (
            (left, row, wording.roles, ours),
            (right, column, wording.name_roles, theirs),
        ):
            coverage |= _swap_coverage(side, roles, group_max(place, harmless[cell], len(side.pair)), pairs)
            coverage["contrast.stems"] = _share(side, roles, group_max(place, akin, len(side.pair)), pairs)
        # A swap is between two words that the other side lacks.
        swapped = np.flatnonzero((found < 1)[row] & (name_found < 1)[column])
        pair, swap = left.pair[row[swapped]], cell[swapped]
        modifiers = lexicon.word_modifiers[name_words[swap]] | ~right.head[column[swapped]]
        unknown = cosine[swap] * (1 - harmless[swap]) * wording.name_roles.telling[name_words[swap]]
        # A near miss is a name that is the text but for one swap, of a word that is spelt as it was meant.
        alike = (left.position[row[swapped]] == right.position[column[swapped]]) | (contrast[swap] > 0)
        lone = (np.bincount(pair, minlength=pairs) == 1)[pair] & (alike | (cosine[swap] > MIN_ALTERNATIVE))
        near = lone * (1 - harmless[swap]) * ~among(words[swap], queries.misspellings.word)
        swaps = {
            "contrast.near_miss": group_max(pair, near, pairs),
            "contrast.near_modifier_miss": group_max(pair, near * modifiers, pairs),
            "contrast.near_contrast": group_max(pair, near * contrast[swap], pairs),
            "contrast.both": ours["contrast.covered"] * theirs["contrast.covered"],
            "contrast.stems_both": ours["contrast.stems"] * theirs["contrast.stems"],
            "contrast.near_stem": group_max(pair, near * akin[swapped], pairs),
            "contrast.contrast": -group_max(pair, contrast[swap], pairs),
            "contrast.near_modifier": -group_max(pair, unknown * modifiers, pairs),
        }
    return (
        swaps
        | {key.replace(".", ".text_"): values for key, values in ours.items()}
        | {key.replace(".", ".name_"): values for key, values in theirs.items()}
        | {
            "meaning.cosine": products / (queries.lengths[text] * lexicon.lengths[name]),
            "meaning.both": ours["meaning.covered"] * theirs["meaning.covered"],
            "meaning.heads": group_max(left.pair[row[heads]], likeness[heads], pairs),
            "words.both": ours["words.covered"] * theirs["words.covered"],
            "words.marks_agree": ~clash,
            "words.compatible": ~opposed & ~sibling,
        }
    )


def _coverage(side: _Side, found: Floats, pairs: int) -> dict[str, Floats]:
    """How much of one side the other accounts for."""
    total, missing = np.bincount(side.pair, side.weight, pairs), found < 1
    return {
        "words.covered": 1 - np.bincount(side.pair, side.weight * missing, pairs) / total,
        "words.missing": -np.log1p(np.bincount(side.pair, missing, pairs)),
        "words.marks": -np.minimum(np.bincount(side.pair, side.mark & missing, pairs), 2.0),
        "meaning.covered": np.bincount(side.pair, side.weight * found, pairs) / total,
        "meaning.weakest": -group_max(side.pair, (1 - found) * ~side.mark, pairs),
        "meaning.heaviest_gap": -group_max(side.pair, (1 - found) * side.weight, pairs),
        "meaning.head": np.bincount(side.pair, found * side.head, pairs).astype(float),
    }


def _swap_coverage(side: _Side, roles: Roles, found: Floats, pairs: int) -> dict[str, Floats]:
    """The same, where only a known harmless swap accounts for a word, and a word weighs what it does in names."""
    weight, telling = roles.weight[side.word], roles.telling[side.word] * (1 - found)
    return {
        "contrast.covered": _share(side, roles, found, pairs),
        "contrast.heaviest_gap": -group_max(side.pair, weight * (1 - found), pairs),
        "contrast.modifier_gap": -group_max(side.pair, telling * ~side.head, pairs),
        "contrast.head_gap": -group_max(side.pair, telling * side.head, pairs),
    }


def _share(side: _Side, roles: Roles, found: Floats, pairs: int) -> Floats:
    weight = roles.weight[side.word]
    return np.bincount(side.pair, weight * found, pairs) / np.bincount(side.pair, weight, pairs)


def _one_stem(queries: Queries, words: Ints, lexicon: Lexicon, name_words: Ints, wanted: Bools) -> Bools:
    """Whether each wanted pair of words differs in its endings alone, and not as two chemicals do."""
    rows = np.flatnonzero(wanted & (queries.word_stems[words] == lexicon.word_stems[name_words]))
    rows = rows[queries.word_roots[words[rows]] != lexicon.word_roots[name_words[rows]]]
    left = [queries.phrases.vocabulary[n] for n in words[rows].tolist()]
    right = lexicon.spellings.take(name_words[rows])
    stem = cpdist(left, right, scorer=Prefix.similarity)
    endings = np.array([list(map(len, left)), list(map(len, right))], int) - stem
    found = np.zeros(len(words), bool)
    found[rows] = (endings.min(axis=0) <= MAX_ENDING) & (endings.max(axis=0) <= np.minimum(2 * MAX_ENDING, stem))
    return found


def _polarity(side: _Side, found: Floats, pairs: int) -> Floats:
    """Above 0 if the side's unmatched words say hyper-, and below if they say hypo-."""
    return np.bincount(side.pair, side.polarity * (found < 1), pairs).astype(float)


def _lacks_only(side: _Side, found: Floats, telling: Bools, pairs: int) -> Bools:
    """Whether the side has unmatched words, and all of them are of the kind that tells siblings apart."""
    missing = np.bincount(side.pair, found < 1, pairs)
    only: Bools = (missing > 0) & (missing == np.bincount(side.pair, (found < 1) & telling, pairs))
    return only
