"""Which script a text's prose is in. Names, quotations and symbols may be in any other.

The words of each script are a part of the text. A network with one hidden layer scores each part,
from some counts of it and of the rest, and the scores' softmax is the chance that it is the prose.
Where there are only letters that stand alone, one more part stands for no prose at all. The two
likeliest parts are then scored, and the one that is clearer about its language gains, since brands
and names have none.
"""

from __future__ import annotations

from polyglot_id._native.memory import Array, Record, area
from polyglot_id._text.characters import CYRILLIC, GREEK, HAN, HANGUL, LATIN
from polyglot_id.models.words.layout import STEPS_PER_NAT


class Part(Record):
    """What is counted of one script's words. Pairs of Han characters are left out."""

    size: int  # the sum of their weights, without the letters that stand alone
    only_lone: int
    stray: int  # letters that stand alone, and are no ideograph or Korean syllable
    common: int
    grammar: int  # words as common as "the", in lower case
    familiar: int
    unknown: int
    names: int  # by the model's knowledge of them
    foreign: int  # rare in the script's likeliest language
    capitalised: int
    lower_case: int  # not grammar, in a text that has capitals
    unfinished: int  # its last word is grammar, so the sentence goes on
    numbered: int  # followed by a number, as products are; for no prose, if there are symbols
    hiragana: int
    katakana: int
    runs: int  # stretches with no word of another script
    attached: int  # runs that touch the word before, as particles do
    quoted: int  # runs that follow a quotation mark or a bracket
    opens: int  # the text
    closes: int
    encloses: int  # both, with spaces between it and the rest


COUNTS = len(Part.__annotations__)
FAMILIES = (0, LATIN, HAN, HANGUL, GREEK, CYRILLIC)
"""These scripts each have an input, after the counts. One more is for all others."""
INPUTS, UNITS = COUNTS + len(FAMILIES) + 1, 24
LEAST_CLARITY = 0.02
"""A part's confidence counts as at least this."""


class Network(Record):
    """Its inputs are the logs of one more than each count, and 1 for the script's family."""

    own: Array[float] = area(INPUTS * UNITS)  # from a part's inputs to the hidden units
    rest: Array[float] = area(INPUTS * UNITS)  # from the sum of the other parts' inputs
    out: Array[float] = area(UNITS)
    clarity: Array[float] = area(1)  # the power of a part's confidence that multiplies its chance


COMMON, FAMILIAR, FOREIGN = 7 * STEPS_PER_NAT, 10 * STEPS_PER_NAT, 2 * STEPS_PER_NAT
NAME_SHARE = 5
FIRST_SYLLABLE = 0x3400  # from here on, one character is often a word
OPENING_MARKS = "\"'(«“„‘「『《（["
SYMBOLS = "0123456789=<>+"

# A part of this many words, and this many times the size of the rest, is the prose for certain.
PLAIN_WORDS, PLAIN_LEAD = 8, 4
# The network judges short texts. From this many words on, repeats aside, most of the text decides:
# a part's odds are its size to this power, where a word with a capital counts for half.
LONG_WORDS, SIZE_POWER = 20, 6
MOST_FOR_LETTERS = 0.8
"""Letters that stand alone are never surer than this, whatever their script."""
MOST_FOR_NAMES = 0.5
"""Nor are Latin words that all have capitals, if half end in one too, and some do not."""
LEAST_CHANCE = 0.01
"""Below this, the second likeliest script is not scored."""


def family_of(script: int) -> int:
    """Its input."""
    return COUNTS + (FAMILIES.index(script) if script in FAMILIES else len(FAMILIES))
