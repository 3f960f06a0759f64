"""A seeded, stratified split into training, validation and test parts."""

from __future__ import annotations

import math
import unicodedata
import warnings
from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

from polyglot_id._text.batch import encode
from polyglot_id.datasets import Labelled
from polyglot_id.errors import DataError, whole_number
from polyglot_id.languages import Tag, find_tag

DEFAULT_SHARES = (70, 15, 15)
MAX_LABELS = 2500
"""More than the largest public language identifiers have. Beyond it, the column is a wrong one."""


class Split(NamedTuple):
    train: Labelled
    validation: Labelled
    test: Labelled


@dataclass(frozen=True)
class Splitter:
    shares: tuple[float, ...] = DEFAULT_SHARES
    seed: int = 0
    max_per_label: int | None = None

    def __post_init__(self) -> None:
        if len(self.shares) != 3 or not all(0 < share < math.inf for share in self.shares):
            raise ValueError(f"split takes three shares above 0, as in 70,15,15: {self.shares}.")
        whole_number("seed", self.seed, 0, 2**63 - 1)
        if self.max_per_label is not None:
            whole_number("max_per_label", self.max_per_label, 3)

    def split(self, data: Labelled, has_base: bool = False) -> Split:
        """Split each label's distinct texts. The order of the rows makes no difference."""
        rows_by_tag = self._distinct_rows(data)
        _check_labels(rows_by_tag, has_base)
        if not any(character.isalpha() for text in data.texts for character in text):
            raise DataError("No text has a letter. Check that --text-column names the texts.")
        return self._parts(data, rows_by_tag)

    def split_others(self, data: Labelled) -> Split:
        """As `split`, for the texts in other languages. Any number of those will do."""
        return self._parts(data, self._distinct_rows(data))

    def _parts(self, data: Labelled, rows_by_tag: dict[Tag, list[int]]) -> Split:
        parts: tuple[list[int], ...] = ([], [], [])
        for rows in rows_by_tag.values():
            rows = rows[: self.max_per_label]
            validation, test = self._held_out(len(rows))
            parts[0].extend(rows[validation + test :])
            parts[1].extend(rows[:validation])
            parts[2].extend(rows[validation : validation + test])
        return Split(*map(data.take, parts))

    def _distinct_rows(self, data: Labelled) -> dict[Tag, list[int]]:
        """Texts that differ only in case or spacing count as one, with their commonest label."""
        tags = data.tags()
        copies: dict[bytes, list[int]] = {}
        for row, text in enumerate(data.texts):
            plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
            if plain:
                digest = blake2b(encode(f"{self.seed} {plain}"), digest_size=16).digest()
                copies.setdefault(digest, []).append(row)

        rows_by_tag: dict[Tag, list[int]] = {}
        for _, rows in sorted(copies.items()):  # sorting by hash is the shuffle
            if len(rows) > 1:
                votes = Counter(tags[row] for row in rows)
                rows.sort(key=lambda row: (-votes[tags[row]], data.labels[row], data.texts[row]))
            rows_by_tag.setdefault(tags[rows[0]], []).append(rows[0])
        return rows_by_tag

    def _held_out(self, count: int) -> tuple[int, int]:
        """Each part gets a text if there are three; training is served first."""
        if count < 3:
            return 0, 0
        total = sum(self.shares)
        validation, test = (max(round(count * share / total), 1) for share in self.shares[1:])
        validation = min(validation, count - 2)
        return validation, min(test, count - 1 - validation)


def _check_labels(rows_by_tag: dict[Tag, list[int]], has_base: bool) -> None:
    """With a base to tell it from, one language is enough."""
    languages = sorted({tag.language for tag in rows_by_tag})
    if len(languages) < 2 and not has_base:
        found = f"only {languages[0]!r}" if languages else "none"
        raise DataError(f"Training needs text in at least two languages, but the data has {found}.")
    if len(rows_by_tag) > MAX_LABELS:
        raise DataError(
            f"The data has {len(rows_by_tag):,} labels, and the limit is {MAX_LABELS:,}. "
            "Check that --label-column names the column of languages."
        )
    if sum(len(rows) >= 3 for rows in rows_by_tag.values()) < 2 - has_base:
        needy = "a label needs" if has_base else "at least two labels each need"
        raise DataError(
            f"Too little data: {needy} three distinct texts, one for each part. "
            "Add texts, or check --text-column and --label-column."
        )
    if unknown := [language for language in languages if find_tag(language) is None]:
        warnings.warn(
            f"Labels that name no known language are learnt as they are: {unknown[:10]}",
            stacklevel=2,
        )
