import pickle
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id import Detector, register_backend
from polyglot_id.records import CORPORA, RecordDetections, detect_records


@register_backend("told", replace=True)
class Told:
    """Reads its answer from the text: "fr 0.7 en 0.3". Other words are ignored."""

    languages = ("en", "fr", "es", "ru", "ja", "zh")

    def rank(self, texts):
        return [
            [(word, float(score)) for word, score in pairwise(words) if word in self.languages]
            for words in map(str.split, texts)
        ]

    def predict(self, texts):
        return [ranking[0] if ranking else ("und", 0.0) for ranking in self.rank(texts)]


RUSSIAN = "ru 1 " + "слово " * 20


def detect(title, abstract=None, journal=None, **settings):
    """A few dicts are read without Arrow, so each case is tried both ways."""
    record = {"title": title, "abstract": abstract, "journal": journal}
    detector = Detector("told", **settings)
    found = detect_records(record, detector)
    assert found.to_arrow() == detect_records(pa.Table.from_pylist([record]), detector).to_arrow()
    return found


@pytest.mark.parametrize(
    ("fields", "language", "disagree"),
    [
        (("fr 1", "en 1", "en 1"), "fr", True),
        (("fr 0.95 en 0.05", "en 1", "en 1"), "fr", True),
        (("fr 0.6", "en 1", "en 1"), "fr", True),
        (("fr 1", "fr 1", "fr 1"), "fr", False),
        (("fr 1", "fr 1", "en 1"), "fr", True),
        (("fr 1", None, "en 0.3"), "fr", False),
        (("en 1", "fr 1", "fr 1"), "en", True),
        (("en 0.98 es 0.02", "fr 1", "fr 1"), "en", True),
        (("en 1", RUSSIAN, None), "ru", True),
        (("fr 1", RUSSIAN, None), "fr", True),
        (("es 0.6 fr 0.4", "fr 1", None), "fr", True),
        (("fr 0.5 en 0.45", "en 1", None), "en", False),
        (("zh 0.7 ja 0.3", None, "ja 1"), "ja", True),
        (("en 0.4", "es 1", None), "es", False),
        (("2024", "en 1", "fr 1"), "en", True),
        ((None, None, "fr 0.9"), "fr", False),
        ((None, "2024", None), "und", False),
        ((None, None, None), "und", False),
    ],
)
def test_each_field_counts_for_what_it_is_worth(fields, language, disagree):
    found = detect(*fields)
    assert (found.languages, found.disagree.tolist()) == ([language], [disagree])
    assert (found.confidences[0] > 0) == (language != "und")


def test_confidence_rises_with_agreement_and_falls_with_disagreement():
    title = "fr 0.8 en 0.2"
    assert detect(title).confidences[0] == 0.8
    assert detect(title, "en 1").confidences[0] < 0.8 < detect(title, "fr 1").confidences[0]


def test_min_confidence_applies_to_the_record_not_to_its_fields():
    assert detect("fr 0.85", "en 1", min_confidence=0.9).languages == ["und"]
    assert detect("fr 0.85", "fr 0.85", min_confidence=0.9).languages == ["fr"]
    assert detect("fr 0.85", min_confidence=0.9).languages == ["und"]


def test_languages_limit_the_answer():
    assert detect("en 1", RUSSIAN, languages=["en", "fr"]).languages == ["en"]


def test_a_sure_title_is_all_that_is_read_until_the_flag_is_wanted():
    seen = []

    @register_backend("nosy", replace=True)
    class Nosy(Told):
        def rank(self, texts):
            seen.extend(texts)
            return super().rank(texts)

    found = detect_records([{"title": "en 1", "abstract": "fr 1"}], Detector("nosy"))
    assert seen == ["en 1"]
    assert found.disagree.tolist() == [True]
    assert "fr 1" in seen


def test_dataframe_in_and_out():
    frame = pd.DataFrame({"Title": ["fr 1", None], "Abstract": ["en 1", "es 1"]}, index=[7, 3])
    found = detect_records(frame, Detector("told"))
    result = pickle.loads(pickle.dumps(found)).to_pandas()
    assert result[["language", "disagree"]].to_dict("index") == {
        7: {"language": "fr", "disagree": True},
        3: {"language": "es", "disagree": False},
    }


@pytest.mark.parametrize("corpus", CORPORA)
def test_no_records(corpus):
    found = detect_records([], Detector("told"), corpus=corpus)
    assert (found.languages, found.disagree.tolist()) == ([], [])


def test_the_default_model_is_not_outvoted_by_an_english_abstract():
    record = {
        "title": "Die Entwicklung der deutschen Städte im Mittelalter",
        "abstract": "This article studies how German towns grew during the Middle Ages. " * 4,
        "journal": "Journal of Urban History",
    }
    found = detect_records([record])
    assert (found.languages, found.disagree.tolist()) == (["de"], [True])
    assert detect_records([record], corpus="Greedy").languages == ["en"]


PHRASES = ["the", "и это", "de", "A History of Rome", "Это очень длинная история о городе"]
FIELD = st.none() | st.text(st.characters(), max_size=30) | st.sampled_from(PHRASES)
RECORD = st.fixed_dictionaries(
    {"title": FIELD | st.integers() | st.lists(FIELD, max_size=2), "id": st.just(1)},
    optional={"display_name": FIELD, "abstract": FIELD, "journal": FIELD},
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(RECORD, min_size=1, max_size=6),
    st.sampled_from(["weighted", "weighted", "Greedy", "AJeT"]),
    st.sampled_from([Detector(), Detector(min_confidence=0.6, codes="flores")]),
)
def test_an_answer_does_not_depend_on_the_batch(records, corpus, detector):
    def answers(given):
        found = detect_records(given, detector, corpus=corpus)
        assert [each.confidence for each in found] == found.confidences.tolist()
        assert [found[row].script for row in range(len(found))] == found.scripts
        return found.to_arrow().to_pylist()

    together = answers(iter(records))  # anything but a short list goes through Arrow
    assert answers(records) == together
    assert [answers(record)[0] for record in records] == together
    assert all(0 <= row["confidence"] <= 1 for row in together)


def test_the_answer_for_one_record_is_like_any_other():
    found = pickle.loads(pickle.dumps(detect("fr 0.8", "en 1")))
    assert isinstance(found, RecordDetections)
    assert (found[-1], found[:1], found[1:], found.at_least(0.9)) == ("fr", ["fr"], [], ["und"])
    assert list(found.to_pandas().columns) == ["language", "script", "confidence", "disagree"]
    assert not hasattr(found, "language")


def test_a_few_dicts_load_no_arrow(python):
    program = (
        "import sys; from polyglot_id.records import detect_records;"
        "found = detect_records({'title': '1984', 'abstract': 'Wo ist der Bahnhof, bitte?'});"
        "print(found[0], found.disagree.dtype, 'pyarrow' in sys.modules)"
    )
    assert python(program) == "de bool False"
