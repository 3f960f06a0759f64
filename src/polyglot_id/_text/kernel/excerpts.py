"""Parts spread evenly over the prose of a long text, from a string or from UTF-8 alike."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import (
    address,
    bytes_at,
    call,
    count_bits,
    is_among,
    runtime,
    select,
)
from polyglot_id._native.compiler.language import compiled_once, inlined, kernel
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import AMPERSAND, DELETED
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.packing import UTF8, string_storage, write_utf8
from polyglot_id._text.kernel.prose.choose import leave_prose, skip_spaces
from polyglot_id._text.kernel.prose.markup import blank_markup
from polyglot_id._text.kernel.prose.signs import shows_structure
from polyglot_id._text.kernel.scratch import BLOCK_BYTES, Packer
from polyglot_id._text.kernel.utf8 import character_starts, count_characters, starts_character
from polyglot_id._text.limits import EXCERPT_CHARACTERS, LONGEST_CLEANED

_MOST_PARTS, _SHORTEST_PART = 32, 128
_LONGEST_RUN = 48
_opens_markup = is_among(b"<$`{[")


@inlined
def _skip(text: Bytes, width: int, at: int, characters: int) -> int:
    """The offset that lies some characters after `at`."""
    if width != UTF8:
        return at + width * characters
    while at + BLOCK_BYTES <= len(text) and count_bits(character_starts(text, at)) <= characters:
        at, characters = at + BLOCK_BYTES, characters - count_bits(character_starts(text, at))
    while at < len(text) and characters >= starts_character(text[at]):
        at, characters = at + 1, characters - starts_character(text[at])
    return at


@compiled_once
def _spread(packer: Packer, text: Bytes, width: int, length: int, size: int, out: Bytes) -> Bytes:
    """Parts of `size` characters in all, of a text of `length`. It is whole if it is no longer."""
    count = min(_MOST_PARTS, max(size // _SHORTEST_PART, 2)) if length > size else 1
    each = size // count - 1 if length > size else length
    step = (length - each) // max(count - 1, 1)
    written = end = passed = 0
    for part in range(count):
        first = select(part == count - 1, length - each, part * step)
        start = _skip(text, width, end, first - passed)
        end, passed = _skip(text, width, start, each), first + each
        # Bytes that are not UTF-8 could be more than four to a character.
        written = write_utf8(packer, text[start : min(end, start + 4 * each)], width, out, written)
        out[written] = SPACE
        written += 1
    return out[: written - 1]


@inlined
def _squeeze(text: Bytes) -> Bytes:
    """Cut each gap to one space, and drop each run of ASCII that is too long to be a word.

    The excerpt is cleaned again, so no line break or opening mark is left to be misread there.
    """
    at = written = run = 0
    while at < len(text):
        byte, at = text[at], at + 1
        byte = select(_opens_markup(byte), SPACE, byte)
        if byte == DELETED:
            continue
        if SPACE < byte < DELETED and byte != AMPERSAND:  # a word may be spelt in entities
            run += 1
        else:
            written, run = written - select(run >= _LONGEST_RUN, run, 0), 0
        if byte <= SPACE and (written == 0 or text[written - 1] <= SPACE):
            written, at = max(written - 1, 0), skip_spaces(text, at)
        text[written] = max(byte, SPACE)
        written += 1
    return text[: written - select(run >= _LONGEST_RUN, run, 0)]


@compiled_once
def _excerpt(packer: Packer, text: Bytes, width: int, length: int, most: int) -> Bytes:
    size = select(length > most, min(most, EXCERPT_CHARACTERS), most)
    parts = _spread(packer, text, width, length, size, packer.utf8)
    if length <= most or len(parts) < BLOCK_BYTES or not shows_structure(parts):
        return parts
    python, room = runtime().functions, 4 * min(length, LONGEST_CLEANED) + BLOCK_BYTES
    whole = bytes_at(call(python.PyMem_RawMalloc, room, 0, 0), room)
    if address(whole):
        prose = _spread(packer, text, width, length, LONGEST_CLEANED, whole)
        if not leave_prose(prose, False):
            leave_prose(_spread(packer, text, width, length, LONGEST_CLEANED, whole), True)
        prose = _squeeze(prose)
        parts = _spread(packer, prose, UTF8, count_characters(prose), size, packer.utf8)
        call(python.PyMem_RawFree, address(whole), 0, 0)
    return parts


@kernel
def blank_long_markup(source: Bytes, text: Bytes) -> int:
    """Make `text`, a copy of `source`, have a space for each character of markup or fenced code.

    Returns its new length. A part of a long text could not tell that it lies inside those.
    """
    blank_markup(text, False)
    written = 0
    for at in range(len(text)):
        text[written] = text[at]
        written += starts_character(source[at]) or text[at] != SPACE
    return written


@kernel
def excerpt_string(packer: Packer, string: PythonObject, most: int) -> Bytes:
    """A plain `str` or, if it has over `most` characters, parts of it."""
    characters, width = string_storage(string)
    width = select(width == UTF8, 1, width)  # ASCII needs no counting
    return _excerpt(packer, characters, width, len(characters) // width, most)


@kernel
def excerpt_utf8(packer: Packer, text: Bytes, most: int) -> Bytes:
    return _excerpt(packer, text, UTF8, count_characters(text), most)
