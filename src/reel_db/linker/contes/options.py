"""How to train CONTES. Apart from the training itself, so that the command line starts without NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from reel_db.errors import InputError
from reel_db.options import FilePath

EXAMPLES = ("both", "mentions", "labels")
WORD_MODELS = ("cbow", "skip-gram", "fasttext")
CONCEPT_VECTORS = ("ancestry", "node2vec")
REDUCTIONS = ("pca", "mds", "tsne")
# Wider than the 0.25 to 4 that Node2Vec's authors searched. Further out, most steps of a walk would be redrawn.
WALK_BIAS = (0.1, 10.0)
# Three times the widest word vectors in common use.
MAX_LEARNT_DIMENSIONS = 1024


@dataclass(frozen=True)
class ContesOptions:
    """Each field is the option of `reel-db train` that has its name."""

    train_on: str | None = None  # both, or the labels when there is no corpus
    decay: float | None = None  # chosen by cross-validation when None
    regularisation: float | None = None  # likewise
    head_word: bool = True  # a term's vector also holds its head word's
    exact_names: bool = True  # a mention that is a concept's name links to that concept

    encoder: FilePath | None = None  # a hub name or a folder; the default one, unless either of the next two is given
    word_vectors: FilePath | None = None  # a word2vec, GloVe or fastText file
    word_model: str | None = None  # learn word vectors, from the corpus, the labels and `word_corpus`
    word_corpus: FilePath | Sequence[FilePath] = ()
    word_dimensions: int | None = None

    concept_vectors: str = "ancestry"
    reduction: str | None = None
    dimensions: int | None = None  # of Node2Vec's vectors, or of the reduction
    walk_p: float = 1.0  # Node2Vec's return parameter
    walk_q: float = 1.0  # and its in-out parameter

    def __post_init__(self) -> None:
        choices = {
            "train_on": EXAMPLES,
            "word_model": WORD_MODELS,
            "concept_vectors": CONCEPT_VECTORS,
            "reduction": REDUCTIONS,
        }
        for field, allowed in choices.items():
            if (value := getattr(self, field)) is not None:
                object.__setattr__(self, field, _choice(field, value, allowed))
        self._check_ranges()
        self._check_combinations()

    def _check_ranges(self) -> None:
        node2vec = self.concept_vectors == "node2vec"
        ranges = {
            "decay": (0, 1),
            "regularisation": (0, inf),
            "word_dimensions": (1, MAX_LEARNT_DIMENSIONS),
            "dimensions": (1, MAX_LEARNT_DIMENSIONS if node2vec else inf),
            "walk_p": WALK_BIAS,
            "walk_q": WALK_BIAS,
        }
        for field, (low, high) in ranges.items():
            if (value := getattr(self, field)) is not None and not (low <= value <= high and value < inf):
                limit = "up" if high == inf else f"to {high:g}"
                raise InputError(f"{_flag(field)} is {value}: give a number from {low:g} {limit}.")

    def _check_combinations(self) -> None:
        node2vec = self.concept_vectors == "node2vec"
        if sum(source is not None for source in (self.encoder, self.word_vectors, self.word_model)) > 1:
            raise InputError("Word vectors have one source: give --encoder, --word-vectors or --word-model.")
        if (self.word_corpus or self.word_dimensions) and not self.word_model:
            raise InputError("--word-corpus and --word-dimensions are for learning word vectors: add --word-model.")
        if node2vec and (self.decay is not None or self.reduction):
            raise InputError("--decay and --reduction shape ancestry vectors: leave them out with node2vec.")
        if not node2vec and (self.walk_p, self.walk_q) != (1, 1):
            raise InputError("--walk-p and --walk-q steer Node2Vec: add --concept-vectors node2vec.")
        if self.dimensions and not (node2vec or self.reduction):
            raise InputError("--dimensions needs --reduction or --concept-vectors node2vec: add one, or leave it out.")


def _choice(field: str, value: str, allowed: Sequence[str]) -> str:
    """Takes the names as papers print them: "t-SNE", "fastText", "SkipGram"."""
    for choice in allowed:
        if choice.replace("-", "") == "".join(filter(str.isalnum, value.casefold())):
            return choice
    raise InputError(f"{_flag(field)} has no choice {value!r}: choose one of {', '.join(allowed)}.")


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")
