"""The one way out: choosing the format, and writing a file whole or not at all."""

import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from xopen import xopen

from reel_db import files
from reel_db.documents import registry
from reel_db.documents.source import extension, uncompressed
from reel_db.errors import InputError
from reel_db.model import Document


def write_documents(documents: Iterable[Document], path: Path | None, format: str | None = None) -> None:
    """Stream documents to a file, or to stdout (JSON Lines unless `format` is given) when `path` is None.

    Whatever is wrong with `path` or `format` is refused before the first document is pulled.
    """
    path = None if path == files.STDIN else path
    formats = [format.lower()] if format else _formats_for(path)
    registry.find(formats[0], "writer")
    if path is None:
        _print(_chunks(documents, formats))
        return
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist: create it, or write elsewhere.")
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file to write.")
    try:
        with files.replacing(path) as scratch, scratch.open("wb") as plain:
            compression = None if uncompressed(path) == path else path.suffix[1:].lower()
            with xopen(plain, "wb", threads=0, format=compression) if compression else plain as stream:
                for chunk in _chunks(documents, formats):
                    stream.write(chunk)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror or error}): check the folder and the disk.") from error


def _formats_for(path: Path | None) -> list[str]:
    """The formats that fit a file's name, its default first."""
    if path is None:
        return ["jsonl"]
    inner = extension(uncompressed(path).with_suffix("")) if path.stem else ""
    for ending in (inner + extension(path), extension(path)):
        if formats := [name for name, entry in registry.REGISTRY.items() if ending in entry.extensions]:
            return formats
    known = dict.fromkeys(ending for entry in registry.REGISTRY.values() for ending in entry.extensions if ending)
    raise InputError(f"The name {path} gives no format: end it in one of {', '.join(known)}, or give --format.")


def _chunks(documents: Iterable[Document], formats: list[str]) -> Iterable[bytes]:
    documents = iter(documents)
    first = list(islice(documents, 1))
    came_in = getattr(first[0].original, "format", None) if first else None
    chunks: Iterable[bytes] = registry.find(came_in if came_in in formats else formats[0], "writer")(
        chain(first, documents)
    )
    return chunks


def _print(chunks: Iterable[bytes]) -> None:
    """Write UTF-8 whatever the locale. A notebook's stdout takes only text."""
    sys.stdout.flush()
    binary = getattr(sys.stdout, "buffer", None)
    for chunk in chunks:
        if binary:
            binary.write(chunk)
        else:
            sys.stdout.write(chunk.decode())
    sys.stdout.flush()
