"""From inputs and an output to jobs, with every check that needs no reading."""

from __future__ import annotations

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyglot_id.detector import Detector
from polyglot_id.errors import DataError
from polyglot_id.labelling.jobs import REJECTS_SUFFIX, Job
from polyglot_id.labelling.receipts import STATE_FOLDER, Receipt, read_receipts
from polyglot_id.labelling.rejects import gathered_mark
from polyglot_id.labelling.searching import find_inputs
from polyglot_id.labelling.settings import Settings
from polyglot_id.labelling.staging import is_stream, real_path
from polyglot_id.tables import Format, InputFile, find_format
from polyglot_id.tables.formats import STANDARD_STREAM, parse_format, with_format
from polyglot_id.tables.opening import input_format

PathLike = str | os.PathLike[str]

_WRITABLE = "Use .txt, .csv, .tsv, .jsonl, .parquet or .xlsx"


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
    target = Path(output)
    is_folder = _is_folder(output, settings, len(inputs) == 1 and _is_one_file(Path(inputs[0])))
    files = find_inputs(inputs, settings.reading, target if is_folder else None, notes)
    if not files:
        raise DataError("Name at least one input.")
    named = find_format(target if not is_folder else "", settings.output_format)
    if named and not named.is_writable:
        raise DataError(f"Archives and documents can be read, but not written. {_WRITABLE}.")
    documents = [f for f in files if input_format(f.path, settings.reading).kind == "document"]
    if is_folder:
        _check_apart(inputs, target)
        description = f"{_described(detector)} {settings.description}"
        by_root: defaultdict[Path, list[InputFile]] = defaultdict(list)
        for file in documents:
            by_root[file.root].append(file)
        grouped = set(documents)
        groups = [[file] for file in files if file not in grouped] + list(by_root.values())
        jobs = [
            _folder_job(group, target.resolve(), settings, description, overwrite)
            for group in groups
        ]
        if rejects:
            jobs = [replace(job, rejects=job.state_file(REJECTS_SUFFIX)) for job in jobs]
    else:
        _check_joinable(files, documents)
        found = named or _written_as(input_format(files[0].path, settings.reading))
        found = found if named else found._replace(compression=None)
        found = _allowing_arrays(found, settings.output_format or target.name)
        paths, names = tuple(file.path for file in files), _names(documents)
        rejected = rejects and real_path(rejects)
        jobs = [Job(paths, real_path(target), found, overwrite, rejected, documents=names)]
    _check_collisions(jobs, rejects)
    return jobs


def _check_joinable(files: list[InputFile], documents: list[InputFile]) -> None:
    if 0 < len(documents) < len(files):
        raise DataError(
            f"{documents[0].path} is a document and other inputs are tables, so they can't share "
            "one file. Name a folder as the output, or pass --documents if each file is one text."
        )
    for file in () if documents else files:
        if partition := next((part for part in file.relative.parts[:-1] if "=" in part), None):
            raise DataError(
                f"One file would lose the column that folders such as {partition} stand for. "
                "Name a folder as the output."
            )


def _names(documents: list[InputFile]) -> tuple[str, ...]:
    return tuple(file.path.as_posix() for file in documents)


def _written_as(read: Format) -> Format:
    if read.is_writable:
        return read
    return Format("jsonl", read.compression if read.kind == "warc" else None)


def _allowing_arrays(found: Format, name: str) -> Format:
    return found._replace(may_be_array=not re.search(r"\b(jsonl|ndjson)(\.\w+)?$", name.lower()))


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
            f"The suffix of {path} names no format that can be written. {_WRITABLE}, "
            "pass --output-format, or end a folder's name with /."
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
    files: list[InputFile], folder: Path, settings: Settings, description: str, overwrite: bool
) -> Job:
    """For one table, or for the documents of one folder."""
    first = files[0]
    read = input_format(first.path, settings.reading)
    found = parse_format(settings.output_format) if settings.output_format else _written_as(read)
    # A pipe never holds the same rows twice.
    states = [_state(file.path) if file.path.is_file() else os.urandom(8) for file in files]
    if read.kind == "document":
        root = first.root.resolve()
        name = Path(f"{root.name or 'documents'}{found.suffix}")
        job = Job(tuple(f.path for f in files), name, found, overwrite)
        job = replace(job, documents=_names(files), root=root)
    else:
        name = Path("stdin") if str(first.path) == STANDARD_STREAM else first.relative
        if settings.output_format or find_format(name) != found:
            name = with_format(name, found)
        job = Job((first.path,), name, _allowing_arrays(found, name.name), overwrite)
    signature = hashlib.sha256(ascii((description, *states)).encode()).hexdigest()
    return replace(job, folder=folder, signature=signature)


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
