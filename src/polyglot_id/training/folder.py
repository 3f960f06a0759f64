"""A saved model's folder, and how a run writes to it without harming what is there."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from polyglot_id.errors import ModelError

WEIGHTS, CONFIG, CARD = "model.safetensors", "config.json", "README.md"
REPORT, PAGE = "report.json", "report.html"
LIBRARY = "polyglot-id"
# The config goes in first, to mark the folder as ours. The weights hold all that loading needs,
# so the one rename that replaces them replaces the model.
_FILES = (CONFIG, WEIGHTS, CARD, REPORT, PAGE)
_UNFINISHED, _PREVIOUS = ".unfinished", "previous"


def read_config(folder: Path) -> dict[str, Any] | None:
    """The config of a model that `train` saved, or None if `folder` holds none."""
    try:
        config = json.loads((folder / CONFIG).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return config if isinstance(config, dict) and config.get("library") == LIBRARY else None


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


def check_output(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{folder} is a file, but a model is saved as a folder. Name another.")
    taken = [name for name in (*_FILES, _PREVIOUS) if (folder / name).exists()]
    if taken and read_config(folder) is None:
        raise ModelError(
            f"{folder} holds a {taken[0]} that is not part of a model of ours, and saving would "
            "replace it. Name a new folder."
        )


@contextmanager
def workspace(folder: Path, restart: bool) -> Iterator[Path]:
    """A place for a run's files, which move into `folder` only if the run finishes."""
    from filelock import FileLock, Timeout

    unfinished = folder / _UNFINISHED
    work = unfinished / "work"
    unfinished.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(unfinished / "lock").acquire(blocking=False)
    except Timeout:
        raise ModelError(f"Another run is saving to {folder}. Wait, or name another.") from None
    with lock:
        if restart and work.exists():
            shutil.rmtree(work)
        work.mkdir(exist_ok=True)
        yield work
        _publish(work, folder)
        shutil.rmtree(work)
    with suppress(OSError):
        shutil.rmtree(unfinished)


def _publish(work: Path, folder: Path) -> None:
    if (folder / WEIGHTS).exists():
        (folder / _PREVIOUS).mkdir(exist_ok=True)
        for name in _FILES:
            (folder / _PREVIOUS / name).unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(folder / name, folder / _PREVIOUS / name)
    for name in _FILES:
        if (work / name).exists():
            with (work / name).open("r+b") as file:
                os.fsync(file.fileno())
            (work / name).replace(folder / name)
        else:
            (folder / name).unlink(missing_ok=True)
