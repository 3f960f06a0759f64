"""The training loop of `charcnn` and `bilstm`: Adam, early stopping and checkpoints."""

from __future__ import annotations

import math
import time
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from polyglot_id._core import devices
from polyglot_id.errors import ModelError
from polyglot_id.models.characters.alphabet import Alphabet, Runs
from polyglot_id.models.characters.networks import build_network, pad
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.characters.settings import NetworkSettings
from polyglot_id.models.characters.train.batches import by_length, crop, epoch_batches
from polyglot_id.models.characters.train.checkpoint import Checkpoint
from polyglot_id.models.characters.train.examples import Examples

CHECKPOINT_SECONDS = 30.0
_WARM_UP_SHARE = 0.02


@dataclass
class Progress:
    """How far a run has come. `history` has the losses and accuracies of each epoch."""

    characters: str
    step: int = 0
    loss: float = 0.0
    correct: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    scaler: dict[str, Any] = field(default_factory=dict)

    @property
    def epochs_since_best(self) -> int:
        losses = [epoch["validation_loss"] for epoch in self.history]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


class NetworkTrainer:
    """Starts from the checkpoint if there is one."""

    def __init__(
        self,
        examples: Examples,
        settings: NetworkSettings,
        seed: int,
        device: torch.device,
        checkpoint: Checkpoint,
    ) -> None:
        self._settings, self._seed, self._device = settings, seed, device
        self._examples, self._checkpoint = examples, checkpoint
        self._clocks = time.perf_counter(), time.process_time()
        saved = checkpoint.load()
        if saved:
            self.progress = Progress(**saved[1])
            self._alphabet = Alphabet(self.progress.characters, settings.lowercase)
        else:
            self._alphabet = Alphabet.learn(
                examples.train.texts, settings.lowercase, settings.min_character_count
            )
            self.progress = Progress(self._alphabet.characters)

        self._runs = self._alphabet.encode(examples.train.texts)
        self._targets = examples.train.targets
        held_out = self._alphabet.encode(examples.validation.texts)
        windows = crop(held_out, settings, np.random.default_rng(seed))
        self._validation = windows, examples.validation.targets
        self._epoch_size = settings.epoch_size or len(self._targets)
        self._epoch_steps = math.ceil(self._epoch_size / settings.batch_size)

        torch.default_generator.manual_seed(seed)
        self._network = build_network(len(self._alphabet), len(examples.classes), settings)
        self._network.to(device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), fused=device.type != "mps")
        self._half = devices.precision(device) == torch.float16
        self._scaler = torch.GradScaler(device.type, enabled=self._half)
        self._piece_size = settings.batch_size
        self._best: dict[str, Tensor] = {}
        if saved:
            self._restore(saved[0])

    def run(self, show_progress: bool) -> None:
        settings, progress = self._settings, self.progress
        with tqdm(
            desc="Resuming" if progress.step else "Training",
            total=settings.epochs * self._epoch_steps,
            initial=progress.step,
            unit="batch",
            mininterval=1,
            disable=not show_progress,
        ) as bar:
            while (
                len(progress.history) < settings.epochs
                and progress.epochs_since_best < settings.patience
            ):
                self._epoch(bar)
                last = progress.history[-1]
                bar.set_postfix_str(f"validation {last['validation_accuracy']:.1%}")

    def best_model(self, backend: str) -> SavedModel:
        """The epoch with the least validation loss, in half precision."""
        tensors = {name: tensor.half().numpy() for name, tensor in self._best.items()}
        classes, scripts = self._examples.classes, self._examples.scripts()
        return SavedModel(backend, self._settings, self._alphabet, classes, scripts, tensors)

    def _epoch(self, bar: tqdm) -> None:  # type: ignore[type-arg]
        progress, epoch = self.progress, len(self.progress.history)
        batches = epoch_batches(self._runs, self._targets, self._settings, self._seed, epoch)
        self._network.train()
        for runs, targets in batches[progress.step - epoch * self._epoch_steps :]:
            self._step(runs, targets)
            bar.update()
            if time.perf_counter() - self._clocks[0] >= CHECKPOINT_SECONDS:
                self._save()
        loss, accuracy = devices.within_memory(self._validate, self._piece_size, self._device)
        if not math.isfinite(loss):
            raise ModelError("Training diverged. Try a lower learning_rate.")
        progress.history.append(
            {
                "epoch": epoch + 1,
                "train_loss": progress.loss / self._epoch_size,
                "train_accuracy": progress.correct / self._epoch_size,
                "validation_loss": loss,
                "validation_accuracy": accuracy,
            }
        )
        progress.loss = progress.correct = 0
        if progress.epochs_since_best == 0:
            weights = self._network.state_dict()
            self._best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
        self._save()

    def _step(self, runs: Runs, targets: NDArray[np.int64]) -> None:
        self._seed_dropout(hash((self._seed, self.progress.step)))  # so it repeats on resuming
        self._optimizer.param_groups[0]["lr"] = self._learning_rate()
        gradients = partial(self._gradients, runs, targets)
        loss, correct = devices.within_memory(gradients, self._piece_size, self._device)
        if self._settings.max_gradient_norm:
            self._scaler.unscale_(self._optimizer)
            nn.utils.clip_grad_norm_(self._network.parameters(), self._settings.max_gradient_norm)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self.progress.step += 1
        self.progress.loss += loss
        self.progress.correct += correct

    def _seed_dropout(self, seed: int) -> None:
        """`torch.manual_seed` would reseed every GPU, also those that the caller is using."""
        if self._device.type == "cuda":
            torch.cuda.default_generators[self._device.index].manual_seed(seed)
        elif self._device.type == "mps":
            torch.mps.manual_seed(seed)
        else:
            torch.default_generator.manual_seed(seed)

    def _gradients(self, runs: Runs, targets: NDArray[np.int64], piece_size: int) -> list[float]:
        """A batch that is too large for memory goes in pieces, whose gradients add up."""
        self._piece_size = piece_size
        self._optimizer.zero_grad()
        totals = torch.zeros(2, device=self._device)
        for piece in by_length(runs, targets, piece_size):
            loss, correct = self._measure(*piece)
            self._scaler.scale(loss / len(targets)).backward()
            totals += torch.stack([loss.detach(), correct])
        return totals.tolist()

    def _measure(self, runs: Runs, targets: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
        """The summed loss and the number of right answers."""
        with torch.autocast(self._device.type, torch.float16, enabled=self._half):
            logits = self._network(*pad(runs, self._device)).float()
        truth = torch.from_numpy(targets).to(self._device)
        loss = nn.functional.cross_entropy(logits, truth, reduction="sum")
        return loss, (logits.argmax(1) == truth).float().sum()

    @torch.no_grad()
    def _validate(self, piece_size: int) -> list[float]:
        self._network.eval()
        pieces = by_length(*self._validation, piece_size)
        totals = torch.stack([torch.stack(self._measure(*piece)) for piece in pieces]).sum(0)
        return (totals / len(self._examples.validation.targets)).tolist()

    def _learning_rate(self) -> float:
        if not self._settings.decay:
            return self._settings.learning_rate
        done = (self.progress.step + 0.5) / (self._settings.epochs * self._epoch_steps)
        return self._settings.learning_rate * min(done / _WARM_UP_SHARE, 1 - done)

    def _save(self) -> None:
        before, self._clocks = self._clocks, (time.perf_counter(), time.process_time())
        self.progress.seconds += self._clocks[0] - before[0]
        self.progress.cpu_seconds += self._clocks[1] - before[1]
        self.progress.scaler = self._scaler.state_dict()
        groups = {"network": self._network.state_dict(), "best": self._best}
        groups |= {f"adam{i}": state for i, state in self._optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        self._checkpoint.save(tensors, asdict(self.progress))

    def _restore(self, tensors: dict[str, Tensor]) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        self._network.load_state_dict(groups.pop("network"))
        self._best = groups.pop("best", {})
        if self.progress.scaler:  # a run that began on the CPU has none
            self._scaler.load_state_dict(self.progress.scaler)
        moments = {int(group.removeprefix("adam")): state for group, state in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
