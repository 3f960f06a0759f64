import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import SENTENCES, cuts

from polyglot_id import Detector, detect


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Order for 王伟", "en"),
        ("What does ありがとうございます mean?", "en"),
        ("Danke an 王伟 und 李明", "de"),
        ("we had dinner with 田中さん yesterday", "en"),
        ("β-blockers", "en"),
        ("Visual Studio Code の使い方", "ja"),
        ("Windows 11 не запускается", "ru"),
        ("大韓民國은 民主共和國이다", "ko"),
        ("docker run と docker start の違い", "ja"),
        ("Ναι", "el"),
        ("네", "ko"),
        ("5 μm", "und"),
        ("α = 0.05", "und"),
    ],
)
def test_names_quotations_and_symbols_count_for_little(text, language):
    assert detect(text) == language


@pytest.mark.parametrize(
    "aside", ["5 μm", "10 kΩ", "李娜", "Ольга", "부산", "ಠ_ಠ", "(ㆁωㆁ)", "(ノಠ益ಠ)ノ彡┻━┻"]
)
def test_an_aside_leaves_a_short_message_its_language(aside):
    messages = {"where is my parcel": "en", "wo bleibt mein paket": "de", "où est mon colis": "fr"}
    assert {text: detect(f"{text} {aside}") for text in messages} == messages


@given(st.characters(categories=["Lu", "Ll", "Lo"], max_codepoint=0xD7A3))
def test_one_letter_is_never_certain(letter):
    assert detect(letter).confidence <= 0.8


def test_doubt_about_the_script_shows_in_the_confidence_and_the_ranking():
    ranked = Detector().rank(f"{SENTENCES['en']} {SENTENCES['ru']} Это правда.", 2)
    assert {found.language for found in ranked} == {"en", "ru"}
    assert ranked[0].confidence < 0.9


def test_limits_and_priors_reach_the_choice_of_script():
    text = "Danke schön ありがとう"
    assert Detector(languages=["de", "en"]).detect(text) == "de"
    assert Detector(languages=["ja", "ko"]).detect(text) == "ja"


def test_a_list_of_products_is_never_sure_but_capitals_may_be():
    assert detect("Radeon RX 7600, AMD Athlon, 32 GB RAM").confidence <= 0.5
    assert detect("OÙ EST PASSÉ MON CAFÉ CE MATIN").confidence > 0.9


@pytest.mark.parametrize(
    "line", ["radio", "hotel central", "np.float32,0x3f800000,2", "taxi blorpo", "Order for 王伟"]
)
@pytest.mark.parametrize("times", [2, 20, 200])
def test_repeating_a_line_adds_no_evidence(line, times):
    once, repeated = detect(line), detect(f"{line}\n" * times)
    assert repeated.confidence <= once.confidence + 1e-9
    assert repeated == once or not repeated


@given(cuts(), st.integers(2, 30))
def test_repeating_makes_no_doubtful_text_sure(line, times):
    if len(line) < 30 and detect(line).confidence < 0.6:
        assert detect(f"{line}. " * times).confidence < 0.9
