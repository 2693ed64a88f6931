"""Names, and the texts that are looked up among them, in the same form."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reel_db.arrays import (
    Arrays,
    Bools,
    Floats,
    HashTable,
    Ints,
    Keys,
    Lists,
    Strings,
    best_rows,
    blocks,
    hashes,
    matches,
    run_starts,
    spread,
)
from reel_db.index.concepts import Index
from reel_db.learning.threads import one_blas_thread
from reel_db.linker.auto import causes
from reel_db.linker.auto.misspellings import Speller
from reel_db.linker.auto.search import GramSearch, VectorSearch
from reel_db.linker.auto.vectors import DIMENSIONS, Units, WordVectors, sums
from reel_db.text.normalise import END, TEXT_VERSION, lines
from reel_db.text.phrases import Phrases

# Only this many words of a text or name are compared one by one.
MAX_WORDS = 24
# A text's runs of words that are looked up as names, longest first.
SUBPHRASES = 6
# Of the names that have the same words, as a run or a rewording of a text, this many are taken.
MAX_EQUAL = 3
# The readings of one misspelt word that are tried.
RESPELLINGS = 4
# A longer name is a systematic one, with no meaning beyond its spelling. Leaving those out halves ChEBI's vectors.
MAX_MEANING_WORDS = 8
# "(S)-naproxen" has this many words at most. In a longer name, numbers and letters are locants.
MAX_MARKED_WORDS = 3
# Up to this length a name is a symbol or an acronym, whose case matters.
MAX_SYMBOL = 4
# Forms of one word share at least this many letters, which are one number.
STEM = 4

_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) not in "+\n")
_POLARITY = re.compile(r"hyp(?:(er)|o)")


class Texts:
    """What a comparison needs of each text, and of each word in them."""

    def __init__(self, arrays: Arrays) -> None:
        self.words = Lists(arrays, "words")
        self.heads: Bools = arrays["heads"]  # for each of the words' places
        self.lengths = arrays["lengths"]  # of each text's vector
        # Hashes: of the letters as typed, of those in lower case, of that with punctuation, and of the bound bag.
        self.keys = arrays["keys"]
        self.locants = arrays["locants"]  # how many
        self.shapes = arrays["shapes"]  # characters, and capitals after the first
        self.word_keys = arrays["word_keys"]
        self.word_roots = arrays["word_roots"]
        self.word_stems = arrays["word_stems"]
        self.word_vectors: Units = arrays["word_vectors"]
        self.word_lengths = arrays["word_lengths"]
        self.word_marks: Bools = arrays["word_marks"]
        self.word_polarities = arrays["word_polarities"]  # 1 for hyper-, -1 for hypo-

    @staticmethod
    def pack(texts: Sequence[str], phrases: Phrases, embedded: tuple[Units, Floats]) -> tuple[Arrays, Units]:
        """The arrays, and each text's vector. `embedded` is for the phrases' vocabulary."""
        word_vectors, word_lengths = embedded
        directions, lengths = sums(word_vectors, word_lengths, phrases.words, phrases.offsets)
        polar = map(_POLARITY.match, phrases.vocabulary)
        arrays = {
            "words.offsets": phrases.offsets,
            "words.values": phrases.words,
            "heads": phrases.heads,
            "lengths": lengths,
            "locants": np.bincount(phrases.owners[phrases.locants], minlength=len(texts)).clip(0, 255).astype(np.uint8),
            "word_keys": phrases.word_keys,
            "word_roots": phrases.root_keys,
            "word_stems": np.array(list(map(str.encode, phrases.vocabulary)), f"S{STEM}").view("<u4"),
            "word_vectors": word_vectors,
            "word_lengths": word_lengths,
            "word_marks": phrases.marks,
            "word_polarities": np.array([0 if m is None else 1 if m[1] else -1 for m in polar], np.int8),
        }
        return arrays | _surface_arrays(texts, phrases), directions

    def places(self, rows: Ints) -> tuple[Ints, Ints]:
        """Those texts' words, as (which of `rows`, place in `words.values`)."""
        starts = self.words.offsets[rows]
        return spread(starts, np.minimum(self.words.offsets[rows + 1] - starts, MAX_WORDS))


class Misspellings(NamedTuple):
    """The words that look misspelt, in order, each with the words that it may stand for."""

    word: Ints
    meant: Keys  # keys


class Queries(Texts):
    def __init__(self, texts: Sequence[str], vectors: WordVectors, lexicon: "Lexicon | None" = None) -> None:
        """A lexicon that was built with these vectors spares embedding its words, and mends misspelt ones."""
        self.texts = texts
        self.phrases = phrases = Phrases(texts)
        self.misspellings = (
            lexicon.misspellings(phrases, vectors)
            if lexicon
            else Misspellings(np.empty(0, int), np.empty(0, np.uint64))
        )
        embedded = lexicon.embed(phrases, self.misspellings, vectors) if lexicon else vectors.embed(phrases.vocabulary)
        arrays, self.vectors = Texts.pack(texts, phrases, embedded)
        super().__init__(arrays)


class Lexicon(Texts):
    def __init__(self, arrays: Arrays, version: str = "") -> None:
        super().__init__(arrays)
        self.version = version  # part of the name of whatever is cached and holds its words' numbers
        self.joined = Strings(arrays, "joined")
        self.caused = causes.by_condition(Strings(arrays, "caused").all())
        self.grams = GramSearch(arrays)
        self.meanings = VectorSearch(arrays)
        self.concept_vectors: Units = arrays["concept_vectors"]
        self.first_names: Ints = arrays["first_names"]  # of each concept, and of one past the last
        self.searched: Ints = arrays["searched"]  # a concept's names, once for each bag of words
        self.word_modifiers: Bools = arrays["word_modifiers"]
        self.word_numbers: Bools = arrays["word_numbers"]
        self.spellings = Strings(arrays, "speller.words")
        self._speller = Speller(arrays)
        self.word_counts = arrays["word_counts"]
        self._joined_keys = HashTable(arrays, "joined_keys")
        self._bags = HashTable(arrays, "bags")
        self._unmarked = HashTable(arrays, "unmarked")
        self._vocabulary = HashTable(arrays, "vocabulary")

    @staticmethod
    def of(index: Index, vectors: WordVectors) -> "Lexicon":
        def build(_: Index) -> Arrays:
            return Lexicon.build(index.names.all(), index.name_concept, len(index), vectors)

        version = f"13-{TEXT_VERSION}-{vectors.digest}"
        return Lexicon(index.part(f"auto-{version}", build), version)

    @staticmethod
    @one_blas_thread()
    def build(names: Sequence[str], concepts: Ints, size: int, vectors: WordVectors) -> Arrays:
        """`concepts` holds each name's, ascending and below `size`."""
        phrases = Phrases(names)
        arrays, directions = Texts.pack(names, phrases, vectors.embed(phrases.vocabulary))
        # MeSH lists a name in every word order; the inexact searches need it once.
        order = np.lexsort((phrases.bags, concepts))
        searched = np.sort(order[run_starts(concepts[order], phrases.bags[order])])
        searched = searched[phrases.sizes[searched] > 0]
        worded = np.flatnonzero(phrases.sizes)  # a name of punctuation alone matches nothing
        marked = searched[((phrases.sizes <= MAX_MARKED_WORDS) & (_unmarked(phrases) != phrases.bags))[searched]]
        offsets = np.searchsorted(concepts[searched], np.arange(size + 1))
        return (
            arrays
            | {"concept_vectors": sums(directions, np.ones(len(names), np.float32), searched, offsets)[0]}
            | {"first_names": np.searchsorted(concepts, np.arange(size + 1)).astype(np.int32)}
            | {"word_counts": np.bincount(phrases.words, minlength=len(phrases.vocabulary)).astype(np.float32)}
            | {"word_modifiers": _modifiers(names, phrases)}
            | {"searched": searched.astype(np.int32)}
            | {"word_numbers": np.fromiter(map(str.isdigit, phrases.vocabulary), bool)}
            | Strings.pack("caused", causes.caused_names(names))
            | Strings.pack("joined", phrases.joined)
            | HashTable.pack_hashes("joined_keys", hashes(phrases.joined)[worded], worded)
            | HashTable.pack_hashes("bags", phrases.bags[worded], worded)
            | HashTable.pack_hashes("unmarked", _unmarked(phrases)[marked], marked)
            | HashTable.pack_hashes("vocabulary", phrases.word_keys)
            | Speller.pack(phrases.vocabulary)
            | GramSearch.pack(phrases, searched)
            | VectorSearch.pack(directions, searched[phrases.sizes[searched] <= MAX_MEANING_WORDS])
        )

    def exact(self, phrases: Phrases) -> tuple[Ints, Ints]:
        """The names with a text's normal form, or with its words in any order, as (text, name)."""
        hits = (self._joined_keys.find(phrases.joined), self._bags.find_hashes(phrases.bags))
        text, name = map(np.concatenate, zip(*hits, strict=True))
        return text, name

    def subphrases(self, queries: Queries, rows: Ints) -> tuple[Ints, Ints]:
        """The names that are a run of a text's words, or all of them but one. Those with its head word come first."""
        phrases, running = queries.phrases, queries.phrases.running_keys
        owner, start = queries.places(rows)
        text = rows[owner]
        run, last = spread(start, np.minimum(phrases.offsets[text + 1] - start, MAX_WORDS))
        heads = np.concatenate([[0], np.cumsum(queries.heads)])
        keys = [running[last + 1] - running[start[run]], phrases.bags[text] - (running[start + 1] - running[start])]
        merits = [
            last + 1 - start[run] + 2 * (heads[last + 1] - heads[start[run]]),
            phrases.sizes[text] - 1 + 2 * ~queries.heads[start],
        ]
        hit, name = self._bags.find_hashes(np.concatenate(keys), MAX_EQUAL)
        text = np.concatenate([text[run], text])[hit]
        best = best_rows(text, np.concatenate(merits)[hit].astype(np.float32), SUBPHRASES)
        return text[best], name[best]

    def marked_otherwise(self, queries: Queries) -> tuple[Ints, Ints]:
        """The short names that have a text's real words with other marks: "(-)-ibuprofen" for "(R)-ibuprofen"."""
        bags = _unmarked(queries.phrases)
        marked = np.flatnonzero((bags != queries.phrases.bags) & (bags != 0))
        text, name = self._unmarked.find_hashes(bags[marked], SUBPHRASES)
        return marked[text], name

    def swapped(self, queries: Queries, word: Ints, other: Keys) -> tuple[Ints, Ints]:
        """The names that a text would be with the key `other` in place of one `word` (ascending), as (text, name)."""
        phrases = queries.phrases
        place, swap = matches(word, phrases.words)
        text = phrases.owners[place].astype(np.int64)
        hit, name = self._bags.find_hashes(phrases.bags[text] - phrases.word_keys[word[swap]] + other[swap], MAX_EQUAL)
        return text[hit], name

    def misspellings(self, phrases: Phrases, vectors: WordVectors) -> Misspellings:
        """The words that the names lack and that are one edit from one of theirs, but not in a chemical affix.

        A word that the vectors know is taken for a misspelling only if one of its letters is out of place.
        """
        strange = np.flatnonzero(self.frequencies(phrases.word_keys) == 0)
        word, meant = self._speller.mend(
            [phrases.vocabulary[n] for n in strange.tolist()], vectors.knows(phrases.word_keys[strange])
        )
        mended = np.flatnonzero(phrases.root_keys[strange[word]] != self.word_roots[meant])
        best = mended[best_rows(word[mended], self.word_counts[meant[mended]], RESPELLINGS)]
        return Misspellings(strange[word[best]], self.word_keys[meant[best]])

    def embed(self, phrases: Phrases, mended: Misspellings, vectors: WordVectors) -> tuple[Units, Floats]:
        """A misspelt word lies between those that it may stand for: "recal" between "renal" and "rectal"."""
        size, (known, place) = len(phrases.vocabulary), self.find_words(phrases.word_keys)
        directions, lengths = np.empty((size, DIMENSIONS), np.int8), np.empty(size, np.float32)
        directions[known], lengths[known] = self.word_vectors[place], self.word_lengths[place]
        if new := np.flatnonzero(np.bincount(known, minlength=size) == 0).tolist():
            directions[new], lengths[new] = vectors.embed([phrases.vocabulary[n] for n in new])
        if len(first := np.flatnonzero(run_starts(mended.word))):
            meant, words = self.find_words(mended.meant)[1], mended.word[first]
            offsets = np.concatenate([first, [len(meant)]])
            directions[words], lengths[words] = sums(self.word_vectors, self.word_lengths, meant, offsets)
            lengths[words] /= np.diff(offsets)
        return directions, lengths

    def label_keys(self, concepts: Ints) -> NDArray[np.uint32]:
        """Equal, in any ontology, for concepts whose labels have the same words."""
        return np.asarray(self.keys[self.first_names[concepts].clip(max=len(self.keys) - 1), -1])

    def find_words(self, word_keys: Keys) -> tuple[Ints, Ints]:
        """The words that the names use, as (which of `word_keys`, word)."""
        return self._vocabulary.find_hashes(word_keys)

    def frequencies(self, word_keys: Keys) -> Floats:
        """How often the names use each of those words."""
        word, known = self.find_words(word_keys)
        return np.bincount(word, self.word_counts[known], len(word_keys)).astype(float)


def _unmarked(phrases: Phrases) -> Keys:
    """Each text's bag of words, less its numbers, letters and signs."""
    running = np.cumsum(np.append(np.uint64(0), (phrases.word_keys * ~phrases.marks)[phrases.words]))
    return np.diff(running[phrases.offsets])


def _modifiers(names: Sequence[str], phrases: Phrases) -> Bools:
    """True for the words that are seldom a name's head. An inverted name, "Leukemia, Acute", is no evidence."""
    straight = np.array([", " not in name for name in names], bool)[phrases.owners]
    modifiers: Bools = np.bincount(phrases.words, straight * (1 - 2.0 * phrases.heads), len(phrases.vocabulary)) >= 0
    return modifiers


def _surface_arrays(texts: Sequence[str], phrases: Phrases) -> Arrays:
    keys, shapes = zip(*(_surfaces(texts[block]) for block in blocks(len(texts))), strict=True)
    bags = phrases.bound_bags.astype(np.uint32)
    return {"keys": np.column_stack([np.concatenate(keys), bags]), "shapes": np.concatenate(shapes)}


def _surfaces(texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    typed, end = lines(texts).encode(errors="replace"), END.encode()
    letters = typed.translate(None, _PUNCTUATION)
    forms = (form.split(end)[:-1] for form in (letters, letters.lower(), typed.lower()))
    keys = np.stack([np.fromiter(map(zlib.crc32, form), np.uint32) for form in forms], axis=1)
    codes = np.frombuffer(letters, np.uint8)
    ends = np.flatnonzero(codes == ord(END))
    capitals = np.flatnonzero((codes[1:] >= ord("A")) & (codes[1:] <= ord("Z")) & (codes[:-1] != ord(END))) + 1
    shapes = [np.diff(ends, prepend=-1) - 1, np.diff(np.searchsorted(capitals, ends), prepend=0)]
    return keys, np.stack(shapes, axis=1).clip(0, 255).astype(np.uint8)
