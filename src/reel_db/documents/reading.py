"""The one way in: every document of every format passes the same checks here."""

import io
import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from reel_db import files
from reel_db.data import Document, Mention
from reel_db.documents import json_input, limits, recognition, registry
from reel_db.documents.mentions import covered, misplaced, recount, spans_of
from reel_db.documents.source import ColumnChoice, Original, Record, Source
from reel_db.errors import InputError

log = logging.getLogger(__name__)

MAX_WARNINGS = 10  # enough to show the pattern; the rest are counted
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Run:
    """One call's reading: it parses and checks records, and reports the bad ones."""

    def __init__(self, on_error: Callable[[InputError], None] | None) -> None:
        self.on_error = on_error
        self.held: InputError | None = None  # a first failure waits: if nothing else is read, it is the whole story
        self.read = self.mentions = self.failed = self.misplaced = 0
        self.formats: dict[int, str] = {}  # of each annotated text met in a folder, by its hash
        self.copies = self.prose = 0

    def fail(self, error: InputError) -> None:
        if self.on_error is None:
            raise error from None
        self.release()
        self.held, self.failed = error, self.failed + 1
        if self.read or self.failed > 1:
            self.release()

    def release(self) -> None:
        if self.held and self.on_error:
            error, self.held = self.held, None
            self.on_error(error)

    def documents(self, records: Iterable[Record], name: str) -> Iterator[Document]:
        for line, parse in records:
            try:
                document = parse()
                limits.check(document)
            except (InputError, UnicodeError) as error:
                self.fail(_located(error, name, line))
                continue
            self.release()
            self.read += 1
            self.mentions += len(document.mentions)
            if wrong := any(misplaced(document)):
                recount(document)
            for mention in misplaced(document) if wrong else ():
                self.misplaced += 1
                if self.misplaced <= MAX_WARNINGS:
                    _warn_misplaced(document, mention, name, line)
            yield document

    def is_copy(self, document: Document) -> bool:
        """Corpora ship the same documents in several formats, and a folder must count each once."""
        if not (document.id and document.text and document.mentions and document.original):
            return False
        key = hash((document.id, document.text, frozenset(map(spans_of, document.mentions))))
        copy = bool(self.formats.setdefault(key, document.original.format) != document.original.format)
        self.copies += copy
        return copy

    def finish(self) -> None:
        if self.failed and not self.read:
            raise self.held or InputError("No document could be read: correct the faults reported.")
        if self.misplaced > MAX_WARNINGS:
            log.warning("%d more mentions have offsets that don't match their text.", self.misplaced - MAX_WARNINGS)
        if self.prose:
            log.warning("%d files of running text were passed over: use annotate to find their mentions.", self.prose)
        if self.copies:
            log.warning("%d documents are in the folder in a second format, and were read once.", self.copies)


def _where(name: str, line: int) -> str:
    return "" if not name else f"{name}, line {line}: " if line else f"{name}: "


def _located(error: Exception, name: str, line: int = 0) -> InputError:
    cause = files.NOT_TEXT if isinstance(error, UnicodeError) else error
    return InputError(f"{_where(name, getattr(error, 'line', line))}{cause}")


def _warn_misplaced(document: Document, mention: Mention, name: str, line: int) -> None:
    log.warning(
        "%sIn document %s, offsets %s-%s hold %.60r, not the mention's text %.60r.",
        _where(name, document.original.line_of(mention) or line),
        repr(document.id) if document.id else "with no id",
        *(mention.start, mention.end, covered(document.text, spans_of(mention), 60), mention.text),
    )


def read_documents(
    paths: Iterable[Path | str],
    format: str | None = None,
    column: ColumnChoice = None,
    on_error: Callable[[InputError], None] | None = None,
    raw_text: bool = False,
    advance: Callable[[float], None] | None = None,
    sheet: str | None = None,
) -> Iterator[Document]:
    """Stream the documents of files, folders and `files.STDIN`.

    `column` names a table's columns of mentions, and `sheet` a workbook's sheet. With `raw_text`, a text file in no
    other format is one document's text, not a list of mentions.

    A bad document, or a bad file among several, goes to `on_error` and the rest are read. It raises instead if there
    is no `on_error`, or if no document at all can be read. `advance` is told each further fraction
    of the files' bytes that has been read.
    """
    if format := format and registry.canonical(format):
        registry.find(format, "reader")
    run = _Run(on_error)
    found = recognition.find_files(map(Path, paths), format, raw_text)
    sizes = {path: path.stat().st_size for path in found if path != files.STDIN and path.is_file()}  # pipes have none
    open_source = partial(Source, format=format, column=column, raw_text=raw_text, sheet=sheet)
    total = sum(sizes.values()) or 1
    for path, in_folder in found.items():
        name, origin = "stdin" if path == files.STDIN else str(path), str(path.resolve()) if path in sizes else ""
        records = _records(
            path, name, open_source, (lambda size: advance(size / total)) if advance and origin else None
        )
        try:
            for document in run.documents(records, name):
                document.origin = origin
                if not (in_folder and run.is_copy(document)):
                    yield document
        except _FileError as error:
            if in_folder and isinstance(error.__cause__, recognition.RunningText):
                run.prose += 1
            elif len(found) == 1:
                raise InputError(str(error)) from None
            else:
                run.fail(InputError(str(error)))
    run.finish()
    if not run.read:
        log.warning("The input holds no documents.")
    elif not (run.mentions or raw_text):
        log.warning("The input holds no mentions: annotate finds them in running text.")


class _FileError(Exception):
    """A file cannot be read to its end."""


def _records(
    path: Path,
    name: str,
    open_source: Callable[[Path, io.BufferedReader], Source],
    advance: Callable[[int], None] | None,
) -> Iterator[Record]:
    try:
        with files.read_bytes(path) as stream:
            try:
                source = open_source(path, stream)
                records = registry.find(recognition.recognise(source), "reader")(source)
                yield from _metered(records, stream.fileno(), advance) if advance else records
            except (InputError, UnicodeError) as error:
                raise _FileError(error if str(error).startswith(f"{path} ") else _located(error, name)) from error
    except InputError as error:  # these name the file already
        raise _FileError(error) from error


def _metered(records: Iterable[Record], descriptor: int, advance: Callable[[int], None]) -> Iterator[Record]:
    """Report the bytes taken from disk, which is right for a compressed file too."""
    size, done = os.fstat(descriptor).st_size, 0
    for record in records:
        yield record
        if (position := os.lseek(descriptor, 0, os.SEEK_CUR)) > done:
            advance(position - done)
            done = position
    advance(size - done)


def from_json(value: Any) -> list[Document]:
    """The documents in plain data shaped like a .json file. A list of strings is one document's mentions."""
    try:
        data = _encoded(value)
    except RecursionError:
        raise limits.too_deep() from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The document is not JSON data ({error}): use text, numbers, lists and dicts.") from None
    run = _Run(None)
    documents = list(run.documents(json_input.split(data, Original("json")), ""))
    run.finish()
    return documents


def _encoded(value: Any) -> bytes:
    """A lone surrogate, as pandas and `os` leave for a byte that they cannot decode, becomes U+FFFD. Offsets stay."""
    try:
        return msgspec.json.encode(value, enc_hook=_plain)
    except UnicodeEncodeError:
        written = json.dumps(value, default=_plain, ensure_ascii=False)
        return msgspec.json.encode(json.loads(_SURROGATE.sub("\ufffd", written)))


def _plain(value: Any) -> Any:
    """NumPy's and pandas' numbers and arrays, and subclasses of str."""
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
