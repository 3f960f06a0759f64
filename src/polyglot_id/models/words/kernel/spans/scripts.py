"""Find where some words change their script."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import constant_bytes, is_among
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id._text.characters import HAN, HANGUL, LATIN, SIMPLIFIED
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.reader import is_capitalised
from polyglot_id._text.kernel.scratch import Reader, Word
from polyglot_id._text.kernel.scripts import weight_of
from polyglot_id._text.kernel.utf8 import entry_of, read_code
from polyglot_id._text.kernel.words import word_key
from polyglot_id.models.words import rules
from polyglot_id.models.words.kernel.lookup import (
    find_word,
    row_for,
)
from polyglot_id.models.words.kernel.spans.scratch import Segment, SpanWork
from polyglot_id.models.words.kernel.spans.viterbi import advance, start_search, trace
from polyglot_id.models.words.kernel.vectors import (
    fill,
)
from polyglot_id.models.words.layout import LANES, TEXT_SHARE
from polyglot_id.models.words.records import BoundModel
from polyglot_id.models.words.rules import NEVER
from polyglot_id.models.words.script_choice import NAME_SHARE

_ends_sentence = is_among(map(ord, rules.SENTENCE_ENDS))
_script_switch = constant_bytes(bytes(rules.SCRIPT_SWITCH))


@inlined
def break_before(reader: Reader, word: int) -> int:
    """0 if just spaces come before a word, 1 if other marks do, and 2 if a sentence ends."""
    at, gap, strength = reader.words[word - 1].end, reader.folded[: reader.words[word].start], 0
    while at < len(gap):
        code, at = read_code(gap, at)
        if code != SPACE:
            strength = max(strength, 2 if _ends_sentence(code) else 1)
    return strength


@inlined
def _is_simplified(reader: Reader, word: Word) -> bool:
    return entry_of(reader.table, read_code(reader.folded, word.start)[0]) & SIMPLIFIED != 0


@inlined
def _is_name(model: BoundModel, reader: Reader, word: Word, before: Word) -> bool:
    script = model.scripts[word.script]
    if is_capitalised(reader, reader.text, word):
        return True
    opens_phrase = before.script == word.script and is_capitalised(reader, reader.text, before)
    if word.script != LATIN or opens_phrase or not len(script.rows):
        return False
    row = row_for(script, find_word(script, word_key(reader, word)))
    return row[len(row) + TEXT_SHARE] <= NAME_SHARE


@inlined
def _list_scripts(scratch: SpanWork, first: int, last: int) -> int:
    present = 0
    for word in range(first, last):
        kind, lane = scratch.work.reader.words[word].script, 0
        while lane < present and scratch.kinds[lane] != kind:
            lane += 1
        scratch.kinds[lane], present = kind, max(present, lane + 1)
    return present


@compiled_once
def split_by_script(model: BoundModel, scratch: SpanWork, first: int, last: int) -> Array[Segment]:
    """Segments whose states are scripts. A few foreign words don't make one."""
    search, reader, present = (
        scratch.search,
        scratch.work.reader,
        _list_scripts(scratch, first, last),
    )
    start_search(search, present + LANES - 1 & -LANES)
    fill(search.entry_costs, search.width, NEVER)
    for lane in range(present):
        search.entry_costs[lane] = 0
    for number in range(first, last):
        word = reader.words[number]
        is_name = _is_name(model, reader, word, reader.words[max(number - 1, first)])
        weight = min(weight_of(word), rules.NAME_WEIGHT) if is_name else weight_of(word)
        for lane in range(present):
            kind = scratch.kinds[lane]
            hanja = word.script == HAN and kind == HANGUL and not _is_simplified(reader, word)
            search.word_costs[lane] = 0 if kind == word.script else weight // 2 if hanja else weight
        switch_cost = _script_switch()[break_before(reader, number)] if number > first else 0
        advance(search, number - first, switch_cost)
    segments = trace(search, first, last, scratch.by_script)
    for number in range(len(segments)):
        segments[number].state = scratch.kinds[segments[number].state]
    return segments
