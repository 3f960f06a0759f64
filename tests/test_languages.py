import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import languages
from polyglot_id.languages import Tag, find_tag, language_name, written_script

ROWS = list(map(languages._row, languages._lines()))


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("he", ["iw", "heb", "Hebrew", "עברית"]),
        ("tl", ["fil", "tgl"]),
        ("pnb", ["Western Panjabi"]),
        ("fa", ["Farsi", "pes"]),
        ("zh", ["Mandarin", "cmn", "zh-cmn"]),
        ("sl", ["Slovene"]),
        ("nb", ["Norwegian Bokmal", "no-bok"]),
        ("tok", ["tok", "Toki Pona"]),
        ("yue", ["zh-yue", "zh_yue_HK"]),
        ("arz", ["ar-arz"]),
        ("nan", ["zh-min-nan"]),
        ("pt", ["pt-BRA"]),  # `bra` is a language, but no form of Portuguese
        ("mn", ["Mon"]),
    ],
)
def test_spellings(code, spellings):
    assert set(map(find_tag, spellings)) == {Tag(code)}


def test_every_code_name_and_spelling_means_its_own_row():
    spellings = [
        (spelling, row.code)
        for row in ROWS
        for spelling in (row.code, language_name(row.code), *languages._items(row.spellings))
    ]
    assert [spelling for spelling, code in spellings if find_tag(spelling) != Tag(code)] == []


@pytest.mark.parametrize(
    "labels", ["arb apc ajp acm aeb", "aka twi fat", "que quy quz", "pes prs", "pbt pbu", "mnk emk"]
)
def test_distinct_languages_have_distinct_codes(labels):
    assert len({find_tag(label).language for label in labels.split()}) == len(labels.split())


@given(
    st.sampled_from(ROWS),
    st.sampled_from(["Latn", "Cyrl", "Hant"]),
    st.sampled_from(["", "-CN", "-419", "-US.UTF-8"]),
    st.sampled_from("-_"),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_a_tag_gives_its_language_and_script(row, script, rest, separator, case):
    spelling = case(f"{row.code}-{script}{rest}".replace("-", separator))
    assert find_tag(spelling) == Tag(row.code, script)


@given(st.text() | st.text("adehnz-_.1"))
def test_any_text_is_a_code_of_the_table_or_nothing(text):
    tag = find_tag(text)
    assert tag is None or find_tag(tag.language) == Tag(tag.language)


def test_han_characters_are_japanese_only_in_japanese():
    scripts = ["Hani", "Hans", "Hant", "Latn", None]
    assert [written_script("ja", script) for script in scripts] == ["Jpan"] * 3 + ["Latn", None]
    assert [written_script("zh", script) for script in scripts] == scripts
