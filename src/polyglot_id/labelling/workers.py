"""Spread jobs over threads, processes or a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial

from polyglot_id._core.registry import DEFAULT_BACKEND
from polyglot_id.detector import Detector
from polyglot_id.errors import BackendError, DataError
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.labelling.jobs import Job
from polyglot_id.labelling.pipeline import Advance, Resources, run_job
from polyglot_id.labelling.settings import Settings, Summary
from polyglot_id.labelling.staging import is_stream

_BYTES_WORTH_A_PROCESS = 64 << 20  # starting one takes about as long as labelling this much
_MOST_PROCESSES_ON_WINDOWS = 61  # the limit of ProcessPoolExecutor


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_this_machine(
    jobs: list[Job], settings: Settings, detector: Detector, cores: int | None, advance: Advance
) -> Iterator[Summary]:
    cores = cores or _cores()
    run = partial(run_job, settings=settings, detector=Shipped(detector))
    may_spread = cores > 1 and (detector.backend == DEFAULT_BACKEND or not _spreads_itself())
    workers = min(cores, len(jobs), sum(job.size for job in jobs) // _BYTES_WORTH_A_PROCESS)
    if may_spread and workers > 1 and all(job.inputs[0].is_file() for job in jobs):
        resources = Resources(threads=-(-cores // workers))
        with _processes(workers) as pool:
            sizes = {pool.submit(run, job, resources=resources): job.size for job in jobs}
            for future in as_completed(sizes):
                yield future.result()
                advance(sizes[future])
        return
    # The default backend runs outside the GIL. Others may not, so their threads use processes.
    needs_processes = may_spread and detector.backend != DEFAULT_BACKEND
    with _processes(cores) if needs_processes else nullcontext() as processes:
        for job in jobs:
            yield run(job, resources=Resources(cores if may_spread else 1, processes, advance))


def _spreads_itself() -> bool:
    """PyTorch uses every core, and each process would put a copy of the model on the GPU."""
    return "torch" in sys.modules


@contextmanager
def _processes(count: int) -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("spawn")  # Arrow's threads don't survive a fork
    if sys.platform == "win32":
        count = min(count, _MOST_PROCESSES_ON_WINDOWS)
    pool = ProcessPoolExecutor(count, context, initializer=_end_with_parent)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise BackendError(
            "A worker process died, perhaps for lack of memory. Finished outputs are kept: "
            "run again, with --cores 1 if it recurs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A worker that outlived a killed run would race with the next run."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def on_cluster(
    jobs: list[Job], settings: Settings, detector: Detector, scheduler: str, advance: Advance
) -> Iterator[Summary]:
    from polyglot_id.integrations.cluster import map_on_cluster

    for job in jobs:
        if is_stream(job.target()) or not all(path.is_file() for path in job.inputs):
            raise DataError("A cluster's workers can't use this machine's pipes. Name files.")
    jobs = [replace(job, inputs=tuple(path.absolute() for path in job.inputs)) for job in jobs]
    run = partial(run_job, settings=settings, detector=Shipped(detector), resources=Resources())
    for job, summary in map_on_cluster(scheduler, run, jobs):
        if not (job.finished() if job.folder else job.target().exists()):
            raise DataError(
                f"A worker wrote {job.target()}, but it is not to be seen from here. "
                "The workers and this machine must share the folders, under the same paths."
            )
        advance(job.size)
        yield summary
