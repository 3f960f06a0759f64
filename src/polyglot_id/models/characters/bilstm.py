"""The `bilstm` backend: a bidirectional LSTM over characters."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from polyglot_id.models.characters.networks import Recurrent
from polyglot_id.models.characters.neural import Forward, NeuralBackend

_FEW_ROWS = 16  # so few unpadded rows run up to twice as fast in PyTorch's own LSTM


class BiLSTM(NeuralBackend):
    name = "bilstm"
    cpu_batch_characters = 8192

    def _fold(self, network: Recurrent, dtype: torch.dtype) -> Forward:
        if self.device.type == "cpu":
            return FoldedLSTM(network)
        # cuDNN runs all the steps in one call, which a loop over a folded table can't.
        return network.to(self.device, dtype)


class FoldedLSTM:
    """The LSTM's steps on packed rows, with the first layer's input read from a table."""

    def __init__(self, network: Recurrent) -> None:
        self._network = network
        self._layers = [
            [_Direction(network.lstm, f"l{layer}{suffix}") for suffix in ("", "_reverse")]
            for layer in range(network.lstm.num_layers)
        ]
        self._tables = [side.project(network.embedding.weight) for side in self._layers[0]]

    def __call__(self, ids: Tensor, lengths: Tensor) -> Tensor:
        if len(ids) <= _FEW_ROWS and lengths[0] == lengths[-1]:
            return self._network.forward(ids, lengths)
        packed = pack_padded_sequence(ids, lengths, batch_first=True)
        sizes = packed.batch_sizes.tolist()
        states = Tensor()
        for depth, directions in enumerate(self._layers):
            below = states
            states = torch.empty(len(packed.data), 2, directions[0].units)
            last = []
            for side, direction in enumerate(directions):
                if depth:
                    gates = direction.project(below.flatten(1))
                else:
                    gates = functional.embedding(packed.data, self._tables[side])
                steps = list(zip(gates.split(sizes), states[:, side].split(sizes), strict=True))
                last.append(direction.run(steps[::-1] if side else steps, len(ids)))
        logits: Tensor = self._network.output(torch.cat(last, 1))
        return logits


class _Direction:
    def __init__(self, lstm: torch.nn.LSTM, name: str) -> None:
        self.units = lstm.hidden_size
        # tanh(x) = 2 sigmoid(2x) - 1, so with the cell gate doubled one sigmoid serves all four.
        scale = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(self.units)
        self._input, self._recurrent = (
            (lstm.get_parameter(f"weight_{kind}_{name}").T * scale).contiguous()
            for kind in ("ih", "hh")
        )
        biases = lstm.get_parameter(f"bias_ih_{name}") + lstm.get_parameter(f"bias_hh_{name}")
        self._bias = biases * scale

    def project(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self._bias, inputs, self._input)

    def run(self, steps: list[tuple[Tensor, Tensor]], rows: int) -> Tensor:
        """Each step has the gates of the rows that reach it, and a place for their states."""
        hidden, cells = torch.zeros(rows, self.units), torch.zeros(rows, self.units)
        for gates, states in steps:
            state, cell = hidden[: len(gates)], cells[: len(gates)]
            write, keep, new, show = gates.addmm_(state, self._recurrent).sigmoid_().chunk(4, 1)
            cell.mul_(keep).addcmul_(write, new, value=2).sub_(write)
            states.copy_(torch.tanh(cell, out=state).mul_(show))
        return hidden
