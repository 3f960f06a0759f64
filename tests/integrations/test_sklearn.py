import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from polyglot_id import DataError, Detector, UnknownNameError
from polyglot_id.integrations.sklearn import LanguageClassifier
from polyglot_id.testing import SAMPLES

SPELLINGS = {"en": "English", "de": "deu", "fr": "fr-CA"}
sample = random.Random(0).sample
TEXTS = [" ".join(sample(SAMPLES[code].split(), 8)) for code in SPELLINGS for _ in range(20)]
LABELS = [name for name in SPELLINGS.values() for _ in range(20)]
NEW = [SAMPLES[code] for code in SPELLINGS]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator():
    results = estimator_checks.check_estimator(LanguageClassifier())
    assert {result["status"] for result in results} == {"passed"}
    assert is_classifier(LanguageClassifier())


# `check_estimator` skips these for an estimator of text, though they need no numbers.
@pytest.mark.parametrize(
    "check",
    [
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_estimators_unfitted",
        "check_get_params_invariance",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_requires_y_none",
        "check_classifiers_regression_target",
        "check_set_params",
        "check_valid_tag_types",
    ],
)
def test_scikit_learns_other_checks(check):
    getattr(estimator_checks, check)("LanguageClassifier", LanguageClassifier("naive-bayes"))


@pytest.mark.parametrize(
    ("classifier", "labels"),
    [
        (LanguageClassifier(), LABELS),
        (LanguageClassifier("cld2", options={"codes": "marc"}), LABELS),
        (LanguageClassifier("naive-bayes"), LABELS),
        (LanguageClassifier("naive-bayes"), np.repeat([7, 3, 5], 20)),
        (LanguageClassifier(), np.repeat(["shop", "en-GB", "en-US"], 20)),
    ],
    ids=["ready", "wrapped", "trained", "numbers", "own labels"],
)
def test_it_answers_with_the_users_labels(classifier, labels):
    fitted = clone(classifier).fit(TEXTS, labels)
    shares = fitted.predict_proba(NEW)
    assert (
        list(fitted.predict(NEW)) == list(labels[::20]) == list(fitted.classes_[shares.argmax(1)])
    )
    assert shares.sum(axis=1) == pytest.approx(1)
    copied = pickle.loads(pickle.dumps(fitted))
    assert copied.predict_proba(pd.Series(NEW)) == pytest.approx(shares)
    assert fitted.predict_proba([None, "123"]) == pytest.approx(np.full((2, 3), 1 / 3))
    assert fitted.predict([]).shape == (0,)


def test_training_learns_the_data_rather_than_the_names():
    swapped = LABELS[::-1]
    assert LanguageClassifier("naive-bayes").fit(TEXTS, swapped).score(TEXTS, swapped) == 1
    assert (
        LanguageClassifier("naive-bayes", train=False).fit(TEXTS, swapped).score(TEXTS, LABELS) == 1
    )


def test_scripts_groups_and_no_language():
    rows = {
        "孩子们走过老城区，为他们的妈妈买了新鲜的面包。": "zh-CN",
        "孩子們走過老城區，為他們的媽媽買了新鮮的麵包。": "zh-TW",
        "Jeg vet ikke hva hun mente, men vi snakker om noe annet nå.": "no",
    }
    fitted = LanguageClassifier().fit(list(rows), list(rows.values()))
    assert list(fitted.predict([*rows, "", SAMPLES["ru"]])) == [*rows.values(), "und", "und"]


def test_a_search_over_a_pipeline():
    table = pd.DataFrame({"text": TEXTS, "stars": 5})
    steps = make_pipeline(make_column_transformer(("passthrough", ["text"])), LanguageClassifier())
    grid = {"languageclassifier__options": [{"min_confidence": 1}, {}]}
    search = GridSearchCV(steps, grid, cv=2, error_score="raise").fit(table, LABELS)
    assert search.best_params_ == {"languageclassifier__options": {}}
    assert search.best_score_ > 0.9


def test_what_it_refuses():
    with pytest.raises(NotFittedError):
        LanguageClassifier().predict(NEW)
    with pytest.raises(ValueError, match="one column"):
        LanguageClassifier().fit(pd.DataFrame({"a": TEXTS, "b": TEXTS}), LABELS)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        LanguageClassifier().fit(NEW, LABELS)
    with pytest.raises(UnknownNameError, match="trainable"):
        LanguageClassifier("cld2", train=True).fit(TEXTS, LABELS)
    with pytest.raises(DataError, match="can be trained"):
        LanguageClassifier("cld2").fit(NEW, [1, 2, 3])
    assert "kab" not in Detector("cld2").languages
    with pytest.warns(UserWarning, match="kab"):
        LanguageClassifier("cld2").fit(NEW, ["en", "de", "kab"])
