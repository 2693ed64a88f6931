"""Failures that a user can act on."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType

from reel_db.data import Mention


class ReelError(Exception):
    """A failure whose message is one sentence naming the cause and the remedy."""


class InputError(ReelError):
    """A file, document or option that cannot be used as it is."""


class NotFoundError(ReelError):
    """The ontology, concept, document or mention asked for is not stored."""


class ConflictError(ReelError):
    """A write that would lose stored work, refused until `replace` is given."""


class DecisionsAtStakeError(ConflictError):
    """Replacing a document would delete curators' decisions. Call `confirm` to go ahead."""

    def __init__(self, message: str, decisions: int, confirm: Callable[[], None]) -> None:
        super().__init__(message)
        self.decisions, self.confirm = decisions, confirm


class StaleDecisionError(ConflictError):
    """Someone else has decided the mention since it was read. `mention` is how it stands now, or None if it is gone."""

    def __init__(self, message: str, document: str, mention: Mention | None) -> None:
        super().__init__(message)
        self.document, self.mention = document, mention


class ServerError(ReelError):
    """Neo4j cannot be started, reached or used."""


# The newest Python that each of these libraries has a build for. The extras leave them out on a later one.
LAST_PYTHON = {"gensim": (3, 13), "onnxruntime": (3, 14)}


def require(module: str, extra: str) -> ModuleType:
    """Import a module that only an extra installs, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        library, install = module.partition(".")[0], f'in reel-db\'s folder, run pip install ".[{extra}]"'
        if (last := LAST_PYTHON.get(library)) and sys.version_info[:2] > last:
            raise ReelError(
                f"This needs {library}, which has no build for this Python: with Python {last[0]}.{last[1]}, {install}."
            ) from error
        raise ReelError(f"This needs {module}, which is not installed: {install}.") from error
