import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_fixtures import any_text

from polyglot_id._text.batch import StringBatch, encode, excerpt
from polyglot_id._text.limits import MAX_CHARACTERS


def packed(texts):
    data, starts, ends = StringBatch(texts).utf8()
    return [data[start:end].tobytes() for start, end in zip(starts, ends, strict=True)]


@given(st.lists(any_text | st.text("aé") | st.text("aéя漢\ud800"), max_size=8))
def test_packing_agrees_with_python(texts):
    assert packed(texts) == list(map(encode, texts))


@pytest.mark.parametrize("letter", "aéя漢𝐀")
def test_the_longest_text_is_packed_whole_and_a_longer_one_in_part(letter):
    longest = letter * MAX_CHARACTERS
    assert packed([longest, longest + letter]) == [
        encode(longest),
        encode(excerpt(longest + letter)),
    ]


def test_a_subclass_is_packed_by_its_characters():
    class Masked(str):
        def __str__(self):
            return "other"

    assert packed([Masked("été")]) == [encode("été")]
