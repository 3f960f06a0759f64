"""How well one set of answers matches its gold labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyglot_id.datasets.labels import label_tag, rows_of_one_language
from polyglot_id.errors import DataError
from polyglot_id.evaluation.scores import (
    CalibrationBin,
    Confusion,
    LanguageScores,
    LengthBand,
    Mistake,
    Scores,
)
from polyglot_id.languages import UNDETERMINED, answering_codes, covered_codes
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
    """`answers`, with the gold code in place of each right one that is finer or coarser."""
    right = _right_answers(Counter(gold), known)
    pairs = zip(gold, answers, strict=True)
    return [truth if answer in right[truth] else answer for truth, answer in pairs]


def _right_answers(gold: Counter[str], known: Collection[str]) -> dict[str, set[str]]:
    """By gold language, commonest first. `nb` is right for `no`, and `ar` stands in for `apc`.

    A stand-in serves one gold language only, so that a backend can't pass for telling them apart.
    """
    covered = {code: set(covered_codes(code)) for code in (*gold, *known)}
    right, free = {}, set(known)
    for truth in sorted(gold, key=lambda code: (-gold[code], code)):
        right[truth] = set(covered[truth])
        if truth not in known:
            right[truth] |= {code for code in free if truth in covered[code]}
            right[truth] |= free.intersection(answering_codes(truth, known)).difference(gold)
            free -= right[truth] - covered[truth]
    return right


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
    if any(label.codes for label in found.labels):
        found = Detections([x.coded(None) for x in found.labels], found.indices, found.confidences)
        known = set(gold_codes(list(known)))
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
    languages, other = _language_scores(confusions, Counter(gold), main, known)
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
        main=tuple(languages)[:main],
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
    confusions: list[Confusion], gold: Counter[str], main: int, known: Collection[str]
) -> tuple[dict[str, LanguageScores], LanguageScores]:
    right = Counter({pair.gold: pair.texts for pair in confusions if pair.gold == pair.answer})
    given: Counter[str] = Counter()
    for pair in confusions:
        given[pair.answer] += pair.texts
    total = gold.total()

    def pooled(codes: Collection[str], strays: int, supported: bool = True) -> LanguageScores:
        """`strays` texts in other languages were given one of `codes`."""
        hits, texts, answers = (sum(each[code] for code in codes) for each in (right, gold, given))
        precision, recall = hits / max(answers, 1), hits / max(texts, 1)
        f1, false_rate = 2 * hits / max(texts + answers, 1), strays / max(total - texts, 1)
        return LanguageScores(texts, precision, recall, f1, false_rate, supported)

    languages = {
        code: pooled([code], given[code] - right[code], not answers.isdisjoint(known))
        for code, answers in _right_answers(gold, known).items()
    }
    # A text counts for `other` only if the answer is its very language.
    others = {*gold, *given} - {*list(languages)[:main], UNDETERMINED}
    strays = (c.texts for c in confusions if c.gold not in others and c.answer in others)
    return languages, pooled(others, sum(strays))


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
