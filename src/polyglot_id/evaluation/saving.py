"""Write a study's files."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from polyglot_id._core.atomic import replacing


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a file whole or not at all, so that a failure leaves an earlier one as it was."""
    path = Path(path)
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_text(text, "utf-8")
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        if path.exists():  # it may be private, since it quotes the sample
            partial.touch()
            shutil.copymode(path, partial)
        partial.write_text(text, "utf-8", errors="replace")
