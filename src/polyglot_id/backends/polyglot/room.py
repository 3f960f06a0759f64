"""The default backend's scratch memory, by byte offset, after the areas for reading a text."""

from polyglot_id.backends.polyglot.layout import MAX_WIDTH
from polyglot_id.backends.polyglot.plan import MAX_WORDS
from polyglot_id.backends.polyglot.spell import SPELL_ROOM
from polyglot_id.backends.polyglot.viterbi import MAX_STEPS, SEARCH_BYTES
from polyglot_id.text.reader import MAX_LETTERS
from polyglot_id.text.room import MAX_SCRUBBED, READER_BYTES, Room, lay_out

TOTALS, COSTS, STATE, SIGNAL_ROOM, _end = lay_out(
    READER_BYTES, 2 * MAX_WIDTH, 2 * MAX_WIDTH, 64, 64
)
LETTERS, SPELLING, CANDIDATES, _end = lay_out(_end, 8 * MAX_LETTERS, 8 * SPELL_ROOM, 32 * MAX_WIDTH)
ROWS, CHOSEN, SAMPLE, TEXT_BYTES = lay_out(_end, 8 * MAX_WORDS + 64, 8 * MAX_WORDS + 64, 1024)

# A batch has this many texts under way at once, each in a room of TEXT_BYTES.
STAGES = 3
JOB, RUNNERS_UP, _end = lay_out(STAGES * TEXT_BYTES, 128, 64)
RANKED_LABELS, RANKED_CONFIDENCES, _end = lay_out(_end, 4 * MAX_WIDTH, 8 * MAX_WIDTH)
# Spans work in the first of those, and in these.
SEARCH, ORIGINS, _end = lay_out(_end, SEARCH_BYTES, 8 * MAX_SCRUBBED)
SCRIPT_SEGMENTS, LABEL_SEGMENTS, SPANS, _end = lay_out(
    _end, 16 * MAX_STEPS, 16 * MAX_STEPS, 32 * MAX_STEPS
)

room = Room(_end)
