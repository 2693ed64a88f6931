"""Annotating into a DataFrame."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

from reel_db.api.corpus import Corpus
from reel_db.api.linking import LinkMethods
from reel_db.data import PAPER_FIELDS, Document, Span
from reel_db.errors import require
from reel_db.identity import document_id
from reel_db.options import LinkKeywords, takes_link_options
from reel_db.running.stream import OnError, batches

if TYPE_CHECKING:
    from pandas import DataFrame

_LINK_FIELDS = ("id", "name", "ontology", "score", "status", "about", "match")
_COLUMNS = (
    *("document", *PAPER_FIELDS, "section", "mention", "start", "end", "type"),
    *(f"link_{field}" for field in _LINK_FIELDS),
    "sentence",
)
_NUMBERS = {"year": "Int64", "start": "Int64", "end": "Int64", "link_score": "float64"}


class NotebookMethods(LinkMethods):
    @takes_link_options
    def annotate_table(
        self, corpus: Corpus, on_error: OnError | None = None, **options: Unpack[LinkKeywords]
    ) -> "DataFrame":
        """Find and link mentions, and give a DataFrame with a row for each, beside its paper's fields.

        Args:
            corpus: Files, a list of texts, a DataFrame's column of texts, or a DataFrame with titles and abstracts.
                For a column or a DataFrame, the result has the index of the row that each mention came from.
            on_error: Called with each document that cannot be read or stored. Without it, the first one raises.
        """
        pandas = require("pandas", "pandas")
        from_frame = isinstance(corpus, pandas.Series | pandas.DataFrame)
        rows: list[dict[str, Any]] = []
        positions: list[int] = []
        from_files = 0
        documents = _with_sentences(self.annotate_all(corpus, on_error, **options))
        for position, (document, sentences) in enumerate(documents):
            rows += _rows(document, sentences)
            positions += [position] * len(document.mentions)
            from_files += bool(document.origin)
        columns = list(dict.fromkeys([*_COLUMNS, *(name for row in rows for name in row)]))
        index = corpus.index.take(positions) if from_frame and not from_files else None  # type: ignore[union-attr]
        frame: DataFrame = pandas.DataFrame(rows, index, columns)
        return frame.astype({name: _NUMBERS.get(name, "string") for name in _COLUMNS})


def _with_sentences(documents: Iterable[Document]) -> Iterator[tuple[Document, list[Span]]]:
    import numpy as np

    from reel_db.text.tokens import Text

    for batch in batches(documents):
        text = Text([document.text for document in batch])
        sentences: list[list[Span]] = [[] for _ in batch]
        ranges = text.sentence_ranges(np.arange(len(text.sentences.first)))
        for number, start, end in zip(*(array.tolist() for array in ranges), strict=True):
            sentences[number].append((start, end))
        yield from zip(batch, sentences, strict=True)


def _rows(document: Document, sentences: list[Span]) -> Iterator[dict[str, Any]]:
    from reel_db.documents.tables import link_columns

    paper = {"document": document_id(document)} | {name: getattr(document, name) for name in PAPER_FIELDS}
    callers = {f"input_{name}" if name in _COLUMNS else name: value for name, value in (document.extra or {}).items()}
    for mention in document.mentions:
        start = mention.start or 0
        at = bisect_right(sentences, start, key=lambda span: span[0])
        section = bisect_right(document.sections, start, key=lambda each: each.start)
        cells = link_columns.link_fields(mention)
        yield {
            **paper,
            "section": document.sections[section - 1].name if section else None,
            **{"mention": mention.text, "start": mention.start, "end": mention.end, "type": mention.type},
            **{f"link_{field}": cell or None for field, cell in cells.items() if field != "auto"},
            "link_score": link_columns.score(cells["score"]),
            "sentence": document.text[slice(*sentences[at - 1])] if at else None,
            **callers,
        }
