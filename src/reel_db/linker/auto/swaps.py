"""Which differences between two names change the concept, as counted in an ontology's own names.

Two names that are equal but for one word give a swap. It is harmless where both name one concept ("renal failure",
"kidney failure"), and a contrast where they name siblings ("left atrium", "right atrium").
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest

from reel_db.arrays import Arrays, Bools, Floats, Ints, Keys, among, distinct, group_max, matches, run_starts, spread
from reel_db.index.concepts import NAME_KINDS, Index
from reel_db.linker.auto.affixes import Affix, AffixRules
from reel_db.linker.auto.lexicon import Lexicon

# In place of a pair's second word: the first word is left out, or gives way to any other.
NOTHING, ANYTHING = np.uint64(0), np.uint64(1)
# Longer names are systematic ones, whose words are only locants and radicals.
MAX_WORDS = 8
# A larger set of names that differ in one place is a list, such as of organs. It says little about any two of them.
MAX_ALTERNATIVES = 8
# Two words are opposites if they tell apart this many pairs of siblings, and this many times as many as they leave
# in one concept. Each must also have the other in this share of its contrasts, which "kidney" and "liver" do not.
MIN_CONTRASTS, MIN_ODDS, MIN_SHARE = 3, 4, 0.1
# A word takes on another's opposites if this many concepts, and this share of those that have it, use either for the
# other. That holds only for opposites that many siblings bear out.
MIN_SYNONYMS, MIN_SYNONYM_SHARE, WELL_ATTESTED = 6, 0.15, 10
# And only if the concepts that show it are this many times those that have both the word and the opposite.
MIN_IMPLIED_ODDS = 15
_LOW = 0xFFFFFFFF
_MIX = np.uint64(0x9E3779B97F4A7C15)  # spreads a concept's number over all the bits of a key


class Swaps(NamedTuple):
    """Pairs of word keys, each in both orders."""

    word: Keys
    other: Keys
    same: Floats  # the concepts in which the swap is harmless
    differ: Floats  # the concepts that it tells from a sibling
    opposite: Bools

    def take(self, rows: Ints | Bools) -> "Swaps":
        return Swaps(*(column[rows] for column in self))  # type: ignore[arg-type]

    @staticmethod
    def merge(*tables: "Swaps") -> "Swaps":
        """Sorted. A pair keeps its highest counts, so that an ontology that is in two tables counts once."""
        rows = Swaps(*map(np.concatenate, zip(*tables, strict=True)))
        rows = rows.take(np.lexsort((rows.other, rows.word)))
        first = np.flatnonzero(run_starts(rows.word, rows.other))
        highest: list[Any] = [np.maximum.reduceat(column, first) for column in rows[2:]]
        return Swaps(rows.word[first], rows.other[first], *highest)


def count_swaps(index: Index, lexicon: Lexicon) -> Swaps:
    """A frame is a name's bag of words less one of them. Names with equal frames differ in that word alone."""
    names, size = _short_synonyms(index, lexicon), len(lexicon.word_keys)
    name, place = lexicon.places(names)
    word, concept = lexicon.words.values[place].astype(np.int64), index.name_concept[names].astype(np.int64)
    bags = np.add.reduceat(lexicon.word_keys[word], np.flatnonzero(run_starts(name)))
    frame, modifier = bags[name] - lexicon.word_keys[word], lexicon.word_modifiers
    kept = (frame != 0) & ~lexicon.word_numbers[word]
    frame, word, name = frame[kept], word[kept], name[kept]
    owner = concept[name]

    in_concept = frame + owner.astype(np.uint64) * _MIX
    dropped = among(in_concept, bags + concept.astype(np.uint64) * _MIX)
    narrows = among(frame, bags) & ~dropped
    swapped = _alternatives(in_concept, word, word, owner)[0]
    # MeSH files "flaccid paraplegia" and "spastic paraplegia" under "paraplegia". That makes them no synonyms.
    rows = np.flatnonzero(~(dropped & modifier[word]))
    harmless = _alternatives(in_concept[rows], word[rows], word[rows], owner[rows])[1]
    child, parent = index.parents.take(owner)
    # Names that differ in a modifier are siblings' names, even where the hierarchy keeps them apart.
    loose = np.flatnonzero(modifier[word])
    child, parent = np.concatenate([child, loose]), np.concatenate([parent, np.full(len(loose), len(index))])
    telling, contrasts, weights = _alternatives(
        frame[child] + parent.astype(np.uint64) * _MIX, owner[child], word[child], owner[child]
    )

    def concepts(rows: Ints | Bools) -> Floats:
        return np.bincount(distinct(word[rows] << 32 | owner[rows]) >> 32, minlength=size).astype(np.float32)

    pairs, place = np.unique(np.concatenate([harmless, contrasts]), return_inverse=True)
    same = np.bincount(place[: len(harmless)], minlength=len(pairs)).astype(np.float32)
    differ = np.bincount(place[len(harmless) :], weights, len(pairs)).astype(np.float32)
    one, other, told = pairs >> 32, pairs & _LOW, concepts(child[telling])
    opposite = (differ >= MIN_CONTRASTS) & (differ >= MIN_ODDS * same) & modifier[one] & modifier[other]
    opposite &= differ >= MIN_SHARE * np.maximum(told[one], told[other])
    # A word seldom stands beside its synonym, as "motor" does beside "sensory".
    same *= same / (same + _concepts_with_both(pairs, same > 1, name, word, owner)).clip(1)
    keys, never = lexicon.word_keys, np.zeros(size, bool)
    tables = (
        Swaps(keys[one], keys[other], same, differ, opposite),
        Swaps(keys, np.full(size, NOTHING), concepts(dropped), concepts(narrows), never),
        Swaps(keys, np.full(size, ANYTHING), concepts(swapped), told, never),
    )
    return Swaps.merge(*(table.take(table.same + table.differ >= 1) for table in tables))


def _concepts_with_both(pairs: Ints, wanted: Bools, name: Ints, word: Ints, concept: Ints) -> Ints:
    """For each wanted pair, the concepts with both its words in one name. The other arrays have a row for each word."""
    rows = np.flatnonzero(among(word, pairs[wanted] >> 32))
    one, other = (rows[side] for side in matches(name[rows], name[rows]))
    found, pair = matches(pairs, word[one] << 32 | word[other])
    return np.bincount(distinct(pair << 32 | concept[one[found]]) >> 32, minlength=len(pairs)) * wanted


def implied_opposites(index: Index, lexicon: Lexicon, swaps: Swaps) -> Swaps:
    """A concept that one name calls a "cancer" another calls "malignant". So "cancer" is opposed to "benign" too."""
    opposites = swaps.take(swaps.opposite & (swaps.differ >= WELL_ATTESTED))
    names, keys = _short_synonyms(index, lexicon), lexicon.word_keys
    name, place = lexicon.places(names)
    word = lexicon.words.values[place].astype(np.int64)
    name, word = name[real := ~lexicon.word_marks[word]], word[real]
    concept, polar = index.name_concept[names[name]].astype(np.int64), among(keys, opposites.word)[word]
    entries = distinct(concept << 32 | word)

    # Each (concept, polar word, word) as one number; and those of them that stand together in one name.
    polar_entries, entry = np.unique((concept << 32 | word)[polar], return_inverse=True)
    row, other = matches(entries >> 32, polar_entries >> 32)
    which, beside = matches(name, name[polar])
    together = distinct(entry[which] << 32 | word[beside])
    apart = ~among(row << 32 | entries[other] & _LOW, together)
    beside_polar = polar_entries[row] << 32 | entries[other] & _LOW
    pairs, counts = np.unique(beside_polar[apart], return_counts=True)
    in_one_name, in_one_concept = np.sort(polar_entries[together >> 32] << 32 | together & _LOW), np.sort(beside_polar)

    needed = np.maximum(MIN_SYNONYMS, MIN_SYNONYM_SHARE * np.bincount(entries & _LOW)[pairs & _LOW])
    alike = counts >= np.maximum(needed, MIN_ODDS * _times(in_one_name, pairs))
    pairs, counts = pairs[alike], counts[alike]
    pair, place = matches(opposites.word, keys[pairs >> 32])
    implying, opposed = pairs[pair] & _LOW, opposites.other[place]
    known, number = lexicon.find_words(opposed)
    implied = number.astype(np.int64) << 32 | implying[known]
    kept = keys[implying] != opposed
    kept[known] &= _times(in_one_name, implied) == 0
    kept[known] &= MIN_IMPLIED_ODDS * _times(in_one_concept, implied) <= counts[pair[known]]
    kept &= ~among(keys[implying] + opposed, (swaps.word + swaps.other)[swaps.same > swaps.differ])
    ends, nil = (keys[implying[kept]], opposed[kept]), np.zeros(2 * np.count_nonzero(kept), np.float32)
    return Swaps(np.concatenate(ends), np.concatenate(ends[::-1]), nil, nil, nil == 0)


def _times(ordered: Ints, values: Ints) -> Ints:
    """How often each value occurs."""
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)


def _short_synonyms(index: Index, lexicon: Lexicon) -> Ints:
    names = lexicon.searched
    short = np.diff(lexicon.words.offsets)[names] <= MAX_WORDS
    return names[short & (index.name_kind[names] <= NAME_KINDS.index("RELATED"))]


def _alternatives(frame: Keys, side: Ints, word: Ints, concept: Ints) -> tuple[Ints, Ints, Floats]:
    """The rows whose frame has another side, and the pairs (word << 32 | word) across sides, with their weights.

    A pair is given once for each concept. Where a frame has n other sides, each of them weighs 1 / n.
    """
    order = np.argsort(frame)
    starts = run_starts(frame[order])
    order = order[~(starts & np.append(starts[1:], True))]
    group = np.cumsum(run_starts(frame[order])) - 1
    sizes, sides = np.bincount(group), np.bincount(distinct(group << 32 | side[order]) >> 32)
    small = np.flatnonzero(sizes[group] <= MAX_ALTERNATIVES)
    row, column = spread((np.cumsum(sizes) - sizes)[group[small]], sizes[group[small]])
    rivals, one, other = sides[group[small[row]]] - 1, order[small[row]], order[column]
    across = (side[one] != side[other]) & (word[one] != word[other])
    pairs = (word[one] << 32 | word[other])[across]
    keys, place = np.unique(
        pairs.astype(np.uint64) * _MIX + concept[one[across]].astype(np.uint64), return_inverse=True
    )
    weights = group_max(place, 1 / rivals[across], len(keys))
    return order[sides[group] > 1], group_max(place, pairs, len(keys)), weights


class Usage:
    """What ships: the swaps of several ontologies and of plain English, and the same for beginnings and endings."""

    def __init__(self, arrays: Arrays, swaps: Callable[[], Swaps]) -> None:
        self.arrays = arrays
        self.swaps = swaps  # a function, since they are needed only while an index is built

    @staticmethod
    def of(swaps: Swaps, prefixes: Sequence[Affix], suffixes: Sequence[Affix]) -> "Usage":
        rules = msgspec.json.encode([prefixes, suffixes])
        digest = xxh3_64_hexdigest(b"".join([rules, *(column.tobytes() for column in swaps)]))
        return Usage({"affixes": np.frombuffer(rules, np.uint8), "digest": np.array(digest)}, lambda: swaps)

    @cached_property
    def digest(self) -> str:
        return str(self.arrays["digest"])

    @property
    def affixes(self) -> list[list[Affix]]:
        """The prefixes, and the suffixes."""
        return msgspec.json.decode(self.arrays["affixes"].tobytes(), type=list[list[Affix]])

    @cached_property
    def affix_rules(self) -> list[AffixRules]:
        return list(map(AffixRules, self.affixes, ("prefixes", "suffixes")))
