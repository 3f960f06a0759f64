"""Lines from a stream, in batches, as soon as they arrive."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import Utf8Texts
from polyglot_id._core.utf8 import first_fault
from polyglot_id._text.batch import Utf8, encode
from polyglot_id.errors import DataError

MAX_LINE_BYTES = 1 << 29
_READ_BYTES = 1 << 19
_LONG_LINE_BYTES = 2048


class _UndecodableError(Exception):
    """Its argument is how many lines come before the fault, of those not yet given."""


def line_batches(stream: BufferedIOBase, encoding: str, errors: str) -> Iterator[Utf8Texts]:
    """Only a line feed ends a line, so the answers line up with what `wc -l` and `paste` see.

    UTF-8 is checked but not decoded, which would take longer than detecting a page's language.
    """
    blocks = iter(lambda: stream.read1(_READ_BYTES), b"")
    lines_read = 0
    try:
        for data in _whole_lines(
            blocks if encoding == "utf-8" else _recoded(blocks, encoding, errors)
        ):
            if data is None:
                raise DataError(
                    f"Line {lines_read + 1} of standard input is over {MAX_LINE_BYTES >> 20} MiB "
                    "long. Give one text to a line."
                )
            if encoding == "utf-8" and (fault := first_fault(data)) is not None:
                if errors == "strict":
                    raise _UndecodableError(data.count(b"\n", 0, fault))
                data = data.decode(errors=errors).encode()
            array, ends = np.frombuffer(data, np.uint8), _line_ends(data)
            yield Utf8Texts(Utf8(array, np.concatenate([[0], ends[:-1] + 1]), ends))
            lines_read += len(ends)
    except _UndecodableError as error:
        raise DataError(
            f"Line {lines_read + error.args[0] + 1} of standard input is not {encoding}. Pass its "
            "encoding, as in --encoding cp1252 or --encoding utf-16, or pass --skip-invalid-bytes."
        ) from error


def _line_ends(data: bytes) -> NDArray[np.int64]:
    ends = [data.index(b"\n")]
    # A search for each is quicker than NumPy's pass for as long as the lines are long.
    while ends[-1] >= _LONG_LINE_BYTES * len(ends) and ends[-1] + 1 < len(data):
        ends.append(data.index(b"\n", ends[-1] + 1))
    rest = np.frombuffer(data, np.uint8)[ends[-1] + 1 :]
    return np.concatenate([ends, np.flatnonzero(rest == ord("\n")) + ends[-1] + 1])


def _recoded(blocks: Iterator[bytes], encoding: str, errors: str) -> Iterator[bytes]:
    try:
        yield from map(encode, codecs.iterdecode(blocks, encoding, errors))
    except UnicodeError as error:
        before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
        raise _UndecodableError(before.count(b"\n")) from error


def _whole_lines(blocks: Iterator[bytes]) -> Iterator[bytes | None]:
    """Runs of lines, each with its line feed. None stands for a line that is too long."""
    unfinished: list[bytes | memoryview] = []
    waiting = 0
    for block in blocks:
        if end := block.rfind(b"\n") + 1:
            yield b"".join([*unfinished, memoryview(block)[:end]])
            unfinished, waiting = [], 0
        unfinished.append(memoryview(block)[end:])
        waiting += len(block) - end
        if waiting > MAX_LINE_BYTES:
            yield None
    if waiting:
        yield b"".join([*unfinished, b"\n"])
