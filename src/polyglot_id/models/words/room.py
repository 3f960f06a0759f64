"""The default backend's scratch memory, by byte offset, after the areas for reading."""

from polyglot_id._text.reader import MAX_LETTERS, TEXT_FIELDS
from polyglot_id._text.room import GROUP_TEXTS, MAX_SCRUBBED, READER_BYTES, Room, lay_out
from polyglot_id._text.sample import SAMPLE_BYTES
from polyglot_id.models.words.layout import MAX_WIDTH
from polyglot_id.models.words.plan import MAX_SPELLED, MAX_WORDS
from polyglot_id.models.words.spell import MOST_WORDS, SPELL_BYTES
from polyglot_id.models.words.viterbi import MAX_STEPS, SEARCH_BYTES

# Each text of a group has a slot: the reader's record, these int64s, and its costs by column.
(
    STEP,  # what it needs next
    WHOLE,  # the address and size of all its bytes
    WHOLE_SIZE,
    KIND,  # the script being scored
    IF_IN_DOUBT,  # the step after a glance that is not enough; DONE if this is no glance
    FIRST_LISTED,  # its words in the lists below
    LAST_LISTED,
    SPELLED,  # how many of the unknown ones are spelled out
    SURPRISES,  # the sum of all their surprises
    NUMBER,  # in the group
) = range(TEXT_FIELDS, TEXT_FIELDS + 10)
SLOT_TOTALS = 128
SLOT_BYTES = SLOT_TOTALS + 2 * MAX_WIDTH
# Steps: glance at it; split all of a long one; list all its words; sum their rows; weigh it again.
TO_GLANCE, TO_READ, TO_LIST, TO_SUM, TO_WEIGH, DONE = range(6)

COUNTS, SIGNAL_ROOM, PENDING, _end = lay_out(READER_BYTES, 64, 64, 8 * GROUP_TEXTS)
# COUNTS holds how many words are listed, how many of those are looked up, and the requests.
LISTED, LOOKED_UP, REQUESTED = range(3)
RANKED_LABELS, RANKED_CONFIDENCES, COSTS, CANDIDATES, SLOTS, _end = lay_out(
    _end, 4 * MAX_WIDTH, 8 * MAX_WIDTH, 2 * MAX_WIDTH + 64, 32 * MAX_WIDTH, SLOT_BYTES * GROUP_TEXTS
)
LETTERS, BOUNDS, TARGETS, REQUESTS, SPELLING, SAMPLES, _end = lay_out(
    _end,
    4 * MAX_LETTERS * MOST_WORDS,
    8 * MOST_WORDS + 64,
    8 * MOST_WORDS,
    16 * MAX_SPELLED * GROUP_TEXTS,
    SPELL_BYTES,
    SAMPLE_BYTES * GROUP_TEXTS,
)
# The listed words, as columns of int64s. A text's glances list fewer than MAX_WORDS.
TAGS, OWNERS, ROWS, CHOSEN, UNKNOWN_BEFORE, UNKNOWN, _end = lay_out(
    _end, *[8 * (2 * MAX_WORDS * GROUP_TEXTS + 80)] * 6
)
# Spans work in these too.
SCORED_WORDS = 64  # at a time
SPELLED_COSTS, SEARCH, ORIGINS, _end = lay_out(
    _end, 2 * MAX_WIDTH * SCORED_WORDS, SEARCH_BYTES, 8 * MAX_SCRUBBED
)
SCRIPT_SEGMENTS, LABEL_SEGMENTS, SPANS, _end = lay_out(
    _end, 16 * MAX_STEPS, 16 * MAX_STEPS, 32 * MAX_STEPS
)

room = Room(_end)
