"""Rewrite text without noise and with each letter in its plain form. Case is kept."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.characters import (
    ACCENT,
    COMPOSES_SECOND,
    CONTROL,
    HAN,
    INVISIBLE,
    KANA,
    KIND_SHIFT,
    LATIN,
    LETTER_MASK,
    SPACING_ACCENT,
    SPELLINGS,
    VARIANT,
)
from polyglot_id._text.kernel.ascii import AMPERSAND, byte_at, is_letter
from polyglot_id._text.kernel.bytewise import SPACE
from polyglot_id._text.kernel.disguises import picture_end, true_script
from polyglot_id._text.kernel.maps import compose, read_entity
from polyglot_id._text.kernel.noise import token_end
from polyglot_id._text.kernel.scratch import Reader
from polyglot_id._text.kernel.utf8 import entry_of, kind_of, read_code, write_code


@inlined
def _unstretch(reader: Reader, at: int, size: int, traced: bool) -> int:
    """Cut each run of three or more of a letter to one, in place: sooooo is so."""
    text, origins = reader.scrubbed[:size], reader.origins
    written, run, run_end, last = at, 0, 0, 0
    while at < size:
        start = at
        code, at = read_code(text, at)
        entry = entry_of(reader.table, code)
        kind = entry >> KIND_SHIFT
        stretches = (kind >= LATIN) & (kind != HAN) & (kind != KANA)
        run = run + 1 if stretches & (entry & LETTER_MASK == last) else 1
        last = entry & LETTER_MASK
        if run >= 3:
            written = run_end
            continue
        while written != start and start < at:
            text[written] = text[start]
            if traced:
                origins[written] = origins[start]
            written, start = written + 1, start + 1
        written += at - start
        run_end = written if run == 1 else run_end
    if traced:
        origins[written] = origins[size]
    return written


@compiled_once
def scrub(
    reader: Reader, text: Bytes, at: int, last_suspect: int, written: int, traced: bool
) -> tuple[int, int]:
    """Scrub from the token that starts at `at` to the one that holds the byte `last_suspect`.

    It adds to the `written` bytes of `reader.scrubbed`, and returns the new `at` and `written`.
    With `traced`, it notes the origin of each byte, and of the end.
    """
    table, out, first = reader.table, reader.scrubbed, written
    token = picture = word = at  # where those that were last looked at end
    noted = last = last_start = last_kind = script = 0
    while at < len(text) and (at <= last_suspect or text[at] > SPACE):
        start, is_noise = at, False
        code, at = read_code(text, at)
        kind = kind_of(table, code)
        if code == AMPERSAND:
            code, at = read_entity(table, text, start)
        elif start >= token and SPACE < code < 0x800:
            token, is_noise = token_end(text, start)
            at = token if is_noise else at
        if (
            start >= picture
            and code > SPACE
            and not is_noise
            and (last_kind < LATIN or kind < ACCENT)
        ):
            picture, is_noise = picture_end(table, text, start)
            at = picture if is_noise else at
        if is_noise:
            code = SPACE
        elif kind == SPACING_ACCENT and is_letter(byte_at(text, at)):  # ¨o, as PDF has it
            accented = compose(table, text[at], entry_of(table, code) & LETTER_MASK)
            code, at = (accented, at + 1) if accented else (code, at)
        elif kind >= LATIN:
            if start >= word:
                word, script = true_script(table, text, start)
            code = (compose(table, script, code) or code) if script else code

        entry = entry_of(table, code)
        spelling = SPELLINGS + (entry & LETTER_MASK) if entry >> KIND_SHIFT == VARIANT else 0
        while True:
            if spelling:
                code = table[spelling]
                spelling = spelling + 1 if table[spelling + 1] else 0
                entry = table[code]
            if entry & COMPOSES_SECOND:
                composed = compose(table, last, code)
                if composed:
                    code, entry, written = composed, table[composed], last_start
            kind = entry >> KIND_SHIFT
            if kind != INVISIBLE and (kind != ACCENT or is_either(last_kind, ACCENT, LATIN)):
                last, last_start, last_kind = code, written, kind
                written = write_code(out, written, SPACE if kind == CONTROL else code)
            if not spelling:
                break
        if traced:
            for place in range(noted, written):
                reader.origins[place] = start
            noted = written
    if traced:
        reader.origins[written] = len(text)
    return at, _unstretch(reader, first, written, traced)
