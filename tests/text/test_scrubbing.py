import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_fixtures import any_text, marked_up, voting_words

from polyglot_id._text.batch import StringBatch
from polyglot_id._text.clean import clean, clean_one, clean_utf8
from polyglot_id.models.words.train.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://example.org/a?b=c,d now", "see now"),
        ("look,www.example.museum/page", "look"),
        ("write to josé.luis@example.org or @someone_else #tagged", "write to or"),
        ("call os.path.join(x) on my_var in /usr/local/bin", "call on in"),
        ("open report.pdf and/or C:\\Users\\me", "open and or"),
        ("id 3f2a9c1b, COVID-19 and 2nd", "id covid and nd"),
        ("v1.2.3 at 2024-01-01T08:15:00Z, 0xDEADBEEF mailto:a@b.co ma3ak", "at ma ak"),
        ("fin.Alors z.B. AT&T data:12", "fin alors z b at t data"),
        ("请看https://example.org/wiki/東京 吧", "请 看 吧"),
        ("L’ami ｏｆ 𝐛𝐨𝐥𝐝 ᴛɪɴʏ ﬁne", "l' ami of bold tiny fine"),
        ("nooooo so\u00adft за\u0301мок", "no soft замок"),
    ],
)
def test_links_and_codes_are_dropped_and_letters_made_plain(text, expected):
    assert voting_words(text) == expected.split()


def test_only_other_backends_keep_the_dotted_capital():
    assert clean_one("İYİ İŞLER") == ("İYİ İŞLER", "Latn")
    assert tokenize(["İYİ"]).words.strings() == ["iyi"]


@given(st.lists(any_text | marked_up, max_size=6))
def test_cleaned_text_is_safe_and_the_same_alone(texts):
    cleaned, scripts = clean(StringBatch(texts))
    assert list(zip(cleaned, scripts, strict=True)) == [clean_one(text) for text in texts]
    data, starts, ends = clean_utf8(StringBatch(texts))[0]
    assert [data[a:b].tobytes().decode() for a, b in zip(starts, ends, strict=True)] == cleaned
    assert not {unicodedata.category(c) for c in "".join(cleaned)} & {"Cc", "Cs"}
