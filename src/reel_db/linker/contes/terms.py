"""The paper's semantic space of the corpus: a term's vector is the mean of its words', beside its head word's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reel_db.arrays import Arrays, Floats, HashTable, Ints, Lists
from reel_db.index.concepts import Index
from reel_db.linker.contes.words import WordEmbedding, fingerprint
from reel_db.text.normalise import normal_forms, stem
from reel_db.text.phrases import Phrases

# Terms made dense at once: 25 MB with the default encoder.
BLOCK_TERMS = 4096


@dataclass(frozen=True)
class Terms:
    """Term vectors in factored form: a few sparse weights for each term, over one table of its words' vectors."""

    bags: list[sparse.csr_array]  # terms by words: the mean's weights, and then the head's if it is used
    words: Floats

    @property
    def dimensions(self) -> int:
        return len(self.bags) * int(self.words.shape[1])

    def dense(self, rows: slice | Ints = slice(None)) -> Floats:
        return np.hstack([bag[rows] @ self.words for bag in self.bags])

    def dense_blocks(self) -> Iterator[Floats]:
        return (self.dense(slice(n, n + BLOCK_TERMS)) for n in range(0, self.bags[0].shape[0], BLOCK_TERMS))

    def gram(self) -> Floats:
        """X'X, where X has a row for each term."""
        return sum((rows.T @ rows for rows in self.dense_blocks()), np.zeros((self.dimensions, self.dimensions)))

    def summed(self, groups: sparse.csr_array) -> "Terms":
        """A row for each group: the weighted sum of its terms."""
        return Terms([groups @ bag for bag in self.bags], self.words)

    def dot(self, columns: Floats) -> Floats:
        """`dense() @ columns`, with no dense row made."""
        shares = zip(self.bags, np.split(columns, len(self.bags)), strict=True)
        return sum((bag @ (self.words @ share) for bag, share in shares), np.zeros(()))


def embed(forms: Sequence[Sequence[str]], vectors: WordEmbedding, head: bool) -> Terms:
    return _unpack(_pack(forms, vectors), head)


class NameTerms:
    """An ontology's labels and synonyms as terms. They are embedded once, and kept with its index."""

    def __init__(self, index: Index, vectors: WordEmbedding, head: bool) -> None:
        def build(index: Index) -> Arrays:
            forms = normal_forms(index.names.all())
            return _pack(forms, vectors) | HashTable.pack("forms", map(" ".join, forms))

        self._index, self._key = index, f"contes-5-{fingerprint(vectors)}"
        arrays = index.part(self._key, build)
        self.terms = _unpack(arrays, head)
        self.by_form = HashTable(arrays, "forms")

    def gram(self) -> Floats:
        key = f"{self._key}-gram-{self.terms.dimensions}"
        return self._index.part(key, lambda _: {"gram": self.terms.gram()})["gram"]


def _pack(forms: Sequence[Sequence[str]], vectors: WordEmbedding) -> Arrays:
    """Words that have no vector are left out of their terms."""
    # Sorted, so that a term's words are added up in one order whatever its batch.
    words = sorted({word for form in forms for word in form})
    table = vectors.encode(words)
    number = {words[n]: n for n in np.flatnonzero(table.any(axis=1)).tolist()}
    by_stem = {stem(word): n for word, n in number.items()} | number  # `Phrases` stems the forms' words again
    heads = [by_stem.get(word, -1) for word in Phrases([" ".join(form) for form in forms]).head_words]
    arrays = (
        {"words": table}
        | Lists.pack("mean", [[number[word] for word in form if word in number] for form in forms])
        | Lists.pack("head", [[word] if word >= 0 else [] for word in heads])
    )
    # The mean is scaled to unit length, as the head's vector is, so that a long term weighs as much as a short one.
    sums = Terms([_bag(arrays, "mean", np.ones(len(forms)))], table.astype(float))
    lengths = np.concatenate([[], *(np.linalg.norm(rows, axis=1) for rows in sums.dense_blocks())])
    return arrays | {"scales": 1 / np.where(lengths > 0, lengths, 1)}


def _unpack(arrays: Arrays, head: bool) -> Terms:
    bags = [_bag(arrays, "mean", arrays["scales"])]
    if head:
        bags.append(_bag(arrays, "head", np.ones(len(arrays["scales"]))))
    # Double precision, in which the order of a sum never shows in a rounded score.
    return Terms(bags, arrays["words"].astype(float))


def _bag(arrays: Arrays, name: str, weights: Floats) -> sparse.csr_array:
    lists = Lists(arrays, name)
    entries = np.repeat(weights, np.diff(lists.offsets)), np.array(lists.values), np.array(lists.offsets)
    return sparse.csr_array(entries, (len(weights), len(arrays["words"])))
