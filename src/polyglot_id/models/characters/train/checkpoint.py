"""The state of a run in progress, in one file that is replaced whole."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from polyglot_id._core import container
from polyglot_id._text.batch import encode
from polyglot_id.datasets import Labelled
from polyglot_id.errors import ModelError
from polyglot_id.models.characters.settings import CharacterSettings

_START_AFRESH = "To start afresh, pass --restart (restart=True in Python)."


@dataclass(frozen=True)
class Checkpoint:
    """`fingerprint` stands for the data and settings, which a resumed run must share."""

    path: Path
    fingerprint: str

    def save(self, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
        metadata = {"fingerprint": self.fingerprint, "progress": json.dumps(progress)}
        arrays = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
        container.write(self.path, container.serialise(arrays, metadata))

    def load(self) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        if not self.path.exists():
            return None
        with container.reporting_damage(self.path, _START_AFRESH):
            progress, arrays, _ = container.read(self.path, self._progress)
        return {name: torch.tensor(array) for name, array in arrays.items()}, progress

    def _progress(self, path: Path, metadata: container.Header) -> container.Header:
        if metadata.get("fingerprint") != self.fingerprint:
            raise ModelError(
                f"{path.parent} holds an unfinished run with other data or settings. "
                f"Repeat that run's command to finish it. {_START_AFRESH}"
            )
        return dict(json.loads(metadata["progress"]))


def fingerprint(parts: Iterable[Labelled], settings: CharacterSettings, seed: int) -> str:
    digest = sha256(json.dumps([asdict(settings), seed], sort_keys=True).encode())
    for part in parts:
        for text, label in zip(part.texts, part.labels, strict=True):
            digest.update(encode(f"{label}\0{text}\0"))
    return digest.hexdigest()
