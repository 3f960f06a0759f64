"""Take a group of texts from bytes to answers, a step at a time.

While one text waits for memory the others have work to do, and short loops become long ones.
"""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.characters import HAN
from polyglot_id._text.kernel.reader import add_text, bounded, find_words
from polyglot_id._text.kernel.sample import LONG_BYTES, sample
from polyglot_id._text.kernel.scratch import GROUP_TEXTS
from polyglot_id._text.kernel.words import split_words
from polyglot_id.models.words.kernel.candidates import NO_COLUMN
from polyglot_id.models.words.kernel.decide import decide
from polyglot_id.models.words.kernel.lookup import find_rows, list_words, start_lookups
from polyglot_id.models.words.kernel.repeats import drop_repeats
from polyglot_id.models.words.kernel.scratch import (
    DONE,
    TO_LIST,
    TO_READ,
    TO_SAMPLE,
    TO_SUM,
    Slot,
    Work,
)
from polyglot_id.models.words.kernel.scripts import choose_script, weigh_rivals
from polyglot_id.models.words.kernel.unknown import spell_requested
from polyglot_id.models.words.records import Answer, BoundModel
from polyglot_id.models.words.script_choice import LEAST_CHANCE
from polyglot_id.results import NO_LABEL

# A first pass takes this many words or more, spread over a text.
_WORDS_OF_SHORT, _WORDS_OF_SAMPLE, _WORDS_OF_LONG = 6, 16, 48
_FEWEST_SAMPLED = 4


@inlined
def fill_slot(model: BoundModel, slot: Slot, source: Bytes) -> None:
    slot.whole = bounded(source)
    slot.step = select(model.reads_all != 0, TO_READ, TO_SAMPLE)


@inlined
def rival_of(work: Work, number: int) -> Slot:
    """The slot in which a text's second likeliest script is scored."""
    return work.slots[GROUP_TEXTS + number]


@inlined
def has_rival(slot: Slot) -> bool:
    return (slot.rival_chance >= LEAST_CHANCE) & (slot.kind != 0)


@inlined
def best_answer(work: Work, number: int) -> Answer:
    slot, rival = work.slots[number], rival_of(work, number)
    is_beaten = has_rival(slot) and rival.answer.confidence > slot.answer.confidence
    return rival.answer if is_beaten else slot.answer


@inlined
def _is_sampled(slot: Slot) -> bool:
    return (slot.step == TO_SAMPLE) & (len(slot.whole) > LONG_BYTES)


@inlined
def _read_words(model: BoundModel, work: Work, slot: Slot) -> None:
    """Find a split text's words and script."""
    text, sampled = slot.text, _is_sampled(slot)
    find_words(work.reader, text, False, False)
    choose_script(model, work, slot, sampled)
    if model.reads_all:
        drop_repeats(work, slot)
    slot.kind = select(sampled & (text.last - text.first < _FEWEST_SAMPLED), 0, slot.kind)


@inlined
def _first_stride(model: BoundModel, slot: Slot) -> int:
    words = slot.text.last - slot.text.first
    if (words < 2 * _WORDS_OF_SHORT) | (slot.step == TO_LIST) | (model.reads_all != 0):
        return 1
    wanted = select(_is_sampled(slot), _WORDS_OF_SAMPLE, _WORDS_OF_SHORT)
    stride = max(words // select(slot.step == TO_SAMPLE, wanted, _WORDS_OF_LONG), 1)
    return stride | (slot.kind == HAN)  # its characters alternate with their pairs


@inlined
def _choose_words(model: BoundModel, work: Work, slot: Slot) -> None:
    """List some or all of a text's words."""
    if slot.step <= TO_READ:
        _read_words(model, work, slot)
    sampled, stride = _is_sampled(slot), _first_stride(model, slot)
    slot.step = TO_SUM
    slot.if_in_doubt = select(sampled, TO_READ, select(stride > 1, TO_LIST, DONE))
    if list_words(model, work, slot, stride) and not model.reads_all:  # it seems to repeat itself
        if slot.if_in_doubt != DONE:
            slot.last_listed = work.lookups.listed = slot.first_listed
        elif drop_repeats(work, slot):
            work.lookups.listed = slot.first_listed
            list_words(model, work, slot, 1)


@inlined
def _start_rivals(work: Work, count: int) -> int:
    """Make the rival scripts of a group's texts pending, and return how many there are."""
    rivals = 0
    for number in range(count):
        slot, rival = work.slots[number], rival_of(work, number)
        if has_rival(slot):
            rival.kind, rival.chance, rival.whole = slot.rival_kind, slot.rival_chance, slot.whole
            rival.step, rival.text.first, rival.text.last = TO_LIST, slot.text.first, slot.text.last
            rival.is_thinned, rival.text.code_signs = True, slot.text.code_signs
            work.pending[rivals] = GROUP_TEXTS + number
            rivals += 1
    return rivals


@compiled_once
def _answer_pending(model: BoundModel, work: Work, count: int) -> None:
    for number in range(count):
        slot = work.slots[work.pending[number]]
        slot.answer.label, slot.answer.confidence, slot.clarity = NO_LABEL, 0.0, 0.0
        slot.top, slot.pick_count, slot.column_chance = NO_COLUMN, 0, 1.0
    while count:
        pending, count = work.pending[:count], 0
        for number in range(len(pending)):
            slot = work.slots[pending[number]]
            if slot.step <= TO_READ:
                source = sample(slot.whole, slot.sample) if _is_sampled(slot) else slot.whole
                add_text(work.reader, slot.text, source)
        if work.reader.bytes_added > work.reader.bytes_split:
            split_words(work.reader)
        for number in range(len(pending)):
            if work.slots[pending[number]].step <= TO_LIST:
                _choose_words(model, work, work.slots[pending[number]])
        find_rows(model, work.lookups)
        for number in range(len(pending)):
            slot, pending[count] = work.slots[pending[number]], pending[number]
            decide(model, work, slot)
            count += slot.step != DONE
        if work.request_count:
            spell_requested(model, work)


@inlined
def answer_group(model: BoundModel, work: Work, count: int) -> None:
    """Give each of the first `count` slots its answer, and then their rivals."""
    start_lookups(work.lookups)
    work.request_count = 0
    for number in range(count):
        work.pending[number] = number
    _answer_pending(model, work, count)
    rivals = _start_rivals(work, count)
    if rivals:
        _answer_pending(model, work, rivals)
        for number in range(count):
            if has_rival(work.slots[number]):
                weigh_rivals(model, work.slots[number], rival_of(work, number))
