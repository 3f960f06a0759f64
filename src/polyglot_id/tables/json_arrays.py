"""A JSON array, read as the JSON Lines of its items and written from them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

import numpy as np

from polyglot_id.errors import DataError
from polyglot_id.tables.compression import compressed_part
from polyglot_id.tables.lines import Lines
from polyglot_id.tables.streams import TextStream
from polyglot_id.tables.table import MAX_ROW_BYTES, too_large
from polyglot_id.tables.writer import Sink

SEPARATOR = ",\n"

_SPACE = " \t\r\n"
_after_item = re.compile(f"[{_SPACE}]*([,\\]]?)[{_SPACE}]*").match
_LINE_BREAK = re.compile(f"[\r\n][{_SPACE}]*")
_LONGEST_TOKEN = 12  # of those that are not strings or numbers
_decode_item = json.JSONDecoder(parse_int=len).raw_decode  # `int` refuses very long numbers


class ArrayReader:
    """Gives a line for each item, as `LineReader` would. Only the end of an item is sought here.

    Each byte is held as one character, so that what is not UTF-8 is left for the rows' checks.
    """

    def __init__(self, stream: TextStream) -> None:
        self.name = stream.name
        self._stream = stream
        before, _, self._text = stream.start.decode("latin-1").partition("[")
        self._line = 1 + before.count("\n")
        self._is_closed = False
        self._again: list[Lines] = []

    def __iter__(self) -> Iterator[Lines]:
        while self._again:
            yield self._again.pop()
        while not self._is_closed:
            # An unfinished item is scanned again with each read, so the reads double.
            more = self._stream.read(min(len(self._text), MAX_ROW_BYTES // 2))
            self._text += more.decode("latin-1")
            if items := self._take_items(at_end=not more):
                texts, numbers = zip(*items, strict=True)
                offsets = np.cumsum([0, *map(len, texts)], dtype=np.int32)
                yield Lines(
                    "".join(texts).encode("latin-1"), offsets, numbers[0], np.array(numbers)
                )
        rest = self._text.encode("latin-1")
        while not rest.strip() and (rest := self._stream.read()):
            pass
        if rest:
            raise DataError(
                f"{self.name} goes on after its array ends, in line {self._line}. "
                "It must be one array, or have an object on each line."
            )

    def put_back(self, lines: Lines, start: int) -> None:
        assert start == 0
        self._again.append(lines)

    def _take_items(self, at_end: bool) -> list[tuple[str, int]]:
        """The whole items that have been read, each with the number of its first line."""
        text, items = self._text, []
        at = self._move(0, len(text) - len(text.lstrip(_SPACE)))
        while not self._is_closed:
            if text.startswith("]", at):  # a comma may follow the last item
                at, self._is_closed = at + 1, True
                break
            try:
                end = _decode_item(text, at)[1]
                after = _after_item(text, end)
                assert after
                if not after[1]:
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, after.end())
            except json.JSONDecodeError as error:
                self._check_unfinished(error, at, at_end)
                break
            except RecursionError:
                raise DataError(
                    f"{self.name}, line {self._line}: it is nested too deeply."
                ) from None
            if end - at > MAX_ROW_BYTES:
                raise too_large(f"{self.name}, line {self._line}")
            items.append((_as_line(text[at:end]), self._line))
            at, self._is_closed = self._move(at, after.end()), after[1] == "]"
        self._text = text[at:]
        return items

    def _move(self, start: int, end: int) -> int:
        self._line += self._text.count("\n", start, end)
        return end

    def _check_unfinished(self, error: json.JSONDecodeError, at: int, at_end: bool) -> None:
        """Refuse the item at `at`, unless reading on could complete it."""
        is_cut = error.msg.startswith("Unterminated") or len(error.doc) - error.pos < _LONGEST_TOKEN
        if at_end or not is_cut:
            self._move(at, error.pos)
            raise DataError(
                f"{self.name}, line {self._line}: the JSON array is damaged or cut short: "
                f"{error.msg.removesuffix(' at').removesuffix(' starting')}."
            )
        if len(error.doc) - at > MAX_ROW_BYTES:
            raise too_large(f"{self.name}, line {self._line}")


def _as_line(item: str) -> str:
    if item.startswith('"'):
        return f'{{"text":{item}}}\n'
    if "\n" in item or "\r" in item:  # which no string can hold
        item = _LINE_BREAK.sub("", item)
    return "{}\n" if item == "null" else f"{item}\n"


class ArraySink(Sink):
    """Takes items that are joined by `SEPARATOR`."""

    def __init__(self, sink: Sink, compression: str | None) -> None:
        self._sink = sink
        self._compression = compression
        self._is_empty = True

    def _mark(self, mark: str) -> None:
        self._sink.write(compressed_part(mark.encode(), self._compression))

    def write(self, encoded: bytes) -> None:
        self._mark("[\n" if self._is_empty else SEPARATOR)
        self._sink.write(encoded)
        self._is_empty = False

    def finish(self) -> None:
        self._mark("[]\n" if self._is_empty else "\n]\n")
        self._sink.finish()

    def abandon(self) -> None:
        self._sink.abandon()
