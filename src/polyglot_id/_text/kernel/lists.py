"""Pack a list of strings into one buffer of UTF-8."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import call, copy, runtime, select
from polyglot_id._native.compiler.language import inlined, kernel, kernel_with_gil
from polyglot_id._native.memory import Array, Bytes
from polyglot_id._text.kernel.excerpts import excerpt_string
from polyglot_id._text.kernel.packing import UTF8, string_storage, write_utf8
from polyglot_id._text.kernel.scratch import BLOCK_BYTES, Packer
from polyglot_id._text.limits import EXCERPT_CHARACTERS, MAX_CHARACTERS


@inlined
def _is_long(characters: Bytes, width: int) -> bool:
    return len(characters) > MAX_CHARACTERS * max(width, 1)


@kernel_with_gil
def locate_strings(texts: PythonObject, strings: Array[int]) -> int:
    """Note the address of each item of a list. Returns the most bytes that `pack_strings` needs.

    That is -1 unless all are plain `str`.
    """
    size = BLOCK_BYTES
    for row in range(len(strings)):
        strings[row] = call(runtime().functions.PyList_GetItem, texts, row, 0)
        characters, width = string_storage(strings[row])
        if width < 0:
            return -1
        most = len(characters) * (1 + (width != UTF8))
        size += select(_is_long(characters, width), 4 * EXCERPT_CHARACTERS, most)
    return size


@kernel
def pack_strings(packer: Packer, strings: Array[int], data: Bytes, offsets: Array[int]) -> None:
    """A long string gives its excerpt."""
    offsets[0] = at = 0
    for row in range(len(strings)):
        characters, width = string_storage(strings[row])
        if _is_long(characters, width):
            at = copy(data, at, excerpt_string(packer, strings[row], MAX_CHARACTERS))
        else:
            at = write_utf8(packer, characters, width, data, at)
        offsets[row + 1] = at
