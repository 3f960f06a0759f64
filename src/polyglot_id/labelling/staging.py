"""Files that get their names only when they are complete."""

from __future__ import annotations

import hashlib
import io
import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from polyglot_id._core.atomic import PARTIAL, replacing
from polyglot_id.tables.formats import STANDARD_STREAM

_MOST_OPEN_FILES = 16


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device, which is written as the rows come."""
    return str(path) == STANDARD_STREAM or (path.exists() and not (path.is_file() or path.is_dir()))


def real_path(path: Path) -> Path:
    """A link is written through, not replaced."""
    return path if is_stream(path) else path.resolve()


def _standard_output() -> BinaryIO:
    # Under PYTHONUNBUFFERED it is a raw file, which may write a part and report no error.
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        return open(sys.stdout.fileno(), "wb", closefd=False)
    return sys.stdout.buffer


def key_of(name: str) -> str:
    """A short, hidden file name that stands for `name`."""
    return f".polyglot-id-{hashlib.sha256(os.fsencode(name)).hexdigest()[:24]}"


def remove_leftovers(folder: Path, keys: Iterable[str]) -> None:
    """Delete what killed runs staged under these keys."""
    wanted = set(keys)
    for path in folder.glob(f".*{PARTIAL}"):
        if path.name.rsplit(".", 2)[0] in wanted:
            path.unlink(missing_ok=True)


class _Reopening(io.RawIOBase):
    """A file that is open only during a write. A split has more files than a process may open."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        with self._path.open("r+b") as file:  # "ab" would start afresh if it had been deleted
            file.seek(0, os.SEEK_END)
            return file.write(data)


class _Staged(NamedTuple):
    path: Path
    file: BinaryIO
    replacement: ExitStack


class Staging:
    """A set of files that are written under hidden names, and deleted unless committed.

    They lie in `folder`, under `key`; by default each lies beside its final place.
    """

    def __init__(self, folder: Path | None = None, key: str | None = None) -> None:
        self._folder = folder
        self._key = key
        self._files: dict[Path, _Staged] = {}
        self._streams: list[BinaryIO] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for staged in self._files.values():
            with suppress(OSError):  # on a full disk, closing fails as the write did
                staged.file.close()
            with suppress(InterruptedError), staged.replacement:
                raise InterruptedError  # which deletes the file, unless it was committed
        for stream in self._streams:
            if stream is not sys.stdout.buffer:
                with suppress(OSError):
                    stream.close()

    def open(self, target: Path) -> BinaryIO:
        if is_stream(target):
            stream = _standard_output() if str(target) == STANDARD_STREAM else target.open("wb")
            self._streams.append(stream)
            return stream
        folder, key = self._folder or target.parent, self._key or key_of(target.name)
        folder.mkdir(parents=True, exist_ok=True)
        if self._key is None:
            remove_leftovers(folder, [key])
        replacement = ExitStack()
        path = replacement.enter_context(replacing(target, folder / key))
        file: BinaryIO = path.open("xb")
        if len(self._files) >= _MOST_OPEN_FILES:
            file.close()
            file = io.BufferedWriter(_Reopening(path))
        self._files[target] = _Staged(path, file, replacement)
        return file

    def start_saving(self) -> None:
        """Have Linux write to disk in the background, so that `save` has little to wait for."""
        for staged in self._files.values() if hasattr(os, "posix_fadvise") else ():
            os.posix_fadvise(staged.file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def save(self) -> dict[Path, int]:
        """Get every byte onto the disk, so that committing needs no room. Gives the sizes."""
        for stream in self._streams:
            stream.flush()
        for staged in self._files.values():
            if not staged.file.closed:
                staged.file.close()
                with staged.path.open("r+b") as file:
                    os.fsync(file.fileno())
        return {target: staged.path.stat().st_size for target, staged in self._files.items()}

    def commit(self) -> None:
        self.save()
        for target, staged in self._files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replacement.close()
