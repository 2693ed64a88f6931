"""From options and models to the method that links into each ontology."""

from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Bools
from reel_db.errors import InputError
from reel_db.identity import curie
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.linker.method import Method
from reel_db.linker.reel.method import LINK_MODES, Reel
from reel_db.options import METHODS

DEFAULT_METHOD = "auto"


def method_name(requested: str | None, models: Sequence[Model]) -> str:
    return requested or ("contes" if any(model.method == "contes" for model in models) else DEFAULT_METHOD)


def prepare(index: Index) -> None:
    """Build all that the default method needs, so that the first `link` does not have to."""
    _make(DEFAULT_METHOD, index, None, None)


class Setup:
    """Which model and which branch apply to each ontology."""

    def __init__(self, method: str, indexes: Sequence[Index], models: Sequence[Model], branch: Sequence[str]) -> None:
        self._method = method
        self.model_of = _assign(models, indexes)
        self._asked = _branch_heads(indexes, branch)

    def allowed(self, index: Index, type_heads: tuple[int, ...] = ()) -> Bools | None:
        """A branch that is asked for wins over the one for the mention's type, and that over a model's."""
        model = None if self._method in LINK_MODES else self.model_of.get(index)
        learnt = index.resolve([model.branch]).get(model.branch) if model else None
        heads = self._asked[index] or type_heads or learnt
        return hierarchy.branch(index, np.array(heads)) if heads else None

    def method(self, index: Index, type_heads: tuple[int, ...]) -> Method:
        return _make(self._method, index, self.allowed(index, type_heads), self.model_of.get(index))


def _branch_heads(indexes: Sequence[Index], branch: Sequence[str]) -> dict[Index, list[int]]:
    """The concepts that `branch` names, by id or by label, in each ontology."""
    heads: dict[Index, list[int]] = {index: [] for index in indexes}
    for head in branch:
        found = {index: index.resolve([curie(head)]).get(curie(head), []) for index in indexes}
        if not any(found.values()):
            found = {
                index: [n for n, label in enumerate(index.labels.all()) if label.casefold() == head.casefold()]
                for index in indexes
            }
        if not any(found.values()):
            raise InputError(f"No ontology in use has the concept {head!r}: give a branch's id or its exact label.")
        for index, numbers in found.items():
            heads[index] += numbers
    return heads


def _make(name: str, index: Index, allowed: Bools | None, model: Model | None) -> Method:
    if name in LINK_MODES:
        return Reel(name, index, allowed, model)
    # Imported here, so that each method's start-up pays for no other.
    if name == "contes":
        from reel_db.linker.contes.method import Contes

        return Contes(index, allowed, model)
    from reel_db.linker.auto import Auto

    return Auto(index, allowed, model)


def _assign(models: Sequence[Model], indexes: Sequence[Index]) -> dict[Index, Model]:
    model_of: dict[Index, Model] = {}
    for model in models:
        if model.method not in METHODS:
            raise InputError(f"That model is for {model.method}, not for linking: give one that `reel-db train` made.")
        fitting = [index for index in indexes if model.fits(index)]
        if not fitting:
            raise InputError(
                f"The model was trained on {model.ontology}, whose concepts no ontology in use shares: "
                "link against that ontology, or train a model on this one."
            )
        if taken := [index.info.name for index in fitting if index in model_of]:
            raise InputError(f"Two of the models serve {taken[0]}: give one model for each ontology.")
        model_of |= dict.fromkeys(fitting, model)
    return model_of
