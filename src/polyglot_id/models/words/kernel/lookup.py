"""Look a group's words up, in passes that each prefetch for the next."""

from __future__ import annotations

from polyglot_id._native.compiler.intrinsics import count_bits, prefetch, select
from polyglot_id._native.compiler.language import inlined
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.words import word_key
from polyglot_id.models.words.kernel.buckets import MISSING, bucket_of, find, find_all, tag_of
from polyglot_id.models.words.kernel.scratch import Lookups, Slot, Work
from polyglot_id.models.words.kernel.vectors import prefetch_row, row_of
from polyglot_id.models.words.layout import UNKNOWN_ROW, WORD_PAYLOAD_BITS
from polyglot_id.models.words.records import BoundModel, BoundScript
from polyglot_id.models.words.rules import MAX_WORDS


@inlined
def row_for(script: BoundScript, payload: int) -> Bytes:
    return row_of(script.rows, script.width, select(payload != MISSING, payload, UNKNOWN_ROW))


@inlined
def find_word(script: BoundScript, key: int) -> int:
    """The payload of one word, in a script that has tables."""
    bucket = bucket_of(script.buckets, script.bucket_count, key)
    return find(bucket, tag_of(key, WORD_PAYLOAD_BITS), WORD_PAYLOAD_BITS)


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
def list_words(model: BoundModel, work: Work, slot: Slot, stride: int) -> bool:
    """List every `stride`th word of a text that is in its script. Tells if it may repeat itself."""
    kind, word, last, last_key = slot.kind, slot.text.first, slot.text.last, 0
    stride = max(stride, (last - word) // MAX_WORDS + 1 | 1)
    slot.first_listed = listed = work.lookups.listed
    last = last if len(model.scripts[kind].rows) else word
    taken = seen = 0  # `seen` has a bit for each word, and so no more bits than there are words
    while word < last:
        key = list_word(model, work, kind, word, listed)
        taken, seen = taken + 1, seen | 1 << (key & 63)
        # Saying a word again at once tells nothing new.
        listed += (work.reader.words[word].script == kind) & (key != last_key)
        word, last_key = word + stride, key
    slot.last_listed = work.lookups.listed = listed
    # Among many words, even different ones share bits.
    return count_bits(seen) * max(taken + 96, 128) <= 64 * taken - (taken == 0)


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
        lookups.rows[number] = row_for(model.scripts[lookups.kinds[number]], payload)
        lookups.unknown[unknown] = lookups.words[number]
        lookups.unknown_before[number + 1] = unknown = unknown + (payload == MISSING)
    for number in range(first, last):
        prefetch_row(lookups.rows[number])
    lookups.looked_up = last


@inlined
def count_unknown(lookups: Lookups, first: int, last: int) -> int:
    return lookups.unknown_before[last] - lookups.unknown_before[first]
