import base64
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from text_fixtures import marked_up, voting_words, words_of

from polyglot_id._native import library
from polyglot_id._text.batch import encode, excerpt
from polyglot_id._text.limits import EXCERPT_CHARACTERS, LONGEST_CLEANED, MAX_CHARACTERS

PROSE = "Die alte Brücke wird im nächsten Jahr erneuert."
IMAGE = base64.b64encode(random.Random(0).randbytes(60_000)).decode()
CODE = "for item in items:\n    print(item)\n" * 1000


def test_a_text_within_the_limit_is_whole():
    text = "<p>" + "a" * (MAX_CHARACTERS - 3)
    assert excerpt(text) == text


@given(st.integers(MAX_CHARACTERS, 200_000))
def test_an_excerpt_is_bounded_and_has_both_ends(length):
    part = excerpt("a" + " é" * (length // 2) + "z")
    assert len(part) <= EXCERPT_CHARACTERS
    assert part[0] + part[-1] == "az"


@settings(max_examples=50)
@given(marked_up.filter(bool) | st.text("a é漢😀", min_size=1), st.integers(16_000, 40_000))
def test_utf8_is_cut_where_a_string_is(unit, length):
    text = (unit * (length // len(unit) + 1))[:length]
    assert library.excerpt_utf8(encode(text), MAX_CHARACTERS) == encode(excerpt(text))


@pytest.mark.parametrize(
    "noise",
    [
        f"![](data:image/png;base64,{IMAGE})",
        f'<img src="data:image/png;base64,{IMAGE}">',
        base64.encodebytes(base64.b64decode(IMAGE)[:57_000]).decode(),
        f"```python\n{CODE}```",
        f"<script>{CODE}</script>",
        CODE,
    ],
    ids=["markdown image", "html image", "attachment", "fence", "script", "bare code"],
)
def test_the_excerpt_is_chosen_after_noise_is_set_aside(noise):
    assert words_of(excerpt(f"{noise}\n\n{PROSE}\n\n{noise}")) == words_of(PROSE)


def test_a_long_text_that_is_all_in_one_fence_is_read():
    assert "brücke" in words_of(excerpt(f"```\n{PROSE * 1000}\n```"))


def test_marks_that_were_prose_hide_nothing_in_the_excerpt():
    text = "Benutze ``` oder <!-- dafür\n" + f"<p>{PROSE}</p>" * 500 + "\nund ``` am Ende"
    assert voting_words(excerpt(text)).count("brücke") > 50


def test_words_spelt_in_entities_are_not_taken_for_base64():
    word = "".join(f"&#{ord(letter)};" for letter in "достопримечательность")
    assert word[:40] in excerpt(f"<p>{word}</p>" * 500)


def test_a_text_too_long_to_clean_whole_is_cleaned_in_parts():
    part = excerpt(f"<p>{PROSE}</p>" * (LONGEST_CLEANED // len(PROSE)))
    assert len(part) <= EXCERPT_CHARACTERS
    assert part.count("Brücke") > 50


@pytest.mark.parametrize(
    "mark",
    ["<", "<script>", ' c="<a d"', "<!-- >", "` ", "~~~ ", "$", "\\[", "\\begin{align}", '"', " "],
)
def test_prose_is_kept_before_a_long_run_of_opening_marks(mark):
    assert excerpt(f"{PROSE}\n" + mark * (500_000 // len(mark))).startswith(PROSE)
