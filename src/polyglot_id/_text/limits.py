"""How much of a text is read."""

MAX_CHARACTERS = 16_384
"""A longer text is answered from an excerpt."""
EXCERPT_CHARACTERS = 4096
LONGEST_CLEANED = 1 << 23
"""The excerpt is chosen from the prose among this many characters, spread over the text."""

MAX_BYTES = 4 * MAX_CHARACTERS
GROWTH = 2
"""Scrubbed text is at most this many times as long."""
MAX_LETTERS = 40
"""Of a word, for its spelling."""
SPAN_CHARACTERS = 8192
"""The most that is searched for spans at once. Its words then fit the search's 16-bit steps."""
