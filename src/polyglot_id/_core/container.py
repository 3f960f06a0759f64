"""The safetensors files that hold our models: tensors, and a versioned header with a checksum.

Files are read here, since the readers of `safetensors` copy each tensor and lose its alignment.
"""

from __future__ import annotations

import json
import mmap
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.atomic import replacing
from polyglot_id._native.memory import aligned_zeros
from polyglot_id.errors import ModelError

_LENGTH_BYTES = 8  # a file starts with the length of its index
_LONGEST_INDEX = 100_000_000  # safetensors' own limit

Header = dict[str, Any]
Tensors = Mapping[str, NDArray[Any]]


class Contents(NamedTuple):
    """`bytes_after` says how far a kernel may read past each tensor."""

    header: Header
    tensors: dict[str, NDArray[Any]]
    bytes_after: dict[str, int]


@dataclass(frozen=True)
class Format:
    """One kind of model file. Its header is JSON under one `key`, as several would be shuffled.

    Attributes:
        version: The version that is written, and the newest that is read.
        foreign: What to say of a safetensors file of another kind, after its path.
        remedy: What to do about a damaged file.
        covered: What the checksum covers beside the tensors' bytes.
        alignment: The tensors start at a multiple of this.
    """

    key: str
    version: int
    foreign: str
    remedy: str
    covered: Callable[[Header, Tensors], object] = lambda header, tensors: header
    version_field: str = "version"
    ascii_only: bool = True
    alignment: int = 1

    def save(self, path: Path, header: Header, tensors: Tensors) -> None:
        """The checksum goes last, unless `header` keeps a place for it."""
        header = {self.version_field: self.version, **header}
        header["checksum"] = self._checksum(header, tensors)
        text = json.dumps(header, ensure_ascii=self.ascii_only)
        content = serialise(tensors, {self.key: text})
        if gap := -(_LENGTH_BYTES + _index_length(content)) % self.alignment:
            content = serialise(tensors, {self.key: text + " " * gap})
        write(path, content)

    @contextmanager
    def open(self, path: Path, *, shared: bool = False) -> Iterator[Contents]:
        """The checked contents. A fault that the block finds in them is reported as damage."""
        with reporting_damage(path, self.remedy):
            header, tensors, _ = contents = read(path, self._header, shared=shared)
            if header["checksum"] != self._checksum(header, tensors):
                raise ValueError("its checksum is wrong")
            yield contents

    def _header(self, path: Path, metadata: Header) -> Header:
        if self.key not in metadata:
            raise ModelError(f"{path} {self.foreign}")
        header: Header = json.loads(metadata[self.key])
        if (version := header[self.version_field]) > self.version:
            raise ModelError(
                f"{path} has format version {version}, and this release reads up to version "
                f"{self.version}. Upgrade polyglot-id."
            )
        if version < 1:
            raise ValueError(f"there is no format version {version}")
        return header

    def _checksum(self, header: Header, tensors: Tensors) -> int:
        rest = {name: value for name, value in header.items() if name != "checksum"}
        checksum = zlib.crc32(json.dumps(self.covered(rest, tensors), sort_keys=True).encode())
        for name in sorted(tensors):
            checksum = zlib.crc32(np.ascontiguousarray(tensors[name]).data, checksum)
        return checksum


@contextmanager
def reporting_damage(path: Path, remedy: str) -> Iterator[None]:
    """Turn the errors that a file's bad content causes into a `ModelError`."""
    try:
        yield
    except ModelError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged, or not a model: {error}. {remedy}") from error


def serialise(tensors: Tensors, metadata: dict[str, str]) -> bytes:
    from safetensors.numpy import save

    return save({name: np.asarray(each, order="C") for name, each in tensors.items()}, metadata)


def write(path: Path, content: bytes) -> None:
    """Replace the file whole, since other processes may have it mapped."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def read(path: Path, parse: Callable[[Path, Header], Header], *, shared: bool = False) -> Contents:
    """Read a file whose metadata `parse` accepts and turns into a header.

    With `shared` the tensors are read-only views of the mapped file, whose memory processes
    share. The file must then never be overwritten in place.
    """
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        length = _index_length(file.read(_LENGTH_BYTES))
        if length > min(size - _LENGTH_BYTES, _LONGEST_INDEX):
            raise ValueError("it is cut short, or is not a safetensors file")
        index = json.loads(file.read(length))
        header = parse(path, index.pop("__metadata__", None) or {})
        data = _mapped(file) if shared else _copied(file, size - file.tell())
    spans = {name: entry["data_offsets"] for name, entry in index.items()}
    ordered = sorted(spans.values())
    if [0, *(end for _, end in ordered)] != [*(start for start, _ in ordered), len(data)]:
        raise ValueError("its tensors do not fill it exactly")
    tensors = {
        name: data[slice(*spans[name])].view(_dtype(entry["dtype"])).reshape(entry["shape"])
        for name, entry in index.items()
    }
    return Contents(header, tensors, {name: len(data) - end for name, (_, end) in spans.items()})


def _index_length(content: bytes) -> int:
    return int.from_bytes(content[:_LENGTH_BYTES], "little")


def _dtype(name: str) -> np.dtype[Any]:
    kind = {"U": "u", "I": "i", "F": "f"}[name[0]]
    return np.dtype(f"<{kind}{int(name[1:]) // 8}")


def _mapped(file: BufferedReader) -> NDArray[np.uint8]:
    """The rest of the file."""
    start = file.tell()  # on Windows, mapping a file rewinds it
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(AttributeError, OSError):  # on Linux, lookups then wait less for addresses
        mapped.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(mapped, np.uint8)[start:]


def _copied(file: BufferedReader, size: int) -> NDArray[np.uint8]:
    """The rest of the file, starting on a cache line."""
    data = aligned_zeros(size, np.uint8)
    return data[: file.readinto(data.data)]
