"""What a text's words say for and against a concept, given the swaps that keep a meaning and those that change it."""

from typing import Any, NamedTuple

import numpy as np

from reel_db.arrays import (
    Arrays,
    Bools,
    Floats,
    Ints,
    Keys,
    Lists,
    best_rows,
    distinct,
    group_max,
    matches,
    run_starts,
    spread,
)
from reel_db.index.concepts import Index
from reel_db.learning.features import Features
from reel_db.linker import denials
from reel_db.linker.auto.affixes import AffixRules
from reel_db.linker.auto.lexicon import MAX_MARKED_WORDS, Lexicon, Queries, Texts
from reel_db.linker.auto.swaps import ANYTHING, NOTHING, Swaps, Usage, count_swaps, implied_opposites

# Where a concept has a word. Its words are kept in this order, up to a number that bounds the work.
# SYSTEMATIC is for the letters and signs of long synonyms, whose numbers are left out.
LABEL, PARENT, SYNONYM, SYSTEMATIC = range(4)
MAX_CONCEPT_WORDS = 40
# The harmless partners that a word keeps.
MAX_PARTNERS = 12
# A swap counts as harmless from this likeness up, which takes two concepts that show it and none that deny it.
MIN_HARMLESS = 0.6
# A stand-in that is this sure shares a word's opposition to its affixed forms: "afebrile" denies "fever" too.
MIN_STAND_IN = 0.75
# The likeness of a misspelt word to one that it may stand for.
MENDED = 0.9
# Every word keeps this much weight, however common it is and however often synonyms leave it out.
_MIN_WEIGHT = 0.05


class Partners(NamedTuple):
    """For each word of some texts, the lexicon's words that it is known beside, itself among them. Sorted."""

    word: Ints
    other: Ints
    likeness: Floats  # 1 for the word itself; else how sure it is that the swap is harmless
    contrast: Floats  # how sure that it changes the concept
    opposite: Bools

    @staticmethod
    def alike(word: Ints, other: Ints, likeness: Floats | float) -> "Partners":
        """A likeness of -1 makes them opposites."""
        values = np.full(len(word), likeness, np.float32)
        return Partners(word.astype(np.int64), other, values.clip(0), (values < 0).astype(np.float32), values < 0)

    @staticmethod
    def join(*parts: "Partners") -> "Partners":
        columns: list[Any] = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return Partners(*columns)

    def between(self, words: Ints, others: Ints) -> tuple[Floats, Floats]:
        """The likeness and the contrast of each pair, or 0."""
        pair, row = matches(self.word << 32 | self.other, words << 32 | others)
        values = np.zeros((2, len(words)), np.float32)
        values[:, pair] = self.likeness[row], self.contrast[row]
        return values[0], values[1]


class Roles(NamedTuple):
    """What each word does in names."""

    weight: Floats  # high for a rare word that synonyms keep
    telling: Floats  # high for a word that makes another concept when it is swapped or left out


class QueryWords(NamedTuple):
    """What the contrast knows of some texts' words."""

    partners: Partners
    roles: Roles
    name_roles: Roles  # of the lexicon's words


class Contrast:
    def __init__(self, index: Index, lexicon: Lexicon, usage: Usage) -> None:
        arrays = index.part(f"contrast-7-{lexicon.version}-{usage.digest}", lambda _: _build(index, lexicon, usage))
        self._arrays, self._lexicon, self._usage = arrays, lexicon, usage
        self._concept_words = Lists(arrays, "concept_words")

    def wording(self, queries: Queries) -> QueryWords:
        """Every word gets its partners, whichever text it is in, or a text's score would depend on its batch."""
        keys, lexicon, arrays = queries.word_keys, self._lexicon, self._arrays
        words = np.flatnonzero(np.bincount(queries.words.values, minlength=len(keys)))
        owner, pair = matches(arrays["pairs.word"], keys[words])
        counted = Partners(words[owner], *(arrays[f"pairs.{field}"][pair] for field in Partners._fields[1:]))
        spellings = [queries.phrases.vocabulary[n] for n in words.tolist()]
        prefixed, suffixed = (self._derived(rules, words, spellings) for rules in self._usage.affix_rules)
        # "Tolerant" is a form of "tolerance", and so is opposed to "intolerance".
        both = self._derived(self._usage.affix_rules[0], suffixed.word, lexicon.spellings.take(suffixed.other))
        misspelt, meant = lexicon.find_words(queries.misspellings.meant)
        mended = Partners.alike(queries.misspellings.word[misspelt], meant, MENDED)
        same = Partners.alike(*lexicon.find_words(keys), 1)
        joint = Partners.join(same, counted, prefixed, suffixed, self._opposed_too(prefixed), both, mended)
        order = np.argsort(joint.word << 32 | joint.other, kind="stable")
        first = np.flatnonzero(run_starts(joint.word[order], joint.other[order]))
        best: list[Any] = [np.maximum.reduceat(column[order], first) for column in joint[2:]]
        # What the names show of two words outweighs what their affixes suggest.
        best[-1] &= joint.opposite[order[first]] | (joint.likeness[order[first]] < 0.5)
        partners = Partners(joint.word[order[first]], joint.other[order[first]], *best)
        roles = _roles(arrays, keys, lexicon.frequencies(keys), len(lexicon.searched))
        return QueryWords(partners, roles, Roles(arrays["weight"], arrays["telling"]))

    def _derived(self, rules: AffixRules, words: Ints, spellings: list[str]) -> Partners:
        owner, other, likeness = rules.variants(spellings, self._arrays)
        return Partners.alike(words[owner], other, likeness)

    def _opposed_too(self, opposites: Partners) -> Partners:
        """The sure stand-ins of those opposites."""
        owner, pair = matches(self._arrays["pairs.word"], self._lexicon.word_keys[opposites.other])
        sure = self._arrays["pairs.likeness"][pair] >= MIN_STAND_IN
        return Partners.alike(opposites.word[owner[sure]], self._arrays["pairs.other"][pair[sure]], -1)

    def judge(self, queries: Queries, wording: QueryWords, text: Ints, concept: Ints) -> tuple[Features, Bools]:
        """Features of each (text, concept) pair from all the concept's names, and whether the text contradicts it."""
        size, partners = len(text), wording.partners
        owner, place = queries.places(np.arange(len(queries.texts)))
        entries, times = np.unique(owner << 32 | _signed(queries, owner, place), return_counts=True)
        entry_text, entry_word, denied = entries >> 32, (entries & 0xFFFFFFFF) >> 1, entries & 1
        entry, pair = matches(partners.word, entry_word)
        useful = (partners.likeness[pair] > 0) | partners.opposite[pair]
        entry, pair = entry[useful], pair[useful]
        keys = entry_text[entry] << 32 | partners.other[pair] << 1 | denied[entry]
        itself = np.flatnonzero(partners.likeness[pair] == 1)  # whose denial is an opposite too
        likeness = np.where(partners.opposite[pair], np.float32(-1), partners.likeness[pair])
        keys, entry = np.concatenate([keys, keys[itself] ^ 1]), np.concatenate([entry, entry[itself]])
        likeness, order = np.concatenate([likeness, -likeness[itself]]), np.argsort(keys)

        starts = self._concept_words.offsets[concept]
        candidate, position = spread(starts, self._concept_words.offsets[concept + 1] - starts)
        word, role = self._concept_words.values[position], self._arrays["concept_roles"][position]
        row, link = matches(keys[order], text[candidate] << 32 | word)
        entry, likeness = entry[order[link]], likeness[order[link]]
        in_label, in_parent, in_synonym = role >> SYSTEMATIC + 1, role >> PARENT & 1, role >> SYNONYM & 1

        in_systematic = role >> SYSTEMATIC & 1

        # A slot for each word of each candidate's text.
        bounds = np.searchsorted(entry_text, np.arange(len(queries.texts) + 1))
        sizes = np.diff(bounds)[text]
        slot_owner, slot_entry = spread(bounds[text], sizes)
        slot = (np.cumsum(sizes) - sizes - bounds[text])[candidate[row]] + entry
        same, slots = likeness == 1, len(slot_owner)
        named = group_max(slot, likeness * ((in_label | in_synonym)[row] > 0), slots)
        inherited = group_max(slot, likeness, slots)
        said = np.bincount(row, same * times[entry], len(word))  # how often the text has each of the concept's words
        surplus = times[slot_entry] > np.bincount(slot, same * in_label[row], slots)
        against_label = surplus[slot] & (in_label > said)[row]
        against_rest = (likeness < 0) & (named[slot] < np.float32(MENDED)) & (said[row] == 0)
        opposed = (likeness < 0) & against_label | against_rest & (in_synonym[row] > 0)
        opposed |= against_rest & (in_systematic[row] > 0) & (inherited[slot] < 1)
        # In "absent/small" for "aplasia/hypoplasia", each of two opposites has a match of its own.
        reworded = group_max(row, likeness * ~same, len(word)) >= MIN_HARMLESS
        opposed &= ~(reworded[row] & (named[slot] >= MIN_HARMLESS))

        weight = wording.roles.weight[entry_word[slot_entry]]
        polar = np.bincount(partners.word, partners.opposite, len(queries.word_keys))[entry_word[slot_entry]] > 0
        found, label_weight = group_max(row, likeness, len(word)), wording.name_roles.weight[word >> 1] * (in_label > 0)
        novel = label_weight * (in_parent == 0)  # what the label adds to its parents' labels

        def share(owners: Ints, weights: Floats, values: Floats) -> Floats:
            return np.bincount(owners, weights * values, size) / (np.bincount(owners, weights, size) + 1e-6)

        lettered = queries.word_marks[entry_word[slot_entry]]
        features: Features = {
            "contrast.marks_left": group_max(slot_owner, lettered * (1 - inherited), size),
            "contrast.marks_systematic": group_max(slot_owner, lettered * (inherited - named), size),
            "contrast.text_in_names": share(slot_owner, weight, named),
            "contrast.text_in_family": share(slot_owner, weight, inherited),
            "contrast.weakest_in_names": 1 - group_max(slot_owner, 1 - named, size),
            "contrast.text_left": group_max(slot_owner, weight * (1 - inherited), size),
            "contrast.polar_left": group_max(slot_owner, polar * (1 - named), size),
            "contrast.label_in_text": share(candidate, label_weight, found),
            "contrast.novelty_in_text": share(candidate, novel, found),
            "contrast.novelty_left": group_max(candidate, novel * (1 - found), size),
            "contrast.parent_opposed": np.bincount(candidate[row], against_rest, size) > 0,
        }
        return features, np.bincount(candidate[row], opposed, size) > 0


def _signed(texts: Texts, owner: Ints, place: Ints) -> Ints:
    """Each place's word << 1, plus 1 if its text denies it."""
    word = texts.words.values[place].astype(np.int64)
    signed: Ints = word << 1 | denials.denied(texts.word_keys[word], owner)
    return signed


def _roles(arrays: Arrays, keys: Keys, frequencies: Floats, names: int) -> Roles:
    word, row = matches(arrays["words.keys"], keys)
    counts = np.zeros((len(keys), 4), np.float32)
    counts[word] = arrays["words.counts"][row]
    dropped, narrows, _, told = counts.T
    rarity = (1 - np.log1p(frequencies) / np.log(names + 100)).clip(0)
    weight = _MIN_WEIGHT + rarity * (narrows + told / 4 + 2) / (dropped + narrows + told / 4 + 2)
    return Roles(weight.astype(np.float32), (narrows + told + 1) / (counts.sum(axis=1) + 2))


def _build(index: Index, lexicon: Lexicon, usage: Usage) -> Arrays:
    swaps = Swaps.merge(usage.swaps(), count_swaps(index, lexicon))
    swaps = Swaps.merge(swaps, implied_opposites(index, lexicon, swaps))
    words = swaps.take(swaps.other <= ANYTHING)
    keys, place = np.unique(words.word, return_inverse=True)
    counts = np.zeros((len(keys), 2, 2), np.float32)
    counts[place, (words.other != NOTHING).astype(int)] = np.stack([words.same, words.differ], axis=1)
    arrays: Arrays = {"words.keys": keys, "words.counts": counts.reshape(-1, 4)}
    roles = _roles(arrays, lexicon.word_keys, lexicon.word_counts, len(lexicon.searched))
    spellings = lexicon.spellings.all()
    for rules in usage.affix_rules:
        arrays |= rules.pack(spellings)
    return arrays | roles._asdict() | _pairs(swaps, lexicon) | _concept_words(index, lexicon)


def _pairs(swaps: Swaps, lexicon: Lexicon) -> Arrays:
    """The swaps that end in a word of the lexicon: all the opposites, and each word's best attested others."""
    row, other = lexicon.find_words(swaps.other)
    swaps = swaps.take(row)
    best = best_rows(np.cumsum(run_starts(swaps.word)), swaps.same + swaps.differ / 4, MAX_PARTNERS)
    kept: Ints = distinct(np.concatenate([best, np.flatnonzero(swaps.opposite)]))
    word, _, same, differ, opposite = swaps.take(kept)
    return {
        "pairs.word": word,
        "pairs.other": other[kept].astype(np.int64),
        "pairs.likeness": same / (same + differ + 1) * ~opposite,
        "pairs.contrast": np.maximum(differ / (same + differ + 1), opposite),
        "pairs.opposite": opposite,
    }


def _concept_words(index: Index, lexicon: Lexicon) -> Arrays:
    """Each concept's signed words. A role has a bit for each place but LABEL, and above those the label's count."""
    first, sizes = lexicon.first_names, np.diff(lexicon.words.offsets)
    labelled = np.flatnonzero(np.diff(first))
    child, parent = index.parents.take(labelled)
    child, parent = child[named := first[parent] < first[parent + 1]], parent[named]
    synonyms = lexicon.searched[index.name_kind[lexicon.searched] > 0]
    keys = []
    for role, concepts, names in (
        (LABEL, labelled, first[labelled]),
        (PARENT, labelled[child], first[parent]),
        (SYNONYM, index.name_concept[synonyms], synonyms),
    ):
        owner, place = lexicon.places(names)
        word = lexicon.words.values[place]
        signed = concepts.astype(np.int64)[owner] << 34 | _signed(lexicon, owner, place) << 2 | role
        systematic = lexicon.word_marks[word] & (sizes[names] > MAX_MARKED_WORDS)[owner] & (role != LABEL)
        keys += [signed[~systematic], signed[systematic & ~lexicon.word_numbers[word] & (role == SYNONYM)] | SYSTEMATIC]
    entries = np.sort(np.concatenate(keys))
    entries = entries[run_starts(entries) | (entries & 3 == LABEL)]
    starts = np.flatnonzero(run_starts(entries >> 2))
    roles = np.add.reduceat(
        np.array([2 << SYSTEMATIC, 1 << PARENT, 1 << SYNONYM, 1 << SYSTEMATIC], np.uint8)[entries & 3], starts
    )
    entries = entries[starts]
    kept = np.bincount(entries >> 34)[entries >> 34] <= MAX_CONCEPT_WORDS
    crowded = np.flatnonzero(~kept)
    kept[crowded[best_rows(entries[crowded] >> 34, SYSTEMATIC - (entries[crowded] & 3), MAX_CONCEPT_WORDS)]] = True
    return {
        "concept_words.offsets": np.searchsorted(entries[kept] >> 34, np.arange(len(index) + 1)),
        "concept_words.values": (entries[kept] >> 2 & 0xFFFFFFFF).astype(np.int32),
        "concept_roles": roles[kept].astype(np.uint8),
    }
