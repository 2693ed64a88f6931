"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import reel_db
from reel_db.cli.imports import lean_imports
from reel_db.options import DECLARED, Declared, describe

if TYPE_CHECKING:
    from reel_db.api import ReelDB

Command = Callable[..., None]

_CONFIRMED = "discard_decisions"  # commands ask for this, or take --yes
_BY_NAME = {option.name: option for option in DECLARED}

Ontologies = Annotated[
    list[str] | None, Option("--ontology", metavar="NAME", help="Use this ontology; repeatable. Default: all.")
]
OntologyFiles = Annotated[
    list[Path] | None,
    Option("--ontology-file", metavar="FILE", help="Work in-process on this file, with no server; repeatable."),
]
RelationFiles = Annotated[
    list[Path] | None, Option("--relations", metavar="FILE", help="Relations for --ontology-file; repeatable.")
]
Method = Annotated[str | None, Option(metavar="NAME", help=describe(_BY_NAME["method"]))]
Out = Annotated[Path | None, Option("--out", "-o", help="Write here, in the format of its extension.")]
OutFormat = Annotated[str | None, Option("--format", metavar="NAME", help="The output's format.")]
InFormat = Annotated[str | None, Option(metavar="NAME", help="The input's format, where it is not recognised.")]
Column = Annotated[str | None, Option(metavar="NAME", help="The column of a table that holds the mentions.")]


def connect(ontology_file: list[Path] | None = None, relations: list[Path] | None = None) -> "ReelDB":
    with lean_imports():
        return reel_db.connect(ontology_file=ontology_file or (), relations=relations or ())


@dataclass
class Linking:
    """What a command that links was given: the linking options, and where the ontologies are."""

    given: dict[str, Any]  # fields of `LinkOptions`
    ontology_file: list[Path] | None = None
    relations: list[Path] | None = None

    def connect(self) -> "ReelDB":
        return connect(self.ontology_file, self.relations)

    def files(self) -> list[Path]:
        """The files that these options read, which no output may replace."""
        return [*self.given.get("model", ()), *(self.ontology_file or ()), *(self.relations or ())]

    def options(self, **more: Any) -> dict[str, Any]:
        """The keyword arguments for `ReelDB`'s methods, checked before any server is started."""
        given = self.given | {name: value for name, value in more.items() if value is not None}
        reel_db.LinkOptions(**given)
        return given


def with_linking(command: Command, raw_text: bool = True) -> Command:
    """Give a command the declared linking options as flags, and pass them to it as `linking`.

    An option that the command has a parameter for is left to it. Without `raw_text`, so are those of `annotate`.
    """
    taken = inspect.signature(command).parameters
    options = [
        option for option in DECLARED if option.name not in (*taken, _CONFIRMED) and (raw_text or not option.raw_text)
    ]
    flags = [*map(_flag, options), _keyword("ontology_file", OntologyFiles), _keyword("relation_files", RelationFiles)]

    @functools.wraps(command)
    def expanded(ontology_file: list[Path] | None, relation_files: list[Path] | None, **arguments: Any) -> None:
        values = ((option, arguments.pop(option.name)) for option in options)
        given = {o.name: not o.default if o.kind is bool else v for o, v in values if v is not None and v is not False}
        command(linking=Linking(given, ontology_file, relation_files), **arguments)

    parameters = [*(p.replace(kind=p.KEYWORD_ONLY) for name, p in taken.items() if name != "linking"), *flags]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def _flag(option: Declared) -> inspect.Parameter:
    """A switch that is on by default gets a flag that turns it off."""
    name, text = option.name.replace("_", "-"), describe(option)
    if option.kind is bool:
        flag = (
            Option(f"--no-{name}", help=f"Do not {text[0].lower()}{text[1:]}")
            if option.default
            else Option(f"--{name}", help=text)
        )
        return _keyword(option.name, Annotated[bool, flag], False)
    kind: Any = Path if option.kind is PathLike else option.kind
    if option.default == ():
        kind, text = list[kind], f"{text} Repeatable."
    return _keyword(option.name, Annotated[kind | None, Option(f"--{name}", metavar=option.metavar, help=text)])


def _keyword(name: str, annotation: Any, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
