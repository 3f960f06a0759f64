"""Signs that a text is a program, rather than prose that quotes one."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    HASH,
    OPEN_BRACE,
    QUOTE,
    SEMICOLON,
    SLASH,
    STAR,
    among_names,
    byte_at,
    is_letter,
    is_lower,
    is_wide,
    name_at,
)
from polyglot_id._text.kernel.bytewise import finder
from polyglot_id._text.kernel.prose.line_kinds import (
    CODE,
    LABELLED,
    PROSE,
    SETTING,
    classify_line,
)
from polyglot_id._text.kernel.prose.lines import read_line
from polyglot_id._text.kernel.prose.tally import count_tokens, ends_sentence

_FEWEST_STATEMENTS, _FEWEST_WORDS = 3, 3
_LONGEST_COUNTED = 400  # bytes. The words of a longer text speak for themselves
_next_delimiter, _next_call = finder(b"\"'/*"), finder(b"(")
_next_sign = finder(b"={}_;(")
_declares = among_names("class extern from import module package static struct typedef using")
_is_directive = among_names("define endif ifdef ifndef include pragma")
_ends_statement = is_among(b";{}")


@inlined
def _closer_after(line: Bytes, closer: int) -> int:
    """What would close the docstring or block comment that is open after a line, or else 0."""
    at = _next_delimiter(line, 0)
    while at < len(line):
        mark, second = line[at], byte_at(line, at + 1)
        is_triple = is_either(mark, QUOTE, APOSTROPHE) and mark == second == byte_at(line, at + 2)
        if is_triple and is_either(closer, 0, mark):
            closer, at = mark - closer, at + 2
        elif (
            closer == 0
            and mark == SLASH
            and second == STAR
            and not is_letter(byte_at(line, at - 1))
        ):
            closer, at = STAR, at + 1
        elif closer == mark == STAR and second == SLASH:
            closer, at = 0, at + 1
        at = _next_delimiter(line, at + 1)
    return closer


@inlined
def _is_sentence(line: Bytes) -> bool:
    """A comment opens with a mark, and so is none."""
    if not (is_letter(line[0]) or is_wide(line[0])):
        return False
    words, _, code, has_wide = count_tokens(line, True)
    if has_wide or ends_sentence(line):
        return True
    is_declaration = code > 0 and (is_lower(line[0]) or words <= 3 * code)
    is_declaration |= is_lower(line[0]) and _declares(name_at(line, 0)[0])
    return words >= _FEWEST_WORDS and not (is_declaration or _ends_statement(line[len(line) - 1]))


@compiled_once
def is_source_file(text: Bytes) -> bool:
    """It has several statements, and no prose outside its comments, docstrings and indents."""
    start = statements = closer = 0
    while start < len(text):
        line, is_indented, start = read_line(text, start)
        if len(line) and not closer:
            kind, signs = classify_line(line, is_indented)
            if is_either(kind, PROSE, LABELLED) and not is_indented and _is_sentence(line):
                return False
            acts = line[len(line) - 1] == SEMICOLON or _next_call(line, 0) < len(line)
            acts |= is_lower(line[0]) and kind != SETTING and line[len(line) - 1] != OPEN_BRACE
            statements += acts and (signs > 0) and is_either(kind, CODE, SETTING)
            statements += _is_directive(name_at(line, 1)[0]) and line[0] == HASH
        closer = _closer_after(line, closer)
    return statements >= _FEWEST_STATEMENTS


@compiled_once
def count_code_signs(prose: Bytes) -> int:
    """The tokens of a short text that are written as code is, and its end if that is too."""
    if len(prose) > _LONGEST_COUNTED or _next_sign(prose, 0) == len(prose):
        return 0
    return count_tokens(prose, False)[2] + _ends_statement(prose[len(prose) - 1])
