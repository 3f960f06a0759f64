import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import DataError
from polyglot_id.tables import open_table, read_table
from polyglot_id.tables.table import CHUNK_BYTES

LONG = "Merci beaucoup pour votre aide. " * 500


def test_a_page_that_fails_its_checksum_is_refused(tmp_path):
    path, table = tmp_path / "a.parquet", pa.table({"id": ["order-1111"]})
    pq.write_table(table, path, write_page_checksum=True, compression="none")
    assert read_table(path) == table
    path.write_bytes(path.read_bytes().replace(b"order-1111", b"order-1711"))
    with pytest.raises(DataError, match=r"damaged.*checksum"):
        read_table(path)


@pytest.mark.parametrize(
    ("short_rows", "options", "most"),
    [
        (0, {"store_schema": False}, CHUNK_BYTES),
        (0, {}, CHUNK_BYTES),
        (9000, {"store_schema": False}, 1024 * len(LONG)),
    ],
    ids=["strings", "categories", "after short rows"],
)
def test_repeated_long_values_are_unpacked_a_few_at_a_time(tmp_path, short_rows, options, most):
    column = pa.DictionaryArray.from_arrays([0] * short_rows + [1] * 5000, ["a", LONG])
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet", **options)
    with open_table(tmp_path / "a.parquet") as table:
        sizes = [sum(map(len, batch["text"].to_pylist())) for batch in table.batches()]
    assert sum(sizes) == short_rows + 5000 * len(LONG)
    assert max(sizes) < 1.2 * most


def test_short_rows_come_in_large_batches(tmp_path):
    pq.write_table(pa.table({"text": list(map(str, range(60_000)))}), tmp_path / "a.parquet")
    with open_table(tmp_path / "a.parquet") as table:
        assert len(list(table.batches())) == 4


@given(
    runs=st.lists(st.tuples(st.sampled_from([None, "", "a", LONG]), st.integers(1, 150))),
    group_rows=st.sampled_from([7, 100, 10_000]),
    has_categories=st.booleans(),
)
def test_every_row_is_read_once_and_in_order(read, runs, group_rows, has_categories):
    texts = [text for text, count in runs[:4] for _ in range(count)]
    column = pa.array(texts, pa.string())
    table = pa.table(
        {
            "id": pa.array(range(len(texts)), pa.int64()),
            "text": column.dictionary_encode() if has_categories else column,
        }
    )
    pq.write_table(table, read.folder / "a.parquet", row_group_size=group_rows)
    assert read_table(read.folder / "a.parquet").to_pydict() == table.to_pydict()
