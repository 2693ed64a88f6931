"""Streaming XML that expands no entity and fetches nothing."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from reel_db.documents import limits
from reel_db.documents.source import HEAD, LineError, Source


class _Elements:
    def __init__(self, depth: int) -> None:
        self.wanted = depth
        self.count = 0  # of the elements since the last one wanted
        self.open: list[tuple[int, Element]] = []
        self.done: list[tuple[int, Element]] = []
        self.builder = TreeBuilder()
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.builder.data
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self.refuse_entity

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) == limits.MAX_NESTING:
            raise LineError(str(limits.too_deep()), self.parser.CurrentLineNumber)
        self.count += 1
        self.open.append((self.parser.CurrentLineNumber, self.builder.start(tag, attributes)))

    def end(self, tag: str) -> None:
        self.builder.end(tag)
        closed = self.open.pop()
        if len(self.open) == self.wanted:
            self.done.append(closed)
            self.count = 0
            if self.open:
                self.open[-1][1].clear()

    def refuse_entity(self, name: str, *_: object) -> None:
        message = f"The XML entity {name!r:.40} is not expanded: write its text in its place."
        raise LineError(message, self.parser.CurrentLineNumber)


def elements(source: Source, depth: int) -> Iterator[tuple[int, Element]]:
    """The elements at one depth (the root's is 0), each with its line. Only one is held at a time."""
    found = _Elements(depth)
    chunk, pending = source.raw.read(HEAD).lstrip(), 0
    while True:
        fault = None
        try:
            found.parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            fault = LineError(f"This is not valid XML ({expat.ErrorString(error.code)}): correct it.", error.lineno)
        except (LookupError, ValueError) as error:
            fault = LineError(f"The XML's encoding cannot be read ({error}): save it as UTF-8.", 1)
        pending = 0 if found.done else pending + len(chunk)
        yield from found.done
        found.done.clear()
        if fault or pending > limits.MAX_RECORD or found.count > limits.MAX_ELEMENTS:
            raise fault or limits.too_large()
        if not chunk:
            return
        chunk = source.raw.read(HEAD)
