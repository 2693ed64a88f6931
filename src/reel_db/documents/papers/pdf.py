"""A PDF that has a text layer. This module takes its lines; `pdf_layout` makes a paper of them."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

from reel_db import files
from reel_db.data import Document
from reel_db.documents import limits
from reel_db.documents.papers import pdf_layout
from reel_db.documents.papers.pdf_layout import Line
from reel_db.documents.source import Record, Source, uncompressed
from reel_db.errors import InputError, ReelError, require

log = logging.getLogger(__name__)

MAX_BYTES = 2**29  # a PDF is held in memory; an atlas with its figures has 200 MB
MAX_PAGES = 10_000
_MIN_CHARACTERS = 20  # on a page with text
_STAMP_CHARACTERS = 300  # a library's download stamp is the only text on a scanned page
_MIN_READABLE = 0.5  # of the characters are letters and digits, unless the fonts hide what their glyphs mean
_PDFIUM = threading.Lock()  # the library is not thread-safe


def read(source: Source) -> Iterator[Record]:
    data = source.raw.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"The PDF is larger than {MAX_BYTES >> 20} MB: split it up.")
    try:
        pdfium = require("pypdfium2", "pdf")
    except ReelError as error:  # as a fault of this file, it does not stop the others
        raise InputError(str(error)) from None
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            metadata, (pages, scanned) = pdf.get_metadata_dict(), _pages(pdf, pdfium.raw.FPDF_PAGEOBJ_IMAGE)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("The PDF is locked with a password: save a copy without one.") from None
        raise InputError("The PDF is cut short or damaged: get a whole copy of it.") from None
    text = "".join(line.text for page in pages for line in page).replace(" ", "")
    if not text or 2 * scanned > len(pages):
        raise InputError(
            "The PDF has no text layer, as a scan has none: run OCR on it first, for example with ocrmypdf."
        )
    if sum(map(str.isalnum, text)) < _MIN_READABLE * len(text):
        raise InputError("The PDF's text layer is unreadable: run OCR on it, for example with ocrmypdf --force-ocr.")
    if scanned:
        log.warning(
            "%s: %d of its %d pages are images with no text, and are not read.", source.path, scanned, len(pages)
        )
    yield 0, partial(_parse, pages, metadata, None if source.path == files.STDIN else uncompressed(source.path).stem)


def _parse(pages: list[list[Line]], metadata: dict[str, str], name: str | None) -> Document:
    paper = pdf_layout.paper(pages, metadata)
    paper.other_id = name
    return paper.document()


def _pages(pdf: Any, image: int) -> tuple[list[list[Line]], int]:
    """Each page's lines, and how many pages are only a picture."""
    if len(pdf) > MAX_PAGES:
        raise InputError(f"The PDF has more than {MAX_PAGES:,} pages: split it up.")
    pages, scanned, length = [], 0, 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as layer:
            count = layer.count_chars()
            limits.check_length(length := length + count)
            pages.append(list(_lines(layer)))
            if count < _STAMP_CHARACTERS and (pictures := [each.get_bounds() for each in page.get_objects([image])]):
                area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
                scanned += count < _MIN_CHARACTERS or 2 * area > page.get_width() * page.get_height()
    return pages, scanned


def _lines(layer: Any) -> Iterator[Line]:
    position, last = 0, layer.count_chars() - 1
    # pdfium joins a line that ends in a hyphen to the next, and marks the place.
    for text in layer.get_text_range().replace("\x02", "\ufffe").replace("\ufffe", "-\n").splitlines(keepends=True):
        if words := text.strip():
            middle = position + text.index(words) + len(words) // 2
            middle += words[len(words) // 2].isspace()
            _, bottom, _, top = layer.get_charbox(min(middle, last), loose=True)
            yield Line(" ".join(words.split()), top - bottom)
        position += len(text) - text.endswith("-\n")
