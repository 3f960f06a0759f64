"""Texts to try cleaning on, and the words that come of it."""

from hypothesis import strategies as st

from polyglot_id._text.clean import clean_one
from polyglot_id._text.plain import split

_LETTERS = [*"aAbéÉяЯ漢字のｶﾞ한\u0301\u0323\u200b\0𝐀ßﬁωツ¨", "ooo", "word ", "a b c ", "Ã©", "Ð"]
_MARKS = [*" \t\n\n'’\".,:;/@#_<>&=1()[]{}\\$`~%^-¯•", "\r\n", "  ", "```", "~~~", "$$", "\n```\n"]
_MARKUP = """
<script> </script> <code> </code> <a\tb=" <id>x </id> <!-- --> <![CDATA[ &amp; &#233; \\[ \\] \\(
\\begin{align} \\end{align} \\emph{ {\\c \\'e \\u00e9 \\n =C3=A9 =20 %D0 {"a": ={ name: import
TypeError: INFO http:// data:a
"""

any_text = st.text(st.characters(exclude_categories=()), max_size=200)
# Enough of each awkward kind to meet every other, across the 64-byte blocks.
_pieces = st.sampled_from([*_LETTERS, *_MARKS, *_MARKUP.replace("\n", " ").strip().split(" ")])
marked_up = st.lists(_pieces, max_size=120).map("".join)


def words_of(text):
    return [word.letters for word in split(text) if not word.is_pair]


def voting_words(text):
    return words_of(clean_one(text)[0])
