"""Which files a run reads, of those that its folders and patterns hold."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from polyglot_id.errors import DataError
from polyglot_id.labelling.receipts import read_receipts
from polyglot_id.tables import InputFile, ReadOptions, find_files, find_format
from polyglot_id.tables.formats import as_document, is_document, parse_format

_OF_THE_WEB = ("warc", "document")


def find_inputs(
    sources: Iterable[str | os.PathLike[str]],
    reading: ReadOptions,
    output_folder: Path | None,
    notes: list[str],
) -> list[InputFile]:
    """Files that are passed over are added to `notes`."""
    unsought: set[Path] = set()

    def set_apart(path: Path) -> bool:
        if not (reading.format and not path.suffix):  # as Spark and `split` name their parts
            unsought.add(path)
        return True

    def sift(found: list[InputFile]) -> list[InputFile]:
        if reading.documents:
            taken = [file for file in found if _is_one_text(file.path, file.path not in unsought)]
            if not taken and found:
                raise DataError(
                    f"{found[0].root} has no .html, .md or .txt file. "
                    'For other documents, name a pattern such as "docs/**/*.rst".'
                )
        else:
            taken = [file for file in found if file.path not in unsought]
        left = set(found) - set(taken)
        taken = _without_outputs(output_folder, notes, taken)
        if not reading.documents:
            pages = _pages_to_add(taken, left, reading)
            taken, left = sorted([*taken, *pages]), left - pages
        notes.extend(
            f"{file.path}: passed over, {_why(file.path, reading)}" for file in sorted(left)
        )
        return taken

    return find_files(sources, sift, set_apart)


def _kind(path: Path) -> str | None:
    found = find_format(path)
    return found.kind if found else "document" if is_document(path) else None


def _is_one_text(path: Path, is_sought: bool) -> bool:
    """A file of no known kind is sought only if it is compressed, or a pattern names it."""
    kind = _kind(path)
    return kind in ("txt", "document") or (
        is_sought and not (kind or as_document(path).compression)
    )


def _pages_to_add(
    taken: list[InputFile], left: set[InputFile], reading: ReadOptions
) -> set[InputFile]:
    """A README or a stray page beside a folder's tables is no part of its data."""
    given = reading.format or reading.default_format
    kinds = {_kind(file.path) for file in taken}
    for kind in _OF_THE_WEB if kinds <= {*_OF_THE_WEB} else ():
        pages = {file for file in left if _kind(file.path) == kind}
        if (pages or kind in kinds) and (not given or parse_format(given).kind == kind):
            return pages
    return set()


def _why(path: Path, reading: ReadOptions) -> str:
    if reading.documents:
        return "as it is not HTML, Markdown or text"
    return {
        "document": "as the folder has other data. For its documents, pass --documents",
        "warc": "as the folder has tables. Name the archives to label them",
    }.get(_kind(path) or "", "as its suffix names no format")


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
