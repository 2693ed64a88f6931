"""The mentions of all the ontologies in use, as offsets in each document."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reel_db.annotation import shortened
from reel_db.annotation.finder import Finder, disjoint
from reel_db.annotation.text import Spans, Text
from reel_db.linker.arrays import Bools
from reel_db.linker.index import Index, Indexes
from reel_db.linker.method import Model
from reel_db.model import Document, Mention, Span

_BRACKET = re.compile(r"[()\[\]]")
# Signs that a name may start with, and that hold no word: "(-)-carvone".
_ROTATION = re.compile(r"\((?:[-−–±]|\+/?[-−])\)-$")


class Annotator:
    def __init__(
        self, indexes: Indexes, model_of: Mapping[Index, Model], allowed: Mapping[Index, Bools | None]
    ) -> None:
        self._finders = [Finder(index, allowed.get(index), model_of.get(index)) for index in indexes.each]
        self._types = [index.info.types[0] if len(index.info.types) == 1 else None for index in indexes.each]

    def find(self, documents: Sequence[Document]) -> None:
        """Replace each document's mentions with those in its text. Of two that overlap, the longer stays."""
        text = Text([document.text for document in documents])
        uses = shortened.uses(text)
        # For each span: how sure the surest ontology is, and its type. Where equals differ in type, the linker decides.
        claims: dict[int, tuple[float, str | None]] = {}
        for finder, own_type in zip(self._finders, self._types, strict=True):
            spans, scores = finder.find(text, uses)
            for code, score in zip(spans.codes.tolist(), scores.tolist(), strict=True):
                best, best_type = claims.setdefault(code, (score, own_type))
                if score >= best:
                    claims[code] = (score, own_type if score > best or own_type == best_type else None)

        spans = Spans.of(np.array(sorted(claims), np.int64))
        starts, ends = text.starts[spans.first], text.ends[spans.last]
        rows = np.sort(disjoint(spans, np.argsort(starts - ends, kind="stable")))
        owners = text.document[spans.first[rows]]
        origins = text.ends[text.edges[owners]]
        for document in documents:
            document.mentions = []
        columns = (owners, starts[rows] - origins, ends[rows] - origins, spans.codes[rows])
        for owner, start, end, code in zip(*(column.tolist() for column in columns), strict=True):
            document = documents[owner]
            start, end = _with_signs(document.text, start, end)
            document.mentions.append(Mention(document.text[start:end], start=start, end=end, type=claims[code][1]))


def _with_signs(text: str, start: int, end: int) -> Span:
    """A range of words, with the punctuation at its ends that belongs to it: "(R)-carvone", "iron(III)"."""
    if text[start - 2 : start] == ")-" and (sign := _ROTATION.search(text, max(0, start - len("(+/-)-")), start)):
        start = sign.start()
    if brackets := _BRACKET.findall(text, start, end):
        if brackets[0] in ")]" and text[start - 1 : start] in ("(", "["):
            start -= 1
        if brackets[-1] in "([" and text[end : end + 1] in (")", "]"):
            end += 1
    return start, end
