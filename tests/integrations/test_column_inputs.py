import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id import Detector, detect, detect_batch
from polyglot_id._core.inputs import batches
from polyglot_id._core.inputs.arrow import ArrowBatch
from polyglot_id._text.batch import MAX_CHARACTERS


def coded(values, kind=None):
    encoded = pa.array(values, pa.string()).dictionary_encode()
    entries = encoded.dictionary.cast(kind or pa.string())
    return pa.DictionaryArray.from_arrays(encoded.indices.cast(pa.int16()), entries)


ARROW = {
    "string": lambda values: pa.array(values, pa.string()),
    "large": lambda values: pa.array(values, pa.large_string()),
    "view": lambda values: pa.array(values, pa.string_view()),
    "sliced": lambda values: pa.array([None, "x", "yz"] * 3 + values + ["end"])[9:-1],
    "chunked": lambda values: pa.chunked_array([values[:1], [], values[1:]], pa.string()),
    "dictionary": coded,
    "dictionary of views": lambda values: coded(values, pa.string_view()),
    "sliced dictionary": lambda values: coded(["x", None, "y", *values])[3:],
    "null entries": lambda values: pa.array(values, pa.string()).dictionary_encode("encode"),
    "pandas arrow": lambda values: pd.Series(values, dtype=pd.ArrowDtype(pa.string())),
    "pandas string": lambda values: pd.Series(values, dtype="string[pyarrow]"),
    "polars": lambda values: pl.Series(values, dtype=pl.String),
    "polars categories": lambda values: pl.Series(values, dtype=pl.Categorical),
}
OTHERS = {
    "generator": iter,
    "numpy objects": lambda values: np.array(values, object),
    "numpy fixed": lambda values: np.array([value or "" for value in values]),
    "numpy masked": lambda values: np.ma.array(values, object, mask=[not v for v in values]),
    "pandas objects": lambda values: pd.Series(values, dtype=object).fillna(pd.NaT),
    "pandas python": lambda values: pd.Series(values, dtype="string[python]"),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "pandas index": pd.Index,
    "polars objects": lambda values: pl.Series(values, dtype=pl.Object),
}


@pytest.mark.parametrize("name", ARROW | OTHERS)
def test_a_column_gives_the_answers_of_a_list(name, sentences):
    long = sentences["fr"] * 100 + sentences["de"] * 900
    texts = [None, long, *[*sentences.values(), None, "", "a\0b"] * 400]
    found = detect_batch((ARROW | OTHERS)[name](texts))
    assert found == detect_batch(texts)
    assert found.languages[:7] == ["und", "de", *sentences, "und"]


@pytest.mark.parametrize("name", ARROW)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(texts=st.lists(st.none() | st.text(max_size=20), max_size=20))
def test_arrow_buffers_hold_exactly_the_texts(name, texts):
    parts = list(batches(ARROW[name](texts)))
    assert all(isinstance(part, ArrowBatch) for part in parts)
    assert [text for part in parts for text in part.strings()] == [text or "" for text in texts]


def test_arrow_bytes_are_not_copied():
    array = pa.array(["one", None, "three"])
    (batch,) = batches(array[1:])
    assert batch.utf8().data.ctypes.data == array.buffers()[2].address


def test_bytes_under_a_null_are_not_read(sentences):
    _, offsets, data = pa.array([sentences["fr"]]).buffers()
    hidden = pa.Array.from_buffers(pa.string(), 1, [pa.py_buffer(b"\0"), offsets, data])
    assert detect_batch(hidden).languages == ["und"]


@pytest.mark.parametrize("length", [MAX_CHARACTERS // 2 + 1, MAX_CHARACTERS, MAX_CHARACTERS + 1])
def test_length_is_counted_in_characters(length):
    texts = ["short", ("язык " * length)[:length]]
    assert next(batches(pa.array(texts))).strings() == next(batches(texts)).strings()


def test_missing_values_of_pandas():
    assert [detect(pd.NA), detect(pd.NaT)] == ["und", "und"]
    assert detect_batch(pd.Series([np.nan, np.nan])).languages == ["und", "und"]
    assert detect_batch(pa.nulls(2)).languages == ["und", "und"]


def test_a_number_is_refused_with_its_row():
    with pytest.raises(TypeError, match="Row 3000 is int"):
        detect_batch(pa.chunked_array([[None] * 2999, [None, 5]], pa.int64()))


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_whole_table_is_refused(table):
    with pytest.raises(TypeError, match="one column"):
        detect_batch(table({"text": ["Hello there"]}))


def test_results_convert_to_dataframes(sentences):
    series = pd.Series([sentences["fr"], None, sentences["de"]], index=["b", "a", "b"])
    found = detect_batch(series)
    expected = {
        "language": ["fr", "und", "de"],
        "script": ["Latn", None, "Latn"],
        "confidence": found.confidences.tolist(),
    }
    assert found.to_arrow().to_pydict() == expected
    assert found.to_polars().to_dict(as_series=False) == expected
    frame = found.to_pandas()
    assert frame.index.equals(series.index)
    assert pa.table(frame.reset_index(drop=True)).to_pydict() == expected
    assert found[1:].at_least(0.5).to_pandas().index.tolist() == ["a", "b"]


def test_no_results_convert_too():
    found = detect_batch([])
    assert found.to_pandas().shape == found.to_polars().shape == found.to_arrow().shape == (0, 3)
    assert found.to_pandas().dtypes.equals(detect_batch(["Hello"]).to_pandas().dtypes)


@pytest.mark.parametrize("threads", [1, 2])
def test_an_endless_stream_is_read_only_a_little_ahead(threads, sentences):
    read = itertools.count()
    stream = Detector(threads=threads).detect_stream(sentences["fr"] for _ in read)
    assert set(map(str, itertools.islice(stream, 5000))) == {"fr"}
    assert next(read) < 30_000


def test_libraries_are_imported_only_for_their_own_data():
    script = """
import sys, numpy, polyglot_id
polyglot_id.detect_batch(numpy.array(["Hello there", None], object)).languages
assert not {"pandas", "polars", "pyarrow"} & sys.modules.keys()
from polyglot_id._core.arrays import from_strings
polyglot_id.detect_batch(from_strings(["Hello there", None])).to_arrow()
assert not {"pandas", "polars"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
