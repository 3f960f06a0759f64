"""From raw text to its words."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import bits_below, copy, lowest_bit, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import CHANGES_CASE
from polyglot_id._text.kernel.blocks import marks_at, suspect_controls
from polyglot_id._text.kernel.bytewise import SPACE, alike, block_at, block_of, store_block
from polyglot_id._text.kernel.prose.choose import leave_prose
from polyglot_id._text.kernel.prose.mojibake import is_misread, repair_misread
from polyglot_id._text.kernel.prose.source import count_code_signs
from polyglot_id._text.kernel.prose.spacing import close_up_letters
from polyglot_id._text.kernel.scratch import BLOCK_BYTES, Reader, Text, Word
from polyglot_id._text.kernel.scrub import scrub
from polyglot_id._text.kernel.utf8 import entry_of, read_code
from polyglot_id._text.kernel.words import split_words, word_after
from polyglot_id._text.limits import MAX_BYTES

_GAP = 8  # spaces between texts: more than any mark looks back
_SIGNS_OF_LENIENCE = 2


@inlined
def start_reading(reader: Reader, table: Array[Int32]) -> None:
    reader.table, reader.word_count = table, 0
    store_block(reader.folded, 0, block_of(SPACE))
    reader.bytes_added = reader.bytes_split = BLOCK_BYTES


@inlined
def bounded(text: Bytes) -> Bytes:
    """Callers pass excerpts, but bytes that are not UTF-8 could be too many all the same."""
    return text[: min(len(text), MAX_BYTES)]


@inlined
def add_text(reader: Reader, text: Text, source: Bytes) -> None:
    """Copy a text in. Splitting several at once is much quicker if they are short."""
    text.source, text.offset = source, reader.bytes_added
    text.is_changed = text.is_scrubbed = False
    end = copy(reader.folded, reader.bytes_added, source)
    store_block(reader.folded, end, block_of(SPACE))
    reader.bytes_added = end + _GAP


@inlined
def source_at(text: Text, offset: int) -> Bytes:
    """A text as it was written, from an offset in `reader.folded` on.

    A word can outrun it, if its last bytes are not UTF-8.
    """
    return text.source[min(offset - text.offset, len(text.source) - 1) :]


@inlined
def is_capitalised(reader: Reader, text: Text, word: Word) -> bool:
    return entry_of(reader.table, read_code(source_at(text, word.start), 0)[0]) & CHANGES_CASE != 0


@inlined
def _next_suspect(reader: Reader, text: Text, at: int) -> int:
    """The first byte of a text from `at` on that may need scrubbing, or else its length."""
    start, end = text.offset + at, text.offset + len(text.source)
    base = start & -BLOCK_BYTES
    suspects = marks_at(reader, base).suspects & -1 << (start & 63)
    while (suspects == 0) & (base + BLOCK_BYTES < end):
        base += BLOCK_BYTES
        suspects = marks_at(reader, base).suspects
    return min(base + lowest_bit(suspects), end) - text.offset


@inlined
def _signs(reader: Reader, text: Text) -> tuple[int, int, int]:
    """A text's marks of suspects, structure and spaced letters, each joined over its blocks."""
    base, end = text.offset & -BLOCK_BYTES, text.offset + len(text.source)
    inside, suspects, structure, spaced = -1 << (text.offset & 63), 0, 0, 0
    while base <= end:
        marks = marks_at(reader, base)
        inside = select(base + BLOCK_BYTES > end, bits_below(inside, end), inside)
        suspects |= marks.suspects & inside
        structure |= marks.structure & inside
        spaced |= marks.spaced & inside
        inside, base = -1, base + BLOCK_BYTES
    return suspects, structure, spaced


@inlined
def _replace_text(reader: Reader, text: Text, source: Bytes) -> None:
    add_text(reader, text, source)
    split_words(reader)
    text.is_changed = True


@inlined
def _differs(left: Bytes, right: Bytes) -> bool:
    at = 0
    while at + BLOCK_BYTES <= len(left) and alike(block_at(left, at), block_at(right, at)) == -1:
        at += BLOCK_BYTES
    while at < len(left) and left[at] == right[at]:
        at += 1
    return at < len(left)


@inlined
def _keep_prose(reader: Reader, text: Text, has_structure: bool, is_spaced: bool) -> bool:
    """Put a text's prose in its place, with each word where it was. Tells if that took lenience."""
    is_garbled = is_misread(reader.table, text.source)
    if not (has_structure or is_spaced or is_garbled):
        return False
    prose = reader.prose[: copy(reader.prose, 0, text.source)]
    is_lenient = has_structure and not leave_prose(prose, False)
    if is_lenient:
        copy(prose, 0, text.source)
        leave_prose(prose, True)
    if is_garbled:
        repair_misread(reader.table, prose)
    if is_spaced:
        close_up_letters(reader.table, prose)
    if _differs(prose, text.source):
        _replace_text(reader, text, prose)
    return is_lenient


@inlined
def _scrub_suspects(reader: Reader, text: Text, traced: bool) -> None:
    """Put a text's scrubbed form in its place. Tokens with no suspect byte are just copied."""
    source, at, written = text.source, 0, 0
    while at < len(source):
        start = suspect = _next_suspect(reader, text, at)
        while at < start < len(source) and source[start - 1] > SPACE:
            start -= 1
        for place in range(at, start if traced else at):
            reader.origins[written + place - at] = place
        written = copy(reader.scrubbed, written, source[at:start])
        at, written = scrub(reader, source, start, suspect, written, traced)
    _replace_text(reader, text, reader.scrubbed[:written])
    text.is_scrubbed = True


@compiled_once
def _clean(reader: Reader, text: Text, controls: bool, traced: bool) -> None:
    _, structure, spaced = _signs(reader, text)
    is_lenient = _keep_prose(reader, text, structure != 0, spaced != 0)
    text.code_signs = count_code_signs(text.source) + _SIGNS_OF_LENIENCE * is_lenient
    if controls:
        suspect_controls(reader, text.offset, text.offset + len(text.source))
    if _next_suspect(reader, text, 0) < len(text.source):
        _scrub_suspects(reader, text, traced)


@inlined
def find_words(reader: Reader, text: Text, controls: bool, traced: bool) -> None:
    """Note the words of a text that is split, after cleaning it if it needs that.

    With `controls`, those are scrubbed too. With `traced`, scrubbing fills `reader.origins`.
    """
    suspects, structure, spaced = _signs(reader, text)
    text.code_signs = 0
    if suspects | structure | spaced | controls:
        _clean(reader, text, controls, traced)
    text.first = word_after(reader, text.offset)
    text.last = word_after(reader, text.offset + len(text.source) + _GAP - 1)


@inlined
def read_text(
    reader: Reader, table: Array[Int32], source: Bytes, controls: bool, traced: bool
) -> Text:
    """Start afresh, and read one text."""
    start_reading(reader, table)
    add_text(reader, reader.text, bounded(source))
    split_words(reader)
    find_words(reader, reader.text, controls, traced)
    return reader.text
