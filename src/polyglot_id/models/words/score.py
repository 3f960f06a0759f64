"""Look a group's words up, in passes that each prefetch for the next."""

from __future__ import annotations

import numpy as np

from polyglot_id._native.jit import Pointer, pointer, routine
from polyglot_id._native.machine import byte, either, larger, prefetch, smaller, widen
from polyglot_id._text.characters import LATIN
from polyglot_id._text.reader import FIRST, LAST, OFFSET, SOURCE, WORD_WEIGHT
from polyglot_id._text.room import WORDS
from polyglot_id._text.words import END, FIELDS, SCRIPT, START, word_key
from polyglot_id.models.words.buckets import (
    MISSING,
    bucket_address,
    find,
    find_all,
    tag_of,
)
from polyglot_id.models.words.layout import (
    SCRIPT_FIELDS,
    TEXT_SHARE,
    UNKNOWN_ROW,
    WIDTH,
    WORD_BUCKET_COUNT,
    WORD_BUCKETS,
    WORD_PAYLOAD_BITS,
    WORD_ROWS,
)
from polyglot_id.models.words.plan import MAX_WORDS, SCRIPTS
from polyglot_id.models.words.room import (
    CHOSEN,
    COUNTS,
    FIRST_LISTED,
    KIND,
    LAST_LISTED,
    LISTED,
    LOOKED_UP,
    OWNERS,
    ROWS,
    TAGS,
    UNKNOWN,
    UNKNOWN_BEFORE,
)
from polyglot_id.models.words.vectors import prefetch_row

_LONGEST_NAME, _ORDINARY_IN_A_NAME = 5, 2  # words
# An ordinary word has this share or more, or has no capital although an earlier one did.
_ORDINARY_SHARE, _LAST_CAPITAL = 10, ord("Z")


@routine
def _script_address(plan: Pointer, kind: int) -> int:
    address: int = plan[SCRIPTS] + 8 * SCRIPT_FIELDS * kind
    return address


@routine
def script_record(plan: Pointer, kind: int) -> Pointer:
    return pointer(_script_address(plan, kind), np.int64)


@routine
def _word_bucket(script: Pointer, key: int) -> int:
    return bucket_address(script[WORD_BUCKETS], script[WORD_BUCKET_COUNT], key)


@routine
def _row_at(script: Pointer, payload: int) -> int:
    row = either(payload != MISSING, payload, UNKNOWN_ROW)
    address: int = script[WORD_ROWS] + row * script[WIDTH]
    return address


@routine
def word_row(script: Pointer, key: int) -> int:
    """The address of a word's row. An unknown word gets the table's first."""
    tag = tag_of(key, WORD_PAYLOAD_BITS)
    return _row_at(script, find(_word_bucket(script, key), tag, WORD_PAYLOAD_BITS))


@routine
def latin_share(plan: Pointer, room: int, word: int) -> int:
    """How much of a mixed text a Latin word makes up. Names and brands count for little."""
    script, words = script_record(plan, LATIN), pointer(room + WORDS, np.int32)
    if script[WORD_ROWS] and words[word + END] - words[word + START] > 1:
        return byte(word_row(script, word_key(room, words, word)), script[WIDTH] + TEXT_SHARE)
    return WORD_WEIGHT // 3


@routine
def latin_weight(plan: Pointer, room: int, text: Pointer) -> int:
    """The same for all of a text's Latin words."""
    words = pointer(room + WORDS, np.int32)
    weight = heaviest = latin_words = ordinary = 0
    cased = False
    for word in range(text[FIRST], text[LAST], FIELDS):
        if words[word + SCRIPT] == LATIN:
            share = latin_share(plan, room, word)
            initial = byte(text[SOURCE] - text[OFFSET], words[word + START])
            ordinary += (share >= _ORDINARY_SHARE) | cased & (initial > _LAST_CAPITAL)
            cased |= initial <= _LAST_CAPITAL
            if share <= WORD_WEIGHT:  # only common words show that there is a sentence
                share = smaller(share, WORD_WEIGHT // 2)
            weight, heaviest, latin_words = weight + share, larger(heaviest, share), latin_words + 1
    # One common word may be part of a name, as Pro is. Many words are text, however rare.
    beyond_a_name = larger(latin_words - _LONGEST_NAME, ordinary - _ORDINARY_IN_A_NAME)
    return larger((weight - heaviest) * 5 // 8, beyond_a_name * WORD_WEIGHT)


@routine
def list_word(plan: Pointer, room: int, kind: int, word: int, number: int) -> int:
    """Put a word in the lists at `number`, to be looked up in a script's table. Returns its key."""
    key = word_key(room, pointer(room + WORDS, np.int32), word)
    pointer(room + ROWS, np.int64)[number] = _word_bucket(script_record(plan, kind), key)
    pointer(room + TAGS, np.uint32)[number] = tag_of(key, WORD_PAYLOAD_BITS)
    pointer(room + CHOSEN, np.int64)[number] = word
    pointer(room + OWNERS, np.int64)[number] = _script_address(plan, kind)
    return key


@routine
def list_words(plan: Pointer, room: int, text: Pointer, stride: int) -> None:
    """List every `stride`th word of a text that is in its script."""
    kind, words = text[KIND], pointer(room + WORDS, np.int32)
    script, counts = script_record(plan, kind), pointer(room + COUNTS, np.int64)
    word, last, last_key = text[FIRST], text[LAST], 0
    step = FIELDS * larger(stride, (last - word) // (FIELDS * MAX_WORDS) + 1 | 1)
    text[FIRST_LISTED] = listed = counts[LISTED]
    last = last if script[WORD_ROWS] else word
    while word < last:
        key = list_word(plan, room, kind, word, listed)
        # Saying a word again tells nothing new.
        listed += (words[word + SCRIPT] == kind) & (key != last_key)
        word, last_key = word + step, key
    text[LAST_LISTED] = counts[LISTED] = listed


@routine
def find_rows(room: int) -> None:
    """Write the ROWS of the newly listed words, and add those that have none to UNKNOWN."""
    owners, tags = pointer(room + OWNERS, np.int64), pointer(room + TAGS, np.uint32)
    rows, before = pointer(room + ROWS, np.int64), pointer(room + UNKNOWN_BEFORE, np.int64)
    counts = pointer(room + COUNTS, np.int64)
    first, last = counts[LOOKED_UP], counts[LISTED]
    for number in range(first, last):  # the tighter the loop, the more of these overlap
        prefetch(rows[number])
    find_all(rows, tags, first, last, WORD_PAYLOAD_BITS)
    unknown = before[first]
    for number in range(first, last):
        script = pointer(owners[number], np.int64)
        rows[number] = row = _row_at(script, widen(tags[number]))
        pointer(room + UNKNOWN, np.int64)[unknown] = pointer(room + CHOSEN, np.int64)[number]
        before[number + 1] = unknown = unknown + (row == script[WORD_ROWS])
    for number in range(first, last):
        prefetch_row(rows[number], pointer(owners[number], np.int64)[WIDTH])
    counts[LOOKED_UP] = last
