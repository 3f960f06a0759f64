import unicodedata

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from text_fixtures import marked_up

from polyglot_id._text.clean import clean_one
from polyglot_id._text.limits import MAX_LETTERS
from polyglot_id._text.plain import split
from polyglot_id.models.words.train.tokens import tokenize


@given(st.text("aAbé É'’,яЯ漢字の한-", max_size=200) | marked_up)
def test_the_kernel_finds_the_words_that_a_plain_loop_does(text):
    tokens, words = tokenize([text]), split(clean_one(text)[0])
    letters = ["" if word.is_pair else word.letters[:MAX_LETTERS] for word in words]
    assert tokens.words.strings() == letters
    assert tokens.scripts.tolist() == [word.script for word in words]
    assert tokens.words.keys.view(np.uint64).tolist() == [word.key for word in words]


def test_an_elision_closes_its_word():
    assert tokenize(["L’ami d' 'ici'"]).words.strings() == ["l'", "ami", "d", "ici"]


def test_han_is_read_in_characters_and_pairs():
    assert [word.letters for word in split("東京の")] == ["東", "東京", "京", "の"]


def test_long_words_differ_by_their_last_letter():
    first, second = tokenize(["ab" * 30 + "c", "ab" * 30 + "d"]).words.keys
    assert first != second


@given(st.text("abcdeéèêệñüçžą한국어ガ-", max_size=100) | st.text("яйё-", max_size=100))
def test_case_and_normal_form_leave_the_words_alone(text):
    keys = tokenize([text]).words.keys
    for variant in (text.upper(), unicodedata.normalize("NFD", text)):
        assert np.array_equal(tokenize([variant]).words.keys, keys)
