"""Plain text: a list with one mention a line, or one document's running text."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from reel_db import files
from reel_db.data import Document, Mention
from reel_db.documents import limits
from reel_db.documents.annotated import note_texts, notes, one_line
from reel_db.documents.cells import guarded, link_cells, unguarded
from reel_db.documents.source import Original, Record, Source, uncompressed
from reel_db.errors import InputError

log = logging.getLogger(__name__)

_LISTED = Original("lines")
_OUR_CELLS = re.compile(r"\t[^\t]*\t[^\t]*\t[^\t]*\t([-+.e\d|]+|[-+.e\d|]*\t[a-z]+=[^\t]*)$")  # what `write_lines` adds


def read_lines(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace():
            yield number, partial(_parse_line, line)


def _parse_line(line: str) -> Document:
    words = line.strip()
    if "\t" in words and "\t" in (words := _OUR_CELLS.sub("", words)):
        raise InputError('The line has several cells: add a header row that names one "mention", or give --column.')
    return Document([Mention(unguarded(words))], original=_LISTED)


def write_lines(documents: Iterable[Document]) -> Iterator[bytes]:
    for document in documents:
        for mention in document.mentions:
            cells = [guarded(one_line(cell)) for cell in (mention.text, *link_cells(mention.links))]
            if said := note_texts(notes(mention)):
                cells.append("; ".join(said))
            yield ("\t".join(cells) + "\n").encode()


def read_whole(source: Source) -> Iterator[Record]:
    identifier = None if source.path == files.STDIN else uncompressed(source.path).stem
    text = _limited(source.text)
    if text.strip():
        yield 1, partial(Document, id=identifier, text=text, original=Original("text"))
    else:
        log.warning("%s is empty.", source.path)


def of_file(path: Path) -> str:
    with files.read_text(path) as stream:
        return _limited(stream)


def _limited(stream: TextIO) -> str:
    text = stream.read(limits.MAX_TEXT + 1)
    limits.check_length(len(text))
    return text
