"""Find where a run of words changes its script or its label."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import constant_bytes, is_among, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, UInt16
from polyglot_id._text.characters import HAN, HANGUL, LATIN, SIMPLIFIED
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.reader import is_capitalised
from polyglot_id._text.kernel.scratch import Reader, Word
from polyglot_id._text.kernel.scripts import weight_of
from polyglot_id._text.kernel.utf8 import entry_of, read_code
from polyglot_id._text.kernel.words import word_key
from polyglot_id.models.words import rules
from polyglot_id.models.words.kernel.lookup import (
    count_unknown,
    find_rows,
    find_word,
    list_word,
    row_for,
    start_lookups,
)
from polyglot_id.models.words.kernel.spans.scratch import SCORED_WORDS, Segment, SpanWork
from polyglot_id.models.words.kernel.spans.viterbi import advance, one_segment, start_search, trace
from polyglot_id.models.words.kernel.unknown import request_spelling, spell_requested
from polyglot_id.models.words.kernel.vectors import (
    add,
    fill,
    filled,
    load,
    load_bytes,
    minimum,
    store,
    subtract,
)
from polyglot_id.models.words.layout import LANES, MAX_WIDTH, TEXT_SHARE
from polyglot_id.models.words.records import BoundModel
from polyglot_id.models.words.rules import NEVER
from polyglot_id.models.words.script_choice import NAME_SHARE

# Before the reference's two searches, a short text is screened: searched readily and without
# spelling, which mostly rules a change out.
_SCREEN, _WARY, _READY = range(3)

_ends_sentence = is_among(map(ord, rules.SENTENCE_ENDS))
_script_switch, _wary_switch, _ready_switch = (
    constant_bytes(bytes(costs))
    for costs in (rules.SCRIPT_SWITCH, rules.WARY_SWITCH, rules.READY_SWITCH)
)


@inlined
def _break_before(reader: Reader, word: int) -> int:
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
        switch_cost = _script_switch()[_break_before(reader, number)] if number > first else 0
        advance(search, number - first, switch_cost)
    segments = trace(search, first, last, scratch.by_script)
    for number in range(len(segments)):
        segments[number].state = scratch.kinds[segments[number].state]
    return segments


@inlined
def _spelled_costs(scratch: SpanWork, number: int) -> Array[UInt16]:
    return scratch.spelled[MAX_WIDTH * number : MAX_WIDTH * (number + 1)]


@inlined
def _score_words(
    model: BoundModel, scratch: SpanWork, kind: int, first: int, count: int, spells: bool
) -> None:
    """Look some words up. An unknown one that is not spelled costs every label 0."""
    work = scratch.work
    start_lookups(work.lookups)
    work.lookups.listed, work.request_count = count, 0
    for number in range(count):
        list_word(model, work, kind, first + number, number)
    find_rows(model, work.lookups)
    for number in range(count):
        if count_unknown(work.lookups, number, number + 1):
            fill(_spelled_costs(scratch, number), model.scripts[kind].width, 0)
            if spells & (work.reader.words[first + number].script == kind):
                request_spelling(work, first + number, _spelled_costs(scratch, number))
    spell_requested(model, work)


@inlined
def _search(model: BoundModel, scratch: SpanWork, run: Segment, stage: int) -> Array[Segment]:
    search, lookups, count = scratch.search, scratch.work.lookups, run.last - run.first
    width = model.scripts[run.state].width
    start_search(search, width)
    for step in range(count):
        number = step % SCORED_WORDS
        if number == 0 and (stage != _READY or count > SCORED_WORDS):
            scored = min(count - step, SCORED_WORDS)
            _score_words(model, scratch, run.state, run.first + step, scored, stage != _SCREEN)
        row, unknown = lookups.rows[number], count_unknown(lookups, number, number + 1)
        share = select(stage == _READY, rules.READY_SHARE, row[width + TEXT_SHARE])
        highest = filled(rules.NAME_COST + rules.COST_A_SHARE * share)
        for column in range(0, width, LANES):
            costs = (
                load(_spelled_costs(scratch, number), column)
                if unknown
                else load_bytes(row, column)
            )
            costs = minimum(subtract(costs, filled(rules.IGNORED_COST)), highest)
            store(search.word_costs, column, costs)
        strength = _break_before(scratch.work.reader, run.first + step) if step else 0
        switch = select(stage == _WARY, _wary_switch()[strength], _ready_switch()[strength])
        advance(search, step, select(step > 0, switch, 0))
    return trace(search, run.first, run.last, scratch.by_label)


@inlined
def split_by_label(model: BoundModel, scratch: SpanWork, run: Segment) -> Array[Segment]:
    """Segments whose states are columns, for a run of words in one script."""
    script, entry_costs = model.scripts[run.state], scratch.search.entry_costs
    count = run.last - run.first
    if not len(script.rows) or count == 1:
        return one_segment(0, run.first, run.last, scratch.by_label)
    for column in range(0, script.width, LANES):
        store(
            entry_costs, column, add(load(script.prior_costs, column), load(script.blocked, column))
        )
    # A long text seldom passes the screen.
    stage = select((count > SCORED_WORDS) | (model.reads_all != 0), _WARY, _SCREEN)
    while True:
        segments = _search(model, scratch, run, stage)
        is_blind = stage == _SCREEN and 3 * count_unknown(scratch.work.lookups, 0, count) > count
        if (len(segments) == 1) & (not is_blind) | (stage == _READY):
            return segments
        if stage == _WARY:
            fill(entry_costs, script.width, NEVER)
            for number in range(len(segments)):
                entry_costs[segments[number].state] = 0
        stage += 1
