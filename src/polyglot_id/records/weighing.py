"""The `weighted` strategy: each field is detected by itself, and counts for what it is worth.

The title gives each language its first odds, and the other fields multiply them. The constants
are reasoned from the OpenAlex paper's tables for fastText, and fitted to no labelled records.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from polyglot_id._core.inputs import batches
from polyglot_id.detector import Detector
from polyglot_id.records.answers import Answer, as_columns
from polyglot_id.records.columns import FIELDS
from polyglot_id.records.values import Record
from polyglot_id.results import NO_LABEL, NO_LANGUAGE, Detection, Detections

if TYPE_CHECKING:
    from polyglot_id.records.fields import Records

# What an abstract and a journal name multiply their language's odds by. English says little,
# since works in every language are given English abstracts and appear in journals with English
# names. A journal name says little: by itself it is worse than the title in nearly every language.
_ABSTRACT_ODDS, _JOURNAL_ODDS = 100.0, 4.0
_ENGLISH_ABSTRACT_ODDS, _ENGLISH_JOURNAL_ODDS = 4.0, 1.5

# The odds of a language that the title is plainly not in. They are too low for the other fields
# to overturn the title: in Latin-script languages, abstracts cost as much precision as they add
# recall.
_ASTRAY = 0.001
_ASTRAY_ENGLISH = 0.02
# Authors who write in another script often give the index an English title: abstracts add 8 to
# 14 points of recall for Chinese, Korean and Russian. These odds let such an abstract win.
_TRANSLATED = 0.03
# Latin letters take one or two bytes, and even Vietnamese averages 1.35. Other scripts take more.
_OTHER_SCRIPT_BYTES = 1.5

# Past this, even an abstract can't lift the runner-up above the title, so nothing more is read.
_SURE = 1 - 1 / _ABSTRACT_ODDS
_CANDIDATES = 3
_ENGLISH = "en"
# What a language outside the title's candidates gets, of the probability that they leave.
_UNNAMED_SHARE = 0.1

Ranking = dict[str, Answer]
"""A field's likeliest languages, best first."""
_UNRANKED = NO_LANGUAGE, 0.0


def _is_open(confidence: Any, may_be_translated: Any) -> Any:
    """Whether other fields could change a title's answer. It takes one record, or arrays."""
    return (confidence < _SURE) | may_be_translated


def _in_other_script(size: Any, characters: Any) -> Any:
    """From a text's length in bytes and in characters. Likewise for one text, or arrays."""
    return size > _OTHER_SCRIPT_BYTES * characters


def _weigh(rankings: Sequence[Ranking], abstract_in_other_script: bool) -> Answer:
    """The language of one record, from the rankings of its title, abstract and journal name."""
    title, abstract, journal = rankings
    if not title:  # the next field that has a language leads in its place
        title, abstract, journal = (abstract, {}, journal) if abstract else (journal, {}, {})
    unnamed = max(1 - sum([probability for _, probability in title.values()]), 0.0)
    translated = abstract_in_other_script * title.get(_ENGLISH, _UNRANKED)[1]
    best, highest, total = NO_LANGUAGE, 0.0, unnamed
    for language in title | abstract | journal:
        if language == _ENGLISH:
            odds = _ASTRAY_ENGLISH
            by_abstract, by_journal = _ENGLISH_ABSTRACT_ODDS, _ENGLISH_JOURNAL_ODDS
        else:
            odds = _ASTRAY + _TRANSLATED * translated
            by_abstract, by_journal = _ABSTRACT_ODDS, _JOURNAL_ODDS
        odds += title.get(language, _UNRANKED)[1] or _UNNAMED_SHARE * unnamed
        if language in abstract:
            odds *= 1 + (by_abstract - 1) * abstract[language][1]
        if language in journal:
            odds *= 1 + (by_journal - 1) * journal[language][1]
        total += odds
        if odds > highest:
            highest = odds
            best = (title.get(language) or abstract.get(language) or journal[language])[0]
    return best, highest / total


def _weigh_each(detector: Detector, texts: Any, other_script: Sequence[bool]) -> list[Answer]:
    """`texts` has the titles of some records, then their abstracts, then their journal names."""
    rankings: list[Ranking] = []
    for batch in batches(texts):
        found = detector.candidates(batch, _CANDIDATES)
        labels, indices, confidences = found.labels, found.indices, found.confidences.tolist()
        ranked: list[Ranking] = [{} for _ in range(len(batch))]
        for place, index in enumerate(indices.tolist()):
            if index != NO_LABEL:
                label = labels[index]
                ranked[place // _CANDIDATES][label.language] = label, confidences[place]
        rankings += ranked
    count, least = len(other_script), detector.min_confidence
    answers = [_weigh(rankings[row::count], other_script[row]) for row in range(count)]
    return [answer if answer[1] >= least else _UNRANKED for answer in answers]


def weigh_list(detector: Detector, records: Sequence[Record]) -> list[Detection]:
    """The language of each of a few records."""
    if len(records) == 1:
        found = [detector.detect(records[0][0])]
    else:
        found = list(detector.detect_batch([title for title, _, _ in records]))
    other_script = {}  # by open row
    for row, (_, abstract, journal) in enumerate(records):
        if abstract or journal:
            wide = not abstract.isascii() and _in_other_script(
                len(abstract.encode()), len(abstract)
            )
            if _is_open(found[row].confidence, wide and found[row] == _ENGLISH):
                other_script[row] = wide
    if other_script:
        texts = [records[row][field] for field in range(len(FIELDS)) for row in other_script]
        answers = _weigh_each(detector, texts, list(other_script.values()))
        for row, answer in zip(other_script, answers, strict=True):
            found[row] = Detection(*answer)
    return found


def weigh_columns(detector: Detector, records: Records, titles: Detections) -> Detections:
    """The language of each record, given the detector's answers for the `titles`."""
    has_abstract = records.has("abstract")
    is_english = np.array([label.language == _ENGLISH for label in (*titles.labels, NO_LANGUAGE)])
    english = np.flatnonzero(is_english[titles.indices] & has_abstract)
    translated = np.zeros(len(records), bool)
    translated[english] = _in_other_script(*records.abstract_sizes(english))
    has_other_field = has_abstract | records.has("journal")
    rows = np.flatnonzero(has_other_field & _is_open(titles.confidences, translated))
    if not len(rows):
        return titles
    other_script = _in_other_script(*records.abstract_sizes(rows)).tolist()
    weighed = as_columns(_weigh_each(detector, records.take(rows).texts(), other_script))
    both = Detections.concat([titles, weighed])
    source = np.arange(len(titles))
    source[rows] = len(titles) + np.arange(len(rows))
    return Detections(both.labels, both.indices[source], both.confidences[source])
