"""Take the markup out of a long page before it is cut up: a part can't tell it is in a script."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from polyglot_id._native.jit import kernel, start_of
from polyglot_id._native.machine import byte
from polyglot_id._text.noise import tag_end

_SPACE, _LESS = b" <"


def blank_tags(text: str) -> str:
    """`text` with a space for each character of its tags, comments, scripts and style sheets."""
    data = np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)
    return str(data[: _blank_tags(data)].data, "utf-8", "surrogatepass")


@kernel
def _blank_tags(data: NDArray[np.uint8]) -> int:
    text, written, end = start_of(data), 0, 0
    for at in range(len(data)):
        code = byte(text, at)
        if code == _LESS and at >= end:
            end = tag_end(text, at, len(data))
        data[written] = _SPACE if at < end else code
        written += at >= end or code & 0xC0 != 0x80
    return written
