"""The settings of each character model. The defaults are the paper's."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from polyglot_id.errors import unknown_name

_MAY_BE_ZERO = ("dropout", "max_gradient_norm", "epoch_size", "shortest_window", "other_share")
_BELOW_ONE = ("dropout", "other_share")


@dataclass(frozen=True)
class CharacterSettings:
    lowercase: bool = True
    min_character_count: int = 5
    other_share: float = 0.25

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check `given` against the type of each default."""
        defaults = {field.name: field.default for field in fields(cls)}
        for name in given.keys() - defaults.keys():
            raise unknown_name("setting", name, defaults)
        return cls(**{name: _checked(name, given[name], defaults[name]) for name in given})


@dataclass(frozen=True)
class NaiveBayesSettings(CharacterSettings):
    longest_ngram: int = 3
    max_ngrams: int = 200_000
    alpha: float = 0.1


@dataclass(frozen=True)
class NetworkSettings(CharacterSettings):
    window: int = 100
    embedding_size: int = 128
    learning_rate: float = 0.001
    batch_size: int = 64
    epochs: int = 20
    patience: int = 5
    decay: bool = False
    max_gradient_norm: float = 0.0
    epoch_size: int = 0
    shortest_window: int = 0


@dataclass(frozen=True)
class CharCNNSettings(NetworkSettings):
    kernel_sizes: tuple[int, ...] = (3, 4, 5)
    filters: int = 128
    dropout: float = 0.5


@dataclass(frozen=True)
class BiLSTMSettings(NetworkSettings):
    hidden_size: int = 256
    layers: int = 2
    dropout: float = 0.3


SETTINGS: dict[str, type[CharacterSettings]] = {
    "charcnn": CharCNNSettings,
    "bilstm": BiLSTMSettings,
    "naive-bayes": NaiveBayesSettings,
}


def _checked(name: str, value: Any, default: object) -> Any:
    if isinstance(default, tuple):
        if not (isinstance(value, list | tuple) and value):
            raise ValueError(f"{name} takes a list such as {list(default)}, not {value!r}.")
        return tuple(_checked(name, item, default[0]) for item in value)
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise ValueError(f"{name} must be true or false, not {value!r}.")
        return value
    whole, may_be_zero = isinstance(default, int), name in _MAY_BE_ZERO
    limit = 1 if name in _BELOW_ONE else math.inf
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not (is_number and 0 <= value < limit and (value or may_be_zero)):
        raise ValueError(
            f"{name} must be a {'whole ' * whole}number {'from' if may_be_zero else 'above'} 0"
            f"{' to below 1' * (limit == 1)}, not {value!r}."
        )
    return value if whole else float(value)
