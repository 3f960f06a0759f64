import json
from statistics import harmonic_mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from polyglot_id import DataError, Detections
from polyglot_id.evaluation import Scores, f_score, score, sections
from polyglot_id.results import NO_LABEL, Label

quick = settings(max_examples=40)


def scored(gold, answers, confidences=None, texts=None, known=None, **options):
    codes = sorted(set(answers) - {"und"})
    indices = np.array([codes.index(a) if a in codes else NO_LABEL for a in answers], np.int32)
    confidences = np.array(confidences or [1.0] * len(answers)) * (indices != NO_LABEL)
    found = Detections([Label(code) for code in codes], indices, confidences)
    return score(texts or ["x"] * len(gold), gold, found, known or codes, **options)


MEASURE = st.floats(0.01, 1)


@quick
@given(MEASURE, MEASURE, st.floats(0, 1), st.floats(0.1, 4))
def test_f_score_without_speed_is_f_beta(precision, recall, speed, beta):
    f_beta = (1 + beta**2) * precision * recall / (beta**2 * precision + recall)
    assert f_score(precision, recall, speed, beta, 0) == pytest.approx(f_beta)


@quick
@given(MEASURE, MEASURE, MEASURE)
def test_f_score_with_equal_weights_is_the_harmonic_mean(precision, recall, speed):
    mean = harmonic_mean([precision, recall, speed])
    assert f_score(precision, recall, speed, beta=1, gamma=1) == pytest.approx(mean)


@pytest.mark.filterwarnings("error")
def test_f_score_of_zeros_and_arrays():
    assert f_score(0, 1, 1, 1, 1) == f_score(1, 0, 1, 1, 0) == f_score(1, 1, 0, 1, 2) == 0
    assert f_score([1, 0.5, 0], [1, 0.5, 0], 0, 2, 0).tolist() == [1, 0.5, 0]


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(["en", "de", "fr"]), st.sampled_from(["en", "de", "it", "und"])),
        min_size=1,
    )
)
def test_agrees_with_scikit_learn_row_by_row(pairs):
    gold, answers = map(list, zip(*pairs, strict=True))
    scores = scored(gold, answers, main=2)
    expected = metrics.precision_recall_fscore_support(
        gold, answers, labels=sorted(set(gold)), average="macro", zero_division=0
    )
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(gold, answers))
    assert [scores.macro_precision, scores.macro_recall, scores.macro_f1] == pytest.approx(
        expected[:3]
    )
    others = sorted({*gold, *answers} - {*scores.main, "und"})
    pooled = metrics.precision_recall_fscore_support(
        gold, answers, labels=others or ["none"], average="micro", zero_division=0
    )
    assert [scores.other.precision, scores.other.recall, scores.other.f1] == pytest.approx(
        pooled[:3]
    )
    assert Scores.from_dict(json.loads(json.dumps(scores.to_dict()))) == scores


def test_gold_labels_in_any_spelling():
    gold = ["deu", "DE", "de-AT", "deu_Latn", "German", "iw", "no", "no", "my-dialect-1x?"]
    answers = ["de", "de", "de", "de", "de", "he", "nb", "nn", "my-dialect-1x?"]
    assert scored(gold, answers).accuracy == 1


def test_a_wider_code_is_right_only_from_a_backend_that_lacks_the_narrower():
    assert scored(["nb"], ["no"], known=["no"]).accuracy == 1
    assert scored(["nb"], ["no"], known=["no", "nb"]).accuracy == 0
    assert scored(["nb"], ["no"], known=["no"]).unsupported == []


@pytest.mark.parametrize(
    ("first", "second", "wider"),
    [("apc", "acm", "ar"), ("tw", "fat", "ak"), ("quy", "quz", "qu"), ("nb", "nn", "no")],
)
def test_related_gold_languages_stay_apart(first, second, wider):
    gold = [first] * 3 + [second]
    assert list(scored(gold, gold).languages) == [first, second]
    assert scored(gold, [first] * 4, known=[first, second]).accuracy == 0.75
    undivided = scored(gold, [wider] * 4)
    assert (undivided.accuracy, undivided.unsupported) == (0.75, [second])


def test_a_standard_language_is_no_stand_in_where_it_is_a_gold_label():
    assert scored(["prs", "prs", "fa"], ["fa"] * 3).unsupported == ["prs"]
    assert scored(["prs", "prs"], ["fa"] * 2).accuracy == 1
    assert scored(["nb", "nb", "no"], ["no"] * 3).accuracy == 1


def test_und_is_a_miss_but_no_false_positive():
    scores = scored(["en", "en", "de", "de"], ["en", "und", "de", "en"])
    assert (scores.accuracy, scores.unanswered, scores.other.false_positive_rate) == (0.5, 1, 0)
    assert (scores.languages["en"].precision, scores.languages["de"].precision) == (0.5, 1)
    assert scores.false_positive_rate == 0.25


def test_rows_of_no_language_are_left_out_and_the_others_keep_their_numbers():
    with pytest.warns(UserWarning, match="Left out 2 texts"):
        scores = scored(["zxx", "en", "en/de", "de"], ["en", "en", "de", "en"])
    assert (list(scores.languages), scores.accuracy) == (["de", "en"], 0.5)
    assert [error.row for error in scores.worst_errors] == [3]


def test_a_language_that_the_backend_lacks():
    scores = scored(["en", "fi"], ["en", "en"])
    assert (scores.unsupported, scores.accuracy) == (["fi"], 0.5)
    assert "not supported" in sections.language_table(scores.languages)


def test_other_pools_rare_languages_but_needs_the_very_language():
    scores = scored(["en"] * 4 + ["hr", "bs"], ["en", "en", "en", "it", "hr", "hr"], main=1)
    assert list(scores.groups) == ["en", "other"]
    other = scores.other
    assert (other.texts, other.recall, other.false_positive_rate) == (2, 0.5, 0.25)
    assert other.precision == pytest.approx(1 / 3)


def test_a_cut_down_matrix_keeps_errors_off_its_diagonal():
    scores = scored(["en", "en", "hr", "bs"], ["de", "de", "hr", "hr"])
    assert "<th>wrong other</th>" in sections.confusion_matrix(scores, most=1)
    assert "wrong other" not in sections.confusion_matrix(scores)


def test_calibration_length_and_worst_errors():
    texts = ["a", "b" * 9, "c" * 10, "\ud800" * 700]
    scores = scored(["en"] * 4, ["en", "de", "en", "de"], [0.55, 0.55, 1.0, 0.9], texts)
    assert scores.calibration_error == pytest.approx((0.05 + 0.45) / 2)
    assert [(band.name, band.accuracy) for band in scores.by_length] == [
        ("0–9", 0.5),
        ("10–19", 1),
        ("640+", 0),
    ]
    assert [error.row for error in scores.worst_errors] == [3, 1]
    assert scores.worst_errors[0].text == "?" * 200 + "…"


def test_rows_must_line_up():
    with pytest.raises(DataError, match="2 labels and 1 answers"):
        scored(["en", "de"], ["en"])
