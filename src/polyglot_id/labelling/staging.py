"""Files that get their names only when they are complete."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

from polyglot_id.tables.formats import STANDARD_STREAM

_PARTIAL = ".partial"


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
    for path in folder.glob(f".*{_PARTIAL}"):
        if path.name.rsplit(".", 2)[0] in wanted:
            path.unlink(missing_ok=True)


class Staging:
    """A set of files that are written under hidden names, and deleted unless committed.

    They lie in `folder`, under `key`; by default each lies beside its final place.
    """

    def __init__(self, folder: Path | None = None, key: str | None = None) -> None:
        self._folder = folder
        self._key = key
        self._files: dict[Path, BinaryIO] = {}
        self._streams: list[BinaryIO] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files.values():
            with suppress(OSError):  # on a full disk, closing fails as the write did
                file.close()
            Path(file.name).unlink(missing_ok=True)
        for stream in self._streams:
            if stream is not sys.stdout.buffer:
                with suppress(OSError):
                    stream.close()

    @property
    def targets(self) -> list[Path]:
        return list(self._files)

    def open(self, target: Path) -> BinaryIO:
        if is_stream(target):
            stream = _standard_output() if str(target) == STANDARD_STREAM else target.open("wb")
            self._streams.append(stream)
            return stream
        folder, key = self._folder or target.parent, self._key or key_of(target.name)
        folder.mkdir(parents=True, exist_ok=True)
        if self._key is None:
            remove_leftovers(folder, [key])
        # The random part keeps a retried task from sharing a file with its first attempt.
        self._files[target] = (folder / f"{key}.{os.urandom(6).hex()}{_PARTIAL}").open("xb")
        return self._files[target]

    def start_saving(self) -> None:
        """Have Linux write to disk in the background, so that `save` has little to wait for."""
        for file in self._files.values() if hasattr(os, "posix_fadvise") else ():
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def save(self) -> None:
        """Get every byte onto the disk, after which committing needs no more room."""
        for stream in self._streams:
            stream.flush()
        for file in self._files.values():
            if not file.closed:
                file.flush()
                os.fsync(file.fileno())
                file.close()

    def commit(self) -> None:
        self.save()
        for target, file in self._files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                shutil.copymode(target, file.name)  # a private file stays private
            Path(file.name).replace(target)
