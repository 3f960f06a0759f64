"""Cleaned text, for the backends that read strings."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject
from polyglot_id._native.compiler.intrinsics import copy
from polyglot_id._native.compiler.language import compiled_once, kernel, kernel_with_gil
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.characters import LATIN, TRADITIONAL
from polyglot_id._text.kernel.packing import string_utf8
from polyglot_id._text.kernel.reader import read_text
from polyglot_id._text.kernel.scratch import Packer, Reader
from polyglot_id._text.kernel.scripts import han_form, main_script, mixes_scripts, weight_of

_NEWLINE = ord("\n")


@compiled_once
def _clean_text(reader: Reader, table: Array[Int32], source: Bytes) -> int:
    """Read a text into `reader.text`, and return its main script or 0."""
    text = read_text(reader, table, source, True, False)
    if not mixes_scripts(reader, text):
        return reader.words[text.first].script if text.last > text.first else 0
    latin = 0
    for number in range(text.first, text.last):
        if reader.words[number].script == LATIN:
            latin += weight_of(reader.words[number])
    return main_script(reader, text, latin // 2)


@kernel_with_gil
def clean_one(reader: Reader, table: Array[Int32], string: PythonObject) -> tuple[int, int, Bytes]:
    """A text's script, whether cleaning changed it, and if so to what."""
    script = _clean_text(reader, table, string_utf8(reader.packer, string))
    text = reader.text
    return script, text.is_changed, text.source[: len(text.source) * text.is_changed]


@kernel
def clean(
    reader: Reader,
    table: Array[Int32],
    data: Bytes,
    starts: Array[int],
    ends: Array[int],
    out: Bytes,
    offsets: Array[int],
    scripts: Bytes,
    kept: Bytes,
) -> None:
    """Find each text's script. Write those that are `kept` or changed to `out`, a line each."""
    written = 0
    for row in range(len(starts)):
        scripts[row] = _clean_text(reader, table, data[starts[row] : ends[row]])
        kept[row] |= reader.text.is_changed
        if kept[row]:
            written = copy(out, written, reader.text.source) + 1
            out[written - 1] = _NEWLINE
        offsets[row + 1] = written


@kernel_with_gil
def code_signs(reader: Reader, table: Array[Int32], string: PythonObject) -> int:
    return read_text(reader, table, string_utf8(reader.packer, string), False, False).code_signs


@kernel_with_gil
def is_traditional(packer: Packer, table: Array[Int32], string: PythonObject) -> int:
    return int(han_form(table, string_utf8(packer, string)) == TRADITIONAL)
