"""The one way out: choosing the format, and writing a file whole or not at all."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xopen import xopen

from reel_db import files
from reel_db.data import Document
from reel_db.documents import registry
from reel_db.documents.source import extension, sibling, uncompressed
from reel_db.errors import InputError

_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def write_documents(documents: Iterable[Document], path: Path | str | None, format: str | None = None) -> None:
    """Stream documents to a file, or to stdout (JSON Lines unless `format` is given) when `path` is None.

    Whatever is wrong with `path` or `format` is refused before the first document is pulled.
    """
    documents = (document for document in documents if not document.deleted)
    path = None if path is None or Path(path) == files.STDIN else Path(path)
    formats = [registry.canonical(format)] if format else _formats_for(path)
    registry.find(formats[0], "writer")
    several_files = registry.REGISTRY[formats[0]].several_files
    if path is None:
        if several_files:
            raise InputError(f"The {formats[0]} format has several files for each document: name a folder with -o.")
        _print(_written(documents, formats))
        return
    try:
        if not path.parent.is_dir():
            raise InputError(f"The folder {path.parent} does not exist: create it, or write elsewhere.")
        (_write_files if several_files else _write_file)(documents, path, formats)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror or error}): check the folder and the disk.") from error


def _formats_for(path: Path | None) -> list[str]:
    """The formats that fit a file's name, its default first. A name with no extension is a folder's."""
    if path is None or (not path.suffix and path.parent.as_posix().startswith("/dev")):
        return ["jsonl"]
    double = "".join(uncompressed(path).suffixes[-2:]).lower()
    for ending in [""] if path.is_dir() else [double, extension(path)]:
        if formats := [name for name, entry in registry.REGISTRY.items() if ending in entry.extensions]:
            return formats
    known = dict.fromkeys(ending for entry in registry.REGISTRY.values() for ending in entry.extensions if ending)
    raise InputError(f"The name {path} gives no format: end it in one of {', '.join(known)}, or give --format.")


def _written(documents: Iterable[Document], formats: list[str]) -> Iterator[Any]:
    """What the writer yields: that of the format that the documents came in, if it is among those that fit."""
    documents = iter(documents)
    first = list(islice(documents, 1))
    came_in = getattr(first[0].original, "format", "") if first else ""
    yield from registry.find(came_in if came_in in formats else formats[0], "writer")(chain(first, documents))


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


def _write_file(documents: Iterable[Document], path: Path, formats: list[str]) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file to write.")
    compression = None if uncompressed(path) == path else path.suffix[1:].lower()
    with (
        files.replacing(path) as scratch,
        scratch.open("wb") as plain,
        xopen(plain, "wb", threads=0, format=compression) if compression else plain as stream,
    ):
        for chunk in _written(documents, formats):
            stream.write(chunk)


def _write_files(documents: Iterable[Document], path: Path, formats: list[str]) -> None:
    """Write standoff files into a folder, or one document's beside the file named. None appears before all are done."""
    single = path.suffix.lower() in registry.REGISTRY[formats[0]].extensions[1:] and not path.is_dir()
    if not single and (path.is_file() or uncompressed(path) != path):
        raise InputError(f"The {formats[0]} format is written to a folder, and {path} is a file: name a folder.")
    folder = path.parent if single else path
    origins: set[Path] = set()
    mode = 0o777  # of the file that the latest document came from: its copy is no more open to others

    def noted(document: Document) -> Document:
        nonlocal mode
        came_in = getattr(document.original, "format", "") if document.origin else ""
        mode = Path(document.origin).stat().st_mode | 0o700 if came_in in ("brat", "bionlp", "text") else 0o777
        if came_in == "brat" and not single:
            origins.add(Path(document.origin).parent)
        return document

    with tempfile.TemporaryDirectory(prefix=".reel-db-", dir=folder if folder.is_dir() else folder.parent) as temporary:
        scratch = Path(temporary, "files")
        scratch.mkdir()
        for number, (stem, contents) in enumerate(_written(map(noted, documents), formats)):
            if single and number:
                raise InputError(f"{path} can hold only one document: name a folder instead.")
            for ending, content in contents.items():
                file = scratch / f"{path.stem if single else stem}{ending}"
                file.touch(mode & 0o666)
                file.write_bytes(content.encode())
        for settings in (origin / name for origin in sorted(origins) for name in _BRAT_SETTINGS):
            if settings.is_file() and not (folder / settings.name).exists():
                shutil.copyfile(settings, scratch / settings.name)
        _move(scratch, folder)


def _move(scratch: Path, folder: Path) -> None:
    if not folder.exists():
        scratch.rename(folder)
        return
    written = sorted(scratch.iterdir())
    for file in written:  # the user named no .txt file, so one that belongs to no annotations is not ours to replace
        other = folder / file.name
        foreign = file.suffix == ".txt" and other.is_file() and not (sibling(other, ".ann") or sibling(other, ".a1"))
        if foreign and not other.read_bytes().endswith(file.read_bytes()):  # it may start with a byte order mark
            raise InputError(f"{other} holds another text: remove it, or write to another folder.")
    for file in written:
        files.take_place(file, folder / file.name)
