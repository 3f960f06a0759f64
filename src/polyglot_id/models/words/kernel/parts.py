"""Count the words of each of a text's scripts, as `script_choice.Part` lists."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import (
    address,
    bytes_of,
    fill_bytes,
    is_among,
    select,
)
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Array
from polyglot_id._text.characters import HAN, WORD_WEIGHT
from polyglot_id._text.kernel.ascii import LOWER_CASE, is_digit, is_lower
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.reader import is_capitalised, source_at
from polyglot_id._text.kernel.scratch import Reader, Text, Word
from polyglot_id._text.kernel.scripts import weight_of
from polyglot_id._text.kernel.utf8 import read_code, starts_character
from polyglot_id._text.kernel.words import is_pair, word_key
from polyglot_id.models.words import script_choice as choice
from polyglot_id.models.words.kernel.buckets import MISSING
from polyglot_id.models.words.kernel.lookup import find_word, row_for
from polyglot_id.models.words.kernel.scratch import ScriptPart, Work
from polyglot_id.models.words.layout import SURPRISE, TEXT_SHARE
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.script_choice import Part

_is_opening_mark = is_among(map(ord, choice.OPENING_MARKS))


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
def is_names(text: Text, words: Array[Word]) -> bool:
    """As in a list of products: Ryzen 7, 16 GB RAM."""
    number, acronyms, is_mixed = text.last, 0, False
    while number > text.first:
        number -= 1
        first = source_at(text, words[number].start)[0]
        last = source_at(text, words[number].end - 1)[0]
        if not is_lower(first + LOWER_CASE):
            return False
        acronyms, is_mixed = acronyms + is_lower(last + LOWER_CASE), is_mixed | is_lower(last)
    return is_mixed and 2 * acronyms >= text.last - text.first


@inlined
def _part_of(parts: Array[ScriptPart], kind: int) -> ScriptPart:
    number = 0
    while parts[number].kind != kind:
        number += 1
    return parts[number]


@inlined
def measure_parts(work: Work, text: Text) -> Array[ScriptPart]:
    """A part for each script, with its sizes."""
    words, count = work.reader.words[text.first : text.last], 0
    for number in range(len(words)):
        word, spare = words[number], work.parts[count]
        spare.kind, spare.counts.size, spare.prose_size = word.script, 0, 0
        part = _part_of(work.parts, word.script)
        count += address(part) == address(spare)
        if not _stands_alone(work.reader, words, number):
            part.counts.size += weight_of(word)
            part.prose_size += weight_of(word) >> is_capitalised(work.reader, text, word)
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
def count_words(model: BoundModel, reader: Reader, text: Text, parts: Array[ScriptPart]) -> None:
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
