"""A job makes one output. In an output folder, a receipt lets a later run skip it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from polyglot_id.errors import DataError
from polyglot_id.labelling.receipts import STATE_FOLDER, Receipt
from polyglot_id.labelling.settings import Summary
from polyglot_id.labelling.staging import Staging, key_of
from polyglot_id.tables import Format

REJECTS_SUFFIX = ".rejects"


@dataclass(frozen=True)
class Job:
    """Label `inputs` into `output`, which is relative to `folder` if there is one.

    `signature` stands for the settings and the state of the input. `earlier` are the files
    in which earlier runs left this job's rows, with the times of their last changes.
    `documents` names each input if it is one row, and `root` is then the folder that has them.
    """

    inputs: tuple[Path, ...]
    output: Path
    format: Format
    overwrite: bool
    rejects: Path | None = None
    folder: Path | None = None
    signature: str = ""
    earlier: Mapping[Path, int] = field(default_factory=dict)
    documents: tuple[str, ...] = ()
    root: Path | None = None

    @property
    def key(self) -> str:
        return key_of(self.output.as_posix())

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.inputs if path.is_file())

    @property
    def source(self) -> str | None:
        if self.root:
            return str(self.root)
        return str(self.inputs[0].resolve()) if self.inputs[0].is_file() else None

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
        return Receipt.read(self.state_file(".json")) if self.folder else None

    def finished(self) -> Summary | None:
        """What an earlier run found, if its outputs are the ones that this job would make."""
        receipt = self.receipt()
        if not (receipt and receipt.summary and receipt.signature == self.signature):
            return None
        if any(receipt.is_lost(path) or receipt.is_changed(path) for path in receipt.outputs):
            return None
        rejects = self.state_file(REJECTS_SUFFIX)
        if receipt.summary.rejected and not (rejects.is_file() and rejects.stat().st_size):
            return None
        return replace(receipt.summary, skipped_files=receipt.summary.files)

    def after(self, others: Iterable[Receipt]) -> Job:
        """This job with its `earlier` files. `others` gave the same input another name."""
        earlier = {
            path: path.stat().st_mtime_ns
            for receipt in filter(None, [self.receipt(), *others])
            for path in filter(Path.is_file, receipt.outputs)
            if path.parent.resolve().is_relative_to(receipt.path.parents[1])
            and str(path.resolve()) != self.source
        }
        return replace(self, earlier=earlier)

    def check_free(self, targets: list[Path]) -> None:
        """Refuse to replace a file unasked, or to leave the same rows in two."""
        if self.overwrite:
            return
        receipt = self.receipt()
        is_damaged = self.folder and not receipt and self.state_file(".json").exists()
        paths = {*targets, *self.earlier, *([self.target()] if is_damaged else [])}
        for path in sorted(filter(Path.is_file, paths)):
            if receipt and receipt.signature == self.signature and path in receipt.outputs:
                if not receipt.is_changed(path):
                    continue
                why = ", but was cut short or edited after it was written"
            elif path in self.earlier:
                why = ", made with other settings, or before its model or its input changed"
            elif is_damaged:
                why = ", but its receipt is damaged"
            else:
                why = ""
            raise DataError(f"{path} exists{why}. Delete it, or pass --overwrite to replace it.")

    def commit(self, staging: Staging, summary: Summary) -> None:
        sizes = staging.save()
        if self.folder is None:
            self.check_free(list(sizes))
            staging.commit()
            return
        if not self.overwrite and self.finished():  # by an attempt that a cluster lost sight of
            return
        outputs = [path for path in sizes if path != self.rejects]
        self.check_free(outputs)
        stale = [path for path in self.earlier if path not in outputs]
        placing = dict.fromkeys(outputs + stale)
        receipt = Receipt(self.state_file(".json"), self.signature, placing, source=self.source)
        receipt.write()
        staging.commit()
        for path in stale:
            # Another job may have taken the name since.
            if path.is_file() and path.stat().st_mtime_ns == self.earlier[path]:
                path.unlink(missing_ok=True)
        receipt._replace(outputs={path: sizes[path] for path in outputs}, summary=summary).write()
