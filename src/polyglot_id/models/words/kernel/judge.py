"""The second stage, as `judge.py` describes it."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import bytes_of, exp, fill_bytes, log
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id.models.words import judge
from polyglot_id.models.words.judge import FIT_INPUTS, LIKELY_NONE
from polyglot_id.models.words.kernel.profiles import (
    add_candidate,
    add_rare_candidates,
    choose_words,
)
from polyglot_id.models.words.kernel.scratch import Slot, Work
from polyglot_id.models.words.kernel.vectors import add_scaled
from polyglot_id.models.words.records import BoundModel, Hearing
from polyglot_id.models.words.rules import LEAST_DOUBT
from polyglot_id.models.words.script_choice import UNITS
from polyglot_id.results import NO_LABEL

_describe_text, _describe_fit = inlined(judge.describe_text), inlined(judge.describe_fit)


@inlined
def _find_candidates(model: BoundModel, work: Work, slot: Slot) -> int:
    """Returns the place of the first stage's label among them."""
    tables, hearing, column = model.scripts[slot.kind].profiles, slot.hearing, 0
    choose_words(work, slot.first_listed, slot.last_listed)
    hearing.count = 0
    for number in range(len(tables)):
        add_rare_candidates(work.profiler, tables[number], hearing)
        if slot.top < tables[number].first_rare:
            column = hearing.count
            add_candidate(work.profiler, tables[number], slot.top, hearing)
    return column


@inlined
def _describe(work: Work, slot: Slot) -> None:
    hearing, reading, profiler, best = slot.hearing, slot.hearing.reading, work.profiler, 0
    fits = hearing.fits[: hearing.count]
    reading.words, reading.grams = max(profiler.word_count, 1), profiler.gram_count
    reading.length, reading.gate = log(reading.words), slot.gate
    reading.damping = exp(-reading.length / 2)
    reading.word_length = log(max(profiler.byte_count, 1) / reading.words)
    for number in range(len(fits)):
        best = number if fits[number].score > fits[best].score else best
    reading.runner_up = -1e30
    for number in range(len(fits)):
        if number != best:
            reading.runner_up = max(reading.runner_up, fits[number].score)
        _describe_fit(hearing.fit_inputs[number * FIT_INPUTS :], reading, fits[number], fits[best])
    _describe_text(hearing.text_inputs, reading, slot.signals, fits[hearing.column], fits[best])


@inlined
def _feed(hidden: Array[float], weights: Array[float], inputs: Array[float]) -> None:
    fill_bytes(bytes_of(hidden), 0)
    for number in range(len(inputs)):
        add_scaled(hidden, weights[number * UNITS :], inputs[number])


@inlined
def _weigh_candidates(model: BoundModel, work: Work, hearing: Hearing) -> float:
    """Turn the candidates' policy odds into their odds against none. Returns the sum."""
    shared, hidden, total = work.profiler.shared_units, work.profiler.units, 0.0
    _feed(shared, model.judge[0].text, hearing.text_inputs)
    for number in range(hearing.count):
        inputs, score = hearing.fit_inputs[number * FIT_INPUTS : (number + 1) * FIT_INPUTS], 0.0
        _feed(hidden, model.judge[0].fit, inputs)
        for unit in range(UNITS):
            score += max(hidden[unit] + shared[unit], 0.0) * model.judge[0].out[unit]
        for place in range(FIT_INPUTS):
            score += inputs[place] * model.judge[0].direct[place]
        hearing.candidates[number].confidence *= exp(min(score, 60.0))
        total += hearing.candidates[number].confidence
    return total


@inlined
def _pick(model: BoundModel, slot: Slot, label: int, share: float) -> None:
    """Add a share to a language's pick. The picks stay in order."""
    picks, place = slot.picks, 0
    while place < slot.pick_count and model.languages[picks[place].label] != model.languages[label]:
        place += 1
    if place < slot.pick_count:
        label, share = picks[place].label, share + picks[place].confidence
    slot.pick_count += place == slot.pick_count
    while place and picks[place - 1].confidence < share:
        picks[place].label, picks[place].confidence = (
            picks[place - 1].label,
            picks[place - 1].confidence,
        )
        place -= 1
    picks[place].label, picks[place].confidence = label, share


@compiled_once
def judge_text(model: BoundModel, work: Work, slot: Slot, top_share: float, share: float) -> None:
    """Answer again. The shares of the first stage's odds are its likeliest label's and answer's."""
    hearing = slot.hearing
    hearing.column, hearing.reading.share = _find_candidates(model, work, slot), top_share
    _describe(work, slot)
    total = _weigh_candidates(model, work, hearing) + model.none_odds
    slot.column_chance = hearing.candidates[hearing.column].confidence / total
    is_junk = slot.answer.label == NO_LABEL and not model.scripts[slot.kind].only_rare
    none = model.none_odds / total
    junk = (slot.column_chance * share + none) * is_junk
    if slot.answer.label != NO_LABEL:
        _pick(model, slot, slot.answer.label, slot.column_chance * slot.clarity)
    for number in range(hearing.count):
        candidate = hearing.candidates[number]
        if number != hearing.column and candidate.label != NO_LABEL:
            _pick(model, slot, candidate.label, candidate.confidence / total / (1 + LEAST_DOUBT))
    best = slot.picks[0]
    if not slot.pick_count or junk > best.confidence or none > LIKELY_NONE:
        best.label, best.confidence = NO_LABEL, 0.0
    slot.answer.label, slot.clarity = best.label, best.confidence
    slot.answer.confidence = slot.chance * slot.clarity
