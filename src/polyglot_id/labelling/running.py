"""`label_files`: plan the jobs, skip the finished ones, and run the rest."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from polyglot_id._core.keeping import checked_keep
from polyglot_id._core.thresholds import Thresholds
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError, whole_number
from polyglot_id.labelling.labellers import TextLabeller
from polyglot_id.labelling.planning import PathLike, check_targets, plan, with_earlier_outputs
from polyglot_id.labelling.receipts import STATE_FOLDER
from polyglot_id.labelling.rejects import gather
from polyglot_id.labelling.settings import Settings, Summary
from polyglot_id.labelling.staging import real_path, remove_leftovers
from polyglot_id.labelling.workers import on_cluster, on_this_machine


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
    cores = None if cores is None else whole_number("cores", cores)
    detector = detector or Detector()
    settings = _completed(settings or Settings(), detector)
    sources = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    rejects = Path(rejects) if rejects else None
    summary, pending = Summary(), []
    jobs = plan(sources, output, settings, detector, rejects, overwrite, summary.notes)
    for job in jobs:
        if earlier := not overwrite and job.finished():
            summary.add(earlier)
        else:
            pending.append(job)
    if folder := jobs[0].folder:
        pending = with_earlier_outputs(pending, jobs, folder)
    check_targets(jobs, pending, settings.split, rejects)
    if folder:
        remove_leftovers(folder / STATE_FOLDER, [job.key for job in jobs])
    if settings.thresholds and detector.min_confidence:  # which may be above a threshold
        recipe = detector.recipe
        del recipe["min_confidence"]
        options = recipe.pop("options")
        detector = Detector(**recipe, **options)
    size = sum(job.size for job in pending) or None
    with tqdm(
        total=size, unit="B", unit_scale=True, leave=False, disable=not progress or None
    ) as bar:
        if scheduler:
            results = on_cluster(pending, settings, detector, scheduler, bar.update)
        else:
            results = on_this_machine(pending, settings, detector, cores, bar.update)
        for result in results:
            summary.add(result)
    if scheduler and folder:  # of workers that died
        remove_leftovers(folder / STATE_FOLDER, [job.key for job in jobs])
    if rejects and folder:
        gather(jobs, folder, real_path(rejects))
    return summary


def _completed(settings: Settings, detector: Detector) -> Settings:
    labeller, reading = settings.labeller, settings.reading
    if reading.documents and reading.format:
        raise DataError("Pass --documents or --input-format, not both.")
    reading = replace(
        reading,
        columns=reading.columns or labeller.named_columns,
        default_format=reading.default_format or labeller.default_format,
    )
    keep = None if settings.keep is None else checked_keep(settings.keep, detector)
    thresholds = None
    if settings.thresholds:
        thresholds = Thresholds(settings.thresholds, detector.min_confidence, detector)
    if settings.shares and not isinstance(labeller, TextLabeller):
        raise DataError("Shares are of one text. Name its column with --column, not --records.")
    return replace(settings, reading=reading, keep=keep, thresholds=thresholds)
