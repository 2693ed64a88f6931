"""Encodings, and compressed files that expand too far."""

import gzip
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reel_db import files
from reel_db.documents import read_documents
from reel_db.errors import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("word", ["é", "Sjögren", "Ménière’s disease", "5 µg ± 2°", "Valium®", "ß", "Behçet™"])
def test_a_small_file_reads_the_same_in_each_encoding(read, encoding, word):
    for name, content in [("a.csv", f"mention\r\n{word}\r\n"), ("a.txt", word), ("a.json", f'["{word}"]')]:
        [document] = read(name, content.encode(encoding))
        assert [mention.text for mention in document.mentions] == [word]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_large_file_may_have_its_first_accent_late(save, encoding):
    text = "aspirin\n" * 40_001 + "é’ö" * 50_000 + "\n" + "Sjögren’s\n" * 30_000
    with files.read_text(save("a.txt", text.encode(encoding))) as stream:
        assert stream.read() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_no_block_ends_within_a_character(save, encoding):
    text = "α-生育酚 𝛽 ≥\n" * 40_000
    with files.read_text(save("a.txt", f"\ufeff{text}".encode(encoding))) as stream:
        assert stream.read() == text


def test_bytes_that_are_no_text_are_refused(read):
    with pytest.raises(InputError, match="not text"):
        read("a.txt", b"\x81\x8d\x90 aspirin")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.txt.gz", "a.jsonl.gz"])
def test_a_file_that_expands_too_far_is_refused_before_any_of_it_is_used(save, name):
    ordinary = gzip.compress(b"mention\n" + random.Random(0).randbytes(70_000).hex("\n", 4).encode())
    path = save(name, ordinary + gzip.compress(b"mention\n" * 2**17) * 80)
    with pytest.raises(InputError, match="expands to more than 200 times"):
        next(read_documents([path]))


def test_a_callers_limit_counts_expanded_bytes(save):
    path = save("a.gz", gzip.compress(b"a" * (2**20 + 1)))
    with pytest.raises(InputError, match="limit of 1 MB"), files.read_bytes(path, 2**20) as stream:
        stream.read()


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff\0")), st.text("%#*( é±®™µ’a\n", min_size=1))
def test_any_text_is_decoded_as_it_was_saved(text, western):
    assert [files.decode(text.encode(encoding)) for encoding in ENCODINGS[:3]] == [text] * 3
    assert files.decode(f"{western} é ".encode("cp1252")) == f"{western} é "
