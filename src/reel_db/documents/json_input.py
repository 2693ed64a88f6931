"""Finding the documents in JSON: one, a list, one a line, a BioC collection, or the original REEL's map."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from reel_db.documents import bioc, limits, reel_json
from reel_db.documents.source import LineError, Original, Record, Source, extension, fail
from reel_db.errors import InputError
from reel_db.model import Document

Json = bytes | bytearray | msgspec.Raw

_COLLECTIONS = ("PubTator3", "documents")  # the keys that BioC lists its documents under
_CONTAINER = re.compile(rb"\s*[\[{]")
_LISTED = Original("json")
_ALONE = reel_json.Alone("json")
_BYTE = re.compile(r" \(byte (\d+)\)")
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')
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
    return split(_without_nan(data), _ALONE) if filled else iter(())


def _is_json(line: bytes) -> bool:
    try:
        _decode(_without_nan(line), msgspec.Raw)
    except InputError:
        return False
    return True


def _read_lines(lines: Iterator[bytes]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if len(line) == limits.MAX_RECORD:
            yield number, partial(fail, limits.too_large())
            while len(line) == limits.MAX_RECORD and not line.endswith(b"\n"):
                line = next(lines, b"")
        elif not line.isspace():
            try:
                records = list(_items(_without_nan(line), _LISTED))
            except InputError as error:
                records = [(line, partial(fail, InputError(str(error))))]
            for _, parse in records:
                yield number, parse


def _decode(data: Json, kind: Any = Any) -> Any:
    try:
        return msgspec.json.decode(data, type=kind)
    except RecursionError:
        raise limits.too_deep() from None
    except UnicodeError:
        raise InputError("The JSON is not UTF-8 text: save it as UTF-8.") from None
    except msgspec.DecodeError as error:
        cause, line = str(error).removeprefix("JSON is malformed: "), 0
        if byte := _BYTE.search(cause):
            at, whole = int(byte[1]), bytes(data)
            line = whole.count(b"\n", 0, at) + 1
            near = whole[max(at - 20, 0) : at + 20].decode(errors="replace").strip()
            cause = f"{cause[: byte.start()]} near {near!r}"
        raise LineError(f"This is not valid JSON ({cause}): correct it.", line) from None


def _without_nan(data: bytes | bytearray) -> bytes | bytearray:
    """Python and pandas write a missing value as NaN, which JSON lacks. It is read as null."""
    if b"NaN" in data or b"Infinity" in data:
        return _STRING_OR_NAN.sub(lambda match: match[1] or b"null", data)
    return data


def split(data: bytes | bytearray, original: Original) -> Iterator[Record]:
    """The documents in one JSON value, each decoded only when its turn comes."""
    line, position = 1, 0
    for item, parse in _items(data, original):
        if isinstance(item, msgspec.Raw):
            start = max(data.find(memoryview(item), position), position)
            line += data.count(b"\n", position, start)
            yield line, parse
            position = start + len(item)
            line += data.count(b"\n", start, position)
        else:
            yield line, parse


def _items(data: Json, original: Original, listed: bool = False) -> Iterator[tuple[Json, Callable[[], Document]]]:
    top = _decode(data, list[msgspec.Raw] | dict[str, msgspec.Raw]) if _CONTAINER.match(data) else {}
    if isinstance(top, list):
        if listed or (top and all(_opens(item, b'"') for item in top)):
            yield data, partial(_parse_mentions, None, data)
        else:
            for item in top:
                yield from _items(item, _LISTED, listed=True)
    elif "mentions" in top or "passages" in top:
        yield data, partial(_parse, data, original)
    elif key := next((key for key in _COLLECTIONS if key in top and _opens(top[key], b"[")), None):
        header = {name: _decode(item) for name, item in top.items() if name != key}
        limits.check_nesting(header)
        collection = bioc.Collection(header, key)
        for item in _decode(top[key], list[msgspec.Raw]):
            yield item, partial(_parse, item, _LISTED, collection)
    elif _is_reel(top):
        for identifier, item in top.items():
            yield item, partial(_parse_mentions, identifier, item)
    else:
        yield data, partial(_parse, data, original)


def _opens(item: msgspec.Raw, character: bytes) -> bool:
    return bytes(memoryview(item)[:1]) == character


def _is_reel(top: dict[str, msgspec.Raw]) -> bool:
    lists = {key for key, item in top.items() if _opens(item, b"[")}
    return bool(lists) and all(key in lists for key in ("id", "text") if key in top)


def _decode_document(data: Json) -> Any:
    if len(data) > limits.MAX_RECORD:
        raise limits.too_large()
    try:
        return _decode(data)
    except LineError as error:  # its line counts from the document's start, not the file's
        raise InputError(str(error)) from None


def _parse(data: Json, original: Original, collection: bioc.Collection | None = None) -> Document:
    value = _decode_document(data)
    if type(value) is dict and "passages" in value and "mentions" not in value:
        limits.check_nesting(value)
        return bioc.parse(value, "bioc-json", collection)
    return reel_json.parse(value, original)


def _parse_mentions(identifier: str | None, data: Json) -> Document:
    mentions = _decode_document(data)
    if type(mentions) is not list or any(type(mention) is not str for mention in mentions):
        what = "A list" if identifier is None else f'"{identifier:.40}"'
        raise InputError(f'{what} is no list of mentions: write a document as {{"mentions": ["diazepam"]}}.')
    return reel_json.parse({"id": identifier, "mentions": mentions}, _LISTED)
