"""Choose the script of a text's prose, as `script_choice.py` describes."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import (
    address,
    array_at,
    bytes_of,
    exp,
    fill_bytes,
    is_among,
    log,
    select,
)
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id._text.characters import CHANGES_CASE, HAN, WORD_WEIGHT
from polyglot_id._text.kernel.ascii import is_digit
from polyglot_id._text.kernel.bytewise import SPACE, finder
from polyglot_id._text.kernel.scratch import Reader, Text, Word
from polyglot_id._text.kernel.scripts import mixes_scripts, weight_of
from polyglot_id._text.kernel.utf8 import entry_of, read_code, starts_character
from polyglot_id._text.kernel.words import is_pair, word_key
from polyglot_id.models.words import script_choice as choice
from polyglot_id.models.words.kernel.buckets import MISSING
from polyglot_id.models.words.kernel.lookup import find_word, row_for
from polyglot_id.models.words.kernel.repeats import drop_repeats
from polyglot_id.models.words.kernel.scratch import ScriptPart, Slot, Work
from polyglot_id.models.words.kernel.vectors import FLOAT_LANES, add_scaled
from polyglot_id.models.words.layout import SURPRISE, TEXT_SHARE
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.script_choice import Network, Part
from polyglot_id.results import NO_LABEL

_counts_at = array_at(int)
_is_opening_mark = is_among(map(ord, choice.OPENING_MARKS))
_next_symbol = finder(choice.SYMBOLS.encode())


@inlined
def _stands_alone(reader: Reader, words: Array[Word], number: int) -> bool:
    word = words[number]
    if word.end - word.start > 4 or read_code(reader.folded, word.start)[1] < word.end:
        return False
    before, after = words[max(number - 1, 0)], words[min(number + 1, len(words) - 1)]
    joins_before = number > 0 and before.script == HAN and before.end >= word.start
    joins_after = number + 1 < len(words) and after.script == HAN and after.start <= word.end
    return word.script != HAN or not (joins_before or joins_after)


@inlined
def _is_long(reader: Reader, word: Word) -> bool:
    """Too long for one letter, by a test with no branch to mispredict."""
    return word.end - word.start > select(reader.folded[word.start] < 0x80, 1, 4)


@inlined
def has_words(reader: Reader, text: Text) -> bool:
    """Rather than just letters that stand alone."""
    words, number = reader.words[text.first : text.last], 0
    if len(words) and _is_long(reader, words[0]) | _is_long(reader, words[len(words) - 1]):
        return True
    while number < len(words) and _stands_alone(reader, words, number):
        number += 1
    return number < len(words)


@inlined
def is_capitalised(reader: Reader, text: Text, word: Word) -> bool:
    initial = read_code(text.source, word.start - text.offset)[0]
    return entry_of(reader.table, initial) & CHANGES_CASE != 0


@inlined
def _part_of(parts: Array[ScriptPart], kind: int) -> ScriptPart:
    number = 0
    while parts[number].kind != kind:
        number += 1
    return parts[number]


@inlined
def _measure_parts(work: Work, words: Array[Word]) -> Array[ScriptPart]:
    """A part for each script, with its size."""
    count = 0
    for number in range(len(words)):
        word, spare = words[number], work.parts[count]
        spare.kind, spare.counts.size = word.script, 0
        part = _part_of(work.parts, word.script)
        count += address(part) == address(spare)
        if not _stands_alone(work.reader, words, number):
            part.counts.size += weight_of(word)
    return work.parts[:count]


@inlined
def _count_known(script: BoundScript, key: int, capitalised: bool, counts: Part) -> None:
    payload = find_word(script, key)
    counts.unknown += payload == MISSING
    if payload != MISSING:
        row = row_for(script, payload)
        counts.common += row[len(row) + SURPRISE] <= choice.COMMON
        counts.unfinished = row[len(row) + TEXT_SHARE] > WORD_WEIGHT and not capitalised
        counts.familiar += row[len(row) + SURPRISE] <= choice.FAMILIAR
        counts.names += row[len(row) + TEXT_SHARE] <= choice.NAME_SHARE
        counts.foreign += row[script.likeliest] >= choice.FOREIGN


@inlined
def _count_words(model: BoundModel, reader: Reader, text: Text, parts: Array[ScriptPart]) -> None:
    words, has_capitals = reader.words[text.first : text.last], False
    for number in range(len(parts)):
        counts, size = parts[number].counts, parts[number].counts.size
        fill_bytes(bytes_of(counts), 0)
        counts.size, counts.only_lone = size, size == 0
    for number in range(len(words)):
        word, before = words[number], words[max(number - 1, 0)]
        counts, script = _part_of(parts, word.script).counts, model.scripts[word.script]
        if number == 0 or before.script != word.script:
            mark = word.start - 1
            while not starts_character(reader.folded[mark]):
                mark -= 1
            counts.runs += 1
            counts.attached += number > 0 and before.end == word.start
            counts.quoted += _is_opening_mark(read_code(reader.folded, mark)[0])
        if not is_pair(word):
            initial, capitalised = (
                read_code(reader.folded, word.start)[0],
                is_capitalised(reader, text, word),
            )
            counts.capitalised += capitalised
            counts.unfinished = False
            counts.stray += initial < choice.FIRST_SYLLABLE and _stands_alone(reader, words, number)
            counts.numbered += is_digit(
                reader.folded[word.end + (reader.folded[word.end] == SPACE)]
            )
            counts.hiragana += 0x3040 <= initial < 0x30A0
            counts.katakana += 0x30A0 <= initial < 0x3100
            has_capitals |= capitalised
            if len(script.rows):
                _count_known(script, word_key(reader, word), capitalised, counts)
            counts.grammar += counts.unfinished
            counts.lower_case += not (capitalised or counts.unfinished)
    _part_of(parts, words[0].script).counts.opens = 1
    _part_of(parts, words[len(words) - 1].script).counts.closes = 1
    for number in range(len(parts)):
        counts = parts[number].counts
        counts.lower_case *= has_capitals
        counts.encloses = counts.opens * counts.closes * (counts.attached == 0)


@inlined
def _feed(network: Network, work: Work, part: ScriptPart, number: int, value: float) -> None:
    for column in range(0, choice.UNITS, FLOAT_LANES):
        place = number * choice.UNITS + column
        add_scaled(part.hidden[column:], network.own[place:], value)
        add_scaled(part.hidden[column:], network.rest[place:], -value)
        add_scaled(work.shared_hidden[column:], network.rest[place:], value)


@inlined
def _feed_parts(model: BoundModel, work: Work, parts: Array[ScriptPart]) -> None:
    fill_bytes(bytes_of(work.shared_hidden), 0)
    for number in range(len(parts)):
        part = parts[number]
        counts = _counts_at(address(part.counts), choice.COUNTS)
        fill_bytes(bytes_of(part.hidden), 0)
        _feed(model.network, work, part, model.scripts[part.kind].family, 1.0)
        for place in range(choice.COUNTS):
            if counts[place]:
                _feed(model.network, work, part, place, log(1.0 + counts[place]))


@inlined
def _odds_of(model: BoundModel, work: Work, part: ScriptPart) -> float:
    score = 0.0
    for unit in range(choice.UNITS):
        score += max(part.hidden[unit] + work.shared_hidden[unit], 0.0) * model.network.out[unit]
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


@compiled_once
def _weigh_scripts(model: BoundModel, work: Work, slot: Slot, is_sample: bool) -> None:
    text = slot.text
    parts = _measure_parts(work, work.reader.words[text.first : text.last])
    size = whole = 0
    for number in range(len(parts)):
        whole += parts[number].counts.size
        if parts[number].counts.size >= size:
            size, slot.kind = parts[number].counts.size, parts[number].kind
    if size >= max(choice.PLAIN_WORDS * WORD_WEIGHT, choice.PLAIN_LEAD * (whole - size)):
        return
    slot.kind, slot.chance, total = 0, 0.0, 0.0
    if is_sample:  # it can't tell
        return
    if not model.reads_all and drop_repeats(work, text):  # in that mode they are gone already
        parts = _measure_parts(work, work.reader.words[text.first : text.last])
    _count_words(model, work.reader, text, parts)
    if size == 0:
        none, parts = work.parts[len(parts)], work.parts[: len(parts) + 1]
        fill_bytes(bytes_of(none), 0)
        none.counts.numbered = _next_symbol(text.source, 0) < len(text.source)
    _feed_parts(model, work, parts)
    for number in range(len(parts)):
        total += _offer(slot, parts[number].kind, _odds_of(model, work, parts[number]))
    total /= 1.0 if size else choice.MOST_FOR_LETTERS
    slot.chance, slot.rival_chance = slot.chance / total, slot.rival_chance / total


@inlined
def _clarity(model: BoundModel, slot: Slot) -> float:
    confidence = max(slot.answer.confidence / slot.chance, choice.LEAST_CLARITY)
    return exp(model.network.clarity[0] * log(confidence)) if slot.kind else 1.0


@inlined
def weigh_rivals(model: BoundModel, slot: Slot, rival: Slot) -> None:
    """Share the chances of two scored scripts anew. If the likelier has no answer, neither has."""
    own, other = _clarity(model, slot), _clarity(model, rival)
    scale = (slot.chance + rival.chance) / (slot.chance * own + rival.chance * other)
    slot.chance, rival.chance = slot.chance * own * scale, rival.chance * other * scale
    slot.answer.confidence *= own * scale
    rival.answer.confidence *= other * scale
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
    slot.chance, slot.rival_chance = 1.0, 0.0
    if slot.kind and (mixes_scripts(work.reader, text) or not has_words(work.reader, text)):
        _weigh_scripts(model, work, slot, is_sample)
