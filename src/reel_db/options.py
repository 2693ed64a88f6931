"""How to link. Each option is declared here, and reaches the command line, Python, HTTP and spaCy from here."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any, NamedTuple, TypedDict

from reel_db.errors import InputError

METHODS = ("auto", "string", "ppr-ic", "reel-corpus", "reel", "contes")
PPR_ENGINES = ("auto", "python", "gds")
FINDERS = ("trained", "dictionary")

FilePath = str | PathLike[str]


class Declared(NamedTuple):
    """What the interfaces need to know of an option."""

    name: str
    default: Any  # a tuple where the option takes several values
    kind: type  # of one value
    help: str
    metavar: str = ""
    choices: tuple[str, ...] = ()
    per_request: bool = True  # a caller of the HTTP service may set it
    changes_links: bool = True  # a run with another value may not resume from this one's links
    raw_text: bool = False  # it concerns `annotate` alone


def _option(default: Any, kind: type, help: str, metavar: str = "", **more: Any) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help, "metavar": metavar, **more})


@dataclass(frozen=True)
class LinkOptions:
    """The options of every method that links. One that takes several values also takes a single one."""

    ontology: str | Sequence[str] = _option((), str, "Use only this ontology. Default: all.", "NAME")
    method: str | None = _option(
        None, str, "How to link. Default: auto, or contes with a CONTES model.", "NAME", choices=METHODS
    )
    model: FilePath | Sequence[FilePath] = _option(
        (),
        PathLike,
        "A model from `train`, which serves the ontology that it was trained on.",
        "PATH",
        per_request=False,
    )
    branch: str | Sequence[str] = _option(
        (), str, "Link only to this concept, given by id or label, and its descendants.", "CONCEPT"
    )
    ppr: str = _option("auto", str, "Where PageRank runs.", "ENGINE", choices=PPR_ENGINES, per_request=False)
    min_score: float | None = _option(
        None, float, "Leave a mention unlinked below this score; 0 always takes the best. Default: the method's.", "X"
    )
    candidates: int = _option(0, int, "Also list this many of each mention's best candidates.", "N")
    write: bool = _option(True, bool, "Store the documents and their links in Neo4j.", changes_links=False)
    replace: bool = _option(
        False, bool, "Overwrite a stored document that has the same id and other content.", changes_links=False
    )
    discard_decisions: bool = _option(
        False, bool, "Let `replace` delete curators' decisions without asking.", changes_links=False
    )
    jobs: int = _option(1, int, "Link in this many local processes.", "N", per_request=False, changes_links=False)
    cluster: str | None = _option(
        None, str, "Link on this Dask scheduler's workers.", "ADDRESS", per_request=False, changes_links=False
    )
    xref: str | Sequence[str] = _option(
        (), str, "Add each concept's cross-references that have this prefix, such as OMIM or CAS.", "PREFIX"
    )
    finder: str = _option(
        "trained",
        str,
        "How mentions are found; dictionary takes every literal name.",
        "NAME",
        choices=FINDERS,
        raw_text=True,
    )
    relations: bool = _option(True, bool, "Extract the relations between chemicals and diseases.", raw_text=True)

    def __post_init__(self) -> None:
        for option in DECLARED:
            value = getattr(self, option.name)
            if option.default == ():
                object.__setattr__(self, option.name, several(value or ()))
            elif option.choices and value not in (option.default, *option.choices):
                raise InputError(f"There is no {option.name} {value!r}: choose one of {', '.join(option.choices)}.")
        if self.min_score is not None and not self.min_score >= 0:
            raise InputError(f"The minimum score is {self.min_score}: give a number from 0 up.")
        if self.jobs > 1 and self.cluster:
            raise InputError("--jobs and --cluster are two ways to spread the work: give one of them.")
        if self.jobs < 1 or self.candidates < 0:
            raise InputError("Give at least 1 job, and 0 or more candidates.")


class KeywordsButMethod(TypedDict, total=False):
    """The fields of `LinkOptions` as keywords, for type checkers, which cannot derive them."""

    ontology: str | Sequence[str]
    model: FilePath | Sequence[FilePath]
    branch: str | Sequence[str]
    ppr: str
    min_score: float | None
    candidates: int
    write: bool
    replace: bool
    discard_decisions: bool
    jobs: int
    cluster: str | None
    xref: str | Sequence[str]
    finder: str
    relations: bool


class LinkKeywords(KeywordsButMethod, total=False):
    method: str | None  # apart, since `evaluate` takes several


DECLARED = tuple(Declared(option.name, option.default, **option.metadata) for option in fields(LinkOptions))


class UnknownOption(InputError, TypeError):
    """A keyword that the method does not take."""


def takes_link_options[**P, T](method: Callable[P, T]) -> Callable[P, T]:
    """Show a method's `**options` to `help()` one by one, and name the nearest right one for a misspelt one."""
    signature = inspect.signature(method)
    named = {name: p for name, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
    options = [option for option in DECLARED if option.name not in named]
    known = {*named, *(option.name for option in options)}

    @functools.wraps(method)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        check_names(keywords, known)
        return method(*arguments, **keywords)

    types = LinkKeywords.__annotations__
    added = [
        inspect.Parameter(
            option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=types[option.name]
        )
        for option in options
    ]
    checked.__signature__ = signature.replace(parameters=[*named.values(), *added])  # type: ignore[attr-defined]
    described = "".join(f"\n    {option.name}: {describe(option)}" for option in options)
    checked.__doc__ = f"{inspect.getdoc(method)}\n\nOptions:{described}"
    return checked


def describe(option: Declared) -> str:
    return option.help + (f" One of {', '.join(option.choices)}." if option.choices else "")


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            [nearest] = get_close_matches(name, known, 1, 0)
            raise UnknownOption(f"There is no option {name!r}: did you mean {nearest!r}?")


def several(values: FilePath | Sequence[FilePath]) -> tuple[str, ...]:
    """One name or path, or many, as a tuple without repeats."""
    return (fspath(values),) if isinstance(values, str | PathLike) else tuple({fspath(v): None for v in values})
