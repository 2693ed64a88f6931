"""Choosing decay and regularisation by cross-validation, on the Wang similarity of held-out examples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reel_db.arrays import Bools, Floats, Ints, hashes
from reel_db.data import ConceptKey
from reel_db.index.concepts import Index
from reel_db.index.wang import similarities
from reel_db.linker.contes import concepts
from reel_db.linker.contes.concepts import Space
from reel_db.linker.contes.projection import Ridge, TermMap, blocks, cosines
from reel_db.linker.contes.training.examples import Examples
from reel_db.progress import progress

FOLDS = 5
# The first of each is taken on a tie, and when too little can be held out. The paper's best decay is 0.6 to 0.7.
DECAYS = (0.65, 0.5, 0.8, 0.35, 1.0, 0.0)
REGULARISATIONS = (0.1, 0.01, 1.0, 10.0)
# On fewer held-out examples the choice would be chance.
MIN_SCORED = 20
# More would not change the choice. Each is scored against every concept, so a large ontology gets fewer: 200 for ChEBI.
MAX_SCORED = 2000
MAX_SCORED_CELLS = 40_000_000


class Setting(NamedTuple):
    decay: float | None
    regularisation: float


class _Fold(NamedTuple):
    terms: Floats  # the held-out examples' vectors
    gold: sparse.csr_array  # concepts by those examples
    scored: Bools  # which of them are scored


def cross_validate(
    examples: Examples,
    index: Index,
    spaces: Mapping[float | None, Space],
    regularisations: Sequence[float],
    allowed: Bools,
    exact_names: bool,
) -> dict[Setting, float]:
    """Each setting's mean similarity on the held-out examples; empty if there are too few of them."""
    budget = min(MAX_SCORED, MAX_SCORED_CELLS // len(index))
    folds = list(_mention_folds(examples, budget, exact_names)) or list(_synonym_folds(examples, index, budget))
    predicted: dict[Setting, list[int]] = defaultdict(list)
    with progress("Cross-validating", len(folds) * len(regularisations)) as advance:
        for fold in folds:
            # Least squares is a sum over examples, so a fold is held out by taking its share away.
            ridge, scored = Ridge(examples.gram - fold.terms.T @ fold.terms), fold.terms[fold.scored]
            taught = np.vstack([examples.taught, -fold.terms])
            targets = sparse.hstack([examples.taught_targets, fold.gold], format="csr")
            for regularisation in regularisations:
                projection = TermMap(ridge.inverse(regularisation), examples.concept_names, taught, targets)
                for block in blocks(len(scored), len(index)):
                    mixtures = projection.mixtures(scored[block])
                    for decay, space in spaces.items():
                        nearest = cosines(space, mixtures, allowed).argmax(axis=1)
                        predicted[Setting(decay, regularisation)] += nearest.tolist()
                advance(1)
    golds = [gold for fold in folds for gold in fold.gold[:, fold.scored].T.tolil().rows]
    return {setting: _wang(index, best, golds) for setting, best in predicted.items()}


def _mention_folds(examples: Examples, budget: int, exact_names: bool) -> Iterator[_Fold]:
    """Whole documents are held out, since one repeats its mentions. Of only a few, whole spellings are."""
    annotations = examples.annotations
    forms = [" ".join(form) for form in annotations.forms]
    groups = annotations.document if len(set(annotations.document.tolist())) >= FOLDS else hashes(forms)
    fold_of = np.unique(groups, return_inverse=True)[1] % FOLDS
    # A document's repeats of a mention would only add noise, and a name links alike under every setting.
    distinct = list({key: n for n, key in enumerate(zip(annotations.document.tolist(), forms, strict=True))}.values())
    named = examples.names.by_form.find(forms if exact_names else [])[0]
    scored = _spread(np.setdiff1d(np.array(distinct, int), named).astype(int), budget)
    for fold in np.unique(fold_of[scored]):
        held = np.flatnonzero(fold_of == fold)
        yield _Fold(examples.mentions.dense(held), annotations.targets[:, held], np.isin(held, scored))


def _synonym_folds(examples: Examples, index: Index, budget: int) -> Iterator[_Fold]:
    """Synonyms stand in for mentions. Their concepts keep their labels."""
    if examples.concept_names is None:
        return
    scored, targets = _spread(np.flatnonzero(index.name_kind > 0), budget), concepts.name_targets(index)
    for fold in range(min(FOLDS, len(scored))):
        held = scored[fold::FOLDS]
        yield _Fold(examples.names.terms.dense(held), targets[:, held], np.ones(len(held), bool))


def _spread(rows: Ints, budget: int) -> Ints:
    """As many of the rows as the budget allows, evenly spaced; none if they are too few."""
    count = min(len(rows), max(budget, MIN_SCORED)) if len(rows) >= MIN_SCORED else 0
    return rows[np.arange(count) * len(rows) // max(count, 1)]


def _wang(index: Index, predicted: Sequence[int], golds: Sequence[Sequence[int]]) -> float:
    def keys(numbers: Sequence[int]) -> list[ConceptKey]:
        return [ConceptKey(index.info.name, index.ids[number]) for number in numbers]

    pairs = [(keys([best]), keys(gold)) for best, gold in zip(predicted, golds, strict=True)]
    return float(np.mean(similarities(pairs, {index.info.name: index})))
