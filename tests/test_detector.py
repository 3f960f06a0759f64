import pickle

import numpy as np
import pytest

from polyglot_id import (
    Detector,
    UnknownNameError,
    detect,
    detect_batch,
    list_backends,
    register_backend,
)
from polyglot_id.languages import language_name


@register_backend("least")
class Least:
    languages = ("en", "de")

    def predict(self, texts):
        return [("de", 0.9) if "ß" in text else ("en", 0.6) for text in texts]


both = pytest.mark.parametrize("backend", ["polyglot", "least"])


def test_a_detection_is_its_code():
    found = detect("Bonjour tout le monde")
    assert (found.language, found.script, found.name) == ("fr", "Latn", "French")
    assert found.confidence > 0.9
    assert found == "fr" == f"{found}"
    assert found in {"fr"}
    assert found == "fra_Latn"
    assert found != "fr-Cyrl"
    assert found != "en"
    assert not detect("")


def test_a_batch_is_columns_and_rows():
    found = detect_batch(iter(["Guten Morgen, mein Freund", None, "Привет, как дела?"]))
    assert found.languages == ["de", "und", "ru"]
    assert found.scripts == ["Latn", None, "Cyrl"]
    assert found.confidences[1] == 0
    assert found[-1] == detect("Привет, как дела?")
    assert found[:1] == ["de"]
    assert len(detect_batch([])) == 0


@pytest.mark.parametrize(
    "spelling", ["de", "DE", "deu", "ger", "de-AT", "deu_Latn", "German", "de_DE.UTF-8"]
)
def test_spellings(spelling):
    assert Detector(languages=[spelling]).languages == ("de",)


def test_groups_and_their_members():
    assert Detector(languages=["no"]).languages == ("nb", "nn")
    members = ["apc", "aeb", "twi", "fat", "quy", "quz", "prs"]
    assert Detector(languages=members).languages == ("ak", "ar", "fa", "qu")


def test_answers_and_their_names_can_be_given_back():
    codes = Detector().languages
    assert Detector(languages=map(language_name, codes)).languages == codes
    (code,) = Detector(languages=[detect("Bonjour tout le monde")]).languages
    assert (type(code), code) == (str, "fr")


@pytest.mark.parametrize(
    ("settings", "suggestion"),
    [
        ({"backend": "polygot"}, "'polyglot'"),
        ({"languages": ["Germn"]}, "'German'"),
        ({"priors": {"frnch": 2}}, "'French'"),
        ({"langauges": ["en"]}, "'languages'"),
        ({"modle": "x"}, "'model'"),
    ],
)
def test_unknown_names_get_suggestions(settings, suggestion):
    with pytest.raises(UnknownNameError, match=suggestion):
        Detector(**settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"languages": []},
        {"priors": {"de": 0}},
        {"priors": {"de": np.nan}},
        {"min_confidence": 50},
        {"threads": 0},
    ],
)
def test_values_out_of_range(settings):
    with pytest.raises(ValueError, match=r"must be|names no language"):
        Detector(**settings)


@both
@pytest.mark.parametrize("text", ["", "  \n", "123 ?!", "😀", None, float("nan"), "\ud800\0"])
def test_no_language(backend, text):
    detector = Detector(backend)
    for found in (detector.detect(text), detector.detect_batch([text])[0], *detector.rank(text)):
        assert (found.language, found.confidence) == ("und", 0)
    assert detector.detect_spans(text) == []


@both
def test_wrong_types_name_the_row(backend):
    detector = Detector(backend)
    with pytest.raises(TypeError, match="Row 3000 is int"):
        detector.detect_batch(["fine"] * 3000 + [7])
    with pytest.raises(TypeError, match="Row 0 is bytes"):
        detector.detect_batch([b"bytes"])
    with pytest.raises(TypeError, match="not one str"):
        detector.detect_batch("one text")
    with pytest.raises(TypeError, match="is float"):
        detector.detect(1.5)
    with pytest.raises(TypeError, match="takes a list"):
        Detector(backend, languages="en")


@both
def test_limits_priors_and_thresholds(backend):
    assert Detector(backend, languages=["en"]).detect("Die Straße ist groß").language in (
        "en",
        "und",
    )
    assert Detector(backend).detect("the hand") == "en"
    assert Detector(backend, priors={"de": 1e9}).detect("the hand") == "de"
    assert Detector(backend, min_confidence=0.95).detect("hand") == "und"


def test_a_prior_multiplies_the_odds():
    def odds(**settings):
        ranked = {
            found.language: found.confidence for found in Detector(**settings).rank("hand", 20)
        }
        return ranked["de"] / ranked["en"]

    assert odds(priors={"de": 5}) == pytest.approx(5 * odds())


@both
def test_pickles_as_a_recipe(backend):
    detector = Detector(backend, languages=["en", "de"], priors={"de": 2}, threads=2)
    found = detector.detect("groß und klein")
    pickled = pickle.dumps(detector)
    assert len(pickled) < 4000
    assert pickle.loads(pickled).detect("groß und klein").to_dict() == found.to_dict()


def test_immutable():
    with pytest.raises(AttributeError):
        Detector().languages = ("en",)


def test_a_name_is_registered_once():
    with pytest.raises(ValueError, match="replace=True"):
        register_backend("least", Least)
    register_backend("least", Least, replace=True)
    assert {"least", "polyglot"} <= set(list_backends())


def test_importing_and_listing_load_nothing_heavy(python):
    program = """
import sys, polyglot_id
from polyglot_id.cli import main
polyglot_id.list_backends()
main(["--help"], standalone_mode=False)
heavy = {"jinja2", "torch", "sklearn", "pyarrow", "pandas", "huggingface_hub"}
print(sorted(heavy & sys.modules.keys()))
"""
    assert python(program).endswith("[]")


def test_detecting_needs_no_compiler(python):
    program = """
import sys
sys.modules.update(numba=None, llvmlite=None, ziglang=None)
from polyglot_id import detect, detect_batch, detect_spans
text = "Heute ist das Wetter sehr gut"
print(detect(text).language, *detect_batch([text]).languages, detect_spans(text)[0].language)
"""
    assert python(program) == "de de de"
