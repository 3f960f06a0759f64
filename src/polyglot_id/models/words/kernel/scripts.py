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
from polyglot_id._text.kernel.bytewise import finder
from polyglot_id._text.kernel.scratch import Reader, Text, Word
from polyglot_id._text.kernel.scripts import mixes_scripts, weight_of
from polyglot_id._text.kernel.utf8 import entry_of, read_code, starts_character
from polyglot_id._text.kernel.words import is_pair, word_key
from polyglot_id.models.words import script_choice as choice
from polyglot_id.models.words.kernel.buckets import MISSING
from polyglot_id.models.words.kernel.lookup import find_word, row_for
from polyglot_id.models.words.kernel.scratch import ScriptPart, Slot, Work
from polyglot_id.models.words.layout import SURPRISE, TEXT_SHARE
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.script_choice import Part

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
def has_words(reader: Reader, text: Text) -> bool:
    """Rather than just letters that stand alone."""
    words, number = reader.words[text.first : text.last], 0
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
def _count_known(script: BoundScript, key: int, counts: Part) -> None:
    payload = find_word(script, key)
    counts.unknown += payload == MISSING
    if payload != MISSING:
        row = row_for(script, payload)
        counts.common += row[len(row) + SURPRISE] <= choice.COMMON
        counts.familiar += row[len(row) + SURPRISE] <= choice.FAMILIAR
        counts.names += row[len(row) + TEXT_SHARE] <= choice.NAME_SHARE
        counts.foreign += row[script.likeliest] >= choice.FOREIGN


@inlined
def _count_words(model: BoundModel, reader: Reader, text: Text, parts: Array[ScriptPart]) -> None:
    words, has_capitals = reader.words[text.first : text.last], False
    for number in range(len(parts)):
        counts, size = parts[number].counts, parts[number].counts.size
        fill_bytes(bytes_of(counts), 0)
        counts.present, counts.size, counts.only_lone = 1, size, size == 0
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
            counts.lower_case += not capitalised
            counts.stray += initial < choice.FIRST_SYLLABLE and _stands_alone(reader, words, number)
            counts.hiragana += 0x3040 <= initial < 0x30A0
            counts.katakana += 0x30A0 <= initial < 0x3100
            has_capitals |= capitalised
            if len(script.rows):
                _count_known(script, word_key(reader, word), counts)
    _part_of(parts, words[0].script).counts.opens = 1
    _part_of(parts, words[len(words) - 1].script).counts.closes = 1
    for number in range(len(parts)):
        parts[number].counts.lower_case *= has_capitals


@inlined
def _odds_of(model: BoundModel, part: ScriptPart) -> float:
    script, counts, score = (
        model.scripts[part.kind],
        _counts_at(address(part.counts), choice.COUNTS),
        0.0,
    )
    for number in range(choice.COUNTS):
        if counts[number]:
            score += model.script_weights[script.family * choice.COUNTS + number] * log(
                1.0 + counts[number]
            )
    return exp(score) * script.odds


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
    _count_words(model, work.reader, text, parts)
    for number in range(len(parts)):
        total += _offer(slot, parts[number].kind, _odds_of(model, parts[number]))
    if size == 0:
        weights = model.script_weights[choice.NO_PROSE_ROW * choice.COUNTS :]
        has_symbols = _next_symbol(text.source, 0) < len(text.source)
        total += _offer(slot, 0, exp(weights[0] + weights[1] * has_symbols))
    slot.chance, slot.rival_chance = slot.chance / total, slot.rival_chance / total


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
