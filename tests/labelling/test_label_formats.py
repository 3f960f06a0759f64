import csv
import datetime
import decimal
import gzip
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polyglot_id import detect, detect_batch
from polyglot_id.records import detect_records
from polyglot_id.tables import read_table

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.gz": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def csv_rows(name, **options):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **options))


def json_rows(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def write_json(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def confidence(text):
    return round(detect(text).confidence, 4)


@pytest.mark.parametrize("target", ["csv", "tsv", "jsonl.gz", "csv.zst", "parquet", "xlsx"])
@pytest.mark.parametrize("source", WRITERS)
def test_every_format_to_every_other(label, sentences, small_chunks, source, target):
    texts = [*sentences.values(), 'Say "hello",\n\tand then wave to the people', "12345"] * 9
    frame = pd.DataFrame({"id": [f"{n:020}" for n in range(len(texts))], "Text": texts})
    WRITERS[source](frame, f"in.{source}")
    label(f"in.{source} -o out.{target} --cores 2")
    written, found = read_table(f"out.{target}").to_pydict(), detect_batch(texts)
    confidences = list(map(float, written.pop("language_confidence")))
    assert written == frame.to_dict("list") | {"language": found.languages}
    assert confidences == pytest.approx(found.confidences, abs=5.1e-5)


def test_csv_rows_are_copied_as_typed(label, sentences):
    rows = ["\ufeffid;Text;day;sum", f'007;"{sentences["de"]}";1.2.24;=A1+1', '1e5;"";;-1,50']
    Path("in.csv").write_bytes("\r\n".join(rows).encode())
    label("in.csv -o out.csv --column text")
    added = [";language;language_confidence", f";de;{confidence(sentences['de'])}", ";und;0.0"]
    expected = "".join(f"{row}{more}\r\n" for row, more in zip(rows, added, strict=True))
    assert Path("out.csv").read_bytes().decode() == expected


def test_json_lines_are_copied_as_typed(label):
    line = '{"id": 123456789012345678901234, "n": 1.10, "text": null, "m": {"b": [1, "\\u00e9"]} '
    Path("in.jsonl").write_text(line + "}\n{ }\n")
    label("in.jsonl -o out.jsonl")
    added = '"language":"und","language_confidence":0.0}\n'
    assert Path("out.jsonl").read_text() == f"{line},{added}{{ {added}"


def test_nested_json_survives_parquet(label, sentences, small_chunks):
    rows = [
        {"text": sentences["en"], "id": 2**62 + n, "same": {"a": [n]}, "varied": {f"k{n}": None}}
        for n in range(40)
    ]
    write_json("in.jsonl", [*rows, {"text": 12, "late": 1.5}])
    label("in.jsonl -o out.parquet")
    assert pq.read_table("out.parquet")["same"][3].as_py() == {"a": [3]}
    label("out.parquet -o back.jsonl --overwrite-column")
    *back, last = json_rows("back.jsonl")
    assert [{key: row[key] for key in rows[0]} for row in back] == rows
    assert (back[0]["language"], last["language"], last["late"]) == ("en", "und", 1.5)


def test_parquet_keeps_its_types(label, sentences):
    table = pa.table(
        {
            "text": pa.array([sentences["fr"], None]).dictionary_encode(),
            "at": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "price": [decimal.Decimal("1.10"), None],
            "raw": [b"\xff", None],
            "map": pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8())),
        },
        metadata={"origin": "test"},
    )
    pq.write_table(table, "in.parquet", compression="zstd")
    label("in.parquet -o out.parquet")
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names).equals(pq.read_table("in.parquet"), True)
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == "ZSTD"
    label("in.parquet -o out.csv")
    at = "2023-11-14 22:13:20.123456789Z"
    assert csv_rows("out.csv")[1][1:6] == [at, "1.10", "/w==", '{"a":1}', "fr"]
    label("in.parquet -o out.jsonl")
    assert list(json_rows("out.jsonl")[0].values())[1:6] == [at, 1.1, "/w==", {"a": 1}, "fr"]


@pytest.mark.parametrize("codec", ["none", "snappy", "lz4"])
def test_parquet_keeps_its_compression(label, codec):
    pq.write_table(pa.table({"text": ["Hello"]}), "in.parquet", compression=codec)
    label("in.parquet -o out.parquet")
    before, after = (pq.read_metadata(f"{name}.parquet").row_group(0) for name in ("in", "out"))
    assert after.column(0).compression == before.column(0).compression


def test_ids_that_pandas_stored_as_a_range_stay_with_their_rows(label, sentences, small_chunks):
    ids = pd.RangeIndex(100, 140, 2, name="id")
    pd.DataFrame({"text": [*sentences.values()] * 5}, ids).to_parquet("in.parquet")
    label("in.parquet -o all.parquet")
    assert pd.read_parquet("all.parquet").index.equals(ids)
    label("in.parquet -o de.parquet --keep de")
    assert pd.read_parquet("de.parquet").index.equals(ids[1::4])
    label("in.parquet -o out.jsonl")
    assert [row["id"] for row in json_rows("out.jsonl")] == list(ids)


def test_a_whole_float_stays_a_float(label):
    pq.write_table(pa.table({"text": ["a", "b"], "score": [1.0, -1.0]}), "in.parquet")
    label("in.parquet -o out.csv")
    assert [row[1] for row in csv_rows("out.csv")] == ["score", "1.0", "-1.0"]


def test_tables_with_no_column_to_choose(label):
    pq.write_table(pa.table([["a"], [1], [2]], ["text", "n", "n"]), "in.parquet")
    assert "several columns named 'n'" in label("in.parquet -o out.jsonl", fails=True).stderr
    write_json("empty.jsonl", [{}, {}])
    assert "no keys" in label("empty.jsonl -o out.jsonl", fails=True).stderr
    write_json("in.jsonl", [{"id": 1, "post": "a"}])
    assert label("in.jsonl -o out.jsonl", fails=True).stderr.endswith("with --column.\n")


def test_a_workbook_keeps_its_cells(label, sentences):
    book = openpyxl.Workbook()
    book.active.title = "Posts"
    row = [123, sentences["es"], datetime.datetime(2024, 2, 1), True, "0042"]
    book.active.append(["zip", "text", "day", "ok", "code"])
    book.active.append(row)
    book.active["A2"].number_format = "00000"
    book.active["C2"].number_format = "dd.mm.yy"
    book.save("in.xlsx")
    label("in.xlsx -o out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx")["Posts"][2]
    assert [cell.value for cell in cells] == [*row, "es", confidence(sentences["es"])]
    assert [cells[0].number_format, cells[2].number_format] == ["00000", "dd.mm.yy"]


def test_text_never_becomes_a_formula(label):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t=1", "{=1}", "<r><f>1</f></r>", "-1.5"]
    write_json("in.jsonl", [{"text": text, "=name": -5} for text in texts])
    label("in.jsonl -o out.csv")
    header, *rows = csv_rows("out.csv")
    assert header[1] == "'=name"
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:6]] + texts[6:]
    assert {row[1] for row in rows} == {"-5"}
    label("in.jsonl -o out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_workbook_neither_rounds_nor_cuts(label):
    write_json("in.jsonl", [{"text": "bell\x07\r\n _x000D_ a_x0020_b", "id": 12345678901234567}])
    label("in.jsonl -o out.xlsx")
    row = read_table("out.xlsx").to_pylist()[0]
    assert (row["text"], row["id"]) == ("bell\x07\r\n _x000D_ a_x0020_b", "12345678901234567")
    write_json("in.jsonl", [{"text": "a" * 40_000}])
    assert "32,767" in label("in.jsonl -o long.xlsx", fails=True).stderr
    assert not Path("long.xlsx").exists()


def test_text_lines_through_pipes(label, sentences):
    lines = f"{sentences['fr']}\n\n{sentences['de']}\n"
    labelled = [line.split("\t") for line in label("- -o -", stdin=lines).stdout.splitlines()]
    assert [(row[0], row[2]) for row in labelled] == [
        ("fr", sentences["fr"]),
        ("und", ""),
        ("de", sentences["de"]),
    ]
    assert label("- -o - --keep German", stdin=lines).stdout == sentences["de"] + "\n"


def test_tables_through_pipes(label, sentences):
    packed = gzip.compress(json.dumps({"text": sentences["es"]}).encode())
    label("- --input-format jsonl.gz -o out.parquet", stdin=packed)
    piped = Path("out.parquet").read_bytes()
    result = label(
        "- --input-format parquet -o - --output-format csv --overwrite-column", stdin=piped
    )
    assert result.stdout.splitlines()[1].startswith(f"{sentences['es']},es,")


def test_a_piped_table_is_not_mistaken_for_lines(label, sentences):
    table = f"id,body\n1,{sentences['fr']}\n"
    label("- -o out.csv --column body", stdin=table)
    assert csv_rows("out.csv")[1][:3] == ["1", sentences["fr"], "fr"]
    assert "--input-format" in label("- -o - --column body", stdin=table, fails=True).stderr
    assert "--input-format" in label("- -o lines.csv", stdin=table).stderr


@pytest.mark.parametrize("target", ["csv", "jsonl", "xlsx", "parquet"])
def test_rare_types_can_be_selected_and_written(label, sentences, target):
    columns = {
        "text": pa.array([sentences["fr"], sentences["de"]], pa.string_view()),
        "took": [datetime.timedelta(1), None],
        "key": pa.array([bytes(16)] * 2, pa.uuid()),
        "half": pa.array([1.5, float("nan")], pa.float16()),
        "nothing": [None, None],
        "times": pa.array([[1000], None], pa.large_list(pa.timestamp("ns"))),
    }
    pq.write_table(pa.table(columns), "in.parquet")
    label(f"in.parquet -o out.{target} --keep fr")
    (row,) = read_table(f"out.{target}").to_pylist()
    assert (row["text"], float(row["half"])) == (sentences["fr"], 1.5)
    assert str(row["key"]) == "00000000-0000-0000-0000-000000000000"


def test_text_lines_refuse_what_they_would_lose(label):
    write_json("two.jsonl", [{"id": 1, "text": "a"}])
    assert "other columns" in label("two.jsonl -o out.txt", fails=True).stderr
    write_json("one.jsonl", [{"text": "a\nb"}])
    assert "more than one line" in label("one.jsonl -o out.txt", fails=True).stderr


@pytest.mark.parametrize("target", ["csv", "jsonl.gz", "parquet", "xlsx", "txt.zst"])
@pytest.mark.parametrize(("name", "content"), [("a.csv", "text\n"), ("a.csv", ""), ("a.jsonl", "")])
def test_no_rows_give_a_file_with_none(label, name, content, target):
    Path(name).write_text(content)
    label(f"{name} -o out.{target}")
    assert read_table(f"out.{target}").num_rows == 0


@pytest.mark.parametrize("source", WRITERS)
def test_a_language_column_is_replaced_only_when_asked(label, sentences, source):
    WRITERS[source](pd.DataFrame({"Language": ["mine"], "text": [sentences["fr"]]}), f"in.{source}")

    def labelled(options=""):
        result = label(f"in.{source} -o out.{source} --overwrite {options}")
        row = read_table(f"out.{source}").to_pylist()[0]
        return {key: value for key, value in row.items() if value in ("mine", "fr")}, result.stderr

    columns, told = labelled()
    assert columns == {"Language": "mine", "detected_language": "fr"}
    assert "detected_language" in told
    assert labelled("--output-column lang")[0] == {"Language": "mine", "lang": "fr"}
    assert labelled("--overwrite-column")[0] == {"Language": "fr"}
    refused = label(f"in.{source} -o other.csv --output-column text", fails=True)
    assert "--overwrite-column" in refused.stderr


def test_a_language_key_far_down_is_not_overwritten(label, small_chunks):
    write_json("in.jsonl", [{"text": "Hello"}] * 300 + [{"text": "Hello", "language": None}])
    assert "'language' already" in label("in.jsonl -o out.jsonl", fails=True).stderr


def test_a_column_that_is_not_text_is_refused(label):
    pq.write_table(pa.table({"text": [1]}), "in.parquet")
    assert "holds int64" in label("in.parquet -o out.csv", fails=True).stderr
    write_json("in.jsonl", [{"text": ["a"]}])
    assert "lists or objects" in label("in.jsonl -o out.jsonl", fails=True).stderr
    Path("in.csv").write_text("Bonjour\nMerci\n")
    assert "--no-header" in label("in.csv -o out.csv", fails=True).stderr
    label("in.csv -o out.csv --no-header")
    assert [row[0] for row in csv_rows("out.csv")] == ["Bonjour", "Merci"]


@pytest.mark.parametrize("target", ["parquet", "jsonl"])
def test_openalex_works(label, sentences, small_chunks, target):
    def index(text):
        return {word: [position] for position, word in enumerate(text.split())}

    works = [{"id": n, "title": sentences["fr"], "language": "xx"} for n in range(20)]
    works += [
        {"id": 20, "title": None, "abstract_inverted_index": index(sentences["de"])},
        {
            "id": 21,
            "title": sentences["es"],
            "abstract_inverted_index": index(sentences["en"]),
            "primary_location": {"source": None},
        },
    ]
    Path("part_000.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, works)).encode()))
    label(f"part_000.gz --records -o out.{target}")
    written = read_table(f"out.{target}").to_pydict()
    assert written["language"] == ["xx"] * 20 + [None, None]
    assert written["detected_language"] == detect_records(works).languages
    assert written["detected_language"][-3:] == ["fr", "de", "es"]
    assert written["detected_language_disagreement"] == [False] * 21 + [True]


def test_records_with_their_own_column_names(label, sentences):
    Path("in.tsv").write_text(f"TI\tAB\n{sentences['de']}\t\n", encoding="utf-8")
    assert "--title-column" in label("in.tsv --records -o out.tsv", fails=True).stderr
    label("in.tsv --records -o out.tsv --title-column ti --abstract-column ab")
    assert csv_rows("out.tsv", delimiter="\t")[1][2::2] == ["de", "false"]


def test_a_date_that_python_lacks_is_refused(label):
    dates = pa.array([[9_999_999]], pa.list_(pa.int32())).cast(pa.list_(pa.date32()))
    pq.write_table(pa.table({"text": ["hello there"], "dates": dates}), "in.parquet")
    assert "years 1 to 9999" in label("in.parquet -o out.jsonl", fails=True).output


@pytest.mark.parametrize("output", ["out.csv", "out/ --output-format tsv"])
def test_the_run_says_how_many_cells_it_guarded(label, small_chunks, output):
    write_json("in.jsonl", [{"text": "@anna hello", "n": "-1.5"}, {"text": "hello"}] * 100)
    for _ in range(2 if "/" in output else 1):
        assert "Put a ' before 100 cell(s)" in label(f"in.jsonl -o {output} -q").stderr
    assert label("in.jsonl -o out.parquet -q").stderr == ""


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_cell_of_data_is_not_taken_for_the_header(label, sentences, kind):
    columns = {"How did you contact us?": ["Text", "Email"], "Your words": [sentences["fr"]] * 2}
    WRITERS[kind](pd.DataFrame(columns), f"in.{kind}")
    assert "--column" in label(f"in.{kind} -o out.csv", fails=True).stderr
    label(f"in.{kind} -o out.csv --column", "your words")
    assert read_table("out.csv")["language"].to_pylist() == ["fr", "fr"]


@pytest.mark.parametrize("source", ["works", "works/**", "works/manifest.json works/u*"])
def test_the_listings_of_an_openalex_snapshot_are_no_records(label, sentences, source):
    Path("works/updated_date=2026-06-24").mkdir(parents=True)
    part = json.dumps({"title": sentences["fr"]}).encode()
    Path("works/updated_date=2026-06-24/part_0000.gz").write_bytes(gzip.compress(part))
    Path("works/manifest.json").write_text(json.dumps({"files": []}, indent=2))
    Path("works/deleted_ids.csv.gz").write_bytes(gzip.compress(b"work_id,deleted_date\nW9,2026\n"))
    assert "1 row(s) in 1 file(s)" in label(f"{source} --records -o out").stderr
    assert detect_records("works").languages == ["fr"]


def test_an_inverted_index_that_is_cut_short_is_counted(label, sentences, small_chunks):
    indexes = ['{"Nous":[0]}', '{"Nous":[0],"[12]}'] * 10
    works = pa.table({"title": [sentences["fr"]] * 20, "abstract_inverted_index": indexes})
    pq.write_table(works, "in.parquet")
    assert "Treated 10 abstract(s)" in label("in.parquet --records -o out.parquet -q").stderr
    written = pq.read_table("out.parquet").to_pydict()
    assert (written["abstract_inverted_index"], written["language"]) == (indexes, ["fr"] * 20)


def test_parquet_has_dictionaries_only_where_values_repeat(label):
    rows = 20_000
    columns = {"id": range(rows), "text": ["Guten Morgen"] * rows, "tags": [["a"]] * rows}
    pq.write_table(pa.table(columns), "in.parquet")
    label("in.parquet -o out.parquet")
    group = pq.read_metadata("out.parquet").row_group(0)
    assert [group.column(n).has_dictionary_page for n in range(4)] == [False, True, True, True]
