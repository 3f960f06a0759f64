"""The two networks, as they are trained. Each maps padded ids and their lengths to logits."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from polyglot_id.models.characters.alphabet import PAD, Runs
from polyglot_id.models.characters.settings import (
    BiLSTMSettings,
    CharCNNSettings,
    NetworkSettings,
)


def pad(runs: Runs, device: torch.device) -> tuple[Tensor, Tensor]:
    """A row of ids for each run, on `device`, and the lengths, on the CPU."""
    lengths = torch.from_numpy(runs.lengths)
    ids = torch.from_numpy(runs.padded(int(runs.lengths.max())))
    return ids.to(device, non_blocking=True), lengths


class Convolutional(nn.Module):
    """Parallel convolutions, ReLU, the maximum over time, dropout and a linear layer."""

    def __init__(self, characters: int, classes: int, settings: CharCNNSettings) -> None:
        super().__init__()
        self.kernel_sizes = settings.kernel_sizes
        self.embedding = nn.Embedding(characters, settings.embedding_size, padding_idx=PAD)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.embedding_size, settings.filters, size) for size in self.kernel_sizes
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(settings.filters * len(self.kernel_sizes), classes)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        # A filter starts at every character and sees zeros past the end, however much padding
        # the batch has. One that starts in the padding is zeroed, so it never wins the maximum.
        embedded = self.embedding(ids).transpose(1, 2)
        real = (ids != PAD).unsqueeze(1)
        pooled = [
            (convolution(nn.functional.pad(embedded, (0, size - 1))) * real).max(2).values
            for convolution, size in zip(self.convolutions, self.kernel_sizes, strict=True)
        ]
        logits: Tensor = self.output(self.dropout(torch.cat(pooled, 1).relu()))
        return logits


class Recurrent(nn.Module):
    """A bidirectional LSTM, its last state in each direction, dropout and a linear layer."""

    def __init__(self, characters: int, classes: int, settings: BiLSTMSettings) -> None:
        super().__init__()
        width, hidden_size = settings.embedding_size, settings.hidden_size
        self.embedding = nn.Embedding(characters, width, padding_idx=PAD)
        self.lstm = nn.LSTM(
            width, hidden_size, settings.layers, batch_first=True, bidirectional=True
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * hidden_size, classes)
        # Forget gates start open, so that early characters reach the last state at once.
        for name, bias in self.lstm.named_parameters():
            if name.startswith("bias_ih"):
                bias.data[hidden_size : 2 * hidden_size] += 1

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        embedded = self.embedding(ids)
        if lengths.min() < ids.shape[1]:  # unpacked input takes a quicker path on the CPU
            embedded = pack_padded_sequence(embedded, lengths, True, enforce_sorted=False)
        _, (last, _) = self.lstm(embedded)
        logits: Tensor = self.output(self.dropout(torch.cat([last[-2], last[-1]], 1)))
        return logits


def build_network(characters: int, classes: int, settings: NetworkSettings) -> nn.Module:
    if isinstance(settings, CharCNNSettings):
        return Convolutional(characters, classes, settings)
    assert isinstance(settings, BiLSTMSettings)
    return Recurrent(characters, classes, settings)
