"""Records whose lines start with a tag, as in PubMed's text format, RIS, EndNote and Web of Science."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from reel_db.data import Document
from reel_db.documents import limits
from reel_db.documents.source import Record, Source, fail
from reel_db.errors import InputError

_LINE_COST = 200  # bytes of memory that a line takes besides its text


class Fields(dict[str, list[str]]):
    """A record's values by tag, each on one line."""

    def first(self, *tags: str) -> str:
        """The first value of the first of these tags that has one."""
        return next((value for tag in tags for value in self.get(tag, ()) if value), "")

    def every(self, *tags: str) -> list[str]:
        return [value for tag in tags for value in self.get(tag, ()) if value]


def records(
    source: Source, tagged: re.Pattern[str], parse: Callable[[Fields], Document], opening: str, closing: str = ""
) -> Iterator[Record]:
    """`tagged` matches a line's tag, and a line without one continues the line above."""
    values: list[tuple[str, list[str]]] = []
    start = size = 0

    def record(whole: bool) -> Record:
        if not whole:
            return start, partial(fail, InputError(f"The record has no {closing} line: get a whole copy of the file."))
        fields = Fields()
        for tag, lines in values:
            fields.setdefault(tag, []).append(" ".join(map(str.strip, lines)).strip())
        return start, partial(parse, fields)

    for number, line in enumerate(source.lines(), 1):
        match = tagged.match(line)
        tag = match[1] if match else None
        if tag in (opening, closing) and values:
            yield record(True)
            values, size = [], 0
        if match and (values or tag == opening):
            start = start if values else number
            values.append((match[1], [line[match.end() :]]))
        elif values:
            values[-1][1].append(line)
        if values and (size := size + len(line) + _LINE_COST) > limits.MAX_RECORD:
            raise limits.too_large()
    if values:
        yield record(not closing)
