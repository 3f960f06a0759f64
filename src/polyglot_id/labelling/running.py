"""`label_files`: plan the jobs, and spread them over threads, processes or a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from polyglot_id.detector import Detector
from polyglot_id.errors import BackendError, DataError
from polyglot_id.integrations.shipping import Shipped
from polyglot_id.labelling.jobs import STATE_FOLDER, Job
from polyglot_id.labelling.pipeline import Resources, run_job
from polyglot_id.labelling.planning import PathLike, check_targets, plan
from polyglot_id.labelling.rejects import gather
from polyglot_id.labelling.settings import Settings, Summary
from polyglot_id.labelling.staging import is_stream, remove_leftovers
from polyglot_id.languages import UNDETERMINED
from polyglot_id.policy import Policy
from polyglot_id.registry import DEFAULT_BACKEND

_BYTES_WORTH_A_PROCESS = 64 << 20  # starting one takes about as long as labelling this much

Advance = Callable[[float], object]


def label_files(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    detector: Detector | None = None,
    settings: Settings | None = None,
    *,
    rejects: PathLike | None = None,
    overwrite: bool = False,
    cores: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Summary:
    """Add the language to every row of `inputs`: files, folders, patterns or "-".

    Args:
        output: A file, "-", or a folder that gets a file for each input.
        rejects: A JSON Lines file for malformed rows, which otherwise raise `DataError`.
        overwrite: Replace outputs that exist.
        cores: How many to use. By default, all.
        scheduler: The address of a Dask scheduler whose workers see the same files.
        progress: Show a progress bar if standard error is a terminal.
    """
    detector = detector or Detector()
    settings = _completed(settings or Settings(), detector)
    sources = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    rejects = Path(rejects) if rejects else None
    recipe = repr(detector.with_threads(1).recipe)
    summary, pending = Summary(), []
    jobs = plan(sources, output, settings, recipe, rejects, overwrite, summary.notes)
    for job in jobs:
        if earlier := not overwrite and job.finished():
            summary.add(earlier)
        else:
            pending.append(job)
    check_targets(jobs, pending, settings.split, rejects)
    if folder := jobs[0].folder:
        remove_leftovers(folder / STATE_FOLDER, [job.key for job in jobs])
    size = sum(job.size for job in pending) or None
    with tqdm(
        total=size, unit="B", unit_scale=True, leave=False, disable=not progress or None
    ) as bar:
        if scheduler:
            results = _on_cluster(pending, settings, detector, scheduler, bar.update)
        else:
            results = _on_this_machine(pending, settings, detector, cores or _cores(), bar.update)
        for result in results:
            summary.add(result)
    if scheduler and folder:  # of workers that died
        remove_leftovers(folder / STATE_FOLDER, [job.key for job in jobs])
    if rejects and folder:
        gather(jobs, folder, rejects)
    return summary


def _completed(settings: Settings, detector: Detector) -> Settings:
    labeller, reading = settings.labeller, settings.reading
    reading = replace(
        reading,
        columns=reading.columns or labeller.named_columns,
        default_format=reading.default_format or labeller.default_format,
    )
    keep = settings.keep
    if keep is not None:
        known = {*detector.languages, UNDETERMINED}
        keep = tuple(sorted(Policy.parse(keep, None, known).allowed or ()))
    return replace(settings, reading=reading, keep=keep)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_this_machine(
    jobs: list[Job], settings: Settings, detector: Detector, cores: int, advance: Advance
) -> Iterator[Summary]:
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


def _on_cluster(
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
