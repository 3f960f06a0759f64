"""The memory that the default model works in."""

from __future__ import annotations

from polyglot_id._native.memory import (
    Array,
    Bytes,
    Int16,
    Int32,
    Record,
    Scratch,
    UInt16,
    UInt32,
    area,
)
from polyglot_id._text.characters import KINDS
from polyglot_id._text.kernel.scratch import (
    BLOCK_BYTES,
    GROUP_TEXTS,
    MAX_SCRUBBED,
    SAMPLE_BYTES,
    Reader,
    Text,
)
from polyglot_id._text.limits import MAX_LETTERS
from polyglot_id.models.words.familiarity import Signals
from polyglot_id.models.words.judge import JUDGE_UNITS, MOST_CANDIDATES, RARE_CANDIDATES
from polyglot_id.models.words.layout import LANES, MAX_WIDTH, ORDER
from polyglot_id.models.words.profiles import ENOUGH_GRAMS, MAX_LANES, MOST_WORDS
from polyglot_id.models.words.records import Answer, Hearing
from polyglot_id.models.words.rules import MAX_WORDS
from polyglot_id.models.words.script_choice import UNITS, Part

# What a text needs next.
(
    TO_SAMPLE,  # split it, or a sample if it is long
    TO_READ,  # split all of a long one
    TO_SKIM,  # list some of its words, which are already split
    TO_LIST,  # list all its words
    TO_SUM,  # add up their rows
    TO_DECIDE,  # decide again, as more words are spelled
    DONE,
) = range(7)

SPELLED_TOGETHER = 32
POSTINGS_A_PASS = 2048
_POSITIONS = SPELLED_TOGETHER * (MAX_LETTERS + 1)
_LISTED = 3 * MAX_WORDS * GROUP_TEXTS  # for first passes, all words and the rival script


class Slot(Record):
    """One text of a group, on its way to an answer."""

    text: Text
    whole: Bytes
    step: int
    if_in_doubt: int  # the step after a first pass that is not enough; DONE if this is none
    kind: int  # the script being scored
    chance: float  # that the prose is in it
    is_thinned: int  # its repeats are dropped
    rival_kind: int
    rival_chance: float
    first_listed: int  # its words among the `Lookups`
    last_listed: int
    spelled: int  # how many of the unknown ones are spelled out
    surprises: int  # the sum over all its words
    answer: Answer
    clarity: float  # the answer's confidence within its script
    total: float  # the odds of the labels in reach, against the best
    doubt: float  # the odds that it is in no known language
    top: int  # the likeliest column
    column: int  # the likeliest that is permitted
    gate: float  # the log-odds that it is in no column's language
    column_chance: float  # that it is in one; 1 unless it was judged
    pick_count: int
    signals: Signals
    totals: Array[UInt16] = area(MAX_WIDTH)  # the sum of its words' costs
    sample: Bytes = area(SAMPLE_BYTES + BLOCK_BYTES)
    picks: Array[Answer] = area(MOST_CANDIDATES)  # the judge's languages and shares, best first
    hearing: Hearing


class Profiler(Record):
    """A text's words and trigrams, and their sums by lane."""

    word_count: int
    byte_count: int  # of those words
    gram_count: int
    keys: Array[int] = area(MOST_WORDS)
    letters: Array[Int32] = area(MAX_LETTERS + 2)
    gram_rows: Array[Int32] = area(ENOUGH_GRAMS + MAX_LETTERS)
    best_lanes: Array[int] = area(RARE_CANDIDATES)
    best_costs: Array[int] = area(RARE_CANDIDATES)
    shared_units: Array[float] = area(JUDGE_UNITS)  # what the text's inputs give them
    units: Array[float] = area(JUDGE_UNITS)
    word_totals: Array[UInt16] = area(MAX_LANES + LANES)
    gram_totals: Array[UInt16] = area(MAX_LANES + LANES)
    high_totals: Array[UInt16] = area(MAX_LANES // 2)
    costs: Array[UInt16] = area(LANES)
    gram_fraction: Array[UInt16] = area(1)  # `gram_count`, as `scale` takes it


class Lookups(Record):
    """The words that a group looks up, as columns. Each pass over one prefetches for the next."""

    listed: int
    looked_up: int
    words: Array[Int32] = area(_LISTED)  # in `Reader.words`
    kinds: Array[Int32] = area(_LISTED)  # whose table to look in
    tags: Array[UInt32] = area(_LISTED)  # and then the payloads that they find
    buckets: Array[Array[UInt32]] = area(_LISTED)
    rows: Array[Bytes] = area(_LISTED)
    unknown_before: Array[Int32] = area(_LISTED + 1)
    unknown: Array[Int32] = area(_LISTED)  # the words that have no row of their own


class Position(Record):
    """A letter of a word, or its end."""

    keys: Array[int] = area(ORDER)  # of the n-grams that end here, shortest first
    first_cost: Int32  # of its word, in `Speller.costs`
    payload: Int32  # of its longest n-gram that has a row


class Gram(Record):
    position: Int32
    order: Int32  # an index of `Position.keys`


class PostingList(Record):
    start: Int32  # among a script's postings
    position: Int32


class Speller(Scratch):
    letters: Array[Int32] = area(SPELLED_TOGETHER * MAX_LETTERS)
    bounds: Array[int] = area(SPELLED_TOGETHER + 1)  # of each word's letters
    costs: Array[UInt16] = area(SPELLED_TOGETHER * MAX_WIDTH)
    positions: Array[Position] = area(_POSITIONS)
    rows: Array[Bytes] = area(_POSITIONS)
    wanted: Array[Gram] = area(_POSITIONS)
    tags: Array[UInt32] = area(_POSITIONS)
    buckets: Array[Array[UInt32]] = area(_POSITIONS)
    lists: Array[PostingList] = area(ORDER * _POSITIONS + 1)
    places: Array[UInt16] = area(POSTINGS_A_PASS + LANES)  # in `costs`, for each posting
    weights: Array[Int16] = area(POSTINGS_A_PASS + LANES)


class Request(Record):
    """A word to spell, and the costs that it adds to."""

    word: int
    totals: Array[UInt16]


class Candidate(Record):
    """A language in reach."""

    column: int  # its likeliest
    odds: float  # of that column
    mass: float  # the odds of its columns that are within the margin


class ScriptPart(Record):
    kind: int
    prose_size: int  # with words that have a capital counted for half
    counts: Part
    own: Array[float] = area(UNITS)  # what it gives its own hidden units
    rest: Array[float] = area(UNITS)  # and those of the others


class Tally(Record):
    key: int
    uses: int


class Work(Scratch):
    request_count: int
    candidate_count: int
    pending: Array[int] = area(GROUP_TEXTS)  # the slots that are not done
    costs: Array[UInt16] = area(MAX_WIDTH + LANES)  # of the text being decided, with the priors
    candidates: Array[Candidate] = area(MAX_WIDTH)
    ranking: Array[Answer] = area(2 * MAX_WIDTH)
    rival_ranking: Array[Answer] = area(2 * MAX_WIDTH)
    merged_ranking: Array[Answer] = area(2 * MAX_WIDTH)
    slots: Array[Slot] = area(2 * GROUP_TEXTS)  # the texts, and then their rival scripts
    parts: Array[ScriptPart] = area(KINDS)
    targets: Array[Array[UInt16]] = area(SPELLED_TOGETHER)  # of the words in `speller`
    column_ranking: Array[Answer] = area(MAX_WIDTH)
    profiler: Profiler
    speller: Speller
    requests: Array[Request] = area(MAX_WORDS * GROUP_TEXTS)
    lookups: Lookups
    tallies: Array[Tally] = area(8 * MAX_SCRUBBED)
    reader: Reader
