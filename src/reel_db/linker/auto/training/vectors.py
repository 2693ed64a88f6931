"""Fitting the static word vectors: distilled from the encoder, then drawn together by synonyms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reel_db.arrays import Floats, Ints, Keys, hashes
from reel_db.data import Ontology
from reel_db.learning.encoder import Encoder
from reel_db.linker.auto.vectors import BUCKET_BITS, DIMENSIONS, WordVectors, pieces
from reel_db.text.phrases import Phrases

# Words with a row of their own. With the n-gram buckets, the table takes under 6 MB.
KNOWN_WORDS = 26_000
# Per ontology, so that no large one drowns the others: the concepts that teach, and the names and words encoded.
MAX_CONCEPTS = 14_000
MAX_NAMES = 14_000
MAX_WORDS = 14_000
# A source's share of the steps grows with the square root of its pairs, up to this many.
FULL_SHARE = 30_000
# Longer names are systematic chemical ones, which their spelling finds.
MAX_NAME_CHARACTERS = 60
# A definition's first words say what the thing is.
DEFINITION_WORDS = 16
BATCH = 512
DISTIL_STEPS, REFINE_STEPS = 2000, 1200
RATE = 0.25
# Of the softmax over a batch's cosines.
TEMPERATURE = 0.07
# The encoder's share of the loss beside the synonyms': it holds the general knowledge that no ontology states.
ANCHOR = 4.0


class Pairs(NamedTuple):
    """Texts that should lie close. Pairs with the same target are not each other's negatives."""

    left: list[str]
    right: list[str]
    target: list[str]


class VectorTable:
    """The table at full precision, fitted by row-wise Adagrad."""

    def __init__(self, ontologies: Sequence[Ontology], prose: Sequence[str], encoder: Encoder) -> None:
        self._random = np.random.default_rng(0)
        general, names = encoder.words(), [self._names(ontology) for ontology in ontologies]
        counts = [_word_counts(texts) for texts in [*names, prose]]
        total = sum(counts, Counter(dict.fromkeys(Phrases(general).vocabulary, 2)))
        self.known = np.sort(hashes(word for word, _ in total.most_common(KNOWN_WORDS)))
        words = [word for each in counts for word, _ in each.most_common(MAX_WORDS)]
        texts = list(dict.fromkeys([*general, *words, *(n.lower() for each in names for n in each[:MAX_NAMES])]))
        self._taught = self._weights(texts)
        self._answers = _principal_directions(encoder.encode(texts))
        rows = (1 << BUCKET_BITS) + len(self.known)
        self.table = self._random.normal(0, 0.01, (rows, DIMENSIONS)).astype(np.float32)
        self._squares = np.full(rows, 0.1, np.float32)
        for _ in range(DISTIL_STEPS):
            self._step(*self._imitation(1.0))

    def refine(self, sources: Sequence[Pairs]) -> None:
        """Each step takes a run of one source's pairs, whose neighbours are its hardest negatives, and random ones."""
        packed = [(self._weights(s.left), self._weights(s.right), hashes(s.target)) for s in sources]
        shares = np.sqrt([min(len(source.left), FULL_SHARE) for source in sources])
        for source in self._random.choice(len(sources), REFINE_STEPS, p=shares / shares.sum()):
            left, right, target = packed[source]
            rows = self._batch(len(target))
            both = sparse.vstack([left[rows], right[rows]], format="csr")
            taught, gradient = self._imitation(ANCHOR)
            contrast = _contrast(both @ self.table, target[rows])
            self._step(sparse.vstack([both, taught], format="csr"), np.vstack([contrast, gradient]))

    def vectors(self) -> WordVectors:
        return WordVectors.of(self.known, self.table)

    def _batch(self, size: int) -> Ints:
        run = 8
        return np.unique((self._random.integers(size, size=(BATCH // run, 1)) + 3 * np.arange(run)) % size)

    def _names(self, ontology: Ontology) -> list[str]:
        names = [name for c in ontology.concepts for name in (c.name, *(s.text for s in c.synonyms))]
        short = [name for name in names if len(name) <= MAX_NAME_CHARACTERS]
        return [short[n] for n in self._random.permutation(len(short))[: 5 * MAX_NAMES]]

    def _weights(self, texts: Sequence[str]) -> sparse.csr_array:
        phrases = Phrases(texts)
        entries = (np.ones(len(phrases.words), np.float32), phrases.words, phrases.offsets)
        bags = sparse.csr_array(entries, shape=(len(texts), len(phrases.vocabulary)))
        shape = (len(phrases.vocabulary), (1 << BUCKET_BITS) + len(self.known))
        return bags @ sparse.csr_array(pieces(phrases.vocabulary, self.known), shape=shape)

    def _imitation(self, weight: float) -> tuple[sparse.csr_array, Floats]:
        """A batch, and the gradient of 1 - cosine with the encoder's vectors."""
        rows = self._random.integers(len(self._answers), size=BATCH)
        taught = self._taught[rows]
        return taught, _through_norm(taught @ self.table, -weight * self._answers[rows])

    def _step(self, weights: sparse.csr_array, gradient: Floats) -> None:
        rows, places = np.unique(weights.indices, return_inverse=True)
        used = sparse.csr_array((weights.data, places, weights.indptr), shape=(len(gradient), len(rows)))
        change = used.T @ gradient
        self._squares[rows] += np.einsum("ij,ij->i", change, change)
        change *= (RATE / np.sqrt(self._squares[rows]))[:, None]
        self.table[rows] -= change


def ontology_pairs(ontology: Ontology) -> Pairs:
    """Each name with another of its concept's, and each concept with its definition and a parent; siblings together."""
    random = np.random.default_rng(0)
    names = {c.id: each for c, each in zip(ontology.concepts, _distinct_names(ontology), strict=True) if each}
    # The concepts with most names are the ones that people write about.
    concepts = sorted((c for c in ontology.concepts if c.id in names), key=lambda c: -len(names[c.id]))[:MAX_CONCEPTS]
    rows = []
    for concept in sorted(concepts, key=lambda concept: concept.parents):
        synonyms = names[concept.id]
        others = [*synonyms[1:12], " ".join(concept.definition.split()[:DEFINITION_WORDS])]
        rows += [(other, synonyms[0], concept.id) for other in others if other]
        rows += [(synonyms[n], synonyms[random.integers(n)], concept.id) for n in range(2, min(len(synonyms), 12))]
        rows += [
            (synonyms[0], random.choice(names[parent]), parent) for parent in concept.parents[:2] if parent in names
        ]
    return Pairs(*map(list, zip(*rows, strict=True)))


def _distinct_names(ontology: Ontology) -> Iterator[list[str]]:
    """For each concept, one name for each bag of words."""
    names = [[c.name, *(s.text for s in c.synonyms)] for c in ontology.concepts]
    bags = iter(Phrases([name for each in names for name in each]).bags.tolist())
    for each in names:
        distinct = {next(bags): name for name in each}
        yield [name for name in distinct.values() if 0 < len(name) <= MAX_NAME_CHARACTERS]


def _word_counts(texts: Sequence[str]) -> Counter[str]:
    phrases = Phrases(texts)
    counts = np.bincount(phrases.words, minlength=len(phrases.vocabulary)).tolist()
    return +Counter(dict(zip(phrases.vocabulary, counts, strict=True)))


def _principal_directions(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    return _unit(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -DIMENSIONS:])


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
    return unit


def _through_norm(vectors: Floats, gradient: Floats) -> Floats:
    """From a gradient on the unit vectors to one on the vectors."""
    unit = _unit(vectors)
    tangent: Floats = gradient - unit * (gradient * unit).sum(axis=1, keepdims=True)
    tangent /= np.linalg.norm(vectors, axis=1, keepdims=True) + 0.1
    return tangent


def _contrast(vectors: Floats, target: Keys) -> Floats:
    """The gradient of the cross-entropy of each left text's choice among the right ones (InfoNCE)."""
    left, right = np.split(_unit(vectors), 2)
    itself = np.eye(len(target), dtype=bool)
    odds = np.exp((left @ right.T - 1) / TEMPERATURE) * (itself | (target[:, None] != target))
    error = (odds / odds.sum(axis=1, keepdims=True) - itself) / TEMPERATURE
    return _through_norm(vectors, np.vstack([error @ right, error.T @ left]))
