"""From raw text to its words."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import copy, lowest_bit
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.kernel.blocks import marks_at, suspect_controls
from polyglot_id._text.kernel.bytewise import SPACE, block_of, store_block
from polyglot_id._text.kernel.scratch import BLOCK_BYTES, Reader, Text
from polyglot_id._text.kernel.scrub import scrub
from polyglot_id._text.kernel.words import split_words, word_after
from polyglot_id._text.limits import MAX_BYTES

_GAP = 8  # spaces between texts: more than any mark looks back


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
    text.source, text.is_scrubbed, text.offset = source, False, reader.bytes_added
    end = copy(reader.folded, reader.bytes_added, source)
    store_block(reader.folded, end, block_of(SPACE))
    reader.bytes_added = end + _GAP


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


@compiled_once
def _scrub_suspects(reader: Reader, text: Text, traced: bool) -> None:
    """Put a text's scrubbed form in its place. Tokens with no suspect byte are just copied."""
    source, at, written = text.source, 0, 0
    while at < len(source):
        start = suspect = _next_suspect(reader, text, at)
        while at < start < len(source) and source[start - 1] > SPACE:
            start -= 1
        if traced:
            start, suspect = 0, len(source)
        written = copy(reader.scrubbed, written, source[at:start])
        at, written = scrub(reader, source, start, suspect, written, traced)
    add_text(reader, text, reader.scrubbed[:written])
    text.is_scrubbed = True
    split_words(reader)


@inlined
def find_words(reader: Reader, text: Text, traced: bool) -> None:
    """Note the words of a text that is split or, if it needs it, those of its scrubbed form.

    With `traced`, scrubbing fills `reader.origins`.
    """
    if _next_suspect(reader, text, 0) < len(text.source):
        _scrub_suspects(reader, text, traced)
    text.first = word_after(reader, text.offset)
    text.last = word_after(reader, text.offset + len(text.source) + _GAP - 1)


@inlined
def read_text(
    reader: Reader, table: Array[Int32], source: Bytes, controls: bool, traced: bool
) -> Text:
    """Start afresh, and read one text. With `controls`, those are scrubbed too."""
    text = reader.text
    start_reading(reader, table)
    add_text(reader, text, bounded(source))
    split_words(reader)
    if controls:
        suspect_controls(reader, text.offset, text.offset + len(text.source))
    find_words(reader, text, traced)
    return text
