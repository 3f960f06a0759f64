import copy
import json
import pickle
import sqlite3

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import Detection, Detections
from polyglot_id.results import NO_ANSWER, Label

GERMAN, FRENCH = Label("de", "Latn", "polyglot"), Label("fr", "Latn", "polyglot")
BATCH = Detections([GERMAN, FRENCH], np.array([0, 1, 0, -1], np.int32), np.array([0.9, 1, 0.5, 0]))
FOUND, CODES = list(BATCH), ["de", "fr", "de", "und"]


def test_a_detection_is_a_string_with_details():
    found = FOUND[0]
    assert isinstance(found, str)
    assert (found.upper(), f"{found:>3}", "/".join(FOUND)) == ("DE", " de", "de/fr/de/und")
    assert type(str(found)) is type(found.language) is str
    assert found.to_dict() == {
        "language": "de",
        "script": "Latn",
        "name": "German",
        "confidence": 0.9,
        "backend": "polyglot",
    }
    assert list(map(bool, FOUND)) == [True, True, True, False]


def test_detections_with_one_code_are_equal():
    latin, cyrillic = Detection(Label("sr", "Latn", "a"), 0.5), Detection(Label("sr", "Cyrl"), 1)
    assert (latin == cyrillic, latin != cyrillic) == (True, False)
    assert {latin, cyrillic, "sr"} == {"sr"}
    assert Detection(Label("nb"), 1) != Detection(Label("no"), 1)


@pytest.mark.parametrize(
    ("language", "script", "equal", "unequal"),
    [
        ("de", "Latn", "de DE deu de-AT de-1996 German deu_Latf", "en de-Cyrl x"),
        ("zh", "Hans", "zh zh-cn zh_SG cmn_Hani zho_Hans zh-Hans-TW", "zh-tw zh-HK zh-Hant"),
        ("zh", "Hant", "zh-tw zh_TW.Big5 zh-MO zh-CHT cmn_Hani", "zh-cn zh-Hans-TW zh-Latn"),
        ("yue", "Hant", "yue_Hani yue-HK zh-yue zh-yue-HK", "zh zh-yue-Hans"),
        ("ar", "Arab", "arb_Arab ar-arb ar-EG", "ar-arz apc"),
        ("apc", "Arab", "apc_Arab ar-apc", "ar acm"),
        ("ak", "Latn", "aka twi_Latn fat", "ee"),
        ("quy", "Latn", "qu Quechua", "quz"),
        ("ja", "Jpan", "jpn_Jpan ja-Hani ja-Hira ja-Hrkt", "ja-Latn"),
        ("ko", "Hang", "kor_Hang ko-Kore", "ko-Hani"),
        ("ur", "Arab", "ur-Aran", "ur-Latn"),
        ("sr", "Cyrl", "srp_Cyrl sr-ME sh", "srp_Latn hr"),
        ("nb", "Latn", "no nob", "nn"),
        ("und", None, "und", "en und-Latn"),
    ],
)
def test_it_equals_the_spellings_that_fit_its_script(language, script, equal, unequal):
    found = Detection(Label(language, script), 1)
    spellings = [*equal.split(), *unequal.split()]
    assert [spelling for spelling in spellings if found == spelling] == equal.split()
    assert [spelling for spelling in spellings if spelling != found] == unequal.split()


@given(st.text() | st.sampled_from(["de", "deu", np.str_("German"), None, 1, b"de", *FOUND]))
def test_comparisons_agree_from_either_side(other):
    found = FOUND[0]
    assert (found == other) is not (found != other)
    if not isinstance(other, np.str_):  # which compares by its own rule when it comes first
        assert (found == other) is (other == found) is not (other != found)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_copies_keep_the_details(protocol):
    for found in FOUND[0], NO_ANSWER:
        pickled = pickle.dumps(found, protocol)
        for copied in pickle.loads(pickled), copy.copy(found), copy.deepcopy(found):
            assert copied.to_dict() == found.to_dict()


def test_json_and_sqlite_take_it():
    assert json.loads(json.dumps({FOUND[0]: FOUND})) == {"de": CODES}
    database = sqlite3.connect(":memory:")
    assert list(database.execute("select ?, ?, ?, ?", FOUND).fetchone()) == CODES
    database.close()


@pytest.mark.parametrize("dtype", [None, object])
def test_pandas_counts_it_and_writes_it_to_parquet(tmp_path, dtype):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    column = pandas.Series(FOUND, dtype=dtype)
    assert column.value_counts().to_dict() == {"de": 2, "fr": 1, "und": 1}
    column.to_frame("language").to_parquet(tmp_path / "found.parquet")
    assert pandas.read_parquet(tmp_path / "found.parquet").language.tolist() == CODES


def test_scikit_learn_scores_it():
    metrics = pytest.importorskip("sklearn.metrics")
    for answers in FOUND, BATCH:
        assert metrics.accuracy_score(["de", "fr", "nl", "und"], answers) == 0.75


def test_pydantic_takes_it():
    pydantic = pytest.importorskip("pydantic")
    codes = pydantic.TypeAdapter(list[str])
    assert json.loads(codes.dump_json(codes.validate_python(FOUND))) == CODES
