"""Do one job: read chunks, label and encode them on several threads, and write them in order."""

from __future__ import annotations

import errno
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from polyglot_id._core import arrays
from polyglot_id.errors import DataError, UnknownNameError
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.labelling import rejects
from polyglot_id.labelling.answers import Answers, answer
from polyglot_id.labelling.jobs import Job
from polyglot_id.labelling.naming import USUAL_NAME, added_schema, check_unused
from polyglot_id.labelling.outputs import Outputs
from polyglot_id.labelling.settings import Settings, Summary
from polyglot_id.labelling.staging import is_stream
from polyglot_id.tables import Chunk, Table, open_table
from polyglot_id.tables.columns import fold
from polyglot_id.tables.nested import NestedCheck
from polyglot_id.tables.opening import create_writer, open_documents
from polyglot_id.tables.pages import PageTable
from polyglot_id.tables.table import CHUNK_BYTES, OnMalformed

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
            for opening, size in _tables(job, settings, on_malformed):
                with opening as table, _naming_the_file(table):
                    _TableRun(table, outputs, settings, detector, resources).run(size)
                summary.blank += table.blank_rows
                summary.notes += [f"{table.name}: {note}" for note in table.notes]
            summary.files = len(job.inputs)
            outputs.finish(settings.split)
            job.commit(staging, summary)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        left = "" if is_stream(job.target()) else " No part of it was kept."
        raise DataError(f"No room to write {job.target()}: {error.strerror}.{left}") from error
    return summary


def _tables(
    job: Job, settings: Settings, on_malformed: OnMalformed
) -> Iterator[tuple[AbstractContextManager[Table], int]]:
    """Each with the size of its files."""
    if job.documents:
        names = dict(zip(job.inputs, job.documents, strict=True))
        yield nullcontext(open_documents(names, settings.reading, on_malformed)), job.size
        return
    needs_schema = job.format.kind != "jsonl"
    for path in job.inputs:
        size = path.stat().st_size if path.is_file() else 0
        yield open_table(path, settings.reading, on_malformed, needs_schema=needs_schema), size


@contextmanager
def _naming_the_file(table: Table) -> Iterator[None]:
    try:
        yield
    except (DataError, UnknownNameError) as error:
        if table.name in str(error):
            raise
        raise type(error)(f"{table.name}: {error}") from error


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
        self._detector = detector
        self._resources = resources
        self._labeller = settings.labeller
        if table.names:
            self._labeller = self._labeller.for_table(table, settings.reading.header)
        self._settings = replace(settings, labeller=self._labeller)
        if isinstance(table, PageTable):
            table.writes_text = table.kind == "warc" if settings.text is None else settings.text
        elif settings.text is False:
            raise DataError("--no-text is for archives and documents. A table keeps its columns.")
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
        nested = NestedCheck(self._labeller.nested)
        for chunk in self._table.chunks(self._labeller.needs if self._writer.copies_rows else None):
            check_unused(chunk.names, self._added, self._settings)
            nested.add(chunk.batch)
            yield chunk
            unpacked = chunk.batch.get_total_buffer_size()
            done = self._table.share_read() * size if size else reported + unpacked
            advance(done - reported)
            reported = done
        nested.finish()
        advance(max(size - reported, 0))

    def _detect(self, batch: pa.RecordBatch) -> Answers:
        batch = batch.select(self._labeller.needs(batch.schema.names))
        detect = partial(answer, self._settings, self._detector, self._added)
        if self._resources.processes is None or len(batch) <= _ROWS_FOR_A_PROCESS:
            return detect(batch)
        # A slice would be pickled with all the rows around it.
        rows = np.array_split(np.arange(len(batch)), len(batch) // _ROWS_FOR_A_PROCESS + 1)
        parts = [Chunk(batch).take(part).batch for part in rows]
        added, kept, damaged = zip(*self._resources.processes.map(detect, parts), strict=True)
        return Answers(pa.concat_batches(added), np.concatenate(kept), sum(damaged))

    def _encode(self, chunk: Chunk) -> tuple[dict[str | None, Any], Summary]:
        added, kept, damaged = self._detect(chunk.batch)
        if isinstance(self._table, PageTable):
            chunk = Chunk(chunk.batch.select(self._table.schema.names))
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
