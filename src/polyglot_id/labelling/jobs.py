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
    outputs: list[str]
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

    def with_own_rejects(self) -> Job:
        return replace(self, rejects=self.state_file(".rejects"))

    def staging(self) -> Staging:
        return Staging(self.folder / STATE_FOLDER, self.key) if self.folder else Staging()

    def receipt(self) -> Receipt | None:
        try:
            stored = json.loads(self.state_file(".json").read_bytes())
        except FileNotFoundError:
            return None
        if summary := stored["summary"]:
            summary = Summary(**summary | {"languages": Counter(summary["languages"])})
        return Receipt(stored["signature"], stored["outputs"], summary)

    def finished(self) -> Summary | None:
        """What an earlier run found, if its outputs are the ones that this job would make."""
        receipt = self.folder and self.receipt()
        if not (
            self.folder and receipt and receipt.summary and receipt.signature == self.signature
        ):
            return None
        if not all((self.folder / output).exists() for output in receipt.outputs):
            return None
        return replace(receipt.summary, skipped_files=receipt.summary.files)

    def check_free(self, targets: list[Path]) -> None:
        """Refuse to replace a file, unless asked to or this job was killed while placing it."""
        taken = [] if self.overwrite else [target for target in targets if target.is_file()]
        receipt = self.receipt() if taken and self.folder else None
        is_same = receipt and receipt.signature == self.signature
        if self.folder and receipt and is_same and not receipt.summary:
            taken = sorted(set(taken) - {self.folder / output for output in receipt.outputs})
        if taken:
            why = ", made with other settings or before its input changed" * bool(
                receipt and not is_same
            )
            raise DataError(f"{taken[0]} exists{why}. Pass --overwrite to replace it.")

    def commit(self, staging: Staging, summary: Summary) -> None:
        staging.save()
        if self.folder is None:
            self.check_free(staging.targets)
            staging.commit()
            return
        if not self.overwrite and self.finished():  # by an attempt that a cluster lost sight of
            return
        self.check_free([target for target in staging.targets if target != self.rejects])
        outputs = [target.relative_to(self.folder).as_posix() for target in staging.targets]
        earlier = self.receipt()
        stale = [name for name in earlier.outputs if name not in outputs] if earlier else []
        self._write_receipt(outputs + stale, None)
        staging.commit()
        for name in stale if self.overwrite else ():  # a language that a row no longer has
            if ".." not in Path(name).parts and not Path(name).is_absolute():
                (self.folder / name).unlink(missing_ok=True)
        self._write_receipt(outputs, summary)

    def _write_receipt(self, outputs: list[str], summary: Summary | None) -> None:
        stored = Receipt(self.signature, outputs, None)._asdict()
        stored["summary"] = summary and vars(summary)
        with self.staging() as staging:
            staging.open(self.state_file(".json")).write(json.dumps(stored).encode())
            staging.commit()
