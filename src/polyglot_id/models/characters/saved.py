"""A character model's file: tensors, with a versioned description in the metadata."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from polyglot_id._core.container import Format, Tensors
from polyglot_id.errors import ModelError
from polyglot_id.languages import Tag
from polyglot_id.models.characters.alphabet import Alphabet
from polyglot_id.models.characters.settings import SETTINGS, CharacterSettings

FORMAT = Format(
    key="polyglot_id.characters",
    version=2,
    foreign="is not a character model. Pass the backend that it was made for.",
    remedy="Fetch or train it again.",
    version_field="format_version",
    ascii_only=False,
)


@dataclass(frozen=True)
class SavedModel:
    """`classes` names the columns of its scores, and `scripts` are those it was trained on.

    From format 2, any number of classes may be `und`. Each stands for some other languages.
    """

    backend: str
    settings: CharacterSettings
    alphabet: Alphabet
    classes: list[Tag]
    scripts: list[str]
    tensors: Tensors

    def save(self, path: Path) -> None:
        description = {
            "backend": self.backend,
            "settings": asdict(self.settings),
            "characters": self.alphabet.characters,
            "classes": self.classes,
            "scripts": self.scripts,
        }
        FORMAT.save(path, description, self.tensors)

    @classmethod
    def load(cls, path: Path, backend: str) -> SavedModel:
        with FORMAT.open(path) as (description, tensors, _):
            if (made_for := description["backend"]) != backend:
                raise ModelError(
                    f"{path} is a {made_for} model, not {backend}. Use {made_for!r} with it."
                )
            settings = SETTINGS[backend].parse(description["settings"])
            alphabet = Alphabet(description["characters"], settings.lowercase)
            classes = [Tag(*tag) for tag in description["classes"]]
            return cls(backend, settings, alphabet, classes, description["scripts"], tensors)
