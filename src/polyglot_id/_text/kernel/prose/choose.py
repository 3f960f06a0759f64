"""The steps that leave only a text's prose, in order."""

from __future__ import annotations

from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import is_letter
from polyglot_id._text.kernel.bytewise import SPACE, between, block_at
from polyglot_id._text.kernel.prose.lines import blank_code_lines
from polyglot_id._text.kernel.prose.markup import blank_markup
from polyglot_id._text.kernel.prose.repairs import decode_escapes
from polyglot_id._text.kernel.scratch import BLOCK_BYTES


@inlined
def skip_spaces(text: Bytes, at: int) -> int:
    """Past whole blocks of white space."""
    while at + BLOCK_BYTES <= len(text) and between(block_at(text, at), 0, SPACE) == -1:
        at += BLOCK_BYTES
    return at


@compiled_once
def leave_prose(text: Bytes, is_second_try: bool) -> bool:
    """Blank the rest, and tell whether any letter is left.

    If none is, try again on a fresh copy: a text may be all in one fence, or a record of words.
    """
    decode_escapes(text)
    blank_markup(text, is_second_try)
    blank_code_lines(text, 1 if is_second_try else 2)
    at = skip_spaces(text, 0)
    while at < len(text) and not (is_letter(text[at]) or text[at] >= 0xC3):
        at += 1
    return at < len(text)
