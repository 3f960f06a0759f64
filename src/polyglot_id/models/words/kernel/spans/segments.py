"""The kernel that finds where a text's language changes: first by script, then by label."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import bytes_of, copy, is_among, is_either
from polyglot_id._native.compiler.language import inlined, kernel
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import SEPARATOR, SYMBOL
from polyglot_id._text.kernel.packing import string_utf8
from polyglot_id._text.kernel.reader import read_text
from polyglot_id._text.kernel.scratch import Reader
from polyglot_id._text.kernel.scripts import mixes_scripts
from polyglot_id._text.kernel.utf8 import count_characters, kind_of, read_code, starts_character
from polyglot_id.models.words.kernel.answer import rank
from polyglot_id.models.words.kernel.groups import answer_group
from polyglot_id.models.words.kernel.parts import has_words
from polyglot_id.models.words.kernel.repeats import drop_repeats
from polyglot_id.models.words.kernel.scratch import TO_LIST, Work
from polyglot_id.models.words.kernel.scripts import choose_script
from polyglot_id.models.words.kernel.spans.scratch import Segment, SpanWork
from polyglot_id.models.words.kernel.spans.search import split_by_label, split_by_script
from polyglot_id.models.words.kernel.spans.viterbi import one_segment
from polyglot_id.models.words.records import Answer, BoundModel, FoundSpan
from polyglot_id.models.words.rules import FEW_WORDS
from polyglot_id.results import NO_LABEL

_is_space = is_among(map(ord, " \xa0"))
_is_spaced = is_among(map(ord, "?!:;»"))  # French puts a space before these
_is_gap = is_among(map(ord, " \xa0\u3000<>@#&"))


@inlined
def _identify(
    model: BoundModel, work: Work, kind: int, chance: float, part: Segment, keeps_label: bool
) -> Answer:
    """The answer for some words. With `keeps_label`, it is their state if that is a candidate."""
    slot = work.slots[0]
    slot.step, slot.kind, slot.whole = TO_LIST, kind, work.reader.folded[:0]
    slot.text.first, slot.text.last = part.first, part.last
    slot.chance, slot.rival_chance, slot.is_thinned = chance, 0.0, False
    if model.reads_all:
        drop_repeats(work, slot)
    answer_group(model, work, 1)
    if keeps_label:
        wanted = model.scripts[kind].columns[part.state].label
        if wanted != NO_LABEL and slot.answer.label != wanted:
            for place in range(rank(model, work, slot, work.ranking)):
                found = work.ranking[place]
                if model.languages[found.label] == model.languages[wanted]:
                    return found
    return slot.answer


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
        parts = split_by_label(model, scratch, runs[run])
        for number in range(len(parts)):
            part, span = parts[number], scratch.spans[count]
            keeps_label = len(parts) > 1 and part.last - part.first <= FEW_WORDS
            _place(reader, source, part, span)
            answer = _identify(model, work, runs[run].state, chance, part, keeps_label)
            span.label, span.confidence = answer.label, answer.confidence
            count += answer.label != NO_LABEL
    count = _to_characters(model.characters, source, scratch.spans[:count], offset)
    return bytes_of(scratch.spans[:count])
