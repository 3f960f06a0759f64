"""How well one set of answers matches its gold labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyglot_id.datasets.labels import label_tag, rows_of_one_language
from polyglot_id.errors import DataError, needs_extra
from polyglot_id.evaluation.scores import (
    CalibrationBin,
    Confusion,
    LanguageScores,
    LengthBand,
    Mistake,
    Scores,
)
from polyglot_id.languages import UNDETERMINED, covered_codes
from polyglot_id.results import Detections

MAIN_LANGUAGES = 11
"""How many of the most frequent languages stay out of `other`, as in the OpenAlex paper."""

_LENGTH_EDGES = (0, 10, 20, 40, 80, 160, 320, 640)
_CALIBRATION_BINS = 10
_WORST_ERRORS = 20
_QUOTED_CHARACTERS = 200


def f_score(
    precision: ArrayLike, recall: ArrayLike, speed: ArrayLike, beta: float, gamma: float
) -> Any:
    """The harmonic mean of precision, recall and speed, weighted 1, `beta`² and `gamma`².

    It is F-beta when `gamma` is 0. It takes numbers from 0 to 1, or arrays of them.

    >>> f_score(0.5, 1.0, 0.25, beta=1, gamma=1) == 3 / (2 + 1 + 4)
    True
    """
    terms = ((1.0, precision), (beta**2, recall), (gamma**2, speed))
    with np.errstate(divide="ignore"):  # a measure of 0 makes the mean 0, unless its weight is 0
        inverse = sum(np.divide(weight, measure) for weight, measure in terms if weight)
    mean = (1 + beta**2 + gamma**2) / inverse
    return mean if np.ndim(mean) else float(mean)


def gold_codes(labels: Sequence[str]) -> list[str]:
    """Labels in any spelling as our codes. One that is no known language stays as it is."""
    codes = {label: label_tag(label).language for label in set(labels)}
    return [codes[label] for label in labels]


def credited(gold: Sequence[str], answers: Sequence[str], known: Collection[str]) -> list[str]:
    """`answers`, with the gold code in place of each right one that is finer or coarser.

    `nb` is right for the gold `no`, and `no` for the gold `nb` if the backend lacks `nb`.
    """

    def credit(truth: str, answer: str) -> str:
        coarser = truth in covered_codes(answer) and truth not in known
        return truth if coarser or answer in covered_codes(truth) else answer

    pairs = list(zip(gold, answers, strict=True))
    credits = {pair: credit(*pair) for pair in set(pairs)}
    return [credits[pair] for pair in pairs]


def score(
    texts: Sequence[str],
    labels: Sequence[str],
    found: Detections,
    known: Collection[str],
    *,
    main: int = MAIN_LANGUAGES,
) -> Scores:
    """Measure `found`, the answers for `texts` by a backend that knows the codes `known`.

    `und` is a miss. Rows whose label is not one language are left out, with a warning.
    """
    rows = rows_of_one_language(labels, "texts")
    if not (len(texts) == len(labels) == len(found) and rows):
        raise DataError(
            f"Scoring needs a label and an answer for each text, and at least one language: "
            f"got {len(texts)} texts, {len(labels)} labels and {len(found)} answers."
        )
    texts, labels, given = (
        np.array(column, object)[rows].tolist() for column in (texts, labels, found.languages)
    )
    confidences = found.confidences[rows]
    gold = gold_codes(labels)
    answers = credited(gold, given, known)
    right = np.array(gold, object) == np.array(answers, object)
    answered = np.array(answers, object) != UNDETERMINED
    confusions = [
        Confusion(*pair, count)
        for pair, count in Counter(zip(gold, answers, strict=True)).most_common()
    ]
    frequency = Counter(gold)
    ranked = sorted(frequency, key=lambda code: (-frequency[code], code))
    languages, other = _language_scores(confusions, ranked, ranked[:main], known)
    calibration = _calibration(right[answered], confidences[answered])
    gaps = sum(part.texts * abs(part.accuracy - part.confidence) for part in calibration)
    wrong = np.flatnonzero(~right)
    worst = wrong[np.argsort(-confidences[wrong], kind="stable")[:_WORST_ERRORS]]

    def macro(measure: str) -> float:
        return float(np.mean([getattr(scores, measure) for scores in languages.values()]))

    return Scores(
        texts=len(gold),
        errors=len(wrong),
        unanswered=int((~answered).sum()),
        accuracy=float(right.mean()),
        macro_precision=macro("precision"),
        macro_recall=macro("recall"),
        macro_f1=macro("f1"),
        false_positive_rate=macro("false_positive_rate"),
        calibration_error=gaps / max(int(answered.sum()), 1),
        main=tuple(ranked[:main]),
        languages=languages,
        other=other,
        confusions=confusions,
        by_length=_by_length(right, np.fromiter(map(len, texts), np.int64, len(texts))),
        calibration=calibration,
        worst_errors=[
            Mistake(rows[i], _quoted(texts[i]), gold[i], answers[i], float(confidences[i]))
            for i in worst.tolist()
        ],
    )


def _language_scores(
    confusions: list[Confusion], ranked: list[str], main: list[str], known: Collection[str]
) -> tuple[dict[str, LanguageScores], LanguageScores]:
    with needs_extra("evaluate"):
        from sklearn import metrics

    # Each distinct pair is one weighted sample, so the cost does not grow with the data.
    gold, answers = [pair.gold for pair in confusions], [pair.answer for pair in confusions]
    weights = [pair.texts for pair in confusions]
    codes = [*ranked, *sorted(set(answers) - {*ranked, UNDETERMINED})]
    counts = metrics.multilabel_confusion_matrix(gold, answers, sample_weight=weights, labels=codes)

    def measures(labels: list[str], average: str | None) -> NDArray[np.float64]:
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            gold, answers, labels=labels, average=average, sample_weight=weights, zero_division=0
        )
        return np.array([precision, recall, f1]).T

    supported = {covered for code in known for covered in covered_codes(code)}
    languages = {}
    for code, ((negatives, false), positives), (precision, recall, f1) in zip(
        ranked, counts.tolist(), measures(ranked, None).tolist(), strict=False
    ):
        languages[code] = LanguageScores(
            round(sum(positives)),
            precision,
            recall,
            f1,
            false / max(false + negatives, 1),
            not supported.isdisjoint(covered_codes(code)),
        )
    others = codes[len(main) :]
    if not others:
        return languages, LanguageScores(0, 0.0, 0.0, 0.0, 0.0)
    # A text counts for `other` only if the answer is its very language.
    precision, recall, f1 = measures(others, "micro").tolist()
    in_main = sum(languages[code].texts for code in main)
    strays = sum(pair.texts for pair in confusions if pair.gold in main and pair.answer in others)
    other = LanguageScores(sum(weights) - in_main, precision, recall, f1, strays / max(in_main, 1))
    return languages, other


def _by_length(right: NDArray[np.bool_], lengths: NDArray[np.int64]) -> list[LengthBand]:
    bands = np.digitize(lengths, _LENGTH_EDGES) - 1
    longest = [*(edge - 1 for edge in _LENGTH_EDGES[1:]), None]
    return [
        LengthBand(_LENGTH_EDGES[band], longest[band], count, float(right[bands == band].mean()))
        for band, count in enumerate(np.bincount(bands).tolist())
        if count
    ]


def _calibration(
    right: NDArray[np.bool_], confidences: NDArray[np.float64]
) -> list[CalibrationBin]:
    bins = np.minimum((confidences * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return [
        CalibrationBin(count, float(confidences[bins == i].mean()), float(right[bins == i].mean()))
        for i, count in enumerate(np.bincount(bins).tolist())
        if count
    ]


def _quoted(text: str) -> str:
    """The start of `text`, without the lone surrogates that no file can hold."""
    start = text[:_QUOTED_CHARACTERS].encode("utf-8", "replace").decode()
    return start + "…" if len(text) > _QUOTED_CHARACTERS else start
