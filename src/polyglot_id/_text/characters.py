"""What each code point is to us. `scripts/make_character_table.py` writes the table.

The table ships with the package, so answers don't depend on Python's Unicode version.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

TABLE_PATH = Path(__file__).parent.parent / "data" / "characters.safetensors"

# An entry holds a plain form, in lower case for a letter, and then five flags and a kind.
LETTER_MASK = (1 << 18) - 1
SIMPLIFIED, TRADITIONAL = 1 << 18, 1 << 19  # a Han character that only one of the two has
CHANGES_CASE = 1 << 20  # to a letter of as many bytes
COMPOSES_SECOND = 1 << 21
COMPOSES_FIRST = 1 << 22
KIND_SHIFT = 23

SEPARATOR = 0
CONTROL = 1  # a separator that other libraries choke on
APOSTROPHE = 2
INVISIBLE = 3  # also vowel points, which most writers leave out
VARIANT = 4  # a styled letter or ligature; the entry points to its plain spelling
ACCENT = 5
SPACING_ACCENT = 6  # such as ¨; the entry has its combining form
SYMBOL = 7  # a separator that emoticons are drawn with
# The kind of a letter is its script. The table's metadata names the rest.
LATIN, HAN, KANA, HANGUL, GREEK, THAI, LAO, KHMER, MYANMAR = range(8, 17)
FIXED_SCRIPTS = ("Latn", "Hani", "Kana", "Hang", "Grek", "Thai", "Laoo", "Khmr", "Mymr")
SHARED_KINDS = {"Hans": HAN, "Hant": HAN, "Jpan": HAN, "Kore": HANGUL}
KINDS = 256
MISREAD = 1
"""Composed with a character of Windows-1252, this gives its byte."""
KEY_SEEDS = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D  # of a word's hash, which models store
WORD_WEIGHT = 16

# The table is one int32 array of four parts, at these offsets.
LAST_CODE = 0x33480  # the entry for every later code point, none of which is a letter
SPELLINGS = LAST_CODE + 1  # zero-ended runs of code points
COMPOSITIONS = SPELLINGS + 0x4000  # (key, code point) pairs, open addressing; twins too
ENTITIES = COMPOSITIONS + 0x10000  # likewise
MAP_SLOTS = 0x8000
TABLE_SIZE = ENTITIES + 2 * MAP_SLOTS


with safe_open(TABLE_PATH, "numpy") as _file:
    TABLE: NDArray[np.int32] = _file.get_tensor("table")
    SCRIPT_NAMES = tuple(_file.metadata()["scripts"].split(","))
    """The ISO 15924 code of each kind; empty for kinds that are not letters."""
CYRILLIC = SCRIPT_NAMES.index("Cyrl")


def map_key(key: int, code: int) -> int:
    """Extend the key of an entry in one of the table's maps by a code point."""
    return (key * 1_000_003 + code) % 0x7FFFFFFF


def script_kind(name: str) -> int:
    """The kind whose words are scored for a label in the script `name`."""
    return SHARED_KINDS.get(name) or SCRIPT_NAMES.index(name)


def plain_forms(lowercase: bool) -> NDArray[np.int32]:
    """For each code point below LAST_CODE, the one that stands for it. White space is a space."""
    codes, entries = np.arange(LAST_CODE, dtype=np.int32), TABLE[:LAST_CODE]
    kinds, forms = entries >> KIND_SHIFT, entries & LETTER_MASK
    plain = np.where(((kinds < APOSTROPHE) | (kinds == SYMBOL)) & (forms > 0), forms, codes)
    variants = np.flatnonzero(kinds == VARIANT)
    single = variants[TABLE[SPELLINGS + forms[variants] + 1] == 0]
    plain[single] = TABLE[SPELLINGS + forms[single]]
    return np.where(kinds[plain] >= LATIN, forms[plain], plain) if lowercase else plain


def word_weight(script: int, size: int) -> int:
    """How much of a text a word of `size` bytes makes up, where an ordinary one is WORD_WEIGHT."""
    if script == HAN:
        return 10 if size <= 4 else 0  # a pair is counted in its characters
    if script == HANGUL:
        return 11 * size // 3
    if THAI <= script <= MYANMAR:  # written without spaces
        return 4 * size // 3
    if size <= 1 + (script != LATIN):  # one letter is more often a symbol than a word
        return 1 if script == GREEK else 6
    return WORD_WEIGHT
