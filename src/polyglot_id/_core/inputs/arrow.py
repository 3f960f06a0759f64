"""A batch of texts that stay in Arrow's buffers."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from polyglot_id._core import arrays
from polyglot_id._core.inputs import Utf8Batch, with_excerpts
from polyglot_id._text.batch import Batch, Utf8


def holds_strings(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


class ArrowBatch(Batch):
    """The work is done on request, and so on the thread that answers the batch."""

    def __init__(self, array: pa.Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def strings(self) -> list[str]:
        return Utf8Batch(self.utf8()).strings()

    def utf8(self) -> Utf8:
        return with_excerpts(_locate(self._array))


def _locate(array: pa.Array) -> Utf8:
    if pa.types.is_dictionary(array.type):
        if array.null_count == len(array):
            return _locate(pa.nulls(len(array), pa.string()))
        data, starts, ends = _locate_entries(array)
    else:
        if array.type == pa.string_view():  # its bytes lie in many buffers
            array = array.cast(pa.large_string())
        data, offsets = arrays.string_buffers(array)
        starts, ends = offsets[:-1], offsets[1:]
    if array.null_count:
        ends = np.where(arrays.validity(array), ends, starts)
    return Utf8(data, starts, ends)


def _locate_entries(array: pa.DictionaryArray) -> Utf8:
    codes = arrays.to_numpy(array.indices)
    # A null's code is arbitrary. The dictionary can be far larger than the batch.
    codes = np.clip(codes.astype(np.int64), 0, len(array.dictionary) - 1)
    used, positions = np.unique(codes, return_inverse=True)
    entries = array.dictionary
    if entries.type == pa.string_view():  # Arrow can't take from views
        entries = pa.concat_arrays([entries.slice(code, 1) for code in used.tolist()])
    else:
        entries = entries.take(arrays.from_numpy(used))
    data, starts, ends = with_excerpts(_locate(entries))
    return Utf8(data, starts[positions], ends[positions])
