"""The memory that reading needs."""

from __future__ import annotations

from polyglot_id._native.memory import Array, Bytes, Int32, Record, Scratch, UInt16, area
from polyglot_id._text.limits import GROWTH, MAX_BYTES

BLOCK_BYTES = 64
"""Text is searched this many bytes at a time, with a bit of an integer for each."""
MAX_SCRUBBED = GROWTH * MAX_BYTES

# Texts are read in groups. A group is full at this many texts, or once it has this many bytes.
GROUP_TEXTS, GROUP_BYTES = 32, 1 << 15
SAMPLE_BYTES = 1024

# Each text may be there as a sample and whole: each raw, as prose and scrubbed, and all padded.
_PADDING = 4 * BLOCK_BYTES
_CAPACITY = (2 + GROWTH) * (GROUP_BYTES + MAX_BYTES + (SAMPLE_BYTES + _PADDING) * GROUP_TEXTS)


class Marks(Record):
    """What is known of one block. Each field but the last has a bit for each byte."""

    starts: int
    ends: int  # the byte after a word
    after_other: int  # the byte after a letter that is not Latin
    apostrophes: int
    suspects: int  # what may need scrubbing
    structure: int  # what may belong to markup, an escape or lines of code
    spaced: int  # the last of several letters that stand apart
    pair_ends: int  # ends of a Han pair, as well as of its second character
    first_word: int  # of those that end in this block


class Word(Record):
    """A Han or kana character is a word, and so is each pair of Han characters."""

    script: Int32
    start: Int32  # these three are offsets in `Reader.folded`
    end: Int32
    letters_end: Int32  # before `end` if the word closes with an apostrophe
    run: Int32  # the word at which the script last changed


class Text(Record):
    source: Bytes  # if it was changed, in the reader and only until the next text that is
    is_changed: int
    is_scrubbed: int  # so that its bytes have moved
    code_signs: int  # in what was kept of it
    offset: int  # of its copy in `Reader.folded`
    first: int  # its words are from this one up to `last`, which is not among them
    last: int


class Scrubber(Record):
    """What scrubbing carries from one character to the next."""

    token_end: int  # these three are of the last that was looked at, so that none is twice
    picture_end: int
    word_end: int
    script: int  # in which to read that word's look-alikes, or 0
    last: int  # the character that was last written
    last_start: int
    last_kind: int


class Packer(Scratch):
    spill: Array[int] = area(16)
    characters: Bytes = area(1024)
    utf8: Bytes = area(MAX_BYTES + BLOCK_BYTES)


class Reader(Scratch):
    table: Array[Int32]  # see `characters.py`
    bytes_added: int  # to `folded`
    bytes_split: int
    word_count: int
    text: Text  # for those who read one at a time
    scrubber: Scrubber
    codes: Array[UInt16] = area(BLOCK_BYTES)
    folded: Bytes = area(_CAPACITY)  # the texts in lower case, with spaces between them
    kinds: Bytes = area(_CAPACITY)  # for each byte outside ASCII, its character's kind
    marks: Array[Marks] = area(_CAPACITY // BLOCK_BYTES)
    prose: Bytes = area(MAX_BYTES)
    scrubbed: Bytes = area(MAX_SCRUBBED + BLOCK_BYTES)
    origins: Array[Int32] = area(MAX_SCRUBBED + 1)  # where each byte of `scrubbed` came from
    packer: Packer
    words: Array[Word] = area(2 * _CAPACITY)  # a byte that is not UTF-8 can end a word and a pair
