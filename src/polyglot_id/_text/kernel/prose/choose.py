"""The steps that leave only a text's prose, in order."""

from __future__ import annotations

from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import DELETED, blank, byte_at, is_letter, is_wide, line_end
from polyglot_id._text.kernel.bytewise import SPACE, between, block_at
from polyglot_id._text.kernel.prose.escapes import decode_escapes
from polyglot_id._text.kernel.prose.lines import blank_code_lines
from polyglot_id._text.kernel.prose.markup import blank_markup
from polyglot_id._text.kernel.prose.source import is_source_file
from polyglot_id._text.kernel.scratch import BLOCK_BYTES


@inlined
def skip_spaces(text: Bytes, at: int) -> int:
    """Past whole blocks of white space."""
    while at + BLOCK_BYTES <= len(text) and between(block_at(text, at), 0, SPACE) == -1:
        at += BLOCK_BYTES
    return at


@inlined
def _starts_letter(text: Bytes, at: int) -> bool:
    is_emoji = text[at] == 0xF0 and byte_at(text, at + 1) == 0x9F
    return is_letter(text[at]) or (is_wide(text[at]) and text[at] != DELETED and not is_emoji)


@compiled_once
def leave_prose(text: Bytes, is_lenient: bool) -> bool:
    """Blank the rest, and tell whether any letter is left.

    If none is, be lenient with a fresh copy: a text may be all in one fence, or a record of words.
    """
    decode_escapes(text)
    blank_markup(text, is_lenient)
    if line_end(text, 0) < len(text) and is_source_file(text):
        blank(text, 0, len(text))
    blank_code_lines(text, is_lenient)
    at = skip_spaces(text, 0)
    while at < len(text) and not _starts_letter(text, at):
        at += 1
    return at < len(text)
