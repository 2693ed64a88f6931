import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reel_db.documents.delimited import read_table
from reel_db.errors import InputError
from reel_db.loaders import read_ontology

COLUMNS = {"mention": ("text",), "type": ()}


def read(text):
    return read_table(io.StringIO(text, newline=""), COLUMNS, ["mention"], "t.csv")


def values(text):
    table = read(text)
    return [(table.cell(row, "mention"), table.cell(row, "type")) for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        'mention,type\nNA,A\n"1,2-diol",B\n',
        "mention\ttype\r\nNA\tA\r\n1,2-diol\tB",
        "mention;type\rNA;A\r1,2-diol;B\r",
        "sep=|\nmention|type\nNA|A\n1,2-diol|B\n",
        'Mention\n\n"Exported today, by us",\n Type , TEXT \nA,NA\n,\n\nB, "1,2-diol"\n',
        "# mention, type\nmention;type\nNA;A\n# a note\nmention;type\n1,2-diol;B;;\n",
        "# Fields:\n# mention\ttype\n#\nNA\tA\n1,2-diol\tB\n",
    ],
)
def test_forms_of_one_table(text):
    assert values(text) == [("NA", "A"), ("1,2-diol", "B")]


def test_one_column_keeps_commas_and_its_own_heading_as_a_value():
    assert values('mention\n1,2-diol\n"a, b"\ntext\n') == [("1,2-diol", ""), ("a, b", ""), ("text", "")]


def test_keeps_what_a_writer_needs():
    table = read('Title\r\n Mention ;Note\r\n"a\nb";x\r\n\r\nc\r\n')
    assert (table.delimiter, table.above, table.header) == (";", ["Title\r\n"], [" Mention ", "Note"])
    assert [(row.line, row.cells) for row in table.rows] == [(3, ["a\nb", "x"]), (6, ["c", ""])]


def test_bad_rows_are_marked_and_spoil_no_others():
    rows = list(read('mention,type\n"open,A\n1,2-diol,B\nfine,C\n').rows)
    assert ["quote" in rows[0].fault, "3 cells" in rows[1].fault, rows[2]] == [True, True, (4, ["fine", "C"], "")]


def test_a_file_of_unclosed_quotes_is_not_read_again_for_each():
    rows = list(read("mention,type\n" + 'x","\n' * 20_000).rows)
    assert [row.line for row in rows if row.fault] == list(range(2, 20_002))


def test_stray_quotes_in_tsv_are_text():
    assert values('mention\ttype\n"cold" sore\tA\n"open\tB\n5" strip\tC\n') == [
        ('"cold" sore', "A"),
        ('"open', "B"),
        ('5" strip', "C"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('mention\ttype\n"a\tA\nb\tB\nc"\tC\n', [('"a', "A"), ("b", "B"), ('c"', "C")]),
        ('mention\ttype\na\t"A\n\nb\nc\tC"\n', [("a", '"A'), ("b", ""), ("c", 'C"')]),
        ('mention\ttype\n"a\nb"\tA\n', [("a\nb", "A")]),
        ('mention,type\na,"one\ntwo, three"\n', [("a", "one\ntwo, three")]),
    ],
)
def test_two_stray_quotes_swallow_no_rows_and_a_cell_may_still_have_several_lines(text, expected):
    assert values(text) == expected


def test_two_stray_quotes_in_csv_are_reported():
    rows = list(read('mention,type\n"a,A\nb,B\nc",C\n').rows)
    assert [(row.line, "quote" in row.fault) for row in rows] == [(2, True), (3, False), (4, False)]


def test_an_ontology_table_loses_no_concept_to_stray_quotes_or_a_title(tmp_path):
    (path := tmp_path / "lab.tsv").write_text('Code\tv2\n\nid\tname\nX:1\t"one\nX:2\ttwo\nX:3\tthree"\n')
    assert [concept.id for concept in read_ontology(path).concepts] == ["X:1", "X:2", "X:3"]


@pytest.mark.parametrize(("text", "cause"), [("a,b\n1,2\n", "no header row"), ("Mention,mention\n", "two columns")])
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


cell = st.text('ab,;\t"\n\r βNA', max_size=6)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(cell.map("x{}".format), cell.map(lambda text: text.lstrip(" ")))), st.sampled_from(",;\t"))
def test_reads_whatever_csv_writes(rows, delimiter):
    # A cell of several lines that holds the delimiter cannot be told from rows between two stray quotes.
    assume(not any(delimiter in text and {"\n", "\r"} & set(text) for row in rows for text in row))
    saved = io.StringIO(newline="")
    csv.writer(saved, delimiter=delimiter).writerows([("mention", "type"), *rows])
    assert [tuple(row.cells) for row in read(saved.getvalue()).rows] == rows
