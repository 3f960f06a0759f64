"""Write a file so that readers see all of it or none of it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path, stem: Path | None = None) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block succeeds.

    It is `stem`, on the same disk, then a random part and `PARTIAL`. By default it is hidden
    beside `path`.
    """
    stem = stem or path.with_name(f".{path.name[:50]}")  # a name holds 255 bytes
    partial = stem.with_name(f"{stem.name}.{os.urandom(6).hex()}{PARTIAL}")
    try:
        yield partial
        if path.is_file():
            shutil.copymode(path, partial)  # a private file stays private
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
