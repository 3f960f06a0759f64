"""Choose the script of a text's prose, as `script_choice.py` describes."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import (
    address,
    array_at,
    bytes_of,
    exp,
    fill_bytes,
    log,
    lowest_bit,
    select,
    without_lowest_bit,
)
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id._text.characters import WORD_WEIGHT
from polyglot_id._text.kernel.bytewise import finder
from polyglot_id._text.kernel.scripts import mixes_scripts
from polyglot_id.models.words import script_choice as choice
from polyglot_id.models.words.kernel.parts import count_words, has_words, is_names, measure_parts
from polyglot_id.models.words.kernel.repeats import drop_repeats
from polyglot_id.models.words.kernel.scratch import ScriptPart, Slot, Work
from polyglot_id.models.words.kernel.vectors import add_scaled
from polyglot_id.models.words.records import BoundModel
from polyglot_id.models.words.script_choice import Network
from polyglot_id.results import NO_LABEL

_LONG_SIZE = choice.LONG_WORDS * WORD_WEIGHT
_counts_at = array_at(int)
_next_symbol = finder(choice.SYMBOLS.encode())


@inlined
def _feed(network: Network, part: ScriptPart, number: int, value: float) -> None:
    place = number * choice.UNITS
    add_scaled(part.own, network.own[place:], value)
    add_scaled(part.rest, network.rest[place:], value)


@inlined
def _feed_part(model: BoundModel, part: ScriptPart) -> None:
    counts, present = _counts_at(address(part.counts), choice.COUNTS), 0
    fill_bytes(bytes_of(part.own), 0)
    fill_bytes(bytes_of(part.rest), 0)
    _feed(model.network[0], part, model.scripts[part.kind].family, 1.0)
    for place in range(choice.COUNTS):  # as bits, since a test of each would be mispredicted
        present |= (counts[place] != 0) << place
    while present:
        place, present = lowest_bit(present), without_lowest_bit(present)
        _feed(model.network[0], part, place, log(1.0 + counts[place]))


@inlined
def _odds_of(model: BoundModel, parts: Array[ScriptPart], number: int) -> float:
    part, score = parts[number], 0.0
    for other in range(len(parts)):
        add_scaled(part.own, parts[other].rest, 1.0 * (other != number))
    for unit in range(choice.UNITS):
        score += max(part.own[unit], 0.0) * model.network[0].out[unit]
    return exp(score) * model.scripts[part.kind].odds


@inlined
def _offer(slot: Slot, kind: int, odds: float) -> float:
    """Keep the two likeliest scripts."""
    if odds > slot.chance:
        slot.rival_kind, slot.rival_chance = slot.kind, slot.chance
        slot.kind, slot.chance = kind, odds
    elif odds > slot.rival_chance:
        slot.rival_kind, slot.rival_chance = kind, odds
    return odds


@inlined
def _largest(parts: Array[ScriptPart]) -> tuple[int, int, int]:
    """The largest part's script and size, and the size of all."""
    kind = size = whole = 0
    for number in range(len(parts)):
        whole += parts[number].counts.size
        if parts[number].counts.size > size:
            kind, size = parts[number].kind, parts[number].counts.size
    return kind, size, whole


@inlined
def _offer_by_size(model: BoundModel, slot: Slot, parts: Array[ScriptPart]) -> float:
    slot.chance = slot.rival_chance = total = 0.0
    for number in range(len(parts)):
        part = parts[number]
        odds = exp(choice.SIZE_POWER * log(1.0 + part.prose_size)) * model.scripts[part.kind].odds
        total += _offer(slot, part.kind, odds)
    return total


@inlined
def _offer_by_network(model: BoundModel, work: Work, slot: Slot, parts: Array[ScriptPart]) -> float:
    count_words(model, work.reader, slot.text, parts)
    if _largest(parts)[1] == 0:
        none, parts = work.parts[len(parts)], work.parts[: len(parts) + 1]
        fill_bytes(bytes_of(none), 0)
        none.counts.numbered = _next_symbol(slot.text.source, 0) < len(slot.text.source)
    for number in range(len(parts)):
        _feed_part(model, parts[number])
    slot.chance = slot.rival_chance = total = 0.0
    for number in range(len(parts)):
        total += _offer(slot, parts[number].kind, _odds_of(model, parts, number))
    return total


@compiled_once
def _weigh_scripts(model: BoundModel, work: Work, slot: Slot, is_sample: bool) -> None:
    parts = measure_parts(work, slot.text)
    slot.kind, size, whole = _largest(parts)
    if size >= max(choice.PLAIN_WORDS * WORD_WEIGHT, choice.PLAIN_LEAD * (whole - size)):
        return
    if is_sample:  # it can't tell
        slot.kind = 0
        return
    total = _offer_by_size(model, slot, parts) if whole >= _LONG_SIZE else 0.0
    if drop_repeats(work, slot):
        parts = measure_parts(work, slot.text)
    if _largest(parts)[2] < _LONG_SIZE:
        total = _offer_by_network(model, work, slot, parts)
    total /= 1.0 if size else choice.MOST_FOR_LETTERS
    slot.chance, slot.rival_chance = slot.chance / total, slot.rival_chance / total


@inlined
def _clarity(model: BoundModel, slot: Slot) -> float:
    confidence = max(slot.clarity, choice.LEAST_CLARITY)
    return exp(model.network[0].clarity[0] * log(confidence)) if slot.kind else 1.0


@inlined
def weigh_rivals(model: BoundModel, slot: Slot, rival: Slot) -> None:
    """Share the chances of two scored scripts anew. If the likelier has no answer, neither has."""
    own, other = _clarity(model, slot), _clarity(model, rival)
    scale = (slot.chance + rival.chance) / (slot.chance * own + rival.chance * other)
    slot.chance, rival.chance = slot.chance * own * scale, rival.chance * other * scale
    slot.answer.confidence = slot.chance * slot.clarity
    rival.answer.confidence = rival.chance * rival.clarity
    if (slot if slot.chance >= rival.chance else rival).answer.label == NO_LABEL:
        slot.answer.label = rival.answer.label = NO_LABEL
        slot.answer.confidence = rival.answer.confidence = 0.0


@inlined
def choose_script(model: BoundModel, work: Work, slot: Slot, is_sample: bool) -> None:
    """Give a slot its script, which is 0 for none, and the chances of that and of its rival."""
    text, words = slot.text, work.reader.words
    number = text.first  # ASCII letters that stand alone, as in :D or aaaaaa, are no text
    while number < text.last and words[number].end - words[number].start == 1:
        number += 1
    slot.kind = select(number < text.last, words[text.first].script, 0)
    slot.chance, slot.rival_chance, slot.is_thinned = 1.0, 0.0, False
    if slot.kind and (mixes_scripts(work.reader, text) or not has_words(work.reader, text)):
        _weigh_scripts(model, work, slot, is_sample)
    elif slot.kind and is_names(text, words):
        slot.kind, slot.chance = select(is_sample, 0, slot.kind), choice.MOST_FOR_NAMES
