"""Folders, streams, limits, and output that is whole or absent."""

import gzip
import io
import json
import subprocess
import sys

import pytest

from reel_db import files
from reel_db.documents import from_json, limits, read_documents, write_documents
from reel_db.errors import InputError

LINE = '{"id": "1", "text": "a", "mentions": [{"text": "a", "start": 0, "end": 1}]}\n'
PROSE = "We gave aspirin to twelve patients, of whom three had a headache.\r\n"


def test_a_folder_is_read_in_order_without_its_sidecars(save, tmp_path):
    for name in ("README.txt", "LICENSE", "BioC.dtd", "a.copyright", "annotation.conf", ".hidden.json", "figure.png"):
        save(name, "{")
    expected = [save("a/x.txt", "aspirin"), save("b.JSONL.gz", gzip.compress(LINE.encode()))]
    assert [document.origin for document in read_documents([tmp_path])] == [str(path.resolve()) for path in expected]


def test_a_folder_counts_a_document_in_two_formats_once(save, tmp_path, caplog):
    save("1.jsonl", LINE), save("1.txt", "1|t|a\n1\t0\t1\ta\tChemical\n"), save("abstract.txt", PROSE)
    assert len(list(read_documents([tmp_path]))) == 1
    assert len(caplog.records) == 2


@pytest.mark.parametrize("content", [LINE.encode(), gzip.compress(b"1|t|a\n"), b"doc,mention\n1,a\n"])
def test_stdin(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert [(document.id, document.origin) for document in read_documents([files.STDIN])] == [("1", "")]


def test_raw_text(read):
    assert [(d.id, d.text, d.mentions) for d in read("paper.txt", PROSE, raw_text=True)] == [("paper", PROSE, [])]
    assert [d.id for d in read("paper.txt", "1|t|a\n1|a|b\n", raw_text=True)] == ["1"]
    assert [(d.id, d.text) for d in read("t.csv", "pmid,text\n1,A b.\n", raw_text=True)] == [("1", "A b.")]


@pytest.mark.parametrize("line", [LINE, "aspirin\n", "1|t|a\n\n"])
def test_progress_sums_to_one(save, line):
    steps = []
    paths = [save("a", line * 50_000), save("b.gz", gzip.compress(line.encode()))]
    assert sum(1 for _ in read_documents(paths, advance=steps.append)) == 50_001
    assert sum(steps) == pytest.approx(1)
    assert max(steps) < 0.9


def test_a_damaged_file_costs_only_itself_and_alone_is_an_error(save):
    cut, errors = save("cut.jsonl.gz", gzip.compress(LINE.encode() * 9)[:-20]), []
    assert len(list(read_documents([cut, save("good.jsonl", LINE)], on_error=errors.append))) == 1
    assert ["cut short" in str(error) for error in errors] == [True]
    for path, cause in [(cut, "cut short"), (cut.with_name("absent"), "not exist"), (save("bad.json", "{}"), "needs")]:
        with pytest.raises(InputError, match=cause):
            list(read_documents([path], on_error=errors.append))
    assert len(errors) == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("d.json", lambda: json.dumps(["a" * (limits.MAX_MENTION + 1)]), "5,000 characters"),
        ("d.json", lambda: json.dumps(["a"] * (limits.MAX_MENTIONS + 1)), "100,000 mentions"),
        ("d.txt", lambda: "1|t|" + "a" * (limits.MAX_TEXT + 1), "10,000,000 characters"),
        ("d.json", lambda: '{"passages": [{"offset": 2000000000, "text": "a"}]}', "10,000,000 characters"),
        ("d.json", lambda: '{"mentions": [], "x": ' + "[" * 200 + "]" * 200 + "}", "nested"),
        ("d.json", lambda: "[" * 100_000 + "]" * 100_000, "nested"),
        ("d.xml", lambda: "<collection>" + "<document>" * 300, "nested"),
    ],
)
def test_limits(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content())


def test_an_overlong_line_costs_only_its_document(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 100)
    errors = []
    assert len(read("d.jsonl", LINE + f'["{"a" * 450}"]\n' + LINE + "{\n", on_error=errors.append)) == 2
    assert [str(error).split(", ")[1][:6] for error in errors] == ["line 2", "line 4"]


@pytest.mark.parametrize(
    ("name", "format"),
    [("out.docx", None), ("out.json", "yaml"), ("out.xml", "knowtator"), ("absent/out.json", None), (None, "brat")],
)
def test_bad_output_is_refused_before_any_document_is_pulled(tmp_path, name, format):
    documents = iter(from_json(["a"]))
    with pytest.raises(InputError):
        write_documents(documents, name and tmp_path / name, format)
    assert len(list(documents)) == 1


@pytest.mark.parametrize("name", ["kept.jsonl", "folder"])
def test_a_failure_leaves_the_output_as_it_was(save, tmp_path, name):
    def failing():
        yield from from_json([["a"]] * 300)
        raise KeyboardInterrupt

    kept = save("kept.jsonl", LINE)
    with pytest.raises(KeyboardInterrupt):
        write_documents(failing(), tmp_path / name)
    assert (list(tmp_path.iterdir()), kept.read_text()) == ([kept], LINE)


def test_gzip_is_reproducible_and_may_replace_its_input(save, tmp_path):
    path = save("a.jsonl.gz", gzip.compress(LINE.encode() * 3000))
    write_documents(read_documents([path]), tmp_path / "b.jsonl.gz")
    write_documents(read_documents([path]), path)
    assert path.read_bytes() == (tmp_path / "b.jsonl.gz").read_bytes()
    assert path.read_bytes()[4:8] == bytes(4)  # the header's timestamp
    assert gzip.decompress(path.read_bytes()).count(b'"links":[]') == 3000


def test_stdout_gets_json_lines(capsys):
    write_documents(from_json(["β"]), None)
    assert capsys.readouterr().out == '{"mentions":[{"text":"β","links":[]}]}\n'


def test_importing_loads_no_heavy_library():
    code = "import sys, reel_db.documents; print([m for m in ('lxml', 'xml.etree', 'numpy') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
