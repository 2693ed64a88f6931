"""The mentions of all the ontologies in use, as offsets in each document."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools
from reel_db.data import Document, Mention, Span
from reel_db.finder.finder import Finder
from reel_db.index.concepts import Index, Indexes
from reel_db.learning.model import Model
from reel_db.text.short_forms import ShortForms
from reel_db.text.tokens import Spans, Text

# Characters that are searched at once, which bounds memory. A long article has half as many.
PASSAGE = 400_000

# The last paragraph, sentence or word that ends in a stretch of text.
_CUTS = [re.compile(rf".*{end}", re.DOTALL) for end in (r"\n\r?\n", r"\.\s", r"\s")]
_BRACKET = re.compile(r"[()\[\]]")
# Signs that a name may start with, and that hold no word: "(-)-carvone".
_ROTATION = re.compile(r"\([-−–±]\)-$")
_CLOSING = re.compile(r"[-−]?[)\]]")


class _Passage(NamedTuple):
    document: Document
    start: int
    text: str


class Annotator:
    def __init__(
        self,
        indexes: Indexes,
        model_of: Mapping[Index, Model],
        allowed: Mapping[Index, Bools | None],
        calibrated: bool = True,
    ) -> None:
        self._finders = [Finder(index, allowed.get(index), model_of.get(index)) for index in indexes.each]
        self._types = [index.info.types[0] if len(index.info.types) == 1 else None for index in indexes.each]

    def annotate(
        self,
        documents: Sequence[Document],
        text: Text,
        link: Callable[[Sequence[Document], float | None], None],
        finder: str = "trained",
    ) -> None:
        """Replace each document's mentions with the linked ones in its text."""
        self.find(documents)
        link(documents, None)
        for document in documents:
            document.mentions = [mention for mention in document.mentions if mention.links]

    def find(self, documents: Sequence[Document]) -> None:
        """Replace each document's mentions with those in its text. Of two that overlap, the longer stays."""
        passages = [passage for document in documents for passage in _passages(document)]
        for document in documents:
            document.mentions = []
        ends = accumulate(len(passage.text) for passage in passages)
        for _, group in groupby(zip(ends, passages, strict=True), lambda pair: pair[0] // PASSAGE):
            self._find([passage for _, passage in group])

    def _find(self, passages: Sequence[_Passage]) -> None:
        text = Text([passage.text for passage in passages])
        types = self._claims(text)
        spans = Spans.of(np.array(sorted(types), np.int64))
        longest_first = np.argsort(text.starts[spans.first] - text.ends[spans.last], kind="stable")
        spans = spans.take(np.sort(spans.disjoint(longest_first)))
        for n, first, last, code in zip(*(c.tolist() for c in (*text.ranges(spans), spans.codes)), strict=True):
            document, origin, content = passages[n]
            start, end = _with_signs(content, first, last)
            document.mentions.append(Mention(content[start:end], None, origin + start, origin + end, type=types[code]))

    def _claims(self, text: Text) -> dict[int, str | None]:
        """Each span's type: the surest ontology's. Where equals differ it has none, and the linker decides."""
        uses = ShortForms.of(text)
        best: dict[int, float] = {}
        types: dict[int, str | None] = {}
        for finder, own in zip(self._finders, self._types, strict=True):
            spans, scores = finder.find(text, uses)
            for code, score in zip(spans.codes.tolist(), scores.tolist(), strict=True):
                if score > best.get(code, 0):
                    best[code], types[code] = score, own
                elif score == best[code] and types[code] != own:
                    types[code] = None
        return types


def _passages(document: Document) -> Iterator[_Passage]:
    text, start = document.text, 0
    while start < len(text):
        end = start + PASSAGE
        if end < len(text):
            end = next((cut.end() for pattern in _CUTS if (cut := pattern.match(text, end - PASSAGE // 2, end))), end)
        yield _Passage(document, start, text[start:end])
        start = end


def _with_signs(text: str, start: int, end: int) -> Span:
    """A range of words, with the punctuation at its ends that belongs to it: "(R)-carvone", "iron(III)"."""
    if text[start - 2 : start] == ")-" and (sign := _ROTATION.search(text, max(0, start - len("(-)-")), start)):
        start = sign.start()
    if brackets := _BRACKET.findall(text, start, end):
        if brackets[0] in ")]" and text[start - 1 : start] in ("(", "["):
            start -= 1
        if brackets[-1] in "([" and (closing := _CLOSING.match(text, end)):
            end = closing.end()
    return start, end
