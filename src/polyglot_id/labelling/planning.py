"""From inputs and an output to jobs, with every check that needs no reading."""

from __future__ import annotations

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from polyglot_id.detector import Detector
from polyglot_id.errors import DataError
from polyglot_id.labelling.jobs import REJECTS_SUFFIX, Job
from polyglot_id.labelling.receipts import STATE_FOLDER, Receipt, read_receipts
from polyglot_id.labelling.rejects import gathered_mark
from polyglot_id.labelling.settings import Settings
from polyglot_id.labelling.staging import is_stream, real_path
from polyglot_id.tables import Format, InputFile, find_files, find_format
from polyglot_id.tables.formats import STANDARD_STREAM, parse_format, with_format
from polyglot_id.tables.opening import input_format

PathLike = str | os.PathLike[str]


def plan(
    inputs: list[PathLike],
    output: PathLike,
    settings: Settings,
    detector: Detector,
    rejects: Path | None,
    overwrite: bool,
    notes: list[str],
) -> list[Job]:
    """Files that are passed over are added to `notes`."""

    def takes_unknown(path: Path) -> bool:
        if settings.reading.format and not path.suffix:  # as Spark and `split` name their parts
            return True
        notes.append(f"{path}: passed over, as its suffix names no format")
        return False

    target = Path(output)
    is_folder = _is_folder(output, settings, len(inputs) == 1 and _is_one_file(Path(inputs[0])))
    sift = partial(_without_outputs, target if is_folder else None, notes)
    files = find_files(inputs, sift, takes_unknown)
    if not files:
        raise DataError("Name at least one input.")
    if is_folder:
        _check_apart(inputs, target)
        description = f"{_described(detector)} {settings}"
        jobs = [
            _folder_job(file, target.resolve(), settings, description, overwrite) for file in files
        ]
        if rejects:
            jobs = [replace(job, rejects=job.state_file(REJECTS_SUFFIX)) for job in jobs]
    else:
        for file in files:
            if partition := next((part for part in file.relative.parts[:-1] if "=" in part), None):
                raise DataError(
                    f"One file would lose the column that folders such as {partition} stand for. "
                    "Name a folder as the output."
                )
        found = find_format(target, settings.output_format)
        found = found or input_format(files[0].path, settings.reading)._replace(compression=None)
        paths = tuple(file.path for file in files)
        jobs = [Job(paths, real_path(target), found, overwrite, rejects and real_path(rejects))]
    _check_collisions(jobs, rejects)
    return jobs


def _without_outputs(
    output_folder: Path | None, notes: list[str], found: list[InputFile]
) -> list[InputFile]:
    """Leave out what this run or an earlier one writes to a subfolder of an input."""
    subfolders = dict.fromkeys(folder for file in found for folder in file.subfolders)
    own = {sub for sub in subfolders if output_folder and sub.resolve() == output_folder.resolve()}
    found = [file for file in found if own.isdisjoint(file.subfolders)]
    made_in = {
        output: folder
        for folder in subfolders
        if folder not in own
        for receipt in read_receipts(folder)
        for output in receipt.outputs
    }
    others = [file for file in found if file.path not in made_in]
    if not others:  # so the outputs are what was meant
        return found
    for folder in dict.fromkeys(made_in[file.path] for file in found if file.path in made_in):
        notes.append(f"{folder}: passed over an earlier run's outputs. Name it to label them")
    return others


def _is_one_file(path: Path) -> bool:
    return str(path) == STANDARD_STREAM or (path.exists() and not path.is_dir())


def _is_folder(output: PathLike, settings: Settings, one_input: bool) -> bool:
    path = Path(output)
    if not is_stream(path) and (path.is_dir() or os.fspath(output).endswith(("/", os.sep))):
        return True
    if is_stream(path) or find_format(path) or path.is_file():
        is_folder = False
    else:
        is_folder = settings.split or not (one_input and path.suffix)
    if not is_folder and settings.split:
        raise DataError(f"--split writes a folder for each language, so {path} must be a folder.")
    if not (is_folder or is_stream(path) or find_format(path, settings.output_format)):
        raise DataError(
            f"The suffix of {path} names no format that can be written. Use .txt, .csv, .tsv, "
            ".jsonl, .parquet or .xlsx, pass --output-format, or end a folder's name with /."
        )
    return is_folder


def _check_apart(inputs: Iterable[PathLike], folder: Path) -> None:
    if any(Path(source).resolve() == folder.resolve() for source in inputs):
        raise DataError(f"{folder} is an input, so the next run would label its own output.")


def _state(path: Path) -> tuple[Path, int, int]:
    stat = path.stat()
    return path.resolve(), stat.st_size, stat.st_mtime_ns


def _described(detector: Detector) -> dict[str, Any]:
    """What decides its answers: its recipe, its members' recipes and its model's files."""
    recipe = detector.with_threads(1).recipe
    options = recipe["options"]
    if isinstance(members := options.get("backends"), list | tuple):
        options["backends"] = [_described(m) if isinstance(m, Detector) else m for m in members]
    if isinstance(model := options.get("model"), str) and Path(model).exists():
        files = sorted(Path(model).glob("[!.]*")) or [Path(model)]
        options["model"] = [_state(file) for file in files if file.is_file()]
    return recipe


def _folder_job(
    file: InputFile, folder: Path, settings: Settings, description: str, overwrite: bool
) -> Job:
    found: Format = input_format(file.path, settings.reading)
    name = Path("stdin") if str(file.path) == STANDARD_STREAM else file.relative
    if settings.output_format:
        found = parse_format(settings.output_format)
    if settings.output_format or find_format(name) != found:
        name = with_format(name, found)
    # A pipe never holds the same rows twice.
    state = _state(file.path) if file.path.is_file() else os.urandom(8)
    signature = hashlib.sha256(ascii((description, state)).encode()).hexdigest()
    return Job((file.path,), name, found, overwrite, folder=folder, signature=signature)


def _check_collisions(jobs: list[Job], rejects: Path | None) -> None:
    made_from: dict[Path, Job] = {}
    for job in jobs:
        if (other := made_from.setdefault(job.target(), job)) is not job:
            raise DataError(
                f"{other.inputs[0]} and {job.inputs[0]} would both be written to {job.target()}. "
                "Name a folder that holds both, or label them into different folders."
            )
    if rejects and rejects.is_dir():
        raise DataError(f"{rejects} is a folder. Name a file for the rejects.")
    if rejects and real_path(rejects) in made_from:
        raise DataError(f"{rejects} can't be both the output and the rejects file.")


def with_earlier_outputs(pending: list[Job], jobs: list[Job], folder: Path) -> list[Job]:
    by_source: defaultdict[str | None, list[Receipt]] = defaultdict(list)
    for receipt in read_receipts(folder, {job.key for job in jobs}):
        if receipt.source:
            by_source[receipt.source].append(receipt)
    return [job.after(by_source[job.source]) for job in pending]


def check_targets(jobs: list[Job], pending: list[Job], split: bool, rejects: Path | None) -> None:
    """Refuse now, rather than after hours, to replace an input or another file."""
    inputs = {_identity(path) for job in jobs for path in job.inputs if path.is_file()}
    folder = jobs[0].folder
    subfolders = []
    if split and folder and folder.is_dir():
        subfolders = [sub for sub in folder.iterdir() if sub.is_dir() and sub.name != STATE_FOLDER]

    def check_not_inputs(targets: list[Path]) -> None:
        for target in targets:
            if target.is_file() and _identity(target) in inputs:
                raise DataError(f"{target} is an input, which is never replaced. Name another.")

    for job in pending:
        targets = [sub / job.output for sub in subfolders] if split else [job.target()]
        check_not_inputs([*targets, *job.earlier])
        job.check_free(targets)
    if rejects and rejects.is_file():
        check_not_inputs([rejects])
        if not (jobs[0].overwrite or (folder and gathered_mark(folder, rejects).exists())):
            raise DataError(f"{rejects} exists. Pass --overwrite to replace it.")


def _identity(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_dev, stat.st_ino
