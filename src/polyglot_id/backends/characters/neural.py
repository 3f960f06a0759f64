"""Detection with a network: cut texts into windows, batch those by length, average the answers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polyglot_id.backends.characters import devices
from polyglot_id.backends.characters.alphabet import Runs
from polyglot_id.backends.characters.base import CharacterBackend
from polyglot_id.backends.characters.networks import build_network, pad
from polyglot_id.backends.characters.saved import SavedModel
from polyglot_id.backends.characters.settings import NetworkSettings
from polyglot_id.weights import ModelSource

Forward = Callable[[Tensor, Tensor], Tensor]
"""From padded ids and their lengths, longest first, to logits."""

_GPU_BATCH_CHARACTERS = 1 << 19
_SURE = 0.99


class NeuralBackend(CharacterBackend):
    """
    Args:
        model: A saved model's folder or file, or a Hub repository. The default is bundled.
        revision: A branch, tag or commit of that repository.
        device: `auto`, `cpu`, `cuda`, `cuda:1` or `mps`.
        max_windows: How many windows, spread over a long text, are read.
    """

    cpu_batch_characters: ClassVar[int]

    def __init__(
        self,
        model: ModelSource | None = None,
        revision: str | None = None,
        device: str = "auto",
        max_windows: int = 16,
    ) -> None:
        if not (isinstance(max_windows, int) and max_windows >= 1):
            raise ValueError(f"max_windows must be a whole number from 1 up, not {max_windows!r}.")
        self.device = devices.pick_device(device)
        self._max_windows = max_windows
        on_cpu = self.device.type == "cpu"
        self._batch_characters = self.cpu_batch_characters if on_cpu else _GPU_BATCH_CHARACTERS
        super().__init__(model, revision)

    @abstractmethod
    def _fold(self, network: Any, dtype: torch.dtype) -> Forward:
        """The quickest form of a trained network, on `self.device`."""

    def _prepare(self, model: SavedModel) -> None:
        assert isinstance(model.settings, NetworkSettings)
        self._window = model.settings.window
        with torch.random.fork_rng(devices=[]):  # initial weights must not use up users' seeds
            network = build_network(len(model.alphabet), len(model.classes), model.settings)
        try:
            network.load_state_dict({name: torch.tensor(t) for name, t in model.tensors.items()})
        except RuntimeError as error:
            raise ValueError(error) from error
        network.eval().requires_grad_(False)
        self._forward = self._fold(network, devices.precision(self.device))

    def probabilities(self, runs: Runs) -> NDArray[np.floating]:
        windows, counts = cut_windows(runs, self._window, self._max_windows)
        # Every other window comes first. If that half is sure, the rest could not outvote it.
        firsts = counts.cumsum() - counts
        is_first_half = (np.arange(len(windows.lengths)) - firsts.repeat(counts)) % 2 == 0
        read = (counts + 1) // 2
        sums = self._sums(windows.take(np.flatnonzero(is_first_half)), read)
        unsure = (read < counts) & (sums.max(axis=1) < _SURE * read)
        if unsure.any():
            rest = windows.take(np.flatnonzero(unsure.repeat(counts) & ~is_first_half))
            sums[unsure] += self._sums(rest, (counts - read)[unsure])
        # A text's windows are of one length, so the mean favours the language of most of it.
        return sums / np.where(unsure, counts, read)[:, None]

    def _sums(self, windows: Runs, counts: NDArray[np.int64]) -> NDArray[np.float32]:
        """The summed probabilities of each text, which has the next `counts[i]` windows."""
        order = np.argsort(-windows.lengths)
        each = np.empty((len(order), len(self.model.classes)), np.float32)
        each[order] = self._run(windows.take(order))
        firsts = counts.cumsum() - counts
        sums: NDArray[np.float32] = each[firsts]
        for place in range(1, counts.max()):
            longer = np.flatnonzero(counts > place)
            sums[longer] += each[firsts[longer] + place]
        return sums

    @torch.inference_mode()
    def _run(self, windows: Runs) -> NDArray[np.float32]:
        parts, done = [], 0
        while done < len(windows.lengths):
            longest = int(windows.lengths[done])
            batch = windows.take(slice(done, done + max(self._batch_characters // longest, 1)))
            try:
                parts.append(self._forward(*pad(batch, self.device)))
                done += len(batch.lengths)
            except RuntimeError as error:
                if not devices.is_out_of_memory(error):
                    raise
                if len(batch.lengths) == 1:
                    raise devices.no_memory(self.device) from error
                self._batch_characters = len(batch.lengths) // 2 * longest
        return torch.cat(parts).float().softmax(1).cpu().numpy()


def cut_windows(runs: Runs, window: int, most: int) -> tuple[Runs, NDArray[np.int64]]:
    """Equal windows that cover each run, or `most` spread over it; and how many each run has."""
    needed = -(-runs.lengths // window)
    counts = np.minimum(needed, most)
    sizes = -(-runs.lengths // needed)
    owners = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    offsets = places * (runs.lengths - sizes)[owners] // np.maximum(counts - 1, 1)[owners]
    return Runs(runs.ids, runs.starts[owners] + offsets, sizes[owners]), counts
