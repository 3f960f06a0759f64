"""Take a group of texts from bytes to answers, a step at a time.

While one text waits for memory the others have work to do, and short loops become long ones.
"""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.characters import HAN, LATIN
from polyglot_id._text.kernel.reader import add_text, bounded, find_words
from polyglot_id._text.kernel.sample import LONG_BYTES, sample
from polyglot_id._text.kernel.scratch import Reader, Text
from polyglot_id._text.kernel.scripts import main_script, mixes_scripts
from polyglot_id._text.kernel.words import split_words
from polyglot_id.models.words.kernel.decide import decide
from polyglot_id.models.words.kernel.lookup import (
    find_rows,
    latin_weight,
    list_words,
    start_lookups,
)
from polyglot_id.models.words.kernel.scratch import (
    DONE,
    TO_LIST,
    TO_READ,
    TO_SAMPLE,
    TO_SUM,
    Slot,
    Work,
)
from polyglot_id.models.words.kernel.unknown import spell_requested
from polyglot_id.models.words.records import BoundModel
from polyglot_id.results import NO_LABEL

# A first pass takes this many words or more, spread over a text.
_WORDS_OF_SHORT, _WORDS_OF_SAMPLE, _WORDS_OF_LONG = 6, 16, 48
_FEWEST_SAMPLED = 4


@inlined
def fill_slot(model: BoundModel, slot: Slot, source: Bytes) -> None:
    slot.whole = bounded(source)
    slot.step = select(model.reads_all != 0, TO_READ, TO_SAMPLE)


@inlined
def _script_of(model: BoundModel, reader: Reader, text: Text, sampled: bool) -> int:
    """The script of some words: 0 if they have none, or if they are a sample that can't tell."""
    words, first, last = reader.words, text.first, text.last
    kind = select(last > first, words[first].script, 0)
    if mixes_scripts(reader, text):
        kind, others = main_script(reader, text, latin_weight(model, reader, text)), 0
        for word in range(first, last):
            others += words[word].script != kind
        kind = select(sampled & (4 * others > last - first), 0, kind)
    word = first  # ASCII letters that stand alone, as in :D or aaaaaa, are no text
    while word < last and words[word].end - words[word].start == 1:
        word += 1
    too_few = sampled & (last - first < _FEWEST_SAMPLED)
    return select(too_few | (kind == LATIN) & (word == last), 0, kind)


@inlined
def _is_sampled(slot: Slot) -> bool:
    return (slot.step == TO_SAMPLE) & (len(slot.whole) > LONG_BYTES)


@inlined
def _choose_words(model: BoundModel, work: Work, slot: Slot) -> None:
    """List some or all of a split text's words."""
    step, sampled, stride = slot.step, _is_sampled(slot), 1
    if step != TO_LIST:
        find_words(work.reader, slot.text, False)
        slot.kind = _script_of(model, work.reader, slot.text, sampled)
        words = slot.text.last - slot.text.first
        if words >= 2 * _WORDS_OF_SHORT and not model.reads_all:
            wanted = select(sampled, _WORDS_OF_SAMPLE, _WORDS_OF_SHORT)
            stride = max(words // select(step == TO_READ, _WORDS_OF_LONG, wanted), 1)
            stride |= slot.kind == HAN  # its characters alternate with their pairs
    list_words(model, work, slot, stride)
    slot.step = TO_SUM
    slot.if_in_doubt = select(sampled, TO_READ, select(stride > 1, TO_LIST, DONE))


@compiled_once
def answer_group(model: BoundModel, work: Work, count: int) -> None:
    """Give each of the first `count` slots its answer."""
    start_lookups(work.lookups)
    work.request_count = 0
    for number in range(count):
        work.pending[number], answer = number, work.slots[number].answer
        answer.label, answer.confidence = NO_LABEL, 0.0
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
