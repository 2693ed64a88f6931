"""The options that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import reel_db
from reel_db.options import METHODS, PPR_ENGINES

if TYPE_CHECKING:
    from reel_db.api import ReelDB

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
Method = Annotated[str | None, Option(metavar="NAME", help=f"One of {', '.join(METHODS)}. Default: auto.")]
Out = Annotated[Path | None, Option("--out", "-o", help="Write here, in the format of its extension.")]
OutFormat = Annotated[str | None, Option("--format", metavar="NAME", help="The output's format.")]
InFormat = Annotated[str | None, Option(metavar="NAME", help="The input's format, where it is not recognised.")]
Column = Annotated[str | None, Option(metavar="NAME", help="The column of a table that holds the mentions.")]


def connect(ontology_file: list[Path] | None = None, relations: list[Path] | None = None) -> "ReelDB":
    # The driver imports these where it finds them, which doubles its start-up, to offer results that we never ask for.
    hidden = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        return reel_db.connect(ontology_file=ontology_file or (), relations=relations or ())
    finally:
        for name in hidden:
            del sys.modules[name]


@dataclass
class Linking:
    """The options of every command that links, but for the method."""

    ontology: Ontologies = None
    model: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A model from `train`; repeatable, one for each ontology.")
    ] = None
    branch: Annotated[
        list[str] | None, Option(metavar="CONCEPT", help="Link only under this id or label; repeatable.")
    ] = None
    ppr: Annotated[str, Option(metavar="ENGINE", help=f"Where PageRank runs: {', '.join(PPR_ENGINES)}.")] = "auto"
    min_score: Annotated[
        float | None, Option(metavar="X", help="Leave a mention unlinked below this score; 0 always takes the best.")
    ] = None
    ontology_file: OntologyFiles = None
    relations: RelationFiles = None
    no_write: Annotated[bool, Option("--no-write", help="Store nothing in Neo4j.")] = False
    replace: Annotated[
        bool, Option("--replace", help="Overwrite a stored document with the same id and other content.")
    ] = False
    jobs: Annotated[int, Option(metavar="N", help="Link in this many local processes.")] = 1
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="Link on this Dask scheduler's workers.")] = None

    def connect(self) -> "ReelDB":
        return connect(self.ontology_file, self.relations)

    def files(self) -> list[Path]:
        """The files that these options read, which no output may replace."""
        return [*(self.model or ()), *(self.ontology_file or ()), *(self.relations or ())]

    def options(self, **more: Any) -> dict[str, Any]:
        """The keyword arguments for `ReelDB`'s methods, checked before any server is started."""
        shared = {field.name: getattr(self, field.name, None) for field in fields(reel_db.LinkOptions)}
        given: dict[str, Any] = {
            name: value for name, value in (shared | {"write": not self.no_write} | more).items() if value is not None
        }
        reel_db.LinkOptions(**given)
        return given


def with_linking(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's `linking: Linking` parameter to Typer as that class's options."""
    shared = inspect.signature(Linking).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "linking"]

    @functools.wraps(command)
    def expanded(**arguments: Any) -> None:
        command(linking=Linking(**{name: arguments.pop(name) for name in shared}), **arguments)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
