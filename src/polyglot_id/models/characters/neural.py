"""Detection with a network: cut texts into windows, batch those by length, average the answers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from polyglot_id._core import devices
from polyglot_id.errors import whole_number
from polyglot_id.models.characters.alphabet import Runs
from polyglot_id.models.characters.base import CharacterBackend
from polyglot_id.models.characters.networks import build_network, pad
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.characters.settings import NetworkSettings
from polyglot_id.weights import ModelSource

Forward = Callable[[Tensor, Tensor], Tensor]
"""From padded ids and their lengths, longest first, to logits."""

_GPU_BATCH_CHARACTERS = 1 << 20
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
        self._max_windows = whole_number("max_windows", max_windows)
        self.device = devices.pick_device(device, mps_since=devices.NETWORKS_ON_MPS)
        self.on_gpu = self.device.type != "cpu"
        self._batch_characters = _GPU_BATCH_CHARACTERS if self.on_gpu else self.cpu_batch_characters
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
        dtype = devices.precision(self.device)
        self._forward = devices.within_memory(lambda _: self._fold(network, dtype), 1, self.device)

    def probabilities(self, runs: Runs) -> NDArray[np.floating]:
        windows, counts = cut_windows(runs, self._window, self._max_windows)
        # Every other window comes first. If that half is sure, the rest could not outvote it.
        firsts = counts.cumsum() - counts
        is_first_half = (np.arange(len(windows.lengths)) - firsts.repeat(counts)) % 2 == 0
        read = (counts + 1) // 2
        sums = self._sums(windows.take(np.flatnonzero(is_first_half)), read)
        unsure = read < counts
        unsure[unsure] = sums[unsure].max(axis=1) < _SURE * read[unsure]
        if unsure.any():
            rest = windows.take(np.flatnonzero(unsure.repeat(counts) & ~is_first_half))
            sums[unsure] += self._sums(rest, (counts - read)[unsure])
        # A text's windows are of one length, so the mean favours the language of most of it.
        return sums / np.where(unsure, counts, read)[:, None]

    def _sums(self, windows: Runs, counts: NDArray[np.int64]) -> NDArray[np.float32]:
        """The summed probabilities of each text, which has the next `counts[i]` windows."""
        order = np.argsort(-windows.lengths)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        windows = windows.take(order)

        @torch.inference_mode()
        def run(batch_characters: int) -> NDArray[np.float32]:
            owned = torch.from_numpy(places).to(self.device)
            firsts = torch.from_numpy(counts.cumsum() - counts).to(self.device)
            parts = _batches(windows, batch_characters)
            logits = torch.cat([self._forward(*pad(part, self.device)) for part in parts])
            each = logits.softmax(1, torch.float32)
            return functional.embedding_bag(owned, each, firsts, mode="sum").cpu().numpy()

        # Each call starts at full size again, since a shortage of memory often passes.
        most = min(self._batch_characters, len(order) * int(windows.lengths[0]))
        return devices.within_memory(run, most, self.device)


def _batches(windows: Runs, characters: int) -> Iterator[Runs]:
    """Windows that come longest first, in groups that hold at most `characters` once padded."""
    first = 0
    while first < len(windows.lengths):
        rows = max(characters // int(windows.lengths[first]), 1)
        yield windows.take(slice(first, first + rows))
        first += rows


def cut_windows(runs: Runs, window: int, most: int) -> tuple[Runs, NDArray[np.int64]]:
    """Equal windows that cover each run, or `most` spread over it; and how many each run has."""
    needed = -(-runs.lengths // window)
    counts = np.minimum(needed, most)
    sizes = -(-runs.lengths // needed)
    owners = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    offsets = places * (runs.lengths - sizes)[owners] // np.maximum(counts - 1, 1)[owners]
    return Runs(runs.ids, runs.starts[owners] + offsets, sizes[owners]), counts
