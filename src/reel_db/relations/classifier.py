"""A model from `relations train`: logistic regression over a pair's features, for any kinds and types."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reel_db.arrays import Floats, Ints, hashes, matches
from reel_db.data import Evidence
from reel_db.errors import InputError
from reel_db.identity import content_digest
from reel_db.learning.model import Model
from reel_db.learning.network import softmax
from reel_db.relations import features, linear
from reel_db.relations.passages import Passage

log = logging.getLogger(__name__)

METHOD = "relations"
# The L2 penalty. Cross-validated F1 on BC5CDR train is flat from 2 to 20.
PENALTY = 6.0
ITERATIONS = 100
FOLDS = 5
# Weights grow with features times labels. BioRED, the richest corpus in use, has 8 types.
MAX_TYPES = 20
# Candidates scored at once, so that a full text's features are never all in memory.
BLOCK = 2_000


class Label(NamedTuple):
    type: str
    backward: bool  # the relation's source is the candidate's second concept


@dataclass
class ClassifierSettings:
    features: int  # their version
    kinds: list[tuple[str, str]]  # of the concepts that the corpus relates
    labels: list[Label]
    threshold: float
    f1: float  # cross-validated, in percent


class Classifier:
    def __init__(self, model: Model) -> None:
        self._kinds_seen: set[str] = set()
        try:
            if model.settings["features"] > features.VERSION:
                raise InputError("The relation model was made by a newer reel-db: upgrade reel-db.")
            self.settings = msgspec.convert(model.settings, ClassifierSettings)
            self._known = model.arrays["features"]
            self._weights = model.arrays["weights"].reshape(len(self._known), len(self.settings.labels))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The relation model is damaged: make it again with `reel-db relations train`.") from error

    def find(self, passage: Passage) -> Iterator[Evidence]:
        """Each pair that the document states, once."""
        self._kinds_seen.update(occurrence.entity.kind for occurrence in passage.occurrences)
        pending = features.candidates(passage, self.settings.kinds)
        while block := list(islice(pending, BLOCK)):
            matrix = _matrix([hashes(candidate.features) for candidate in block], self._known)
            for candidate, chances in zip(block, _probabilities(matrix @ self._weights), strict=True):
                if (score := float(chances.sum())) >= self.settings.threshold:
                    label = self.settings.labels[chances.argmax()]
                    source, target = candidate.nearest
                    if (source.entity == candidate.first) == label.backward:
                        source, target = target, source
                    yield passage.evidence(source, target, label.type, round(score, 3))

    def check_served(self) -> None:
        """Fail if the passages so far had no two kinds of concept that the model relates."""
        if not any(self._kinds_seen.issuperset(pair) for pair in self.settings.kinds):
            wanted = " or ".join(" with ".join(kind or "untyped" for kind in pair) for pair in self.settings.kinds)
            raise InputError(f"The model relates {wanted}, and the corpus has no such links: use an ontology for each.")


def fit(passages: Sequence[Passage], ontologies: Sequence[str]) -> Model:
    """Every pair that a document does not list among its relations is an example of none."""
    stated = [_stated(passage) for passage in passages]
    kinds = sorted({pair for passage in passages for pair in _kinds(passage)})
    rows, answers, owners = [], [], []
    for n, passage in enumerate(passages):
        for candidate in features.candidates(passage, kinds):
            rows.append(hashes(candidate.features))
            answers.append(stated[n].get((candidate.first.id, candidate.second.id)))
            owners.append(n)
    labels = sorted(set(filter(None, answers)))
    _check(labels, answers)
    total = sum(len({frozenset(pair) for pair in pairs}) for pairs in stated)
    if missed := total - sum(map(bool, answers)):
        log.info("%d of %d relations are left out: no mentions of their two ids stand near each other.", missed, total)
    known = np.unique(np.concatenate(rows))
    matrix, targets = _matrix(rows, known), np.array([[answer == label for label in labels] for answer in answers])
    threshold, f1 = _threshold(matrix, targets, np.array(owners), total)
    return Model(
        method=METHOD,
        ontology=", ".join(ontologies),
        sample={},
        counts={},
        documents=sorted({content_digest(passage.document) for passage in passages}),
        settings=msgspec.to_builtins(ClassifierSettings(features.VERSION, kinds, labels, threshold, f1)),
        arrays={"features": known, "weights": _weights(matrix, targets).astype(np.float32)},
    )


def _stated(passage: Passage) -> dict[tuple[str, str], Label]:
    """The document's relations under both orders of their ids."""
    relations = passage.document.relations
    backward = {(r.target, r.source): Label(r.type, True) for r in relations}
    return backward | {(r.source, r.target): Label(r.type, False) for r in relations}


def _kinds(passage: Passage) -> Iterator[tuple[str, str]]:
    kind = {occurrence.entity.id: occurrence.entity.kind for occurrence in passage.occurrences}
    ends = ((kind[r.source], kind[r.target]) for r in passage.document.relations if {r.source, r.target} <= kind.keys())
    return ((min(pair), max(pair)) for pair in ends)


def _check(labels: list[Label], answers: list[Label | None]) -> None:
    if not labels:
        raise InputError(
            "No annotated relation joins two mentions of its document: give a corpus with text, gold ids and relations."
        )
    if all(answers):
        raise InputError("Every pair in the corpus is related: add documents with pairs that are not, to learn from.")
    if (types := len({label.type for label in labels})) > MAX_TYPES:
        raise InputError(f"The corpus has {types} types of relation: merge them into at most {MAX_TYPES}.")


def _matrix(rows: Sequence[NDArray[np.uint64]], known: NDArray[np.uint64]) -> sparse.csr_array:
    """A row for each candidate's hashed features, with a 1 in the column of each that is known."""
    owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    hits, columns = matches(known, np.concatenate(rows))
    return sparse.csr_array((np.ones(len(hits)), (owners[hits], columns)), shape=(len(rows), len(known)))


def _probabilities(logits: Floats) -> Floats:
    """Of each label. What is left over is that of "no relation"."""
    return softmax(np.pad(logits, ((0, 0), (1, 0))))[:, 1:]


def _weights(matrix: sparse.csr_array, targets: NDArray[np.bool_]) -> Floats:
    return linear.fit(matrix, np.column_stack([~targets.any(axis=1), targets]), PENALTY, ITERATIONS)


def _threshold(matrix: sparse.csr_array, targets: NDArray[np.bool_], owners: Ints, total: int) -> tuple[float, float]:
    """The probability with the best F1 over held-out documents, and that F1."""
    fold = np.unique(owners, return_inverse=True)[1] % FOLDS
    if not fold.any():
        raise InputError("One document is too few to learn from: give several, and better some hundreds.")
    chances = np.zeros(len(owners))
    for held in (fold == n for n in np.unique(fold)):
        chances[held] = _probabilities(matrix[held] @ _weights(matrix[~held], targets[~held])).sum(axis=1)
    order = np.argsort(-chances, kind="stable")
    ranked = np.append(chances[order], 0)
    f1 = 200 * np.cumsum(targets[order].any(axis=1)) / (total + np.arange(1, len(order) + 1))
    best = np.argmax(f1 * (ranked[:-1] > ranked[1:]))  # no threshold can part equal probabilities
    return float(ranked[best : best + 2].mean()), float(f1[best])
