import csv
import datetime
import gzip
import io
import json
from unittest import mock

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id import DataError, UnknownNameError
from polyglot_id.tables import ReadOptions, find_column, find_files, open_table, read_table
from polyglot_id.tables.json_types import JSON_TEXT
from polyglot_id.tables.table import MAX_ROW_BYTES

CLEAN = 'id,text\n007,"Ça va, merci"\n8,"two\nlines ""here"""\n9,\n'
ROWS = [
    {"id": "007", "text": "Ça va, merci"},
    {"id": "8", "text": 'two\nlines "here"'},
    {"id": "9", "text": ""},
]
seeded = settings(max_examples=120, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.rstrip("\n"),
        'id,text\r\n007,"Ça va, merci"\r\n8,"two\nlines ""here"""\r\n9,\r\n',
        'id;text\n007;Ça va, merci\n8;"two\nlines ""here"""\n9;\n',
        'sep=;\nid;text\n007;Ça va, merci\n8;"two\nlines ""here"""\n9;\n',
        'id\ttext\n007\tÇa va, merci\n8\t"two\nlines ""here"""\n9\t\n',
        'id, text\n007, "Ça va, merci"\n8, "two\nlines ""here"""\n9, \n',
        CLEAN.replace("\n8", "\n\n,\n  \n8") + "\n\n",
        CLEAN.replace("9,", "9,,,"),
        "Customer reviews\n\n" + CLEAN,
        "Customer reviews,\n,\n" + CLEAN,
        "Exported on Monday, by hand\n" + CLEAN,
    ],
)
def test_csv_as_people_save_it(read, content):
    assert read("a.csv", content) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_another_encoding_is_named_as_the_cause(read, name, encoding):
    with pytest.raises(DataError, match=r"not UTF-8.*--encoding"):
        read(name, CLEAN.encode(encoding))
    assert read(name, CLEAN.encode(encoding), encoding=encoding) == read(name, CLEAN)


def test_a_cell_that_reads_like_a_header_is_data(read):
    rows = read("a.csv", "kind,note\nimage,a\ntext,b\n")
    assert rows == [{"kind": "image", "note": "a"}, {"kind": "text", "note": "b"}]


def test_headings_over_groups_of_columns_are_a_title(read):
    assert read("a.csv", "Post,,Votes\nid,text,up\n1,a,2\n") == [
        {"id": "1", "text": "a", "up": "2"}
    ]


def test_one_column_may_hold_commas(read):
    assert read("a.csv", 'text\nYes, please\n""\nNo, thanks\n') == [
        {"text": text} for text in ["Yes, please", "", "No, thanks"]
    ]


def test_empty_and_repeated_names_get_their_positions(read):
    assert list(read("a.csv", ",a,a,text\n1,2,3,4\n")[0]) == ["column_1", "a_2", "a_3", "text"]
    assert read("a.csv", "1,hi\n", header=False) == [{"column_1": "1", "column_2": "hi"}]


@pytest.mark.parametrize(
    "texts", [['"Hello', "plain", 'bye"'], ['"Hi" he said', '"Yes"'], ['5" disk', '"a']]
)
def test_quotes_in_an_unquoted_tsv_are_text(read, texts):
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert [row["text"] for row in read("a.tsv", content)] == texts


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("4,too,many", "3 cell"),
        ("4", "1 cell"),
        ('4,"never closed', "not closed"),
        ('4,"Hi" he said', "not closed"),
        ("4,bad \udcff byte", "not UTF-8"),
    ],
)
def test_a_malformed_row_is_named_by_its_line(read, row, reason):
    content = (CLEAN + row + "\n5,last\n").encode(errors="surrogateescape")
    with pytest.raises(DataError, match=rf"a\.csv, line 6: .*{reason}"):
        read("a.csv", content)
    rejected = []
    with open_table(read.folder / "a.csv", on_malformed=rejected.append) as table:
        rows = [row for batch in table.batches() for row in batch.to_pylist()]
    assert rows == [*ROWS, {"id": "5", "text": "last"}]
    assert [malformed.line for malformed in rejected] == [6]


@seeded
@given(
    rows=st.lists(st.lists(st.text('aé ,;\t"\r\n\0\ufeff', max_size=9), min_size=2, max_size=2)),
    delimiter=st.sampled_from(",;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk_bytes=st.sampled_from([24, 57, 4096]),
)
def test_what_the_csv_module_writes_is_read_back(read, rows, delimiter, quoting, chunk_bytes):
    rows = [[first, second, str(number)] for number, (first, second) in enumerate(rows)]
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter, quoting=quoting).writerows([["text", "b", "c"], *rows])
    with mock.patch("polyglot_id.tables.streams.CHUNK_BYTES", chunk_bytes):
        assert [list(row.values()) for row in read("a.csv", content.getvalue())] == rows


@seeded
@given(
    name=st.sampled_from(["a.csv", "a.tsv", "a.jsonl", "a.txt", "a.csv.gz", "a.xlsx", "a.parquet"]),
    start=st.sampled_from([b"", b"id,text\n", b"id\ttext\n", b'{"text": "a"}\n']),
    rest=st.binary(max_size=30) | st.text('a1,\t"\r\n {}[]:\\', max_size=30).map(str.encode),
)
def test_any_bytes_give_rows_or_a_message(read, name, start, rest):
    try:
        assert isinstance(read(name, start + rest), list)
    except DataError as error:
        assert name in str(error)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


@seeded
@given(values=st.lists(json_values, min_size=1, max_size=4))
def test_json_values_are_unchanged(read, values):
    with mock.patch("polyglot_id.tables.streams.CHUNK_BYTES", 16):
        rows = read("a.jsonl", "".join(json.dumps({"v": value}) + "\n" for value in values))
    is_json = read_table(read.folder / "a.jsonl").field("v").metadata == JSON_TEXT
    for value, row in zip(values, rows, strict=True):
        stored = row["v"]
        if isinstance(stored, str) and (is_json or not isinstance(value, str)):
            stored = json.loads(stored)
        assert stored == value


def test_json_as_python_writes_it(read):
    content = '{"text": NaN}\n\n{"text": "cut \\ud83d", "late": 1}\r\n{"text": 19.50}'
    assert read("a.jsonl", content) == [
        {"text": None, "late": None},
        {"text": "cut \ufffd", "late": 1},
        {"text": "19.50", "late": None},
    ]


@pytest.mark.parametrize(
    "line", ['{"text": "cut', "[1]", '{"a": 1} {"a": 2}', "[" * 100_000], ids=len
)
def test_a_bad_json_line_is_named(read, line):
    with pytest.raises(DataError, match="line 3: the row is not a JSON object"):
        read("a.jsonl", f'{{"text": "a"}}\n\n{line}\n')


def test_msgspec_may_raise_what_is_no_value_error(python, tmp_path):
    """As it does before 0.21."""
    (tmp_path / "a.jsonl").write_text('{"text": "a", "n": NaN}\n\n{"text": "\\ud83d"}\n')
    program = """
import types, msgspec

refusal, decode, Decoder = msgspec.DecodeError, msgspec.json.decode, msgspec.json.Decoder
msgspec.DecodeError = type("DecodeError", (Exception,), {})

def old(decode):
    def decode_as_before(text):
        try:
            return decode(text)
        except refusal as error:
            raise msgspec.DecodeError from error
    return decode_as_before

msgspec.json.decode = old(decode)
msgspec.json.Decoder = lambda kind: types.SimpleNamespace(decode=old(Decoder(kind).decode))
from polyglot_id.tables import read_table
print(ascii(read_table("a.jsonl")["text"].to_pylist()))
"""
    assert python(program, cwd=tmp_path) == ascii(["a", "\ufffd"])


def test_a_json_document_is_told_from_json_lines(read):
    with pytest.raises(DataError, match="JSON document"):
        read("a.json", '{\n "data": [{"text": "a"}]\n}')


def test_text_lines_stay_aligned(read):
    texts = [row["text"] for row in read("a.txt", "a\r\n\nb\rc\u2028d\n e ")]
    assert texts == ["a", "", "b\rc\u2028d", " e "]
    assert read("a.txt", "a\rb\r") == [{"text": "a"}, {"text": "b"}]


def test_compressed_files(read):
    packed = gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode())
    assert read("a.csv.gz", packed) == ROWS
    assert read("a.CSV.zst", pa.compress(CLEAN.encode(), "zstd", asbytes=True)) == ROWS
    with pytest.raises(DataError, match="cut short"):
        read("a.csv.gz", packed[:-12])


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [("a.txt", b"ok\n", b"x"), ("a.csv", b'id,text\n1,"', b"x" * 999 + b"\n")],
    ids=["line", "open quote"],
)
def test_a_row_over_the_limit_is_refused(read, name, start, filler):
    content = start + filler * ((MAX_ROW_BYTES + (5 << 20)) // len(filler))
    with pytest.raises(DataError, match=r"line 2: .*32 MiB"):
        read(f"{name}.zst", pa.compress(content, "zstd", asbytes=True))


def test_a_parquet_row_over_the_limit_is_refused(tmp_path):
    pq.write_table(pa.table({"text": ["ok", "x" * (MAX_ROW_BYTES + 1)]}), tmp_path / "a.parquet")
    with pytest.raises(DataError, match=r"row 2: .*32 MiB"):
        read_table(tmp_path / "a.parquet")


def test_a_workbook_with_a_cover_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    day = datetime.datetime(2024, 2, 1)
    for row in [["Reviews"], [], ["zip", "Text", "day"], [123, "=) hi", day], [], [2.0, "b"]]:
        sheet.append(row)
    sheet["A4"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").to_pylist() == [
        {"zip": "00123", "Text": "=) hi", "day": "2024-02-01"},
        {"zip": "2", "Text": "b", "day": ""},
    ]
    book.create_sheet("More").append(["text"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match=r"'Data', 'More'.*--sheet"):
        read_table(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", ReadOptions(sheet="more")).shape == (0, 1)


def test_columns_are_found_in_any_case():
    assert find_column(["id", " TEXT "], None) == " TEXT "
    assert find_column(["Body", "body"], "body") == "body"
    with pytest.raises(UnknownNameError, match="differ only in case"):
        find_column(["Body", "BODY"], "body")
    with pytest.raises(UnknownNameError, match="'id', 'note'"):
        find_column(["id", "note"], None)


def test_folders_and_patterns(tmp_path):
    for name in ["a.csv", "sub/b[1].jsonl.gz", ".hidden/c.csv", "_SUCCESS", "notes.md"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def found(*sources):
        return [file.relative.as_posix() for file in find_files(sources)]

    assert found(tmp_path, tmp_path / "a.csv") == ["a.csv", "sub/b[1].jsonl.gz"]
    assert found(tmp_path / "**/*.gz") == ["sub/b[1].jsonl.gz"]
    assert found(tmp_path / "sub/b[1].jsonl.gz") == ["b[1].jsonl.gz"]
    with pytest.raises(DataError, match="No file matches"):
        found(tmp_path / "*.xlsx")
