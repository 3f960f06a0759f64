"""Which script a text's prose is in. Names, quotations and symbols may be in any other.

The words of each script are a part of the text. A part's score is a weighted sum of the logs of
some counts, and the scores' softmax is the chance that each part is the prose. Where there are
only letters that stand alone, it may also be that none is.
"""

from __future__ import annotations

from polyglot_id._native.memory import Record
from polyglot_id._text.characters import CYRILLIC, GREEK, HAN, HANGUL, LATIN
from polyglot_id.models.words.layout import STEPS_PER_NAT


class Part(Record):
    """What is counted of one script's words. Pairs of Han characters are left out."""

    present: int  # always 1
    size: int  # the sum of their weights, without the letters that stand alone
    only_lone: int
    stray: int  # letters that stand alone, and are no ideograph or Korean syllable
    common: int
    familiar: int
    unknown: int
    names: int  # by the model's knowledge of them
    foreign: int  # rare in the script's likeliest language
    capitalised: int
    lower_case: int  # in a text that has capitals
    hiragana: int
    katakana: int
    runs: int  # stretches with no word of another script
    attached: int  # runs that touch the word before, as particles do
    quoted: int  # runs that follow a quotation mark or a bracket
    opens: int  # the text
    closes: int


COUNTS = len(Part.__annotations__)
FAMILIES = (LATIN, HAN, HANGUL, GREEK, CYRILLIC)
"""These scripts have their own rows of weights, and the next row is for all others."""
NO_PROSE_ROW = len(FAMILIES) + 1
"""The last row has a weight for being there, and one for the text having digits or symbols."""

COMMON, FAMILIAR, FOREIGN = 7 * STEPS_PER_NAT, 10 * STEPS_PER_NAT, 2 * STEPS_PER_NAT
NAME_SHARE = 5
FIRST_SYLLABLE = 0x3400  # from here on, one character is often a word
OPENING_MARKS = "\"'(«“„‘「『《（["
SYMBOLS = "0123456789=<>+/^_\\()"

# A part of this many words, and this many times the size of the rest, is the prose for certain.
PLAIN_WORDS, PLAIN_LEAD = 8, 4
LEAST_CHANCE = 1e-3
"""Below this, the second likeliest script is not scored."""


def family_of(script: int) -> int:
    return FAMILIES.index(script) if script in FAMILIES else len(FAMILIES)
