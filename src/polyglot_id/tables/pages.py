"""What the formats share whose rows are whole pages."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

import pyarrow as pa

from polyglot_id._core import arrays
from polyglot_id._core.utf8 import first_fault
from polyglot_id.tables.table import CHUNK_BYTES, Chunk, Projection, Table

TEXT = "text"
_MOST_ROWS = 16_384

Page = tuple[bytes, ...]
"""A cell for each column, in UTF-8. The text is the last."""


class PageTable(Table):
    writes_text = True
    """Whether `schema`, which is what a writer goes by, has the text. A chunk always has it."""

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(
            [field for field in super().schema if self.writes_text or field.name != TEXT]
        )

    @abstractmethod
    def pages(self) -> Iterator[Page]: ...

    def chunks(self, only: Projection | None = None) -> Iterator[Chunk]:
        held, size = [], 0
        for page in self.pages():
            held.append(page)
            size += sum(map(len, page))
            if size >= CHUNK_BYTES or len(held) == _MOST_ROWS:
                yield self._chunk(held)
                held, size = [], 0
        if held:
            yield self._chunk(held)

    def _chunk(self, pages: list[Page]) -> Chunk:
        columns = map(arrays.from_utf8, zip(*pages, strict=True))
        return Chunk(pa.record_batch(list(columns), self.names))


def is_plain_utf8(data: bytes) -> bool:
    """Such bytes are hardly ever anything else, whatever a page declares.

    UTF-16 and ISO-2022-JP can pass for UTF-8, but show themselves by zeros and escapes.
    """
    has_escapes = b"\x1b" in data and data.isascii()
    return first_fault(data) is None and not has_escapes and not has_many_zeros(data)


def has_many_zeros(data: bytes) -> bool:
    """More than the stray ones that exports leave. UTF-16 has one for each space."""
    return 0 in data and data.count(0) > max(len(data) // 50, 1)
