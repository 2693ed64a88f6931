"""Finding the documents in JSON: one, a list, one a line, or the original REEL's map from ids to mentions."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from reel_db.documents import limits, reel_json
from reel_db.documents.source import Original, Record, Source, extension
from reel_db.errors import InputError
from reel_db.model import Document

_LISTED = Original("json")
_ALONE = reel_json.Alone("json")
_BYTE = re.compile(r" \(byte (\d+)\)")
_CHUNK = 2**20


def read(source: Source) -> Iterator[Record]:
    lines = iter(partial(source.stream.readline, limits.MAX_RECORD), b"")
    start = []  # up to the second line that holds anything
    filled = []
    for line in lines:
        start.append(line)
        if not line.isspace():
            filled.append(line)
            if len(filled) == 2 or len(line) == limits.MAX_RECORD:
                break
    named = source.format == "jsonl" or extension(source.path) in (".jsonl", ".ndjson")
    if filled and (filled[0].strip() not in (b"{", b"[") if named else len(filled) == 2 and _is_json(filled[0])):
        return _read_lines(chain(start, lines))
    data = bytearray().join(start)
    while chunk := source.stream.read(_CHUNK):
        data += chunk
        if len(data) > limits.MAX_JSON_FILE:
            raise InputError(f"The file holds more than {limits.MAX_JSON_FILE >> 30} GB of JSON: use JSON Lines.")
    return split(data, _ALONE) if filled else iter(())


def _is_json(line: bytes) -> bool:
    try:
        _decode(line, msgspec.Raw)
    except InputError:
        return False
    return True


def _read_lines(lines: Iterator[bytes]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if len(line) == limits.MAX_RECORD:
            yield number, partial(_raise, limits.too_large())
            while len(line) == limits.MAX_RECORD and not line.endswith(b"\n"):
                line = next(lines, b"")
        elif not line.isspace():
            try:
                records = list(split(line, _LISTED))
            except InputError as error:
                records = [(1, partial(_raise, error))]
            for _, parse in records:
                yield number, parse


def _raise(error: InputError) -> Document:
    raise error


def _decode(data: bytes | bytearray | msgspec.Raw, kind: Any = Any) -> Any:
    try:
        return msgspec.json.decode(data, type=kind)
    except RecursionError:
        raise limits.too_deep() from None
    except UnicodeError:
        raise InputError("The JSON is not UTF-8 text: save it as UTF-8.") from None
    except msgspec.DecodeError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        if (byte := _BYTE.search(cause)) and b"\n" in bytes(data).strip():
            line = bytes(data).count(b"\n", 0, int(byte[1])) + 1
            cause = _BYTE.sub(f" on line {line}", cause)
        raise InputError(f"This is not valid JSON ({cause}): correct it.") from None


def split(data: bytes | bytearray, original: Original) -> Iterator[Record]:
    """The documents in one JSON value, each decoded only when its turn comes."""
    if not re.match(rb"\s*[\[{]", data):
        return iter([(1, partial(_parse, data, original))])
    top = _decode(data, list[msgspec.Raw] | dict[str, msgspec.Raw])
    if isinstance(top, list):
        if top and all(_opens(item, b'"') for item in top):
            return iter([(1, partial(_parse_mentions, None, data))])
        return _located(data, ((item, partial(_parse, item, _LISTED)) for item in top))
    if "mentions" not in top and _is_reel(top):
        return _located(data, ((item, partial(_parse_mentions, key, item)) for key, item in top.items()))
    return iter([(1, partial(_parse, data, original))])


def _opens(item: msgspec.Raw, character: bytes) -> bool:
    return memoryview(item)[:1] == character


def _is_reel(top: dict[str, msgspec.Raw]) -> bool:
    lists = {key for key, item in top.items() if _opens(item, b"[")}
    return bool(lists) and all(key in lists for key in ("id", "text") if key in top)


def _located(data: bytes | bytearray, items: Iterator[tuple[msgspec.Raw, Callable[[], Document]]]) -> Iterator[Record]:
    """Give each item the line that it starts on."""
    line, position = 1, 0
    for item, parse in items:
        start = max(data.find(memoryview(item), position), position)
        line += data.count(b"\n", position, start)
        yield line, parse
        position = start + len(item)
        line += data.count(b"\n", start, position)


def _decode_document(data: bytes | bytearray | msgspec.Raw) -> Any:
    if len(data) > limits.MAX_RECORD:
        raise limits.too_large()
    return _decode(data)


def _parse(data: bytes | bytearray | msgspec.Raw, original: Original) -> Document:
    value = _decode_document(data)
    return reel_json.parse({"mentions": value} if type(value) is list else value, original)


def _parse_mentions(identifier: str | None, data: bytes | bytearray | msgspec.Raw) -> Document:
    mentions = _decode_document(data)
    if type(mentions) is not list or any(type(mention) is not str for mention in mentions):
        raise InputError(f'"{identifier:.40}" is no list of strings: write a document as {{"mentions": ["diazepam"]}}.')
    return reel_json.parse({"id": identifier, "mentions": mentions}, _LISTED)
