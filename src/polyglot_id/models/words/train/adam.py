"""The Adam optimiser, with a rate that warms up and then falls to 0."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class Adam:
    def __init__(self, parameters: Sequence[NDArray[np.float32]], rate: float, steps: int) -> None:
        self._moments = [(each, np.zeros_like(each), np.zeros_like(each)) for each in parameters]
        self._rate, self._steps, self._taken = rate, steps, 0

    def step(self, gradients: Sequence[NDArray[np.float32]]) -> None:
        """Move the parameters, in place."""
        self._taken += 1
        rate = self._rate * min(self._taken / 100, 1 - self._taken / self._steps)
        for (parameter, mean, square), gradient in zip(self._moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * mean / (np.sqrt(square / (1 - 0.99**self._taken)) + 1e-6)
