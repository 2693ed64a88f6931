"""How to link: the options that the command line, Python and HTTP share."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike, fspath

from reel_db.errors import InputError

METHODS = ("auto", "string", "ppr-ic", "reel-corpus", "reel", "contes")
PPR_ENGINES = ("auto", "python", "gds")

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class LinkOptions:
    """Each option that takes several values also takes one."""

    ontology: str | Sequence[str] = ()  # the ontologies to use; all when empty
    method: str | None = None  # `auto`, or `contes` when the model is one
    model: FilePath | Sequence[FilePath] = ()  # each serves the ontology it was trained on
    branch: str | Sequence[str] = ()  # link only to these concepts (ids or labels) and their descendants
    ppr: str = "auto"
    min_score: float | None = None  # the method's own threshold when None
    candidates: int = 0  # how many of the best candidates to list on each mention
    write: bool = True
    replace: bool = False  # overwrite a stored document that has the same id and other content
    jobs: int = 1
    cluster: str | None = None  # a Dask scheduler's address

    def __post_init__(self) -> None:
        if self.method not in (None, *METHODS):
            raise InputError(f"There is no method {self.method!r}: choose one of {', '.join(METHODS)}.")
        if self.ppr not in PPR_ENGINES:
            raise InputError(f"There is no PPR engine {self.ppr!r}: choose one of {', '.join(PPR_ENGINES)}.")
        if self.min_score is not None and not self.min_score >= 0:
            raise InputError(f"The minimum score is {self.min_score}: give a number from 0 up.")
        if self.jobs > 1 and self.cluster:
            raise InputError("--jobs and --cluster are two ways to spread the work: give one of them.")
        if self.jobs < 1 or self.candidates < 0:
            raise InputError("Give at least 1 job, and 0 or more candidates.")


def several(values: FilePath | Sequence[FilePath]) -> tuple[str, ...]:
    """One name or path, or many, as a tuple without repeats."""
    return (fspath(values),) if isinstance(values, str | PathLike) else tuple({fspath(v): None for v in values})
