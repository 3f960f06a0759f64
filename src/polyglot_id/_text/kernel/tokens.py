"""The words of texts, for training."""

from __future__ import annotations

from polyglot_id._native.compiler.language import kernel
from polyglot_id._native.memory import Array, Bytes, Int32
from polyglot_id._text.kernel.reader import is_capitalised, read_text
from polyglot_id._text.kernel.scratch import Reader
from polyglot_id._text.kernel.words import read_letters, word_key
from polyglot_id._text.token import Token


@kernel
def tokenize(
    reader: Reader,
    table: Array[Int32],
    data: Bytes,
    starts: Array[int],
    ends: Array[int],
    tokens: Array[Token],
    letters: Array[Int32],
) -> int:
    """Write each word's token, and its letters after those before. Returns how many words."""
    count = used = 0
    for line in range(len(starts)):
        text = read_text(reader, table, data[starts[line] : ends[line]], False, False)
        for number in range(text.first, text.last):
            word, token = reader.words[number], tokens[count]
            token.key, token.line, token.script = word_key(reader, word), line, word.script
            token.length = read_letters(reader, word, letters[used:])
            token.capitalised = is_capitalised(reader, text, word)
            count, used = count + 1, used + token.length
    return count
