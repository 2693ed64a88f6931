"""The one way in: every document of every format passes the same checks here."""

import io
import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import msgspec

from reel_db import files
from reel_db.documents import json_input, limits, registry
from reel_db.documents.mentions import covered, misplaced, spans_of
from reel_db.documents.source import HEAD, Original, Record, Source
from reel_db.errors import InputError
from reel_db.model import Document

log = logging.getLogger(__name__)

MAX_WARNINGS = 10  # enough to show the pattern; the rest are counted


class _Checker:
    """Parses records, and reports the bad ones."""

    def __init__(self, on_error: Callable[[InputError], None] | None) -> None:
        self.on_error = on_error
        self.misplaced = 0

    def fail(self, error: InputError) -> None:
        if self.on_error is None:
            raise error from None
        self.on_error(error)

    def documents(self, records: Iterable[Record], name: str) -> Iterator[Document]:
        for line, parse in records:
            where = f"{name}, line {line}: " if name else ""
            try:
                document = parse()
                limits.check(document)
            except InputError as error:
                self.fail(InputError(f"{where}{error}"))
            except UnicodeError:
                self.fail(InputError(f"{where}The document is not UTF-8 text: save the file as UTF-8."))
            else:
                self._check_offsets(document, where)
                yield document

    def _check_offsets(self, document: Document, where: str) -> None:
        for mention in misplaced(document):
            self.misplaced += 1
            if self.misplaced <= MAX_WARNINGS:
                log.warning(
                    "%sIn document %s, offsets %s-%s hold %.60r, not the mention's text %.60r.",
                    *(where, repr(document.id) if document.id else "with no id", mention.start, mention.end),
                    *(covered(document.text, spans_of(mention)), mention.text),
                )

    def summarise(self) -> None:
        if self.misplaced > MAX_WARNINGS:
            log.warning("%d more mentions have offsets that don't match their text.", self.misplaced - MAX_WARNINGS)


def read_documents(
    paths: Iterable[Path],
    format: str | None = None,
    column: str | None = None,
    on_error: Callable[[InputError], None] | None = None,
    raw_text: bool = False,
) -> Iterator[Document]:
    """Stream the documents of files, folders and `files.STDIN`.

    `column` names a table's column of mentions. With `raw_text`, a text file in no other format is one document's
    text, not a list of mentions. A bad document or file goes to `on_error` and the rest are read; without, it raises.
    """
    checker = _Checker(on_error)
    for path in paths:
        with files.read_bytes(path) as stream:
            source = Source(path, io.BufferedReader(cast(io.RawIOBase, stream), HEAD), format, column)
            for document in checker.documents(registry.find(format or "json", "reader")(source), str(path)):
                document.origin = "" if path == files.STDIN else str(path.resolve())
                yield document
    checker.summarise()


def from_json(value: Any) -> list[Document]:
    """The documents in plain data shaped like a .json file. A list of strings is one document's mentions."""
    try:
        data = msgspec.json.encode(value, enc_hook=_plain)
    except RecursionError:
        raise limits.too_deep() from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The document is not JSON data ({error}): use text, numbers, lists and dicts.") from None
    checker = _Checker(None)
    documents = list(checker.documents(json_input.split(data, Original("json")), ""))
    checker.summarise()
    return documents


def _plain(value: Any) -> Any:
    """NumPy's and pandas' numbers and arrays, and subclasses of str."""
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
