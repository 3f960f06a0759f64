"""What one line looks like, and how much that says for the lines around it being code."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import is_among, is_either
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.ascii import (
    APOSTROPHE,
    CLOSE,
    CLOSE_BRACKET,
    COLON,
    DASH,
    DOLLAR,
    EQUALS,
    GREATER,
    HASH,
    OPEN,
    OPEN_BRACE,
    OPEN_BRACKET,
    QUESTION,
    QUOTE,
    SEMICOLON,
    SLASH,
    STAR,
    among_names,
    byte_at,
    is_alphanumeric,
    is_capitalised,
    is_digit,
    is_letter,
    is_lower,
    name_at,
    packed,
    run_end,
)
from polyglot_id._text.kernel.bytewise import SPACE, finder
from polyglot_id._text.kernel.prose.tally import count_tokens, ends_sentence

PROSE = 0
CODE = 1  # or what may be code, in the company of some
RECORD = 2  # {"name": "value"} or name=value name="value"
MESSAGE = 3  # from a program: an error, or a line of a log
LABELLED = 4  # Name: value, as people write it
SETTING = 5  # name: value or name = value, as programs do
NAME = 6  # [Section], or one indented word

SURE, SURE_ALONE = 2, 4
"""The signs of code that some lines need in all, and that a text of one line needs."""

_LONGEST_NAME, _LONGEST_LOG_PREFIX = 40, 48
_IN = packed("in")
_MOST_WORDS = 8  # in a line that is taken for code only by its company

_is_in_name = is_among(b"-_.")
_is_bullet = is_among(b"-*+>")
_next_sign, _next_separator = finder(b'={}_([:;#/$>"'), finder(b":=")
_is_keyword = among_names(
    "and as at break case catch class continue create delete do done else end except export file "
    "finally for from function group if inner insert join left let limit new on order package pass "
    "print private public raise return select set static throw try update use using values var "
    "where while with yield"
)
_is_command = among_names(
    "apt async await cd chmod const curl def docker elif func git import mkdir npm pip sudo void"
)
_is_level = among_names("debug info warn warning error fatal")
_opens_trace = among_names("traceback exception")
_ends_error = among_names("error exception warning")


@inlined
def name_end(line: Bytes) -> int:
    """Where the value starts, if a line opens as `Name: value` or `name = value` does. Else 0."""
    is_item = byte_at(line, 0) == DASH and byte_at(line, 1) == SPACE and is_lower(byte_at(line, 2))
    at, limit = 2 * is_item, min(len(line), _LONGEST_NAME)
    if not is_letter(byte_at(line, at)):
        return 0
    while at < limit and (is_alphanumeric(line[at]) or _is_in_name(line[at])):
        at += 1
    if byte_at(line, at) == COLON and byte_at(line, at + 1) <= SPACE:
        return at + 1
    sign = run_end(line, at, SPACE)
    return sign + 1 if byte_at(line, sign) == EQUALS else 0


@inlined
def _lower_end(line: Bytes, at: int) -> int:
    while is_lower(byte_at(line, at)):
        at += 1
    return at


@inlined
def _count_fields(line: Bytes) -> tuple[int, int]:
    """How many are written `"name":`, and how many `name=value`."""
    quoted = settings = 0
    at = _next_separator(line, 0)
    while at < len(line):
        before = byte_at(line, at - 1)
        quoted += line[at] == COLON and is_either(before, QUOTE, APOSTROPHE)
        is_named = is_letter(before) and is_letter(byte_at(line, at - 2))  # x=1 is algebra
        settings += line[at] == EQUALS and is_named and byte_at(line, at + 1) > SPACE
        at = _next_separator(line, at + 1)
    return quoted, settings


@inlined
def _is_message(line: Bytes) -> bool:
    """It opens as `ValueError:` or `Exception in` does, or with a time and then a level."""
    if is_digit(line[0]) or line[0] == OPEN_BRACKET:
        prefix, at = line[: min(len(line), _LONGEST_LOG_PREFIX)], 0
        while at < len(prefix):
            name, end = name_at(prefix, at)
            if _is_level(name) and not is_lower(prefix[end - 1]):
                return True
            at = end + 1
        return False
    colon = name_end(line) - 1
    if colon <= 0:
        name, end = name_at(line, 0)
        has_place = byte_at(line, end + 1) == OPEN or name_at(line, end + 1)[0] == _IN
        return _opens_trace(name) and is_capitalised(line, 0) and has_place
    last_part = colon - 1
    while last_part > 0 and is_lower(line[last_part]):
        last_part -= 1
    return last_part > 0 and _ends_error(name_at(line, last_part)[0])


@inlined
def _opens_as_code(line: Bytes, is_indented: bool, is_terse: bool) -> tuple[bool, int]:
    """Whether the way that a line opens lets it be code, and 1 if that is a sign of code."""
    first, second = line[0], byte_at(line, 1)
    name, end = name_at(line, 0)
    is_prompt = (first == DOLLAR and second == SPACE) or run_end(line, 0, GREATER) == 3
    if (is_prompt and not is_digit(byte_at(line, 2))) or (_is_command(name) and is_lower(first)):
        return True, 1
    if _is_keyword(name) and not (is_lower(first) or is_lower(second)):
        return True, 0 if _is_upper_case(line) else 1  # SELECT name FROM
    if _is_keyword(name) and byte_at(line, end) != APOSTROPHE:
        return is_indented or (is_lower(first) and is_terse), 0
    is_comment = first == SLASH and is_either(second, SLASH, STAR)
    is_comment |= first == HASH and (is_indented or is_lower(byte_at(line, 1 + (second == SPACE))))
    is_item = _is_bullet(first) or is_digit(first) or is_capitalised(line, 0)
    return is_comment or (is_indented and not is_item), 0


@inlined
def _is_upper_case(line: Bytes) -> bool:
    at = 0
    while at < len(line) and not is_lower(line[at]):
        at += 1
    return at == len(line)


@inlined
def _field_kind(line: Bytes, value: int) -> int:
    is_label = is_letter(line[0]) and not is_lower(line[0])
    end = _lower_end(line, 1)
    if is_label and line[end] == COLON:
        return LABELLED if value < len(line) else PROSE
    return PROSE if is_label and end > 1 and line[end] == SPACE else SETTING  # Hund = dog


@inlined
def _is_plainly_prose(line: Bytes, is_indented: bool) -> bool:
    """Most lines are, and need no counting."""
    name = name_at(line, 0)[0]
    may_be_code = is_indented or _is_keyword(name) or _is_command(name)
    if ends_sentence(line):
        return is_letter(line[0]) or line[0] > 0x7F
    return not may_be_code and _next_sign(line, 0) == len(line)


@compiled_once
def classify_line(line: Bytes, is_indented: bool) -> tuple[int, int]:
    """The kind of a line with no space at either end, and its signs of code."""
    if len(line) == 0:
        return CODE, 0
    first, last, value = line[0], line[len(line) - 1], name_end(line)
    if not value and _is_plainly_prose(line, is_indented):
        return PROSE, 0
    quoted, settings = _count_fields(line)
    if quoted and is_either(first, OPEN_BRACE, OPEN_BRACKET):
        return RECORD, SURE_ALONE
    words, data, code, has_wide = count_tokens(line, True)
    may_be_code = not (has_wide or ends_sentence(line))
    if settings >= 2 and may_be_code and words <= (code if is_letter(first) else 3 * code):
        return RECORD, SURE_ALONE
    if not has_wide and last != QUESTION and _is_message(line):
        return MESSAGE, SURE

    opens_sentence = is_capitalised(line, 0) and not is_either(last, SEMICOLON, OPEN_BRACE)
    is_dense = may_be_code and code > 0 and (code > words if opens_sentence else 2 * code >= words)
    is_assignment = value > 0 and line[value - 1] == EQUALS
    if value and not (is_assignment and is_dense and code > 1):
        kind = _field_kind(line, value)
        return kind, int(kind == SETTING and is_assignment)
    if is_either(first, QUOTE, APOSTROPHE) and not has_wide and (quoted or words == 0):
        return RECORD, min(quoted, 1)
    if is_dense:
        ends_statement = is_either(last, SEMICOLON, OPEN_BRACE) or (last == CLOSE and words == 0)
        return CODE, code + ends_statement
    is_comment = first == HASH or (first == SLASH and byte_at(line, 1) == SLASH)
    if is_indented and is_comment and not has_wide:
        return CODE, 0
    if not may_be_code or words > _MOST_WORDS:
        return PROSE, 0
    is_terse = words <= _MOST_WORDS // 2 or data + code > 0 or is_either(last, COLON, SEMICOLON)
    opens_as_code, signs = _opens_as_code(line, is_indented, is_terse)
    is_section = first == OPEN_BRACKET and last == CLOSE_BRACKET and words <= 2
    if is_section or (is_indented and words == 1 and not signs):
        return NAME, 0
    return (CODE, signs + code) if opens_as_code or words == 0 else (PROSE, 0)
