"""Plain English for the shipped word swaps, from WordNet 3.0's database files: opposites, synonyms and derivatives."""

from collections.abc import Iterator
from itertools import permutations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Keys, hashes
from reel_db.linker.auto.swaps import WELL_ATTESTED, Swaps
from reel_db.text.phrases import Phrases

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
ANTONYM, SIMILAR, DERIVED = "!", "&", ("+", "\\")
# Each relation counts as this many concepts of an ontology.
AS_SYNONYM, AS_DERIVED, AS_INFLECTED = 2, 4, 20
# A word's later senses are rarely the one that is meant.
COMMON_SENSES = {"n": 2, "v": 2, "a": 3, "r": 2}

Sense = tuple[str, str]  # part of speech, and offset


class Synset(NamedTuple):
    words: list[str]
    common: list[str]  # the words that have this among their first senses
    pointers: list[tuple[str, Sense, int, int]]  # symbol, target, and the two words' places from 1, or 0 for all


def read_synsets(folder: Path) -> dict[Sense, Synset]:
    synsets = {}
    for part, name in FILES.items():
        senses = {
            fields[0]: fields[-int(fields[2]) :][: COMMON_SENSES[part]] for fields in _rows(folder / f"index.{name}")
        }
        for offset, _, _, count, *rest in _rows(folder / f"data.{name}"):
            size = 2 * int(count, 16)
            words, fields = [word.partition("(")[0] for word in rest[:size:2]], rest[size + 1 :]
            pointers = [
                (symbol, (kind.replace("s", "a"), target), int(places[:2], 16), int(places[2:], 16))
                for symbol, target, kind, places in (fields[4 * n : 4 * n + 4] for n in range(int(rest[size])))
            ]
            synsets[part, offset] = Synset(words, [word for word in words if offset in senses.get(word, ())], pointers)
    return synsets


def _rows(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(" "))


def _relations(synsets: dict[Sense, Synset]) -> Iterator[tuple[str, str, int]]:
    """Two words, and the weight of their likeness, which is 0 for opposites."""
    for (part, _), synset in synsets.items():
        yield from ((one, other, AS_SYNONYM) for one, other in permutations(synset.common, 2) if part in "na")
        for symbol, sense, start, end in synset.pointers:
            if symbol in DERIVED and synset.words[start - 1] in synset.common:
                yield synset.words[start - 1], synsets[sense].words[end - 1], AS_DERIVED
            elif symbol == SIMILAR:
                yield from product(synset.common, synsets[sense].common, [AS_SYNONYM])
            elif symbol == ANTONYM:
                opposite = synsets[sense].words[end - 1]
                similar = [w for kind, other, _, _ in synset.pointers if kind == SIMILAR for w in synsets[other].common]
                yield from product([synset.words[start - 1], *synset.common, *similar], [opposite], [0])


def english_swaps(folder: Path, known: Keys) -> tuple[Swaps, dict[int, str]]:
    """The swaps, and each key's word. Only opposites and plurals may have a word whose key is not `known`."""
    plurals = [(plural, singular, AS_INFLECTED) for plural, singular, *_ in _rows(folder / "noun.exc")]
    one, other, weights = zip(*_relations(read_synsets(folder)), *plurals, strict=True)
    phrases, same = Phrases([*one, *other]), np.array(weights, np.float32)
    keys, single = phrases.bags.reshape(2, -1), (phrases.sizes == 1).reshape(2, -1)
    familiar = np.isin(keys, known)
    kept = (
        single.all(axis=0)
        & (keys[0] != keys[1])
        & np.where((same > 0) & (same < AS_INFLECTED), familiar.all(axis=0), familiar.any(axis=0))
    )
    word, partner, same = keys[:, kept].ravel(), keys[::-1, kept].ravel(), np.tile(same[kept], 2)
    swaps = Swaps.merge(Swaps(word, partner, same, np.where(same == 0, np.float32(WELL_ATTESTED), 0), same == 0))
    spellings = dict(zip(hashes(phrases.vocabulary).tolist(), phrases.vocabulary, strict=True))
    return swaps._replace(opposite=swaps.opposite & (swaps.same == 0)), spellings
