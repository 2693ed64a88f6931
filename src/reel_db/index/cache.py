"""The local cache of index arrays, keyed by content and memory-mapped. Anything in it can be built again."""

import logging
from collections.abc import Callable
from functools import cache, partial
from math import prod
from mmap import ACCESS_READ, mmap
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from reel_db import folders
from reel_db.arrays import Arrays
from reel_db.files import replacing
from reel_db.index.concepts import ArrayCache

log = logging.getLogger(__name__)

# A file is: a checksum of all the rest, the length of a JSON table of contents, that table, and the arrays.
_CHECKSUM_BYTES = 8
_HEAD_BYTES = 16
_ALIGNMENT = 64  # a cache line, which vector instructions want
_Contents = dict[str, tuple[str, list[int]]]


def for_key(key: str) -> ArrayCache:
    return partial(_get, folders.cache() / "indexes" / key)


def _get(folder: Path, name: str, build: Callable[[], Arrays]) -> Arrays:
    path = folder / f"{name}.arrays"
    if (arrays := _read(path)) is not None:
        return arrays
    if path.exists():
        log.warning("The index file %s is damaged, so it is being built again.", path)
    built = build()
    try:
        _write(path, built)
    except OSError as error:
        _warn_once(folders.cache(), error.strerror)
    return _read(path) or built


@cache
def _warn_once(folder: Path, cause: str | None) -> None:
    log.warning(
        "Cannot keep indexes in %s (%s), so each run builds them: make room, or set REEL_DB_CACHE.", folder, cause
    )


def _write(path: Path, arrays: Arrays) -> None:
    contents = msgspec.json.encode({name: (array.dtype.str, array.shape) for name, array in arrays.items()})
    checksum = xxhash.xxh3_64()
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, durable=False) as scratch, scratch.open("wb") as file:

        def put(block: bytes | memoryview) -> None:
            checksum.update(block)
            file.write(block)

        file.seek(_CHECKSUM_BYTES)
        put(len(contents).to_bytes(_HEAD_BYTES - _CHECKSUM_BYTES) + contents)
        for array in arrays.values():
            put(bytes(-file.tell() % _ALIGNMENT))
            put(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        file.seek(0)
        file.write(checksum.digest())


def _read(path: Path) -> Arrays | None:
    """The file's arrays, or None if it is missing or damaged."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        expected, checksum = file.read(_CHECKSUM_BYTES), xxhash.xxh3_64()
        # Read, not mapped, so that checking leaves no page in this process's memory.
        while block := file.read(1 << 18):
            checksum.update(block)
        if checksum.digest() != expected:
            return None
        data = mmap(file.fileno(), 0, access=ACCESS_READ)
    end = _HEAD_BYTES + int.from_bytes(data[_CHECKSUM_BYTES:_HEAD_BYTES])
    arrays = {}
    for name, (dtype, shape) in msgspec.json.decode(data[_HEAD_BYTES:end], type=_Contents).items():
        start = end + -end % _ALIGNMENT
        arrays[name] = np.frombuffer(data, dtype, prod(shape), start).reshape(shape)
        end = start + arrays[name].nbytes
    return arrays
