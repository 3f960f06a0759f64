"""The state of a run in progress, in one file that is replaced whole."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from polyglot_id._text.batch import encode
from polyglot_id.errors import ModelError
from polyglot_id.models.characters.settings import Settings
from polyglot_id.training.split import Split

_START_AFRESH = "To start afresh, pass --restart (restart=True in Python)."


@dataclass(frozen=True)
class Checkpoint:
    """`fingerprint` stands for the data and settings, which a resumed run must share."""

    path: Path
    fingerprint: str

    def save(self, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
        metadata = {"fingerprint": self.fingerprint, "progress": json.dumps(progress)}
        on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        partial = self.path.with_suffix(".partial")
        with partial.open("wb") as file:
            file.write(save(on_cpu, metadata))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path)

    def load(self) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        if not self.path.exists():
            return None
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        except SafetensorError as error:
            raise ModelError(f"{self.path} is damaged: {error}. {_START_AFRESH}") from error
        if metadata.get("fingerprint") != self.fingerprint:
            raise ModelError(
                f"{self.path.parent} holds an unfinished run with other data or settings. "
                f"Repeat that run's command to finish it. {_START_AFRESH}"
            )
        return tensors, json.loads(metadata["progress"])


def fingerprint(split: Split, settings: Settings, seed: int) -> str:
    digest = sha256(json.dumps([asdict(settings), seed], sort_keys=True).encode())
    for part in (split.train, split.validation):
        for text, label in zip(part.texts, part.labels, strict=True):
            digest.update(encode(f"{label}\0{text}\0"))
    return digest.hexdigest()
