"""Opening users' files, and writing ours whole or not at all."""

import errno
import io
import os
import platform
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from xopen import xopen

from reel_db.errors import InputError
from reel_db.identity import digest

STDIN = Path("-")


@contextmanager
def read_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a plain or compressed file, or `STDIN`. Faults met while reading it become `InputError`."""
    try:
        with xopen(sys.stdin.buffer if path == STDIN else path, "rb", threads=0) as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8 and try again.") from error
    except (EOFError, zlib.error) as error:
        raise InputError(f"{path} is cut short or damaged ({error}): get a whole copy of it.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror or error}): check the path and the file.") from error


@contextmanager
def read_text(path: Path) -> Iterator[TextIO]:
    """Like `read_bytes`, as UTF-8. Line endings are left as they are, since offsets count them."""
    with read_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path at which no file can be made, or which would destroy an input."""
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
    if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of this command's inputs: write to another file.")


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds.

    `durable` waits for the disk first, so that a power cut cannot leave the name on an empty file.
    """
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe must be written to, not replaced
        yield path
        return
    path = path.resolve()
    scratch = _scratch(path)
    try:
        yield scratch
        if durable:
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
        with suppress(OSError):  # there may be no earlier file, or no modes on this disk
            shutil.copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # a failed write names no file
            error.filename = str(path)
        raise
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)


def _scratch(path: Path) -> Path:
    """A path in a new hidden folder beside `path`. Its name tells the next writer whether this one has died."""
    ending = f".{digest(platform.node())[:8]}.{path.name}"
    number = 0
    while True:
        folder = path.with_name(f".{path.name}.partial{number or ''}")
        try:
            folder.mkdir()
            return folder / f"{os.getpid()}{ending}"
        except FileExistsError:
            number += not _clear_if_abandoned(folder, ending)


def _clear_if_abandoned(folder: Path, ending: str) -> bool:
    import psutil

    with suppress(OSError, ValueError):  # it is another machine's or user's, or another writer cleared it first
        [left] = folder.iterdir()
        if not psutil.pid_exists(int(left.name.removesuffix(ending))):
            left.unlink()
            folder.rmdir()
            return True
    return False
