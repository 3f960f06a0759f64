"""A job makes one output. In an output folder, a receipt lets a later run skip it."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from polyglot_id.errors import DataError
from polyglot_id.labelling.settings import Summary
from polyglot_id.labelling.staging import Staging, key_of
from polyglot_id.tables import Format

STATE_FOLDER = ".polyglot-id"


class Receipt(NamedTuple):
    signature: str
    outputs: list[Path]
    summary: Summary | None
    """None while the outputs are being moved into place."""


@dataclass(frozen=True)
class Job:
    """Label `inputs` into `output`, which is relative to `folder` if there is one.

    `signature` stands for the settings and the state of the input.
    """

    inputs: tuple[Path, ...]
    output: Path
    format: Format
    overwrite: bool
    rejects: Path | None = None
    folder: Path | None = None
    signature: str = ""

    @property
    def key(self) -> str:
        return key_of(self.output.as_posix())

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.inputs if path.is_file())

    def target(self, language: str | None = None) -> Path:
        if self.folder is None:
            return self.output
        # A trained model's labels can be any strings.
        subfolder = "" if language is None else quote(language, safe="").replace(".", "%2E")
        return self.folder / subfolder / self.output

    def state_file(self, suffix: str) -> Path:
        assert self.folder
        return self.folder / STATE_FOLDER / f"{self.key}{suffix}"

    def staging(self) -> Staging:
        return Staging(self.folder / STATE_FOLDER, self.key) if self.folder else Staging()

    def receipt(self) -> Receipt | None:
        if not (self.folder and self.state_file(".json").exists()):
            return None
        stored = json.loads(self.state_file(".json").read_bytes())
        if summary := stored["summary"]:
            summary = Summary(**summary | {"languages": Counter(summary["languages"])})
        outputs = [self.folder / name for name in stored["outputs"]]
        return Receipt(stored["signature"], outputs, summary)

    def finished(self) -> Summary | None:
        """What an earlier run found, if its outputs are the ones that this job would make."""
        receipt = self.receipt()
        if not (receipt and receipt.summary and receipt.signature == self.signature):
            return None
        if not all(map(Path.exists, receipt.outputs)):
            return None
        return replace(receipt.summary, skipped_files=receipt.summary.files)

    def _replaceable(self) -> list[Path]:
        """The outputs of an earlier run that this one may replace or delete."""
        receipt = self.receipt()
        if receipt is None:
            return []
        was_killed = receipt.summary is None and receipt.signature == self.signature
        return receipt.outputs if self.overwrite or was_killed else []

    def check_free(self, targets: list[Path]) -> None:
        taken = [] if self.overwrite else [target for target in targets if target.is_file()]
        if taken and (taken := sorted(set(taken) - set(self._replaceable()))):
            receipt, why = self.receipt(), ""
            if receipt and receipt.signature != self.signature:
                why = ", made with other settings, or before its model or its input changed"
            raise DataError(f"{taken[0]} exists{why}. Pass --overwrite to replace it.")

    def commit(self, staging: Staging, summary: Summary) -> None:
        staging.save()
        if self.folder is None:
            self.check_free(staging.targets)
            staging.commit()
            return
        if not self.overwrite and self.finished():  # by an attempt that a cluster lost sight of
            return
        outputs = [target for target in staging.targets if target != self.rejects]
        self.check_free(outputs)
        # Rows that a split put under another language before would now be there twice.
        is_split = self.target() not in outputs
        stale = [
            path
            for path in self._replaceable()
            if is_split and path not in outputs and self._is_split_output(path)
        ]
        self._write_receipt(outputs + stale, None)
        staging.commit()
        for path in stale:
            path.unlink(missing_ok=True)
        self._write_receipt(outputs, summary)

    def _is_split_output(self, path: Path) -> bool:
        subfolder = path.parents[len(self.output.parts) - 1]
        return subfolder.resolve().parent == self.folder and path == subfolder / self.output

    def _write_receipt(self, outputs: list[Path], summary: Summary | None) -> None:
        names = [path.relative_to(self.folder or "").as_posix() for path in outputs]
        stored = {"signature": self.signature, "outputs": names}
        with self.staging() as staging:
            content = json.dumps(stored | {"summary": summary and vars(summary)})
            staging.open(self.state_file(".json")).write(content.encode())
            staging.commit()
