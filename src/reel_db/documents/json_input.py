"""Finding the documents in JSON: one, a list, one a line, a BioC collection, or the original REEL's map."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from reel_db.data import Document
from reel_db.documents import bioc, limits, reel_json
from reel_db.documents.source import HEAD, LineError, Original, Record, Source, extension, fail
from reel_db.errors import InputError

Json = bytes | bytearray | msgspec.Raw

_COLLECTIONS = ("PubTator3", "documents")  # the keys that BioC lists its documents under
_OPENING = re.compile(rb'\s*([\[{])\s*("?)')
_LISTED = Original("json")
_ALONE = reel_json.Alone("json")
_BYTE = re.compile(r" \(byte (\d+)\)")
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')


def read(source: Source) -> Iterator[Record]:
    """JSON Lines is told from JSON by its first line and what follows, since files are often named for the other."""
    first = source.stream.readline(limits.MAX_RECORD)
    skipped = 0
    while first.isspace() and skipped < limits.MAX_LINES:
        first, skipped = source.stream.readline(limits.MAX_RECORD), skipped + 1
    if source.format == "jsonl" or extension(source.path) in (".jsonl", ".ndjson"):
        by_line = first.strip() not in (b"{", b"[")
        more = b""
    else:
        more = source.stream.read(HEAD) + source.stream.readline(limits.MAX_RECORD)
        by_line = bool(more.strip()) and _is_json(first)
    if by_line:
        rest = iter(partial(source.stream.readline, limits.MAX_RECORD), b"")
        return _read_lines(chain([first] if first else [], io.BytesIO(more), rest), skipped + 1)
    data = bytearray(b"\n" * skipped + first + more)
    while chunk := source.stream.read(HEAD):
        data += chunk
        if len(data) > limits.MAX_JSON_FILE:
            raise InputError(f"The file holds more than {limits.MAX_JSON_FILE >> 20} MB of JSON: use JSON Lines.")
    return split(_without_nan(data), _ALONE) if first else iter(())


def _is_json(line: bytes) -> bool:
    try:
        _decode(_without_nan(line), msgspec.Raw)
    except InputError:
        return False
    return True


def _read_lines(lines: Iterator[bytes], start: int) -> Iterator[Record]:
    for number, line in enumerate(lines, start):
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
    except MemoryError:
        raise InputError("The JSON does not fit in memory: use JSON Lines, with one document a line.") from None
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
    opening = match[1] + match[2] if (match := _OPENING.match(data)) else b""
    if opening.startswith(b"[") and (listed or opening == b'["'):
        yield data, partial(_parse_mentions, None, data)
        return
    top = _decode(data, list[msgspec.Raw] | dict[str, msgspec.Raw]) if opening else {}
    if isinstance(top, list):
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
    if len(data) > limits.MAX_RECORD or (len(data) > limits.MAX_VALUES and bytes(data).count(b",") > limits.MAX_VALUES):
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
    if type(mentions) is not list or (mentions and type(mentions[0]) is not str):
        what = "A list" if identifier is None else f'"{identifier:.40}"'
        raise InputError(f'{what} is no list of mentions: write a document as {{"mentions": ["diazepam"]}}.')
    return reel_json.parse({"id": identifier, "mentions": mentions}, _LISTED)
