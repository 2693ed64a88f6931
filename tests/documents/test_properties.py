"""Round trips through each format, and damaged files."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reel_db.data import Document, Link, Mention, Relation
from reel_db.documents import read_documents, write_documents
from reel_db.documents.mentions import misplaced, place
from reel_db.errors import InputError

WHOLE = ["json", "jsonl", "bioc-xml", "bioc-json", "brat", "bionlp", "pubtator"]
TABLES = ["csv", "tsv"]
AWKWARD = [
    "NA",
    "null",
    "1e5",
    "=A1",
    "'-x",
    "a\tb",
    "a\nb",
    "a\r\nb",
    '"q"',
    "x|t|y",
    "<b>&amp;",
    "# c",
    "β😀",
    "a. b",
]

seeded = settings(derandomize=True, deadline=None, max_examples=15, database=None)
words = st.sampled_from(AWKWARD) | st.text(st.characters(categories="LNPS"), min_size=1, max_size=6)
concepts = st.lists(st.sampled_from(["MESH:D003693", "CHEBI:15377", "OBT:000001"]), max_size=2, unique=True)


@st.composite
def documents(draw):
    made = []
    for number in range(draw(st.integers(1, 3))):
        document = Document(id=f"d{number}")
        for word in draw(st.lists(words, min_size=1, max_size=4)):
            start = len(document.text)
            document.text += word + " "
            mention = place(
                Mention(word, type=draw(st.sampled_from(["Disease", "Chemical"]))), [(start, start + len(word))]
            )
            mention.gold = tuple(draw(concepts))
            mention.links = [Link(concept, draw(words), "o", 0.5) for concept in draw(concepts)]
            document.mentions.append(mention)
        document.text += "end"
        document.relations = [Relation("MESH:D003693", "CHEBI:15377", "CID")] * draw(st.integers(0, 1))
        made.append(document)
    return made


def through(documents, format, folder, name="out"):
    write_documents(documents, Path(folder, name), format)
    return list(read_documents([Path(folder, name)]))


def mentions(documents):
    return [(d.id, m.text.split(), m.start, m.end, m.type) for d in documents for m in d.mentions]


@pytest.mark.parametrize("format", WHOLE + TABLES)
@seeded
@given(documents())
def test_round_trip(format, given):
    with tempfile.TemporaryDirectory() as folder:
        read = through(given, format, folder)
        again = through(read, format, folder, "again")
    assert mentions(read) == mentions(given)
    assert [(d.text, d.mentions, d.relations) for d in again] == [(d.text, d.mentions, d.relations) for d in read]
    if format in WHOLE:
        assert [document.text.split() for document in read] == [document.text.split() for document in given]
        assert not [mention for document in read for mention in misplaced(document)]
        assert [m.gold or () for d in read for m in d.mentions] == [m.gold for d in given for m in d.mentions]
    if format in WHOLE and format not in ("brat", "bionlp"):  # standoff relates mentions, not concepts
        assert [document.relations for document in read] == [document.relations for document in given]


@pytest.mark.parametrize("format", [*WHOLE, *TABLES, "lines"])
@seeded
@given(st.lists(words, min_size=1, max_size=4))
def test_bare_mentions_can_be_written_in_any_format(format, texts):
    with tempfile.TemporaryDirectory() as folder:
        write_documents([Document([Mention(text) for text in texts])], Path(folder, "out"), format)
        read = list(read_documents([Path(folder, "out")], None if format in ("brat", "bionlp") else format))
    assert [m.text.split() for d in read for m in d.mentions] == [text.split() for text in texts]
    assert not [mention for document in read for mention in misplaced(document)]


@pytest.mark.parametrize("format", WHOLE + TABLES)
@seeded
@given(
    documents(),
    st.integers(0, 999),
    st.integers(0, 9),
    st.sampled_from([b"", b"\xff", b"\t", b"\n", b'"', b"-", b"[]"]),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(format, given, position, length, insert):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        write_documents(given, out, format)
        file = min(out.iterdir()) if out.is_dir() else out
        data = file.read_bytes()
        position %= len(data)
        file.write_bytes(data[:position] + insert + data[position + length :])
        with suppress(InputError):
            write_documents(read_documents([out], on_error=lambda _: None), Path(folder, "again"), format)
