"""From options and models to the method that links into each ontology."""

from collections.abc import Sequence

import numpy as np

from reel_db.errors import InputError
from reel_db.identity import curie
from reel_db.linker import hierarchy
from reel_db.linker.arrays import Bools
from reel_db.linker.index import Index
from reel_db.linker.method import Method, Model
from reel_db.linker.pipeline import MethodFactory
from reel_db.linker.reel import LINK_MODES, Reel

DEFAULT_METHOD = "reel"


def method_name(requested: str | None, models: Sequence[Model]) -> str:
    return requested or ("contes" if any(model.method == "contes" for model in models) else DEFAULT_METHOD)


def prepare(index: Index) -> None:
    """Build all that the default method needs, so that the first `link` does not have to."""
    _make(DEFAULT_METHOD, index, None, None)


def method_factory(
    name: str, indexes: Sequence[Index], models: Sequence[Model], branch: Sequence[str]
) -> MethodFactory:
    """A branch that is asked for wins over the one for the mention's type, and that over a model's."""
    model_of = _assign(models, indexes)
    asked = branch_heads(indexes, branch)

    def make(index: Index, type_heads: tuple[int, ...]) -> Method:
        model = model_of.get(index)
        learnt = index.resolve([model.branch]).get(model.branch) if model and name not in LINK_MODES else None
        heads = asked[index] or type_heads or learnt
        return _make(name, index, hierarchy.branch(index, np.array(heads)) if heads else None, model)

    return make


def branch_heads(indexes: Sequence[Index], branch: Sequence[str]) -> dict[Index, list[int]]:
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
    raise InputError(f"The method {name} is not available yet: choose one of {', '.join(LINK_MODES)}.")


def _assign(models: Sequence[Model], indexes: Sequence[Index]) -> dict[Index, Model]:
    model_of: dict[Index, Model] = {}
    for model in models:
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
