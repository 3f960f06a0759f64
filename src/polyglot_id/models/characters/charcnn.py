"""The `charcnn` backend: a convolutional network over characters."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from polyglot_id.models.characters.alphabet import PAD
from polyglot_id.models.characters.networks import Convolutional
from polyglot_id.models.characters.neural import Forward, NeuralBackend

_NEVER_THE_MAXIMUM = -30_000.0  # half precision ends at 65,504


class CharCNN(NeuralBackend):
    name = "charcnn"
    cpu_batch_characters = 4096

    def _fold(self, network: Convolutional, dtype: torch.dtype) -> Forward:
        return FoldedConvolutions(network, self.device, dtype)


class FoldedConvolutions:
    """The embedding times the filters, worked out once for every character and offset.

    A position's features are then the sum of five table rows: 1,920 additions in place of
    197,000 multiplications.
    """

    def __init__(self, network: Convolutional, device: torch.device, dtype: torch.dtype) -> None:
        self._width = max(network.kernel_sizes)
        layers = list(network.convolutions)
        filters = torch.cat(
            [
                functional.pad(layer.get_parameter("weight"), (0, self._width - size))
                for layer, size in zip(layers, network.kernel_sizes, strict=True)
            ]
        )
        embedding = network.embedding.weight
        table = (embedding @ filters.permute(1, 2, 0).flatten(1)).unflatten(1, (self._width, -1))
        table[:, 0] += torch.cat([layer.get_parameter("bias") for layer in layers])
        table[PAD, 0] = _NEVER_THE_MAXIMUM
        self._table = table.flatten(0, 1).to(device, dtype)
        self._offsets = torch.arange(self._width, dtype=torch.int32, device=device)
        self._output = network.output.to(device, dtype)

    def __call__(self, ids: Tensor, lengths: Tensor) -> Tensor:
        firsts = functional.pad(ids, (0, self._width - 1), value=PAD) * self._width
        rows = firsts.unfold(1, self._width, 1) + self._offsets
        features = functional.embedding_bag(rows.flatten(0, 1), self._table, mode="sum")
        logits: Tensor = self._output(features.unflatten(0, ids.shape).amax(1).relu_())
        return logits
