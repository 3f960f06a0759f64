"""The open outputs of a job."""

from __future__ import annotations

from typing import Any, Self

from polyglot_id.errors import DataError
from polyglot_id.labelling.jobs import Job
from polyglot_id.labelling.settings import Summary
from polyglot_id.labelling.staging import Staging
from polyglot_id.tables.writer import Sink, Writer

_MOST_BUFFERED_BYTES = 128 << 20  # over all the languages of a split


class Outputs:
    """A job's sinks, by language if it splits and else under None."""

    def __init__(self, job: Job, staging: Staging, summary: Summary) -> None:
        self.job = job
        self.summary = summary
        self._staging = staging
        self._first: Writer | None = None
        self._quoting: dict[bool, str] = {}
        self._sinks: dict[str | None, Sink] = {}
        self._guarded: list[list[int]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for sink in self._sinks.values():
            sink.abandon()

    def accept(self, writer: Writer) -> None:
        """Check that the rows of `writer` fit with those before."""
        layout = writer.layout
        self._guarded.append(writer.guarded)
        if self._first is None or not self._first.source.names:
            self._first = writer
        elif layout != self._first.layout and writer.source.names:
            raise DataError(
                f"{writer.source.name} and {self._first.source.name} differ in their columns or "
                "delimiters, so they can't share one file. Name a folder as the output."
            )

    def check_quoting(self, writer: Writer) -> None:
        """As `accept`, for what is known only once the rows are read."""
        if writer.quotes is not None:
            self._quoting.setdefault(writer.quotes, writer.source.name)
        if len(self._quoting) > 1:
            raise DataError(
                f"Quotes enclose cells in {self._quoting[True]} but are text in "
                f"{self._quoting[False]}, so they can't share one TSV file. "
                "Write another format, or name a folder as the output."
            )

    def _sink(self, language: str | None) -> Sink:
        if language not in self._sinks:
            assert self._first
            open_sink = self._first.open if language is None else self._first.open_among_many
            self._sinks[language] = open_sink(self._staging.open(self.job.target(language)))
        return self._sinks[language]

    def write(self, parts: dict[str | None, Any], counts: Summary) -> None:
        for language, encoded in parts.items():
            self._sink(language).write(encoded)
        while sum(sink.buffered for sink in self._sinks.values()) > _MOST_BUFFERED_BYTES:
            max(self._sinks.values(), key=lambda sink: sink.buffered).flush()
        if len(self._sinks) == 1:
            self._staging.start_saving()
        self.summary.add(counts)

    def finish(self, split: bool) -> None:
        if not split:
            self._sink(None)  # a table with no rows still gives a file
        for language, sink in list(self._sinks.items()):
            sink.finish()
            del self._sinks[language]
        self.summary.guarded_cells = sum(map(sum, self._guarded))
