"""From what a caller passes to documents."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reel_db.data import Document
from reel_db.documents import from_json, read_documents
from reel_db.errors import InputError
from reel_db.options import FilePath
from reel_db.running.stream import OnError

if TYPE_CHECKING:
    pass


Corpus = FilePath | Iterable[FilePath | Document | dict[str, Any]]


def one_document(document: Document | dict[str, Any] | Sequence[str]) -> Document:
    if isinstance(document, Document):
        return document
    if not isinstance(document, dict):
        document = {"mentions": [document] if isinstance(document, str) else list(document)}
    found = from_json(document)
    if len(found) != 1:
        raise InputError(f"This takes one document and was given {len(found)}: use `link_all` or `annotate_all`.")
    return found[0]


def corpus_documents(corpus: Corpus, on_error: OnError | None = None, raw_text: bool = False) -> Iterator[Document]:
    """Each item is a path to read, a document, or a document's JSON."""
    items: Iterable[Any] = [corpus] if isinstance(corpus, str | PathLike) else corpus
    for item in items:
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str | PathLike):
            yield from read_documents([Path(item)], on_error=on_error, raw_text=raw_text)
        else:
            yield from from_json(item)
