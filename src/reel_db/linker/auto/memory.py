"""What a model remembers of its corpus: the texts seen, with their labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints
from reel_db.index.concepts import Index
from reel_db.linker.auto.lexicon import MAX_SYMBOL, Lexicon
from reel_db.linker.auto.vectors import WordVectors
from reel_db.linker.method import Candidates
from reel_db.text.phrases import Phrases

# The ranker's opinion counts as this many documents beside those that labelled the text. It is well under one,
# so that a single correction decides.
RANKER_VOTES = 0.3


class Seen(NamedTuple):
    text: str
    ids: Sequence[str]  # several for a composite mention, none for "no concept"
    documents: int


class Memory:
    """The seen texts are also a lexicon, with a name for each (concept, text) pair."""

    def __init__(self, index: Index, allowed: Bools | None, seen: Sequence[Seen], vectors: WordVectors) -> None:
        usable = np.bincount(index.name_concept, minlength=len(index)) > 0  # an obsolete concept has no name
        usable &= True if allowed is None else allowed
        resolved = index.resolve(identifier for entry in seen for identifier in entry.ids)
        resolved = {identifier: numbers for identifier, numbers in resolved.items() if usable[numbers[0]]}
        self._votes: dict[str, Counter[tuple[int, ...]]] = {}
        pairs: Counter[tuple[int, str]] = Counter()
        for key, (text, ids, documents) in zip(_keys([entry.text for entry in seen]), seen, strict=True):
            label = tuple(dict.fromkeys(resolved[identifier][0] for identifier in ids if identifier in resolved))
            if key and (label or not ids):
                self._votes.setdefault(key, Counter())[label] += documents
                pairs.update({(concept, text): documents / len(label) for concept in label})
        names = sorted(pairs)
        self.concepts: Ints = np.array([concept for concept, _ in names], int)
        self.documents: Floats = np.array([pairs[name] for name in names], float)
        self.lexicon = Lexicon(Lexicon.build([text for _, text in names], np.arange(len(names)), len(names), vectors))

    def has(self, texts: Sequence[str]) -> Bools:
        return np.array([key in self._votes for key in _keys(texts)], bool)

    def overrule(self, texts: Sequence[str], found: Candidates, scores: Floats) -> tuple[Candidates, Floats]:
        """Blend the scores with the labels that each text had: (votes + RANKER_VOTES * score) / all votes.

        A concept may then have several rows, whose scores add up.
        """
        share, known = np.ones(len(texts)), np.zeros(len(texts), bool)
        rows = []
        for surface, key in enumerate(_keys(texts)):
            if votes := self._votes.get(key):
                total = votes.total() + RANKER_VOTES
                share[surface], known[surface] = RANKER_VOTES / total, True
                usual = max(votes, key=votes.__getitem__)
                rows += [
                    (surface, concept, usual.index(concept) if concept in usual else 0, count / total)
                    for label, count in votes.items()
                    for concept in label
                ]
        surface, concept, part, added = np.array(rows, float).reshape(-1, 4).T
        labels = Candidates(
            surface.astype(int), concept.astype(int), np.full(len(rows), -1), 0 * added, part.astype(int)
        )
        ranked = found._replace(part=np.where(known[found.surface], 0, found.part))
        return Candidates.join([ranked, labels]), np.concatenate([scores * share[found.surface], added])


def _keys(texts: Sequence[str]) -> list[str]:
    """A text's normal form, or the text itself if it is a symbol or acronym ("CO", "Co") or has no word."""
    forms = zip(texts, Phrases(texts).joined, strict=True)
    return [text.strip() if is_symbol(text) or not form else form for text, form in forms]


def is_symbol(text: str) -> bool:
    return len(text) <= 2 or (len(text) <= MAX_SYMBOL and not text[1:].islower())
