from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from polyglot_id._core.utf8 import first_fault
from polyglot_id._native import library

EDGES = b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5"


def by_decoding(data):
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.start
    return None


def test_every_kind_of_sequence_across_the_end_of_a_block():
    for start, *sequence in product(range(60, 65), EDGES, EDGES, b"a\x80\xc2", b"a\xbf"):
        data = b"a" * start + bytes(sequence) + b"a" * 140
        assert first_fault(data) == by_decoding(data), data


@given(st.text(max_size=200), st.binary(max_size=3), st.text(max_size=200))
def test_a_fault_is_where_decoding_finds_it(before, stray, after):
    data = before.encode() + stray + after.encode() * 9
    assert first_fault(data) == by_decoding(data)


def test_little_of_a_valid_text_is_left_to_decode():
    data = "aé\u0800\ud7ff語\U00010000\U0010ffff".encode() * 99
    assert library.utf8_prefix(data) >= len(data) - 68
