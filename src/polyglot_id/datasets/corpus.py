"""A corpus: `languages.tsv`, and a `<name>.tsv.xz` for each row in `sentences/` or `words/`."""

from __future__ import annotations

import csv
import json
import lzma
from collections.abc import Iterator
from pathlib import Path

from polyglot_id.datasets.labelled import Labelled, LanguageFilter
from polyglot_id.errors import DataError
from polyglot_id.languages import Tag

_FIELDS = {"sentences": ("source", "sentence"), "words": ("source", "frequency", "words")}


def has_sentences(folder: Path) -> bool:
    return (folder / "languages.tsv").is_file() and (folder / "sentences").is_dir()


def _read_table(path: Path, *columns: str) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
    except (UnicodeError, csv.Error) as error:
        raise DataError(f"{path} is not a table in UTF-8: {error}.") from error
    if not rows or not all(row.get(column) for row in rows for column in columns):
        raise DataError(f"{path} needs the columns {', '.join(columns)}, filled in.")
    return rows


def read_index(folder: Path) -> dict[str, Tag]:
    """The language and script of each file's name. The corpus decides which names share one."""
    rows = _read_table(folder / "languages.tsv", "label", "language", "script")
    return {row["label"]: Tag(row["language"], row["script"]) for row in rows}


def read_rare_names(folder: Path) -> set[str]:
    """The names that `evidence.tsv` lists, if there is one."""
    path = folder / "evidence.tsv"
    return {row["label"] for row in _read_table(path, "label")} if path.exists() else set()


def read_speakers(folder: Path) -> dict[str, int]:
    """By language, if there is a `speakers.tsv`."""
    path = folder / "speakers.tsv"
    rows = _read_table(path, "language") if path.exists() else []
    return {
        x["language"]: int(x["speakers"]) for x in rows if (x.get("speakers") or "").isdecimal()
    }


def read_rows(folder: Path, kind: str, name: str) -> Iterator[list[str]]:
    """The rows of a file of `sentences` or `words`. A name need not have both."""
    path, fields = folder / kind / f"{name}.tsv.xz", _FIELDS[kind]
    if not path.exists():
        return
    try:
        with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                row = line.rstrip("\r\n").split("\t", len(fields) - 1)
                if len(row) == len(fields):
                    yield row
                elif line.strip():
                    raise DataError(f"{path}, line {number}: expected {'<tab>'.join(fields)}.")
    except (lzma.LZMAError, EOFError, UnicodeError) as error:
        raise DataError(f"{path} is not xz-compressed UTF-8: {error}. Copy it again.") from error


def read_sentences(folder: Path, wanted: LanguageFilter | None) -> Labelled:
    """The sentences, with labels such as `de_Latn`."""
    labels = {name: f"{tag.language}_{tag.script}" for name, tag in read_index(folder).items()}
    kept = wanted.matching(labels.values()) if wanted else set(labels.values())
    data = Labelled([], [])
    for name, label in labels.items():
        texts = [text for _, text in read_rows(folder, "sentences", name)] if label in kept else []
        data.texts.extend(texts)
        data.labels.extend([label] * len(texts))
    return data


def read_credits(folder: Path) -> dict[str, dict[str, str]]:
    """The licence and credit of each source, if `folder` is a corpus that lists them."""
    path = folder / "sources.json"
    if not (has_sentences(folder) and path.exists()):
        return {}
    try:
        credits: dict[str, dict[str, str]] = {}
        for name, source in json.loads(path.read_bytes()).items():
            if source and all(isinstance(part, dict) for part in source.values()):  # a group
                credits |= {f"{name}/{key}": part for key, part in source.items()}
            else:
                credits[name] = dict(source)
        return credits
    except (ValueError, TypeError, AttributeError) as error:
        raise DataError(
            f'{path} must be JSON such as {{"web": {{"licence": "...", "credit": "..."}}}}: {error}'
        ) from error
