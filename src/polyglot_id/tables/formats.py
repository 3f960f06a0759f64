"""File formats by name, and the files that a path or a pattern stands for."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from polyglot_id.errors import DataError, unknown_name

STANDARD_STREAM = "-"

_KINDS = {
    "txt": "txt",
    "text": "txt",
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "jsonl",
    "parquet": "parquet",
    "pq": "parquet",
    "xlsx": "xlsx",
    "warc": "warc",
    "wet": "warc",
}
_DOCUMENT_SUFFIXES = ("html", "htm", "xhtml", "md", "markdown")
_COMPRESSIONS = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd"}


class Format(NamedTuple):
    kind: str
    compression: str | None = None
    may_be_array: bool = False
    """Whether JSON that is read from an array is written as one."""

    @property
    def is_writable(self) -> bool:
        return self.kind not in ("warc", "document")

    @property
    def suffix(self) -> str:
        return f".{self.kind}" + {None: "", "gzip": ".gz", "zstd": ".zst"}[self.compression]

    @property
    def is_binary(self) -> bool:
        return self.kind in ("parquet", "xlsx")


def _split(name: str) -> tuple[str, str | None, str | None]:
    """A file name's stem, and the kind and the compression that its suffixes name."""
    stem, *suffixes = name.split(".")
    compression = _COMPRESSIONS.get(suffixes[-1].lower()) if suffixes else None
    if compression:
        suffixes.pop()
    kind = _KINDS.get(suffixes[-1].lower()) if suffixes else None
    if kind:
        suffixes.pop()
    return ".".join([stem, *suffixes]), kind, compression


def parse_format(name: str) -> Format:
    """Read a format as users name it: `csv`, `jsonl.gz`."""
    stem, kind, compression = _split(f".{name.lstrip('.')}")
    if not kind and stem[1:].lower() in _DOCUMENT_SUFFIXES:
        return Format("document", compression)
    if stem or kind is None:
        raise unknown_name("format", name, {*_KINDS.values(), "json", "wet", "html", "md"})
    return Format(kind, compression)


def find_format(
    path: str | os.PathLike[str], given: str | None = None, default: str | None = None
) -> Format | None:
    """The format that is `given`, else the one that the suffix names, else the `default`."""
    _, kind, compression = _split(Path(path).name)
    if name := given or kind or default:
        found = parse_format(name)
        # In `a.parquet.gzip`, the suffix names the codec inside the file.
        return found if found.is_binary else Format(found.kind, found.compression or compression)
    return None


def as_document(path: Path) -> Format:
    return Format("document", _split(path.name)[2])


def is_document(path: Path) -> bool:
    """Whether its suffix is HTML's or Markdown's."""
    stem, kind, _ = _split(path.name)
    return kind is None and Path(stem).suffix[1:].lower() in _DOCUMENT_SUFFIXES


def with_format(path: Path, new: Format) -> Path:
    return path.with_name(_split(path.name)[0] + new.suffix)


class InputFile(NamedTuple):
    path: Path
    relative: Path
    """The path below the folder that was named, or below the fixed part of the pattern."""

    @property
    def root(self) -> Path:
        """The folder that `relative` starts from."""
        return self.path.parents[len(self.relative.parts) - 1]

    @property
    def subfolders(self) -> Sequence[Path]:
        """The folders that a search went into to find it."""
        return self.path.parents[: len(self.relative.parts) - 1]


def find_files(
    sources: Iterable[str | os.PathLike[str]],
    sift: Callable[[list[InputFile]], list[InputFile]] = list,
    takes_unknown: Callable[[Path], bool] = lambda _: False,
) -> list[InputFile]:
    """The files that paths, folders and patterns name, each once.

    A search leaves out hidden files, and those that `sift` does. In a folder, it asks
    `takes_unknown` about each file that is neither a table nor compressed.
    """
    found: dict[Path, InputFile] = {}
    for source in map(Path, sources):
        if str(source) == STANDARD_STREAM or (source.exists() and not source.is_dir()):
            files = [InputFile(source, Path(source.name))]
        elif not (files := sift(sorted(_search(source, takes_unknown)))):
            if source.is_dir():
                raise DataError(
                    f"{source} holds no file with a known suffix, such as .csv or .txt."
                )
            raise DataError(f"No file matches {str(source)!r}.")
        for file in files:
            found.setdefault(file.path.resolve(), file)
    files = list(found.values())
    return [file for file in files if not _describes_a_snapshot(file.path)] or files


def _describes_a_snapshot(path: Path) -> bool:
    """OpenAlex lists its parts, and the ids that it deleted, beside the folders of its records."""
    is_listing = _split(path.name)[0] in ("manifest", "deleted_ids")
    return is_listing and any(path.parent.glob("updated_date=*"))


def _search(source: Path, takes_unknown: Callable[[Path], bool]) -> Iterator[InputFile]:
    if source.is_dir():
        root, matches = source, [source]
    else:
        root = Path(*takewhile(lambda part: not glob.has_magic(part), source.parts))
        matches = list(map(Path, glob.glob(str(source), recursive=True)))  # noqa: PTH207
    for match in matches:
        for path in _walk(match) if match.is_dir() else [match]:
            if path == match or _is_sought(path) or takes_unknown(path):
                yield InputFile(path, path.relative_to(root))


def _is_sought(path: Path) -> bool:
    _, kind, compression = _split(path.name)
    return bool(compression) or kind not in (None, "warc")


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        # Spark names its own files with "_", and Excel its locks with "~$".
        if path.name.startswith((".", "_SUCCESS", "_temporary", "_delta_log", "__MACOSX", "~$")):
            continue
        if path.is_dir():
            yield from _walk(path)
        else:
            yield path
