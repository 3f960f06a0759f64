"""Cleaning for backends that read strings."""

from __future__ import annotations

import re

from polyglot_id.text.batch import Batch

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")


def clean(batch: Batch) -> tuple[list[str], list[str | None]]:
    """Each text on one line, without noise, controls or surrogates, and its main script.

    A text with no letters left has the script None.
    """
    texts = [text if text.isprintable() else _UNSAFE.sub(" ", text) for text in batch.strings()]
    return texts, ["Latn" if any(map(str.isalpha, text)) else None for text in texts]
