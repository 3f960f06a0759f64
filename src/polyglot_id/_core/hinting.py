"""From the hints that callers pass to the selectors that answer under them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.hints import LONGEST_HINT, NO_HINT, Hint, hint_text, parse_hint
from polyglot_id._core.inputs import Utf8Batch, column_values
from polyglot_id._text.batch import Batch, Utf8
from polyglot_id.backend import Reweighing, Selector
from polyglot_id.results import Detection, Detections

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_WRONG_LENGTH = (
    "hint= has {} values than there are texts. For a batch, a list or column gives each text its "
    "own hint. To give them all the same languages, pass one string, such as 'de,fr'."
)

Job = Callable[[], Detections]


def remember(cache: dict[_Key, _Value], key: _Key, value: _Value, most: int) -> _Value:
    """Store `value`. A full cache starts again, so that reading it needs no bookkeeping or lock."""
    if len(cache) >= most:
        cache.clear()
    cache[key] = value
    return value


def jobs_for(selector: Selector, batches: Iterable[Batch]) -> Iterator[Job]:
    """A call that answers each batch."""
    return (partial(selector.select, batch, 1) for batch in batches)


class Hinting:
    """A selector under each of the last few hints.

    Attributes:
        select_ones: `select_one` under a hint as it was written, for `Detector.detect`.
    """

    def __init__(self, selector: Selector, languages: Collection[str], most: int) -> None:
        self._plain = selector
        self._languages = frozenset(languages)
        self._most = most
        self._by_text: dict[str, Selector] = {}
        self._by_hint: dict[Hint, Selector] = {}
        self.select_ones: dict[object, Callable[[str], Detection]] = {}

    def selector(self, hint: object) -> Selector:
        """The selector that answers under `hint`, which may be any value."""
        text = hint if type(hint) is str and len(hint) <= LONGEST_HINT else hint_text(hint)
        if selector := self._by_text.get(text):
            return selector
        parsed = parse_hint(text, self._languages)
        selector = self._plain if parsed == NO_HINT else self._by_hint.get(parsed)
        if selector is None:
            selector = remember(self._by_hint, parsed, self._plain.hinted(parsed), self._most)
        return remember(self._by_text, text, selector, self._most)

    def select_one(self, hint: object) -> Callable[[str], Detection]:
        """That selector's `select_one`, which `select_ones` then has too."""
        text = hint_text(hint)
        return remember(self.select_ones, text, self.selector(text).select_one, self._most)

    def jobs(self, batches: Iterator[Batch], hint: object) -> Iterator[Job]:
        """A call that answers each batch. `hint` is one hint, or a column of them."""
        if (values := column_values(hint)) is not None:
            return self._column_jobs(batches, values)
        return jobs_for(self.selector(hint), batches)

    def _column_jobs(self, batches: Iterable[Batch], values: Iterator[object]) -> Iterator[Job]:
        for batch in batches:
            hints = list(islice(values, len(batch)))
            if len(hints) < len(batch):
                raise ValueError(_WRONG_LENGTH.format("fewer"))
            yield partial(self._select_rows, batch, hints)
        if list(islice(values, 1)):
            raise ValueError(_WRONG_LENGTH.format("more"))

    def _select_rows(self, batch: Batch, hints: list[Any]) -> Detections:
        texts = [hint if type(hint) is str else hint_text(hint) for hint in hints]
        groups: dict[Selector, int] = {}
        by_text = {
            x: groups.setdefault(self.selector(x), len(groups)) for x in dict.fromkeys(texts)
        }
        selectors = list(groups)
        if len(selectors) == 1:
            return selectors[0].select(batch, 1)
        numbers = np.fromiter(map(by_text.__getitem__, texts), np.intp, len(texts))
        if reweighing := next((x for x in selectors if isinstance(x, Reweighing)), None):
            # One ranking serves every hint, and a call can be dear: a GPU's, or a web service's.
            parsed = [getattr(selector, "hint", NO_HINT) for selector in selectors]
            return reweighing.select_each(batch, parsed, numbers, 1)
        return _select_groups(batch, selectors, numbers)


def _select_groups(
    batch: Batch, selectors: Sequence[Selector], numbers: NDArray[np.intp]
) -> Detections:
    order = np.argsort(numbers, kind="stable")
    data, starts, ends = batch.utf8()
    starts, ends = starts[order], ends[order]
    bounds = [0, *np.bincount(numbers).cumsum().tolist()]
    parts = [
        selector.select(Utf8Batch(Utf8(data, starts[first:last], ends[first:last])), 1)
        for selector, first, last in zip(selectors, bounds, bounds[1:], strict=False)
    ]
    grouped, rows = Detections.concat(parts), order.argsort()
    return Detections(grouped.labels, grouped.indices[rows], grouped.confidences[rows])
