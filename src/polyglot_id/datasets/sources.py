"""Tell one kind of source from another, and read it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyglot_id.datasets.corpus import has_sentences, read_sentences
from polyglot_id.datasets.hub import download_dataset, is_hub_name
from polyglot_id.datasets.labelled import Labelled, LanguageFilter
from polyglot_id.datasets.labels import label_tag, names_one_language, rows_of_one_language
from polyglot_id.errors import DataError, needs_extra
from polyglot_id.languages import covered_codes

if TYPE_CHECKING:
    from polyglot_id.datasets.files import TableReader
    from polyglot_id.tables import ReadOptions

Source = str | os.PathLike[str] | Labelled | Iterable[Any]
"""A file, folder, glob or Hub data set; a dataframe or columns; or (text, label) pairs."""


def read_labelled(
    source: Source,
    text_column: str | None = None,
    label_column: str | None = None,
    *,
    languages: Iterable[str] | None = None,
    options: ReadOptions | None = None,
    hub_split: str = "train",
) -> Labelled:
    """Read texts and their labels.

    Rows are left out, with a warning, if they have no label or one that is not one language,
    such as `und`, `mul`, `zxx`, `|||` or `eng; fre`.

    Args:
        source: A table, fastText's `__label__` lines, a folder of those or of text files named
            for their language, a corpus, a Hub data set (`owner/name` or `owner/name:split`),
            a dataframe, or (text, label) pairs.
        text_column: The column of texts, if its name is not a usual one.
        label_column: The column of labels, if its name is not a usual one.
        languages: Keep only these.
        options: How to read tables.
        hub_split: The split of a Hub data set to read if `source` names none.
    """
    wanted = None if languages is None else LanguageFilter(languages)
    data = _read(source, text_column, label_column, wanted, options, hub_split)
    return _select(data, wanted, source)


def read_with_others(
    source: Source,
    text_column: str | None,
    label_column: str | None,
    languages: Iterable[str],
    options: ReadOptions | None,
) -> tuple[Labelled, Labelled]:
    """What `read_labelled` gives for `languages`, and the texts that are in none of them."""
    wanted = LanguageFilter(languages)
    data = _read(source, text_column, label_column, None, options, "train")
    kept = _select(data, wanted, source)
    # Neither `sr-Latn` beside `sr-Cyrl` nor `no` beside `nb` is another language.
    own = {tag.language for tag in kept.tags()}
    related = {code for language in own for code in covered_codes(language)}
    others = {
        label
        for label in filter(names_one_language, set(data.labels))
        if (code := label_tag(label).language) not in related
        and own.isdisjoint(covered_codes(code))
    }
    return kept, data.take(row for row, label in enumerate(data.labels) if label in others)


def _read(
    source: Source,
    text_column: str | None,
    label_column: str | None,
    wanted: LanguageFilter | None,
    options: ReadOptions | None,
    hub_split: str,
) -> Labelled:
    """Every row, except that a corpus is only read as far as it is `wanted`."""
    if isinstance(source, str) and is_hub_name(source):
        reader = _table_reader(text_column, label_column, options)
        data = reader.read_files(download_dataset(source, hub_split))
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if has_sentences(path):
            data = read_sentences(path, wanted)
        else:
            data = _table_reader(text_column, label_column, options).read_path(path)
    elif isinstance(source, Mapping) or hasattr(source, "columns"):
        data = _table_reader(text_column, label_column, options).read_frame(source)
    else:
        data = source if isinstance(source, Labelled) else Labelled.from_pairs(source)
    return data


def _select(data: Labelled, wanted: LanguageFilter | None, source: Source) -> Labelled:
    if unlabelled := sum(
        bool(text.strip()) for text, label in zip(data.texts, data.labels, strict=True) if not label
    ):
        warnings.warn(f"Left out {unlabelled:,} texts that have no label.", stacklevel=3)
    if wanted:
        kept = wanted.matching(data.labels)
        data = data.take(row for row, label in enumerate(data.labels) if label in kept)
    data = data.take(rows_of_one_language(data.labels, "texts"))
    if not data:
        name = source if isinstance(source, str | os.PathLike) else "The data"
        raise DataError(f"{name} holds no labelled text.")
    return data


def _table_reader(
    text_column: str | None, label_column: str | None, options: ReadOptions | None
) -> TableReader:
    with needs_extra("files"):
        from polyglot_id.datasets.files import TableReader

    return TableReader(text_column, label_column, options)
