"""Look a group's words up, in passes that each prefetch for the next."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import prefetch, select
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.characters import LATIN, WORD_WEIGHT
from polyglot_id._text.kernel.scratch import Reader, Text, Word
from polyglot_id._text.kernel.words import word_key
from polyglot_id.models.words.kernel.buckets import MISSING, bucket_of, find, find_all, tag_of
from polyglot_id.models.words.kernel.scratch import Lookups, Slot, Work
from polyglot_id.models.words.kernel.vectors import prefetch_row, row_of
from polyglot_id.models.words.layout import TEXT_SHARE, UNKNOWN_ROW, WORD_PAYLOAD_BITS
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.rules import MAX_WORDS

_LONGEST_NAME, _ORDINARY_IN_A_NAME = 5, 2  # words
# An ordinary word has this share or more, or has no capital although an earlier one did.
_ORDINARY_SHARE, _LAST_CAPITAL = 10, ord("Z")


@inlined
def _row_for(script: BoundScript, payload: int) -> Bytes:
    return row_of(script.rows, script.width, select(payload != MISSING, payload, UNKNOWN_ROW))


@inlined
def word_row(script: BoundScript, key: int) -> Bytes:
    """One word's row, for a script that has tables."""
    bucket = bucket_of(script.buckets, script.bucket_count, key)
    return _row_for(script, find(bucket, tag_of(key, WORD_PAYLOAD_BITS), WORD_PAYLOAD_BITS))


@inlined
def latin_share(model: BoundModel, reader: Reader, word: Word) -> int:
    """How much of a mixed text a Latin word makes up. Names and brands count for little."""
    script = model.scripts[LATIN]
    if len(script.rows) and word.end - word.start > 1:
        return word_row(script, word_key(reader, word))[script.width + TEXT_SHARE]
    return WORD_WEIGHT // 3


@compiled_once
def latin_weight(model: BoundModel, reader: Reader, text: Text) -> int:
    """The same for all of a text's Latin words."""
    weight = heaviest = latin_words = ordinary = 0
    cased = False
    for number in range(text.first, text.last):
        word = reader.words[number]
        if word.script == LATIN:
            share = latin_share(model, reader, word)
            initial = text.source[word.start - text.offset]
            ordinary += (share >= _ORDINARY_SHARE) | cased & (initial > _LAST_CAPITAL)
            cased |= initial <= _LAST_CAPITAL
            if share <= WORD_WEIGHT:  # only common words show that there is a sentence
                share = min(share, WORD_WEIGHT // 2)
            weight, heaviest, latin_words = weight + share, max(heaviest, share), latin_words + 1
    # One common word may be part of a name, as Pro is. Many words are text, however rare.
    beyond_a_name = max(latin_words - _LONGEST_NAME, ordinary - _ORDINARY_IN_A_NAME)
    return max((weight - heaviest) * 5 // 8, beyond_a_name * WORD_WEIGHT)


@inlined
def start_lookups(lookups: Lookups) -> None:
    lookups.listed = lookups.looked_up = lookups.unknown_before[0] = 0


@inlined
def list_word(model: BoundModel, work: Work, kind: int, word: int, number: int) -> int:
    """List a word at `number`, to be looked up in a script's table. Returns its key."""
    key, script = word_key(work.reader, work.reader.words[word]), model.scripts[kind]
    lookups = work.lookups
    lookups.buckets[number] = bucket_of(script.buckets, script.bucket_count, key)
    lookups.tags[number] = tag_of(key, WORD_PAYLOAD_BITS)
    lookups.words[number], lookups.kinds[number] = word, kind
    return key


@inlined
def list_words(model: BoundModel, work: Work, slot: Slot, stride: int) -> None:
    """List every `stride`th word of a text that is in its script."""
    kind, word, last, last_key = slot.kind, slot.text.first, slot.text.last, 0
    stride = max(stride, (last - word) // MAX_WORDS + 1 | 1)
    slot.first_listed = listed = work.lookups.listed
    last = last if len(model.scripts[kind].rows) else word
    while word < last:
        key = list_word(model, work, kind, word, listed)
        # Saying a word again tells nothing new.
        listed += (work.reader.words[word].script == kind) & (key != last_key)
        word, last_key = word + stride, key
    slot.last_listed = work.lookups.listed = listed


@inlined
def find_rows(model: BoundModel, lookups: Lookups) -> None:
    """Find the rows of the newly listed words, and note those that are unknown."""
    first, last = lookups.looked_up, lookups.listed
    for number in range(first, last):  # the tighter the loop, the more of these overlap
        prefetch(lookups.buckets[number], 0)
    find_all(lookups.buckets[first:last], lookups.tags[first:last], WORD_PAYLOAD_BITS)
    unknown = lookups.unknown_before[first]
    for number in range(first, last):
        payload = lookups.tags[number]
        lookups.rows[number] = _row_for(model.scripts[lookups.kinds[number]], payload)
        lookups.unknown[unknown] = lookups.words[number]
        lookups.unknown_before[number + 1] = unknown = unknown + (payload == MISSING)
    for number in range(first, last):
        prefetch_row(lookups.rows[number])
    lookups.looked_up = last


@inlined
def count_unknown(lookups: Lookups, first: int, last: int) -> int:
    return lookups.unknown_before[last] - lookups.unknown_before[first]
