"""Labelled text in tables, in fastText's lines, and in text files named for their language."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from polyglot_id.datasets.hub import SPLITS
from polyglot_id.datasets.labelled import Labelled
from polyglot_id.datasets.labels import LABEL_PREFIX, is_plainly_a_language
from polyglot_id.errors import DataError, UnknownNameError
from polyglot_id.languages import find_tag, language_name
from polyglot_id.tables import (
    TEXT_COLUMNS,
    ReadOptions,
    find_column,
    find_files,
    find_format,
    read_table,
)

# Where a table has both, `label` is something else, such as a sentiment.
LABEL_COLUMNS = ("language", "lang", "language_code", "lang_code", "label", "labels", "locale")
_FASTTEXT_LABEL = re.compile(rf"(?<!\S){LABEL_PREFIX}(\S+)")
_SPLIT_NAMES = {name for names in SPLITS.values() for name in names}
_NOTES = ("readme", "license", "licence")


class TableReader:
    def __init__(
        self, text_column: str | None, label_column: str | None, options: ReadOptions | None
    ) -> None:
        self._text_column, self._label_column = text_column, label_column
        options = options or ReadOptions()
        self._options = dataclasses.replace(
            options,
            default_format=options.default_format or "txt",  # fastText's files end in .train
            columns=tuple(filter(None, (text_column, label_column))),
        )

    def read_path(self, source: Path) -> Labelled:
        paths = [Path(file.path) for file in find_files([source])]
        if source.is_dir():
            paths = [path for path in paths if _stem(path).lower() not in _NOTES]
        return self.read_files(paths)

    def read_files(self, paths: Sequence[Path]) -> Labelled:
        data = Labelled([], [])
        for path, name in zip(paths, _names(paths), strict=True):
            part = self._read_file(path, name)
            data.texts.extend(part.texts)
            data.labels.extend(part.labels)
        return data

    def read_frame(self, frame: Any) -> Labelled:
        listed = getattr(frame, "column_names", None) or getattr(frame, "columns", frame)
        keys = {str(key): key for key in listed}
        names = self._columns(list(keys))
        texts, labels = (_values(frame[keys[name]]) for name in names)
        if len(texts) != len(labels):
            raise DataError(f"There are {len(texts):,} texts but {len(labels):,} labels.")
        return Labelled.from_pairs(zip(texts, labels, strict=True))

    def _columns(self, names: list[str]) -> tuple[str, str]:
        text = self._find_text(names)
        others = [name for name in names if name != text]
        return text, find_column(others, self._label_column, LABEL_COLUMNS, "--label-column")

    def _find_text(self, names: list[str]) -> str:
        return find_column(names, self._text_column, TEXT_COLUMNS, "--text-column")

    def _read_file(self, path: Path, name: str | None) -> Labelled:
        """`name` is the label of its texts if the file itself has none."""
        table = read_table(path, self._options)
        if not table.num_rows:
            return Labelled([], [])
        found = find_format(path)
        is_lines = (self._options.format or (found.kind if found else "txt")).startswith("txt")
        if is_lines and not self._options.columns:
            lines = [line or "" for line in table.column(0).to_pylist()]
            if name is None or any(LABEL_PREFIX in line for line in lines):
                return _from_fasttext(lines, path)
        else:
            try:
                return _from_table(table, *self._columns(table.column_names))
            except UnknownNameError as error:
                if self._label_column or not (name and find_tag(name)):
                    is_doubtful = name is None and find_tag(_stem(path))
                    advice = f" {_naming_advice(path)}" if is_doubtful else ""
                    raise UnknownNameError(f"{path}: {error}{advice}") from None
            lines = _strings(table, self._find_text(table.column_names))
        return Labelled.from_pairs((line, name) for line in lines if line and line.strip())


def _values(column: Any) -> list[Any]:
    return column.to_pylist() if hasattr(column, "to_pylist") else list(column)


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _names(paths: Sequence[Path]) -> Sequence[str | None]:
    """The label that each path gives: `de.txt` and `de/news.txt` are both German."""
    stems, folders = [_stem(path) for path in paths], [path.parent.name for path in paths]
    names = max(folders, stems, key=_evidence) if len(set(folders)) > 1 else stems
    return names if any(_evidence(names)) else [None] * len(paths)


def _evidence(names: list[str]) -> tuple[int, bool]:
    """That these are languages. One rare code may be a word, but a whole set of them is not."""
    codes = {name.lower() for name in names}
    is_set = len(codes) > 1 and all(map(find_tag, codes)) and not codes & _SPLIT_NAMES
    return sum(map(is_plainly_a_language, names)), is_set


def _naming_advice(path: Path) -> str:
    stem = _stem(path)
    if (tag := find_tag(stem)) and stem.lower() not in _SPLIT_NAMES:
        return (
            f"If it is all in {language_name(tag.language)}, add its script to the name, as in "
            f"{stem}_Latn{path.name.removeprefix(stem)}: {stem!r} alone could be an ordinary word."
        )
    return f"If it is all in one language, name it as in en{path.name.removeprefix(stem)}."


def _from_table(table: pa.Table, text_column: str, label_column: str) -> Labelled:
    labels = _strings(table, label_column)
    # The Hub stores classes as numbers, and their names in the schema.
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    feature = described.get("info", {}).get("features", {}).get(label_column, {})
    if names := {str(number): name for number, name in enumerate(feature.get("names", ()))}:
        labels = [names.get(label or "") for label in labels]
    return Labelled.from_pairs(zip(_strings(table, text_column), labels, strict=True))


def _strings(table: pa.Table, name: str) -> list[str | None]:
    try:
        values: list[str | None] = table[name].cast(pa.large_string()).to_pylist()
    except pa.ArrowException as error:
        raise DataError(
            f"The column {name!r} holds {table[name].type}, not text. "
            "Choose the columns with --text-column and --label-column."
        ) from error
    return values


def _from_fasttext(lines: list[str], path: Path) -> Labelled:
    data = Labelled([], [])
    for number, line in enumerate(lines, 1):
        labels = set(_FASTTEXT_LABEL.findall(line))
        if len(labels) == 1:
            data.texts.append(_FASTTEXT_LABEL.sub("", line).strip())
            data.labels.extend(labels)
        elif line.strip():
            raise DataError(
                f"{path}, line {number}: expected one label such as {LABEL_PREFIX}en, found "
                f"{len(labels)}. If the file is a table, pass --input-format csv or tsv. "
                + _naming_advice(path)
            )
    return data
