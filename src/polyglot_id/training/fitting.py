"""One way to call each model's trainer. Each saves its weights in a folder."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from polyglot_id.datasets import Labelled
from polyglot_id.errors import UnknownNameError, needs_extra
from polyglot_id.models.characters.settings import (
    SETTINGS,
    CharacterSettings,
    NaiveBayesSettings,
    NetworkSettings,
)
from polyglot_id.models.characters.train.examples import Examples
from polyglot_id.models.words.additions import Additions
from polyglot_id.models.words.train import train_on_corpus, train_on_texts
from polyglot_id.models.words.train.additions import learn
from polyglot_id.training.folder import WEIGHTS
from polyglot_id.training.split import Split


@dataclass(frozen=True)
class Fit:
    """What training took. A resumed run counts all its sittings."""

    seconds: float
    cpu_seconds: float
    device: str = "cpu"
    history: list[dict[str, float]] = field(default_factory=list)


class Fitter:
    """Checks the settings, the device and the extras when it is made, before any data is read."""

    def __init__(
        self, backend: str, settings: Mapping[str, Any], device: str, seed: int, progress: bool
    ) -> None:
        self._backend, self._seed, self._progress = backend, seed, progress
        if backend not in SETTINGS and settings:
            raise UnknownNameError(f"{backend} has no settings, but got {', '.join(settings)}.")
        self._settings = SETTINGS[backend].parse(settings) if backend in SETTINGS else None
        self.detector_options: dict[str, Any] = {}
        if isinstance(self._settings, NetworkSettings):
            with needs_extra("neural,train"):
                from polyglot_id._core.devices import NETWORKS_ON_MPS, pick_device
            self._device = pick_device(device, mps_since=NETWORKS_ON_MPS)
            self.detector_options["device"] = device
        elif device not in ("auto", "cpu"):
            raise ValueError(f"{backend} runs on the CPU only, not on {device!r}.")

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self._settings) if self._settings else {}

    @property
    def learns_others(self) -> bool:
        """Whether it has a use for texts in other languages than its own."""
        return bool(self._settings and self._settings.other_share)

    def fit(self, split: Split, others: Split | None, folder: Path) -> Fit:
        if isinstance(self._settings, NetworkSettings):
            return self._fit_network(split, others, self._settings, folder)
        if isinstance(self._settings, NaiveBayesSettings):
            from polyglot_id.models.characters.train.naive_bayes import train_naive_bayes

            examples = _examples(split, others, self._settings)
            return _timed(
                partial(train_naive_bayes, examples, self._settings, self._seed, self._progress),
                folder,
            )
        # It holds back a part of its own to calibrate on, so it learns from both of ours.
        data = Labelled.concat(split[:2])
        fit = partial(train_on_texts, data.texts, data.labels, progress=self._progress)
        return _timed(fit, folder)

    def fit_corpus(self, corpus: Path, folder: Path) -> Fit:
        return _timed(partial(train_on_corpus, corpus, progress=self._progress), folder)

    def _fit_network(
        self, split: Split, others: Split | None, settings: NetworkSettings, folder: Path
    ) -> Fit:
        import torch

        from polyglot_id.models.characters.train.checkpoint import Checkpoint, fingerprint
        from polyglot_id.models.characters.train.network import NetworkTrainer

        parts = split[:2] + (others[:2] if others else ())
        checkpoint = Checkpoint(
            folder / "checkpoint.safetensors", fingerprint(parts, settings, self._seed)
        )
        examples = _examples(split, others, settings)
        device = self._device
        # The caller's random numbers go on as before.
        gpus, kind = ([], "cuda") if device.type == "cpu" else ([device], device.type)
        with torch.random.fork_rng(gpus, device_type=kind):
            trainer = NetworkTrainer(examples, settings, self._seed, device, checkpoint)
            trainer.run(self._progress)
        trainer.best_model(self._backend).save(folder / WEIGHTS)
        done = trainer.progress
        return Fit(done.seconds, done.cpu_seconds, device.type, done.history)


def _examples(split: Split, others: Split | None, settings: CharacterSettings) -> Examples:
    from polyglot_id.models.characters.train.others import with_others

    examples = Examples.of(split.train, split.validation)
    if others is None:
        return examples
    return with_others(examples, others.train, others.validation, settings.other_share)


def fit_additions(base: Additions, parts: Sequence[Labelled], folder: Path) -> Fit:
    data = Labelled.concat(parts)
    return _timed(partial(learn, base, data.texts, data.labels), folder)


def _timed(make_model: Callable[[], Any], folder: Path) -> Fit:
    start, cpu_start = time.perf_counter(), time.process_time()
    make_model().save(folder / WEIGHTS)
    return Fit(time.perf_counter() - start, time.process_time() - cpu_start)
