"""Find a model's files: in the package, at a local path, on the Hub or at a checked address.

Only data is fetched. Nothing here imports, runs or unpickles what it finds.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from polyglot_id.errors import ModelError

ModelSource = str | os.PathLike[str]
"""A local path, or a Hub repository such as `owner/name`."""

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MODEL_SUFFIXES = (".safetensors", ".bin", ".ftz")
# Tensors, settings and vocabularies (`.model` is SentencePiece's): no code and no pickles.
_DATA_FILES = ["*.safetensors", "*.json", "*.txt", "*.model"]
_TIMEOUT_SECONDS = 30


def find_file(
    model: ModelSource | None,
    revision: str | None = None,
    *,
    filename: str = "model.safetensors",
    bundled: Path | None = None,
) -> Path:
    """The one file of a model: `model` itself, or `filename` in that folder or repository."""
    source = _locate(model, revision, bundled)
    if isinstance(source, Path):
        return _holding(source, [filename]) / filename if source.is_dir() else source
    from huggingface_hub import hf_hub_download  # slow to import

    with _hub_errors(source):
        return Path(hf_hub_download(source, filename, revision=revision))


def find_folder(
    model: ModelSource | None,
    revision: str | None = None,
    *,
    required: Sequence[str] = ("config.json", "model.safetensors"),
    bundled: Path | None = None,
) -> Path:
    """The folder of a model, checked to hold the `required` files."""
    source = _locate(model, revision, bundled)
    if isinstance(source, str):
        from huggingface_hub import snapshot_download

        with _hub_errors(source):
            # Subfolders hold training checkpoints and exports, each as large as the model.
            snapshot = snapshot_download(
                source, revision=revision, allow_patterns=_DATA_FILES, ignore_patterns="*/*"
            )
        source = Path(snapshot)
    if not source.is_dir():
        raise ModelError(f"{source} is a file, but this model is a folder. Pass the folder.")
    return _holding(source, required)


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
    from http.client import HTTPException
    from urllib.request import urlopen

    from tqdm import tqdm

    partial = path.with_name(f"{path.name}.incomplete")
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply, partial.open("w+b") as file:
            with tqdm.wrapattr(reply, "read", reply.length, desc=path.name) as counted:
                shutil.copyfileobj(counted, file)
            file.seek(0)
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                raise OSError("the checksum is wrong, so the file was cut short or changed")
        partial.replace(path)
    except HTTPException as error:
        raise OSError(repr(error)) from error
    finally:
        partial.unlink(missing_ok=True)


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


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client's network errors share no base that it exports
        raise ModelError(
            f"{repository!r} is not a local path, and could not be loaded from the Hub: {error}"
        ) from error
