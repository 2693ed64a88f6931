"""Link biomedical mentions to ontology concepts, and keep them in Neo4j."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from reel_db.cypher.records import Decision
from reel_db.data import Concept, Document, Evidence, Link, Mention, Relation, Section
from reel_db.errors import (
    ConflictError,
    DecisionsAtStakeError,
    InputError,
    NotFoundError,
    ReelError,
    ServerError,
    StaleDecisionError,
)
from reel_db.identity import mention_version
from reel_db.linker.contes.options import ContesOptions
from reel_db.options import FilePath, LinkOptions, several

if TYPE_CHECKING:
    from reel_db.api import ReelDB
    from reel_db.sheets.corrections import Correction
    from reel_db.sheets.linked import Choice, LinkedSheet

__version__ = "0.2.0"
__all__ = [
    "Choice",
    "Concept",
    "ConflictError",
    "ContesOptions",
    "Correction",
    "Decision",
    "DecisionsAtStakeError",
    "Document",
    "Evidence",
    "InputError",
    "Link",
    "LinkOptions",
    "LinkedSheet",
    "Mention",
    "NotFoundError",
    "ReelDB",
    "ReelError",
    "Relation",
    "Section",
    "ServerError",
    "StaleDecisionError",
    "connect",
    "mention_version",
]


# Imported when they are first asked for, so that `import reel_db` does not load NumPy.
_LATE = {"ReelDB": "api", "Choice": "sheets.linked", "LinkedSheet": "sheets.linked", "Correction": "sheets.corrections"}


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"reel_db.{_LATE[name]}"), name)


def connect(
    uri: str | None = None,
    username: str = "neo4j",
    password: str = "",
    database: str | None = None,
    *,
    ontology_file: FilePath | Sequence[FilePath] = (),
    relations: FilePath | Sequence[FilePath] = (),
) -> "ReelDB":
    """Open the Neo4j at `uri`, else the one that NEO4J_URI names, else reel-db's own, which is started if it is down.

    Args:
        uri: A server's address, such as bolt://localhost:7687.
        username: The account on that server.
        password: Its password.
        database: The database to use. By default it is the server's default one.
        ontology_file: Link against these files instead, with no server. Nothing is then stored.
        relations: Files of related concepts, for use with `ontology_file`.
    """
    # Imported here, so that `import reel_db` and `reel-db --help` do not load NumPy.
    from pathlib import Path

    from reel_db.api import ReelDB
    from reel_db.backends import Files, open_backend
    from reel_db.server import Address, locate

    files = Files(*(tuple(Path(path).absolute() for path in several(paths)) for paths in (ontology_file, relations)))
    if files.ontologies:
        return ReelDB(open_backend(files))
    if files.relations:
        raise InputError("--relations goes with --ontology-file: to store relations, run `reel-db relations load`.")
    return ReelDB(open_backend(Address(uri, username, password, database) if uri else locate()))
