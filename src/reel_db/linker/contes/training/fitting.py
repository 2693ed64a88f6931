"""From a corpus and an ontology to a CONTES model."""

from collections.abc import Sequence

import numpy as np

from reel_db.arrays import Bools, Floats
from reel_db.data import Document
from reel_db.errors import InputError
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.linker.contes import concepts
from reel_db.linker.contes.options import ContesOptions
from reel_db.linker.contes.stored import Fitted
from reel_db.linker.contes.training import node2vec, reduction, word_vectors
from reel_db.linker.contes.training.examples import Annotations, Examples
from reel_db.linker.contes.training.validation import DECAYS, REGULARISATIONS, Setting, cross_validate


def fit(model: Model, documents: Sequence[Document], index: Index, options: ContesOptions) -> None:
    """Fill the model's settings and arrays. All that can be refused is, before the long work starts."""
    train_on = options.train_on or ("both" if documents else "labels")
    annotations = Annotations.of([] if train_on == "labels" else documents, index)
    if train_on != "labels" and not annotations.forms:
        raise InputError(
            f"No mention has a gold id of {index.info.name}: give an annotated corpus for it, or --train-on labels."
        )
    reduce = reduction.reducer(options.reduction, options.dimensions, len(index)) if options.reduction else None
    learn_space = node2vec.learner(index, options) if options.concept_vectors == "node2vec" else None

    encoder, words = word_vectors.choose(options, documents, annotations.forms, index)
    labels = train_on != "mentions"
    examples = Examples.of(annotations, index, words, options.head_word, labels)
    if not examples.gram.any():
        raise InputError("No word of the examples has a vector: give word vectors for the ontology's language.")

    space = learn_space() if learn_space else None
    decay, regularisation = _choose_setting(model, examples, index, space, options)
    if reduce and decay is not None:
        space = reduce(concepts.ancestry_space(index, decay))
    Fitted(
        encoder=encoder,
        words=words,
        head=options.head_word,
        labels=labels,
        exact_names=options.exact_names,
        decay=decay,
        regularisation=regularisation,
        gram=examples.mentions.gram(),
        taught_ids=examples.taught_ids,
        taught=examples.taught,
        space_ids=[] if space is None else index.ids.all(),
        space=np.empty((0, 0)) if space is None else space,
    ).write(model)
    model.settings |= {"mentions": len(annotations.forms), "names": len(index.names) if labels else 0}


def summary(model: Model) -> str:
    """What the model was fitted on, and with which setting."""
    settings = model.settings
    counts = {noun: settings[f"{noun}s"] for noun in ("mention", "name")}
    sources = " and ".join(f"{n:,} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
    chosen = " and ".join(f"{key} {settings[key]:g}" for key in Setting._fields if settings[key] is not None)
    return f"from {sources}, with {chosen}{' after cross-validation' if settings['cross_validation'] else ''}"


def _choose_setting(
    model: Model, examples: Examples, index: Index, learnt: Floats | None, options: ContesOptions
) -> Setting:
    """A reduction is too slow to repeat for every decay, so it takes the best setting of the unreduced vectors."""
    decays = [None] if learnt is not None else DECAYS if options.decay is None else [options.decay]
    regularisations = REGULARISATIONS if options.regularisation is None else [options.regularisation]
    settings = [Setting(decay, regularisation) for decay in decays for regularisation in regularisations]
    scores = {}
    if len(settings) > 1:
        spaces = {decay: learnt if decay is None else concepts.ancestry_space(index, decay) for decay in decays}
        scores = cross_validate(examples, index, spaces, regularisations, _allowed(model, index), options.exact_names)
    model.settings["cross_validation"] = [
        setting._asdict() | {"wang": round(100 * score, 2)} for setting, score in scores.items()
    ]
    return max(settings, key=lambda setting: scores.get(setting, 0))


def _allowed(model: Model, index: Index) -> Bools:
    """The concepts that the model will link to."""
    live = concepts.live_concepts(index)
    return live & hierarchy.branch(index, index.numbers([model.branch])) if model.branch else live
