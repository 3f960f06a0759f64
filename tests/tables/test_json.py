import json
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import DataError
from polyglot_id.tables.json_columns import as_json

TEXTS = st.text() | st.text('a"\\\n\t\0\x1f,]é', max_size=150)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)


@given(
    st.lists(st.fixed_dictionaries({"text": TEXTS, "more": VALUES}), max_size=4),
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from([5, 17, 4096]),
    st.booleans(),
)
def test_an_array_reads_as_its_lines_do(read, rows, indent, step, escaped):
    expected = read("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    array = json.dumps(rows, indent=indent, ensure_ascii=escaped).replace("\n", "\r\n")
    with mock.patch("polyglot_id.tables.streams.CHUNK_BYTES", step):
        found = read("a.json", f"\ufeff {array}\n")
    assert [row["text"] for row in found] == [row["text"] for row in expected]
    assert [row.keys() for row in found] == [row.keys() for row in expected]


def test_an_array_of_strings_is_a_column_of_text(read):
    assert read("a.json", '["a", null, "b\\n"]') == [{"text": t} for t in ("a", None, "b\n")]


def test_an_array_that_is_cut_short_is_refused(read):
    whole = '[{"text": "a", "n": 12},\n {"text": "b"}]'
    for size in range(1, len(whole)):
        with pytest.raises(DataError, match="damaged or cut short"):
            read("a.json", whole[:size])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"a": 1},\n{"a": 2}\n{"a": 3}]', "line 3: .*Expecting ','"),
        ('[{\n"a": 1\n},\n\n7]', "line 5: the row is not a JSON object"),
        (b'[{"a": 1},\n{"a": "\xe9"}]', "line 2: the text is not UTF-8"),
        ('[{"a": 1}]\n[{"a": 2}]', "goes on after its array ends"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_a_fault_in_an_array_is_named(read, content, message):
    with pytest.raises(DataError, match=message):
        read("a.json", content)


def test_an_item_over_the_limit_is_refused(read):
    with (
        mock.patch("polyglot_id.tables.json_arrays.MAX_ROW_BYTES", 100),
        pytest.raises(DataError, match="line 2: the row is over the limit"),
    ):
        read("a.json", '["a",\n"' + "b" * 200 + '"]')


@given(st.lists(st.none() | TEXTS, min_size=1))
def test_strings_are_written_as_the_standard_library_does(texts):
    column = pa.array(["before", *texts, "after"], pa.string())[1:-1]
    written = as_json(pa.field("a", pa.string()), column).to_pylist()
    assert written == [json.dumps(text, ensure_ascii=False) for text in texts]
