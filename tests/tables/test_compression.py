import gzip
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import DataError


@given(
    parts=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 40)), min_size=1, max_size=3),
    step=st.sampled_from([1, 7, 4096]),
)
def test_gzip_parts_may_be_padded_with_zeros(read, parts, step):
    packed = b"".join(gzip.compress(b"hello\n" * rows) + bytes(zeros) for rows, zeros in parts)
    with mock.patch("polyglot_id.tables.streams.CHUNK_BYTES", step + 64):
        assert read("a.txt.gz", packed) == [{"text": "hello"}] * sum(rows for rows, _ in parts)


def test_damage_to_a_gzip_file_is_never_passed_over(read):
    packed = gzip.compress(b"hello there\n" * 9)
    cut = [packed[:size] for size in range(1, len(packed))]
    zeroed = [packed[:size] + bytes(100) for size in range(1, len(packed) - 4)]
    for content in [*cut, *zeroed, packed + b"\0\0more", bytes(100)]:
        with pytest.raises(DataError, match="damaged or cut short"):
            read("a.txt.gz", content)


def test_a_long_zstd_window_is_named_as_the_cause(read):
    magic, window_of_2_gib, last_raw_block = b"\x28\xb5\x2f\xfd", b"\0\xa8", b"\x19\0\0"
    with pytest.raises(DataError, match="zstd -d --long=31"):
        read("a.txt.zst", magic + window_of_2_gib + last_raw_block + b"hi\n")
