"""The records that pass between Python and the default model's kernels."""

from __future__ import annotations

from polyglot_id._native.memory import Array, Bytes, Int16, Int32, Record, UInt16, UInt32, area
from polyglot_id._text.characters import KINDS
from polyglot_id.models.words.layout import FAMILIARITY_TERMS, SPELLING_KNOTS
from polyglot_id.models.words.rules import MAX_WORDS, MOST_AHEAD
from polyglot_id.models.words.script_choice import Network


class Column(Record):
    """One label of a script, under a policy."""

    label: Int32  # its index among the answers; NO_LABEL for keyboard mashing
    simplified: Int32  # for traditional Chinese, the index of simplified; else `label`
    language: Int32  # a number that its language's labels share
    # Within this cost of the best, it is not enough to take the best column for the answer.
    needs_listing: Int32
    rounding: float  # the odds that rounding its prior cost lost
    prior: float
    unseen: float
    entropy: float


class Grams(Record):
    width: int
    bucket_count: int
    row_count: int
    buckets: Array[UInt32]
    rows: Bytes
    postings: Array[Int16]


class BoundScript(Record):
    """The tables are empty for a script with a single label, and `width` is 0 if it has none."""

    width: int
    family: int  # its input of the network that chooses a script
    odds: float  # what the policy makes of its chance
    likeliest: int  # the column with the highest prior
    bucket_count: int
    buckets: Array[UInt32]
    rows: Bytes
    prior_costs: Array[UInt16]  # the prior and the user's odds; NEVER for padding
    blocked: Array[UInt16]  # NEVER if a column may not be the answer, else 0
    columns: Array[Column]
    grams: Grams


class DetectionRecipe(Record):
    """Addresses of Python objects."""

    arguments: int  # for `str`
    label: int


class DetectionMaker(Record):
    new_string: int  # the C function behind `str.__new__`
    detection_type: int
    label_name: int
    confidence_name: int
    recipes: Array[DetectionRecipe]  # for `und`, and then for each label


class BoundModel(Record):
    maker: DetectionMaker
    reads_all: int  # every word is read and spelled, as in the reference
    characters: Array[Int32]
    languages: Array[Int32]  # for each label, a number that its language's labels share
    network: Network
    slopes: Array[UInt16] = area(len(SPELLING_KNOTS))  # over 65536
    familiarity: Array[float] = area(FAMILIARITY_TERMS)
    damping: Array[UInt16] = area(MAX_WORDS + 1)  # by number of words, over 65536
    lengths: Array[float] = area(MAX_WORDS + 1)  # by number of words: `Signals.length`
    odds: Array[float] = area(2 * MOST_AHEAD)  # by cost, from -MOST_AHEAD
    scripts: Array[BoundScript] = area(KINDS)


class Answer(Record):
    label: int
    confidence: float


class FoundSpan(Record):
    start: int
    end: int
    label: int
    confidence: float


class CountedGram(Record):
    """An n-gram of the words that a spelling model is fitted to."""

    key: int
    order: int
    context: int  # the n-gram without its last letter
    suffix: int  # without its first
    weight: float
    words: float


ROOT_GRAM, OPENING_GRAM = 0, 1
