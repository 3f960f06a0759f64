"""Texts with a language each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from polyglot_id._core.inputs import as_text
from polyglot_id.datasets.labels import label_tag, tidy
from polyglot_id.errors import DataError
from polyglot_id.languages import Tag, answering_codes


@dataclass(frozen=True)
class Labelled:
    """`labels[i]` is the language of `texts[i]`, spelt as the source spells it."""

    texts: list[str]
    labels: list[str]

    @classmethod
    def from_pairs(cls, pairs: Iterable[Any]) -> Labelled:
        """From (text, label) pairs. A missing text or label becomes an empty one."""
        data = cls([], [])
        for row, pair in enumerate(pairs):
            if not (isinstance(pair, tuple | list) and len(pair) == 2):
                raise TypeError(f"Row {row} is not a (text, label) pair. Try zip(texts, labels).")
            text, label = pair
            if isinstance(label, float) and label.is_integer():  # pandas's integers, if any is NaN
                label = int(label)
            label = str(label) if isinstance(label, Integral) else as_text(label, row)
            data.texts.append(as_text(text, row))
            data.labels.append(tidy(label))
        return data

    @classmethod
    def concat(cls, parts: Sequence[Labelled]) -> Labelled:
        """The rows of each part in turn."""
        texts = [text for part in parts for text in part.texts]
        return cls(texts, [label for part in parts for label in part.labels])

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Iterable[int]) -> Labelled:
        """The rows with these numbers, in this order."""
        rows = list(rows)
        return Labelled([self.texts[row] for row in rows], [self.labels[row] for row in rows])

    def tags(self) -> list[Tag]:
        """Each label's language and script, in our spelling."""
        by_label = {label: label_tag(label) for label in set(self.labels)}
        return [by_label[label] for label in self.labels]


class LanguageFilter:
    """The labels that a user's list of languages means: `sr` takes both scripts, `sr-Latn` one."""

    def __init__(self, languages: Iterable[str]) -> None:
        if isinstance(languages, str):
            raise TypeError(f"languages= takes a list, such as [{languages!r}], not a string.")
        self._wanted = {spelling: label_tag(spelling) for spelling in languages}

    def matching(self, labels: Iterable[str]) -> set[str]:
        """Those of `labels` that are wanted. Every wanted language must be among them."""
        tags = {label: label_tag(label) for label in set(labels)}
        kept, present = set(), {tag.language for tag in tags.values()}
        for spelling, wanted in self._wanted.items():
            codes = answering_codes(wanted.language, present)  # a corpus may file `apc` under `ar`
            found = {
                label
                for label, tag in tags.items()
                if tag.language in codes
                and (wanted.script is None or tag.script in (None, wanted.script))
            }
            if not found:
                raise DataError(f"The data has no text in {spelling!r}. Check the languages.")
            kept |= found
        return kept
