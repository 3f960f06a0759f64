import random
import tracemalloc
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES, SENTENCES, TEXTS, languages, mixed_text

from polyglot_id import Detector, detect, detect_batch
from polyglot_id._text.batch import Batch, Utf8
from polyglot_id.models.words.backend import BUNDLED
from polyglot_id.testing import BackendContract


def details(detections):
    return [found.to_dict() for found in detections]


class TestContract(BackendContract):
    backend = "polyglot"


def test_languages_and_size():
    assert len(Detector().languages) == 1424
    assert BUNDLED.stat().st_size <= 75_000_000


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_cases(case):
    assert detect(case["text"]).language in case["expect"]


@pytest.mark.parametrize(
    ("text", "language", "script"),
    [
        ("我们这个星期没有时间", "zh", "Hans"),
        ("我們這個星期沒有時間", "zh", "Hant"),
        ("你好", "zh", "Hans"),
        ("我要退款", "zh", "Hans"),
        ("我要退款，謝謝", "zh", "Hant"),
        ("Где је најближа железничка станица?", "sr", "Cyrl"),
        ("Gde je najbliža železnička stanica?", "sr", "Latn"),
        ("ᚠᚢᚦᚨᚱᚲ ᚷᚹ", "und", None),
    ],
)
def test_scripts(text, language, script):
    assert (detect(text).language, detect(text).script) == (language, script)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Купить Apple iPhone Pro Max", "ru"),
        ("iPhone 15 Pro Max 怎么样", "zh"),
        ("I visited Москва last year", "en"),
        ("The word 猫 means cat", "en"),
        ("Nous avons passé une très bonne journée, merci. 無伐表ズゲカジ", "fr"),
        ("Wczoraj wieczorem długo rozmawialiśmy o naszych planach. Спасибо вам за всё", "pl"),
        ("Hallitus käsitteli eilen illalla ensi vuoden talousarviota. Спасибо вам большое", "fi"),
        pytest.param(
            "The Lord of the Rings 真的很好看",
            "zh",
            marks=pytest.mark.xfail(reason="a long title is taken for the prose"),
        ),
        ("aaaaaaa :D", "und"),
        ("ываыва ывадлоыва", "und"),
    ],
)
def test_names_in_another_script_and_mashing(text, language):
    assert detect(text) == language


NOISE = [
    "https://example.org/la/maison/des/enfants?page=2",
    "someone.else@example.org",
    "@the_daily_news #breakingnews",
    '<span class="the quick brown fox">',
    "9f86d081884c7d659a2feaa0c55ad015",
    "get_the_user_name()",
    "🎉🎉",
]


@given(languages, st.lists(st.sampled_from(NOISE), max_size=4), st.booleans())
def test_noise_does_not_vote(language, noise, before):
    parts = [*noise, SENTENCES[language]] if before else [SENTENCES[language], *noise]
    assert detect(" ".join(parts)).to_dict() == detect(SENTENCES[language]).to_dict()


@pytest.mark.parametrize(
    "rewrite",
    [
        str.upper,
        str.title,
        "\u200b".join,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "".join(
            chr(ord(c) + 0xFEE0) if c.isascii() and c.isalpha() else c for c in text
        ),
        lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
        lambda text: text.replace("e ", "eeeee "),
        lambda text: "".join(
            c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f"
        ),
    ],
)
def test_letter_forms_leave_the_answer_alone(rewrite):
    assert detect_batch(map(rewrite, SENTENCES.values())).languages == list(SENTENCES)


@given(st.lists(mixed_text, max_size=8))
def test_one_text_a_batch_and_a_ranking_agree(texts):
    alone = [detect(text) for text in texts]
    assert details(detect_batch(texts)) == details(alone)
    for text, found in zip(texts, alone, strict=True):
        ranked = Detector().rank(text, 4)
        confidences = [candidate.confidence for candidate in ranked]
        assert ranked[0].to_dict() == found.to_dict()
        assert confidences == sorted(confidences, reverse=True)
        assert 0 <= sum(confidences) <= 1 + 1e-9
        assert len({candidate.language for candidate in ranked}) == len(ranked)


def test_order_and_threads_leave_the_answers_alone():
    expected = dict(zip(TEXTS, detect_batch(TEXTS), strict=True))
    texts = random.Random(0).choices(TEXTS, k=20_000)
    assert details(Detector(threads=3).detect_batch(texts)) == details(map(expected.get, texts))
    with ThreadPoolExecutor(4) as pool:
        assert details(pool.map(detect, texts[:2000])) == details(map(expected.get, texts[:2000]))


@given(st.lists(st.tuples(mixed_text, st.sampled_from([1, 1, 5, 300])), max_size=6), st.randoms())
def test_neighbours_in_a_group_leave_an_answer_alone(drawn, chance):
    texts = [text * repeats for text, repeats in drawn] + chance.sample(TEXTS, 40)
    chance.shuffle(texts)
    assert details(detect_batch(texts)) == details(map(detect, texts))


class RawBytes(Batch):
    def __init__(self, *rows):
        self.rows = rows

    def __len__(self):
        return len(self.rows)

    def strings(self):
        raise AssertionError("the kernel reads the bytes")

    def utf8(self):
        offsets = np.cumsum([0, *map(len, self.rows)])
        return Utf8(np.frombuffer(b"".join(self.rows), np.uint8), offsets[:-1], offsets[1:])


@given(st.binary(max_size=300), st.sampled_from([1, 300]))
def test_bytes_that_are_not_utf8_are_survived(data, repeats):
    assert 0 <= Detector().select(RawBytes(data * repeats))[0].confidence <= 1


@pytest.mark.parametrize("ending", [b"\xc3", b"\xe1", b"\xe1\xba", b"\xf0\x90", b"\xd0"])
def test_a_text_may_end_in_the_middle_of_a_character(ending):
    rows = [start + ending for start in (b"", b"Ryzen GB ", "Hallo Иван ".encode())]
    assert np.isfinite(Detector().select(RawBytes(*rows)).confidences).all()


@pytest.mark.parametrize("unit", [b"\xe4", b"\xe4\xe5\xe6/", "ﷺ㌖".encode(), b"qx zv/ kj "])
def test_the_fullest_group_spares_its_last_text(unit):
    """Each unit makes the most of something: words, growth in scrubbing, or spelling."""
    filler, french = unit * 70_000, SENTENCES["fr"]
    rows = [*[filler[:1080]] * 30, french.encode(), filler]
    assert Detector().select(RawBytes(*rows))[30].to_dict() == detect(french).to_dict()


@given(languages, languages, st.sampled_from([1, 10, 1000]))
def test_the_language_of_most_of_a_text_wins(opening, main, repeats):
    assert detect(f"{SENTENCES[opening]} " * repeats + f"{SENTENCES[main]} " * 3 * repeats) == main


def test_a_huge_text_is_read_all_over_in_bounded_memory():
    text = f"{SENTENCES['en']} " * 300_000 + f"{SENTENCES['de']} " * 1_400_000
    detect_batch(["warm up"])
    tracemalloc.start()
    found = detect(text), detect_batch([text])[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ("de", "de")
    assert peak < 1_000_000


@pytest.mark.parametrize("scripts", [10, 3000])
def test_a_page_is_not_judged_by_its_scripts(scripts):
    code = (
        "// load the data that we need and then return the result\nvar total = items.length;\n"
        * scripts
    )
    assert detect(f"<html><script>{code}</script><p>{SENTENCES['pl'] * 3}</p></html>") == "pl"


def test_an_excluded_language_gets_low_confidence():
    found = Detector(languages=["es", "it"]).detect(SENTENCES["fr"])
    assert found.confidence < 0.1
    assert Detector(languages=["es", "it"]).detect(SENTENCES["ru"]) == "und"


def test_a_word_of_many_languages_is_not_sure():
    assert detect("radio").confidence < 0.7
