"""How many works of each language and metadata group a database holds."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from polyglot_id.datasets.labels import names_one_language
from polyglot_id.errors import DataError, unknown_name
from polyglot_id.evaluation.scores import OTHER
from polyglot_id.evaluation.study import Study
from polyglot_id.languages import UNDETERMINED, covered_codes, find_tag
from polyglot_id.records.columns import METADATA_GROUPS, plain_name

OPENALEX = "openalex"
SAMPLE = "sample"
ANY_GROUP = "count"
"""The one group of a population that is not split by metadata."""

UNKNOWN = "unknown"
"""Works that the database gives no one language. No gold label falls here."""

_OPENALEX_COUNTS = Path(__file__).parents[2] / "data" / "openalex-counts.csv"
_WHOLE_NUMBER = re.compile(r"\d+(\.0)?|[1-9]\d{0,2}([,' \N{NO-BREAK SPACE}\u202f]\d{3})+", re.ASCII)
_SCIENTIFIC = re.compile(r"\d(\.\d+)?[eE]\+?\d\d?", re.ASCII)

Cell = tuple[str, str]
"""A language, or `OTHER`, and a metadata group."""

Counts = str | os.PathLike[str] | Mapping[str, int | Mapping[str, int]]


@dataclass(frozen=True)
class Population:
    description: str
    counts: Counter[Cell]

    @property
    def is_grouped(self) -> bool:
        return any(group != ANY_GROUP for _, group in self.counts)

    def row_of(self, code: str) -> str | None:
        """The row that a language is counted in. `und` is an answer for no row."""
        rows = {language for language, _ in self.counts}
        if code in rows:
            return code
        wider = sorted(row for row in rows if code in covered_codes(row))
        return wider[0] if wider else None if code == UNDETERMINED else OTHER


def find_population(study: Study, counts: Counts | None) -> Population:
    """By default, OpenAlex for a study of records, and the sample itself for plain texts."""
    if counts is None:
        counts = SAMPLE if study.groups is None else OPENALEX
    elif isinstance(counts, str) and counts.lower() in (SAMPLE, OPENALEX):
        counts = counts.lower()
    if counts == SAMPLE:
        groups = study.groups or [ANY_GROUP] * len(study.gold)
        cells = Counter(zip(study.gold, groups, strict=True))
        return Population("a database with the sample's own mix of languages", cells)
    if isinstance(counts, Mapping):
        rows = [
            (language, dict(row) if isinstance(row, Mapping) else {ANY_GROUP: row})
            for language, row in counts.items()
        ]
        description = "a database with the given counts"
    elif counts == OPENALEX:
        rows, description = _read_rows(_OPENALEX_COUNTS), "OpenAlex as of December 2024"
    elif not Path(counts).exists():
        raise DataError(f"There is no file {counts}. Counts are a table, {OPENALEX} or {SAMPLE}.")
    else:
        rows, description = _read_rows(Path(counts)), f"the database in {Path(counts).name}"
    cells = _cells(rows, {*study.gold, OTHER})
    if study.groups is None or any(group == ANY_GROUP for _, group in cells):
        pooled: Counter[Cell] = Counter()
        for (language, _), count in cells.items():
            pooled[language, ANY_GROUP] += count
        cells = pooled
    return Population(description, cells)


def _read_rows(path: Path) -> list[tuple[str, dict[str, Any]]]:
    from polyglot_id.tables import ReadOptions, read_table

    table = read_table(path, ReadOptions(default_format="csv", columns=("language",)))
    names = table.column_names
    languages = [name for name in names if plain_name(name) in ("language", "lang", "code")]
    # A total beside the groups would count each work twice.
    groups = [name for name in names if plain_name(name) in METADATA_GROUPS] or [
        name for name in names if plain_name(name) == ANY_GROUP
    ]
    if not (languages and groups):
        raise DataError(
            f"{path} needs a column `language`, and either `{ANY_GROUP}` or some of "
            f"{', '.join(METADATA_GROUPS)}. Its columns are: {', '.join(names)}."
        )
    return [(row[languages[0]], {name: row[name] for name in groups}) for row in table.to_pylist()]


def _cells(rows: list[tuple[str, dict[str, Any]]], private: set[str]) -> Counter[Cell]:
    cells: Counter[Cell] = Counter()
    for spelling, row in rows:
        name = str(spelling or "").strip()
        if name.lower() == "total":  # a spreadsheet's last row
            continue
        if all(count is None or not str(count).strip() for count in row.values()):
            raise DataError(
                f"The counts give no number for {spelling!r}. If it has no works, write 0."
            )
        if name and not names_one_language(name):
            name = UNKNOWN
        elif tag := find_tag(name):
            name = tag.language
        elif name not in private and (name := name.lower()) not in private:
            raise DataError(
                f"The counts have a row for {spelling!r}, which is no language. Use a language's "
                f"code or name, {OTHER!r} for all the rest, or {UNKNOWN!r}."
            )
        for group, count in row.items():
            if plain_name(group) not in (*METADATA_GROUPS, ANY_GROUP):
                raise unknown_name("metadata group", group, METADATA_GROUPS)
            cells[name, plain_name(group)] += _count(count, spelling)
    return cells


def _count(value: object, language: str) -> int:
    if isinstance(value, Real) and float(value) >= 0 and float(value).is_integer():
        return int(float(value))
    text = "" if value is None else str(value).strip()
    if _SCIENTIFIC.fullmatch(text):
        return round(float(text))
    if not text or _WHOLE_NUMBER.fullmatch(text):
        return int(re.sub(r"\.0$|\D", "", text) or 0)
    raise DataError(
        f"The count {value!r} for {language!r} is not a number of works. "
        "Write a whole number from 0 up, such as 1200."
    )
