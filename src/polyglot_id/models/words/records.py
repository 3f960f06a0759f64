"""The records that pass between Python and the default model's kernels."""

from __future__ import annotations

from polyglot_id._native.memory import (
    Array,
    Bytes,
    Float32,
    Int16,
    Int32,
    Record,
    UInt16,
    UInt32,
    area,
)
from polyglot_id._text.characters import SCRIPT_NAMES
from polyglot_id.models.words.familiarity import ENOUGH_WORDS, Signals
from polyglot_id.models.words.judge import (
    FIT_INPUTS,
    MOST_CANDIDATES,
    TEXT_INPUTS,
    Fit,
    Judge,
    Reading,
)
from polyglot_id.models.words.layout import FAMILIARITY_TERMS, SPELLING_KNOTS
from polyglot_id.models.words.rules import MAX_WORDS
from polyglot_id.models.words.script_choice import Network


class Column(Record):
    """One label of a script, under a policy."""

    # Its index among the answers, or NO_LABEL. The two differ only for Chinese.
    simplified: Int32
    traditional: Int32
    language: Int32  # a number that its language's labels share
    # Within this cost of the best, it is not enough to take the best column for the answer.
    needs_listing: Int32
    is_romanised: Int32
    rounding: float  # the odds that rounding its prior cost lost
    prior: float
    unseen: float
    entropy: float
    crowding: float
    gate: float  # a text is judged if its log-odds are above this


class Lane(Record):
    """One profile's label, and its fields of `Fit`."""

    label: int
    gram_bias: float
    prior: float
    size: float
    usual_words: float
    usual_hits: float
    usual_grams: float


class BoundProfiles(Record):
    first_rare: int  # the lanes before it are columns
    stride: int  # the bytes of a row of `grams`
    bounds: Array[UInt32]
    postings: Array[UInt16]
    grams: Bytes
    gram_costs: Array[UInt16]  # these two are padded by a vector's worth
    start_costs: Array[UInt16]  # the prior and the user's odds
    odds: Array[Float32]  # what the policy multiplies each by
    lanes: Array[Lane]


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
    only_rare: int  # no column may be the answer
    likeliest: int  # the column with the highest prior
    code_columns: Array[int]  # those that signs of code speak for
    bucket_count: int
    buckets: Array[UInt32]
    rows: Bytes
    prior_costs: Array[UInt16]  # the prior and the user's odds; NEVER for padding
    blocked: Array[UInt16]  # NEVER if a column may not be the answer, else 0
    word_costs: Array[UInt16]  # a row for the wary search for spans, and one for the ready
    columns: Array[Column]
    grams: Grams
    profiles: Array[BoundProfiles]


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
    none_odds: float  # what the policy multiplies the chance of a language that we lack by
    neutral_form: int  # TRADITIONAL if Chinese that both forms share is called that
    network: Array[Network]  # one of each. They lie elsewhere, as each hint copies this record
    judge: Array[Judge]
    odds: Array[float]  # by cost, from -MOST_AHEAD
    gate: Array[float] = area(FAMILIARITY_TERMS)
    slopes: Array[UInt16] = area(len(SPELLING_KNOTS))  # over 65536
    familiarity: Array[float] = area(FAMILIARITY_TERMS)
    damping: Array[UInt16] = area(MAX_WORDS + 1)  # by words, over 65536; 0 is lone grammar
    lengths: Array[float] = area(ENOUGH_WORDS + 1)  # by number of words: `Signals.length`
    scripts: Array[BoundScript] = area(len(SCRIPT_NAMES))


class Answer(Record):
    label: int
    confidence: float


class Hearing(Record):
    """The judge's candidates for one text, and its inputs."""

    count: int
    column: int  # the candidate that stands for the first stage
    reading: Reading
    candidates: Array[Answer] = area(MOST_CANDIDATES)  # with odds for confidences
    fits: Array[Fit] = area(MOST_CANDIDATES)
    text_inputs: Array[float] = area(TEXT_INPUTS)
    fit_inputs: Array[float] = area(MOST_CANDIDATES * FIT_INPUTS)


class Measured(Record):
    """What training learns of how a text was answered."""

    kind: int  # its script; 0 if it was not scored
    top: int
    gate: float
    is_judged: int
    signals: Signals
    hearing: Hearing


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
