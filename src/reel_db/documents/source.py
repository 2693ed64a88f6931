"""What every format's reader is given, and what it yields."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from reel_db.documents import limits
from reel_db.model import Document

HEAD = 2**16  # bytes that a format is recognised by
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")

# A document's first line, and the call that parses it. Parsing comes apart so that its failure ends no file.
Record = tuple[int, Callable[[], Document]]


@dataclass(slots=True)
class Original:
    """`Document.original`. Formats that hold more than a `Document` does add their own fields."""

    format: str


@dataclass(slots=True)
class Source:
    path: Path
    stream: io.BufferedReader
    format: str | None = None  # as the caller gave it
    column: str | None = None

    def __post_init__(self) -> None:
        if self.stream.peek(HEAD).startswith(codecs.BOM_UTF8):
            self.stream.read(len(codecs.BOM_UTF8))

    def head(self) -> str:
        return self.stream.peek(HEAD).decode(errors="replace")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their endings. Pass what is kept through `valid`."""
        text = io.TextIOWrapper(self.stream, encoding="utf-8", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(limits.MAX_RECORD), ""), 1):
            if len(line) == limits.MAX_RECORD:
                raise limits.too_large()
            yield number, line.removesuffix("\n")


def valid(line: str) -> str:
    """Raise UnicodeError if the line's bytes were not UTF-8."""
    line.encode()
    return line


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def extension(path: Path) -> str:
    return uncompressed(path).suffix.lower()
