"""Find where a run of words in one script changes its label."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import constant_bytes, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, UInt16
from polyglot_id._text.characters import LATIN
from polyglot_id._text.kernel.reader import is_capitalised
from polyglot_id._text.kernel.scratch import Reader
from polyglot_id.models.words import rules
from polyglot_id.models.words.kernel.candidates import NO_COLUMN
from polyglot_id.models.words.kernel.lookup import (
    count_unknown,
    find_rows,
    list_word,
    start_lookups,
)
from polyglot_id.models.words.kernel.spans.scratch import SCORED_WORDS, Segment, SpanWork
from polyglot_id.models.words.kernel.spans.scripts import break_before
from polyglot_id.models.words.kernel.spans.viterbi import advance, start_search, trace
from polyglot_id.models.words.kernel.unknown import request_spelling, spell_requested
from polyglot_id.models.words.kernel.vectors import (
    add,
    fill,
    filled,
    least,
    load,
    load_bytes,
    minimum,
    store,
    subtract,
)
from polyglot_id.models.words.layout import LANES, MAX_WIDTH, STEPS_PER_NAT, TEXT_SHARE
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.rules import NEVER

# The reference searches a whole run. Here it is first screened in the label of the whole: a tally
# rises with each word that is foreign to that, and sinks with each word. Only the windows in which
# it gets high are searched.
_ALARM, _CHAT_ALARM, _SINKING, _UNKNOWN_COST = 4 * STEPS_PER_NAT, 2 * STEPS_PER_NAT, 6, 14
_WINDOW_MARGIN = 6  # words

_wary_switch, _ready_switch, _borrowing = (
    constant_bytes(bytes(costs))
    for costs in (rules.WARY_SWITCH, rules.READY_SWITCH, rules.BORROWING)
)


@inlined
def _has_capital(reader: Reader, word: int) -> bool:
    return is_capitalised(reader, reader.text, reader.words[word])


@inlined
def _spelled_costs(scratch: SpanWork, number: int) -> Array[UInt16]:
    return scratch.spelled[MAX_WIDTH * number : MAX_WIDTH * (number + 1)]


@compiled_once
def _look_up(model: BoundModel, scratch: SpanWork, kind: int, first: int, count: int) -> None:
    work = scratch.work
    start_lookups(work.lookups)
    work.lookups.listed = count
    for number in range(count):
        list_word(model, work, kind, first + number, number)
    find_rows(model, work.lookups)


@inlined
def _score_words(model: BoundModel, scratch: SpanWork, kind: int, first: int, count: int) -> None:
    """An unknown word in another script costs every label 0."""
    work, work.request_count = scratch.work, 0
    _look_up(model, scratch, kind, first, count)
    for number in range(count):
        if count_unknown(work.lookups, number, number + 1):
            fill(_spelled_costs(scratch, number), model.scripts[kind].width, 0)
            if work.reader.words[first + number].script == kind:
                request_spelling(work, first + number, _spelled_costs(scratch, number))
    spell_requested(model, work)


@inlined
def _find_windows(model: BoundModel, scratch: SpanWork, run: Segment) -> Array[Segment]:
    reader, lookups, windows = scratch.work.reader, scratch.work.lookups, scratch.windows
    alarm, own = select(scratch.is_chat != 0, _CHAT_ALARM, _ALARM), scratch.own_column
    count, tally, rising = 0, 0, run.first
    for first in range(run.first, run.last, SCORED_WORDS):
        _look_up(model, scratch, run.state, first, min(run.last - first, SCORED_WORDS))
        for word in range(first, first + lookups.listed):
            row, unknown = (
                lookups.rows[word - first],
                count_unknown(lookups, word - first, word - first + 1),
            )
            cost, rising = (
                select(unknown != 0, _UNKNOWN_COST, row[own]),
                select(tally > 0, rising, word),
            )
            if cost > 2 * STEPS_PER_NAT and _has_capital(reader, word):
                cost = (
                    min(cost, rules.NAME_COST + rules.COST_A_SHARE * row[len(row) + TEXT_SHARE])
                    // 2
                )
            tally = max(min(tally + cost, 2 * alarm) - _SINKING, 0)
            if tally >= alarm:
                if count == 0 or windows[count - 1].last < rising - _WINDOW_MARGIN:
                    windows[count].first, count = max(rising - _WINDOW_MARGIN, run.first), count + 1
                windows[count - 1].last = min(word + 1 + _WINDOW_MARGIN, run.last)
    return windows[:count]


@inlined
def _write_costs(scratch: SpanWork, script: BoundScript, number: int, is_ready: bool) -> None:
    lookups, width = scratch.work.lookups, script.width
    row, unknown = lookups.rows[number], count_unknown(lookups, number, number + 1)
    share = select(is_ready, rules.READY_SHARE, row[width + TEXT_SHARE])
    highest = filled(rules.NAME_COST + rules.COST_A_SHARE * share)
    for column in range(0, width, LANES):
        own = load(_spelled_costs(scratch, number), column) if unknown else load_bytes(row, column)
        own = subtract(own, filled(rules.IGNORED_COST))
        own = add(own, load(script.word_costs, is_ready * width + column))
        store(scratch.search.word_costs, column, minimum(own, highest))


@inlined
def _lend_no_name(scratch: SpanWork, guest: int) -> None:
    """Make the word cost the guest no less than it costs the best of the other open labels."""
    search, lowest = scratch.search, filled(NEVER)
    cost, search.word_costs[guest] = search.word_costs[guest], NEVER
    for column in range(0, search.width, LANES):
        lowest = minimum(
            lowest, add(load(search.word_costs, column), load(search.entry_costs, column))
        )
    search.word_costs[guest] = max(cost, least(lowest))


@compiled_once
def _search(
    model: BoundModel, scratch: SpanWork, run: Segment, window: Segment, is_ready: bool, guest: int
) -> Array[Segment]:
    """Outside the window, the run is in its own column."""
    search, reader, script = scratch.search, scratch.work.reader, model.scripts[run.state]
    count, discount = window.last - window.first, rules.CHAT_DISCOUNT * scratch.is_chat
    start_search(search, script.width)
    if window.first > run.first:
        search.paths[scratch.own_column] = 0
    for step in range(count):
        word = window.first + step
        if step % SCORED_WORDS == 0 and (count > SCORED_WORDS or not is_ready):
            _score_words(model, scratch, run.state, word, min(count - step, SCORED_WORDS))
        _write_costs(scratch, script, step % SCORED_WORDS, is_ready)
        if guest != NO_COLUMN and _has_capital(reader, word):
            _lend_no_name(scratch, guest)
        strength = break_before(reader, word) if word > run.first else 0
        switch = select(is_ready, _ready_switch()[strength], _wary_switch()[strength] - discount)
        advance(search, step, select(word > run.first, switch, 0))
    if window.last < run.last:
        ending = search.endings[count - 1]
        ending.state, ending.first = scratch.own_column, search.openings[scratch.own_column]
    return trace(search, window.first, window.last, scratch.in_window)


@inlined
def _split_window(
    model: BoundModel, scratch: SpanWork, run: Segment, window: Segment
) -> Array[Segment]:
    script, entry_costs = model.scripts[run.state], scratch.search.entry_costs
    for column in range(0, script.width, LANES):
        costs = add(load(script.prior_costs, column), load(script.blocked, column))
        store(entry_costs, column, costs)
    segments, is_romanised = _search(model, scratch, run, window, False, NO_COLUMN), 0
    fill(entry_costs, script.width, NEVER)
    for number in range(len(segments)):
        entry_costs[segments[number].state] = 0
        is_romanised |= script.columns[segments[number].state].is_romanised
    guest = script.likeliest
    if run.state == LATIN and entry_costs[guest] and not script.blocked[guest]:
        entry_costs[guest] = 0 if is_romanised else _borrowing()[scratch.is_chat]
        return _search(model, scratch, run, window, True, guest)
    return _search(model, scratch, run, window, True, NO_COLUMN) if len(segments) > 1 else segments


@inlined
def _append(scratch: SpanWork, count: int, state: int, first: int, last: int) -> int:
    """Extend the segments of `by_label`, of which there are `count`. Returns their new number."""
    if first == last:
        return count
    if count == 0 or scratch.by_label[count - 1].state != state:
        scratch.by_label[count].state, scratch.by_label[count].first = state, first
        count += 1
    scratch.by_label[count - 1].last = last
    return count


@inlined
def split_by_label(model: BoundModel, scratch: SpanWork, run: Segment, own: int) -> Array[Segment]:
    """Segments whose states are columns. `own` is the whole run's, if it is clearly in one."""
    script, reader, word = model.scripts[run.state], scratch.work.reader, run.first
    while run.state == LATIN and word < run.last and not _has_capital(reader, word):
        word += 1
    scratch.is_chat, scratch.own_column = word == run.last, own
    is_screened = own != NO_COLUMN and not (model.reads_all or script.columns[own].is_romanised)
    windows = _find_windows(model, scratch, run) if is_screened else scratch.windows[:1]
    if len(windows) and (run.last - run.first <= SCORED_WORDS // 2 or not is_screened):
        windows[0].first, windows[0].last, windows = run.first, run.last, windows[:1]
    count, done = 0, run.first
    for number in range(len(windows)):
        count = _append(scratch, count, own, done, windows[number].first)
        segments, done = _split_window(model, scratch, run, windows[number]), windows[number].last
        for place in range(len(segments)):
            part = segments[place]
            count = _append(scratch, count, part.state, part.first, part.last)
    return scratch.by_label[: _append(scratch, count, own, done, run.last)]
