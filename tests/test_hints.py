import gc
import pickle
import tracemalloc
from itertools import count, cycle, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import Detector, UnknownNameError, detect, detect_batch, detect_spans
from polyglot_id._core.hints import MOST_LANGUAGES, NO_HINT, Hint, hint_odds, parse_hint
from polyglot_id._core.registry import register_backend
from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.results import Detections, Label
from polyglot_id.testing import SAMPLES

KNOWN = {"de", "en", "fr", "nb", "nn", "sr", "zh", "tl", "my", "qaa"}
DOUBTFUL, NEUTRAL_CHINESE = "hand", "我的朋友在北京工作"


@register_backend("torn")
class Torn:
    languages = ("en", "de", "fr")
    calls = 0

    def rank(self, texts):
        Torn.calls += 1
        return [[("en", 0.6), ("de", 0.2), ("fr", 0.001)] for _ in texts]


@register_backend("obedient")
class Obedient(ArrayBackend, Selector):
    """Has hints of its own: it answers with the hinted language, and the text's length."""

    languages = ("en", "de", "fr")
    labels = tuple(map(Label, languages))
    answer = 0

    def bind(self, policy, name):
        return self

    def hinted(self, hint):
        hinted = Obedient()
        hinted.answer = self.languages.index(hint.weights[0][0])
        return hinted

    def select(self, batch, k):
        lengths = np.array([len(text) / 100 for text in batch.strings()])
        return Detections(self.labels, np.full(len(batch), self.answer, np.int32), lengths)


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.mark.parametrize(
    ("hint", "weights"),
    [
        ("de-CH", {"de": 1}),
        ("de_DE.UTF-8@euro", {"de": 1}),
        ("sr_RS@latin:en", {"sr": 1, "en": 1}),
        ("German", {"de": 1}),
        (b"fil-PH", {"tl": 1}),
        ("qaa", {"qaa": 1}),
        ("no", {"nb": 1, "nn": 1}),
        (["fr", None, "deu"], {"fr": 1, "de": 1}),
        ("de-CH,de;q=0.9,*;q=0.1", {"de": 1}),
        ("en;q=0.3, fr ; Q=.8,de;q=0,nn;q=7,sw", {"nn": 1, "fr": 0.8, "en": 0.3}),
        ("x" * 253 + ",deu-CH", {}),
    ],
)
def test_what_a_hint_names(hint, weights):
    assert parse_hint(hint, KNOWN) == Hint(tuple(weights.items()))


@pytest.mark.parametrize(
    ("hint", "form"),
    [
        ("zh-TW", "Hant"),
        ("zh-Hans-HK", "Hans"),
        ("en-HK", "Hant"),
        ("en-SG,zh-TW;q=0.5", "Hant"),
        ("zh-TW;q=0.5,zh-CN", "Hans"),
        ("zh,my,tw", None),
    ],
)
def test_the_form_of_chinese(hint, form):
    assert parse_hint(hint, KNOWN).chinese == form


def failing():
    yield "de"
    raise RuntimeError


@pytest.mark.parametrize(
    "hint",
    ["", "*", "C", "\0\ud800", ";q=", 7, np.nan, object(), [[]], {1: 2}, count(), failing()],
    ids=lambda hint: type(hint).__name__,
)
def test_nonsense_is_ignored(detector, hint):
    assert detector.detect(DOUBTFUL, hint=hint).to_dict() == detector.detect(DOUBTFUL).to_dict()


pieces = st.sampled_from([*sorted(KNOWN), "no", "TW", *",;-_:@.*= ", ";q=", "0", "0.5", "1e9"])
headers = st.lists(pieces | st.text(max_size=3), max_size=20).map("".join)


@given(headers | st.binary() | st.lists(headers | st.none() | st.floats(), max_size=3))
def test_any_hint_is_read_and_leaves_clear_text_alone(detector, hint):
    weights, chinese = parse_hint(hint, KNOWN)
    assert len(weights) <= MOST_LANGUAGES and chinese in ("Hans", "Hant", None)
    assert all(code in KNOWN and 0 < weight <= 1 for code, weight in weights)
    assert detector.detect(SAMPLES["es"], hint=hint) == "es"
    assert detector.detect("123", hint=hint) == "und"


def test_only_the_start_of_a_hint_is_read():
    assert parse_hint("x," * 10**6 + "de", KNOWN) == NO_HINT
    assert parse_hint(cycle(["de"]), KNOWN) == parse_hint("de," * 10**6, KNOWN) != NO_HINT


@pytest.mark.parametrize("backend", ["polyglot", "torn"])
@pytest.mark.parametrize("hint", ["de", "de-CH,de;q=0.9,*;q=0.1", "en"])
def test_every_call_takes_a_hint(backend, hint):
    detector, expected = Detector(backend), hint[:2]
    found = detector.detect(DOUBTFUL, hint=hint)
    assert found == expected == detector.detect(DOUBTFUL, hint=[hint])
    assert detector.detect_spans(DOUBTFUL, hint=hint)[0].language == expected
    for same in (
        detector.rank(DOUBTFUL, hint=hint)[0],
        detector.detect_batch([DOUBTFUL], hint=hint)[0],
        next(detector.detect_stream([DOUBTFUL], hint=[hint])),
    ):
        assert (same, same.confidence) == (found, pytest.approx(found.confidence, abs=1e-3))


def test_the_functions_take_them_too():
    for options in {"hint": "de"}, {"languages": ["de"]}:
        assert detect(DOUBTFUL, **options) == detect_batch([DOUBTFUL], **options)[0] == "de"
        assert detect_spans(DOUBTFUL, **options)[0].language == "de"


def test_a_hint_moves_confidence_but_adds_none():
    ranked = {x.language: x.confidence for x in Detector("torn").rank("a", hint="de;q=0.5")}
    assert ranked["de"] / ranked["en"] == pytest.approx(hint_odds(0.5) / 3)
    assert sum(ranked.values()) == pytest.approx(0.801)
    assert Detector("torn").detect("a", hint="fr") == "en"


def test_a_hint_leaves_long_text_alone_even_if_confidences_are_only_shares():
    detector, text = Detector("torn"), f"{SAMPLES['en']} " * 2
    assert detector.detect(text, hint="de") == "en"
    assert detector.detect_batch([text, "a"], hint="de") == ["en", "de"]


def test_the_threshold_and_the_limits_still_hold():
    strict = Detector("torn", min_confidence=0.7)
    assert strict.detect_batch(["a", "a"], hint=["de", None]) == ["de", "und"]
    assert Detector(languages=["en", "fr"]).detect(DOUBTFUL, hint="de") == "en"
    assert Detector("torn").detect("a", languages=["en", "fr"], hint="de") == "en"


def test_a_region_settles_only_neutral_chinese(detector):
    texts = [NEUTRAL_CHINESE, "这个问题对我们来说非常重要", "這個問題對我們來說非常重要"]
    for hint, scripts in ("zh-TW", ["Hant", "Hans", "Hant"]), ("zh-CN", ["Hans", "Hans", "Hant"]):
        assert [detector.detect(text, hint=hint).script for text in texts] == scripts
        assert [detector.detect_spans(text, hint=hint)[0].script for text in texts] == scripts
        assert detector.detect_batch(texts, hint=hint).scripts == scripts
    found = detector.detect_batch([NEUTRAL_CHINESE] * 3, hint=["zh-HK", None, "zh-SG"])
    assert found.scripts == ["Hant", "Hans", "Hans"]


@pytest.mark.parametrize(
    "kind", ["builtins:list", "builtins:iter", "pandas:Series", "polars:Series", "pyarrow:array"]
)
@pytest.mark.parametrize("backend", ["polyglot", "torn", "obedient"])
def test_a_column_gives_each_row_its_hint(backend, kind):
    library, name = kind.split(":")
    column = getattr(pytest.importorskip(library), name)
    detector = Detector(backend, threads=2)
    texts = list(islice(cycle([DOUBTFUL, "information", "bald", SAMPLES["fr"]]), 2100))
    hints = list(islice(cycle(["de-AT", None, "fr,en;q=0.5", "?", "en"]), len(texts)))
    found = detector.detect_batch(column(texts), hint=column(hints))
    singly = [detector.detect(text, hint=hint) for text, hint in zip(texts, hints[:20])] * 105  # noqa: B905
    assert found == singly
    assert found.confidences == pytest.approx([x.confidence for x in singly], abs=1e-3)


def test_a_column_of_hints_asks_a_backend_once():
    before = Torn.calls
    Detector("torn").detect_batch(["a"] * 999, hint=[f"de;q=0.{n:03}" for n in range(999)])
    assert Torn.calls == before + 1


@pytest.mark.parametrize(("rows", "problem"), [(1, "more"), (3, "fewer")])
def test_a_column_of_another_length(detector, rows, problem):
    with pytest.raises(ValueError, match=f"{problem} values.*'de,fr'"):
        detector.detect_batch(["a"] * rows, hint=["de", "fr"])


def test_languages_for_one_call(detector):
    limited, before = Detector(languages=["nl", "sv"]), pickle.dumps(detector)
    for languages in ["nl", "sv"], iter(["Dutch", "swe"]):
        found = detector.detect(DOUBTFUL, languages=languages)
        assert found.to_dict() == limited.detect(DOUBTFUL).to_dict()
    assert detector.rank(DOUBTFUL, languages={"nl", "sv"}) == limited.rank(DOUBTFUL)
    assert detector.detect(DOUBTFUL) == "en" and pickle.dumps(detector) == before
    assert limited.detect(DOUBTFUL, languages=["en", "nl"]) == "nl"
    with pytest.raises(ValueError, match="only narrow"):
        limited.detect(DOUBTFUL, languages=["en"])
    with pytest.raises(UnknownNameError, match="'German'"):
        detector.detect(DOUBTFUL, languages=["Germn"])
    with pytest.raises(TypeError, match="takes a list"):
        detector.detect_batch([DOUBTFUL], languages="de")


def test_memory_stays_bounded():
    detector = Detector("obedient")

    def held_after(numbers):
        for n in numbers:
            hint = f"de;q=0.{n % 997 + 1:03},en;q=0.{n % 991:03},{'x' * 5000}"
            detector.detect("a", hint=hint, languages=None if n % 4 else ["en", f"de-x-{n}"])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert held_after(range(2500)) < 2_000_000
    finally:
        tracemalloc.stop()
