"""Opening users' files, and writing ours whole or not at all."""

import io
import secrets
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from xopen import xopen

from reel_db.errors import InputError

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
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe must be written to, not replaced
        yield path
        return
    path = path.resolve()
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
