import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id._native.jit import kernel, pointer, start_of
from polyglot_id._text import characters
from polyglot_id._text.batch import MAX_CHARACTERS, StringBatch, excerpt
from polyglot_id._text.clean import clean, clean_one, clean_utf8
from polyglot_id._text.excerpts import excerpt_utf8
from polyglot_id._text.reader import SIZE, read_text
from polyglot_id._text.room import SCRUBBED, reading_room
from polyglot_id.models.words.train.tokens import tokenize

any_text = st.text(st.characters(exclude_categories=()), max_size=200)
# Enough of each awkward kind to meet every other, across the 64-byte blocks.
awkward = st.lists(
    st.sampled_from(
        [*"aAbé É'’ .:/@#_<>&;=1(яЯ漢字のｶﾞ한\u0301\u0323\u200b\n\0𝐀İßﬁ", "ooo", "word ", "&amp;"]
    ),
    max_size=150,
).map("".join)


def words(text):
    return tokenize([text]).words.strings()


def plain_words(text):
    """What the block splitter must find in clean text, a character at a time."""
    found, script = [], None
    entries = characters.TABLE[[min(ord(character), characters.LAST_CODE) for character in text]]
    kinds = [*(entries >> characters.KIND_SHIFT), 0]
    for at, entry in enumerate(entries):
        kind, letter = kinds[at], chr(entry & characters.LETTER_MASK)
        kind = characters.LATIN if kind == characters.ACCENT else kind
        alone = kind in (characters.HAN, characters.KANA)
        if (kind == characters.APOSTROPHE and script == kinds[at + 1]) or kind == script:
            found[-1] += letter
        elif kind >= characters.LATIN:
            if (
                at
                and kinds[at - 1] == kind == characters.HAN
                and min(text[at - 1 : at + 1]) >= "\u4000"
            ):
                found.append("")  # the pair, which has no letters of its own
            found.append(letter)
        script = kind if kind >= characters.LATIN and not alone else None
    return [word[:40] for word in found]


@given(st.text("aAbé É'’,яЯ漢字の한-", max_size=200))
def test_blocks_split_as_a_plain_loop_does(text):
    assert words(text) == plain_words(clean_one(text)[0])


@kernel
def scrub_all(data, table, room, origins):
    """Asking where each byte came from makes the reader scrub every token."""
    text = read_text(
        room, start_of(data), len(data), pointer(table, np.int32), 1, start_of(origins)
    )
    return text[SIZE]


@given(awkward)
def test_scrubbing_only_the_suspect_tokens_loses_nothing(text):
    text = text.replace("İ", "") + " \0"  # the cleaner reads İ in its own way
    data = np.frombuffer(text.encode(), np.uint8)
    origins = np.empty(2 * len(data) + 8, np.int64)
    size = scrub_all(data, characters.TABLE_ADDRESS, reading_room.address, origins)
    whole = reading_room.memory[SCRUBBED : SCRUBBED + size].decode()
    assert clean_one(text)[0] == whole


@given(st.lists(any_text | awkward, max_size=8))
def test_packing_agrees_with_python(texts):
    data, starts, ends = StringBatch(texts).utf8()
    packed = [data[start:end].tobytes() for start, end in zip(starts, ends, strict=True)]
    assert packed == [text.encode("utf-8", "surrogatepass") for text in texts]


@given(st.lists(any_text | awkward, max_size=8))
def test_cleaned_text_is_safe_and_the_same_alone(texts):
    cleaned, scripts = clean(StringBatch(texts))
    assert list(zip(cleaned, scripts, strict=True)) == [clean_one(text) for text in texts]
    data, starts, ends = clean_utf8(StringBatch(texts))[0]
    assert [data[a:b].tobytes().decode() for a, b in zip(starts, ends, strict=True)] == cleaned
    assert not {unicodedata.category(c) for c in "".join(cleaned)} & {"Cc", "Cs"}


@given(st.text("abcdeéèêệñüçžąяйё한국어ガ ", max_size=100))
def test_case_and_normal_form_leave_the_words_alone(text):
    keys = tokenize([text]).words.keys
    for variant in (text.upper(), unicodedata.normalize("NFD", text)):
        assert np.array_equal(tokenize([variant]).words.keys, keys)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://example.org/a?b=c,d now", "see now"),
        ("look,www.example.museum/page", "look"),
        ("write to josé.luis@example.org or @someone_else #tagged", "write to or"),
        ('<a href="x" title="long title">caf&eacute; &#233;t&#xE9;</a>', "café été"),
        ("a<script>var b = 1</script>c<style>p {color: red}</style><!-- note -->d", "a c d"),
        ("<see you there>", "see you there"),
        ("call os.path.join(x) on my_var in /usr/local/bin", "call on in"),
        ("open report.pdf and/or C:\\Users\\me", "open and or"),
        ("id 3f2a9c1b, COVID-19 and 2nd", "id covid and nd"),
        ("v1.2.3 at 2024-01-01T08:15:00Z, 0xDEADBEEF mailto:a@b.co ma3ak", "at ma ak"),
        ("fin.Alors z.B. AT&T", "fin alors z b at t"),
        ("请看https://example.org/wiki/東京 吧", "请 看 吧"),
        ("L’ami ｏｆ 𝐛𝐨𝐥𝐝 ᴛɪɴʏ ﬁne İYİ", "l' ami of bold tiny fine iyi"),
        ("nooooo so\u00adft за\u0301мок", "no soft замок"),
    ],
)
def test_words_that_vote(text, expected):
    assert list(filter(None, words(text))) == expected.split()


def test_other_backends_keep_the_dotted_capital():
    assert clean_one("İYİ İŞLER") == ("İYİ İŞLER", "Latn")


@given(st.integers(0, 200_000))
def test_an_excerpt_is_bounded_and_has_both_ends(length):
    part = excerpt("a" + "-" * length + "z")
    assert len(part) <= MAX_CHARACTERS
    assert part[0] + part[-1] == "az"


@given(st.text("a é漢😀<", min_size=1, max_size=50), st.integers(16_000, 70_000))
def test_utf8_is_cut_where_a_string_is(unit, length):
    text = (unit * (length // len(unit) + 1))[:length] + "z"
    assert excerpt_utf8(np.frombuffer(text.encode(), np.uint8)).decode() == excerpt(text)
