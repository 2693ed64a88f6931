"""From what a caller passes to documents."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from reel_db.data import Document
from reel_db.documents import from_json, read_documents
from reel_db.errors import InputError
from reel_db.options import FilePath
from reel_db.running.stream import OnError

Corpus = FilePath | Iterable[FilePath | Document | dict[str, Any]]

LOOKAHEAD = 100  # items that decide whether a corpus's strings are paths or texts
MAX_PATH_WORDS = 12  # a longer string is a text, even if it ends like a file's name
MAX_NAME_WORDS = 3  # of a folder's name, such as "my new papers"
_FILE_NAME = re.compile(
    r"(?i).*\S\.(txt|text|n?xml|jsonl?|ndjson|[ct]sv|tab|xls[xm]?|ris|nbib|enw|ciw|bib|pdf|docx?|html?|ann|a[12]"
    r"|pubtator|bioc\w*|gz|bz2|xz|zst|zip)|(\.{0,2}|~)/\S.*|[a-z]:[\\/].*|\\\\.*"
)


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
    """Each item is a path to read, a document, or a document's JSON. With `raw_text`, it may also be a text."""
    if isinstance(corpus, str) and raw_text and _is_prose(corpus):
        raise InputError(f"There is no file {corpus!r:.60}: if it is a text, put it in a list, or use `annotate`.")
    if raw_text and hasattr(corpus, "columns"):
        yield from _rows(corpus)
        return
    items: Iterator[Any] = iter([corpus] if isinstance(corpus, str | PathLike) else corpus)
    first = list(islice(items, LOOKAHEAD if raw_text else 0))
    texts = raw_text and _holds_texts(first, is_column=hasattr(corpus, "dtype"))
    for item in chain(first, items):
        if isinstance(item, Document):
            yield item
        elif texts and (_is_missing(item) or (isinstance(item, str) and not _looks_like_path(item))):
            yield from from_json({"text": "" if _is_missing(item) else item})
        elif isinstance(item, str | PathLike):
            yield from read_documents([Path(item)], on_error=on_error, raw_text=raw_text)
        else:
            yield from from_json(item)


def _holds_texts(items: Sequence[Any], is_column: bool) -> bool:
    """Whether strings that could be either, such as "papers", are texts. Among paths, they are mistyped paths."""
    strings = [item for item in items if isinstance(item, str)]
    prose = list(filter(_is_prose, strings))
    if any(isinstance(item, PathLike) for item in items) or any(map(_looks_like_path, strings)):
        return any(len(text.split()) > MAX_NAME_WORDS or text.endswith(".") for text in prose)
    found = sum(map(_exists, strings))
    return (is_column or bool(prose)) and 2 * found < max(len(strings), 1)


def _exists(string: str) -> bool:
    return os.path.exists(string)  # noqa: PTH110 - Path.exists raises on a name that is too long


def _looks_like_path(string: str) -> bool:
    """It is named like a file, starts in a folder that exists, or exists and is more than one word."""
    words = len(string.split(maxsplit=MAX_PATH_WORDS))
    if words > 1 and _exists(string):
        return True
    if "\n" in string or words > MAX_PATH_WORDS:
        return False
    folder = re.match(r"[^/\\]+(?=[/\\])", string)
    return bool(_FILE_NAME.fullmatch(string) or (folder and _exists(folder[0])))


def _is_prose(string: str) -> bool:
    return bool(re.search(r"\S\s+\S|\w[.?!]$", string)) and not _looks_like_path(string)


def _is_missing(item: Any) -> bool:
    """None, or one of pandas' missing values."""
    return item is None or (isinstance(item, float) and item != item) or type(item).__name__ == "NAType"


def _rows(frame: Any) -> Iterator[Document]:
    """A DataFrame's rows as papers, by the headings that an exported table has."""
    from reel_db.documents.delimited import Row, positions
    from reel_db.documents.papers import table

    header = list(map(str, frame.columns))
    columns = positions(header, table.COLUMNS)
    if not columns.keys() & {"title", "abstract"}:
        raise InputError('The table has no column "title" or "abstract": pass its column of texts, as frame["NAME"].')
    cells = frame.convert_dtypes().astype("string").fillna("").itertuples(index=False)
    for number, row in enumerate(cells):
        empty = not any(row[columns[name]].strip() for name in ("title", "abstract") if name in columns)
        yield Document() if empty else table.parse(header, columns, Row(number, list(row)))
