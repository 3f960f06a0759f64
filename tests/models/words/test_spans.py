import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import SENTENCES, changing_scripts, languages, mixed_text

from polyglot_id import Detector, detect, detect_spans


@given(st.lists(languages, min_size=1, max_size=4, unique=True), st.sampled_from([1, 200]))
def test_spans_find_joined_sentences(codes, repeats):
    parts = [" ".join([SENTENCES[code]] * repeats) for code in codes]
    text = " ".join(parts)
    assert [(text[s.start : s.end], s.language) for s in detect_spans(text)] == list(
        zip(parts, codes, strict=True)
    )


def test_spans_within_a_sentence_index_the_text_as_given():
    text = "😀 <b>Ich habe heute leider keine Zeit</b> but we can meet at the caf&eacute; tomorrow"
    spans = detect_spans(text)
    assert [text[span.start : span.end] for span in spans] == [
        "Ich habe heute leider keine Zeit",
        "but we can meet at the caf&eacute; tomorrow",
    ]
    assert spans.shares == pytest.approx({"en": 43 / 75, "de": 32 / 75})


def test_a_brand_name_is_no_span():
    assert [span.language for span in detect_spans("Почему мой Samsung Galaxy не включается?")] == [
        "ru"
    ]


@given(mixed_text | changing_scripts)
def test_spans_are_in_order_and_within_the_limits(text):
    spans = Detector(languages=["en", "fr", "ru"]).detect_spans(text)
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    assert edges == sorted(edges)
    assert all(span.start < span.end and span.language in ("en", "fr", "ru") for span in spans)


@pytest.mark.parametrize(
    "parts",
    [
        [("Opening hours", "en"), (" ", None), ("Часы работы", "ru")],
        [("Δεν λειτουργεί", "el"), (" ", None), ("Out of order", "en")],
        [("他对我说", "zh"), ("사랑해요", "ko"), ("然后就走了", "zh")],
        [("Thanks a lot for the parcel, Иван Петров", "en")],
    ],
)
def test_two_words_in_another_script_make_a_span_unless_they_are_a_name(parts):
    text = "".join(part for part, _ in parts)
    found = [(text[span.start : span.end], span.language) for span in detect_spans(text)]
    assert found == [(part, language) for part, language in parts if language]


@pytest.mark.parametrize("unit", ["कকகకಕക", "कमকমகமకమಕಮകമ"])
def test_a_text_that_keeps_changing_script_has_the_same_spans_after_any_call(unit):
    text, found = "Guten Morgen zusammen. " + unit * 1100, []
    for earlier in ("", "明天见", "Hello world, how are you?", "Привет как дела"):
        detect(earlier)
        found.append(detect_spans(text))
    assert all(spans == found[0] for spans in found)
    assert found[0][0].language == "de"


@pytest.mark.parametrize("text", ["ŀ㌄", "word ㌄ŀ㌄ слово", "ﬁ㍿ﬁ", "å©\x8dè\x90¥ä¸š_e a am"])
def test_characters_that_are_rewritten_leave_whole_spans(text):
    assert all(span.start < span.end <= len(text) for span in detect_spans(text))


def test_a_stray_letter_makes_no_sure_span():
    assert detect_spans("α = 0.05") == []
    assert all(span.confidence <= 0.8 for span in detect_spans("ಠ"))
