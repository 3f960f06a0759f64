"""Do one job: read chunks, label and encode them on several threads, and write them in order."""

from __future__ import annotations

import errno
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polyglot_id._core import arrays
from polyglot_id.errors import DataError, UnknownNameError
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.labelling import rejects
from polyglot_id.labelling.jobs import Job
from polyglot_id.labelling.keeping import kept_rows
from polyglot_id.labelling.labellers import Labeller
from polyglot_id.labelling.naming import USUAL_NAME, added_schema, check_unused
from polyglot_id.labelling.outputs import Outputs
from polyglot_id.labelling.settings import Settings, Summary
from polyglot_id.labelling.staging import is_stream
from polyglot_id.records import RecordDetections
from polyglot_id.tables import Chunk, Table, open_table
from polyglot_id.tables.columns import fold
from polyglot_id.tables.opening import create_writer
from polyglot_id.tables.table import CHUNK_BYTES

_MOST_WAITING_CHUNKS = 32
_ROWS_FOR_A_PROCESS = 1024

Advance = Callable[[float], object]
"""Is told how many more bytes were read."""


@dataclass(frozen=True)
class Resources:
    """`processes` take the detecting off the threads."""

    threads: int = 1
    processes: Executor | None = None
    advance: Advance | None = None


def run_job(job: Job, settings: Settings, detector: Shipped, resources: Resources) -> Summary:
    summary = Summary()
    try:
        with job.staging() as staging, Outputs(job, staging, summary) as outputs:
            on_malformed = rejects.stop
            if job.rejects:
                on_malformed = partial(rejects.set_aside, staging.open(job.rejects), summary)
            for path in job.inputs:
                needs_schema = job.format.kind != "jsonl"
                with (
                    open_table(
                        path, settings.reading, on_malformed, needs_schema=needs_schema
                    ) as table,
                    _naming_the_file(table),
                ):
                    size = path.stat().st_size if path.is_file() else 0
                    _TableRun(table, outputs, settings, detector, resources).run(size)
                summary.files += 1
                summary.blank += table.blank_rows
                summary.notes += [f"{table.name}: {note}" for note in table.notes]
            outputs.finish(settings.split)
            job.commit(staging, summary)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        left = "" if is_stream(job.target()) else " No part of it was kept."
        raise DataError(f"No room to write {job.target()}: {error.strerror}.{left}") from error
    return summary


@contextmanager
def _naming_the_file(table: Table) -> Iterator[None]:
    try:
        yield
    except (DataError, UnknownNameError) as error:
        if table.name in str(error):
            raise
        raise type(error)(f"{table.name}: {error}") from error


class _Answers(NamedTuple):
    added: pa.RecordBatch
    kept: NDArray[np.bool_]
    damaged_fields: int


def _answer(
    labeller: Labeller,
    detector: Shipped,
    keep: Collection[str] | None,
    schema: pa.Schema,
    batch: pa.RecordBatch,
) -> _Answers:
    found = labeller.detect(batch, detector.load())
    columns = [column.chunk(0) for column in found.to_arrow().drop_columns("script").columns]
    damaged = found.damaged_fields if isinstance(found, RecordDetections) else 0
    return _Answers(pa.record_batch(columns, schema=schema), kept_rows(found, keep), damaged)


class _TableRun:
    def __init__(
        self,
        table: Table,
        outputs: Outputs,
        settings: Settings,
        detector: Shipped,
        resources: Resources,
    ) -> None:
        self._table = table
        self._outputs = outputs
        self._settings = settings
        self._detector = detector
        self._resources = resources
        self._labeller = settings.labeller
        if table.names:
            self._labeller = self._labeller.for_table(table, settings.reading.header)
        target = outputs.job.format
        names = table.names if target.kind == "jsonl" else table.schema.names
        self._added = added_schema(names, settings)
        if not settings.output_column and fold(self._added.names[0]) != USUAL_NAME:
            table.notes.append(
                f"{USUAL_NAME!r} is taken, so answers are in {self._added.names[0]!r}"
            )
        selecting = settings.split or settings.keep is not None
        self._writer = create_writer(table, target, self._added, selecting)
        outputs.accept(self._writer)

    def run(self, size: int) -> None:
        if self._resources.threads == 1:
            for chunk in self._read(size):
                self._outputs.write(*self._encode(chunk))
        else:
            self._run_on_threads(self._read(size))
        self._outputs.check_quoting(self._writer)

    def _run_on_threads(self, chunks: Iterator[Chunk]) -> None:
        # Enough to keep two threads busy while a Parquet row group, of 16 chunks, is compressed.
        most_waiting = min(8 * self._resources.threads, _MOST_WAITING_CHUNKS)
        waiting: deque[Future[None]] = deque()

        def write(encoded: Future[Any], before: Future[None] | None) -> None:
            if before:
                before.result()  # after a failure, no later row may be written
            self._outputs.write(*encoded.result())

        with ThreadPoolExecutor(self._resources.threads) as pool, ThreadPoolExecutor(1) as writing:
            try:
                for chunk in chunks:
                    before = waiting[-1] if waiting else None
                    waiting.append(writing.submit(write, pool.submit(self._encode, chunk), before))
                    is_large = chunk.batch.get_total_buffer_size() > 4 * CHUNK_BYTES
                    while len(waiting) > (1 if is_large else most_waiting):
                        waiting.popleft().result()
                for future in waiting:
                    future.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _read(self, size: int) -> Iterator[Chunk]:
        advance, reported = self._resources.advance or (lambda _: None), 0.0
        for chunk in self._table.chunks(self._labeller.needs if self._writer.copies_rows else None):
            check_unused(chunk.names, self._added, self._settings)
            yield chunk
            unpacked = chunk.batch.get_total_buffer_size()
            done = self._table.share_read() * size if size else reported + unpacked
            advance(done - reported)
            reported = done
        advance(max(size - reported, 0))

    def _detect(self, batch: pa.RecordBatch) -> _Answers:
        batch = batch.select(self._labeller.needs(batch.schema.names))
        answer = partial(_answer, self._labeller, self._detector, self._settings.keep, self._added)
        if self._resources.processes is None or len(batch) <= _ROWS_FOR_A_PROCESS:
            return answer(batch)
        # A slice would be pickled with all the rows around it.
        rows = np.array_split(np.arange(len(batch)), len(batch) // _ROWS_FOR_A_PROCESS + 1)
        parts = [Chunk(batch).take(part).batch for part in rows]
        added, kept, damaged = zip(*self._resources.processes.map(answer, parts), strict=True)
        return _Answers(pa.concat_batches(added), np.concatenate(kept), sum(damaged))

    def _encode(self, chunk: Chunk) -> tuple[dict[str | None, Any], Summary]:
        added, kept, damaged = self._detect(chunk.batch)
        coded = added.column(0).dictionary_encode()
        languages, codes = coded.dictionary.to_pylist(), arrays.to_numpy(coded.indices)
        counts = Counter(dict(zip(languages, np.bincount(codes).tolist(), strict=True)))
        groups = {None: kept}
        if self._settings.split:
            groups = {name: kept & (codes == code) for code, name in enumerate(languages)}
        parts: dict[str | None, Any] = {}
        for name, group in groups.items():
            if not group.any():
                continue
            if group.all():
                parts[name] = self._writer.encode(chunk, added)
            else:
                rows = np.flatnonzero(group)
                parts[name] = self._writer.encode(
                    chunk.take(rows), added.take(arrays.from_numpy(rows))
                )
        return parts, Summary(counts, written=int(kept.sum()), damaged_fields=damaged)
