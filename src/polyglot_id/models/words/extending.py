"""Apply lessons to a base model, in memory.

A label that has a column learns the lesson's words. Any other gets a lane in a second table of
profiles, even if the base has one for it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words import layout
from polyglot_id.models.words.additions import Lesson
from polyglot_id.models.words.format import (
    GramTables,
    Model,
    ModelLabel,
    ProfileLabel,
    Script,
    WordTables,
)
from polyglot_id.models.words.packing import Profile, pack_profiles
from polyglot_id.models.words.profiles import GRAM_ROWS
from polyglot_id.models.words.taught_words import columns_of, with_words

# A profile of little text lacks many of its language's trigrams, and gets nats for each to make up.
_BONUS_SIZES, _GRAM_BONUSES = (8, 11), (0.5, 0)
_LEAST_SIZE = 9.0  # the judge expects so little of a smaller profile that it takes other text


def extend(base: Model, lessons: Sequence[Lesson]) -> Model:
    """It shares the tables that the lessons leave alone."""
    scripts = {script.kind: script for script in base.scripts}
    for kind in dict.fromkeys(lesson.kind for lesson in lessons):
        own, script = [lesson for lesson in lessons if lesson.kind == kind], scripts.get(kind)
        scripts[kind] = _taught(script, own) if script and script.tables else _new(script, own)
    return Model(list(scripts.values()), base.settings)


def _profile(lesson: Lesson) -> Profile:
    kept, label = lesson.weights > 0, lesson.label
    bias = label.gram_bias + float(np.interp(label.size, _BONUS_SIZES, _GRAM_BONUSES))
    label = label._replace(gram_bias=bias, size=max(label.size, _LEAST_SIZE))
    return Profile(label, lesson.keys[kept], lesson.weights[kept], lesson.grams)


def _taught(script: Script, lessons: list[Lesson]) -> Script:
    assert script.tables
    (words, grams), labels = script.tables, []
    for label in script.labels:
        more = max(lesson.crowding.get(label.language, 0.0) for lesson in lessons)
        labels.append(label._replace(crowding=label.crowding + more))
    tables = with_words(words, script.labels, lessons), grams
    lanes = [_profile(lesson) for lesson in lessons if not columns_of(lesson, labels)]
    return Script(labels, tables, (*script.profiles, *([pack_profiles(lanes)] if lanes else [])))


def _new(script: Script | None, lessons: list[Lesson]) -> Script:
    """For a script that the base lacks, or in which it had nothing to choose between."""
    profiles, first = list(map(_profile, lessons)), lessons[0].label
    known = {*(script.places if script else ())} - {UNDETERMINED}
    if len(known | {lesson.label.language for lesson in lessons}) == 1:
        alone = Script([ModelLabel(*first[:3], 0.0, 0.0)], None, (pack_profiles(profiles[:1]),))
        return script if script and known else alone
    # The only column is for no language, so every text is judged, and on equal terms.
    column = ModelLabel(UNDETERMINED, first.script, 0.0, 1.0, layout.UNKNOWN_SURPRISE)
    label, none = ProfileLabel(*column[:3], 0.0, 0.0, 0.0, 0.0, 0.0), np.zeros(0, np.uint8)
    blank = Profile(label, none.astype(np.int64), none, np.zeros(GRAM_ROWS, np.uint8))
    earlier = [
        table._replace(labels=[lane._replace(prior=first.prior) for lane in table.labels])
        for table in (script.profiles if script and known else ())
    ]
    return Script([column], _no_words(), (pack_profiles([blank, *profiles]), *earlier))


def _no_words() -> tuple[WordTables, GramTables]:
    """The kernels list a text's words only if its script has tables."""
    buckets = np.zeros((1, layout.BUCKET_SLOTS), np.uint32)
    rows = np.zeros((1, layout.row_width(1)), np.uint8)
    ends = np.tile(np.array([0, 1], np.uint8), (2 * layout.LANES, 1))
    return WordTables(buckets, rows), GramTables(buckets, rows, ends[: layout.LANES])
