"""Malformed rows. In an output folder each job keeps its own, and the run gathers them."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import BinaryIO

from polyglot_id.labelling.jobs import REJECTS_SUFFIX, Job
from polyglot_id.labelling.receipts import STATE_FOLDER
from polyglot_id.labelling.settings import Summary
from polyglot_id.labelling.staging import Staging, key_of
from polyglot_id.tables import MalformedRow
from polyglot_id.tables.table import refuse


def stop(malformed: MalformedRow) -> None:
    refuse(malformed._replace(reason=f"{malformed.reason} --rejects FILE sets such rows aside."))


def set_aside(file: BinaryIO, summary: Summary, malformed: MalformedRow) -> None:
    # The escapes keep bytes that are not UTF-8.
    row = malformed.row.decode(errors="surrogateescape")
    place = {"file": malformed.file, malformed.unit: malformed.line}
    entry = place | {"reason": malformed.reason, "row": row}
    file.write(json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
    summary.rejected += 1


def gathered_mark(folder: Path, rejects: Path) -> Path:
    """Exists if `rejects` was gathered from this folder, so that a rerun may renew it."""
    return folder / STATE_FOLDER / f"{key_of(str(rejects.resolve()))}.gathered"


def gather(jobs: list[Job], folder: Path, rejects: Path) -> None:
    with Staging() as staging:
        gathered = staging.open(rejects)
        for job in jobs:
            if (summary := job.finished()) and summary.rejected:
                with job.state_file(REJECTS_SUFFIX).open("rb") as part:
                    shutil.copyfileobj(part, gathered)
        gathered_mark(folder, rejects).touch()
        staging.commit()
