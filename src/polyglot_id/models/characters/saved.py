"""A character model's file: tensors, with a versioned description in the metadata."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from polyglot_id.errors import ModelError
from polyglot_id.languages import Tag
from polyglot_id.models.characters.alphabet import Alphabet
from polyglot_id.models.characters.settings import SETTINGS, Settings

FORMAT_VERSION = 1
_KEY = "polyglot_id.characters"


@dataclass(frozen=True)
class SavedModel:
    """`classes` names the columns of its scores, and `scripts` are those it was trained on."""

    backend: str
    settings: Settings
    alphabet: Alphabet
    classes: list[Tag]
    scripts: list[str]
    tensors: Mapping[str, NDArray[Any]]

    def save(self, path: Path) -> None:
        description = {
            "format_version": FORMAT_VERSION,
            "backend": self.backend,
            "settings": asdict(self.settings),
            "characters": self.alphabet.characters,
            "classes": self.classes,
            "scripts": self.scripts,
        }
        description["checksum"] = _checksum(description, self.tensors)
        metadata = {_KEY: json.dumps(description, ensure_ascii=False)}
        path.write_bytes(save(dict(self.tensors), metadata))

    @classmethod
    def load(cls, path: Path, backend: str) -> SavedModel:
        try:
            with safe_open(path, "np") as file:
                description = _description(path, file.metadata() or {}, backend)
                names = file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
            if description.pop("checksum") != _checksum(description, tensors):
                raise ValueError("its checksum is wrong")
            settings = SETTINGS[backend].parse(description["settings"])
            alphabet = Alphabet(description["characters"], settings.lowercase)
            classes = [Tag(*tag) for tag in description["classes"]]
            return cls(backend, settings, alphabet, classes, description["scripts"], tensors)
        except ModelError:
            raise
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise damaged(path, error) from error


def damaged(path: Path, cause: Exception) -> ModelError:
    return ModelError(f"{path} is damaged or is no model ({cause}). Fetch or train it again.")


def _description(path: Path, metadata: dict[str, str], backend: str) -> dict[str, Any]:
    if _KEY not in metadata:
        raise ModelError(f"{path} is not a {backend} model. Pass the backend that it was made for.")
    description: dict[str, Any] = json.loads(metadata[_KEY])
    if description["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{path} was saved by a newer release. Upgrade polyglot-id to read it.")
    if (made_for := description["backend"]) != backend:
        raise ModelError(f"{path} is a {made_for} model, not {backend}. Use {made_for!r} with it.")
    return description


def _checksum(description: dict[str, Any], tensors: Mapping[str, NDArray[Any]]) -> int:
    checksum = zlib.crc32(json.dumps(description, sort_keys=True).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(np.ascontiguousarray(tensors[name]).data, checksum)
    return checksum
