"""The kernel that finds where a text's language changes: first by script, then by label."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import bytes_of, copy, is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined, kernel
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import SEPARATOR, SYMBOL
from polyglot_id._text.kernel.packing import string_utf8
from polyglot_id._text.kernel.reader import read_text
from polyglot_id._text.kernel.scratch import Reader
from polyglot_id._text.kernel.scripts import mixes_scripts
from polyglot_id._text.kernel.utf8 import count_characters, kind_of, read_code, starts_character
from polyglot_id.models.words.kernel.answer import rank
from polyglot_id.models.words.kernel.candidates import NO_COLUMN
from polyglot_id.models.words.kernel.groups import answer_group
from polyglot_id.models.words.kernel.parts import has_words
from polyglot_id.models.words.kernel.repeats import drop_repeats
from polyglot_id.models.words.kernel.scratch import TO_SKIM, Work
from polyglot_id.models.words.kernel.scripts import choose_script
from polyglot_id.models.words.kernel.spans.labels import split_by_label
from polyglot_id.models.words.kernel.spans.scratch import Segment, SpanWork
from polyglot_id.models.words.kernel.spans.scripts import split_by_script
from polyglot_id.models.words.kernel.spans.viterbi import one_segment
from polyglot_id.models.words.records import Answer, BoundModel, FoundSpan
from polyglot_id.models.words.rules import FEW_WORDS, RARE_WHOLE, SURE_PART
from polyglot_id.results import NO_LABEL

_is_space = is_among(map(ord, " \xa0"))
_is_spaced = is_among(map(ord, "?!:;»"))  # French puts a space before these
_is_gap = is_among(map(ord, " \xa0\u3000<>@#&"))


@compiled_once
def _identify(
    model: BoundModel, work: Work, kind: int, chance: float, part: Segment, keeps_label: bool
) -> Answer:
    """The answer for some words. With `keeps_label`, it is their state if that is a candidate."""
    slot = work.slots[0]
    slot.step, slot.kind, slot.whole = TO_SKIM, kind, work.reader.folded[:0]
    # Dropping repeats moves words, so it gets a copy.
    words, spare = work.reader.words, work.reader.word_count
    slot.text.first, slot.text.last = spare, spare + part.last - part.first
    copy(bytes_of(words[spare:]), 0, bytes_of(words[part.first : part.last]))
    slot.text.code_signs = work.reader.text.code_signs
    slot.chance, slot.rival_chance, slot.is_thinned = chance, 0.0, False
    if model.reads_all:
        drop_repeats(work, slot)
    answer_group(model, work, 1)
    if keeps_label:
        wanted = model.scripts[kind].columns[part.state].simplified
        if wanted != NO_LABEL and slot.answer.label != wanted:
            for place in range(len(rank(model, work, slot, work.ranking))):
                found = work.ranking[place]
                if model.languages[found.label] == model.languages[wanted]:
                    return found
    return slot.answer


@inlined
def _has_sure_part(
    model: BoundModel, work: Work, kind: int, parts: Array[Segment], label: int
) -> bool:
    """Whether a long part is surely in another language than `label`."""
    for number in range(len(parts)):
        if parts[number].last - parts[number].first > FEW_WORDS:
            own = _identify(model, work, kind, 1.0, parts[number], False)
            if own.confidence > SURE_PART and own.label != label:
                return True
    return False


@inlined
def _add_span(
    scratch: SpanWork, source: Bytes, count: int, part: Segment, label: int, confidence: float
) -> int:
    """Returns the new number of spans."""
    span = scratch.spans[count]
    _place(scratch.work.reader, source, part, span)
    span.label, span.confidence = label, confidence
    return count + (label != NO_LABEL)


@inlined
def _add_run(
    model: BoundModel, scratch: SpanWork, source: Bytes, count: int, run: Segment, chance: float
) -> int:
    """The search knows only the columns, and so would cut any other language into pieces."""
    work, slot, parts = scratch.work, scratch.work.slots[0], scratch.by_label[:0]
    whole = _identify(model, work, run.state, chance, run, False)
    label, confidence, is_rare = whole.label, whole.confidence, slot.column_chance < RARE_WHOLE
    if len(model.scripts[run.state].rows) and run.last - run.first > 1 and slot.top != NO_COLUMN:
        parts = split_by_label(model, scratch, run, NO_COLUMN if is_rare else slot.column)
    if len(parts) < 2 or (is_rare and not _has_sure_part(model, work, run.state, parts, label)):
        return _add_span(scratch, source, count, run, label, confidence)
    for number in range(len(parts)):
        part = parts[number]
        own = _identify(model, work, run.state, chance, part, part.last - part.first <= FEW_WORDS)
        count = _add_span(scratch, source, count, part, own.label, own.confidence)
    return count


@inlined
def _place(reader: Reader, source: Bytes, part: Segment, span: FoundSpan) -> None:
    """Give a span the offsets of its words in the text as it was given."""
    span.start = reader.words[part.first].start - reader.text.offset
    span.end = reader.words[part.last - 1].end - reader.text.offset
    if reader.text.is_scrubbed:
        span.end = max(reader.origins[span.end], reader.origins[span.end - 1] + 1)
        span.start = reader.origins[span.start]
    # A repair moves bytes, and one character may have become several words.
    while not starts_character(source[span.start]):
        span.start -= 1
    while span.end < len(source) and not starts_character(source[span.end]):
        span.end += 1


@inlined
def _is_punctuation(table: Array[Int32], code: int) -> bool:
    return is_either(kind_of(table, code), SEPARATOR, SYMBOL) and not _is_gap(code)


@inlined
def _to_characters(table: Array[Int32], text: Bytes, spans: Array[FoundSpan], offset: int) -> int:
    """Widen each span over the punctuation that it touches, and count in characters.

    `offset` of those come before the text. Returns how many spans are left with a character.
    """
    at, characters, kept = 0, offset, 0
    for number in range(len(spans)):
        span, start = spans[number], characters
        if span.end <= at:
            continue
        while at < span.start:
            code, at = read_code(text, at)
            characters += 1
            if not _is_punctuation(table, code):
                start = characters
        characters, at = characters + count_characters(text[at : span.end]), span.end
        while at < len(text):
            code, after = read_code(text, at)
            spaced = _is_space(code) and after < len(text) and _is_spaced(read_code(text, after)[0])
            if not (spaced or _is_punctuation(table, code)):
                break
            at, characters = after, characters + 1
        spans[kept].start, spans[kept].end = start, characters
        spans[kept].label, spans[kept].confidence = span.label, span.confidence
        kept += 1
    return kept


@kernel
def find_spans(scratch: SpanWork, model: BoundModel, string: PythonObject, offset: int) -> Bytes:
    """Records of the type `FoundSpan`. Neighbours may agree."""
    work, reader, count = scratch.work, scratch.work.reader, 0
    source = string_utf8(reader.packer, string)
    text = read_text(reader, model.characters, source, False, True)
    kind, chance = reader.words[text.first].script, 1.0
    if not has_words(reader, text):  # stray letters may be no prose at all
        slot = work.slots[0]
        copy(bytes_of(slot.text), 0, bytes_of(text))
        choose_script(model, work, slot, False)
        runs, chance = one_segment(slot.kind, text.first, text.last, scratch.by_script), slot.chance
    elif mixes_scripts(reader, text):
        runs = split_by_script(model, scratch, text.first, text.last)
    else:
        runs = one_segment(kind, text.first, text.last, scratch.by_script)
    for run in range(len(runs) if text.last > text.first else 0):
        count = _add_run(model, scratch, source, count, runs[run], chance)
    count = _to_characters(model.characters, source, scratch.spans[:count], offset)
    return bytes_of(scratch.spans[:count])
