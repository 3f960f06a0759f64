"""Learn a user's labelled texts on top of a base model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from polyglot_id._core.policy import Policy
from polyglot_id.errors import DataError
from polyglot_id.models.words.additions import MOST_LESSONS, Additions, Lesson
from polyglot_id.models.words.backend import base_of
from polyglot_id.models.words.bound_model import Binding
from polyglot_id.models.words.format import Model, ProfileLabel
from polyglot_id.models.words.profiles import GRAM_STEP, WORD_STEP
from polyglot_id.models.words.train.calibration import measure
from polyglot_id.models.words.train.corpus import Material, group_texts
from polyglot_id.models.words.train.entries import count_lexicon
from polyglot_id.models.words.train.profile_tables import (
    PROFILE_WORDS,
    gram_bias,
    make_profile,
    to_weights,
)

_PRIOR = -2.0  # as the likeliest rare labels have. The judge has met none higher, and errs on them
_MOST_WORDS = 30_000  # of a label
# A column may keep this share of a label's texts from the judge: crowding moves other answers.
_KEPT_SHARE, _GATE_MARGIN = 0.005, 0.5
_MOST_CROWDING = 3.5  # a text that needs more is plainly in the column's language


def learn(earlier: Additions, texts: Sequence[str], labels: Sequence[str]) -> Additions:
    """`earlier` and what the texts teach."""
    base, lessons = base_of(earlier), {x.label[:2]: x for x in earlier.lessons}
    binding = Binding(base, Policy(), "")
    for material in group_texts(texts, labels):
        lesson = _lesson(material, _crowding(base, binding, material))
        before = lessons.get(lesson.label[:2])
        lessons[lesson.label[:2]] = _joined(before, lesson) if before else lesson
    if len(lessons) > MOST_LESSONS:
        raise DataError(f"That makes {len(lessons):,} added labels. The limit is {MOST_LESSONS:,}.")
    return replace(earlier, base_checksum=base.checksum, lessons=tuple(lessons.values()))


def _lesson(material: Material, crowding: dict[str, float]) -> Lesson:
    lexicon = count_lexicon(material, [])
    profile = make_profile(material.label, _PRIOR, lexicon)
    keys = lexicon.words.keys[:_MOST_WORDS]
    counts = (lexicon.probabilities[:_MOST_WORDS] * lexicon.size).astype(np.float32)
    weights = np.zeros(len(keys), np.uint8)
    _, places, own = np.intersect1d(keys, profile.keys, return_indices=True)
    weights[places] = profile.weights[own]
    return Lesson(profile.label, crowding, keys, counts, weights, profile.grams)


def _joined(one: Lesson, other: Lesson) -> Lesson:
    """Two lessons of a label as one. Each counts by its number of words."""
    both, size = (one, other), np.logaddexp(one.label.size, other.label.size)
    shares = np.exp([lesson.label.size - size for lesson in both])
    keys, places = np.unique(np.concatenate([one.keys, other.keys]), return_inverse=True)
    counts = np.bincount(places, np.concatenate([one.counts, other.counts])).astype(np.float32)
    odds = [np.expm1(WORD_STEP * x.weights) * share for x, share in zip(both, shares, strict=True)]
    weights = to_weights(np.bincount(places, np.concatenate(odds)).astype(float), WORD_STEP)
    grams = to_weights(shares @ np.expm1(GRAM_STEP * np.stack([one.grams, other.grams])), GRAM_STEP)
    kept = np.argsort(-counts, kind="stable")[:_MOST_WORDS]
    weights[kept[PROFILE_WORDS:]] = 0
    means = shares @ [one.label[2:], other.label[2:]]
    label = ProfileLabel(*one.label[:2], *means.tolist())
    label = label._replace(size=float(size), gram_bias=gram_bias(grams))
    crowding = dict(sorted([*one.crowding.items(), *other.crowding.items()]))  # the higher stays
    return Lesson(label, crowding, keys[kept], counts[kept], weights[kept], grams)


def _crowding(base: Model, binding: Binding, material: Material) -> dict[str, float]:
    """How far the gate must open for the label's texts, by the language that they are taken for."""
    columns = [x.language for s in base.scripts if s.kind == material.script for x in s.labels]
    if material.label.language in columns:
        return {}
    measured = measure(binding, [x for lines in material.sentences.values() for x in lines])
    measured = measured[measured.kind == material.script]
    taken_for, crowding = np.array(columns)[measured.top], {}
    for language in np.unique(taken_for).tolist():
        lacks = base.settings.least_gate + _GATE_MARGIN - measured.gate[taken_for == language]
        lacks = np.sort(lacks[lacks <= _MOST_CROWDING])
        lacks = lacks[: max(len(lacks) - int(_KEPT_SHARE * len(measured)), 0)]
        if (lack := lacks.max(initial=0)) > 0:
            crowding[language] = round(float(lack), 3)
    return crowding
