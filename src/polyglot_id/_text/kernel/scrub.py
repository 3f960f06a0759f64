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


@inlined
def _noise_end(reader: Reader, text: Bytes, at: int, code: int) -> int:
    """The end of the link, code or emoticon that starts with `code` at `at`, or else `at`."""
    state, is_noise = reader.scrubber, False
    if at >= state.token_end and SPACE < code < 0x800 and code != AMPERSAND:
        state.token_end, is_noise = token_end(text, at)
        if is_noise:
            return state.token_end
    is_in_word = state.last_kind >= LATIN and kind_of(reader.table, code) >= ACCENT
    if at >= state.picture_end and code > SPACE and not is_in_word:
        state.picture_end, is_noise = picture_end(reader.table, text, at)
    return state.picture_end if is_noise else at


@inlined
def _read_meant(reader: Reader, text: Bytes, start: int) -> tuple[int, int]:
    """The character that is meant by what starts at `start`, and its end. Noise means a space."""
    table, state = reader.table, reader.scrubber
    code, end = read_code(text, start)
    kind, noise_end = kind_of(table, code), _noise_end(reader, text, start, code)
    if noise_end > start:
        return SPACE, noise_end
    if code == AMPERSAND:
        return read_entity(table, text, start)
    if kind == SPACING_ACCENT and is_letter(byte_at(text, end)):  # ¨o, as PDF has it
        accented = compose(table, text[end], entry_of(table, code) & LETTER_MASK)
        return (accented, end + 1) if accented else (code, end)
    if kind >= LATIN and start >= state.word_end:
        state.word_end, state.script = true_script(table, text, start)
    twin = compose(table, state.script, code) if kind >= LATIN and state.script else 0
    return twin or code, end


@inlined
def _write_composed(reader: Reader, code: int, written: int) -> int:
    """Add a character, or join it to the last. An accent that joins no Latin letter is dropped."""
    table, state = reader.table, reader.scrubber
    composed = compose(table, state.last, code) if entry_of(table, code) & COMPOSES_SECOND else 0
    if composed:
        code, written = composed, state.last_start
    kind = kind_of(table, code)
    if kind == INVISIBLE or (kind == ACCENT and not is_either(state.last_kind, ACCENT, LATIN)):
        return written
    state.last, state.last_start, state.last_kind = code, written, kind
    return write_code(reader.scrubbed, written, SPACE if kind == CONTROL else code)


@inlined
def _write_plain(reader: Reader, code: int, written: int) -> int:
    """Add a character or, for a styled letter or a ligature, its plain spelling."""
    table, entry = reader.table, entry_of(reader.table, code)
    if entry >> KIND_SHIFT != VARIANT:
        return _write_composed(reader, code, written)
    spelling = SPELLINGS + (entry & LETTER_MASK)
    while table[spelling]:
        written, spelling = _write_composed(reader, table[spelling], written), spelling + 1
    return written


@compiled_once
def scrub(
    reader: Reader, text: Bytes, at: int, last_suspect: int, written: int, traced: bool
) -> tuple[int, int]:
    """Scrub from the token that starts at `at` to the one that holds the byte `last_suspect`.

    It adds to the `written` bytes of `reader.scrubbed`, and returns the new `at` and `written`.
    With `traced`, it notes the origin of each byte, and of the end.
    """
    state, first = reader.scrubber, written
    state.token_end = state.picture_end = state.word_end = at
    state.last = state.last_kind = 0
    while at < len(text) and (at <= last_suspect or text[at] > SPACE):
        start, noted = at, written
        code, at = _read_meant(reader, text, start)
        written = _write_plain(reader, code, written)
        if traced:
            for place in range(noted, written):
                reader.origins[place] = start
    if traced:
        reader.origins[written] = len(text)
    return at, _unstretch(reader, first, written, traced)
