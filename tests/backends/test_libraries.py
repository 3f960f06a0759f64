"""CLD2, CLD3, ELD-C, langid, langdetect and Lingua, on the real libraries."""

import multiprocessing
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id import Detector
from polyglot_id._core.registry import find_entry
from polyglot_id.testing import SAMPLES, BackendContract

LIBRARIES = ["cld2", "cld3", "eldc", "langid", "langdetect", "lingua"]


def needs(name):
    return pytest.mark.skipif(not find_entry(name).installed, reason=f"needs the {name} extra")


def each(names):
    return pytest.mark.parametrize("name", [pytest.param(n, marks=needs(n)) for n in names])


shared = cache(Detector)


@needs("cld2")
class TestCLD2(BackendContract):
    backend = "cld2"

    @pytest.mark.parametrize(
        ("text", "code"),
        [
            ("a < b, und das ist für alle diese Zahlen richtig", "de"),
            ("bonjour", "fr"),
            ("Феминизация культурного ответа", "ru"),
            ("من دەمەوێت بڕۆم بۆ ماڵەوە و لەگەڵ هاوڕێکانم قسە بکەم", "ckb"),
            ("ᚠᚢᚦᚨᚱ ᚠᚢᚦᚨᚱ", "und"),
        ],
    )
    def test_traps(self, detector, text, code):
        assert detector.detect(text).language == detector.rank(text)[0].language == code

    def test_hints_find_an_allowed_language_with_low_confidence(self, detector):
        assert detector.detect("haus") != "de"
        found = self.make(languages=["da", "en", "es", "fi", "fr", "de"]).detect("haus")
        assert found == "de"
        assert found.confidence < 0.3


@needs("cld3")
class TestCLD3(BackendContract):
    backend = "cld3"

    def test_it_has_the_109_labels(self):
        from polyglot_id.backends.cld3 import CLD3

        assert len(set(CLD3.languages)) == 109

    def test_it_reads_past_the_first_ten_thousand_bytes(self, detector):
        assert detector.detect(f"{SAMPLES['ja']} " * 100 + f"{SAMPLES['ru']} " * 150) == "ru"


@needs("eldc")
class TestELDC(BackendContract):
    backend = "eldc"

    def test_it_answers_as_the_library_does(self, detector):
        import eldc

        words = [word for text in SAMPLES.values() for word in text.split()]
        theirs = [eldc.detect(word).replace("no", "nb") for word in words]
        assert detector.detect_batch(words).languages == theirs
        assert [detector.rank(word)[0].language for word in words] == theirs

    def test_the_modules_settings_do_not_reach_it(self):
        import eldc

        eldc.set_languages(["fr"])
        eldc.set_scheme("iso639-2t")
        try:
            assert self.make().detect(SAMPLES["de"]).language == "de"
        finally:
            eldc.set_languages([])
            eldc.set_scheme("iso639-1")

    def test_it_reads_past_the_first_thousand_bytes(self, detector):
        assert detector.detect(f"{SAMPLES['en']} " * 15 + f"{SAMPLES['fr']} " * 100) == "fr"

    def test_its_kurdish_is_sorani(self, detector):
        assert detector.detect("من دەمەوێت بڕۆم بۆ ماڵەوە و لەگەڵ هاوڕێکانم قسە بکەم") == "ckb"


@needs("langid")
class TestLangID(BackendContract):
    backend = "langid"

    def test_assamese_is_as_the_library_has_it(self, detector):
        from langid import classify

        text = "সময়মতে বিদ্যালয়লৈ যোৱা উচিত".replace("\u09af\u09bc", "\u09df")
        assert (
            classify(text)[0] == detector.detect(text) == detector.detect_batch([text])[0] == "as"
        )

    def test_a_long_text_still_ranks_the_losers(self):
        found = self.make(languages=["th", "fr"]).detect(f"{SAMPLES['es']} " * 150)
        assert found == "fr"
        assert found.confidence < 0.01


@needs("langdetect")
class TestLangdetect(BackendContract):
    backend = "langdetect"

    def test_it_is_deterministic(self, detector):
        assert len(set(detector.detect_batch(["hotel restaurant"] * 20).confidences)) == 1

    def test_korean_needs_hangul(self, detector):
        found = detector.detect_batch(["這個問題對我們來說非常重要", "오늘은 날씨가 좋습니다"])
        assert found.languages == ["zh", "ko"]

    def test_a_script_that_it_lacks(self, detector):
        assert detector.detect("ᚠᚢᚦᚨᚱ") == "und"


@needs("lingua")
class TestLingua(BackendContract):
    backend = "lingua"

    def test_all_zero_confidences_are_und(self, detector):
        assert detector.rank("ᚠᚢᚦᚨᚱ") == ["und"]

    def test_one_allowed_language(self):
        assert self.make(languages=["de"]).detect(SAMPLES["de"]) == "de"

    @pytest.mark.parametrize("options", [{"low_accuracy": True}, {"parallel": False}])
    def test_options(self, options):
        assert self.make(**options).detect_batch(SAMPLES.values()).languages == list(SAMPLES)

    def test_a_word_is_no_switch(self):
        with pytest.raises(ValueError, match="true or false"):
            self.make(low_accuracy="no")

    @pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
    def test_a_forked_worker_does_not_hang(self, detector):
        texts = list(SAMPLES.values())
        detector.detect_batch(texts)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(detector.detect_batch, [texts]).get(30) == list(SAMPLES)


@each(LIBRARIES)
@pytest.mark.parametrize(
    ("text", "code", "script"),
    [
        ("הילדים הלכו בעיר העתיקה וקנו לחם טרי בשביל אמא שלהם", "he", "Hebr"),
        ("Jeg vet ikke hva hun mente med det, men vi snakker om noe annet nå.", "nb", "Latn"),
        ("Ang mga bata ay naglakad sa bayan at bumili ng tinapay para sa ina.", "tl", "Latn"),
        ("孩子们走过老城区，为他们的妈妈买了新鲜的面包。", "zh", "Hans"),
        ("孩子們走過老城區，為他們的媽媽買了新鮮的麵包。", "zh", "Hant"),
        (SAMPLES["ja"], "ja", "Jpan"),
    ],
    ids=["he", "nb", "tl", "Hans", "Hant", "ja"],
)
def test_all_spell_a_language_alike(name, text, code, script):
    found = shared(name).detect(text)
    assert (found.language, found.script) == (code, script)


@each(["eldc", "langid", "langdetect", "lingua"])
def test_limits_give_the_nearest_allowed_language(name):
    assert Detector(name, languages=["nl", "th"]).detect(SAMPLES["de"]) == "nl"


@each(LIBRARIES)
@settings(max_examples=60)
@given(texts=st.lists(st.text(st.characters(exclude_categories=())), max_size=4))
def test_any_text_gets_one_answer(name, texts):
    detector = shared(name)
    assert detector.detect_batch(texts).languages == [detector.detect(t).language for t in texts]


@needs("cld2")
def test_cld2_accepts_every_code_point():
    characters = "".join(map(chr, range(sys.maxunicode + 1)))
    texts = [f"text {characters[start : start + 64]}" for start in range(0, len(characters), 64)]
    assert len(shared("cld2").detect_batch(texts)) == len(texts)
