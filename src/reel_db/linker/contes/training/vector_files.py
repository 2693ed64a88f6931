"""Word vectors as they are published: word2vec's text and binary, GloVe's text, and fastText's .vec and .bin."""

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reel_db import files
from reel_db.arrays import Floats
from reel_db.errors import InputError, require

# A word, and a function that gives its vector: most of a large file's words are never wanted.
Entry = tuple[str, Callable[[], Floats]]

_FASTTEXT = struct.pack("<i", 793712314)
_PICKLE = b"\x80"
# Holds a header and a first vector of several thousand numbers.
_HEAD_BYTES = 1 << 17
_HEADER = re.compile(r"\s*(\d+)[ \t]+(\d+)\s*")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # no text has these, and a few float32 numbers do


class Vectors(NamedTuple):
    entries: Iterable[Entry]
    subwords: Any = None  # gensim's fastText vectors, where there are n-grams


def read_vectors(path: Path) -> Vectors:
    """The format is told by the content."""
    with files.read_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith(_PICKLE):
        raise InputError(
            f"{path} is one of gensim's own files, a pickle, and opening it would run code: export it with "
            "save_word2vec_format (or save_facebook_model, for fastText) and give that file."
        )
    if head.startswith(_FASTTEXT):
        return _load(path, require("gensim.models.fasttext", "contes").load_facebook_vectors)
    if not _BINARY.search(head):
        return Vectors(_text_entries(path))
    if not _HEADER.fullmatch(head.partition(b"\n")[0].decode(errors="replace")):
        raise InputError(f"{path} holds no word vectors: give a word2vec, GloVe or fastText file, unzipped or as .gz.")
    load = require("gensim.models", "contes").KeyedVectors.load_word2vec_format
    # word2vec's own tool cuts long words in the middle of a character.
    return _load(path, partial(load, binary=True, unicode_errors="replace"))


def from_gensim(vectors: Any) -> Vectors:
    entries = ((word, partial(vectors.get_vector, word)) for word in vectors.index_to_key if word)
    return Vectors(entries, vectors if getattr(vectors, "bucket", 0) else None)


def _load(path: Path, load: Callable[[str], Any]) -> Vectors:
    try:
        vectors = load(str(path.resolve()))
    except Exception as error:  # gensim asserts, or lets struct's, NumPy's and the decompressor's errors through
        raise InputError(f"Cannot read the word vectors in {path} ({error}): get a whole copy of them.") from error
    if not np.isfinite(vectors.vectors).all():
        raise InputError(f"{path} has vectors that are not numbers: get a sound copy of it.")
    return from_gensim(vectors)


def _text_entries(path: Path) -> Iterator[Entry]:
    """Streamed, since gensim would parse and hold every one of millions of lines."""
    size = promised = found = 0
    with files.read_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if not size and (header := _HEADER.fullmatch(line)):
                promised, size = int(header[1]), int(header[2])
            elif cells := line.rsplit(None, size or -1):  # from the right: some of GloVe's words have spaces
                size, found = size or len(cells) - 1, found + 1
                if len(cells) < max(size, 2):
                    raise _bad_line(path, number)
                if len(cells) > size:  # else the word was itself a space
                    yield cells[0], partial(_vector, cells[1:], path, number)
    if found < promised:
        raise InputError(f"{path} is cut short, at {found:,} of {promised:,} words: get a whole copy of it.")


def _vector(cells: list[str], path: Path, number: int) -> Floats:
    try:
        vector = np.array(cells, np.float32)
    except ValueError:
        raise _bad_line(path, number) from None
    if not np.isfinite(vector).all():
        raise _bad_line(path, number)
    return vector


def _bad_line(path: Path, number: int) -> InputError:
    return InputError(f"{path}, line {number} is not a word and its vector: give a word2vec, GloVe or fastText file.")
