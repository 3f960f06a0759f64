"""Tell simplified from traditional Han, for backends that answer just `zh`."""

from __future__ import annotations

import re
from functools import cache


def han_script(text: str) -> str:
    """`Hans` or `Hant`, by the first common character that only one of them has."""
    match = _telling_characters().search(text)
    return "Hant" if match and match[1] else "Hans"


@cache
def _telling_characters() -> re.Pattern[str]:
    # Each standard lists its common characters first, in a block of their own.
    simplified = _only_in("gb2312", b"\xb0\xa1", b"\xd7\xf9", other="big5")
    traditional = _only_in("big5", b"\xa4\x40", b"\xc6\x7e", other="gb2312")
    return re.compile(f"([{traditional}])|[{simplified}]")


def _only_in(encoding: str, first: bytes, last: bytes, other: str) -> str:
    return "".join(
        han
        for han in map(chr, range(0x4E00, 0xA000))
        if first <= han.encode(encoding, "ignore") <= last and not han.encode(other, "ignore")
    )
