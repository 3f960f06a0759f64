"""Lines from a stream, in batches, as soon as they arrive."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from io import BufferedIOBase

from polyglot_id.errors import DataError

MAX_LINE_CHARACTERS = 1 << 27
_READ_BYTES = 1 << 19


def line_batches(stream: BufferedIOBase, encoding: str, errors: str) -> Iterator[list[str]]:
    """Only a line feed ends a line, so the answers line up with what `wc -l` and `paste` see."""
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    unfinished: list[str] = []
    lines_read = waiting = 0
    while True:
        data = stream.read1(_READ_BYTES)
        try:
            *lines, rest = decoder.decode(data, final=not data).split("\n")
        except UnicodeError as error:
            line = lines_read + data[: getattr(error, "start", 0)].count(b"\n") + 1
            raise DataError(
                f"Line {line} of standard input is not {encoding}. Pass its encoding, as in "
                "--encoding cp1252 or --encoding utf-16, or pass --skip-invalid-bytes."
            ) from error
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished, waiting, lines_read = [], 0, lines_read + len(lines)
            yield lines
        unfinished.append(rest)
        waiting += len(rest)
        if waiting > MAX_LINE_CHARACTERS:
            raise DataError(
                f"Line {lines_read + 1} of standard input is over {MAX_LINE_CHARACTERS:,} "
                "characters long. Give one text to a line."
            )
        if not data:
            if waiting:
                yield ["".join(unfinished)]
            return
