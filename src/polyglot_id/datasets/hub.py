"""The data files of a Hub data set. Its scripts are never fetched or run."""

from __future__ import annotations

import re
from pathlib import Path, PurePosixPath

from polyglot_id.errors import DataError, PolyglotError, unknown_name

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(:\w+)?", re.ASCII)
_DATA_FILE = re.compile(r".*\.(csv|tsv|jsonl|parquet|txt)(\.gz|\.zst)?", re.IGNORECASE)
_OTHER_FILE = re.compile(r".*\.(json|xlsx|train|valid|test|gz|zst|xz)", re.IGNORECASE)
# The words in a path that mark a split.
SPLITS = {
    "train": {"train", "training"},
    "validation": {"validation", "valid", "val", "dev"},
    "test": {"test", "testing", "eval", "evaluation"},
}


def is_hub_name(source: str) -> bool:
    """What is plainly a mistyped path is not sent to the Hub."""
    is_local = Path(source).parent.exists()
    is_file = _DATA_FILE.fullmatch(source) or _OTHER_FILE.fullmatch(source)
    return bool(_NAME.fullmatch(source)) and not is_local and not is_file


def download_dataset(source: str, default_split: str) -> list[Path]:
    """The files of one split, or all of them if the data set has no splits."""
    from huggingface_hub import HfApi, hf_hub_download

    repository, _, split = source.partition(":")
    try:
        names = HfApi().list_repo_files(repository, repo_type="dataset")
        return [
            Path(hf_hub_download(repository, name, repo_type="dataset"))
            for name in _select(names, split, default_split)
        ]
    except PolyglotError:
        raise
    except Exception as error:  # the client's network errors share no base that it exports
        raise DataError(
            f"{source!r} is not a local path, and could not be loaded from the Hub: {error}"
        ) from error


def _select(names: list[str], split: str, default_split: str) -> list[str]:
    names = sorted(name for name in names if _DATA_FILE.fullmatch(name))
    # A data set that has tables keeps other things, such as a licence, in its text files.
    names = [name for name in names if ".txt" not in PurePosixPath(name).suffixes] or names
    if not names:
        raise DataError("That data set has no CSV, TSV, JSON Lines, Parquet or text file.")
    words = {name: set(re.split(r"[^a-z]+", name.lower())) for name in names}
    by_split = {
        key: found
        for key, marks in SPLITS.items()
        if (found := [name for name in names if words[name] & marks])
    }
    if not split and len(by_split) < 2 and default_split not in by_split:
        return names
    wanted = (split or default_split).lower()
    key = next((key for key, marks in SPLITS.items() if wanted in marks), wanted)
    if key not in by_split:
        raise unknown_name("split (as in owner/name:test)", wanted, by_split)
    return by_split[key]
