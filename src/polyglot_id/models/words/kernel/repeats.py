"""Saying a thing again adds no evidence."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import bytes_of, copy, highest_bit, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id._text.kernel.words import word_key
from polyglot_id.models.words.kernel.scratch import Slot, Tally, Work


@inlined
def _tally_for(tallies: Array[Tally], key: int) -> Tally:
    place = key & len(tallies) - 1
    while tallies[place].uses and tallies[place].key != key:
        place = place + 1 & len(tallies) - 1
    return tallies[place]


@compiled_once
def drop_repeats(work: Work, slot: Slot) -> bool:
    """If a text says each word several times on average, keep one use in that many."""
    if slot.is_thinned:
        return False
    slot.is_thinned, text = True, slot.text
    words = work.reader.words[text.first : text.last]
    tallies, distinct = work.tallies[: 4 << highest_bit(len(words) | 1)], 0
    for place in range(len(tallies)):
        tallies[place].uses = 0
    for number in range(len(words)):
        key = word_key(work.reader, words[number])
        tally = _tally_for(tallies, key)
        distinct += tally.uses == 0
        tally.key, tally.uses = key, 1
    times, kept = len(words) // max(distinct, 1), 0
    if times < 2:
        return False
    for number in range(len(words)):
        tally = _tally_for(tallies, word_key(work.reader, words[number]))
        if (tally.uses - 1) % times == 0:
            copy(bytes_of(words[kept]), 0, bytes_of(words[number]))
            is_run = kept > 0 and words[kept - 1].script == words[kept].script
            words[kept].run = select(is_run, words[max(kept - 1, 0)].run, text.first + kept)
            kept += 1
        tally.uses += 1
    text.last = text.first + kept
    return True
