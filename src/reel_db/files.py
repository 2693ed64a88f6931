"""Opening users' files, and writing ours whole or not at all."""

import codecs
import errno
import io
import lzma
import os
import platform
import shutil
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from charset_normalizer import from_bytes
from xopen import xopen

from reel_db.errors import InputError
from reel_db.identity import digest

STDIN = Path("-")
NOT_TEXT = "This is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8."

# A compressed file may expand to the larger of these. Real ontologies and PubMed files expand 5 to 40 times.
MAX_EXPANSION = 200  # times its size
FREE_EXPANSION = 64 * 2**20  # bytes
BLOCK = 2**16  # bytes that are read and decoded at a time
_TRIAL = 2**23  # bytes of a compressed file that are expanded before any is parsed, so that a refusal is quick
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what editors and Excel save
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class _Blocks(io.RawIOBase):
    """Blocks of bytes, read as a file."""

    def __init__(self, blocks: Iterator[bytes], under: BinaryIO) -> None:
        self._blocks, self._under, self._rest = blocks, under, memoryview(b"")

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._under.fileno()

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


@contextmanager
def read_bytes(path: Path, limit: int | None = None) -> Iterator[io.BufferedReader]:
    """Open a plain or compressed file, or `STDIN`. Faults met while reading it become `InputError`.

    `limit` is the most bytes that the file may hold once expanded, for a caller that keeps them all in memory.
    """
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            yield io.BufferedReader(_Blocks(_checked(file, path, limit), file), BLOCK)
    except UnicodeError as error:
        raise InputError(f"{path}: {NOT_TEXT}") from error
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} is cut short or damaged ({error}): get a whole copy of it.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror or error}): check the path and the file.") from error


def _checked(file: BinaryIO, path: Path, limit: int | None) -> Iterator[bytes]:
    if file.seekable():
        start = file.tell()
        deque(_expanded(file, path, limit, trial=True), 0)
        file.seek(start)
    yield from _expanded(file, path, limit)


def _expanded(file: BinaryIO, path: Path, limit: int | None, trial: bool = False) -> Iterator[bytes]:
    taken = given = 0

    def counted() -> Iterator[bytes]:
        nonlocal taken
        while block := file.read(BLOCK):
            taken += len(block)
            yield block

    stored = io.BufferedReader(_Blocks(counted(), file))
    with xopen(stored, "rb", threads=0) as stream:
        while not (trial and (stream is stored or taken > _TRIAL)) and (block := stream.read(BLOCK)):
            given += len(block)
            if given > max(FREE_EXPANSION, MAX_EXPANSION * taken):
                raise InputError(
                    f"{path} expands to more than {MAX_EXPANSION} times its size, which is the limit for a "
                    "compressed file: check the file, and unpack it yourself if it is right."
                )
            if limit and given > limit:
                raise InputError(f"{path} holds more than the limit of {limit >> 20:,} MB: split it up.")
            yield block


@contextmanager
def read_text(path: Path, limit: int | None = None) -> Iterator[TextIO]:
    """Like `read_bytes`, as text. Line endings are left as they are, since offsets count them."""
    with read_bytes(path, limit) as stream:
        yield io.TextIOWrapper(as_utf8(stream), encoding="utf-8", newline="")


def decode(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or Windows-1252 bytes. Raises UnicodeError if they are none of these."""
    # With no sample to judge the language by, which misreads short files, the first encoding that is valid wins.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UnicodeError(NOT_TEXT)
    return str(match)


def whole_characters(block: bytes) -> int:
    """The length of a block without its last character, which the next block may complete."""
    end = len(block) - 1
    if block.startswith(_WIDE):
        end &= ~1
        return end - 2 * (block[end + block.startswith(codecs.BOM_UTF16_LE)] & 0xFC == 0xDC)  # a pair's second half
    return next((at for at in range(end, end - 4, -1) if block[at] & 0xC0 != 0x80), end)


def as_utf8(stream: BinaryIO) -> io.BufferedReader:
    """A stream of text as UTF-8, decoded a block at a time."""

    def blocks() -> Iterator[bytes]:
        data = stream.read(BLOCK)
        mark = data[:2] if data.startswith(_WIDE) else b""  # each block needs it
        while more := stream.read(BLOCK):
            end = whole_characters(data)
            yield decode(data[:end]).encode()
            data = mark + data[end:] + more
        yield decode(data).encode()

    return io.BufferedReader(_Blocks(filter(None, blocks()), stream), BLOCK)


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
        take_place(scratch, path)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # a failed write names no file
            error.filename = str(path)
        raise
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)


def take_place(new: Path, path: Path) -> None:
    """Rename `new` to `path`. It takes the permissions, and if it may the owner and group, of the file it replaces."""
    with suppress(OSError):  # there may be no earlier file, or no modes on this disk
        old = path.stat()
        new.chmod(old.st_mode)
        if hasattr(os, "chown"):
            os.chown(new, -1, old.st_gid)
            os.chown(new, old.st_uid, -1)
    new.replace(path)


def _scratch(path: Path) -> Path:
    """A path in a new hidden folder beside `path`. Its name tells the next writer whether this one has died."""
    ending = f".{digest(platform.node())[:8]}.{path.name}"
    number = 0
    while True:
        folder = path.with_name(f".{path.name}.partial{number or ''}")
        try:
            folder.mkdir(0o700)  # the file that it replaces may be private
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
