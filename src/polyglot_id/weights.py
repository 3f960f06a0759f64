"""Find a model's files: in the package, at a local path, on the Hub or at a checked address.

Only data is fetched. Nothing here imports, runs or unpickles what it finds.
"""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from polyglot_id._core.atomic import replacing
from polyglot_id.errors import ModelError

ModelSource = str | os.PathLike[str]
"""A local path, or a Hub repository such as `owner/name`."""

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MODEL_SUFFIXES = (".safetensors", ".bin", ".ftz")
# Tensors, settings and vocabularies (`.model` is SentencePiece's): no code and no pickles.
_DATA_FILES = ["*.safetensors", "*.json", "*.txt", "*.model"]
_TIMEOUT_SECONDS = 30
_PREVIOUS = "previous"  # where `train` keeps the model that it replaces
_BLOCK_BYTES = 1 << 20


class _Pins:
    """Which version of each model a detector loaded: a file's checksum, or a repository's commit.

    While a backend is being made, the functions below note what they find here. In a worker,
    `expected` holds them to what the sender found.
    """

    def __init__(self, expected: Mapping[str, str]) -> None:
        self.expected = expected
        self.found: dict[str, str] = {}
        self._states: dict[Path, object] = {}

    def local(self, model: ModelSource, *versions: Path, patterns: Sequence[str] = ()) -> Path:
        """The first of `versions` that is as expected. In a folder, `patterns` name the files."""
        key = f"{model}:{versions[0].name}"
        for version in versions:
            matches = {file for pattern in patterns for file in version.glob(pattern)}
            states = {file: _state(file) for file in sorted(matches) or [version] if file.is_file()}
            checksum = " ".join(map(_checksum, states))
            if self.expected.get(key, checksum) == checksum:
                self.found[key] = checksum
                self._states |= states
                return version
        raise ModelError(
            f"The model at {model} has changed since this detector was made. Make a new Detector "
            "to use it. To keep both, train into another folder."
        )

    def check_unchanged(self) -> None:
        for file, state in self._states.items():
            if not file.exists() or _state(file) != state:
                raise ModelError(f"{file} changed while it was being loaded. Try again.")


_pins: ContextVar[_Pins | None] = ContextVar("pins", default=None)


@contextmanager
def _pinning(model: object, expected: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Around the making of a backend with the option `model`. It fills the dict that it gives."""
    pins = _Pins(expected)
    token = _pins.set(pins)
    try:
        yield pins.found
    finally:
        _pins.reset(token)
    if not pins.found and isinstance(model, str) and Path(model).is_absolute():
        pins.local(model, Path(model), patterns=["[!.]*"])  # a plugin read it without our help
    pins.check_unchanged()


def _state(file: Path) -> tuple[int, int, int]:
    stat = file.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _checksum(file: Path) -> str:
    """Of the content alone, for a worker on another machine has a copy."""
    checksum = 0
    with file.open("rb") as content:
        while block := content.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def find_file(
    model: ModelSource | None,
    revision: str | None = None,
    *,
    filename: str = "model.safetensors",
    bundled: Path | None = None,
) -> Path:
    """The one file of a model: `model` itself, or `filename` in that folder or repository.

    Args:
        model: A file, a folder or a Hub repository. None means `bundled`.
        revision: The repository's branch, tag or commit.
        filename: The model's file in a folder or repository.
        bundled: The model that the backend ships with, if any.

    Raises:
        ModelError: There is no such model, or it is not the one that a pickled detector had.
    """
    source = _locate(model, revision, bundled)
    if isinstance(source, Path):
        file = _holding(source, [filename]) / filename if source.is_dir() else source
        earlier = file.parent / _PREVIOUS / file.name
        return pins.local(model, file, earlier) if model and (pins := _pins.get()) else file
    from huggingface_hub import hf_hub_download  # slow to import

    def fetch(revision: str | None) -> Path:
        file = Path(hf_hub_download(source, filename, revision=revision))
        return file.parents[len(Path(filename).parts) - 1]

    return _snapshot(source, revision, fetch) / filename


def find_folder(
    model: ModelSource | None,
    revision: str | None = None,
    *,
    required: Sequence[str] = ("config.json", "model.safetensors"),
    bundled: Path | None = None,
) -> Path:
    """The folder of a model, checked to hold the `required` files.

    From the Hub it fetches safetensors, JSON and vocabularies alone. The other arguments, and
    the errors, are those of `find_file`.
    """
    source = _locate(model, revision, bundled)
    if isinstance(source, Path):
        if not source.is_dir():
            raise ModelError(f"{source} is a file, but this model is a folder. Pass the folder.")
        folder, files = _holding(source, required), [*_DATA_FILES, *required]
        return (
            pins.local(model, folder, patterns=files) if model and (pins := _pins.get()) else folder
        )
    from huggingface_hub import snapshot_download

    def fetch(revision: str | None) -> Path:
        # Subfolders hold training checkpoints and exports, each as large as the model.
        return Path(
            snapshot_download(
                source, revision=revision, allow_patterns=_DATA_FILES, ignore_patterns="*/*"
            )
        )

    return _holding(_snapshot(source, revision, fetch), required)


def download(url: str, sha256: str) -> Path:
    """The file at `url`, fetched once into huggingface_hub's cache and checked against `sha256`."""
    from filelock import FileLock
    from huggingface_hub import cached_assets_path, constants

    by_hand = f"Fetch {url} yourself and pass its path as model=."
    try:
        path = cached_assets_path("polyglot_id", sha256[:16], "files") / url.rpartition("/")[2]
        if path.exists():
            return path
        if constants.HF_HUB_OFFLINE:
            raise ModelError(f"{path.name} is not cached, and HF_HUB_OFFLINE is set. {by_hand}")
        with FileLock(f"{path}.lock"):
            if not path.exists():  # whoever held the lock may have fetched it
                _fetch(url, sha256, path)
    except OSError as error:
        raise ModelError(f"The download failed: {error}. Try again. Or: {by_hand}") from error
    return path


def _fetch(url: str, sha256: str, path: Path) -> None:
    import hashlib
    import shutil
    from http.client import HTTPException
    from urllib.request import urlopen

    from tqdm import tqdm

    try:
        with (
            urlopen(url, timeout=_TIMEOUT_SECONDS) as reply,
            replacing(path) as partial,
            partial.open("w+b") as file,
        ):
            with tqdm.wrapattr(reply, "read", reply.length, desc=path.name) as counted:
                shutil.copyfileobj(counted, file)
            file.seek(0)
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                raise OSError("the checksum is wrong, so the file was cut short or changed")
    except HTTPException as error:
        raise OSError(repr(error)) from error


def _locate(model: ModelSource | None, revision: str | None, bundled: Path | None) -> Path | str:
    """A path that exists, or the name of a repository."""
    source = bundled if model is None else model
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise ModelError(f"model= takes a path or a Hub repository (owner/name), not {model!r}.")
    path = Path(source).expanduser()
    if path.exists():
        if revision is not None:
            raise ModelError(f"revision= is for Hub repositories, but {path} is local. Drop it.")
        return path
    # What is plainly a mistyped path must not be sent to the Hub.
    is_file = path.suffix in _MODEL_SUFFIXES
    if isinstance(source, str) and _REPOSITORY.fullmatch(source) and not is_file:
        return source
    raise ModelError(
        f"There is no model at {path}. Pass a path that exists, or a Hub repository (owner/name)."
    )


def _holding(folder: Path, names: Sequence[str]) -> Path:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise ModelError(
            f"{folder} has no {' or '.join(missing)}. "
            "Check that it holds a whole model, made for this backend."
        )
    return folder


def _snapshot(repository: str, revision: str | None, fetch: Callable[[str | None], Path]) -> Path:
    """The folder that `fetch` fills for a revision. The Hub's cache names it after the commit."""
    pins, key = _pins.get() or _Pins({}), f"{repository}@{revision or ''}"
    try:
        snapshot = fetch(pins.expected.get(key, revision))
    except Exception as error:  # the client's network errors share no base that it exports
        raise ModelError(
            f"{repository!r} is not a local path, and could not be loaded from the Hub: {error}"
        ) from error
    pins.found[key] = snapshot.name
    return snapshot
