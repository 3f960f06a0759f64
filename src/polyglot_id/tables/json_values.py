"""JSON as programs write it. Python's has NaN and halves of surrogate pairs, as msgspec's can't."""

from __future__ import annotations

import json
import re
from typing import Any

import msgspec

NOT_JSON = (ValueError, msgspec.DecodeError)  # which is no ValueError before msgspec 0.21

# An escaped backslash or a whole pair, which stay, or else half of a pair.
_SURROGATE = re.compile(
    rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", flags=re.IGNORECASE
)


def decode_json(text: bytes) -> Any:
    """Half a surrogate pair, which Arrow can't hold, becomes U+FFFD."""
    try:
        return msgspec.json.decode(text)
    except NOT_JSON:
        return json.loads(_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", text))
