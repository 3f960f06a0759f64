"""The files that `evaluate` and `simulate` write."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

import click

from polyglot_id.errors import DataError

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def check_outputs(outputs: list[Path | None], inputs: list[str]) -> None:
    """Refuse, before any work, an output that would replace an input or can't be written."""
    from polyglot_id.tables import find_files

    taken = set()
    for name in inputs:
        with suppress(DataError):  # it need not be a file: reading it will tell
            taken |= {file.path.resolve() for file in find_files([name])}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{path} is an input or the other output. Choose another name.")
        taken.add(path.resolve())
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not (path.exists() or (folder.is_dir() and os.access(folder, os.W_OK))):
            raise click.UsageError(f"{path} can't be written: {folder} is no writable folder.")
