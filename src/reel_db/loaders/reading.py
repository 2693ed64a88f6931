"""What every loader needs: lines of bounded length, and warnings that do not flood."""

import io
import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from reel_db.errors import InputError

logger = logging.getLogger(__name__)

BLOCK = 1 << 18  # characters read at a time
MAX_LINE = 1_000_000  # the longest real lines, CTD rows with hundreds of synonyms, are under 100,000 characters
MAX_JSON = 2 << 30  # bytes; JSON, unlike the other formats, is held in memory whole
MAX_WARNINGS = 10  # enough to show what is wrong with a file, on one screen


class Faults:
    """The lines of one file that had to be skipped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        self.last_line = 0

    def skip(self, line: int, reason: str) -> None:
        self.count += 1
        self.last_line = line
        if self.count <= MAX_WARNINGS:
            logger.warning("%s: skipped line %d, which %s.", self.path, line, reason)

    def summarise(self) -> None:
        if self.count > MAX_WARNINGS:
            logger.warning("%s: skipped %d more bad lines.", self.path, self.count - MAX_WARNINGS)


class Lines:
    """The lines of a stream whose `head` has been read already. They can be gone through once."""

    def __init__(self, head: str, stream: TextIO, path: Path) -> None:
        self._head, self._stream, self._path = head, stream, path
        self.unterminated = 0  # once read: the number of the last line, if no line break ends it

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(io.StringIO(block, newline="") for _, block in self.blocks())

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first."""
        number = 1
        for block in blocks(self._head, self._stream):
            rest = self._stream.readline(MAX_LINE)
            if len(rest) == MAX_LINE:
                raise InputError(
                    f"{self._path} has a line of over {MAX_LINE:,} characters: check that it is the right file."
                )
            block += rest
            yield number, block
            number += block.count("\n") or block.count("\r")
            self.unterminated = 0 if block.endswith(("\n", "\r")) else number


def blocks(head: str, stream: TextIO) -> Iterator[str]:
    """A stream whose `head` has been read already, in pieces."""
    return chain([head], iter(lambda: stream.read(BLOCK), ""))


class Joined(io.BytesIO):
    """Pieces of text, read as a file of UTF-8."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces, self._piece = filter(None, pieces), io.BytesIO()

    def read(self, size: int | None = -1, /) -> bytes:
        if not (data := self._piece.read(size)):
            self._piece = io.BytesIO(next(self._pieces, "").encode())
        return data or self._piece.read(size)


def whole(head: str, stream: TextIO, path: Path) -> bytearray:
    data = bytearray()
    for block in blocks(head, stream):
        data += block.encode()
        if len(data) > MAX_JSON:
            raise InputError(f"{path} holds over {MAX_JSON >> 30} GB of JSON: give the same data in another format.")
    return data
