"""What every format's reader is given, and what it yields."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from reel_db import files
from reel_db.data import Document, Mention
from reel_db.documents import limits
from reel_db.errors import InputError

HEAD = files.BLOCK  # bytes that a format is recognised by
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")

# A document's first line, and the call that parses it. Parsing comes apart so that its failure ends no file.
Record = tuple[int, Callable[[], Document]]

ColumnChoice = str | Sequence[str] | Mapping[str, str | Sequence[str]] | None  # as docs/sheets.md describes


class LineError(InputError):
    """A fault whose own line is known. A reader's other faults are reported at their document's first line."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


@dataclass(slots=True)
class Original:
    """`Document.original`. Formats that hold more than a `Document` does add their own fields."""

    format: str

    def line_of(self, mention: Mention) -> int | None:
        """The mention's own line, in formats that give it one."""
        return None


@dataclass
class Source:
    """An open file. A reader takes one of `raw`, `stream` and `text`."""

    path: Path
    raw: io.BufferedReader  # the bytes as they are, for XML, PDF and workbooks
    format: str | None = None  # as the caller gave it
    column: ColumnChoice = None
    raw_text: bool = False
    sheet: str | None = None

    def head(self) -> str:
        """The text at the file's start, which is left unread."""
        data = self.raw.peek(HEAD)
        return files.decode(data[: files.whole_characters(data)] if len(data) >= HEAD else data)

    @cached_property
    def stream(self) -> io.BufferedReader:
        """The file as UTF-8, whatever it was saved as."""
        return files.as_utf8(self.raw)

    @cached_property
    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.stream, encoding="utf-8", newline="")

    def lines(self) -> Iterator[str]:
        """The lines, with their endings."""
        while line := self.text.readline(limits.MAX_RECORD):
            if len(line) == limits.MAX_RECORD:
                raise limits.too_large()
            yield "\n" if line.startswith("```") else line  # a fence, copied along with a code block


def fail(error: InputError) -> NoReturn:
    """The call of a record that is known to be bad."""
    raise error


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def extension(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def sibling(path: Path, ending: str) -> Path | None:
    """The file of the same stem with another extension, compressed or not."""
    stem = uncompressed(path).stem
    names = (f"{stem}{ending}", f"{stem}{ending}.gz", f"{stem}{ending.upper()}")
    return next((found for name in names if (found := path.with_name(name)).is_file()), None)
