import csv
import gzip
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id import DataError, UnknownNameError
from polyglot_id.records import PAPER_CORPORA, detect_records, find_corpus
from polyglot_id.records.corpora import build_corpus
from polyglot_id.records.fields import Columns
from polyglot_id.records.openalex import abstract_text
from polyglot_id.records.reading import read_records
from polyglot_id.records.values import read_dicts

PLAIN = [
    {"title": "Le chat", "abstract": "le chat et le chien", "journal": "Revue"},
    {"title": "Кошка", "abstract": None, "journal": None},
    {"title": None, "abstract": None, "journal": None},
]
WORKS = [
    {
        "title": "Le chat",
        "abstract_inverted_index": {"chien": [4], "le": [0, 3], "chat": [1], "et": [2]},
        "primary_location": {"is_oa": True, "source": {"display_name": "Revue"}},
    },
    {"title": None, "display_name": "Кошка", "primary_location": {"source": None}},
    {"title": None, "abstract_inverted_index": None, "primary_location": None},
]


def as_dicts(records):
    fields = ("title", "abstract", "journal")
    return pa.table({field: records[field] for field in fields}).to_pylist()


def in_memory(data, columns=None):
    return as_dicts(Columns.of(data).records(columns))


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        iter,
        pa.Table.from_pylist,
        pd.DataFrame,
        pl.DataFrame,
        lambda rows: pa.Table.from_pylist(rows).to_pydict(),
        lambda rows: {key: np.array([row[key] for row in rows]) for key in rows[0]},
        lambda rows: {key: tuple(row[key] for row in rows) for key in rows[0]},
        lambda rows: dict(pd.DataFrame(rows)),
    ],
)
def test_records_in_memory(convert):
    assert in_memory(convert(PLAIN)) == PLAIN


@pytest.mark.parametrize("convert", [list, pd.DataFrame, lambda works: {"results": works}])
def test_works_in_memory(convert):
    assert in_memory(convert(WORKS)) == PLAIN


@pytest.mark.parametrize("rows", [PLAIN, WORKS])
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "part_000.gz"])
def test_json_lines(tmp_path, rows, name):
    data = json_lines(rows).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    assert as_dicts(read_records(tmp_path / name)) == PLAIN


def test_saved_page_of_the_api(tmp_path):
    (tmp_path / "page.json").write_text(json.dumps({"meta": {"count": 3}, "results": WORKS}))
    assert as_dicts(read_records(tmp_path / "page.json")) == PLAIN


def test_spreadsheet_export(tmp_path):
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [[number, *row.values()] for number, row in enumerate(PLAIN)]
        csv.writer(file, delimiter=";").writerows(
            [["My library"], [], ["Id", "TITLE", "Abstract", "Source title"], *rows]
        )
    assert as_dicts(read_records(tmp_path / "a.csv")) == PLAIN


@pytest.mark.parametrize("form", ["text", "map", "struct"])
def test_parquet_with_each_form_of_index(tmp_path, form):
    indexes = [work.get("abstract_inverted_index") for work in WORKS]
    forms = {
        "text": pa.array([index and json.dumps(index) for index in indexes]),
        "map": pa.array(indexes, pa.map_(pa.string(), pa.list_(pa.int32()))),
        "struct": pa.array(indexes),
    }
    table = {
        "display_name": pa.array([row["title"] for row in PLAIN]).dictionary_encode(),
        "abstract_inverted_index": forms[form],
        "primary_location": pa.array([work["primary_location"] for work in WORKS]),
    }
    pq.write_table(pa.table(table), tmp_path / "a.parquet")
    assert as_dicts(read_records(tmp_path / "a.parquet")) == PLAIN
    assert in_memory(pd.read_parquet(tmp_path / "a.parquet")) == PLAIN
    assert in_memory(pl.read_parquet(tmp_path / "a.parquet")) == PLAIN


def test_titles_that_are_numbers_or_lists_leave_the_others_as_they_are(tmp_path):
    titles = [1984, "Кошка", ["Main", "Other"], [], "  "]
    (tmp_path / "a.jsonl").write_text(json_lines({"title": title} for title in titles))
    read = read_records(tmp_path / "a.jsonl").title.to_pylist()
    assert read == ["1984", "Кошка", "Main", None, None]


@pytest.mark.parametrize("rows", [PLAIN, WORKS])
def test_a_few_dicts_are_read_as_many_are(rows):
    assert read_dicts(rows, None, []) == [[text or "" for text in row.values()] for row in PLAIN]


def test_columns_by_name():
    assert in_memory([{"TI": "a", "title": "b", "SO": "c"}], {"title": "ti", "journal": "SO"}) == [
        {"title": "a", "abstract": None, "journal": "c"}
    ]


@pytest.mark.parametrize(
    ("data", "columns", "error", "message"),
    [
        ([{"text": "a"}], None, DataError, "--title-column"),
        ([{"title": "a"}], {"title": "titel"}, UnknownNameError, "Did you mean 'title'"),
        ([{"title": "a"}], {"jornal": "title"}, UnknownNameError, "Did you mean 'journal'"),
        (["a title"], None, TypeError, "Row 0 is str"),
        ([{"title": {"en": "a"}}], None, DataError, "'title' must hold text"),
        ([{"abstract_inverted_index": "plain words"}], None, DataError, "plain words"),
    ],
)
def test_bad_records(data, columns, error, message):
    with pytest.raises(error, match=message):
        in_memory(data, columns)
    with pytest.raises(error, match=message):
        detect_records(data, columns=columns)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(exclude_characters=" "), min_size=1), min_size=1))
def test_an_inverted_index_gives_back_its_text(words):
    index = {word: [i for i, other in enumerate(words) if other == word] for word in sorted(words)}
    early = {"IndexLength": len(words), "InvertedIndex": index}
    assert abstract_text(index) == abstract_text(early) == " ".join(words)


@given(st.sampled_from(["abstract_inverted_index", "primary_location"]), st.data())
def test_a_field_that_is_cut_anywhere_is_missing(column, data):
    whole = json.dumps(WORKS[0][column])
    works = [{"title": "Le chat", column: whole[: data.draw(st.integers(1, len(whole) - 1))]}]
    assert in_memory(works) == [{"title": "Le chat", "abstract": None, "journal": None}]
    assert detect_records(works * 2).damaged_fields == 2


def test_a_far_position_costs_no_memory():
    assert abstract_text({"c": [10**15], "b": [99], "a": [0]}) == "a b c"


FOUR_KINDS = [
    {"title": "t"},
    {"title": "t", "abstract": "a."},
    {"title": "t ", "abstract": " ", "journal": "j"},
    {"title": "t", "abstract": "a", "journal": "j"},
]
APPENDIX_B = {
    "T": ["t.", "t.", "t.", "t."],
    "TAeT": ["t.", "t. a.", "t.", "t. a."],
    "AeT": ["t.", "a.", "t.", "a."],
    "TJeT": ["t.", "t.", "t. j.", "t. j."],
    "JeT": ["t.", "t.", "j.", "j."],
    "AeJeT": ["t.", "a.", "j.", "a."],
    "JeAeT": ["t.", "a.", "j.", "j."],
    "AJeT": ["t.", "t.", "t.", "a. j."],
    "TAeTJeT": ["t.", "t. a.", "t. j.", "t. a."],
    "TJeTAeT": ["t.", "t. a.", "t. j.", "t. j."],
    "Greedy": ["t.", "t. a.", "t. j.", "t. a. j."],
}


def test_the_papers_eleven_corpora():
    records = Columns.of(FOUR_KINDS).records()
    assert {name: build_corpus(records, name).to_pylist() for name in PAPER_CORPORA} == APPENDIX_B


def test_corpora_of_odd_records():
    records = Columns.of([{"title": "Why?"}, {"title": "猫。"}, {"abstract": "a"}, {}]).records()
    assert build_corpus(records, "Greedy").to_pylist() == ["Why?", "猫。", "a.", ""]
    assert build_corpus(Columns.of([{"title": None}]).records(), "T").to_pylist() == [""]


def test_corpus_names():
    assert [find_corpus(name) for name in ("greedy", "taet", "Titles")] == ["Greedy", "TAeT", "T"]
    with pytest.raises(UnknownNameError, match="Did you mean 'Greedy'"):
        find_corpus("gredy")


def test_importing_loads_no_extra():
    code = (
        "import sys, polyglot_id.records, polyglot_id.evaluation;"
        "print(*sorted({'pyarrow', 'sklearn', 'matplotlib', 'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
